"""Logistic regression from each word's state to the tagger's tag."""

import warnings
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from interlingua.evaluations.bootstrap import resampled_share
from interlingua.evaluations.vectors import usable_lines
from interlingua.scores import Score, Scores

# The same budget for every encoder; the fit is cut off there, converged or not.
ITERATIONS = 100


class Tagged(NamedTuple):
    vectors: Mapping[str, np.ndarray]
    tags: np.ndarray

    def fits(self, lang: str) -> bool:
        return bool(self.vectors[f"{lang}.counts"].sum() == len(self.tags))


def probed(vectors: np.ndarray, labels: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    """The labels that a linear classifier gives to `unseen`."""
    probe = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=ITERATIONS))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return probe.fit(vectors.astype(np.float32), labels).predict(unseen.astype(np.float32))


def score_pos_probe(dataset: str, lang: str, valid: Tagged, test: Tagged) -> Scores:
    right = probed(valid.vectors[f"{lang}.words"], valid.tags, test.vectors[f"{lang}.words"]) == test.tags
    lines = usable_lines(test.vectors, dataset, [lang])
    counts, usable = test.vectors[f"{lang}.counts"], lines.for_(lang, [lang])
    by_sentence = np.bincount(np.arange(len(counts)).repeat(counts), right, len(counts))
    row = Score("pos_probe", dataset, lang, "accuracy", float(right[usable.repeat(counts)].mean()))
    resamples = {"accuracy": {lang: resampled_share(by_sentence[usable], counts[usable])}}
    return lines.scores("pos_probe", [row], resamples=resamples)
