"""Sentences packed end to end as [rows, width], and padded only inside attention."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from interlingua.symbols import EOS, PAD

# Matrix kernels are built for each shape; rounding the row count lets them be reused.
ROW_MULTIPLE = 64


def host_tensor(array: np.ndarray, device: torch.device) -> Tensor:
    """A tensor that can be sent to `device` without making the host wait."""
    if device.type != "cuda":
        return torch.from_numpy(array)
    with torch.cuda.device(device):  # or a prefetching thread would open a context on the first GPU
        return torch.from_numpy(array).pin_memory()


class Packing:
    """The place of each token. `groups` holds the lengths of sentences that are padded together.

    Filler rows follow the tokens. They get no loss and no attention, so their gradient is zero.
    Its shapes are `one_off` if they will not come again, as those of a corpus do in each epoch.
    """

    def __init__(self, groups: Sequence[np.ndarray], device: torch.device, one_off: bool = False) -> None:
        lengths = np.concatenate(groups)
        starts = np.cumsum(lengths) - lengths
        self.groups, self.device, self.one_off = groups, device, one_off
        self.tokens = int(lengths.sum())
        self.rows = (self.tokens // ROW_MULTIPLE + 1) * ROW_MULTIPLE
        self.shapes = [(len(group), int(group.max())) for group in groups]
        self.longest = int(lengths.max())
        self.positions = self.fill(np.arange(self.tokens) - np.repeat(starts, lengths), 0)
        self._grids = []  # [sentences, length] of rows; padding points at the first filler row
        for group, first in zip(groups, np.split(starts, np.cumsum([len(g) for g in groups])), strict=False):
            steps = np.arange(group.max())
            grid = np.where(steps < group[:, None], first[:, None] + steps, self.tokens)
            self._grids.append(host_tensor(grid, device))
        self._routes: dict[tuple[int, int], tuple[Tensor, Tensor]] = {}
        self._masks: dict[torch.dtype, list[Tensor]] = {}

    def fill(self, values: np.ndarray, filler: int = PAD) -> Tensor:
        """One value for each token, extended to one for each row."""
        filled = np.full(self.rows, filler, dtype=np.int64)
        filled[: self.tokens] = values
        return host_tensor(filled, self.device)

    def send(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.device, non_blocking=True)

    def pad(self, packed: Tensor, parts: int, heads: int) -> list[list[Tensor]]:
        """[rows, parts * width] -> for each group, `parts` tensors [sentences, heads, length, depth]."""
        to_grid, to_rows = self._route(parts, heads)
        vectors = packed.view(self.rows * parts * heads, -1)
        grid = _Rearrange.apply(vectors, to_grid, to_rows, None, self.tokens * parts * heads)
        pieces = iter(grid.split([count * heads * length for count, length in self.shapes for _ in range(parts)]))
        return [[next(pieces).view(count, heads, length, -1) for _ in range(parts)] for count, length in self.shapes]

    def unpad(self, groups: Sequence[Tensor]) -> Tensor:
        """For each group [sentences, heads, length, depth] -> [rows, width]."""
        heads = groups[0].shape[1]
        to_grid, to_rows = self._route(1, heads)
        flat = [group.flatten(0, 2) for group in groups]
        grid = torch.cat(flat) if len(flat) > 1 else flat[0]
        return _Rearrange.apply(grid, to_rows, to_grid, self.tokens * heads, None).view(self.rows, -1)

    def key_masks(self, dtype: torch.dtype) -> list[Tensor]:
        """For each group [sentences, 1, 1, length]: minus infinity at padding."""
        if dtype not in self._masks:
            self._masks[dtype] = [
                torch.where(self.send(grid) == self.tokens, -torch.inf, 0.0).to(dtype)[:, None, None]
                for grid in self._grids
            ]
        return self._masks[dtype]

    def _route(self, parts: int, heads: int) -> tuple[Tensor, Tensor]:
        """Indices that take head-sized vectors from packed to padded order, and back."""
        if (parts, heads) not in self._routes:
            columns = torch.arange(parts * heads, device=self.device).view(parts, 1, heads, 1)
            to_grid = torch.cat(
                [(self.send(grid)[:, None] * (parts * heads) + columns).flatten() for grid in self._grids]
            )
            to_rows = to_grid.new_zeros(self.rows * parts * heads)
            to_rows.scatter_(0, to_grid, torch.arange(len(to_grid), device=self.device))
            self._routes[parts, heads] = to_grid, to_rows
        return self._routes[parts, heads]


class _Rearrange(torch.autograd.Function):
    """A gather whose backward pass is the opposite gather, several times faster than a scatter-add."""

    @staticmethod
    def forward(
        ctx: Any, source: Tensor, index: Tensor, inverse: Tensor, filler: int | None, inverse_filler: int | None
    ) -> Tensor:
        ctx.backward_route = inverse, inverse_filler
        return _gather(source, index, filler)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return _gather(gradients[0], *ctx.backward_route), None, None, None, None


def _gather(source: Tensor, index: Tensor, first_filler: int | None) -> Tensor:
    result = source.index_select(0, index)
    if first_filler is not None:
        result[first_filler:].zero_()
    return result


def mean_pool(states: Tensor, lengths: Tensor) -> Tensor:
    """[tokens, width] -> [sentences, width], in float32."""
    return torch.segment_reduce(states.float(), "mean", lengths=lengths, unsafe=True)


def decoder_inputs(ids: np.ndarray, start: int) -> np.ndarray:
    """The token before each of `ids`, which are whole sentences end to end."""
    previous = np.roll(ids, 1)
    return np.where(previous == EOS, start, previous)
