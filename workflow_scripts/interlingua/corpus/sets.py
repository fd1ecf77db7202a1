"""Validation and test sets: read from their files, or held out from the corpora."""

import hashlib
import logging
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from interlingua.config import Corpus, Dataset
from interlingua.corpus.alignment import in_step
from interlingua.corpus.parallel import read_aligned, read_bitext
from interlingua.corpus.seen import overlap_key, seen_by
from interlingua.errors import UserError
from interlingua.files import read_lines, write_lines
from interlingua.layout import VALID, Layout

log = logging.getLogger(__name__)

MAX_TEST_LINES = 250_000  # a thousand resamples of them are held in memory
Translations = dict[str, str]  # language -> sentence


def make_sets(
    layout: Layout,
    valid: Dataset,
    tests: list[Dataset],
    reserve: int,
    corpora: list[Corpus],
    pivot: str,
    base_model: Path | None,
) -> None:
    """Write each dataset's references, and the pivot sentences kept back with their translations."""
    datasets = [valid, *tests]
    candidates = _translations(corpora, pivot) if reserve or not all(own.files for own in datasets) else []
    taken: set[tuple[str, str]] = set()
    sets = {dataset.name: _read(dataset) for dataset in datasets if dataset.files}
    held_out = [dataset for dataset in datasets if not dataset.files]
    if base_model and (unseen_tests := [dataset for dataset in held_out if dataset is not valid]):
        # Such rows are scarce, so the test sets choose before the validation set does.
        unseen = _new_to(base_model, candidates)
        sets |= {test.name: _hold_out_unseen(test, unseen, taken, base_model) for test in unseen_tests}
    sets |= {own.name: _hold_out(own, candidates, taken, pivot) for own in held_out if own.name not in sets}
    kept_back = list(islice(_distinct(candidates, [pivot], taken), reserve))
    for dataset in datasets:
        for lang in dataset.languages:
            write_lines(layout.references(dataset.name, lang), (row[lang] for row in sets[dataset.name]))
    write_lines(
        layout.reserve,
        (f"{number}\t{lang}\t{text}" for number, row in enumerate(kept_back, 1) for lang, text in row.items()),
    )


def _read(dataset: Dataset) -> list[Translations]:
    paths, rows = dataset.paths, list(read_aligned(dataset.paths, MAX_TEST_LINES))
    for side in range(1, len(paths)) if dataset.check_alignment else ():
        key = "valid" if dataset.name == VALID else "tests"
        deque(in_step(((row[0], row[side]) for row in rows), f"{paths[0]} and {paths[side]}", key), maxlen=0)
    if not (rows := [row for row in rows if "".join(row).strip()]):
        raise UserError(f"{paths[0]} is empty")
    return [dict(zip(dataset.languages, row, strict=True)) for row in rows]


def _hold_out(
    dataset: Dataset, candidates: Sequence[Translations], taken: set[tuple[str, str]], pivot: str
) -> list[Translations]:
    rows = list(islice(_distinct(candidates, dataset.languages, taken), dataset.held_out))
    if len(rows) < dataset.held_out:
        raise UserError(
            f"{dataset.name}: cannot hold out {dataset.held_out:,} rows; only {len(rows):,} more distinct "
            f"'{pivot}' sentences have a translation in all of {', '.join(dataset.languages)}"
        )
    return rows


def _new_to(base_model: Path, candidates: list[Translations]) -> list[Translations]:
    """The rows of which it saw no sentence, in training or in validation."""
    seen, languages = seen_by(base_model), {lang for row in candidates for lang in row}
    known = {lang: seen.among((row[lang] for row in candidates if lang in row), lang) for lang in languages}
    return [row for row in candidates if not any(text in known[lang] for lang, text in row.items())]


def _hold_out_unseen(
    test: Dataset, unseen: Sequence[Translations], taken: set[tuple[str, str]], base_model: Path
) -> list[Translations]:
    rows = list(islice(_distinct(unseen, test.languages, taken), test.held_out))
    shortage = f"have a translation in all of {', '.join(test.languages)} and are new to the base model {base_model}"
    if not rows:
        raise UserError(f"{test.name}: no rows can be held out, as none {shortage}; give the test set `files`")
    if len(rows) < test.held_out:
        log.warning("%s has %s rows, not %s: no more %s", test.name, len(rows), test.held_out, shortage)
    return rows


def _translations(corpora: Sequence[Corpus], pivot: str) -> list[Translations]:
    """Each pivot sentence with its first translation in each language, in a fixed random order."""
    rows: dict[str, Translations] = {}
    for corpus in corpora:
        if pivot in corpus.languages:
            side = corpus.languages.index(pivot)
            for pair in read_bitext(corpus):
                if all(pair):
                    row = rows.setdefault(pair[side], {pivot: pair[side]})
                    row.setdefault(corpus.languages[1 - side], pair[1 - side])
    return sorted(rows.values(), key=lambda row: hashlib.blake2b(row[pivot].encode(), digest_size=8).digest())


def _distinct(
    rows: Sequence[Translations], languages: Sequence[str], taken: set[tuple[str, str]]
) -> Iterator[Translations]:
    """Rows that have all `languages` and share no sentence with a row given out before."""
    for row in rows:
        if all(lang in row for lang in languages):
            keys = {(lang, overlap_key(text)) for lang, text in row.items()}
            if taken.isdisjoint(keys):
                taken |= keys
                yield row


def read_reserve(layout: Layout) -> list[Translations]:
    rows: dict[str, Translations] = {}
    for line in read_lines(layout.reserve):
        number, lang, text = line.split("\t")
        rows.setdefault(number, {})[lang] = text
    return list(rows.values())
