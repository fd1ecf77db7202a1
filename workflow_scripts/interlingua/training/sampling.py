"""How many batches of each update come from each corpus. Nothing here is random, so a share is met to one batch."""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from interlingua.training.batches import Batch, Bitext

if TYPE_CHECKING:
    from interlingua.config import Recipe

# `auto`: sizes within this factor count as equal, and others are drawn at this temperature.
ALIKE, TEMPERATURE = 2, 2
AUTO_PAIRS_PER_UPDATE = 6  # as many as the thesis has


def weights_by_size(sizes: Sequence[int], sampling: float | str) -> list[float]:
    if sampling == "equal" or (sampling == "auto" and max(sizes) <= ALIKE * min(sizes)):
        return [1.0] * len(sizes)
    temperature = TEMPERATURE if sampling == "auto" else float(sampling)
    return [(size / max(sizes)) ** (1 / temperature) for size in sizes]


def shares(bitexts: Sequence[Bitext], sampling: float | str | Mapping[Any, float]) -> list[float]:
    """A pair has one weight, which its bitexts divide by size. Stated weights name a pair in either order."""
    sizes = Counter[tuple[str, ...]]()
    for bitext in bitexts:
        sizes[bitext.languages] += len(bitext.rows)
    if isinstance(sampling, Mapping):
        weights = [sampling.get("-".join(pair), sampling.get("-".join(pair[::-1]), 1)) for pair in sizes]
    else:
        weights = weights_by_size(list(sizes.values()), sampling)
    by_pair, total = dict(zip(sizes, weights, strict=True)), sum(weights)
    return [by_pair[own.languages] / total * (len(own.rows) / sizes[own.languages]) for own in bitexts]


def batches_per_update(recipe: Recipe, pairs: int) -> int:
    most = {"all": pairs, "auto": AUTO_PAIRS_PER_UPDATE}.get(str(recipe.pairs_per_update), recipe.pairs_per_update)
    return recipe.batches_per_pair * min(pairs, int(most))


def drawn_so_far(shares: Sequence[float], draws: int) -> list[int]:
    """Each one's count after so many draws. Its k-th draw is due at (k - 1/2) / share, and the earliest goes first."""
    counts = [max(0, math.floor(share * (draws - len(shares)))) for share in shares]  # these are surely past
    due = [((count + 0.5) / share, index) for index, (count, share) in enumerate(zip(counts, shares, strict=True))]
    heapq.heapify(due)
    for _ in range(draws - sum(counts)):
        index = due[0][1]
        counts[index] += 1
        heapq.heapreplace(due, ((counts[index] + 0.5) / shares[index], index))
    return counts


class Sampler:
    def __init__(self, bitexts: Sequence[Bitext], sampling: float | str | Mapping[Any, float], per_update: int) -> None:
        self.bitexts, self.shares, self.per_update = bitexts, shares(bitexts, sampling), per_update

    def batches(self, update: int) -> list[Batch]:
        """Of update 1, 2, ..."""
        before, after = (drawn_so_far(self.shares, done * self.per_update) for done in (update - 1, update))
        return [
            bitext.batch(position)
            for bitext, first, end in zip(self.bitexts, before, after, strict=True)
            for position in range(first, end)
        ]
