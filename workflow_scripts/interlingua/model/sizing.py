"""Widening a model with shared modules until it has as many weights as one without."""

import math
from bisect import bisect_left
from collections.abc import Mapping

import torch

from interlingua.config.model import Architecture, Sharing
from interlingua.model.system import System


def count_weights(shape: Architecture, vocabularies: Mapping[str, int]) -> int:
    with torch.device("meta"):
        return sum(weight.numel() for weight in System(shape, vocabularies).parameters())


def with_equal_weights(shape: Architecture, vocabularies: Mapping[str, int], own: Mapping[str, int]) -> Architecture:
    """`own` are the vocabularies of the model that shares nothing.

    The width grows in steps that keep the heads' size, and the feed-forward width makes up the rest.
    """
    unshared = {"family": "specific", "sharing": Sharing(), "adapters": 0, "target_tag": "decoder"}
    wanted, depth = count_weights(shape.model_copy(update=unshared), own), shape.width // shape.heads
    step = math.lcm(depth, 4)

    def sized(width: int, feed_forward: int) -> Architecture:
        return shape.model_copy(update={"width": width, "heads": width // depth, "feed_forward": feed_forward})

    def count(width: int, feed_forward: int) -> int:
        return count_weights(sized(width, feed_forward), vocabularies)

    widths = range(step, shape.width * (len(own) + 1), step)
    too_wide = bisect_left(
        widths, wanted + 1, key=lambda width: count(width, shape.feed_forward * width // shape.width)
    )
    width = widths[max(0, too_wide - 1)]
    smallest = count(width, 8)
    for_each_eight = count(width, 16) - smallest  # none in a recurrent model
    return sized(width, 8 + 8 * max(0, round((wanted - smallest) / for_each_eight)) if for_each_eight else 8)
