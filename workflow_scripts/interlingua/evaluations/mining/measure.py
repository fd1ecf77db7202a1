"""Parallel sentences, both ways: mining two collections, and the slides' balanced classification."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from interlingua.applications.mining import Match, mine, rescored
from interlingua.config import Direction
from interlingua.corpus.bucc import Collections
from interlingua.evaluations.mining.extraction import Examples, balanced, best_threshold, classify, precision_recall_f1
from interlingua.scores import Score, Scores
from interlingua.subjects import Embeds, ScoresPairs

JOINED, HEADLINE = "joint", "ensemble+features"
Encoded = dict[str, dict[str, np.ndarray]]  # language -> sentence -> vector


class Ranking(NamedTuple):
    scores: np.ndarray
    right: np.ndarray


class Judged(NamedTuple):
    best: Ranking  # as `interlingua mine` has it
    by_margin: Ranking
    gold: int
    examples: Examples
    default_threshold: float


def score_mining(
    model: Embeds, name: str, pairs: Iterable[tuple[Direction, list[Collections]]], seed: int, device: str
) -> Scores:
    """Each pair comes with its development set and its test set."""
    encoded: Encoded = defaultdict(dict)
    rows, sets = [], {}
    examples: dict[str, tuple[Examples, Examples]] = {}
    for pair, parts in pairs:
        dev, test = (_mine(model, pair, part, encoded, device) for part in parts)
        tuned = best_threshold(*dev.best, dev.gold)
        for method, ranking, threshold in (
            ("", test.best, tuned),
            ("default_threshold", test.best, test.default_threshold),
            ("margin", test.by_margin, best_threshold(*dev.by_margin, dev.gold)),
        ):
            values = precision_recall_f1(ranking.scores >= threshold, ranking.right, test.gold)
            rows += [Score("mining", name, pair, metric, value, method) for metric, value in values.items()]
        rows.append(Score("mining", name, pair, "threshold", tuned))
        sets[pair], examples[pair] = list(map(len, parts[1])), (dev.examples, test.examples)
    if len(sets) > 1:
        dev_parts, test_parts = zip(*examples.values(), strict=True)
        examples[JOINED] = _joined(dev_parts), _joined(test_parts)
    for subject, (known, unseen) in examples.items():
        for method, verdicts in classify(known, unseen.features, seed):
            values = precision_recall_f1(verdicts, unseen.labels, int(unseen.labels.sum()))
            for label in (method, "")[: 1 + (method == HEADLINE)]:
                rows += [Score("extraction", name, subject, metric, value, label) for metric, value in values.items()]
    return Scores(rows, {"sets": sets})


def _mine(model: Embeds, pair: Direction, collections: Collections, encoded: Encoded, device: str) -> Judged:
    """By text, not by id: a sentence that is there twice is one answer."""
    languages = pair.languages
    texts = [list(dict.fromkeys(side.values())) for side in (collections.first, collections.second)]
    for lang, own in zip(languages, texts, strict=True):
        new = [text for text in own if text not in encoded[lang]]
        encoded[lang].update(zip(new, model.embed(new, lang), strict=True))

    def vectors(side: int, sentences: list[str]) -> np.ndarray:
        return np.array([encoded[languages[side]][text] for text in sentences])

    gold = {(collections.first[left], collections.second[right]) for left, right in collections.gold}

    def ranking(matches: list[Match]) -> Ranking:
        right = [(texts[0][match.first], texts[1][match.second]) in gold for match in matches]
        return Ranking(np.array([match.score for match in matches]), np.array(right))

    by_margin, threshold = mine(vectors(0, texts[0]), vectors(1, texts[1]), device)
    best = by_margin
    if isinstance(model, ScoresPairs):
        best = rescored(by_margin, threshold, texts, partial(model.log_probabilities, langs=languages))
    ordered = sorted(gold)
    examples = balanced(ordered, *(vectors(side, [own[side] for own in ordered]) for side in (0, 1)))
    return Judged(ranking(best), ranking(by_margin), len(gold), examples, threshold)


def _joined(parts: tuple[Examples, ...]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))
