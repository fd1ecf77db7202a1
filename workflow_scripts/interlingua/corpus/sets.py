"""Validation and test sets: read from their files, or held out from the corpora."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from interlingua.config import Corpus, Dataset
from interlingua.corpus.parallel import read_aligned, read_bitext
from interlingua.errors import UserError
from interlingua.files import read_lines, write_lines
from interlingua.layout import Layout

Row = dict[str, str]  # language -> sentence

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def overlap_key(sentence: str) -> str:
    """Sentences that differ only in case, spacing or punctuation count as the same one."""
    return _NOT_ALPHANUMERIC.sub("", sentence).casefold() or sentence


def make_sets(layout: Layout, datasets: list[Dataset], corpora: list[Corpus], pivot: str, reserve: int) -> None:
    """Write each dataset's references, and the pivot sentences kept back with their translations."""
    candidates = _translations(corpora, pivot) if reserve or not all(d.files for d in datasets) else []
    taken: set[tuple[str, str]] = set()
    for dataset in datasets:
        if dataset.files:
            paths = [Path(dataset.file(lang)) for lang in dataset.languages]
            rows = [
                dict(zip(dataset.languages, row, strict=True)) for row in read_aligned(paths) if "".join(row).strip()
            ]
            if not rows:
                raise UserError(f"{paths[0]} is empty")
        else:
            rows = list(islice(_unseen(candidates, dataset.languages, taken), dataset.held_out))
            if len(rows) < dataset.held_out:
                raise UserError(
                    f"{dataset.name}: cannot hold out {dataset.held_out:,} rows; only {len(rows):,} more distinct "
                    f"'{pivot}' sentences have a translation in all of {', '.join(dataset.languages)}"
                )
        for lang in dataset.languages:
            write_lines(layout.references(dataset.name, lang), (row[lang] for row in rows))
    kept_back = list(islice(_unseen(candidates, [pivot], taken), reserve))
    write_lines(
        layout.reserve,
        (f"{number}\t{lang}\t{text}" for number, row in enumerate(kept_back, 1) for lang, text in row.items()),
    )


def _translations(corpora: Sequence[Corpus], pivot: str) -> list[Row]:
    """Each pivot sentence with its first translation in each language, in a fixed random order."""
    rows: dict[str, Row] = {}
    for corpus in corpora:
        if pivot in corpus.languages:
            side = corpus.languages.index(pivot)
            for pair in read_bitext(corpus):
                if all(pair):
                    row = rows.setdefault(pair[side], {pivot: pair[side]})
                    row.setdefault(corpus.languages[1 - side], pair[1 - side])
    return sorted(rows.values(), key=lambda row: hashlib.blake2b(row[pivot].encode(), digest_size=8).digest())


def _unseen(rows: Sequence[Row], languages: Sequence[str], taken: set[tuple[str, str]]) -> Iterator[Row]:
    """Rows that have all `languages` and share no sentence with a row given out before."""
    for row in rows:
        if all(lang in row for lang in languages):
            keys = {(lang, overlap_key(text)) for lang, text in row.items()}
            if taken.isdisjoint(keys):
                taken |= keys
                yield row


def seen_in_training(layout: Layout, lang: str, sentences: Iterable[str]) -> set[str]:
    """Those of `sentences` that are training or validation sentences."""
    keys = {sentence: overlap_key(sentence) for sentence in sentences}
    seen = set(keys.values()).intersection(map(overlap_key, read_lines(layout.sentences(lang))))
    return {sentence for sentence, key in keys.items() if key in seen}


def read_reserve(layout: Layout) -> list[Row]:
    rows: dict[str, Row] = {}
    for line in read_lines(layout.reserve):
        number, lang, text = line.split("\t")
        rows.setdefault(number, {})[lang] = text
    return list(rows.values())
