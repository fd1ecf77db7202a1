"""Finding translations in two collections by the ratio margin (Artetxe and Schwenk, 2019)."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from interlingua.applications.search import Neighbours, nearest
from interlingua.applications.vectors import unit

NEIGHBOURS = 4
FEWEST_TO_CENTRE = 10
CHANCE_SHARE = 0.2
# Among a handful of sentences the neighbours' mean cosine is near zero, and a ratio to it would be noise.
LEAST_USUAL_COSINE = 0.25
DECODER_WEIGHT = 0.06  # of a subword's log-probability, beside the margin
RESCORED_FOR_EACH_PASSING, FEWEST_RESCORED = 3, 500


class Match(NamedTuple):
    score: float
    first: int  # rows, from 0
    second: int


def default_threshold(matches: Sequence[Match], first: int, second: int) -> float:
    """The margin that one sentence in fifty reaches by chance; lower if far more reach it than chance explains.

    Chance margins shrink as the collections grow. The formula is fitted on `small`'s development sets without
    their pairs, from 20 to 5,000 sentences a side.
    """
    excess = 0.9 / max(1, math.log(max(1, first * second)) / 2 - 2)
    scores = np.array([match.score for match in matches])
    by_chance = min(first, second) * 0.02 ** ((scores - 1) / excess)
    return float(scores[by_chance <= CHANCE_SHARE * np.arange(1, len(scores) + 1)].min(initial=1 + excess))


def mine(first: np.ndarray, second: np.ndarray, device: str = "cpu") -> list[Match]:
    """Each row's best candidate, from either side, by falling score; no row is used twice."""
    if not (len(first) and len(second)):
        return []
    (forward_scores, forward), (backward_scores, backward) = _best_by_margin(first, second, device)
    scores = np.concatenate([forward_scores, backward_scores])
    pairs = np.concatenate([[np.arange(len(first)), forward], [backward, np.arange(len(second))]], axis=1).T
    order = np.argsort(-scores, kind="stable")
    matches, used_first, used_second = [], set(), set()
    for score, (row, column) in zip(scores[order].tolist(), pairs[order].tolist(), strict=True):
        if row not in used_first and column not in used_second:
            matches.append(Match(score, row, column))
            used_first.add(row)
            used_second.add(column)
    return matches


def rescored(
    matches: Sequence[Match],
    threshold: float,
    texts: Sequence[Sequence[str]],
    log_probabilities: Callable[[list[str], list[str]], np.ndarray],
) -> list[Match]:
    """A margin rises if the decoders find its pair likelier than most that pass `threshold`, and falls if less likely.

    So scores keep the margin's scale, however good the model is. Matches far below the threshold are not decoded:
    they fall as far as the least likely that is.
    """
    if not matches:
        return []
    margins = np.array([match.score for match in matches])
    passing = max(1, int((margins >= threshold).sum()))
    decoded = matches[: max(FEWEST_RESCORED, RESCORED_FOR_EACH_PASSING * passing)]
    found = log_probabilities([texts[0][own.first] for own in decoded], [texts[1][own.second] for own in decoded])
    changes = np.pad(found, (0, len(matches) - len(decoded)), "minimum") - np.median(found[:passing])
    scores = np.maximum(0, margins + DECODER_WEIGHT * changes).tolist()
    return sorted(
        (own._replace(score=new) for own, new in zip(matches, scores, strict=True)), key=lambda own: -own.score
    )


def mutual_best(first: np.ndarray, second: np.ndarray, device: str = "cpu") -> set[tuple[int, int]]:
    """The pairs of rows in which each is the other's best."""
    (_, forward), (_, backward) = _best_by_margin(first, second, device)
    return {(row, column) for row, column in enumerate(forward.tolist()) if backward[column] == row}


def _best_by_margin(first: np.ndarray, second: np.ndarray, device: str) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each side: every row's highest margin, and the row of the other side that gives it."""

    # A side's mean is its language and its domain; but a few lines against many would lose their meaning with it.
    smaller, larger = sorted((len(first), len(second)))
    if smaller >= 2 and (smaller >= FEWEST_TO_CENTRE or larger <= 2 * FEWEST_TO_CENTRE):
        first, second = first - first.mean(0), second - second.mean(0)
    forward, backward = nearest(unit(first), unit(second), NEIGHBOURS, device)
    return [best_margins(forward, backward, LEAST_USUAL_COSINE), best_margins(backward, forward, LEAST_USUAL_COSINE)]


def best_margins(own: Neighbours, other: Neighbours, least_usual: float) -> tuple[np.ndarray, np.ndarray]:
    """A margin is a cosine over the mean cosine of both rows' neighbours, which counts as at least `least_usual`."""
    usual = (own.similarities.mean(1)[:, None] + other.similarities.mean(1)[own.indices]) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        margins = own.similarities / np.maximum(usual, least_usual)
    return margins.max(1), own.indices[np.arange(len(margins)), margins.argmax(1)]
