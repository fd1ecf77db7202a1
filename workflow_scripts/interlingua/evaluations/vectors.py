"""A test set as a subject encodes it: sentence vectors, word vectors, layers and predicted tags, in one file."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from interlingua.evaluations.lines import UsableLines
from interlingua.files import atomic
from interlingua.subjects import EncodesWords

MOST_LINES_BY_LAYER = 30_000


def write_vectors(subject: EncodesWords, texts: Mapping[str, Sequence[str]], path: Path) -> None:
    """As numpy's savez would, but with only one language in memory at a time."""
    arrays = (own for lang, lines in texts.items() for own in _arrays(subject, lines, lang))
    with atomic(path) as partial, ZipFile(partial, "w") as archive:
        for name, array in chain([("seen_is_complete", np.array(subject.seen.complete))], arrays):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array)


def _arrays(subject: EncodesWords, lines: Sequence[str], lang: str) -> Iterator[tuple[str, np.ndarray]]:
    sentences, encoding = subject.encode(lines, lang, layers=True)
    assert encoding.layers is not None
    assert encoding.word_layers is not None
    yield f"{lang}.sentences", encoding.sentences
    yield f"{lang}.words", encoding.words.astype(np.float16)
    yield f"{lang}.layers", encoding.layers[:, :MOST_LINES_BY_LAYER]
    yield f"{lang}.word_layers", encoding.word_layers.astype(np.float16)
    yield f"{lang}.counts", np.array([len(words) for words in sentences])
    yield f"{lang}.text", np.frombuffer(" ".join(chain(*sentences)).encode(), np.uint8)
    yield f"{lang}.seen", subject.seen.trained_on(lines, lang)
    if encoding.tags is not None:
        yield f"{lang}.tags", encoding.tags


def usable_lines(vectors: Mapping[str, np.ndarray], dataset: str, languages: Sequence[str]) -> UsableLines:
    blank = {lang: vectors[f"{lang}.counts"] == 0 for lang in languages}
    seen = {lang: vectors[f"{lang}.seen"] for lang in languages}
    return UsableLines(dataset, blank, seen, bool(vectors["seen_is_complete"]))
