"""The thesis's tables 8 to 10."""

from __future__ import annotations

from typing import TYPE_CHECKING

from interlingua.config import primary
from interlingua.report.cells import Column, by_subject
from interlingua.report.formats import Table
from interlingua.report.published import beside_thesis, note_other_data

if TYPE_CHECKING:
    from interlingua.report.items import Item
    from interlingua.report.results import Results


_LANGUAGES = ("en", "de", "es", "fr", "Mean")
PUBLISHED = {
    "baseline": (0.523, 0.492, 0.497, 0.503, 0.504),
    "pos_individual": (0.410, 0.405, 0.420, 0.392, 0.407),
    "pos_shared": (0.465, 0.450, 0.444, 0.424, 0.445),
}


def accuracy(results: Results, item: Item) -> Table:
    (variant,) = item.variants
    columns = [Column("Accuracy", variant, "accuracy")]
    table = by_subject(results, item, f"XNLI accuracy of {variant}", "xnli", "Language", columns)
    pairs, file = map(results.first_detail, ("train_pairs", "train_file"))
    table.notes.append(f"Trained on {pairs:,} English pairs of {file}. Chance is 0.333.")
    return table


def with_thesis(table: Table, item: Item, thesis_data: bool) -> list[Table]:
    if (values := PUBLISHED.get(item.variants[0])) and beside_thesis(table, _LANGUAGES, values, 3):
        note_other_data(table, thesis_data)
    return [table]


def drop_from_english(subjects: list[str]) -> dict[str, float]:
    return (
        {lang: 1.0 if primary(lang) == "en" else -1 / (len(subjects) - 1) for lang in subjects}
        if len(subjects) > 1
        else {}
    )
