"""The zero-shot directions alone: direct against pivot translation, and the off-target rate."""

from __future__ import annotations

from typing import TYPE_CHECKING

from interlingua.report.cells import Column, with_means
from interlingua.report.formats import Cell, Table
from interlingua.scores import ZERO_SHOT

if TYPE_CHECKING:
    from interlingua.report.items import Item
    from interlingua.report.results import Results


def _by_variant(results: Results, item: Item, title: str, kinds: list[tuple[str, str, str]], digits: int) -> Table:
    """`kinds` are each column's heading, metric and method. Means of one name cover the same directions."""
    columns = [
        Column(heading, variant, metric, method) for variant in item.variants for heading, metric, method in kinds
    ]
    found = [
        results.of_subjects(own.variant, "translation", item.dataset, item.subjects, own.metric, own.method)
        for own in columns
    ]
    zero_shot = [{key: own for key, own in column.items() if own.supervision == ZERO_SHOT} for column in found]
    # A direction that lacks every one of these metrics still gets its row of dashes.
    tested = {
        variant: results.of_subjects(variant, "translation", item.dataset, item.subjects, "bleu")
        for variant in item.variants
    }
    wide, rows = with_means(item.subjects, columns, zero_shot, digits), list[list[Cell]]()
    for index, variant in enumerate(item.variants):
        for name, *cells in wide:
            own, direct = cells[index * len(kinds) : (index + 1) * len(kinds)], tested[variant].get(str(name))
            if any(own) or (direct and direct.supervision == ZERO_SHOT):
                rows.append([variant, name, *own])
    return Table(title, ["Variant", "Direction", *(heading for heading, _, _ in kinds)], rows)


def _or_nothing(table: Table) -> Table:
    return (
        table
        if table.rows
        else Table(
            table.title, table.header, [[None] * len(table.header)], ["No tested direction is zero-shot."], is_void=True
        )
    )


def against_pivot(results: Results, item: Item) -> Table:
    kinds = [
        ("BLEU", "bleu", ""),
        ("Pivot BLEU", "bleu", "pivot"),
        ("chrF", "chrf", ""),
        ("Pivot chrF", "chrf", "pivot"),
    ]
    table = _by_variant(results, item, f"Zero-shot translation of {item.dataset}, direct and through a pivot", kinds, 2)
    via: dict[Cell, dict[Cell, str]] = {
        variant: details.get("pivots", {}) for (variant, _, _), (_, details, _) in results.files.items()
    }
    table.header.append("Via")
    for row in table.rows:
        row.append(via[row[0]].get(row[1]))
    table.notes.append(
        "The same model translates into the pivot, and from there into the target. "
        "There is no pivot score where no language has both legs supervised."
    )
    return _or_nothing(table)


def off_target(results: Results, item: Item) -> Table:
    kinds = [("Off-target", "off_target", ""), ("References", "off_target_references", "")]
    table = _by_variant(results, item, f"Zero-shot translations of {item.dataset} in a wrong language", kinds, 3)
    table.notes.append(
        "The share of lines that py3langid, choosing among the experiment's languages, does not find to be in the "
        "target language. Its share on the references is its own error."
    )
    table.notes += sorted({why for scores in results.files.values() for why in scores.details.get("unidentified", ())})
    return _or_nothing(table)
