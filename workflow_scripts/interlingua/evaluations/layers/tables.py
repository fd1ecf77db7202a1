"""Each measure by layer and variant, as a table and as one figure."""

from __future__ import annotations

from typing import TYPE_CHECKING

from interlingua.report.cells import mean_over_subjects
from interlingua.report.formats import Cell, Number, Table
from interlingua.report.style import look

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from interlingua.report.items import Item
    from interlingua.report.results import Results

METRICS = {"xsim": "xsim", "anc": "ANC", "cka": "CKA", "language_probe": "Language probe", "pos_probe": "POS probe"}


def _metrics(results: Results) -> list[str]:
    return [own for own in METRICS if own in results.distinct("layers", "metric")]


def _by_layer(results: Results, item: Item, variant: str, metric: str) -> list[Number | None]:
    layers = filter(None, results.distinct("layers", "method", variant=variant))
    return [mean_over_subjects(results, variant, "layers", item.dataset, metric, layer) for layer in layers]


def by_layer(results: Results, item: Item) -> Table:
    metrics, rows = _metrics(results), list[list[Cell]]()
    for variant in item.variants:
        columns = (_by_layer(results, item, variant, metric) for metric in metrics)
        rows += [[variant, Number(layer, 0), *own] for layer, own in enumerate(zip(*columns, strict=True))]
    note = (
        "Means over all directions or languages, trained or not. Layer 0 is the embeddings. A sentence is the mean of "
        "its states. xsim is an error; ANC and CKA are 1 where two languages' vectors agree; the probes are accuracies."
    )
    return Table(
        f"Each encoder layer on {item.dataset}", ["Variant", "Layer", *(METRICS[own] for own in metrics)], rows, [note]
    )


def panels(axes: Axes, results: Results, item: Item) -> None:
    figure, metrics = axes.get_figure(root=True), _metrics(results)
    assert figure
    axes.remove()
    figure.set_size_inches(2.3 * len(metrics) + 0.6, 3 + 0.12 * len(item.variants))
    for place, (panel, metric) in enumerate(zip(figure.subplots(1, len(metrics), sharey=True), metrics, strict=True)):
        for index, variant in enumerate(item.variants):
            values = _by_layer(results, item, variant, metric)
            points = {layer / max(1, len(values) - 1): own.value for layer, own in enumerate(values) if own}
            label = "" if place else variant
            panel.plot(list(points), list(points.values()), markersize=3, linewidth=1, label=label, **look(index))
        panel.set(title=METRICS[metric], xlabel="share of the layers", ylim=(-0.03, 1.03), xticks=[0, 0.5, 1])
