"""What an update adds up for each direction, and the losses that follow from it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from interlingua.config import Recipe


# Sums over each direction's tokens, in nats.
STATISTICS = ("tokens", "translation", "nll", "tagged", "pos", "contrastive")
TOKENS, TRANSLATION, NLL, TAGGED, POS, CONTRASTIVE = range(len(STATISTICS))


def losses_in_bits(statistics: np.ndarray, directions: Sequence[str], recipe: Recipe) -> dict[str, Any]:
    """Overall and by direction. `summed` is the thesis's criterion: translation plus weighted POS."""

    def in_bits(sums: np.ndarray) -> dict[str, float]:
        bits, tokens = sums / math.log(2), sums[TOKENS]
        values = {"translation": bits[TRANSLATION] / tokens, "nll": bits[NLL] / tokens}
        values["summed"] = (bits[TRANSLATION] + recipe.pos_weight * bits[POS]) / tokens
        if sums[TAGGED]:
            values["pos"] = bits[POS] / sums[TAGGED]
        if recipe.contrastive_weight:
            values["contrastive"] = bits[CONTRASTIVE] / tokens
        return {name: float(value) for name, value in values.items()}

    by_direction = {
        direction: in_bits(sums) for direction, sums in zip(directions, statistics.T, strict=True) if sums[TOKENS]
    }
    return {**in_bits(statistics.sum(1)), "directions": by_direction}
