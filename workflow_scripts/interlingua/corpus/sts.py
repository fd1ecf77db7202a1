"""Readers of sentence pairs to compare, and of their similarity scores."""

import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from interlingua.corpus.header import ROWS_WITH_TITLES, after_header
from interlingua.corpus.parallel import read_rows
from interlingua.errors import UserError
from interlingua.files import read_lines

SCORE_TITLES = {"score", "gold", "gs", "similarity", "label"}


def read_pairs(path: Path | None, languages: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
    """One pair for each line below the header, if there is one. A blank line gives two blanks."""
    name = str(path or "standard input")
    typed = path is None and sys.stdin.isatty()
    named, rows = after_header(read_rows(path), languages, name, 1 if typed else ROWS_WITH_TITLES)
    columns = named or [0, 1]
    for number, cells in rows:
        if len(cells) > max(columns):
            yield cells[columns[0]].strip(), cells[columns[1]].strip()
        elif "".join(cells).strip():
            raise UserError(f"{name}, line {number}: expected two sentences with a tab between them")
        else:
            yield "", ""


def read_sts(
    inputs: Path, gold: Path, scored: int | None = None, languages: Sequence[str] = ()
) -> list[tuple[str, str, float]]:
    pairs = []
    for number, pair in enumerate(read_pairs(inputs, languages), 1):
        if all(pair):
            pairs.append(pair)
        elif any(pair):
            raise UserError(f"{inputs}, line {number}: one of the two sentences is missing")
    scores = list(_read_scores(gold))
    if not scores or len(pairs[:scored]) != len(scores):
        raise UserError(f"{inputs} has {len(pairs):,} pairs, but {gold} has {len(scores):,} scores")
    return [(*pair, score) for pair, score in zip(pairs, scores, strict=False)]


def _read_scores(path: Path) -> Iterator[float]:
    filled = ((number, line.strip()) for number, line in enumerate(read_lines(path), 1) if line.strip())
    for index, (number, text) in enumerate(filled):
        if index == 0 and text.lower() in SCORE_TITLES:
            continue
        try:
            score = float(text)
        except ValueError:
            score = math.nan
        if not math.isfinite(score):
            raise UserError(f"{path}, line {number}: '{text[:40]}' is no number such as 3.5")
        yield score
