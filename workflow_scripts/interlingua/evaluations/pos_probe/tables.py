"""The POS probe's table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from interlingua.report.cells import by_subject, each_variant
from interlingua.report.formats import Table

if TYPE_CHECKING:
    from interlingua.report.items import Item
    from interlingua.report.results import Results


def agreement(results: Results, item: Item) -> Table:
    title = f"Agreement of a linear probe on the frozen encoder with the tagger on {item.dataset}"
    return by_subject(results, item, title, "pos_probe", "Language", each_variant(item, "accuracy"))
