"""The share of sentences whose nearest neighbour in another language is not their translation."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, permutations

import numpy as np

from interlingua.applications.mining import NEIGHBOURS, best_margins
from interlingua.applications.search import nearest
from interlingua.applications.vectors import unit
from interlingua.config import Direction
from interlingua.evaluations.bootstrap import resampled_share
from interlingua.evaluations.vectors import usable_lines
from interlingua.scores import Score, Scores

Misses = dict[Direction, dict[str, np.ndarray]]  # by metric, a flag for each line


def score_retrieval(dataset: str, vectors: Mapping[str, np.ndarray], texts: Mapping[str, list[str]]) -> Scores:
    """Every direction searches the same rows: those that count in all languages."""
    lines = usable_lines(vectors, dataset, list(texts))
    usable, answers = lines.in_all(texts)
    sentences = {lang: vectors[f"{lang}.sentences"][usable] for lang in texts}
    plain, centred = misses(sentences, answers), misses({k: v - v.mean(0) for k, v in sentences.items()}, answers)
    rows, resamples = [], defaultdict[str, dict[str, list[float]]](dict)
    for direction, own in plain.items():
        for metric, missed in (own | {f"{key}_centred": flags for key, flags in centred[direction].items()}).items():
            rows.append(Score("retrieval", dataset, direction, metric, float(missed.mean())))
            resamples[metric][direction] = resampled_share(missed)
    return lines.scores("retrieval", rows, resamples=resamples)


def misses(sentences: Mapping[str, np.ndarray], texts: Mapping[str, Sequence[str]]) -> Misses:
    """Whether each line finds another text than its own row's. Identical lines are one answer.

    `error` takes the nearest line by cosine. `xsim` takes, of the four nearest, the one with the best ratio margin.
    """
    found = dict(each for ends in combinations(sentences, 2) for each in _found(sentences, *ends))
    numbers = {lang: np.unique(np.fromiter(own, object), return_inverse=True)[1] for lang, own in texts.items()}
    return {
        own: {metric: numbers[own.target][rows] != numbers[own.target] for metric, rows in found[own].items()}
        for own in (Direction.of(*ends) for ends in permutations(sentences, 2))
    }


def _found(sentences: Mapping[str, np.ndarray], a: str, b: str) -> Iterator[tuple[Direction, dict[str, np.ndarray]]]:
    forward, backward = nearest(unit(sentences[a]), unit(sentences[b]), NEIGHBOURS)
    for direction, own, other in ((Direction.of(a, b), forward, backward), (Direction.of(b, a), backward, forward)):
        yield direction, {"error": own.indices[:, 0], "xsim": best_margins(own, other, -np.inf)[1]}
