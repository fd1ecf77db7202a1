"""Small operations on rows of vectors."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """A row of zeros stays so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of each row with the same row of the other."""
    return np.vecdot(unit(first), unit(second)).clip(-1, 1)


def plane(vectors: np.ndarray) -> list[list[float]]:
    """A seeded t-SNE map of a few dozen vectors, which ends before UMAP has loaded."""
    from sklearn.manifold import TSNE

    reducer = TSNE(perplexity=min(8, (len(vectors) - 1) / 3), method="exact", learning_rate=10, random_state=0)
    return reducer.fit_transform(unit(vectors)).astype(float).round(2).tolist()
