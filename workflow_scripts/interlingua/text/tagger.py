"""Universal POS tags from Stanza, one for each token."""

import tempfile
from collections.abc import Iterable
from itertools import accumulate, islice
from pathlib import Path

import numpy as np
import stanza
from stanza.resources.common import download_resources_json, load_resources_json

from interlingua.config import find_language, primary
from interlingua.errors import UserError
from interlingua.files import atomic, chunks, read_lines
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.symbols import UPOS
from interlingua.text import TextPipeline
from interlingua.text.arrays import save_array
from interlingua.text.contractions import expanded
from interlingua.text.tagger_network import TaggerNetwork
from interlingua.text.tokenizers import plain, tokenizer_for

SENTENCES_PER_CALL = 50_000  # a call sorts its sentences by length
_TAG_IDS = {tag: number for number, tag in enumerate(UPOS)}


class Tagger:
    """`model` is a tagger trained by this workflow, or a folder with one of Stanza's packages."""

    def __init__(self, lang: str, model: Path, device: str = "cpu") -> None:
        self._expands = primary(lang) if model.is_dir() else ""  # a tagger that was trained here knows our own tokens
        pipeline = open_pipeline(lang, model, device)
        self._network = TaggerNetwork(pipeline.processors["pos"])
        self._tag_ids = np.array([_TAG_IDS.get(tag, _TAG_IDS["X"]) for tag in self._network.tags], np.int8)

    def __call__(self, sentences: Iterable[list[str]]) -> np.ndarray:
        """The tags of all words, end to end."""
        tags = [np.empty(0, np.int8)]
        for chunk in chunks(filter(None, sentences), SENTENCES_PER_CALL):
            texts, starts = zip(*(expanded(plain(words), self._expands) for words in chunk), strict=True)
            offsets = accumulate(map(len, texts), initial=0)
            chosen = [offset + start for offset, own in zip(offsets, starts, strict=False) for start in own]
            tags.append(self._tag_ids[self._network(texts)[chosen]])
        return np.concatenate(tags)


def open_pipeline(lang: str, model: Path, device: str) -> stanza.Pipeline:
    code = primary(lang)
    with tempfile.TemporaryDirectory() as empty:
        if model.is_dir():
            code, found = _pos_model(model, lang)
            source = {"dir": str(model), "package": None, "processors": {"tokenize": "default", "pos": found}}
        else:
            Path(empty, "resources.json").write_text("{}")
            source = {"dir": empty, "pos_model_path": str(model), "processors": "tokenize,pos"}
        pipeline = stanza.Pipeline(
            code,
            **source,
            tokenize_pretokenized=True,
            download_method=None,
            allow_unknown_language=True,
            device=device,
            logging_level="WARN",
        )
    if "pos" not in pipeline.processors:
        raise UserError(f"tagger.package: {model} holds no POS tagger for '{lang}'")
    return pipeline


def _pos_model(folder: Path, lang: str) -> tuple[str, str]:
    """Stanza's code for the language, and the tagger that the package points to, such as `gsd_nocharlm`."""
    models = sorted(folder.glob("*/pos/*.pt"), key=lambda path: path.stem != folder.name)
    if not models:
        raise UserError(f"{folder} holds no POS tagger for '{lang}'; delete it to download it again")
    return models[0].parts[-3], models[0].stem


def download_tagger(lang: str, output: Path) -> None:
    """Fetch the package that `output` is named after, with all that Stanza needs offline."""
    with tempfile.TemporaryDirectory() as scratch:
        download_resources_json(scratch)
        known = [code for code, entry in load_resources_json(scratch).items() if "pos" in entry and code != "url"]
    code = find_language(lang, known) or next((own for own in known if primary(own) == primary(lang)), None)
    if not code:
        raise UserError(f"Stanza has no POS tagger for '{lang}'; list a treebank under tagger.treebanks")
    with atomic(output) as partial:
        stanza.download(code, model_dir=str(partial), package=None, processors={"pos": output.name})
        if not any(partial.glob("*/pos/*.pt")):
            raise UserError(f"tagger.package: Stanza has no POS package '{output.name}' for '{lang}'")


def tag(layout: Layout, job: Job, lang: str, model: Path, shard: int, shards: int) -> None:
    total = sum(1 for _ in read_lines(layout.tokens(lang)))
    lines = islice(read_lines(layout.tokens(lang)), total * shard // shards, total * (shard + 1) // shards)
    save_array(layout.word_tags(lang, f"shard{shard}"), Tagger(lang, model, job.device())(map(str.split, lines)))


def tag_references(layout: Layout, job: Job, lang: str, model: Path, text: TextPipeline, datasets: list[str]) -> None:
    tagger, tokenizer = Tagger(lang, model, job.device()), tokenizer_for(text, lang)
    for dataset in datasets:
        lines = read_lines(layout.references(dataset, lang))
        save_array(layout.reference_tags(dataset, lang), tagger(tokenizer.tokenize(line).split() for line in lines))
