"""The shapes that most tables share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from interlingua.report.formats import MEAN, Cell, Number, Table, mean_of, over_seeds
from interlingua.report.groups import Side, groups

if TYPE_CHECKING:
    from interlingua.report.items import Item
    from interlingua.report.results import Results, Values


class Column(NamedTuple):
    heading: str
    variant: str
    metric: str
    method: str = ""


def by_subject(
    results: Results, item: Item, title: str, task: str, first: str, columns: Sequence[Column], digits: int = 3
) -> Table:
    """A row for each of the item's subjects, then their means."""
    found = [
        results.of_subjects(own.variant, task, item.dataset, item.subjects, own.metric, own.method) for own in columns
    ]
    return Table(title, [first, *(own.heading for own in columns)], with_means(item.subjects, columns, found, digits))


def with_means(
    subjects: Sequence[str], columns: Sequence[Column], found: Sequence[Mapping[str, Values]], digits: int
) -> list[list[Cell]]:
    """A row for each subject, and one for each group of them that may share a mean. `found` is by column."""

    def mean(members: list[str], column: Mapping[str, Values]) -> Cell:
        if members[0] not in column:
            return None
        return mean_of([column[own].by_seed for own in members], digits, column[members[0]].is_zero_shot)

    sides = [
        Side(own.variant, own.heading, {subject: values.supervision for subject, values in column.items()})
        for own, column in zip(columns, found, strict=True)
    ]
    named = [(subject, [subject]) for subject in subjects]
    named += [(f"{MEAN} of {name}" if name else MEAN, members) for members, name in groups(subjects, sides)]
    return [[name, *(mean(members, column) for column in found)] for name, members in named]


def each_variant(item: Item, metric: str) -> list[Column]:
    return [Column(variant, variant, metric) for variant in item.variants]


def cell(results: Results, *key: str, method: str = "", step: str = "", digits: int = 3) -> Cell:
    variant, task, dataset, subject, metric = key
    values = results.values(variant, task, dataset, subject, metric, "", method, step)
    return over_seeds(values.by_seed.values(), digits, values.is_zero_shot)


def mean_over_subjects(
    results: Results, variant: str, task: str, dataset: str, metric: str, method: str = "", digits: int = 3
) -> Number | None:
    found = results.of_subjects(variant, task, dataset, results.subjects(task), metric, method)
    return mean_of([own.by_seed for own in found.values()], digits)


def across(results: Results, variant: str, task: str, metric: str, method: str = "", step: str = "") -> list[Cell]:
    """A cell for each of the task's subjects, then their mean."""
    dataset, subjects = results.distinct(task, "dataset")[0], results.distinct(task, "subject")
    found = [results.by_seed(variant, task, dataset, own, metric, "", method, step) for own in subjects]
    return [*(over_seeds(values.values(), 3) for values in found), mean_of(found, 3)]
