"""The table of retrieval errors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from interlingua.report.cells import by_subject, each_variant
from interlingua.report.formats import Table

if TYPE_CHECKING:
    from interlingua.report.items import Item
    from interlingua.report.results import Results


def errors(results: Results, item: Item) -> Table:
    title = f"Retrieval error on {item.dataset}"
    return by_subject(results, item, title, "retrieval", "Direction", each_variant(item, "error"))
