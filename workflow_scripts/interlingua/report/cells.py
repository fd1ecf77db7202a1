"""The shapes that most tables share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from interlingua.report.formats import Cell, Table, over_seeds, with_mean

if TYPE_CHECKING:
    from interlingua.report.items import Item
    from interlingua.report.results import Results

Column = tuple[str, str, str]  # heading, variant, metric


def by_subject(
    results: Results, item: Item, title: str, task: str, first: str, columns: Sequence[Column], digits: int = 3
) -> Table:
    """A row for each of the item's subjects, then their mean. Missing cells stay out of it."""
    cells: list[list[Cell]] = [[*item.subjects, "Mean"]]
    for _, variant, metric in columns:
        found = [results.by_seed(variant, task, item.dataset, subject, metric) for subject in item.subjects]
        cells.append(with_mean(found, digits))
    header = [first, *(heading for heading, _, _ in columns)]
    return Table(title, header, [list(row) for row in zip(*cells, strict=True)])


def each_variant(item: Item, metric: str) -> list[Column]:
    return [(variant, variant, metric) for variant in item.variants]


def cell(results: Results, *key: str, method: str = "", step: str = "", digits: int = 3) -> Cell:
    variant, task, dataset, subject, metric = key
    return over_seeds(results.by_seed(variant, task, dataset, subject, metric, "", method, step).values(), digits)


def across(results: Results, variant: str, task: str, metric: str, method: str = "", step: str = "") -> list[Cell]:
    """A cell for each of the task's subjects, then their mean."""
    dataset, subjects = results.distinct(task, "dataset")[0], results.distinct(task, "subject")
    return with_mean([results.by_seed(variant, task, dataset, own, metric, "", method, step) for own in subjects], 3)
