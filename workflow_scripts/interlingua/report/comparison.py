"""Variants against the baseline, with an interval for each kind of noise."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from interlingua.report.formats import Cell, Number, Table, over_seeds
from interlingua.report.groups import Side, groups
from interlingua.scores import WHY, ZERO_SHOT

if TYPE_CHECKING:
    from interlingua.report.items import Item, Measure
    from interlingua.report.results import Results

MOST_DIGITS = 6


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


Interval = tuple[float, float] | None


class Difference(NamedTuple):
    mean: float
    over_items: Interval
    over_seeds: Interval

    @property
    def exceeds(self) -> dict[str, bool]:
        """For each kind of noise that is known."""
        intervals = {"test items": self.over_items, "seeds": self.over_seeds}
        return {noise: own[0] * own[1] > 0 for noise, own in intervals.items() if own}

    @property
    def is_clear(self) -> bool:
        return bool(self.exceeds) and all(self.exceeds.values())

    def verdict(self, measure: Measure) -> str:
        return "better" if (self.mean > 0) == measure.higher_is_better else "worse"


class Standing(NamedTuple):
    value: Number
    over_items: Interval
    difference: Difference | None  # from the first variant


class Finding(NamedTuple):
    label: str
    measure: Measure
    weights: Weights
    entries: dict[str, Standing]  # by variant


def difference(results: Results, variants: list[str], measure: Measure, weights: Weights) -> Difference | None:
    """The first less the second."""
    ours, theirs = paired_estimates(results, variants, measure, weights)
    if not (ours and theirs):
        return None
    by_seed = [ours.by_seed[seed] - theirs.by_seed[seed] for seed in ours.by_seed if seed in theirs.by_seed]
    by_seed = by_seed or [fmean(ours.by_seed.values()) - fmean(theirs.by_seed.values())]
    return Difference(fmean(by_seed), over_items(ours.resamples - theirs.resamples), over_trainings(by_seed))


def findings(results: Results, item: Item) -> list[Finding]:
    found, reference = [], item.variants[0]
    for measure in (own for listed in item.measures for own in _each_metric(results, listed)):
        sides = _sides(results, item.variants, measure)
        for label, weights in _weighted(measure, list(sides.values())):
            entries = {}
            for variant in item.variants:
                if own := paired_estimates(results, [variant], measure, weights)[0]:
                    is_zero_shot = sides[variant].supervision[next(iter(weights))] == ZERO_SHOT
                    value = over_seeds(own.by_seed.values(), measure.digits, is_zero_shot)
                    assert value
                    against = (
                        None if variant == reference else difference(results, [variant, reference], measure, weights)
                    )
                    entries[variant] = Standing(value, over_items(own.resamples), against)
            found += [Finding(label, measure, weights, entries)] * bool(entries)
    return found


def _shown(interval: Interval, digits: int) -> str | None:
    return interval and f"[{interval[0]:.{digits}f}, {interval[1]:.{digits}f}]"


def enough_digits(measure: Measure, suffice: Callable[[int], bool]) -> int:
    return next(filter(suffice, range(measure.digits, MOST_DIGITS)), MOST_DIGITS)


def _against(own: Difference, measure: Measure) -> list[Cell]:
    """With as many digits as it takes to see on which side of zero each interval ends."""
    ends = [end for interval in (own.over_items, own.over_seeds) for end in interval or () if end]
    digits = enough_digits(measure, lambda n: all(round(end, n) for end in ends))
    beyond = [noise for noise, exceeded in own.exceeds.items() if exceeded]
    verdict = f"{own.verdict(measure)}: {', '.join(beyond)}" if beyond else "no" if own.exceeds else None
    return [Number(own.mean, digits), _shown(own.over_items, digits), _shown(own.over_seeds, digits), verdict]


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


def comparison(results: Results, item: Item) -> Table:
    reference = item.variants[0]
    found = findings(results, item)
    rows: list[list[Cell]] = [
        [
            label,
            variant,
            own.value,
            _shown(own.over_items, measure.digits),
            *(_against(own.difference, measure) if own.difference else [None] * 4),
        ]
        for label, measure, _, entries in found
        for variant, own in entries.items()
    ]
    header = ["Measure", "Variant", "Value", "Test items", "Difference", "Paired test items", "Seeds", "Significant"]
    notes = [
        " ".join(
            dict.fromkeys(["Values are means over directions or languages.", *(own.measure.note for own in found)])
        ).strip(),
        "Intervals are 95%. Those over test items (bootstrap) cover the choice of test sentences, for these models.",
        "Those over seeds (paired t, from two seeds on) cover training again, on this very test set.",
        "The last column names the noise that a difference exceeds, with no correction for the many comparisons.",
    ]
    if item.mixes_test_data:
        notes.append(f"A model that was not scored on the very same test data as {reference} has no difference.")
    return Table(f"Each variant against {reference}", header, rows or [[None] * len(header)], notes)
