"""Variants against the baseline, with an interval for each kind of noise."""

from __future__ import annotations

from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from interlingua.report.formats import Cell, Number, Table, over_seeds

if TYPE_CHECKING:
    from interlingua.report.items import Measure, TableItem
    from interlingua.report.results import Results


class Estimate(NamedTuple):
    by_seed: dict[int, float]
    resamples: np.ndarray  # of the mean over seeds


def _weights(measure: Measure, subjects: list[str]) -> dict[str, float]:
    if measure.weigh:
        return dict(measure.weigh(subjects))
    chosen = [subject for subject in subjects if measure.subject in (None, subject)]
    return {subject: 1 / len(chosen) for subject in chosen}


def estimate(results: Results, variant: str, measure: Measure, seeds: list[int]) -> Estimate | None:
    by_seed, resamples = {}, []
    for seed in seeds:
        scores = results.files[variant, seed, measure.score]
        values = {row.subject: row.value for row in scores.rows if row.metric == measure.metric and not row.repeat}
        if weights := _weights(measure, list(values)):
            by_seed[seed] = sum(weight * values[subject] for subject, weight in weights.items())
            stored = scores.details["resamples"][measure.metric]
            resamples.append(np.sum([weight * np.array(stored[subject]) for subject, weight in weights.items()], 0))
    return Estimate(by_seed, np.mean(resamples, 0)) if by_seed else None


def _scored_on(details: dict[str, Any]) -> str:
    return repr([details.get(key) for key in ("lines", "signatures_by_target")])


def paired_estimates(results: Results, variants: list[str], measure: Measure) -> list[Estimate | None]:
    """On the seeds for which all `variants` have current scores of the very same lines."""
    seeds = []
    for seed in results.seeds:
        files = [results.files.get((variant, seed, measure.score)) for variant in variants]
        if all(files) and len({_scored_on(scores.details) for scores in files if scores}) == 1:
            seeds.append(seed)
    return [estimate(results, variant, measure, seeds) for variant in variants]


def over_items(resamples: np.ndarray) -> tuple[float, float]:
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
    differences = [ours.by_seed[seed] - theirs.by_seed[seed] for seed in ours.by_seed]
    intervals = {"test items": over_items(ours.resamples - theirs.resamples), "seeds": over_trainings(differences)}
    beyond = [noise for noise, interval in intervals.items() if interval and interval[0] * interval[1] > 0]
    direction = "better" if (fmean(differences) > 0) == measure.higher_is_better else "worse"
    verdict = f"{direction}: {', '.join(beyond)}" if beyond else "no"
    return [
        Number(fmean(differences), measure.digits),
        *(_shown(own, measure.digits) for own in intervals.values()),
        verdict,
    ]


def comparison(results: Results, item: TableItem) -> Table:
    reference = item.variants[0]
    rows: list[list[Cell]] = []
    for measure in item.measures:
        for variant in item.variants:
            if own := paired_estimates(results, [variant], measure)[0]:
                ours, theirs = paired_estimates(results, [variant, reference], measure)
                value = [
                    over_seeds(own.by_seed.values(), measure.digits),
                    _shown(over_items(own.resamples), measure.digits),
                ]
                compared = _against(ours, theirs, measure) if ours and theirs and variant != reference else [None] * 4
                rows.append([measure.label, variant, *value, *compared])
    header = ["Measure", "Variant", "Value", "Test items", "Difference", "Paired test items", "Seeds", "Significant"]
    notes = [
        " ".join(
            dict.fromkeys(["Values are means over directions or languages.", *(m.note for m in item.measures)])
        ).strip(),
        "Intervals are 95%. Those over test items (bootstrap) cover the choice of test sentences, for these models.",
        "Those over seeds (paired t, from two seeds on) cover training again, on this very test set.",
        "The last column names the noise that a difference exceeds, with no correction for the many comparisons.",
    ]
    return Table(f"Each variant against {reference}", header, rows or [[None] * len(header)], notes)
