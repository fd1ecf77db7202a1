"""How often a POS head agrees with the tagger, word by word, on test data."""

import numpy as np

from interlingua.layout import Layout
from interlingua.scores import Row, write_scores
from interlingua.symbols import UPOS


def score_pos(layout: Layout, variant: str, seed: int, dataset: str, languages: list[str], lineage: str) -> None:
    vectors = np.load(layout.vectors(variant, seed, dataset))
    rows, confusion = [], {}
    for lang in languages:
        matrix = confusion_matrix(np.load(layout.word_tags(lang, f"test.{dataset}")), vectors[f"{lang}.tags"])
        rows.append(Row("pos", dataset, lang, "accuracy", float(matrix.trace() / matrix.sum())))
        rows.append(Row("pos", dataset, lang, "majority", float(matrix.sum(1).max() / matrix.sum())))
        confusion[lang] = matrix.tolist()
    write_scores(layout.scores(variant, seed, f"pos.{dataset}"), rows, lineage, confusion=confusion)


def confusion_matrix(expected: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """[the tagger's tag, the predicted tag] -> words."""
    assert expected.shape == predicted.shape
    cells = expected.astype(np.int64) * len(UPOS) + predicted
    return np.bincount(cells, minlength=len(UPOS) ** 2).reshape(len(UPOS), -1)
