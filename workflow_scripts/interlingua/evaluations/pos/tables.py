"""The heads' agreement with the tagger, and their confusion matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from interlingua.report.cells import Column, by_subject, each_variant
from interlingua.report.formats import Cell, Number, Table
from interlingua.symbols import UPOS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from interlingua.report.items import Item
    from interlingua.report.results import Results

MOST_CONFUSIONS = 5  # of each variant


def agreement(results: Results, item: Item) -> Table:
    columns = [*each_variant(item, "accuracy"), Column("Majority tag", item.variants[0], "majority")]
    title = f"Agreement of the POS heads with the tagger on {item.dataset}"
    return by_subject(results, item, title, "pos", "Language", columns)


def _counts(results: Results, item: Item, variant: str) -> np.ndarray:
    """[the tagger's tag, the head's] -> words, of all languages and seeds."""
    return np.sum([list(own["confusion"].values()) for own in results.details(variant, item.scores[0])], (0, 1))


def commonest(results: Results, item: Item) -> Table:
    rows: list[list[Cell]] = []
    for variant in (own for own in item.variants if results.details(own, item.scores[0])):
        counts = _counts(results, item, variant)
        wrong = [(count, *cell) for cell, count in np.ndenumerate(counts) if count and cell[0] != cell[1]]
        for count, tagged, taken in sorted(wrong, key=lambda own: -own[0])[:MOST_CONFUSIONS]:
            share = Number(100 * count / counts[tagged].sum(), 2)
            rows.append([variant, UPOS[tagged], UPOS[taken], Number(int(count), 0), share])
    header = ["Variant", "Tagger's tag", "Head's tag", "Words", "% of the tagger's"]
    title, note = f"The heads' commonest confusions on {item.dataset}", "Words of all languages and seeds are added up."
    return Table(title, header, rows or [[None] * len(header)], [note], is_void=not rows)


def confusion(axes: Axes, results: Results, item: Item) -> None:
    """Errors have a colour scale of their own, or the diagonal would hide them."""
    counts, places = _counts(results, item, item.variants[0]), range(len(UPOS))
    errors = np.where(np.eye(len(UPOS)), 0, counts) ** 0.5
    axes.pcolormesh(places, places, errors, cmap="Oranges", vmin=0, vmax=1.5 * max(1, errors.max()))
    axes.pcolormesh(places, places, np.where(np.eye(len(UPOS)), 1, np.nan), cmap="Blues", vmin=0, vmax=5)
    for (row, column), count in np.ndenumerate(counts):
        if count:
            axes.text(
                column, row, f"{count // 1000}k" if count > 9999 else str(count), ha="center", va="center", size=6
            )
    axes.set_xticks(range(len(UPOS)), UPOS, rotation=90, size=8)
    axes.set_yticks(
        range(len(UPOS)), [f"{tag} ({count:,})" for tag, count in zip(UPOS, counts.sum(1), strict=True)], size=8
    )
    axes.set(xlabel="the head's tag", ylabel="the tagger's tag (words)")
    axes.invert_yaxis()
