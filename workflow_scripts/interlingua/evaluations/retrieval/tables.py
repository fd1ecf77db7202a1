"""The tables of retrieval errors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from interlingua.report.cells import by_subject, each_variant, mean_over_subjects
from interlingua.report.formats import Cell, Table

if TYPE_CHECKING:
    from interlingua.report.items import Item
    from interlingua.report.results import Results


def errors(results: Results, item: Item) -> Table:
    title = f"Retrieval error on {item.dataset}"
    return by_subject(results, item, title, "retrieval", "Direction", each_variant(item, "error"))


def xsim(results: Results, item: Item) -> Table:
    table = by_subject(results, item, f"xsim on {item.dataset}", "retrieval", "Direction", each_variant(item, "xsim"))
    table.notes.append("LASER's error rate, as a share: by ratio margin among the four nearest lines.")
    return table


def centred(results: Results, item: Item) -> Table:
    metrics = {"Error": "error", "Error, centred": "error_centred", "xsim": "xsim", "xsim, centred": "xsim_centred"}
    rows: list[list[Cell]] = [
        [variant, *(mean_over_subjects(results, variant, "retrieval", item.dataset, own) for own in metrics.values())]
        for variant in item.variants
    ]
    note = "Means over all directions, trained or not. Centring subtracts the mean of a language's test vectors."
    return Table(f"Retrieval on {item.dataset}, before and after centring", ["Variant", *metrics], rows, [note])
