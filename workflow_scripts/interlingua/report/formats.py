"""A table, and its Markdown and CSV. In both, corpus text stays text."""

import csv
import io
import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

DASH, DAGGER = "–", "†"
MEAN = "Mean"
ZERO_SHOT_NOTE = f"{DAGGER} Zero-shot: the model was not trained on this direction."


@dataclass(frozen=True)
class Number:
    value: float
    digits: int
    deviation: float | None = None  # over training seeds
    is_zero_shot: bool = False
    is_best: bool = False  # of its row, and so in bold

    def __str__(self) -> str:
        spread = "" if self.deviation is None else f" ± {self.deviation:.{self.digits}f}"
        return f"{self.value:.{self.digits}f}{spread}{DAGGER * self.is_zero_shot}"


Cell = str | Number | None


def over_seeds(values: Iterable[float], digits: int, is_zero_shot: bool = False) -> Number | None:
    if not (found := list(values)):
        return None
    mean = round(statistics.fmean(found), 12)  # so that the order of a sum cannot change the last digit shown
    return Number(mean, digits, statistics.stdev(found) if len(found) > 1 else None, is_zero_shot)


def mean_of(found: Sequence[Mapping[int, float]], digits: int, is_zero_shot: bool = False) -> Number | None:
    """Of entries' values by seed. Missing entries stay out of it."""
    seeds = sorted({seed for values in found for seed in values})
    means = [statistics.fmean(values[seed] for values in found if seed in values) for seed in seeds]
    return over_seeds(means, digits, is_zero_shot)


def size_in_lines(sizes: Sequence[int], by_pair: bool) -> str:
    """Of a test set, from those of its parts."""
    amount = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
    return f"{amount} lines{' for each pair' * by_pair}"


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[Cell]]
    notes: list[str] = field(default_factory=list)
    is_void: bool = False  # it turned out to have nothing to show, so the page leaves it out

    @property
    def numeric(self) -> list[bool]:
        return [not any(isinstance(cell, str) for cell in column) for column in zip(*self.rows, strict=True)]

    @property
    def means(self) -> list[bool]:
        return list(map(is_mean, self.rows))

    @property
    def texts(self) -> list[list[str]]:
        return [[DASH if cell is None else str(cell) for cell in row] for row in self.rows]


def is_mean(row: Sequence[Cell]) -> bool:
    return any(cell == MEAN or str(cell).startswith(f"{MEAN} of ") for cell in row[:2])


def to_markdown(table: Table) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))

    def shown(cell: Cell, text: str) -> str:
        return f"**{escape(text)}**" if isinstance(cell, Number) and cell.is_best else escape(text)

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = line("---:" if numeric else "---" for numeric in table.numeric)
    rows = (line(map(shown, row, texts)) for row, texts in zip(table.rows, table.texts, strict=True))
    grid = [line(map(escape, table.header)), rule, *rows]
    return "\n\n".join([f"**{escape(table.title)}**", "\n".join(grid), *map(escape, table.notes)]) + "\n"


def to_csv(table: Table) -> str:
    """Deviations and zero-shot marks get columns of their own, so that a number stays a number."""
    columns: list[list[str]] = []
    for title, *cells in zip(table.header, *table.rows, strict=True):
        numbers = [cell if isinstance(cell, Number) else None for cell in cells]
        columns.append([title, *map(_csv_field, cells)])
        if any(own and own.deviation is not None for own in numbers):
            spreads = (
                Number(own.deviation, own.digits) if own and own.deviation is not None else None for own in numbers
            )
            columns.append([f"{title} sd", *map(_csv_field, spreads)])
        if any(own and own.is_zero_shot for own in numbers):
            columns.append(
                [f"{title} zero-shot", *(("no", "yes")[own.is_zero_shot] if own else DASH for own in numbers)]
            )
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(zip(*columns, strict=True))
    return output.getvalue()


def _csv_field(cell: Cell) -> str:
    """Text that a spreadsheet would run begins with an apostrophe."""
    if isinstance(cell, Number):
        return f"{cell.value:.{cell.digits}f}"
    return DASH if cell is None else re.sub(r"^(?=\s*[=+\-@])", "'", cell)
