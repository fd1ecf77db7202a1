"""A small map of a word's neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from interlingua.report.style import look

if TYPE_CHECKING:
    from matplotlib.axes import Axes


Neighbours = Sequence[tuple[str, str, float, list[float]]]  # language, word, cosine, point; the word itself first


def save_neighbours(neighbours: Neighbours, path: Path) -> None:
    from interlingua.report.drawing import saved_axes

    with saved_axes(f"The nearest words to {neighbours[0][1]} (t-SNE)", [path]) as axes:
        draw_neighbours(axes, neighbours)


def draw_neighbours(axes: Axes, neighbours: Neighbours) -> None:
    for index, lang in enumerate(sorted({entry[0] for entry in neighbours})):
        x, y = np.transpose([point for own, _, _, point in neighbours if own == lang])
        axes.scatter(x, y, s=14, label=lang, **look(index))
    for rank, (_, word, _, (x, y)) in enumerate(neighbours):
        axes.annotate(word, (x, y), (3, 2), textcoords="offset points", size=7, weight="normal" if rank else "bold")
    axes.set_axis_off()
