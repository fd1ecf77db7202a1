"""Which of a table's columns hold which language: by its header, or else by what the columns hold."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

import langcodes

from interlingua.config import find_language, primary
from interlingua.config.languages import meaning
from interlingua.errors import UserError

Row = tuple[int, list[str]]  # a line's number and its cells


COLUMN_TITLES = {"source", "target", "src", "tgt", "trg", "sentence", "translation", "sentence1", "sentence2", "text"}
ROWS_WITH_TITLES = 5  # a header is looked for in so many rows that are not blank
_ADDITIONS = re.compile(rf"\(.*\)|(?<![^\W_])(?:{'|'.join(sorted(COLUMN_TITLES))})s?(?![^\W_])")
_NO_TEXT = re.compile(r"[\w.,:#/+-]*\d[\w.,:#/+-]*(?<![.,])|\w+://\S+|", re.ASCII)  # a score, an id or an address


def after_header(
    rows: Iterator[Row], languages: Sequence[str], name: str, most: int = ROWS_WITH_TITLES
) -> tuple[list[int] | None, Iterator[Row]]:
    """The languages' columns if a header names them, and the rows below it. Whatever stands above it is a title."""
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
    return None, chain(first, rows)


def is_title(cell: str) -> bool:
    title = cell.strip().casefold()
    return title in COLUMN_TITLES or _language(title) is not None


def named_languages(cells: Sequence[str]) -> list[str]:
    """Of a row that holds nothing but titles."""
    if _holds_data(cells):
        return []
    named = ((cell.strip(), _language(cell.strip().casefold())) for cell in cells if cell.strip().lower() != "id")
    return list(dict.fromkeys(cell if meaning(cell) else code for cell, code in named if code))


def text_columns(rows: Sequence[list[str]], count: int) -> list[int]:
    """The first that hold sentences, and not scores, ids or one label throughout."""
    width = max(map(len, rows), default=0)
    columns = zip(*(row for row in rows if len(row) == width), strict=True)

    def holds_text(cells: Sequence[str]) -> bool:
        is_label = len(cells) > 4 and len(set(cells)) == 1 and len(cells[0]) <= 12
        return not is_label and sum(bool(_NO_TEXT.fullmatch(cell.strip())) for cell in cells) < 0.8 * len(cells)

    found = [place for place, cells in enumerate(columns) if holds_text(cells)]
    return found[:count] if len(found) >= count else list(range(count))


def _columns(cells: list[str], languages: Sequence[str]) -> list[int] | None:
    titles = [cell.strip().casefold() for cell in cells]
    # Nearly any three letters are some language's code, but not by chance those of the ones that are looked for.
    coded = [find_language(title, languages, exactly=True) if title else None for title in titles]
    for meant, wanted in ((coded, languages), (list(map(_language, titles)), list(map(primary, languages)))):
        columns: list[int] = []
        for lang in wanted:
            columns += [place for place, own in enumerate(meant) if own == lang and place not in columns][:1]
        if columns and len(columns) == len(languages) and not _holds_data(cells):
            return columns
    titled = [place for place, title in enumerate(titles) if title in COLUMN_TITLES]
    return titled[:2] if len(titled) >= 2 >= len(languages) else None


def _holds_data(cells: Sequence[str]) -> bool:
    """As in `1276 TAB eng TAB Go. TAB 77 TAB deu TAB Geh.`, where every row names its languages."""
    return any(cell.strip().isdecimal() or cell.strip().endswith(tuple(".!?。")) for cell in cells)


def _refuse_other_languages(cells: list[str], languages: Sequence[str], where: str) -> None:
    named = {_language(cell.strip().casefold()) for cell in cells[:2]}
    if len(named - {None}) == 2 and named & set(map(primary, languages)) and len(set(languages)) == 2:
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
    """Only of languages with a two-letter code."""
    language = meaning(text)
    return language.language if language and len(language.language or "") == 2 else None
