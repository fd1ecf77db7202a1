"""Which sentences a model has learnt from, as 64-bit digests that travel in its folder."""

import string
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import islice
from pathlib import Path

import numpy as np
import regex
from safetensors.numpy import load_file, save

from interlingua.config import find_language
from interlingua.corpus.bitexts import valid_count
from interlingua.files import read_json, read_lines, sha256
from interlingua.layout import VALID, Layout
from interlingua.model.folder import SEEN, ModelFolder

# Marks stay: in many scripts they are the vowels.
_NOT_PART_OF_A_WORD = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_ASCII_PUNCTUATION = f" {string.punctuation}".encode()


def overlap_key(sentence: str) -> str:
    """Sentences that differ only in case, spacing or punctuation count as the same one."""
    letters = sentence.encode().translate(None, _ASCII_PUNCTUATION).decode()  # far quicker, and mostly enough
    return (letters if letters.isalnum() else _NOT_PART_OF_A_WORD.sub("", letters)).casefold() or sentence.strip()


def _digests(sentences: Iterable[str]) -> np.ndarray:
    joined = b"".join(blake2b(overlap_key(sentence).encode(), digest_size=8).digest() for sentence in sentences)
    return np.frombuffer(joined, "<u8")


@dataclass(frozen=True)
class Seen:
    """Sorted digests: a language's training sentences under its code, and its validation ones under `de.valid`."""

    digests: dict[str, np.ndarray] = field(default_factory=dict)
    complete: bool = True  # False if it comes from a model that does not say what it learnt from

    @classmethod
    def of(cls, sentences: Mapping[str, Iterable[str]]) -> "Seen":
        return cls({key: np.unique(_digests(own)) for key, own in sentences.items()})

    def __or__(self, other: "Seen") -> "Seen":
        both = {key: np.union1d(own, other.digests[key]) for key, own in self.digests.items() if key in other.digests}
        return Seen(self.digests | other.digests | both, self.complete and other.complete)

    def trained_on(self, sentences: Iterable[str], lang: str) -> np.ndarray:
        wanted, known = _digests(sentences), self.digests.get(self._key(lang), np.empty(0, "<u8"))
        return np.searchsorted(known, wanted, "right") > np.searchsorted(known, wanted)

    def _key(self, lang: str) -> str:
        code, dot, part = lang.partition(".")
        return (find_language(code, (key for key in self.digests if "." not in key)) or code) + dot + part

    def among(self, sentences: Iterable[str], lang: str) -> set[str]:
        """Those that are training or validation sentences."""
        own = list(sentences)
        found = self.trained_on(own, lang) | self.trained_on(own, f"{lang}.{VALID}")
        return {own[index] for index in np.flatnonzero(found)}

    def to_bytes(self) -> bytes:
        return save({**self.digests, "complete": np.array([self.complete])})


def seen_in_corpus(layout: Layout, languages: Iterable[str], base_model: Path | None = None) -> Seen:
    """By an experiment's models: its clean corpus, and all that its base model saw."""
    parts = {}
    for lang in languages:
        valid_rows = valid_count(layout, lang)
        parts[f"{lang}.{VALID}"] = islice(read_lines(layout.sentences(lang)), valid_rows)
        parts[lang] = islice(read_lines(layout.sentences(lang)), valid_rows, None)
    return Seen.of(parts) | seen_by(base_model)


def seen_by(model: Path | None) -> Seen:
    if model is None:
        return Seen()
    if (model / SEEN).exists():
        stored = load_file(model / SEEN)
        complete = bool(stored.pop("complete")[0])
        return Seen(stored, complete)
    return _seen_by_release_1(ModelFolder(model))


def _seen_by_release_1(model: ModelFolder) -> Seen:
    """Such a folder has no digests, but it may still lie in its experiment, beside its corpus."""
    layout, inputs = Layout((model.path.resolve() / "../../..").resolve()), model.training.get("inputs", {})
    languages = [lang for lang in model.vocabularies if f"{lang}.ids.npy" in inputs]
    there = all(path.exists() for path in (layout.pairs, *map(layout.sentences, languages)))
    if not there or sha256(layout.pairs) != inputs.get(layout.pairs.name):
        return Seen(complete=False)
    if "weights.safetensors" not in inputs:
        return seen_in_corpus(layout, languages)
    settings = layout.settings("vocabulary")
    base = Path(read_json(settings)["arguments"]["base_model"] or "") if settings.exists() else None
    return seen_in_corpus(layout, languages) | (
        seen_by(base) if base and base.name and base.exists() else Seen({}, False)
    )
