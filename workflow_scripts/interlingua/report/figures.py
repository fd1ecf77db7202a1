"""The thesis's figures 7 to 13: maps of words and sentences, and the gender probe's bars."""

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from interlingua.files import atomic, read_json
from interlingua.layout import Layout
from interlingua.report.contents import PROBED
from interlingua.report.formats import over_seeds
from interlingua.report.outline import Item, Outline
from interlingua.report.results import Results

# Okabe and Ito's colours, which survive colour blindness; marker shapes repeat the distinction.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442")
MARKERS = "os^DvP*X<"
STYLE = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


def figure(layout: Layout, name: str, outline: Outline) -> None:
    item = outline.figures[name]
    with rc_context(STYLE):  # type: ignore[arg-type]
        canvas = Figure(figsize=(6, 4.6), layout="constrained")
        axes = canvas.subplots()
        if item.kind == "gender":
            _gender(axes, Results(layout, outline), item)
        else:
            _map(axes, layout, item)
        axes.set_title(caption(item), fontsize=11)
        canvas.legend(loc="outside lower center", ncols=6, markerscale=3 if item.kind == "words" else 1.5)
        for suffix, metadata in (("png", {}), ("pdf", {"CreationDate": None})):
            with atomic(layout.figure(name, suffix)) as partial:
                canvas.savefig(partial, dpi=150, metadata=metadata)


def caption(item: Item) -> str:
    if item.kind == "gender":
        return "Accuracy of the gender probe"
    return f"{item.kind.capitalize()} of {item.dataset}, encoded by {item.variants[0]} (UMAP)"


def _map(axes: Axes, layout: Layout, item: Item) -> None:
    rows = list(read_json(layout.umap(item.variants[0]))["content"].values())
    if item.kind == "sentences":
        paths = [[entry["embedding"] for entry in row.values()] for row in rows]
        axes.add_collection(
            LineCollection(paths, colors="0.6", linewidths=0.3, alpha=0.4, zorder=0, label="translations")
        )
    for index, lang in enumerate(rows[0]):
        if item.kind == "sentences":
            points, size = [row[lang]["embedding"] for row in rows], 12
        else:
            points, size = [point for row in rows for point in row[lang]["words"].values()], 4
        colour, marker = COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
        x, y = np.transpose(points)
        axes.scatter(x, y, s=size, c=colour, marker=marker, alpha=0.6, linewidths=0, label=lang)
    axes.set_axis_off()


def _gender(axes: Axes, results: Results, item: Item) -> None:
    places = np.arange(len(item.variants))
    for index, subject in enumerate(PROBED):
        means, majorities = (
            [
                over_seeds(results.by_seed(variant, "gender", "winomt", subject, metric).values(), 3)
                for variant in item.variants
            ]
            for metric in ("accuracy", "majority")
        )
        heights, spreads = [mean.value for mean in means if mean], [mean.deviation or np.nan for mean in means if mean]
        centres = places + (index - 0.5) * 0.38
        bars = axes.bar(centres, heights, 0.36, yerr=spreads, color=COLOURS[(5, 0)[index]], label=subject)
        axes.bar_label(bars, [f"{height:.3f}" for height in heights], label_type="center", color="white")
        floors = [majority.value for majority in majorities if majority]
        axes.hlines(floors, centres - 0.18, centres + 0.18, "black", "dashed", label="majority class" if index else "")
    axes.set(xticks=places, xticklabels=item.variants, ylim=(0, 1), ylabel="accuracy")
