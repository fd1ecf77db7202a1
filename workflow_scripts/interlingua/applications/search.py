"""Exact nearest neighbours in both directions, from one pass over the matrix of inner products."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

TILE = {"cpu": 4096, "cuda": 16384}
GROUP = 32


class Neighbours(NamedTuple):
    similarities: np.ndarray  # [rows, k], the highest first
    indices: np.ndarray


def nearest(first: np.ndarray, second: np.ndarray, k: int, device: str = "cpu") -> tuple[Neighbours, Neighbours]:
    """For each row of `first` its neighbours in `second`, and the reverse. Fewer than k if a side is that small."""
    size = TILE[torch.device(device).type]
    left, right = (torch.from_numpy(side).to(device, torch.float32).split(size) for side in (first, second))
    forward, backward = [_Best(block, k) for block in left], [_Best(block, k) for block in right]
    buffer = left[0].new_empty(len(left[0]) * len(right[0]))
    for row, rows in enumerate(left):
        for column, columns in enumerate(right):
            tile = torch.mm(rows, columns.T, out=buffer[: len(rows) * len(columns)].view(len(rows), -1))
            forward[row].update(tile, column * size)
            backward[column].update(tile.T, row * size)
    return _joined(forward, len(second)), _joined(backward, len(first))


class _Best:
    """The k highest values that each row of a block has met so far."""

    def __init__(self, block: Tensor, k: int) -> None:
        self.k = k
        self.values = block.new_full((len(block), k), -torch.inf)
        self.indices = torch.zeros_like(self.values, dtype=torch.int64)

    def update(self, tile: Tensor, offset: int) -> None:
        """A maximum is far cheaper than a top-k, and a row's best k lie in its k best groups of columns."""
        groups, rest = divmod(tile.shape[1], GROUP)
        if rest or groups <= self.k:
            rows = torch.arange(len(tile), device=tile.device)
            values, columns = tile.topk(min(self.k, tile.shape[1]))
        else:
            # Group g holds columns g, g + groups, ...; either way the reduction runs over contiguous memory.
            transposed = not tile.is_contiguous()
            peaks = tile.T.view(GROUP, groups, -1).amax(0).T if transposed else tile.view(-1, GROUP, groups).amax(1)
            rows = (peaks.amax(1) > self.values[:, -1]).nonzero()[:, 0]
            members = groups * torch.arange(GROUP, device=tile.device)
            columns = (peaks[rows].topk(self.k, sorted=False).indices[..., None] + members).flatten(1)
            values = tile[rows[:, None], columns]
        self.values[rows], kept = torch.cat([self.values[rows], values], 1).topk(self.k)
        self.indices[rows] = torch.cat([self.indices[rows], columns + offset], 1).gather(1, kept)


def _joined(blocks: list[_Best], available: int) -> Neighbours:
    values, indices = torch.cat([best.values for best in blocks]), torch.cat([best.indices for best in blocks])
    return Neighbours(values[:, :available].cpu().numpy(), indices[:, :available].cpu().numpy())
