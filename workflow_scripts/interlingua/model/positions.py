"""Sinusoidal positions, in numpy, so that torch and CTranslate2 read the same table."""

import numpy as np

FIRST_POSITION = 2  # fairseq counts from one past its padding id


def sinusoids(length: int, width: int) -> np.ndarray:
    """[length, width]: all sines, then all cosines."""
    half = width // 2
    frequencies = np.exp(np.arange(half) * -np.log(10_000) / (half - 1))
    angles = np.outer(np.arange(length) + FIRST_POSITION, frequencies)
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=1).astype(np.float32)
