"""The reader of CoNLL-U treebanks, as surface tokens with their universal tags."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from interlingua.errors import UserError
from interlingua.files import read_lines
from interlingua.symbols import UPOS


class Token(NamedTuple):
    form: str
    tag: str
    space_after: bool = True


def read_treebank(path: Path) -> list[list[Token]]:
    """A contraction (`3-4 zum`) is one token with its first word's tag. Empty nodes are left out."""
    blocks = groupby(enumerate(read_lines(path), 1), key=lambda entry: bool(entry[1].strip()))
    sentences = [tokens for filled, lines in blocks if filled and (tokens := list(_tokens(path, lines)))]
    if not sentences:
        raise UserError(f"{path} holds no sentence")
    return sentences


def _tokens(path: Path, lines: Iterator[tuple[int, str]]) -> Iterator[Token]:
    surface, covered = None, 0
    for number, line in lines:
        if line.startswith("#"):
            continue
        cells = [cell.strip() for cell in line.split("\t")]
        first, _, last = cells[0].partition("-")
        if len(cells) < 10 or not (first + last).replace(".", "").isdecimal():
            raise UserError(f"{path}, line {number}: expected CoNLL-U's ten tab-separated columns, a word number first")
        if last:
            surface, covered = cells, int(last)
        elif "." not in first and (surface or int(first) > covered):
            if (tag := cells[3].upper()) not in UPOS:
                raise UserError(f"{path}, line {number}: '{cells[3]}' is no universal POS tag")
            shown, surface = surface or cells, None
            yield Token(shown[1], tag, "spaceafter=no" not in shown[9].lower())


def surface_text(sentence: list[Token]) -> str:
    return "".join(token.form + " " * token.space_after for token in sentence).strip()


def format_treebank(sentences: list[list[Token]]) -> Iterator[str]:
    """CoNLL-U lines. The heads form a flat tree, only because Stanza's scorer wants one."""
    for sentence in sentences:
        for number, token in enumerate(sentence, 1):
            head = "0\troot" if number == 1 else "1\tdep"
            misc = "_" if token.space_after else "SpaceAfter=No"
            yield f"{number}\t{token.form}\t_\t{token.tag}\t_\t_\t{head}\t_\t{misc}"
        yield ""
