"""Sentences packed end to end as [rows, width], and padded only for what cannot read them so."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from interlingua.symbols import EOS, PAD

# Matrix kernels are built for each shape; rounding the row count lets them be reused.
ROW_MULTIPLE = 64
# The GPU's attention keeps its sums for whole blocks of this many queries.
REACH_MULTIPLE = 32

Attention = Literal["padded", "loops", "varlen"]  # for any device; for the CPU; for CUDA


def host_tensor(array: np.ndarray, device: torch.device) -> Tensor:
    """A tensor that can be sent to `device` without making the host wait."""
    if device.type != "cuda":
        return torch.from_numpy(array)
    with torch.cuda.device(device):  # or a prefetching thread would open a context on the first GPU
        return torch.from_numpy(array).pin_memory()


class Packing:
    """The place of each token. `groups` holds the lengths of sentences that are padded together.

    Filler rows follow the tokens. They get no loss and no token attends to them, so their gradient is zero.
    """

    def __init__(self, groups: Sequence[np.ndarray], device: torch.device, attention: Attention = "padded") -> None:
        lengths = np.concatenate(groups)
        starts = np.cumsum(lengths) - lengths
        self.groups, self.device, self.attention = groups, device, attention
        self.tokens = int(lengths.sum())
        self.rows = (self.tokens // ROW_MULTIPLE + 1) * ROW_MULTIPLE
        self.shapes = [(len(group), int(group.max())) for group in groups]
        self.longest = int(lengths.max())
        self.positions = self.fill(np.arange(self.tokens) - np.repeat(starts, lengths), 0)
        self.reach = -(-max(self.longest, self.rows - self.tokens) // REACH_MULTIPLE) * REACH_MULTIPLE
        # Where each sentence starts. The filler rows count as a last one.
        self.offsets = host_tensor(np.append(starts, [self.tokens, self.rows]).astype(np.int32), device)
        self._masks: dict[torch.dtype, list[Tensor]] = {}

    def fill(self, values: np.ndarray, filler: int = PAD) -> Tensor:
        """One value for each token, extended to one for each row."""
        filled = np.full(self.rows, filler, dtype=np.int64)
        filled[: self.tokens] = values
        return host_tensor(filled, self.device)

    def send(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.device, non_blocking=True)

    def arrive(self) -> None:
        """Before the layers read `offsets`. A prefetching thread leaves the copy to the one that computes."""
        self.offsets = self.send(self.offsets)

    def pad(self, packed: Tensor, parts: int, heads: int) -> list[list[Tensor]]:
        """[rows, parts * width] -> for each group, `parts` views [sentences, heads, length, depth]."""
        to_grid, to_rows = self._route
        grid = _Rearrange.apply(packed, to_grid, to_rows, None, self.tokens)
        return [
            list(piece.view(*shape, parts, heads, -1).permute(2, 0, 3, 1, 4).unbind())
            for piece, shape in zip(grid.split(list(map(math.prod, self.shapes))), self.shapes, strict=True)
        ]

    def unpad(self, groups: Sequence[Tensor]) -> Tensor:
        """For each group [sentences, heads, length, depth] -> [rows, width]."""
        to_grid, to_rows = self._route
        flat = [group.transpose(1, 2).flatten(2).flatten(0, 1) for group in groups]
        return _Rearrange.apply(torch.cat(flat) if len(flat) > 1 else flat[0], to_rows, to_grid, self.tokens, None)

    def key_masks(self, dtype: torch.dtype) -> list[Tensor]:
        """For each group [sentences, 1, 1, length]: minus infinity at padding."""
        if dtype not in self._masks:
            masks = torch.where(self._route[0] == self.tokens, -torch.inf, 0.0).split(list(map(math.prod, self.shapes)))
            # Copies, as a GPU's attention needs each mask to start at an aligned address.
            self._masks[dtype] = [
                mask.view(count, 1, 1, -1).to(dtype, copy=True)
                for mask, (count, _) in zip(masks, self.shapes, strict=True)
            ]
        return self._masks[dtype]

    @cached_property
    def _route(self) -> tuple[Tensor, Tensor]:
        """Indices that take rows from packed to padded order, and back. Padding reads the first filler row."""
        real = np.concatenate([(np.arange(group.max()) < group[:, None]).ravel() for group in self.groups])
        to_grid = np.where(real, np.cumsum(real) - 1, self.tokens)
        return self.send(host_tensor(to_grid, self.device)), self.send(self.fill(np.flatnonzero(real), 0))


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
