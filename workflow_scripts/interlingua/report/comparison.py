"""Variants against the baseline, with an interval for each kind of noise."""

from collections.abc import Callable, Iterator
from statistics import fmean
from typing import NamedTuple

import numpy as np

from interlingua.report.formats import Cell, Number, Table, over_seeds
from interlingua.report.outline import Item
from interlingua.report.results import Results

Weights = dict[str, float]  # subject -> its share in a measure


class Measure(NamedTuple):
    label: str
    score: str
    metric: str
    weigh: Callable[[list[str]], Weights] = lambda subjects: dict.fromkeys(subjects, 1 / len(subjects))
    higher_is_better: bool = True
    digits: int = 3


class Estimate(NamedTuple):
    by_seed: dict[int, float]
    resamples: np.ndarray  # of the mean over seeds


def _drop_from_english(subjects: list[str]) -> Weights:
    return {lang: 1.0 if lang == "en" else -1 / (len(subjects) - 1) for lang in subjects} if len(subjects) > 1 else {}


def _only(subject: str) -> Callable[[list[str]], Weights]:
    return lambda subjects: {subject: 1.0} if subject in subjects else {}


def _measures(results: Results) -> Iterator[Measure]:
    main, *others = results.outline.directions
    yield Measure(f"BLEU, {main}", f"bleu.{main}", "bleu", digits=2)
    yield Measure(f"chrF, {main}", f"bleu.{main}", "chrf", digits=2)
    yield from (Measure(f"BLEU, {dataset}", f"bleu.{dataset}", "bleu", digits=2) for dataset in others)
    yield Measure(f"Retrieval error, {main}", f"retrieval.{main}", "error", higher_is_better=False)
    yield Measure("XNLI", "xnli", "accuracy")
    yield Measure("XNLI, drop from English", "xnli", "accuracy", _drop_from_english, higher_is_better=False)
    yield Measure(f"POS probe, {main}", f"pos_probe.{main}", "accuracy")
    yield from (
        Measure(f"Gender, {word}", "gender", "accuracy_grouped", _only(word)) for word in ("determiner", "profession")
    )


def estimate(results: Results, variant: str, measure: Measure, seeds: list[int]) -> Estimate | None:
    by_seed, resamples = {}, []
    for seed in seeds:
        scores = results.files[variant, seed, measure.score]
        values = {row.subject: row.value for row in scores.rows if row.metric == measure.metric and not row.repeat}
        if weights := measure.weigh(list(values)):
            by_seed[seed] = sum(weight * values[subject] for subject, weight in weights.items())
            stored = scores.details["resamples"][measure.metric]
            resamples.append(np.sum([weight * np.array(stored[subject]) for subject, weight in weights.items()], 0))
    return Estimate(by_seed, np.mean(resamples, 0)) if by_seed else None


def _estimates(results: Results, variants: list[str], measure: Measure) -> list[Estimate | None]:
    """On the seeds for which all `variants` have up-to-date scores, so that they are paired."""
    keys = {seed: [(variant, seed, measure.score) for variant in variants] for seed in results.outline.seeds}
    seeds = [
        seed for seed, own in keys.items() if all(key in results.files and key not in results.problems for key in own)
    ]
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


def comparison(results: Results, item: Item) -> Table:
    reference = item.variants[0]
    rows: list[list[Cell]] = []
    for measure in _measures(results):
        for variant in item.variants:
            if own := _estimates(results, [variant], measure)[0]:
                ours, theirs = _estimates(results, [variant, reference], measure)
                value = [
                    over_seeds(own.by_seed.values(), measure.digits),
                    _shown(over_items(own.resamples), measure.digits),
                ]
                compared = _against(ours, theirs, measure) if ours and theirs and variant != reference else [None] * 4
                rows.append([measure.label, variant, *value, *compared])
    header = ["Measure", "Variant", "Value", "Test items", "Difference", "Paired test items", "Seeds", "Significant"]
    notes = [
        "Values are means over directions or languages; gender is on the split that keeps twins together.",
        "Intervals are 95%. Those over test items (bootstrap) cover the choice of test sentences, for these models.",
        "Those over seeds (paired t, from two seeds on) cover training again, on this very test set.",
        "The last column names the noise that a difference exceeds, with no correction for the many comparisons.",
    ]
    return Table(f"Each variant against {reference}", header, rows or [[None] * len(header)], notes)


def significance(results: Results, item: Item) -> Table:
    reference, *others = item.variants
    rows: list[list[Cell]] = []
    for variant in others:
        for direction in results.outline.directions[item.dataset]:
            rows.append([variant, direction])
            for metric in ("bleu", "chrf"):
                ours, theirs = _estimates(
                    results, [variant, reference], Measure("", item.scores[0], metric, _only(direction))
                )
                if ours and theirs:
                    difference = fmean(ours.by_seed.values()) - fmean(theirs.by_seed.values())
                    rows[-1] += [Number(difference, 2), Number(p_value(ours, theirs), 3)]
                else:
                    rows[-1] += [None, None]
    header = ["Variant", "Direction", "BLEU difference", "BLEU p", "chrF difference", "chrF p"]
    note = "sacrebleu's paired bootstrap, on the mean over seeds. It covers the choice of test sentences alone."
    return Table(f"Differences from {reference} on {item.dataset}, by direction", header, rows, [note])
