"""Readers of sentence pairs to compare, and of their similarity scores."""

import math
from collections.abc import Iterator
from pathlib import Path

from interlingua.corpus.parallel import COLUMN_TITLES, read_rows
from interlingua.errors import UserError
from interlingua.files import read_lines

SCORE_TITLES = {"score", "gold", "gs", "similarity", "label"}


def read_pairs(path: Path | None) -> Iterator[tuple[str, str]]:
    """One pair for each line; a blank line gives two blanks. Further columns are ignored."""
    for number, cells in read_rows(path):
        if len(cells) < 2 and cells[0].strip():
            raise UserError(
                f"{path or 'standard input'}, line {number}: expected two sentences with a tab between them"
            )
        yield cells[0].strip(), "".join(cells[1:2]).strip()


def read_sts(inputs: Path, gold: Path, scored: int | None = None) -> list[tuple[str, str, float]]:
    pairs = []
    for number, pair in enumerate(read_pairs(inputs), 1):
        if all(pair):
            pairs.append(pair)
        elif any(pair):
            raise UserError(f"{inputs}, line {number}: one of the two sentences is missing")
    if pairs and {cell.lower() for cell in pairs[0]} <= COLUMN_TITLES:
        del pairs[0]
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
