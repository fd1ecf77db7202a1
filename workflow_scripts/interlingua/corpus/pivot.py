"""Deriving a bitext from two that share a language."""

import numpy as np


def pivot_join(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Rows (pivot, a) and (pivot, b) of sentence numbers -> rows (a, b). Further columns follow in pairs.

    A pivot sentence's k-th row in one bitext meets only its k-th row in the other, so a line
    that repeats thousands of times is not multiplied.
    """
    _, in_first, in_second = np.intersect1d(
        _occurrences(first[:, 0]), _occurrences(second[:, 0]), assume_unique=True, return_indices=True
    )
    return np.stack([first[in_first, 1:], second[in_second, 1:]], axis=2).reshape(
        len(in_first), 2 * first[:, 1:].shape[1]
    )


def _occurrences(sentences: np.ndarray) -> np.ndarray:
    """A key for each row: its sentence, and how often that came before."""
    order = np.argsort(sentences, kind="stable")
    ascending = sentences[order].astype(np.int64)
    keys = np.empty_like(ascending)
    keys[order] = (ascending << 32) + np.arange(len(order)) - np.searchsorted(ascending, ascending)
    return keys
