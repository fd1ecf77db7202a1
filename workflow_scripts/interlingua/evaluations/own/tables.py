"""All the scores of a user's evaluation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from interlingua.report.cells import by_subject, each_variant
from interlingua.report.formats import Cell, Table
from interlingua.scores import WHY

if TYPE_CHECKING:
    from interlingua.report.items import Item
    from interlingua.report.results import Results


def every_score(results: Results, item: Item) -> Table:
    (task,), rows = item.subjects, list[list[Cell]]()
    for metric in (own for own in results.distinct(task, "metric") if own not in WHY):
        own = item.model_copy(update={"subjects": results.distinct(task, "subject", metric=metric)})
        rows += [[metric, *row] for row in by_subject(results, own, "", task, "", each_variant(item, metric)).rows]
    return Table(f"{task} on {item.dataset}", ["Metric", "Subject", *item.variants], rows)
