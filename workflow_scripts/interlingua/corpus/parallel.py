"""Readers of parallel text: line-aligned files, or one tab-separated file."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from interlingua.config import Corpus
from interlingua.errors import UserError
from interlingua.files import read_lines, squeeze

COLUMN_TITLES = {
    "source", "target", "src", "tgt", "trg", "sentence", "translation", "sentence1", "sentence2",
    "english", "german", "spanish", "french", "deutsch", "español", "français",
}  # fmt: skip
# Real text has quotation marks in all sorts of places; a file with only this kind has been escaped.
_CSV_QUOTED, TELLING_CELLS = re.compile(r'"(?:[^"]|"")*"'), 6


def read_aligned(paths: Sequence[Path]) -> Iterator[tuple[str, ...]]:
    for row in zip_longest(*map(read_lines, paths)):
        if None in row:
            sizes = ", ".join(f"{path} has {sum(1 for _ in read_lines(path)):,}" for path in paths)
            raise UserError(f"these files must have the same number of lines: {sizes}")
        yield row


def read_bitext(corpus: Corpus) -> Iterator[tuple[str, str]]:
    """Sentence pairs in the order of `corpus.languages`, with whitespace normalised."""
    paths = [Path(file) for file in corpus.files]
    rows = read_aligned(paths) if len(paths) == 2 else _read_tsv(paths[0], corpus.languages)
    return ((squeeze(first), squeeze(second)) for first, second in rows)


def _read_tsv(path: Path, languages: tuple[str, str]) -> Iterator[tuple[str, ...]]:
    """The first two columns, or those that a header names by language code."""
    columns = None
    for number, cells in read_rows(path):
        if not "".join(cells).strip():
            yield "", ""
            continue
        if columns is None:
            titles = [cell.strip().lower() for cell in cells]
            named = set(languages) <= set(titles)
            columns = [titles.index(lang) for lang in languages] if named else [0, 1]
            if named or set(titles[:2]) <= COLUMN_TITLES:
                continue
        if len(cells) <= max(columns):
            raise UserError(f"{path}, line {number}: expected two sentences with a tab between them")
        yield cells[columns[0]], cells[columns[1]]


def read_rows(path: Path | None) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and its tab-separated cells. Quotes are text."""
    with_quotes = csv_quoted = 0
    doubled = False
    for number, line in enumerate(read_lines(path), 1):
        cells = line.split("\t")
        if '"' in line:
            with_quotes += sum('"' in cell for cell in cells)
            csv_quoted += sum(bool(_CSV_QUOTED.fullmatch(cell)) for cell in cells)
            doubled |= any('""' in cell[1:-1] for cell in cells)
        yield number, cells
    if csv_quoted == with_quotes and (doubled or with_quotes >= TELLING_CELLS):
        raise UserError(
            f"{path or 'standard input'}: its cells are quoted as a spreadsheet does it, "
            "but quotes are read as text; save it without"
        )
