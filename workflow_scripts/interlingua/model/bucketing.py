"""Cutting sentences, sorted by length, into batches."""

import numpy as np


def batch_bounds(ascending_lengths: np.ndarray, max_tokens: int) -> list[int]:
    """Cut where sentences x longest would pass `max_tokens`; a longer sentence goes alone."""
    bounds = [0]
    while (start := bounds[-1]) < len(ascending_lengths):
        window = ascending_lengths[start : start + max_tokens // max(1, int(ascending_lengths[start]))]
        fitting = int((window * np.arange(1, len(window) + 1) <= max_tokens).sum())
        bounds.append(start + max(1, fitting))
    return bounds
