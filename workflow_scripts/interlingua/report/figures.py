"""The thesis's figures 7 to 13, learning curves, POS confusion matrices and the applications' figures."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from interlingua.files import read_json
from interlingua.layout import Layout
from interlingua.report.applications import snapshot_steps, sts_by_step
from interlingua.report.canvas import canvas, look
from interlingua.report.contents import PROBED
from interlingua.report.formats import Number, over_seeds
from interlingua.report.outline import Item, Outline
from interlingua.report.planes import draw_neighbours, draw_snapshots
from interlingua.report.results import Results
from interlingua.report.style import COLOURS
from interlingua.symbols import UPOS


def figure(layout: Layout, name: str, outline: Outline) -> None:
    item = outline.figures[name]
    paths = [layout.figure(name, suffix) for suffix in ("png", "pdf")]
    with canvas(caption(item), paths, 3 if item.kind == "words" else 1.5) as axes:
        KINDS[item.kind][0](axes, Results(layout, outline), item)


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
        x, y = np.transpose(points)
        axes.scatter(x, y, s=size, alpha=0.6, linewidths=0, label=lang, **look(index))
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
                markersize=3,
                linewidth=1,
                label=variant if seed == results.outline.seeds[0] else "",
                **look(index),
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


def _sts_curve(axes: Axes, results: Results, item: Item) -> None:
    for index, variant in enumerate(item.variants):
        means = {int(step): sts_by_step(results, variant, step)[-1] for step in snapshot_steps(results, variant)}
        points = {step: mean.value for step, mean in means.items() if isinstance(mean, Number)}
        axes.plot(list(points), list(points.values()), markersize=4, linewidth=1, label=variant, **look(index))
    for index, name in enumerate(results.outline.encoders, len(item.variants)):
        values = [row.value for row in results.outside if (row.method, row.metric) == (name, "pearson")]
        axes.axhline(float(np.mean(values)), color=look(index)["color"], linestyle="dashed", label=name.split("/")[-1])
    axes.set(xlabel="update", ylabel="Pearson, mean of the tracks")


def _sts_maps(axes: Axes, results: Results, item: Item) -> None:
    draw_snapshots(axes, results.details(item.variants[0], "sts")[0]["maps"])


def _neighbours(axes: Axes, results: Results, item: Item) -> None:
    draw_neighbours(axes, results.details(item.variants[0], "expansion")[0]["neighbours"])


KINDS = {
    "sts_curve": (_sts_curve, "Sentence similarity through training"),
    "sts_maps": (_sts_maps, "The same sentences through the training of {variant} (t-SNE)"),
    "neighbours": (_neighbours, "A test word's neighbours in {variant} (t-SNE)"),
    "words": (_map, "Words of {dataset}, encoded by {variant} (UMAP)"),
    "sentences": (_map, "Sentences of {dataset}, encoded by {variant} (UMAP)"),
    "gender": (_gender, "Accuracy of the gender probe"),
    "curves": (_curves, "Translation loss on the validation set"),
    "confusion": (_confusion, "POS tags of {variant} on {dataset}"),
}
