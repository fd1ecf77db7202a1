"""Readers of parallel text: line-aligned files, or one tab-separated file."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from interlingua.config import Corpus
from interlingua.corpus.header import after_header
from interlingua.errors import UserError
from interlingua.files import read_lines, squeeze

# Real text has quotation marks in all sorts of places; a file with only this kind has been escaped.
_CSV_QUOTED, TELLING_CELLS = re.compile(r'"(?:[^"]|"")*"'), 6


def read_aligned(paths: Sequence[Path], most: int | None = None) -> Iterator[tuple[str, ...]]:
    """Blank lines at the end of a file are no lines."""
    for row in zip_longest(*(read_lines(path, most) for path in paths)):
        if None not in row:
            yield row
        elif any(line and line.strip() for line in row):
            sizes = ", ".join(f"{path} has {sum(1 for _ in read_lines(path)):,}" for path in paths)
            raise UserError(f"these files must have the same number of lines: {sizes}")


def read_bitext(corpus: Corpus) -> Iterator[tuple[str, str]]:
    """Sentence pairs in the order of `corpus.languages`, with whitespace normalised."""
    paths = [Path(file) for file in corpus.files]
    rows = read_aligned(paths) if len(paths) == 2 else _read_tsv(paths[0], corpus.languages)
    return ((squeeze(first), squeeze(second)) for first, second in rows)


def _read_tsv(path: Path, languages: tuple[str, str]) -> Iterator[tuple[str, ...]]:
    """The first two columns, or those that a header names."""
    (first, second), rows = after_header(read_rows(path), languages, str(path))
    for number, cells in rows:
        if len(cells) > first and len(cells) > second:
            yield cells[first], cells[second]
        elif "".join(cells).strip():
            raise UserError(f"{path}, line {number}: expected two sentences with a tab between them")
        else:
            yield "", ""


def read_rows(path: Path | None, most: int | None = None) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and its tab-separated cells. Quotes are text."""
    with_quotes = csv_quoted = 0
    doubled = False
    for number, line in enumerate(read_lines(path, most), 1):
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
