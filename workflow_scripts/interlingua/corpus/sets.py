"""Validation and test sets: read from their files, or held out from the corpora."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from interlingua.config import Corpus, Dataset
from interlingua.corpus.parallel import read_aligned, read_bitext
from interlingua.corpus.seen import overlap_key
from interlingua.errors import UserError
from interlingua.files import read_lines, write_lines
from interlingua.layout import Layout

log = logging.getLogger(__name__)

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
    sets = {}
    for dataset in datasets:
        sets[dataset.name] = _read(dataset) if dataset.files else _hold_out(dataset, candidates, taken, pivot)
    kept_back = list(islice(_distinct(candidates, [pivot], taken), reserve))
    for dataset in datasets:
        for lang in dataset.languages:
            write_lines(layout.references(dataset.name, lang), (row[lang] for row in sets[dataset.name]))
    write_lines(
        layout.reserve,
        (f"{number}\t{lang}\t{text}" for number, row in enumerate(kept_back, 1) for lang, text in row.items()),
    )


def _read(dataset: Dataset) -> list[Translations]:
    rows = [row for row in read_aligned(dataset.paths) if "".join(row).strip()]
    if not rows:
        raise UserError(f"{dataset.paths[0]} is empty")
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
