"""From raw corpora to each language's distinct sentences, and bitexts as pairs of their numbers."""

import logging
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import TextIO

import numpy as np

from interlingua.config import Cleaning, Corpus, Monolingual, Pair
from interlingua.corpus.alignment import in_step
from interlingua.corpus.bitexts import write_bitexts, write_origins
from interlingua.corpus.lengths import length
from interlingua.corpus.parallel import read_bitext, read_side
from interlingua.corpus.pivot import pivot_join
from interlingua.corpus.seen import overlap_key
from interlingua.corpus.sets import read_reserve
from interlingua.corpus.steps import Clean
from interlingua.errors import UserError
from interlingua.files import atomic, read_json, read_lines, squeeze, write_json
from interlingua.layout import Layout

log = logging.getLogger(__name__)

REASONS = {
    "blank": "with a blank side",
    "too_long": "over cleaning.max_words",
    "length_ratio": "over cleaning.max_ratio",
    "copy": "untranslated",
    "overlap": "in a validation, test or reserved set",
}
# A "word" this long on average is a URL or markup.
MAX_CHARACTERS_PER_WORD = 15


class Sentences:
    """Numbers a language's sentences as they are written out; keeps only their digests and lengths."""

    def __init__(self, file: TextIO | None) -> None:
        self.file = file
        self._lengths, self._count = array("f"), 0
        self._numbers: dict[bytes, int] = {}

    def __len__(self) -> int:
        return self._count

    @property
    def lengths(self) -> np.ndarray:
        """[sentences, words and letters]"""
        return np.array(self._lengths).reshape(-1, 2)

    def append(self, sentence: str, size: tuple[float, float]) -> int:
        if self.file:
            self.file.write(f"{sentence}\n")
        self._lengths.extend(size)
        self._count += 1
        return self._count - 1

    def number(self, sentence: str, size: tuple[float, float]) -> int:
        digest = blake2b(sentence.encode(), digest_size=12).digest()
        if (number := self._numbers.get(digest)) is None:
            number = self._numbers[digest] = self.append(sentence, size)
        return number


def clean(step: Clean, layout: Layout) -> None:
    excluded, counts = _excluded(step, layout), []
    with ExitStack() as stack:
        stores = {lang: Sentences(None) for corpus in step.corpora for lang in corpus.languages}
        for lang in step.languages:
            partial = stack.enter_context(atomic(layout.sentences(lang)))
            stores[lang] = Sentences(stack.enter_context(partial.open("w", encoding="utf-8", newline="\n")))
        valid = dict(_store_validation(step, layout, stores))
        valid_counts = {lang: len(stores[lang]) for lang in step.languages}

        given = defaultdict[Pair, list[np.ndarray]](list)  # rows of two sentences and their corpus's number
        joinable = defaultdict[Pair, list[np.ndarray]](list)
        for number, corpus in enumerate(step.corpora):
            rows, count = _filter(corpus, step.limits, excluded, stores)
            counts.append(count)
            for pair, own in ((corpus.languages, rows), (corpus.languages[::-1], rows[:, ::-1])):
                given[pair].append(np.insert(own, 2, number, axis=1))
                joinable[pair] += given[pair][-1:] * (not corpus.one_way)
        training, origins = {}, {}
        for pair in step.pairs:
            found: np.ndarray | None
            if pair in given:
                found = np.concatenate(given[pair])[:, [0, 1, 2, 2]]
            else:
                found, count = _derive(
                    pair, step, [np.concatenate(joinable[step.pivot, lang]) for lang in pair], stores
                )
                counts.append(count)
            if found is not None and not len(found):
                raise UserError(f"no sentence pair is left for {'-'.join(pair)}; the lines above say what was dropped")
            if found is not None:
                training[pair], origins[pair] = np.ascontiguousarray(found[:, :2]), found[:, 2:]
        monolingual = [_filter_monolingual(own, step.limits, excluded, stores, counts) for own in step.monolingual]
    write_bitexts(layout, training, valid, valid_counts, monolingual)
    if step.keeps_origins:
        write_origins(layout, origins)
    write_json(layout.cleaning, counts)


def _store_validation(step: Clean, layout: Layout, stores: dict[str, Sentences]) -> Iterator[tuple[Pair, np.ndarray]]:
    """Yields each pair's rows, unless all languages share theirs."""
    for name, present in step.valid.items():
        languages = sorted(set(present) & set(step.languages))
        if len(step.valid) > 1 and len(languages) < 2:
            continue
        texts = zip(*(map(squeeze, read_lines(layout.references(name, lang))) for lang in languages), strict=True)
        rows = [
            [stores[lang].append(text, length(text)) for lang, text in zip(languages, row, strict=True)]
            for row in texts
            if all(row)
        ]
        if not rows:
            raise UserError(f"{name}: no row has a sentence in all of {', '.join(languages)}")
        if len(step.valid) > 1:
            yield (languages[0], languages[1]), np.array(rows, np.int32)


def _excluded(step: Clean, layout: Layout) -> dict[str, set[str]]:
    keys: dict[str, set[str]] = {lang: set() for corpus in step.corpora for lang in corpus.languages}
    keys |= {own.language: set() for own in step.monolingual}
    for name, languages in (step.valid | step.tests).items():
        for lang in keys.keys() & languages:
            more = read_json(layout.more_references(name, lang)) if (name, lang) in step.more_references else []
            keys[lang].update(map(overlap_key, chain(read_lines(layout.references(name, lang)), *more)))
    for row in read_reserve(layout):
        for lang in keys.keys() & row.keys():
            keys[lang].add(overlap_key(row[lang]))
    return keys


