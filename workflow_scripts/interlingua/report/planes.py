"""Small maps: a word's neighbours, and the same sentences at each snapshot."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from interlingua.report.canvas import canvas, look

Neighbours = Sequence[tuple[str, str, float, list[float]]]  # language, word, cosine, point; the word itself first


def save_neighbours(neighbours: Neighbours, path: Path) -> None:
    with canvas(f"The nearest words to {neighbours[0][1]} (t-SNE)", [path]) as axes:
        draw_neighbours(axes, neighbours)


def draw_neighbours(axes: Axes, neighbours: Neighbours) -> None:
    for index, lang in enumerate(sorted({entry[0] for entry in neighbours})):
        x, y = np.transpose([point for own, _, _, point in neighbours if own == lang])
        axes.scatter(x, y, s=14, label=lang, **look(index))
    for rank, (_, word, _, (x, y)) in enumerate(neighbours):
        axes.annotate(word, (x, y), (3, 2), textcoords="offset points", size=7, weight="normal" if rank else "bold")
    axes.set_axis_off()


def draw_snapshots(axes: Axes, maps: Mapping[str, Mapping[str, list[list[float]]]]) -> None:
    """A panel for each update. A line joins a sentence's translations."""
    columns = math.ceil(math.sqrt(len(maps)))
    rows = math.ceil(len(maps) / columns)
    for place, (step, points) in enumerate(maps.items()):
        row, column = divmod(place, columns)
        panel = axes.inset_axes((column / columns, 1 - (row + 1) / rows, 0.94 / columns, 0.84 / rows))
        links = list(np.transpose(list(points.values()), (1, 0, 2)))
        panel.add_collection(LineCollection(links, colors="0.7", linewidths=0.4, zorder=0))
        for index, (lang, own) in enumerate(points.items()):
            x, y = np.transpose(own)
            panel.scatter(x, y, s=9, linewidths=0, **look(index))
            if not place:
                axes.scatter([], [], s=12, label=lang, **look(index))
        panel.set_title(f"update {step}", size=9, pad=2)
        panel.set_axis_off()
    axes.set_axis_off()
