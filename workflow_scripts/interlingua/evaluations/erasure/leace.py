"""LEACE (Belrose et al., 2023): the smallest affine change after which no linear classifier can read a label."""

from typing import NamedTuple

import numpy as np

SMALLEST_SPREAD = 1e-6  # of the largest variance: a layer norm leaves one direction with none


class Eraser(NamedTuple):
    matrix: np.ndarray
    offset: np.ndarray
    directions: int

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return (rows @ self.matrix + self.offset).astype(np.float32)


def fit_eraser(rows: np.ndarray, labels: np.ndarray) -> Eraser:
    """Whiten, project out the differences between the labels' means, and undo the whitening."""
    mean = rows.mean(0, dtype=np.float64)
    x, one_hot = rows - mean, labels[:, None] == np.unique(labels)
    variances, axes = np.linalg.eigh(x.T @ x / len(x))
    kept = variances > SMALLEST_SPREAD * variances[-1]
    axes, spreads = axes[:, kept], np.sqrt(variances[kept])
    basis, strengths, _ = np.linalg.svd((axes / spreads).T @ (x.T @ one_hot), full_matrices=False)
    basis = basis[:, strengths > 1e-6 * len(x)]
    matrix = np.eye(len(mean)) - (axes / spreads) @ basis @ ((axes * spreads) @ basis).T
    return Eraser(matrix, mean - mean @ matrix, basis.shape[1])
