"""Bootstrap resamples of a test set. They are sacrebleu's own, and the same for every model.

So two models' stored resamples are paired, and a comparison needs nothing but their score files.
"""

from functools import lru_cache

import numpy as np

SAMPLES, SEED = 1000, 12345


@lru_cache(maxsize=8)  # each direction may have another number of usable lines
def _counts(items: int) -> np.ndarray:
    drawn = np.random.default_rng(SEED).choice(items, size=(SAMPLES, items))
    return np.array([np.bincount(sample, minlength=items) for sample in drawn], dtype=np.float64)


def resampled_sums(statistics: np.ndarray) -> np.ndarray:
    """[items, ...] -> [SAMPLES, ...]"""
    return _counts(len(statistics)) @ statistics


def resampled_share(hits: np.ndarray, trials: np.ndarray | None = None) -> list[float]:
    """Each item has so many hits out of so many trials: one, unless given."""
    totals = len(hits) if trials is None else np.maximum(1, resampled_sums(trials))
    return (resampled_sums(hits) / totals).round(5).tolist()
