"""Variants against the baseline, with an interval for each kind of noise."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from interlingua.report.formats import Cell, Number, Table, over_seeds
from interlingua.report.groups import Side, groups
from interlingua.scores import WHY, ZERO_SHOT

if TYPE_CHECKING:
    from interlingua.report.items import Measure, TableItem
    from interlingua.report.results import Results


class Estimate(NamedTuple):
    by_seed: dict[int, float]
    resamples: np.ndarray  # of the mean over seeds


Weights = Mapping[str, float]  # by subject


def _sides(results: Results, variants: list[str], measure: Measure) -> dict[str, Side]:
    sides = {}
    for variant in variants:
        files = [key for seed in results.seeds_of(variant) if (key := (variant, seed, measure.score)) in results.files]
        rows = results.headlines(files[0], measure.metric or "") if files else {}
        sides[variant] = Side(variant, variant, {subject: row.supervision for subject, row in rows.items()})
    return sides


def _weighted(measure: Measure, sides: list[Side]) -> Iterator[tuple[str, Weights]]:
    """A label and weights for each group of subjects. Every variant's value in a group covers all of them."""
    subjects = {own: None for side in sides for own in side.supervision if measure.subject in (None, own)}
    found = groups(subjects, sides)
    for members, name in found[:1] if measure.weigh else found:  # the first is the one that most variants have
        if weights := measure.weigh(members) if measure.weigh else dict.fromkeys(members, 1 / len(members)):
            yield ", ".join(filter(None, [measure.label, name and f"mean of {name}"])), weights


def estimate(results: Results, variant: str, measure: Measure, weights: Weights, seeds: list[int]) -> Estimate | None:
    by_seed, resamples, metric = {}, [], measure.metric or ""
    for seed in seeds:
        scores, rows = results.files[key := (variant, seed, measure.score)], results.headlines(key, metric)
        by_seed[seed] = sum(weight * rows[subject].value for subject, weight in weights.items())
        resamples.append(sum(weight * scores.resamples(metric, own) for own, weight in weights.items()))
    return Estimate(by_seed, np.mean(resamples, 0)) if by_seed else None


def paired_estimates(
    results: Results, variants: list[str], measure: Measure, weights: Weights
) -> list[Estimate | None]:
    """On the seeds for which all `variants` have current scores of all these subjects, on the very same lines.

    Variants that have no seed in common, as a reference has none, are paired with all the seeds that they have.
    """

    def scored_on(variant: str, seed: int) -> tuple[str | None, ...] | None:
        key = variant, seed, measure.score
        if key not in results.files or not weights.keys() <= results.headlines(key, measure.metric or "").keys():
            return None
        return results.files[key].test_data, *map(results.files[key].details.get("scored_on", {}).get, weights)

    if not set.intersection(*(set(results.seeds_of(variant)) for variant in variants)):
        scored = {own: {seed: on for seed in results.seeds_of(own) if (on := scored_on(own, seed))} for own in variants}
        alike = len({on for own in scored.values() for on in own.values()}) == 1
        return [estimate(results, own, measure, weights, list(scored[own]) * alike) for own in variants]
    found = {seed: {scored_on(variant, seed) for variant in variants} for seed in results.seeds_of(variants[0])}
    seeds = [seed for seed, own in found.items() if len(own) == 1 and None not in own]
    return [estimate(results, variant, measure, weights, seeds) for variant in variants]


def over_items(resamples: np.ndarray) -> tuple[float, float] | None:
    if np.isnan(resamples).any():
        return None
    low, high = np.percentile(resamples, [2.5, 97.5])
    return float(low), float(high)


def over_trainings(differences: list[float]) -> tuple[float, float] | None:
    """Student's t, paired: variants with one seed share their first weights and their batches."""
    if len(differences) < 2:
        return None
    from scipy.special import stdtrit  # slow to import, and few tables need it

    margin = float(stdtrit(len(differences) - 1, 0.975) * np.std(differences, ddof=1) / len(differences) ** 0.5)
    return fmean(differences) - margin, fmean(differences) + margin