def _filter(
    corpus: Corpus, limits: Cleaning, excluded: dict[str, set[str]], stores: dict[str, Sentences]
) -> tuple[np.ndarray, dict[str, object]]:
    source = " + ".join(corpus.files)
    first_store, second_store = (stores[lang] for lang in corpus.languages)
    first_excluded, second_excluded = (excluded[lang] for lang in corpus.languages)
    numbers, dropped, empty_rows = array("i"), Counter[str](), 0
    most, ratio = limits.max_words, limits.max_ratio
    pairs = read_bitext(corpus)
    for first, second in in_step(pairs, " and ".join(corpus.files), "corpora") if corpus.check_alignment else pairs:
        (words, letters), (other_words, other_letters) = one, other = length(first), length(second)
        if not first or not second:
            dropped["blank"] += 1
            empty_rows += first == second
        elif words > most or other_words > most or max(len(first), len(second)) > most * MAX_CHARACTERS_PER_WORD:
            dropped["too_long"] += 1
        elif (words > ratio * other_words and letters > ratio * other_letters) or (
            other_words > ratio * words and other_letters > ratio * letters
        ):
            dropped["length_ratio"] += 1
        elif (key := overlap_key(first)) == (other_key := overlap_key(second)) and limits.drop_copies:
            dropped["copy"] += 1
        elif key in first_excluded or other_key in second_excluded:
            dropped["overlap"] += 1
        else:
            numbers.extend((first_store.number(first, one), second_store.number(second, other)))
    rows = np.array(numbers, dtype=np.int32).reshape(-1, 2)
    read, firsts = len(rows) + dropped.total(), np.sort(np.unique(rows.view(np.int64), return_index=True)[1])
    repeats = len(rows) - len(firsts)
    _report_drops(source, "pairs", dropped, read, empty_rows, limits)
    if repeats:
        fate = "are dropped" if limits.drop_repeats else "stay, unless cleaning.drop_repeats is set"
        log.warning("%s: %s pairs repeat an earlier one, and %s", source, f"{repeats:,}", fate)
    rows = rows[firsts] if limits.drop_repeats else rows
    return rows, _counts(corpus.languages, source, read, dropped, repeats, len(rows))


def _filter_monolingual(
    text: Monolingual,
    limits: Cleaning,
    excluded: dict[str, set[str]],
    stores: dict[str, Sentences],
    counts: list[dict[str, object]],
) -> np.ndarray:
    """Its distinct sentences' numbers. Its line goes into `counts`."""
    numbers, dropped = array("i"), Counter[str]()
    for line in map(squeeze, read_side(Path(text.file), text.language)):
        size = length(line)
        if not line:
            dropped["blank"] += 1
        elif size[0] > limits.max_words or len(line) > limits.max_words * MAX_CHARACTERS_PER_WORD:
            dropped["too_long"] += 1
        elif overlap_key(line) in excluded[text.language]:
            dropped["overlap"] += 1
        else:
            numbers.append(stores[text.language].number(line, size))
    read, rows = len(numbers) + dropped.total(), np.unique(np.array(numbers, np.int32))
    _report_drops(text.file, "lines", dropped, read, dropped["blank"], limits)
    if not len(rows):
        raise UserError(f"{text.file}: no sentence is left of this monolingual text")
    counts.append(_counts([text.language], text.file, read, dropped, len(numbers) - len(rows), len(rows)))
    return rows


def _report_drops(source: str, unit: str, dropped: Counter[str], read: int, empty: int, limits: Cleaning) -> None:
    why = ", ".join(f"{dropped[reason]:,} {text}" for reason, text in REASONS.items() if dropped[reason])
    if dropped.total() - empty > limits.max_dropped * (read - empty):
        raise UserError(
            f"{source}: cleaning would drop {dropped.total():,} of its {read:,} {unit}: {why}. Check the files and "
            "their columns; if that is right, raise cleaning.max_dropped"
        )
    if why:
        log.warning("%s: %s of %s %s are dropped: %s", source, f"{dropped.total():,}", f"{read:,}", unit, why)


def _derive(
    pair: Pair, step: Clean, parents: list[np.ndarray], stores: dict[str, Sentences]
) -> tuple[np.ndarray | None, dict[str, object]]:
    """None if it comes out too small: a tiny one would be learnt by heart."""
    joined, ratio = pivot_join(*parents), step.limits.max_ratio
    first, second = (stores[lang].lengths[joined[:, side]] for side, lang in enumerate(pair))
    rows = joined[~((first > ratio * second).all(1) | (second > ratio * first).all(1))]
    least = max(1, step.limits.min_derived * max(map(len, parents)))
    if too_few := len(rows) < least and not step.pairs_are_asked_for:
        log.warning(
            "%s is not trained: joining on '%s' gives %s pairs, and cleaning.min_derived asks for %s. It is tested "
            "zero-shot; list it under `directions` to train it",
            *("-".join(pair), step.pivot, f"{len(rows):,}", f"{least:,.0f}"),
        )
    source = f"joined on {step.pivot}" + ", too few to train on" * too_few
    dropped = Counter(length_ratio=len(joined) - len(rows))
    return None if too_few else rows, _counts(pair, source, len(joined), dropped, 0, 0 if too_few else len(rows))


def _counts(
    pair: Sequence[str], source: str, read: int, dropped: Counter[str], repeats: int, kept: int
) -> dict[str, object]:
    counts = {"read": read, **{reason: dropped[reason] for reason in REASONS}, "repeats": repeats, "kept": kept}
    log.info("%s (%s): %s", "-".join(pair), source, ", ".join(f"{key} {count:,}" for key, count in counts.items()))
    return {"pair": "-".join(pair), "source": source, **counts}
