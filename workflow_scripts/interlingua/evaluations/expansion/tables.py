"""Precision by method, and a map of one word's neighbours."""

from __future__ import annotations

from typing import TYPE_CHECKING

from interlingua.applications.neighbour_map import draw_neighbours
from interlingua.report.cells import across
from interlingua.report.formats import Cell, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from interlingua.report.items import Item
    from interlingua.report.results import Results


def precision(results: Results, item: Item) -> Table:
    rows: list[list[Cell]] = []
    for variant in item.variants:
        for method in results.distinct("expansion", "method"):
            *first, mean = across(results, variant, "expansion", "p1", method)
            rows.append(
                [variant, method or "reranker", *first, mean, across(results, variant, "expansion", "p5", method)[-1]]
            )
        rows.append([variant, "coverage", *across(results, variant, "expansion", "coverage"), None])
    counts = ", ".join(f"{direction} {size:,}" for direction, size in results.first_detail("sizes").items())
    notes = [
        f"Of all test words with a translation other than themselves, so a copy is never right: {counts}.",
        "For a word that the model does not know, all methods but copy and edit give its cognates, as `expand` does.",
        "Coverage is the share for which the model knows the word and a right translation.",
        "The reranker is the learner that was best on a held-out part of the training lexicon.",
    ]
    header = ["Variant", "Method", *results.distinct("expansion", "subject"), "Mean P@1", "Mean P@5"]
    return Table(f"Query expansion: P@1 on {results.distinct('expansion', 'dataset')[0]}", header, rows, notes)


def neighbours(axes: Axes, results: Results, item: Item) -> None:
    draw_neighbours(axes, results.first_detail("neighbours"))
