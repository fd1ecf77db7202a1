"""The heads' agreement with the tagger, and their confusion matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from interlingua.report.cells import Column, by_subject, each_variant
from interlingua.report.formats import Table
from interlingua.symbols import UPOS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from interlingua.report.items import Item
    from interlingua.report.results import Results


def agreement(results: Results, item: Item) -> Table:
    columns = [*each_variant(item, "accuracy"), Column("Majority tag", item.variants[0], "majority")]
    title = f"Agreement of the POS heads with the tagger on {item.dataset}"
    return by_subject(results, item, title, "pos", "Language", columns)


def confusion(axes: Axes, results: Results, item: Item) -> None:
    """Over all languages and seeds; each row adds up to 100."""
    counts = np.sum(
        [list(details["confusion"].values()) for details in results.details(item.variants[0], item.scores[0])], (0, 1)
    )
    shares = 100 * counts / np.maximum(1, counts.sum(1, keepdims=True))
    axes.pcolormesh(range(len(UPOS)), range(len(UPOS)), shares, cmap="Blues", vmin=0, vmax=100)
    for (row, column), share in np.ndenumerate(shares):
        if share >= 1:
            axes.text(
                column, row, f"{share:.0f}", ha="center", va="center", size=6, color="white" if share > 50 else "black"
            )
    axes.set_xticks(range(len(UPOS)), UPOS, rotation=90, size=8)
    axes.set_yticks(
        range(len(UPOS)), [f"{tag} ({count:,})" for tag, count in zip(UPOS, counts.sum(1), strict=True)], size=8
    )
    axes.set(xlabel="the head's tag, in % of the row", ylabel="the tagger's tag (words)")
    axes.invert_yaxis()
