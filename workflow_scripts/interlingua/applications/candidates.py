"""A unit's candidate translations, and the features of each: the slides' 22, and 7 that need the training text."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from doublemetaphone import doublemetaphone
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from interlingua.applications.spelling import ngram_cosine, plain_letters
from interlingua.applications.vectors import cosines
from interlingua.applications.words import Space, Units, highest

NEIGHBOURS = 10
COGNATE_DISTANCE = 0.25  # edits a letter


class Query(NamedTuple):
    source: str
    target: str
    unit: int
    is_part: bool = False
    previous: tuple[int, int] | None = None  # the part before this one, and its translation


def spelt_like(text: str, units: Units, count: int, within: float = 1) -> list[int]:
    """Whole words by edit distance for their length, the nearest first."""
    words = units.lowered[: units.words]
    found = process.extract(
        text.lower(), words, scorer=Levenshtein.normalized_distance, limit=count, score_cutoff=within
    )
    return [index for _, _, index in found]


def candidates(
    space: Space, contexts: Space | None, query: Query, count: int = NEIGHBOURS
) -> tuple[np.ndarray, np.ndarray]:
    """The nearest units by CSLS, spelling and context, in CSLS's order; and their features, [candidates, features]."""
    origin, goal = space.units[query.source], space.units[query.target]
    word = origin.lowered[query.unit]
    similarities = space.cosines(query.source, query.unit, query.target)
    scores = space.csls(query.source, query.target, similarities)
    chosen = np.union1d(highest(scores, count), spelt_like(word, goal, count))
    if contexts:
        context_cosines = contexts.cosines(query.source, query.unit, query.target)
        context_scores = contexts.csls(query.source, query.target, context_cosines)
        chosen = np.union1d(chosen, highest(context_scores, count))
    chosen = chosen[np.argsort(-scores[chosen], kind="stable")]

    falling = -np.sort(-scores)
    ranks = np.searchsorted(-falling, -scores[chosen])
    gaps = [falling.take(rank, mode="clip") - scores[chosen] for rank in (0, ranks + 1, 9, 99)]
    before, bigrams = 0.0, similarities[chosen]
    if query.previous:
        left, right = origin.vectors[query.previous[0]], goal.vectors[query.previous[1]]
        before, bigrams = left @ right, cosines(left + origin.vectors[query.unit], right + goal.vectors[chosen])
    basic = [*(lang == query.target for lang in space.units), query.is_part, query.is_part & (chosen >= goal.words)]
    lexical = np.transpose([_lexical(word, goal.lowered[number]) for number in chosen])
    columns: list[Any] = [*basic, *lexical, similarities[chosen], np.log1p(ranks), *gaps, before, bigrams]
    if contexts:
        own, commonness = context_scores[chosen], (np.log1p(query.unit), np.log1p(chosen))  # units are by frequency
        columns += [
            context_cosines[chosen],
            context_scores.max() - own,
            np.log1p((context_scores > own[:, None]).sum(1)),
        ]
        columns += [*commonness, abs(commonness[0] - commonness[1]), lexical[3] / np.maximum(lexical[0], lexical[1])]
    return chosen, np.stack(np.broadcast_arrays(*columns), axis=1).astype(np.float32)


def _lexical(first: str, second: str) -> list[float]:
    return [
        len(first),
        len(second),
        len(first) / len(second),
        Levenshtein.distance(first, second),
        *(ngram_cosine(first, second, n) for n in (2, 3, 4)),
        Levenshtein.distance(_sound(first), _sound(second)),
    ]


@lru_cache(maxsize=2**16)
def _sound(word: str) -> str:
    return str(doublemetaphone(plain_letters(word).encode("ascii", "ignore").decode())[0])
