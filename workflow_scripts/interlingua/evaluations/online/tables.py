"""The pairs that on-line training accepted, and BLEU before and after."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING

from interlingua.report.cells import cell
from interlingua.report.formats import Cell, Number, Table

if TYPE_CHECKING:
    from interlingua.report.items import Item
    from interlingua.report.results import Results


def selection(results: Results, item: Item) -> Table:
    pair = results.distinct("online", "subject", dataset="known")[0]
    rows: list[list[Cell]] = [
        [
            variant,
            Number(int(epoch), 0),
            cell(results, variant, "online", "documents", pair, "accepted", step=epoch, digits=0),
            *(
                cell(results, variant, "online", "known", pair, metric, step=epoch)
                for metric in ("precision", "recall")
            ),
        ]
        for variant, epoch in product(item.variants, results.distinct("online", "step", dataset="known"))
    ]
    note = "Precision and recall are measured after the epoch, on other documents, whose pairs are known."
    return Table(
        f"On-line training, {pair}: pairs accepted",
        ["Variant", "Epoch", "Accepted", "Precision", "Recall"],
        rows,
        [note],
    )


def bleu(results: Results, item: Item) -> Table:
    tests, directions = (results.distinct("online", field, metric="bleu") for field in ("dataset", "subject"))
    rows: list[list[Cell]] = [
        [
            variant,
            test,
            direction,
            *(
                cell(results, variant, "online", test, direction, "bleu", method=own, digits=2)
                for own in ("before", "")
            ),
        ]
        for variant, test, direction in product(item.variants, tests, directions)
    ]
    header = ["Variant", "Test set", "Direction", "Before", "After"]
    return Table("On-line training: BLEU", header, rows or [[None] * len(header)])
