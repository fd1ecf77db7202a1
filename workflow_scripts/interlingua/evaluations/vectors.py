"""A test set as a subject encodes it: sentence vectors, word vectors, layers and predicted tags, in one file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from interlingua.evaluations.lines import UsableLines
from interlingua.files import atomic
from interlingua.subjects import EncodesWords

MOST_LINES_BY_LAYER = 30_000


def write_vectors(subject: EncodesWords, texts: Mapping[str, Sequence[str]], path: Path) -> None:
    arrays: dict[str, Any] = {"seen_is_complete": subject.seen.complete}
    for lang, lines in texts.items():
        sentences, encoding = subject.encode(lines, lang, layers=True)
        assert encoding.layers is not None
        assert encoding.word_layers is not None
        text = " ".join(word for words in sentences for word in words)
        arrays[f"{lang}.sentences"] = encoding.sentences
        arrays[f"{lang}.words"] = encoding.words.astype(np.float16)
        arrays[f"{lang}.layers"] = encoding.layers[:, :MOST_LINES_BY_LAYER]
        arrays[f"{lang}.word_layers"] = encoding.word_layers.astype(np.float16)
        arrays[f"{lang}.counts"] = np.array([len(words) for words in sentences])
        arrays[f"{lang}.text"] = np.frombuffer(text.encode(), np.uint8)
        arrays[f"{lang}.seen"] = subject.seen.trained_on(lines, lang)
        if encoding.tags is not None:
            arrays[f"{lang}.tags"] = encoding.tags
    with atomic(path) as partial:
        np.savez(partial, **arrays)


def usable_lines(vectors: Mapping[str, np.ndarray], dataset: str, languages: Sequence[str]) -> UsableLines:
    blank = {lang: vectors[f"{lang}.counts"] == 0 for lang in languages}
    seen = {lang: vectors[f"{lang}.seen"] for lang in languages}
    return UsableLines(dataset, blank, seen, bool(vectors["seen_is_complete"]))
