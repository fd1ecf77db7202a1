"""Parallel sentences, both ways: mining two collections, and the slides' balanced classification."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from interlingua.api import Model
from interlingua.applications.mining import default_threshold, mine
from interlingua.config import Mining
from interlingua.corpus.bucc import Collections, read_bucc
from interlingua.evaluation.extraction import Examples, balanced, best_threshold, classify, precision_recall_f1
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.scores import Row, write_scores

JOINED, HEADLINE = "joint", "ensemble+features"
Encoded = dict[str, dict[str, np.ndarray]]  # language -> sentence -> vector


class Mined(NamedTuple):
    scores: np.ndarray
    right: np.ndarray
    gold: int
    examples: Examples
    default_threshold: float


def score_mining(layout: Layout, job: Job, variant: str, seed: int, settings: Mining, lineage: str) -> None:
    name, pairs = settings.name, settings.pairs
    model = Model(layout.model(variant, seed), device=job.device(), threads=job.threads)
    encoded: Encoded = defaultdict(dict)
    rows, sets, examples = [], {}, {}
    for pair in pairs:
        parts = [read_bucc(layout.mining_set(pair, part)) for part in ("dev", "test")]
        dev, test = (_mine(model, pair, part, encoded, job.device()) for part in parts)
        tuned = best_threshold(dev.scores, dev.right, dev.gold)
        for method, threshold in (("", tuned), ("default_threshold", test.default_threshold)):
            values = precision_recall_f1(test.scores >= threshold, test.right, test.gold)
            rows += [Row("mining", name, pair, metric, value, method) for metric, value in values.items()]
        rows.append(Row("mining", name, pair, "threshold", tuned))
        sets[pair], examples[pair] = list(map(len, parts[1])), (dev.examples, test.examples)
    if len(pairs) > 1:
        dev_parts, test_parts = zip(*examples.values(), strict=True)
        examples[JOINED] = _joined(dev_parts), _joined(test_parts)
    for subject, (known, unseen) in examples.items():
        for method, verdicts in classify(known, unseen.features, seed):
            values = precision_recall_f1(verdicts, unseen.labels, int(unseen.labels.sum()))
            for label in (method, "")[: 1 + (method == HEADLINE)]:
                rows += [Row("extraction", name, subject, metric, value, label) for metric, value in values.items()]
    write_scores(layout.scores(variant, seed, "mining"), rows, lineage, sets=sets)


def _mine(model: Model, pair: str, collections: Collections, encoded: Encoded, device: str) -> Mined:
    """By text, not by id: a sentence that is there twice is one answer."""
    languages = pair.split("-")
    texts = [list(dict.fromkeys(side.values())) for side in (collections.first, collections.second)]
    for lang, own in zip(languages, texts, strict=True):
        new = [text for text in own if text not in encoded[lang]]
        encoded[lang].update(zip(new, model.embed(new, lang), strict=True))

    def vectors(side: int, sentences: list[str]) -> np.ndarray:
        return np.array([encoded[languages[side]][text] for text in sentences])

    gold = {(collections.first[left], collections.second[right]) for left, right in collections.gold}
    matches = mine(vectors(0, texts[0]), vectors(1, texts[1]), device)
    right = [(texts[0][match.first], texts[1][match.second]) in gold for match in matches]
    ordered = sorted(gold)
    examples = balanced(ordered, *(vectors(side, [own[side] for own in ordered]) for side in (0, 1)))
    return Mined(
        np.array([match.score for match in matches]),
        np.array(right),
        len(gold),
        examples,
        default_threshold(matches, *map(len, texts)),
    )


def _joined(parts: tuple[Examples, ...]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))
