"""BUCC's format: two collections of `id TAB sentence`, and the gold pairs as `id TAB id`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from interlingua.config import Direction
from interlingua.corpus.header import is_title
from interlingua.corpus.parallel import read_rows
from interlingua.errors import UserError
from interlingua.files import read_lines, squeeze, write_lines

MAX_LINES = 5_000_000  # a collection is held in memory, with its vectors
_ID = re.compile(r"\S*\d\t")


class Collections(NamedTuple):
    first: dict[str, str]  # id -> sentence
    second: dict[str, str]
    gold: list[tuple[str, str]]


def bucc_files(prefix: str, pair: Direction) -> list[Path]:
    return [Path(f"{prefix}.{suffix}") for suffix in (*pair.languages, "gold")]


def read_bucc(paths: Sequence[Path]) -> Collections:
    """`paths` are the first language's file, the second's, and the gold pairs'."""
    first, second = _read_sentences(paths[0]), _read_sentences(paths[1])
    gold: list[tuple[str, str]] = []
    for index, (number, left, right) in enumerate(_two_columns(paths[2])):
        if left in first and right in second:
            gold.append((left, right))
        elif index or any(map(str.isdigit, left + right)):  # otherwise a header
            raise UserError(f"{paths[2]}, line {number}: expected an id of {paths[0]}, a tab, and an id of {paths[1]}")
    if not gold:
        raise UserError(f"{paths[2]} holds no pair")
    return Collections(first, second, list(dict.fromkeys(gold)))


def write_bucc(paths: Sequence[Path], collections: Collections) -> None:
    first, second, gold = collections
    for path, rows in zip(paths, (first.items(), second.items(), gold), strict=True):
        write_lines(path, map("\t".join, rows))


def read_collection(path: Path, with_ids: bool) -> dict[str, str]:
    """Sentences by their ids, or by their line numbers."""
    if with_ids:
        return _read_sentences(path)
    lines = {str(number): line for number, line in enumerate(read_lines(path, MAX_LINES), 1) if line.strip()}
    if lines and all(_ID.match(line) for line in lines.values()):
        raise UserError(f"{path}, line 1: every line begins with an id and a tab; add --bucc, or remove the ids")
    return lines


def _read_sentences(path: Path) -> dict[str, str]:
    sentences: dict[str, str] = {}
    for number, name, text in _two_columns(path):
        if name in sentences:
            raise UserError(f"{path}, line {number}: the id {name} is used twice")
        if text and (sentences or any(map(str.isdigit, name)) or not is_title(text)):
            sentences[name] = text
    return sentences


def _two_columns(path: Path) -> Iterator[tuple[int, str, str]]:
    for number, cells in read_rows(path, MAX_LINES):
        if "".join(cells).strip():
            if len(cells) < 2:
                raise UserError(f"{path}, line {number}: expected two columns with a tab between them")
            yield number, cells[0].strip(), squeeze(cells[1])
