"""Telling a table's header from its first sentences, and reading off which column holds which language."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

import langcodes

from interlingua.errors import UserError

Row = tuple[int, list[str]]  # a line's number and its cells

COLUMN_TITLES = {"source", "target", "src", "tgt", "trg", "sentence", "translation", "sentence1", "sentence2", "text"}
ROWS_WITH_TITLES = 5  # a header is looked for in so many rows that are not blank
_ADDITIONS = re.compile(rf"\(.*\)|(?<![^\W_])(?:{'|'.join(sorted(COLUMN_TITLES))})s?(?![^\W_])")


def after_header(
    rows: Iterator[Row], languages: Sequence[str], name: str, most: int = ROWS_WITH_TITLES
) -> tuple[list[int], Iterator[Row]]:
    """The two languages' columns, and the rows below the header. Whatever stands above a header is a title."""
    first: list[Row] = []
    looked_at = 0
    for number, cells in rows:
        first.append((number, cells))
        if "".join(cells).strip():
            if columns := _columns(cells, languages):
                return columns, rows
            if not looked_at or all(sum(map(bool, own)) < 2 for _, own in first[:-1]):
                _refuse_other_languages(cells, languages, f"{name}, line {number}")
            looked_at += 1
        if looked_at == most or len(first) == 1000 or (most == 1 and not looked_at):
            break
    return [0, 1], chain(first, rows)


def is_title(cell: str) -> bool:
    title = cell.strip().casefold()
    return title in COLUMN_TITLES or _language(title) is not None


def _columns(cells: list[str], languages: Sequence[str]) -> list[int] | None:
    titles = [cell.strip().casefold() for cell in cells]
    for meant in (titles, list(map(_language, titles))):
        columns: list[int] = []
        for lang in languages if meant is titles else map(_code, languages):
            columns += [place for place, own in enumerate(meant) if own and own == lang and place not in columns][:1]
        if len(columns) == 2:
            return columns
    titled = [place for place, title in enumerate(titles) if title in COLUMN_TITLES]
    return titled[:2] if len(titled) >= 2 else None


def _refuse_other_languages(cells: list[str], languages: Sequence[str], where: str) -> None:
    named = {_language(cell.strip().casefold()) for cell in cells[:2]}
    if len(named - {None}) == 2 and named & set(map(_code, languages)) and len(set(languages)) == 2:
        raise UserError(
            f"{where}: the header says {cells[0].strip()} and {cells[1].strip()}, "
            f"but {' and '.join(languages)} are needed"
        )


def _language(title: str) -> str | None:
    """Of `de`, `deu`, `German`, `Deutsch` or `German text`; but not of a sentence that begins with such a word."""
    words = _ADDITIONS.sub(" ", title).strip(" _-").split()
    if not 1 <= len(words) <= 3 or not words[-1][-1].isalnum():
        return None
    if len(words) == 1 and (code := _code(words[0])):
        return code
    found = _named(words)
    return found if len(words) == 1 or found != _named(words[:-1]) else None


def _named(words: list[str]) -> str | None:
    with suppress(LookupError):
        return _code(str(langcodes.find(" ".join(words))))
    return None


def _code(text: str) -> str | None:
    """Only languages with a two-letter code: nearly any three letters are some language's."""
    with suppress(ValueError):
        language = langcodes.Language.get(text).prefer_macrolanguage()
        if language.is_valid() and len(language.language or "") == 2:
            return language.language
    return None