def p_value(ours: Estimate, theirs: Estimate) -> float:
    """sacrebleu's paired bootstrap test, except that equal scores are never significant."""
    observed = abs(fmean(ours.by_seed.values()) - fmean(theirs.by_seed.values()))
    gaps = np.abs(ours.resamples - theirs.resamples)
    return (int((gaps - gaps.mean() > observed).sum()) + 1) / (len(gaps) + 1) if observed else 1.0


def _shown(interval: tuple[float, float] | None, digits: int) -> str | None:
    return interval and f"[{interval[0]:.{digits}f}, {interval[1]:.{digits}f}]"


def _against(ours: Estimate, theirs: Estimate, measure: Measure) -> list[Cell]:
    differences = [ours.by_seed[seed] - theirs.by_seed[seed] for seed in ours.by_seed if seed in theirs.by_seed]
    differences = differences or [fmean(ours.by_seed.values()) - fmean(theirs.by_seed.values())]
    intervals = {"test items": over_items(ours.resamples - theirs.resamples), "seeds": over_trainings(differences)}
    beyond = [noise for noise, interval in intervals.items() if interval and interval[0] * interval[1] > 0]
    direction = "better" if (fmean(differences) > 0) == measure.higher_is_better else "worse"
    verdict = f"{direction}: {', '.join(beyond)}" if beyond else "no" if any(intervals.values()) else None
    return [
        Number(fmean(differences), measure.digits),
        *(_shown(own, measure.digits) for own in intervals.values()),
        verdict,
    ]


def _rows(results: Results, variants: list[str], measure: Measure) -> Iterator[list[Cell]]:
    reference, sides = variants[0], _sides(results, variants, measure)
    for label, weights in _weighted(measure, list(sides.values())):
        for variant in variants:
            if own := paired_estimates(results, [variant], measure, weights)[0]:
                ours, theirs = paired_estimates(results, [variant, reference], measure, weights)
                is_zero_shot = sides[variant].supervision[next(iter(weights))] == ZERO_SHOT
                value = [
                    over_seeds(own.by_seed.values(), measure.digits, is_zero_shot),
                    _shown(over_items(own.resamples), measure.digits),
                ]
                compared = _against(ours, theirs, measure) if ours and theirs and variant != reference else [None] * 4
                yield [label, variant, *value, *compared]


def _each_metric(results: Results, measure: Measure) -> list[Measure]:
    if measure.metric:
        return [measure]
    files = [scores for key, scores in results.files.items() if key[2] == measure.score]
    lower = {metric for scores in files for metric in scores.details.get("lower_is_better", ())}
    return [
        measure.model_copy(
            update={"label": f"{own}, {measure.label}", "metric": own, "higher_is_better": own not in lower}
        )
        for own in dict.fromkeys(row.metric for scores in files for row in scores.rows if row.metric not in WHY)
    ]


def comparison(results: Results, item: TableItem) -> Table:
    reference = item.variants[0]
    measures = [own for measure in item.measures for own in _each_metric(results, measure)]
    rows = [row for measure in measures for row in _rows(results, item.variants, measure)]
    header = ["Measure", "Variant", "Value", "Test items", "Difference", "Paired test items", "Seeds", "Significant"]
    notes = [
        " ".join(
            dict.fromkeys(["Values are means over directions or languages.", *(m.note for m in item.measures)])
        ).strip(),
        "Intervals are 95%. Those over test items (bootstrap) cover the choice of test sentences, for these models.",
        "Those over seeds (paired t, from two seeds on) cover training again, on this very test set.",
        "The last column names the noise that a difference exceeds, with no correction for the many comparisons.",
    ]
    if item.mixes_test_data:
        notes.append(f"A model that was not scored on the very same test data as {reference} has no difference.")
    return Table(f"Each variant against {reference}", header, rows or [[None] * len(header)], notes)
