"""The share of sentences whose nearest neighbour in another language is not their translation."""

from collections.abc import Mapping, Sequence
from itertools import compress, permutations

import numpy as np

from interlingua.config import Direction
from interlingua.evaluations.bootstrap import resampled_share
from interlingua.evaluations.vectors import usable_lines
from interlingua.scores import Score, Scores


def score_retrieval(dataset: str, vectors: Mapping[str, np.ndarray], texts: Mapping[str, list[str]]) -> Scores:
    """Every direction searches the same rows: those that count in all languages."""
    lines, wrong = usable_lines(vectors, dataset, list(texts)), {}
    sentences = {lang: vectors[f"{lang}.sentences"] for lang in texts}
    for source, target in permutations(texts, 2):
        usable = lines.for_(direction := Direction.of(source, target), texts)
        answers = list(compress(texts[target], usable))
        wrong[direction] = misses(sentences[source][usable], sentences[target][usable], answers)
    rows = [Score("retrieval", dataset, own, "error", float(missed.mean())) for own, missed in wrong.items()]
    resamples = {"error": {direction: resampled_share(missed) for direction, missed in wrong.items()}}
    return lines.scores("retrieval", rows, resamples=resamples)


def misses(queries: np.ndarray, candidates: np.ndarray, texts: Sequence[str]) -> np.ndarray:
    """For each query, whether it finds another text than its own row's. Identical lines are one answer."""
    unit = candidates / np.linalg.norm(candidates, axis=1, keepdims=True)
    nearest = np.concatenate(
        [(queries[start : start + 1024] @ unit.T).argmax(1) for start in range(0, len(queries), 1024)]
    )
    return np.array([texts[found] != text for found, text in zip(nearest, texts, strict=True)])
