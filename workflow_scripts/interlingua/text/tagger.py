"""Universal POS tags from Stanza, one for each Moses token."""

import gc
import tempfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import stanza

from interlingua.errors import UserError
from interlingua.files import atomic, chunks, read_lines
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.symbols import UPOS
from interlingua.text.arrays import save_array
from interlingua.text.moses import Moses, plain

SENTENCES_PER_CALL = 10_000  # Stanza sorts each call's sentences by length
_TAG_IDS = {tag: number for number, tag in enumerate(UPOS)}


class Tagger:
    """`model` is a tagger trained by this workflow, or a folder with one of Stanza's packages."""

    def __init__(self, lang: str, model: Path, device: str = "cpu") -> None:
        with tempfile.TemporaryDirectory() as empty:
            if model.is_dir():
                source = {"dir": str(model), "package": None, "processors": {"tokenize": "default", "pos": model.name}}
            else:
                Path(empty, "resources.json").write_text("{}")
                source = {"dir": empty, "pos_model_path": str(model), "processors": "tokenize,pos"}
            self._pipeline = stanza.Pipeline(
                lang,
                **source,
                tokenize_pretokenized=True,
                download_method=None,
                allow_unknown_language=True,
                device=device,
                pos_batch_size=1000,
                logging_level="WARN",
            )
        if "pos" not in self._pipeline.processors:
            raise UserError(f"tagger.package: {model} holds no POS tagger for '{lang}'")

    def __call__(self, sentences: Iterable[list[str]]) -> np.ndarray:
        """The tags of all words, end to end."""
        tags = [np.empty(0, np.int8)]
        for chunk in chunks(filter(None, sentences), SENTENCES_PER_CALL):
            gc.disable()  # Stanza makes many objects; looking for cycles among them takes a third of the time
            try:
                document = self._pipeline([plain(words) for words in chunk])
                tags.append(np.array([_TAG_IDS.get(tag, _TAG_IDS["X"]) for tag in document.get("upos")], np.int8))
            finally:
                gc.enable()
            assert len(tags[-1]) == sum(map(len, chunk))
        return np.concatenate(tags)


def download_tagger(lang: str, output: Path) -> None:
    """Fetch the package that `output` is named after, with all that Stanza needs offline."""
    with atomic(output) as partial:
        stanza.download(lang, model_dir=str(partial), package=None, processors={"pos": output.name})
        if not list(partial.glob(f"*/pos/{output.name}.pt")):
            raise UserError(f"tagger.package: Stanza has no POS package '{output.name}' for '{lang}'")


def tag(layout: Layout, job: Job, lang: str, model: Path, shard: int, shards: int) -> None:
    total = sum(1 for _ in read_lines(layout.tokens(lang)))
    lines = islice(read_lines(layout.tokens(lang)), total * shard // shards, total * (shard + 1) // shards)
    save_array(layout.word_tags(lang, f"shard{shard}"), Tagger(lang, model, job.device())(map(str.split, lines)))


def tag_references(layout: Layout, job: Job, lang: str, model: Path, datasets: list[str]) -> None:
    tagger, moses = Tagger(lang, model, job.device()), Moses(lang)
    for dataset in datasets:
        lines = read_lines(layout.references(dataset, lang))
        save_array(layout.reference_tags(dataset, lang), tagger(moses.tokenize(line).split() for line in lines))
