"""Correlations by track and through training, and maps of the snapshots."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from interlingua.report.cells import across
from interlingua.report.formats import Cell, Number, Table
from interlingua.report.published import slide
from interlingua.report.style import look

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from interlingua.report.items import Item
    from interlingua.report.results import Results


CORRELATIONS = ("pearson", "spearman")
PUBLISHED = {
    "word embeddings, 300": (0.49, 0.28, 0.55, 0.40, 0.56),
    "word embeddings, 1024": (0.51, 0.33, 0.59, 0.45, 0.60),
    "NMT, 0.1 epochs": (0.32, 0.25, 0.55, 0.32, 0.54),
    "NMT, 0.5 epochs": (0.52, 0.36, 0.71, 0.40, 0.68),
    "NMT, 1 epoch": (0.57, 0.42, 0.74, 0.44, 0.72),
    "NMT, 2 epochs": (0.59, 0.44, 0.78, 0.49, 0.76),
    "BERT, mean-pooled (on STS-B dev)": (None, None, None, None, 0.59),
}


def correlations(results: Results, item: Item) -> Table:
    tracks = results.distinct("sts", "subject")
    rows: list[list[Cell]] = []
    for metric in CORRELATIONS:
        for method, label in (("", "{}"), ("embeddings", "{}, word embeddings")):
            rows += [
                [metric.capitalize(), label.format(v), *across(results, v, "sts", metric, method)]
                for v in item.variants
                if not (method and v in item.seeds_of)
            ]
        rows += [[metric.capitalize(), name, *across(results, "", "sts", metric, name)] for name in item.subjects]
    sizes = results.first_detail("sizes")
    counts = ", ".join(f"{track} {used} ({seen})" for track, (used, seen) in sizes.items())
    note = f"Pairs scored, and in brackets those left out because training saw a sentence: {counts}."
    title = f"Correlation of cosines with the gold scores of {results.distinct('sts', 'dataset')[0]}"
    return Table(title, ["Measure", "Vectors", *tracks, "Mean"], rows, [note])


def with_slide(table: Table, item: Item, thesis_data: bool) -> list[Table]:
    header = ["Vectors", "ar-ar", "ar-en", "es-es", "es-en (4a)", "en-en"]
    return [table, slide("Pearson correlation on STS 2017", header, PUBLISHED, 2)]


def _steps(results: Results, variant: str) -> list[str]:
    return sorted(filter(None, results.distinct("sts", "step", variant=variant)), key=int)


def _by_step(results: Results, variant: str, step: str) -> list[Cell]:
    return across(results, variant, "sts", "pearson", step=step)


def through_training(results: Results, item: Item) -> Table:
    rows: list[list[Cell]] = [
        [variant, Number(int(step), 0), *_by_step(results, variant, step)]
        for variant in item.variants
        for step in _steps(results, variant)
    ]
    return Table(
        "Pearson correlation through training", ["Variant", "Update", *results.distinct("sts", "subject"), "Mean"], rows
    )


def curve(axes: Axes, results: Results, item: Item) -> None:
    for index, variant in enumerate(item.variants):
        means = {int(step): _by_step(results, variant, step)[-1] for step in _steps(results, variant)}
        points = {step: mean.value for step, mean in means.items() if isinstance(mean, Number)}
        axes.plot(list(points), list(points.values()), markersize=4, linewidth=1, label=variant, **look(index))
    for index, name in enumerate(item.subjects, len(item.variants)):
        values = results.select(variant="", method=name, metric="pearson")["value"]
        axes.axhline(float(np.mean(values)), color=look(index)["color"], linestyle="dashed", label=name.split("/")[-1])
    axes.set(xlabel="update", ylabel="Pearson, mean of the tracks")


def snapshot_maps(axes: Axes, results: Results, item: Item) -> None:
    """A panel for each update. A line joins a sentence's translations."""
    from matplotlib.collections import LineCollection

    maps = results.first_detail("maps")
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
