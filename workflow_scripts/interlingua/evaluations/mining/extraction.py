"""The slides' parallel sentence extraction: telling gold pairs from as many random pairs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from interlingua.applications.spelling import cosine, ngram_cosine, plain_letters, pseudo_cognates
from interlingua.applications.vectors import cosines


class Examples(NamedTuple):
    features: np.ndarray  # the cosine first, the two character counts last
    labels: np.ndarray


def balanced(pairs: Sequence[tuple[str, str]], first: np.ndarray, second: np.ndarray) -> Examples:
    """The gold pairs with their vectors; then each first sentence with another pair's second."""
    cycle = np.random.default_rng(0).permutation(len(pairs))
    rows, columns = np.tile(cycle, 2), np.concatenate([cycle, np.roll(cycle, 1)])
    surface = [_surface(pairs[row][0], pairs[column][1]) for row, column in zip(rows, columns, strict=True)]
    return Examples(np.column_stack([cosines(first[rows], second[columns]), surface]), rows == columns)


def _surface(first: str, second: str) -> list[float]:
    return [
        *(ngram_cosine(plain_letters(first), plain_letters(second), n) for n in range(2, 6)),
        cosine(pseudo_cognates(first), pseudo_cognates(second)),
        *(len(text.split()) for text in (first, second)),
        *map(len, (first, second)),
    ]


def classify(dev: Examples, test: np.ndarray, seed: int) -> Iterator[tuple[str, np.ndarray]]:
    """Each method's name, and its verdicts on the `test` features. All that is fitted is fitted on `dev`."""
    yield "threshold", test[:, 0] >= best_threshold(dev.features[:, 0], dev.labels, int(dev.labels.sum()))
    ratios = (dev.features[:, -1] / dev.features[:, -2])[dev.labels]

    def with_length_factor(features: np.ndarray) -> np.ndarray:
        deviations = (features[:, -1] / features[:, -2] - ratios.mean()) / max(ratios.std(), 1e-6)
        return np.column_stack([features, np.exp(-(deviations**2) / 2)])

    for suffix, view in (("", lambda features: features[:, :1]), ("+features", with_length_factor)):
        known, unseen = view(dev.features), view(test)
        svm = make_pipeline(StandardScaler(), SVC()).fit(known, dev.labels)
        boosting = GradientBoostingClassifier(random_state=seed).fit(known, dev.labels)
        platt = LogisticRegression().fit(svm.decision_function(known)[:, None], dev.labels)
        votes = platt.predict_proba(svm.decision_function(unseen)[:, None]) + boosting.predict_proba(unseen)
        yield f"svm{suffix}", svm.predict(unseen)
        yield f"boosting{suffix}", boosting.predict(unseen)
        yield f"ensemble{suffix}", votes[:, 1] > votes[:, 0]


def best_threshold(scores: np.ndarray, right: np.ndarray, gold: int) -> float:
    """The one with the highest F1, midway between two scores."""
    order = np.argsort(-scores, kind="stable")
    last = int((np.cumsum(right[order]) / (np.arange(len(order)) + 1 + gold)).argmax())
    return float(scores[order[last : last + 2]].mean())


def precision_recall_f1(accepted: np.ndarray, right: np.ndarray, gold: int) -> dict[str, float]:
    hits, found = int((accepted & right).sum()), int(accepted.sum())
    return {"precision": hits / max(1, found), "recall": hits / gold, "f1": 2 * hits / (found + gold)}
