"""The gender probe's splits, its SVM and its controls."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from interlingua.corpus.winomt import Mention, read_winomt
from interlingua.errors import UserError
from interlingua.evaluations.bootstrap import resampled_share
from interlingua.evaluations.gender import GenderSettings
from interlingua.scores import Score, Scores
from interlingua.subjects import EncodesWords


def score_gender(model: EncodesWords, english: str, settings: GenderSettings) -> Scores:
    mentions = read_winomt(Path(settings.file))
    sentences, encoding = model.encode([mention.sentence for mention in mentions], english)
    tokens = np.array([token_index(mention, words) for mention, words in zip(mentions, sentences, strict=True)])
    positions = np.cumsum([0, *map(len, sentences)])[:-1] + tokens
    twins = np.unique([mention.twin_key for mention in mentions], return_inverse=True)[1]
    genders = np.array([mention.gender for mention in mentions])

    rows, misclassified = [], {}
    resamples: dict[str, dict[str, list[float]]] = defaultdict(dict)
    # A profession that opens its sentence has no determiner.
    for subject, shift in (("determiner", 1), ("profession", 0)):
        usable = np.flatnonzero(tokens >= shift)
        vectors, labels, groups = encoding.words[positions[usable] - shift], genders[usable], twins[usable]
        if len(labels) < settings.train_rows + np.bincount(groups, minlength=1).max():
            raise UserError(
                f"gender.train_rows: {settings.file} has {len(labels):,} rows with a {subject}; none is left to test"
            )
        rows.append(Score("gender", "winomt", subject, "majority", max(Counter(labels).values()) / len(labels)))
        alone = np.arange(len(labels))
        for metric, together in (("accuracy", alone), ("accuracy_grouped", groups), ("accuracy_shuffled", alone)):
            accuracies, hits, trials = repeat_probe(vectors, labels, together, settings, metric == "accuracy_shuffled")
            rows += [
                Score("gender", "winomt", subject, metric, value, repeat=str(n))
                for n, value in enumerate(accuracies, 1)
            ]
            rows.append(Score("gender", "winomt", subject, metric, float(np.mean(accuracies))))
            # Twins are no independent test items, so they are resampled together.
            resamples[metric][subject] = resampled_share(np.bincount(groups, hits), np.bincount(groups, trials))
            if metric == "accuracy":
                misclassified[subject] = Counter(mentions[index].profession for index in usable.repeat(trials - hits))
    return Scores(rows, {"misclassified": misclassified, "resamples": resamples})


def repeat_probe(
    vectors: np.ndarray, labels: np.ndarray, groups: np.ndarray, settings: GenderSettings, shuffled: bool
) -> tuple[list[float], np.ndarray, np.ndarray]:
    """Each split's accuracy; and for each row, how often it was right and how often it was tested.

    `shuffled` is the control: the training labels are dealt out at random.
    """
    accuracies, (hits, trials) = [], np.zeros((2, len(labels)), int)
    for repeat in range(1, settings.repeats + 1):
        train, test = split(groups, settings.train_rows, repeat)
        taught = np.random.default_rng(repeat).permutation(labels[train]) if shuffled else labels[train]
        right = probe(vectors[train], taught, vectors[test]) == labels[test]
        accuracies.append(float(right.mean()))
        hits[test] += right
        trials[test] += 1
    return accuracies, hits, trials


def token_index(mention: Mention, tokens: Sequence[str]) -> int:
    """Tokenising moves word numbers, but not how many letters and digits come before a word."""
    before = sum(map(str.isalnum, "".join(mention.sentence.split()[: mention.word])))
    totals = accumulate(sum(map(str.isalnum, token)) for token in tokens)
    return next(index for index, total in enumerate(totals) if total > before)


def split(groups: np.ndarray, train_rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Whole groups, in random order, go to training until it has `train_rows`; the rest is the test."""
    rank = np.random.default_rng(seed).permutation(groups.max() + 1)[groups]
    in_training = rank <= np.sort(rank)[train_rows - 1]
    return np.flatnonzero(in_training), np.flatnonzero(~in_training)


def probe(vectors: np.ndarray, labels: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    return make_pipeline(StandardScaler(), SVC(C=1, kernel="rbf", gamma="auto")).fit(vectors, labels).predict(unseen)
