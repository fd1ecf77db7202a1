"""A linear POS probe on a frozen encoder: fitted on the validation set's words, scored on a test set's."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from interlingua.evaluation.bootstrap import resampled_share
from interlingua.layout import VALID, Layout
from interlingua.scores import Row, write_scores

# The same budget for every encoder; the fit is cut off there, converged or not.
ITERATIONS = 100


def score_pos_probe(layout: Layout, variant: str, seed: int, dataset: str, languages: list[str], lineage: str) -> None:
    valid, test = (np.load(layout.vectors(variant, seed, name)) for name in (VALID, dataset))
    rows, resamples = [], {}
    for lang in languages:
        known, expected = (np.load(layout.word_tags(lang, f"test.{name}")) for name in (VALID, dataset))
        probe = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=ITERATIONS))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            probe.fit(valid[f"{lang}.words"].astype(np.float32), known)
        right = probe.predict(test[f"{lang}.words"].astype(np.float32)) == expected
        rows.append(Row("pos_probe", dataset, lang, "accuracy", float(right.mean())))
        counts = test[f"{lang}.counts"]
        by_sentence = np.bincount(np.arange(len(counts)).repeat(counts), right, len(counts))
        resamples[lang] = resampled_share(by_sentence, counts)
    write_scores(layout.scores(variant, seed, f"pos_probe.{dataset}"), rows, lineage, resamples={"accuracy": resamples})
