"""The tables of mining and of the balanced classification."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING

from interlingua.report.cells import cell
from interlingua.report.formats import Cell, Table
from interlingua.report.published import slide

if TYPE_CHECKING:
    from interlingua.report.items import Item
    from interlingua.report.results import Results


PRF = ("precision", "recall", "f1")
PUBLISHED = {
    "threshold": (0.955, 0.971, 0.963, 0.954, 1.000, 0.977, 0.983, 0.981, 0.982),
    "svm": (0.962, 0.962, 0.962, 0.956, 0.991, 0.973, 0.971, 0.980, 0.976),
    "boosting": (0.970, 0.957, 0.964, 0.956, 0.996, 0.976, 0.970, 0.973, 0.972),
    "ensemble": (0.982, 0.957, 0.970, 0.956, 0.991, 0.973, 0.969, 0.978, 0.973),
}


def closed(results: Results, item: Item) -> Table:
    table = mining(results, item, "closed_sets")
    table.notes.append("The other sentences of the two sides come from different documents, so none is a translation.")
    return table


def mining(results: Results, item: Item, sets: str = "sets") -> Table:
    dataset = item.dataset
    rows: list[list[Cell]] = [
        [
            pair,
            variant,
            *(cell(results, variant, "mining", dataset, pair, metric) for metric in (*PRF, "threshold")),
            cell(results, variant, "mining", dataset, pair, "f1", method="default_threshold"),
            cell(results, variant, "mining", dataset, pair, "f1", method="margin"),
        ]
        for pair, variant in product(results.distinct("mining", "subject"), item.variants)
    ]
    notes = [
        "Pairs are scored by ratio margin, which a model's decoders correct where they were trained on the pair.",
        "The threshold is tuned on a development set; the default is that of `interlingua mine`.",
    ]
    notes += [
        f"{pair}: {gold:,} pairs among {a:,} and {b:,} sentences."
        for pair, (a, b, gold) in results.first_detail(sets).items()
    ]
    header = ["Pair", "Variant", "Precision", "Recall", "F1", "Threshold", "F1, default", "F1, margin alone"]
    return Table(f"Mining {dataset}", header, rows, notes)


def extraction(results: Results, item: Item) -> Table:
    dataset, subjects = results.distinct("extraction", "dataset")[0], results.distinct("extraction", "subject")
    columns = list(product(subjects, PRF))
    rows: list[list[Cell]] = [
        [variant, method, *(cell(results, variant, "extraction", dataset, *own, method=method) for own in columns)]
        for variant, method in product(item.variants, filter(None, results.distinct("extraction", "method")))
    ]
    header = ["Variant", "Classifier", *(f"{subject} {'F1' if m == 'f1' else m[0].upper()}" for subject, m in columns)]
    note = "Gold pairs against as many random ones, which is far easier than mining. Features: spelling and length."
    return Table(f"Balanced classification of {dataset}'s pairs", header, rows, [note])


def with_slide(table: Table, item: Item, thesis_data: bool) -> list[Table]:
    columns = (f"{pair} {metric}" for pair in ("de-en", "fr-en", "joint") for metric in ("P", "R", "F1"))
    return [table, slide("balanced classification on BUCC 2017", ["Classifier", *columns], PUBLISHED, 3)]
