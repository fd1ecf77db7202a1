"""The thesis's figures 7 to 13, learning curves and POS confusion matrices."""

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
from interlingua.report.style import COLOURS
from interlingua.symbols import UPOS

MARKERS = "os^DvP*X<"  # shapes repeat what the colours say
STYLE = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


def figure(layout: Layout, name: str, outline: Outline) -> None:
    item = outline.figures[name]
    draw, _ = KINDS[item.kind]
    with rc_context(STYLE):  # type: ignore[arg-type]
        canvas = Figure(figsize=(6, 4.6), layout="constrained")
        axes = canvas.subplots()
        draw(axes, Results(layout, outline), item)
        axes.set_title(caption(item), fontsize=11)
        if axes.get_legend_handles_labels()[0]:
            canvas.legend(loc="outside lower center", ncols=5, markerscale=3 if item.kind == "words" else 1.5)
        for suffix, metadata in (("png", {}), ("pdf", {"CreationDate": None})):
            with atomic(layout.figure(name, suffix)) as partial:
                canvas.savefig(partial, dpi=150, metadata=metadata)


def caption(item: Item) -> str:
    return KINDS[item.kind][1].format(dataset=item.dataset, variant=item.variants[0])


def _map(axes: Axes, results: Results, item: Item) -> None:
    rows = list(read_json(results.layout.umap(item.variants[0]))["content"].values())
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


def _curves(axes: Axes, results: Results, item: Item) -> None:
    for index, variant in enumerate(item.variants):
        for seed in results.outline.seeds:
            history = read_json(results.layout.model(variant, seed) / "model.json")["training"]["history"]
            axes.plot(
                [validation["update"] for validation in history],
                [validation["translation"] for validation in history],
                color=COLOURS[index % len(COLOURS)],
                marker=MARKERS[index % len(MARKERS)],
                markersize=3,
                linewidth=1,
                label=variant if seed == results.outline.seeds[0] else "",
            )
    axes.set(xlabel="update", ylabel="bits a token, smoothed")


def _confusion(axes: Axes, results: Results, item: Item) -> None:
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


KINDS = {
    "words": (_map, "Words of {dataset}, encoded by {variant} (UMAP)"),
    "sentences": (_map, "Sentences of {dataset}, encoded by {variant} (UMAP)"),
    "gender": (_gender, "Accuracy of the gender probe"),
    "curves": (_curves, "Translation loss on the validation set"),
    "confusion": (_confusion, "POS tags of {variant} on {dataset}"),
}
