"""What each erasure costs, beside its control."""

from __future__ import annotations

from typing import TYPE_CHECKING

from interlingua.report.cells import mean_over_subjects
from interlingua.report.formats import Cell, Table

if TYPE_CHECKING:
    from interlingua.report.items import Item
    from interlingua.report.results import Results

CONCEPTS = {"nothing": "nothing", "language": "language", "pos": "POS", "pos_by_language": "POS, in each language"}
METRICS = {"directions": 0, "variance": 3, "error": 3, "xsim": 3, "bleu": 2}  # and their digits


def after_erasing(results: Results, item: Item) -> Table:
    rows: list[list[Cell]] = [
        [
            variant,
            CONCEPTS.get(method, "as many random directions"),
            *(
                mean_over_subjects(results, variant, "erasure", item.dataset, metric, method, digits)
                for metric, digits in METRICS.items()
            ),
        ]
        for variant in item.variants
        for method in filter(None, results.distinct("erasure", "method", variant=variant))
    ]
    header = ["Variant", "Erased", "Directions", "Variance", "Retrieval error", "xsim", "BLEU"]
    note = (
        "LEACE, fitted on the validation set. Variance is the share of the variance between a language's sentence "
        "vectors that is erased. Values are means over directions or languages."
    )
    return Table(f"Erasing a concept from the encoder's states on {item.dataset}", header, rows, [note])
