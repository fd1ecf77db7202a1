"""Cross-language retrieval: is a sentence's nearest neighbour, by cosine, its translation?"""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from interlingua.evaluation.bootstrap import resampled_share
from interlingua.files import read_lines
from interlingua.layout import Layout
from interlingua.scores import Row, write_scores


def score_retrieval(layout: Layout, variant: str, seed: int, dataset: str, languages: list[str], lineage: str) -> None:
    stored = np.load(layout.vectors(variant, seed, dataset))
    filled = np.all([stored[f"{lang}.counts"] > 0 for lang in languages], axis=0)
    vectors = {lang: stored[f"{lang}.sentences"][filled] for lang in languages}
    texts = {lang: np.array(list(read_lines(layout.references(dataset, lang))), object)[filled] for lang in languages}
    wrong = {
        f"{source}-{target}": misses(vectors[source], vectors[target], texts[target].tolist())
        for source, target in permutations(languages, 2)
    }
    rows = [Row("retrieval", dataset, direction, "error", float(missed.mean())) for direction, missed in wrong.items()]
    resamples = {"error": {direction: resampled_share(missed) for direction, missed in wrong.items()}}
    write_scores(layout.scores(variant, seed, f"retrieval.{dataset}"), rows, lineage, resamples=resamples)


def misses(queries: np.ndarray, candidates: np.ndarray, texts: Sequence[str]) -> np.ndarray:
    """For each query, whether it finds another text than its own row's. Identical lines are one answer."""
    unit = candidates / np.linalg.norm(candidates, axis=1, keepdims=True)
    nearest = np.concatenate(
        [(queries[start : start + 1024] @ unit.T).argmax(1) for start in range(0, len(queries), 1024)]
    )
    return np.array([texts[found] != text for found, text in zip(nearest, texts, strict=True)])
