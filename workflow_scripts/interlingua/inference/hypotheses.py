"""A search's best few translations of a sentence, and of a line with several."""

from collections.abc import Sequence
from heapq import nlargest
from typing import NamedTuple


class Found(NamedTuple):
    score: float  # the log-probability, end included, over the length to the power of the length penalty
    ids: list[int]


class Hypothesis(NamedTuple):
    text: str
    score: float


def best_choices(parts: Sequence[Sequence[Found]], count: int) -> list[tuple[float, list[list[int]]]]:
    """The best ways to take one translation of each part. A way's score is the mean of its parts'."""
    ways: list[tuple[float, list[list[int]]]] = [(0.0, [])]
    for found in parts:
        longer = ((total + score / len(parts), [*chosen, ids]) for total, chosen in ways for score, ids in found)
        ways = nlargest(count, longer, key=lambda way: way[0])
    return ways
