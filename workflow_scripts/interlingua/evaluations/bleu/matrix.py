"""BLEU with a row for each source language and a column for each target language."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from interlingua.config import Direction
from interlingua.report.cells import cell
from interlingua.report.formats import DAGGER, Cell, Number, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from interlingua.report.items import Item
    from interlingua.report.results import Results

MOST_WITH_NUMBERS = 16  # languages; beyond that a number would not fit its square


def _cells(results: Results, item: Item) -> list[list[Cell]]:
    key = item.variants[0], "translation", item.dataset
    return [
        [cell(results, *key, Direction.of(source, target), "bleu", digits=2) for target in item.subjects]
        for source in item.subjects
    ]


def table(results: Results, item: Item) -> Table:
    rows: list[list[Cell]] = [[lang, *row] for lang, row in zip(item.subjects, _cells(results, item), strict=True)]
    title = f"BLEU of {item.variants[0]} on {item.dataset}, from each row's language into each column's"
    return Table(title, ["Source", *item.subjects], rows)


def heat_map(axes: Axes, results: Results, item: Item) -> None:
    cells, count = _cells(results, item), len(item.subjects)
    found = {(x, y): own for y, row in enumerate(cells) for x, own in enumerate(row) if isinstance(own, Number)}
    values = np.full((count, count), np.nan)
    for (x, y), number in found.items():
        values[y, x] = number.value
    with_numbers, top = count <= MOST_WITH_NUMBERS, max([1, *(own.value for own in found.values())])
    side = max(4.6, 1.3 + count * (0.42 if with_numbers else 0.17))
    figure = axes.get_figure(root=True)
    assert figure
    figure.set_size_inches(side + 1, side)
    figure.colorbar(axes.imshow(values, cmap="viridis", vmin=0, vmax=top), label="BLEU", shrink=0.7)

    def ink(number: Number) -> str:
        return "black" if number.value > 0.55 * top else "white"

    zero_shot = {place: own for place, own in found.items() if own.is_zero_shot}
    if with_numbers:
        for (x, y), own in found.items():
            text = f"{own.value:.1f}{DAGGER * own.is_zero_shot}"
            weight = "normal" if own.is_zero_shot or not zero_shot else "bold"
            axes.text(x, y, text, ha="center", va="center", color=ink(own), fontsize=8, fontweight=weight)
    elif zero_shot:
        columns, rows = zip(*zero_shot, strict=True)
        axes.scatter(columns, rows, s=4, linewidths=0, c=[*map(ink, zero_shot.values())])
    upright = max(map(len, item.subjects)) <= (4 if with_numbers else 1)
    axes.set_xticks(range(count), item.subjects, rotation=0 if upright else 90, fontsize=9)
    axes.set_yticks(range(count), item.subjects, fontsize=9)
    key = f"\n{DAGGER if with_numbers else 'A dot'} marks a zero-shot direction" * bool(zero_shot)
    axes.set(xlabel=f"target{key}", ylabel="source")
    axes.spines[:].set_visible(False)
