"""The thesis's tables 11 to 13, and its figure 13."""

from __future__ import annotations

from collections import Counter
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np

from interlingua.report.formats import Cell, Number, Table, over_seeds
from interlingua.report.published import note_other_data
from interlingua.report.style import COLOURS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from interlingua.report.items import Item
    from interlingua.report.results import Results


PROBED = ("determiner", "profession")
MOST_MISCLASSIFIED = 50
PUBLISHED = {"baseline": (0.643, 0.701), "pos_individual": (0.646, 0.714), "pos_shared": (0.622, 0.710)}


def accuracy(results: Results, item: Item) -> Table:
    repeats = filter(None, results.distinct("gender", "repeat"))
    lines = [(f"Split {repeat}", "accuracy", repeat) for repeat in repeats]
    lines += [
        ("Mean", "accuracy", ""),
        ("Twins together", "accuracy_grouped", ""),
        ("Shuffled labels", "accuracy_shuffled", ""),
        ("Majority class", "majority", ""),
    ]
    rows: list[list[Cell]] = [
        [
            subject,
            label,
            *(
                over_seeds(results.by_seed(v, "gender", "winomt", subject, metric, repeat).values(), 3)
                for v in item.variants
            ),
        ]
        for subject in PROBED
        for label, metric, repeat in lines
    ]
    note = "Twins are sentences that differ only in the pronoun; the thesis's random splits part them."
    return Table("Accuracy of the gender probe", ["Word", "Test", *item.variants], rows, [note])


def with_thesis(table: Table, item: Item, thesis_data: bool) -> list[Table]:
    if PUBLISHED.keys() & item.variants:
        for place, word in enumerate(PROBED):
            cells = (Number(PUBLISHED[own][place], 3) if own in PUBLISHED else None for own in item.variants)
            table.rows.append([word, "Thesis (published)", *cells])
        table.rows.sort(key=lambda row: str(row[0]))
        note_other_data(table, thesis_data)
    return [table]


def misclassified(results: Results, item: Item) -> Table:
    (word,), columns = item.subjects, []
    for variant in item.variants:
        errors = sum(
            (Counter(details["misclassified"][word]) for details in results.details(variant, "gender")), Counter()
        )
        ranked = sorted(errors.items(), key=lambda entry: (-entry[1], entry[0]))[:MOST_MISCLASSIFIED]
        columns.append([f"{profession} ({count})" for profession, count in ranked])
    rows: list[list[Cell]] = [[Number(rank, 0), *names] for rank, names in enumerate(zip_longest(*columns), 1)]
    title = f"Professions whose gender is most often misread from the {word}'s vector"
    note = "In brackets: errors over all random splits."
    return Table(title, ["Rank", *item.variants], rows or [[None] * (1 + len(columns))], [note])


def bars(axes: Axes, results: Results, item: Item) -> None:
    places = np.arange(len(item.variants))
    for index, subject in enumerate(PROBED):
        means, majorities = (
            [
                over_seeds(results.by_seed(variant, "gender", "winomt", subject, metric).values(), 3)
                for variant in item.variants
            ]
            for metric in ("accuracy", "majority")
        )
        heights, spreads = [mean.value for mean in means if mean], [mean.deviation or np.nan for mean in means if mean]
        centres = places + (index - 0.5) * 0.38
        drawn = axes.bar(centres, heights, 0.36, yerr=spreads, color=COLOURS[(5, 0)[index]], label=subject)
        axes.bar_label(drawn, [f"{height:.3f}" for height in heights], label_type="center", color="white")
        floors = [majority.value for majority in majorities if majority]
        axes.hlines(floors, centres - 0.18, centres + 0.18, "black", "dashed", label="majority class" if index else "")
    if max(map(len, item.variants)) * len(item.variants) > 60:
        axes.tick_params("x", labelrotation=20, labelsize=8)
    axes.set(xticks=places, xticklabels=item.variants, ylim=(0, 1), ylabel="accuracy")
