"""A Hugging Face encoder as a subject. One without a pooling of its own is mean-pooled."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch

from interlingua.corpus.seen import Seen
from interlingua.errors import UnableError, UserError
from interlingua.files import read_json
from interlingua.inference.encoding import BATCH_TOKENS, Collector, Encoding
from interlingua.model.bucketing import batch_bounds
from interlingua.subjects.outside import Outside, kind_of
from interlingua.text.tokenizers import plain, tokenizer_for

# With these, no model's own code runs and nothing is fetched.
SAFELY: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


class HuggingFaceModel:
    seen = Seen(complete=False)

    def __init__(self, outside: Outside, device: str) -> None:
        from transformers.utils import logging

        logging.disable_progress_bar()
        logging.set_verbosity_error()
        self.path, self._device, self._dtype = outside.folder, torch.device(device), getattr(torch, outside.precision)
        self._tokenizers = cache(partial(tokenizer_for, outside.text))
        if (kind := kind_of(self.path)) != outside.kind:
            raise UserError(f"{self.path} is no {outside.kind}; list it as {{model: ..., kind: {kind}}}")
        _refuse_own_code(self.path)

    def embed(self, lines: Iterable[str], lang: str, *, layer: int | None = None) -> np.ndarray:
        raise UnableError(f"{self.path} gives no vectors")

    def encode(self, lines: Iterable[str], lang: str, *, layers: bool = False) -> tuple[list[list[str]], Encoding]:
        raise UnableError(f"{self.path} gives no vectors")

    def translate(self, lines: Iterable[str], source: str, target: str, **decoding: Any) -> list[str]:
        raise UnableError(f"{self.path} does not translate")


def _refuse_own_code(folder: Path) -> None:
    """sentence-transformers trusts a local folder, and imports whatever class its settings name."""
    from transformers import CONFIG_MAPPING

    for file in (*folder.rglob("modules.json"), *folder.rglob("*config*.json")):
        content = read_json(file)
        if isinstance(content, list):
            named = [module["type"] for module in content]
        else:
            named = [*content.get("types", {}).values(), content.get("activation_function", "")]
            named += ["its.own"] * ("auto_map" in content and content.get("model_type") not in CONFIG_MAPPING)
        if any("." in name and not name.startswith(("sentence_transformers.", "torch.nn.")) for name in named):
            raise UserError(f"{file} asks for the model's own code, which is never run")


class HuggingFaceEncoder(HuggingFaceModel):
    """A sentence's vector is the model's own. A layer's is the mean of its states, special symbols included."""

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer

        model: Any = SentenceTransformer(str(self.path), device=str(self._device), **SAFELY)
        if not hasattr(model[0], "auto_model"):
            raise UserError(f"{self.path} has no Transformer; only such encoders can be measured")
        model[0].auto_model.config.output_hidden_states = True
        return model.to(self._dtype).eval()

    def embed(self, lines: Iterable[str], lang: str, *, layer: int | None = None) -> np.ndarray:
        return self._encode(list(lines), None, layer is not None).of_layer(layer)

    def encode(self, lines: Iterable[str], lang: str, *, layers: bool = False) -> tuple[list[list[str]], Encoding]:
        """The words are those of our own tokeniser, so that they line up with the tagger's."""
        tokenizer, texts = self._tokenizers(lang), list(lines)
        words = {text: plain(tokenizer.tokenize(text).split()) for text in texts}
        return [words[text] for text in texts], self._encode(texts, words, layers)

    @torch.no_grad()
    def _encode(self, texts: list[str], words: dict[str, list[str]] | None, layers: bool) -> Encoding:
        model, collector = self._model, Collector([text.strip() and text for text in texts], words is not None, layers)
        distinct = collector.distinct
        read = model.tokenizer(
            [text.strip() for text in distinct] or [""],
            truncation=True,
            max_length=model.max_seq_length,
            return_offsets_mapping=True,
        )
        offsets, lengths = read.pop("offset_mapping"), np.array(list(map(len, read["input_ids"])))
        order = np.array([index for index in np.argsort(lengths, kind="stable") if distinct and distinct[index]], int)
        for start, end in pairwise(batch_bounds(lengths[order], BATCH_TOKENS[self._device.type])):
            batch = order[start:end]
            own = {key: [column[index] for index in batch] for key, column in read.items()}
            found = model(dict(model.tokenizer.pad(own, return_tensors="pt").to(self._device)))
            states = [own[found["attention_mask"].bool()] for own in found["all_layer_embeddings"][-1 + layers :]]
            firsts = [_first_subwords(distinct[n].strip(), words[distinct[n]], offsets[n]) for n in batch if words]
            collector.add(batch, lengths[batch], states, firsts, found["sentence_embedding"])
        config = model[0].auto_model.config
        return collector.encoding(model.get_embedding_dimension(), config.hidden_size, config.num_hidden_layers)


def _first_subwords(text: str, words: Sequence[str], offsets: Sequence[tuple[int, int]]) -> np.ndarray:
    """For each word, the subword that holds its first character. Words past the length limit get the last one."""
    starts, cursor = [], 0
    for word in words:
        found = text.find(word, cursor)
        # A tokeniser may have changed a quotation mark. Then no letter lies between here and that word.
        here = found >= 0 and not any(map(str.isalnum, text[cursor:found]))
        starts.append(found if here else cursor + text[cursor : cursor + 1].isspace())
        cursor = starts[-1] + (len(word) if here or word.isalnum() else 0)
    written = np.array([index for index, (start, end) in enumerate(offsets) if text[start:end].strip()] or [0])
    ends = np.array([offsets[index][1] for index in written])
    return written[np.minimum(np.searchsorted(ends, starts, "right"), len(written) - 1)]
