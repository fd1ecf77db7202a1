"""xsim, ANC, CKA and two probes, on the layers that the step `encode` stored."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from interlingua.config import Direction
from interlingua.evaluations.layers.similarity import average_neuron_correlation, linear_cka
from interlingua.evaluations.pos_probe.measure import Tagged, probed
from interlingua.evaluations.retrieval.measure import misses
from interlingua.evaluations.vectors import usable_lines
from interlingua.scores import Score, Scores

MOST_PROBED_LINES = 2000


def score_layers(dataset: str, vectors: Mapping[str, np.ndarray], texts: Mapping[str, list[str]]) -> Scores:
    lines, stored = usable_lines(vectors, dataset, list(texts)), {lang: vectors[f"{lang}.layers"] for lang in texts}
    depth, kept, _ = next(iter(stored.values())).shape
    usable, answers = lines.in_all(texts, kept)
    rows: list[Score] = []
    for layer in range(depth):
        sentences = {lang: own[layer][usable] for lang, own in stored.items()}
        values = {own: {"xsim": float(missed["xsim"].mean())} for own, missed in misses(sentences, answers).items()}
        for a, b in combinations(texts, 2):
            both = sentences[a], sentences[b]
            alike = {"anc": average_neuron_correlation(*both), "cka": linear_cka(*both)}
            for direction in (Direction.of(a, b), Direction.of(b, a)):
                values[direction] |= alike
        probe = {"language_probe": language_probe(sentences)} if usable.sum() > 1 else {}
        rows += [
            Score("layers", dataset, subject, metric, value, f"encoder{layer}")
            for subject, own in (*values.items(), ("all", probe))
            for metric, value in own.items()
        ]
    notes = [f"Layers are measured on the first {kept:,} lines."] * (kept < len(next(iter(texts.values()))))
    return lines.scores("layers", rows, notes)


def language_probe(sentences: Mapping[str, np.ndarray]) -> float:
    """It learns from the odd lines and is tested on the even ones, so it never sees a test line's translation."""
    train, test = ([own[first:MOST_PROBED_LINES:2] for own in sentences.values()] for first in (0, 1))
    taught, asked = (np.arange(len(sentences)).repeat(len(own[0])) for own in (train, test))
    return float(np.mean(probed(np.concatenate(train), taught, np.concatenate(test)) == asked))


def score_pos_by_layer(dataset: str, lang: str, valid: Tagged, test: Tagged) -> Scores:
    """On the words of the first lines, which alone are stored at every layer."""
    known, unseen = (own.vectors[f"{lang}.word_layers"] for own in (valid, test))
    usable = usable_lines(test.vectors, dataset, [lang]).for_(lang, [lang])
    counted, rows = usable.repeat(test.vectors[f"{lang}.counts"])[: unseen.shape[1]], []
    for layer in range(len(known) * counted.any()):
        right = probed(known[layer], valid.tags[: known.shape[1]], unseen[layer]) == test.tags[: unseen.shape[1]]
        rows.append(Score("layers", dataset, lang, "pos_probe", float(right[counted].mean()), f"encoder{layer}"))
    return Scores(rows, {})
