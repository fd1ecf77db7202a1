"""A head's accuracy and its confusion matrix."""

from collections.abc import Mapping

import numpy as np

from interlingua.evaluations.vectors import usable_lines
from interlingua.scores import Score, Scores
from interlingua.symbols import UPOS


def score_pos(dataset: str, vectors: Mapping[str, np.ndarray], tags: Mapping[str, np.ndarray]) -> Scores:
    lines, rows, confusion = usable_lines(vectors, dataset, list(tags)), [], {}
    for lang, expected in tags.items():
        words = lines.for_(lang, [lang]).repeat(vectors[f"{lang}.counts"])
        matrix = confusion_matrix(expected[words], vectors[f"{lang}.tags"][words])
        rows.append(Score("pos", dataset, lang, "accuracy", float(matrix.trace() / matrix.sum())))
        rows.append(Score("pos", dataset, lang, "majority", float(matrix.sum(1).max() / matrix.sum())))
        confusion[lang] = matrix.tolist()
    return lines.scores("pos", rows, confusion=confusion)


def confusion_matrix(expected: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """[the tagger's tag, the predicted tag] -> words."""
    assert expected.shape == predicted.shape
    cells = expected.astype(np.int64) * len(UPOS) + predicted
    return np.bincount(cells, minlength=len(UPOS) ** 2).reshape(len(UPOS), -1)
