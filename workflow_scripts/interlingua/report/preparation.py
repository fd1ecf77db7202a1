"""The tables of what comes before any training: cleaning and the taggers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from interlingua.files import read_json
from interlingua.report.formats import Cell, Number, Table

if TYPE_CHECKING:
    from interlingua.report.items import Item
    from interlingua.report.results import Results


def cleaning(results: Results, item: Item) -> Table:
    counts = read_json(results.layout.cleaning)
    rows: list[list[Cell]] = [[v if isinstance(v, str) else Number(v, 0) for v in entry.values()] for entry in counts]
    note = "Overlap: either side is in a validation, test or reserved set, whatever its case and punctuation. "
    note += "Copy: both sides are the same. Repeats are kept unless cleaning.drop_repeats is set."
    return Table(
        "Sentence pairs read, dropped and kept", [key.replace("_", " ").capitalize() for key in counts[0]], rows, [note]
    )


def taggers(results: Results, item: Item) -> Table:
    rows: list[list[Cell]] = [[row.subject, row.dataset, Number(row.value, 3)] for row in results.frame.itertuples()]
    return Table(
        "Accuracy of the trained taggers, on this experiment's tokens", ["Language", "Treebank", "Accuracy"], rows
    )
