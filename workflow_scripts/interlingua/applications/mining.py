"""Finding translations in two collections by the ratio margin (Artetxe and Schwenk, 2019)."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from interlingua.applications.search import Neighbours, nearest
from interlingua.applications.vectors import unit

NEIGHBOURS = 4
FEWEST_TO_CENTRE = 10
FEWEST_TO_MEASURE_CHANCE = 300
CHANCE_SHARE = 0.2
# Among a handful of sentences the neighbours' mean cosine is near zero, and a ratio to it would be noise.
LEAST_USUAL_COSINE = 0.25
DECODER_WEIGHT = 0.06  # of a subword's log-probability, beside the margin
RESCORED_FOR_EACH_PASSING, FEWEST_RESCORED = 3, 500


class Match(NamedTuple):
    score: float
    first: int  # rows, from 0
    second: int


class Mined(NamedTuple):
    matches: list[Match]
    default_threshold: float


def mine(first: np.ndarray, second: np.ndarray, device: str = "cpu") -> Mined:
    """Each row's best candidate, from either side, by falling score; no row is used twice."""
    if not (len(first) and len(second)):
        return Mined([], 1)
    sides = _neighbours(first, second, device)
    (forward_scores, forward), (backward_scores, backward) = _best_by_margin(*sides)
    scores = np.concatenate([forward_scores, backward_scores])
    pairs = np.concatenate([[np.arange(len(first)), forward], [backward, np.arange(len(second))]], axis=1).T
    order = np.argsort(-scores, kind="stable")
    matches, used_first, used_second = [], set(), set()
    for score, (row, column) in zip(scores[order].tolist(), pairs[order].tolist(), strict=True):
        if row not in used_first and column not in used_second:
            matches.append(Match(score, row, column))
            used_first.add(row)
            used_second.add(column)
    return Mined(matches, _default_threshold(matches, min(len(first), len(second)), _chance_excess(sides)))


def _chance_excess(sides: Sequence[Neighbours]) -> float:
    """How far over 1 the margin of one unrelated sentence in fifty is.

    It falls as the collections grow, and is higher for a better model. Only the nearest neighbour can be a translation,
    so the gaps between the others show it, if there are enough. Both formulas are fitted on `small`'s development sets.
    """
    sizes = [len(own.similarities) for own in sides]
    if min(sizes) < FEWEST_TO_MEASURE_CHANCE:
        return 0.9 / max(1, math.log(math.prod(sizes)) / 2 - 2)
    others = [own.similarities[:, 1:] for own in sides]
    spreads = [np.mean((own[:, 0] - own[:, -1]) / np.maximum(own.mean(1), LEAST_USUAL_COSINE)) for own in others]
    return max(1e-3, 2.8 * float(np.mean(spreads)))


def _default_threshold(matches: Sequence[Match], sentences: int, excess: float) -> float:
    """1 + `excess`; lower if far more matches reach that than chance explains."""
    scores = np.array([match.score for match in matches])
    by_chance = sentences * 0.02 ** np.maximum(0, (scores - 1) / excess)
    return float(scores[by_chance <= CHANCE_SHARE * np.arange(1, len(scores) + 1)].min(initial=1 + excess))


def rescored(
    matches: Sequence[Match],
    threshold: float,
    texts: Sequence[Sequence[str]],
    log_probabilities: Callable[[list[str], list[str]], np.ndarray],
) -> list[Match]:
    """Each margin plus the weighted log-probability of its pair, shifted so that as many pass `threshold` as before.

    Matches far below the threshold are not decoded: they count as the least likely that is.
    """
    if not matches:
        return []
    margins = np.array([match.score for match in matches])
    passing = max(1, int((margins >= threshold).sum()))
    decoded = matches[: max(FEWEST_RESCORED, RESCORED_FOR_EACH_PASSING * passing)]
    found = log_probabilities([texts[0][own.first] for own in decoded], [texts[1][own.second] for own in decoded])
    sums = margins + DECODER_WEIGHT * np.pad(found, (0, len(matches) - len(decoded)), "minimum")
    scores = np.maximum(0, sums - np.sort(sums)[-passing] + margins[passing - 1]).tolist()
    return sorted(
        (own._replace(score=new) for own, new in zip(matches, scores, strict=True)), key=lambda own: -own.score
    )


def mutual_best(first: np.ndarray, second: np.ndarray, device: str = "cpu") -> set[tuple[int, int]]:
    """The pairs of rows in which each is the other's best."""
    (_, forward), (_, backward) = _best_by_margin(*_neighbours(first, second, device))
    return {(row, column) for row, column in enumerate(forward.tolist()) if backward[column] == row}


def _neighbours(first: np.ndarray, second: np.ndarray, device: str) -> Sequence[Neighbours]:
    # A side's mean is its language and its domain; but a few lines against many would lose their meaning with it.
    smaller, larger = sorted((len(first), len(second)))
    if smaller >= 2 and (smaller >= FEWEST_TO_CENTRE or larger <= 2 * FEWEST_TO_CENTRE):
        first, second = first - first.mean(0), second - second.mean(0)
    return nearest(unit(first), unit(second), NEIGHBOURS, device)


def _best_by_margin(forward: Neighbours, backward: Neighbours) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each side: every row's highest margin, and the row of the other side that gives it."""
    return [best_margins(forward, backward, LEAST_USUAL_COSINE), best_margins(backward, forward, LEAST_USUAL_COSINE)]


def best_margins(own: Neighbours, other: Neighbours, least_usual: float) -> tuple[np.ndarray, np.ndarray]:
    """A margin is a cosine over the mean cosine of both rows' neighbours, which counts as at least `least_usual`."""
    usual = (own.similarities.mean(1)[:, None] + other.similarities.mean(1)[own.indices]) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        margins = own.similarities / np.maximum(usual, least_usual)
    return margins.max(1), own.indices[np.arange(len(margins)), margins.argmax(1)]
