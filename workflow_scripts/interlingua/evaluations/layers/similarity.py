"""How alike two matrices [lines, width] are, whose rows are translations of each other."""

import numpy as np


def average_neuron_correlation(first: np.ndarray, second: np.ndarray) -> float:
    """ANC (Del and Fishel, 2022): the mean over neurons of the absolute Pearson correlation. A constant one has 0."""
    x, y = _centred(first), _centred(second)
    spreads = np.linalg.norm(x, axis=0) * np.linalg.norm(y, axis=0)
    return float(np.mean(np.abs((x * y).sum(0)) / np.where(spreads > 0, spreads, np.inf)))


def linear_cka(first: np.ndarray, second: np.ndarray) -> float:
    """Centred kernel alignment (Kornblith et al., 2019). Unlike ANC, it is blind to a rotation of either space."""
    x, y = _centred(first), _centred(second)
    spread = np.linalg.norm(x.T @ x) * np.linalg.norm(y.T @ y)
    return float(np.linalg.norm(y.T @ x) ** 2 / spread) if spread else 0.0


def _centred(rows: np.ndarray) -> np.ndarray:
    return rows - rows.mean(0, dtype=np.float64)
