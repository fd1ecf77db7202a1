"""A table in LaTeX. It fits an A4 article's page: cells wrap, and a table that is still too large is cut in parts."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from math import ceil
from typing import NamedTuple

from interlingua.report.formats import DAGGER, DASH, Number, Table

PAGE_POINTS, PAGE_LINES, GAP_POINTS = 345, 48, 6  # the article class's text; \footnotesize lines; between columns
SIZES = {"footnotesize": 8.5, "scriptsize": 8.0}  # the points in an em
_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # after \\ they would be its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
    DASH: "--",
    DAGGER: r"$^\dagger$",
}
_PDFLATEX_KNOWS = re.compile(
    "[ -~\u00a1-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017e‘’‚“”„—…€]"
)
_EMS = {" -": 0.34, ".,:;'![]il|": 0.28, "()fjrstI": 0.4, "mwMW%±@—": 0.95, "_": 0.78, "bdhnpqu": 0.56}
LONGEST_WORD = 12  # in ems; a longer one gets a paragraph as wide as there is room for


def escape_latex(text: str) -> str:
    """What would stop pdflatex stays text under XeLaTeX and LuaLaTeX, and is shown as code points under pdflatex."""
    parts: list[str] = []
    for known, run in groupby(" ".join(text.split()), lambda c: c in _ESCAPES or bool(_PDFLATEX_KNOWS.match(c))):
        own = "".join(run)
        if known:
            parts += ("-{}" if own[n : n + 2] == "--" else _ESCAPES.get(c, c) for n, c in enumerate(own))
        else:
            points = r"\allowbreak ".join(f"(U+{ord(c):04X})" for c in own)
            settable = "".join(c for c in own if c >= "\xa0")
            parts.append(rf"\ifdefined\Umathcode{{{settable}}}\else {points}\fi{{}}" if settable else points)
    return "".join(parts)


@lru_cache(2**14)
def _ems(text: str) -> float:
    def of(c: str) -> float:
        usual = 4.6 if c not in _ESCAPES and not _PDFLATEX_KNOWS.match(c) else 0.77 if c.isupper() else 0.51
        return next((width for characters, width in _EMS.items() if c in characters), usual)

    return sum(map(of, text))


class _Column(NamedTuple):
    place: int
    least: float  # ems, if it wraps at every space
    wanted: float  # if only its heading wraps
    is_numeric: bool


def _columns(table: Table) -> Iterator[_Column]:
    numeric = table.numeric
    for place, (heading, *cells) in enumerate(zip(table.header, *table.texts, strict=True)):
        bold = 1.15 if any(getattr(row[place], "is_best", False) for row in table.rows) else 1
        is_numeric, distinct = numeric[place], set(cells)
        words = [*heading.split(), *(() if is_numeric else (word for cell in distinct for word in cell.split()))]
        widest, longest = bold * max(map(_ems, distinct)), min(LONGEST_WORD, max(map(_ems, words), default=0))
        headed = max(map(_ems, heading.split()), default=0)
        yield _Column(place, max(longest, headed, widest * is_numeric), max(widest, headed), is_numeric)


def _room(columns: Sequence[_Column], em: float) -> float:
    return (PAGE_POINTS - GAP_POINTS * (len(columns) - 1)) / em - sum(own.least for own in columns)


def _side_by_side(table: Table) -> Iterator[list[_Column]]:
    """Each part repeats the columns that name the rows."""
    columns, first_repeats = list(_columns(table)), len({row[0] for row in table.rows}) < len(table.rows)
    part = keys = columns[: 1 + first_repeats]
    for column in columns[len(keys) :]:
        if part != keys and _room([*part, column], min(SIZES.values())) < 0:
            yield part
            part = keys
        part = [*part, column]
    yield part


def _widths(columns: list[_Column], em: float) -> list[float]:
    """Columns that need little more room get all of it; the others share the rest."""
    room, widths = max(0, _room(columns, em)), {}
    for left, column in enumerate(sorted(columns, key=lambda own: own.wanted - own.least)):
        more = column.wanted - column.least
        room -= (given := more if more <= room and more < LONGEST_WORD else min(more, room / (len(columns) - left)))
        widths[column] = column.least + given
    return [widths[own] for own in columns]


def _tabulars(table: Table, columns: list[_Column]) -> Iterator[list[str]]:
    unwrapped = [own._replace(least=own.wanted) for own in columns]
    size = "footnotesize" if len(columns) <= 2 or _room(unwrapped, SIZES["footnotesize"]) >= 0 else "scriptsize"
    widths = _widths(columns, SIZES[size])
    wraps = [width < own.wanted - 1e-6 for own, width in zip(columns, widths, strict=True)]

    def boxed(text: str, column: _Column, width: float, edge: str) -> str:
        if _ems(text) <= width:
            return escape_latex(text)
        align = "raggedleft" if column.is_numeric else "raggedright"
        return rf"\parbox[{edge}]{{{width * SIZES[size]:.1f}pt}}{{\{align}\strut {escape_latex(text)}\strut}}"

    letters = "".join("r" if own.is_numeric else "l" for own in columns)
    header = " & ".join(boxed(table.header[own.place], own, w, "b") for own, w in zip(columns, widths, strict=True))
    start = [rf"\centering\{size}\setlength{{\tabcolsep}}{{3pt}}", rf"\begin{{tabular}}{{@{{}}{letters}@{{}}}}"]
    pages, used = [list[str]()], 0
    for row, texts in zip(table.rows, table.texts, strict=True):
        cells, height = [], 1
        for own, width, wrapped in zip(columns, widths, wraps, strict=True):
            text, cell = texts[own.place], row[own.place]
            height = max(height, ceil(1.2 * _ems(text) / width) if wrapped and _ems(text) > width else 1)
            cells.append(boxed(text, own, width, "t") if wrapped else escape_latex(text))
            if isinstance(cell, Number) and cell.is_best:
                cells[-1] = rf"\textbf{{{cells[-1]}}}"
        if (used := used + height) > PAGE_LINES - sum(map(len, table.notes)) // 55:
            pages, used = [*pages, []], height
        pages[-1].append(" & ".join(cells) + r" \\")
    for rows in filter(None, pages):
        yield [*start, r"\toprule", header + r" \\", r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]


def to_latex(table: Table, label: str) -> str:
    lines = [r"% Needs \usepackage{booktabs} and, under pdflatex, \usepackage[T1]{fontenc}"]
    parts = (own for columns in _side_by_side(table) for own in _tabulars(table, columns))
    for number, tabular in enumerate(parts):
        caption = f"{table.title}, continued." if number else " ".join([f"{table.title}.", *table.notes])
        lines += [r"\clearpage"] * (number % 10 == 9)  # LaTeX holds only so many floats
        lines += [r"\begin{table}[htbp]", *tabular, rf"\caption{{{escape_latex(caption)}}}"]
        lines += [*[rf"\label{{tab:{label}}}"] * (not number), r"\end{table}"]
    return "\n".join(lines) + "\n"
