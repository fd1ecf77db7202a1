"""From raw corpora to each language's distinct sentences, and bitexts as pairs of their numbers."""

import logging
from array import array
from collections import Counter
from contextlib import ExitStack
from hashlib import blake2b
from typing import TextIO

import numpy as np

from interlingua.config import Cleaning, Corpus, Pair
from interlingua.corpus.alignment import in_step
from interlingua.corpus.parallel import read_aligned, read_bitext
from interlingua.corpus.pivot import pivot_join
from interlingua.corpus.seen import overlap_key
from interlingua.corpus.sets import read_reserve
from interlingua.errors import UserError
from interlingua.files import atomic, read_lines, squeeze, write_json
from interlingua.layout import VALID, Layout

log = logging.getLogger(__name__)

REASONS = ("blank", "too_long", "length_ratio", "overlap")
# A "word" this long on average is a URL, markup or text without spaces.
MAX_CHARACTERS_PER_WORD = 15


class Sentences:
    """Numbers a language's sentences as they are written out; keeps only their digests."""

    def __init__(self, file: TextIO | None) -> None:
        self.file = file
        self.words = array("i")
        self._numbers: dict[bytes, int] = {}

    def append(self, sentence: str) -> int:
        if self.file:
            self.file.write(f"{sentence}\n")
        self.words.append(sentence.count(" ") + 1)
        return len(self.words) - 1

    def number(self, sentence: str) -> int:
        digest = blake2b(sentence.encode(), digest_size=12).digest()
        if (number := self._numbers.get(digest)) is None:
            number = self._numbers[digest] = self.append(sentence)
        return number


def clean(
    layout: Layout,
    pairs: list[Pair],
    corpora: list[Corpus],
    pivot: str,
    limits: Cleaning,
    datasets: dict[str, list[str]],
) -> None:
    """`datasets` gives the languages of each validation and test set. Validation rows are stored first."""
    languages = sorted({lang for pair in pairs for lang in pair})
    excluded = _excluded(layout, datasets)
    with ExitStack() as stack:
        stores = {lang: Sentences(None) for corpus in corpora for lang in corpus.languages}
        for lang in languages:
            partial = stack.enter_context(atomic(layout.sentences(lang)))
            stores[lang] = Sentences(stack.enter_context(partial.open("w", encoding="utf-8", newline="\n")))

        valid = [
            row
            for row in read_aligned([layout.references(VALID, lang) for lang in languages])
            if all(map(squeeze, row))
        ]
        for row in valid:
            for lang, sentence in zip(languages, row, strict=True):
                stores[lang].append(squeeze(sentence))

        bitexts: dict[Pair, np.ndarray] = {}
        counts = []
        for corpus in corpora:
            rows, dropped = _filter(corpus, limits, excluded, stores)
            counts.append(_report(corpus.languages, " + ".join(corpus.files), len(rows), dropped))
            first, second = corpus.languages
            bitexts[first, second] = np.concatenate([bitexts.get((first, second), rows[:0]), rows])
            bitexts[second, first] = bitexts[first, second][:, ::-1]
        for first, second in pairs:
            if (first, second) not in bitexts:
                rows = pivot_join(bitexts[pivot, first], bitexts[pivot, second])
                words = [np.asarray(stores[lang].words)[rows[:, side]] for side, lang in enumerate((first, second))]
                balanced = np.maximum(*words) <= limits.max_ratio * np.minimum(*words)
                bitexts[first, second] = rows = rows[balanced]
                dropped = Counter(length_ratio=int((~balanced).sum()))
                counts.append(_report((first, second), f"joined on {pivot}", len(rows), dropped))
            if not len(bitexts[first, second]):
                raise UserError(f"no sentence pair is left for {first}-{second}; the lines above say what was dropped")

    with atomic(layout.pairs) as partial:
        np.savez(
            partial, allow_pickle=False, valid_rows=len(valid), **{"-".join(pair): bitexts[pair] for pair in pairs}
        )
    write_json(layout.cleaning, counts)


def _excluded(layout: Layout, datasets: dict[str, list[str]]) -> set[tuple[str, str]]:
    keys = {
        (lang, overlap_key(squeeze(line)))
        for name, languages in datasets.items()
        for lang in languages
        for line in read_lines(layout.references(name, lang))
    }
    return keys | {(lang, overlap_key(text)) for row in read_reserve(layout) for lang, text in row.items()}


def _filter(
    corpus: Corpus, limits: Cleaning, excluded: set[tuple[str, str]], stores: dict[str, Sentences]
) -> tuple[np.ndarray, Counter[str]]:
    first_lang, second_lang = corpus.languages
    rows = array("i")
    dropped: Counter[str] = Counter()
    max_words, max_ratio = limits.max_words, limits.max_ratio
    pairs = read_bitext(corpus)
    for first, second in in_step(pairs, " and ".join(corpus.files), "corpora") if corpus.check_alignment else pairs:
        fewer, more = sorted((first.count(" ") + 1, second.count(" ") + 1))
        if not first or not second:
            dropped["blank"] += 1
        elif more > max_words or max(len(first), len(second)) > max_words * MAX_CHARACTERS_PER_WORD:
            dropped["too_long"] += 1
        elif more > max_ratio * fewer:
            dropped["length_ratio"] += 1
        elif (first_lang, overlap_key(first)) in excluded or (second_lang, overlap_key(second)) in excluded:
            dropped["overlap"] += 1
        else:
            rows.extend((stores[first_lang].number(first), stores[second_lang].number(second)))
    return np.array(rows, dtype=np.int32).reshape(-1, 2), dropped


def _report(pair: Pair, source: str, kept: int, dropped: Counter[str]) -> dict[str, object]:
    counts = {"read": kept + dropped.total(), **{reason: dropped[reason] for reason in REASONS}, "kept": kept}
    log.info("%s (%s): %s", "-".join(pair), source, ", ".join(f"{key} {count:,}" for key, count in counts.items()))
    return {"pair": "-".join(pair), "source": source, **counts}
