"""The thesis's tables 2 to 7, and the variants side by side."""

from __future__ import annotations

from collections import defaultdict
from statistics import fmean
from typing import TYPE_CHECKING

from interlingua.config import Direction
from interlingua.report.cells import Column, by_subject, each_variant
from interlingua.report.comparison import p_value, paired_estimates
from interlingua.report.formats import DAGGER, ZERO_SHOT_NOTE, Cell, Number, Table, size_in_lines
from interlingua.report.items import Measure
from interlingua.report.published import beside_thesis, note_other_data
from interlingua.scores import ZERO_SHOT

if TYPE_CHECKING:
    from interlingua.report.items import Item
    from interlingua.report.results import Results


_DIRECTIONS = "en-fr en-de en-es fr-en fr-de fr-es de-en de-fr de-es es-en es-fr es-de Mean".split()  # noqa: SIM905
PUBLISHED = {
    "baseline": (29.64, 22.11, 29.83, 26.42, 19.55, 29.36, 24.68, 25.83, 25.15, 27.80, 30.22, 19.96, 25.88),
    "pos_individual": (29.24, 21.53, 28.97, 25.85, 18.91, 29.09, 23.97, 25.12, 24.80, 27.09, 29.92, 19.71, 25.35),
    "pos_shared": (28.94, 21.21, 28.78, 26.21, 18.72, 28.63, 24.16, 24.91, 24.73, 27.02, 29.75, 19.33, 25.20),
}


def one_variant(results: Results, item: Item) -> Table:
    (variant,) = item.variants
    metrics = {"BLEU": "bleu", "chrF": "chrf", "Tokenised BLEU": "bleu_tokenized"}
    if "bleu_lowercased" in results.distinct("translation", "metric"):  # release 0.1 did not measure it
        metrics["Lower-cased BLEU"] = "bleu_lowercased"
    columns = [Column(heading, variant, metric) for heading, metric in metrics.items()]
    title = f"Translation of {item.dataset} by {variant}"
    table = by_subject(results, item, title, "translation", "Direction", columns, digits=2)
    table.notes += _size(results, item) + _signatures(results)
    return table


def with_thesis(table: Table, item: Item, thesis_data: bool) -> list[Table]:
    if (values := PUBLISHED.get(item.variants[0])) and beside_thesis(table, _DIRECTIONS, values, 2):
        note_other_data(table, thesis_data)
        if thesis_data:
            table.notes.append("Set the published figures beside the tokenised BLEU, which they very probably are.")
    return [table]


def all_variants(results: Results, item: Item) -> Table:
    title = f"BLEU on {item.dataset}"
    table = by_subject(results, item, title, "translation", "Direction", each_variant(item, "bleu"), digits=2)
    table.notes += _size(results, item) + [note for note in _signatures(results) if note.startswith("BLEU")]
    return table


def _size(results: Results, item: Item) -> list[str]:
    sizes = sorted({size for scores in results.files.values() for size in scores.details.get("sizes", ())})
    return [f"{item.dataset} has {size_in_lines(sizes, len(sizes) > 1)}."] if sizes else []


def _signatures(results: Results) -> list[str]:
    """Release 0.1 had one for all languages."""
    notes, by_target = [], dict[str, dict[str, str]]()
    for _, details, _ in results.files.values():
        by_target = details.get("signatures_by_target", {"": details.get("signatures")}) | by_target
    for name in ("BLEU", "chrF"):
        by_signature = defaultdict(list)
        for lang, own in by_target.items():
            by_signature[own[name.lower()].replace("|", ", ")].append(lang)
        for signature, languages in by_signature.items():
            into = f" into {', '.join(languages)}" if len(by_signature) > 1 else ""
            notes.append(f"{name}{into}: {signature}.")
    return notes


def examples(results: Results, item: Item) -> Table:
    details = results.details(item.variants[0], item.scores[0])[0]
    shown = {d: details["examples"].get(d, {}) for d in map(Direction, item.subjects)}
    originals = {
        (lang, example.get(key)): None
        for direction, example in shown.items()
        for lang, key in zip(direction.languages, ("source", "reference"), strict=True)
        if example
    }
    rows: list[list[Cell]] = [[f"{lang} (original)", text] for lang, text in originals]
    zero_shot = {own for own in shown if _supervision(results, item, item.variants[0], own) == ZERO_SHOT}
    rows += [[own + DAGGER * (own in zero_shot), example.get("translation")] for own, example in shown.items()]
    return Table(
        f"Line {details['example_line']} of {item.dataset}, translated by {item.variants[0]}",
        ["Direction", "Text"],
        rows,
        [ZERO_SHOT_NOTE] * bool(zero_shot),
    )


def _supervision(results: Results, item: Item, variant: str, direction: str) -> str:
    return results.values(variant, "translation", item.dataset, direction, "bleu").supervision


def significance(results: Results, item: Item) -> Table:
    reference, *others = item.variants
    rows: list[list[Cell]] = []
    for variant in others:
        for direction in item.subjects:
            rows.append([variant, direction])
            for metric in ("bleu", "chrf"):
                measure = Measure(label="", score=item.scores[0], metric=metric)
                ours, theirs = paired_estimates(results, [variant, reference], measure, {direction: 1})
                if ours and theirs:
                    difference = fmean(ours.by_seed.values()) - fmean(theirs.by_seed.values())
                    rows[-1] += [Number(difference, 2), Number(p_value(ours, theirs), 3)]
                else:
                    rows[-1] += [None, None]
    header = ["Variant", "Direction", "BLEU difference", "BLEU p", "chrF difference", "chrF p"]
    kinds = [[_supervision(results, item, own, str(row[1])) for own in (str(row[0]), reference)] for row in rows]
    if any(ZERO_SHOT in own for own in kinds):
        header.append("Supervision")
        for row, own in zip(rows, kinds, strict=True):
            row.append(" against ".join(dict.fromkeys(filter(None, own))) or None)
    note = "sacrebleu's paired bootstrap, on the mean over seeds. It covers the choice of test sentences alone."
    return Table(f"Differences from {reference} on {item.dataset}, by direction", header, rows, [note])
