"""The thesis's figures 7 to 12."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from interlingua.files import read_json
from interlingua.report.style import look

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from interlingua.report.items import Item
    from interlingua.report.results import Results


def draw_map(axes: Axes, results: Results, item: Item) -> None:
    from matplotlib.collections import LineCollection

    rows = list(read_json(results.layout.root / item.files[0])["content"].values())
    if item.subjects[0] == "sentences":
        paths = [[entry["embedding"] for entry in row.values()] for row in rows]
        axes.add_collection(
            LineCollection(paths, colors="0.6", linewidths=0.3, alpha=0.4, zorder=0, label="translations")
        )
    for index, lang in enumerate(rows[0]):
        if item.subjects[0] == "sentences":
            points, size = [row[lang]["embedding"] for row in rows], 12
        else:
            points, size = [point for row in rows for point in row[lang]["words"].values()], 4
        x, y = np.transpose(points)
        axes.scatter(x, y, s=size, alpha=0.6, linewidths=0, label=lang, **look(index))
    axes.set_axis_off()
