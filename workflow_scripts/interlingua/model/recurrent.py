"""The slides' recurrent model: a bidirectional GRU, and a GRU with additive attention. Every `x` is [rows, width]."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from interlingua.model.kernels import dropout
from interlingua.model.packing import Packing

if TYPE_CHECKING:
    from interlingua.config import Architecture


def _padded(x: Tensor, packing: Packing) -> list[Tensor]:
    """For each group [sentences, length, width]."""
    return [group.squeeze(1) for (group,) in packing.pad(x, 1, 1)]


def _packed(groups: list[Tensor], packing: Packing, rate: float) -> Tensor:
    return dropout(packing.unpad([group[:, None] for group in groups]), rate)


class RecurrentEncoderLayer(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.rate = shape.dropout
        self.gru = nn.GRU(shape.width, shape.width // 2, bidirectional=True)

    def forward(self, x: Tensor, packing: Packing) -> Tensor:
        states = []
        for group, lengths in zip(_padded(x, packing), packing.groups, strict=True):
            sequences = pack_padded_sequence(group, lengths.tolist(), batch_first=True, enforce_sorted=False)
            states.append(pad_packed_sequence(self.gru(sequences)[0], batch_first=True)[0])
        return _packed(states, packing, self.rate if self.training else 0.0)


class Source(NamedTuple):
    states: Tensor  # [sentences, length, width]
    keys: Tensor  # the same shape
    mask: Tensor  # [sentences, 1, length]: minus infinity at padding


class RecurrentDecoderLayer(nn.Module):
    """`begin` and `step` work on [sentences, beams, width]; training has one beam."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        width, self.rate = shape.width, shape.dropout
        self.initial = nn.Linear(width, width)
        self.query, self.key = nn.Linear(width, width, bias=False), nn.Linear(width, width)
        self.energy = nn.Linear(width, 1, bias=False)
        self.cell = nn.GRUCell(2 * width, width)
        self.readout = nn.Linear(3 * width, width)

    def begin(self, memory: Tensor, source: Packing) -> list[tuple[Tensor, Source]]:
        """For each group, the first state and what attention reads."""
        begun = []
        for states, mask in zip(_padded(memory, source), source.key_masks(memory.dtype), strict=True):
            mean = mask[:, 0].softmax(-1) @ states
            begun.append((self.initial(mean).tanh(), Source(states, self.key(states), mask[:, 0])))
        return begun

    def step(self, x: Tensor, state: Tensor, source: Source) -> tuple[Tensor, Tensor]:
        """The output, and the next state."""
        energies = self.energy((self.query(state)[:, :, None] + source.keys[:, None]).tanh()).squeeze(-1)
        inputs = torch.cat([x, (energies + source.mask).softmax(-1) @ source.states], -1)
        state = self.cell(inputs.flatten(0, 1), state.flatten(0, 1)).view_as(state)
        return self.readout(torch.cat([state, inputs], -1)).tanh(), state

    def forward(self, x: Tensor, packing: Packing, memory: Tensor, source: Packing) -> Tensor:
        groups = []
        for inputs, (state, attended) in zip(_padded(x, packing), self.begin(memory, source), strict=True):
            outputs = []
            for column in inputs.split(1, dim=1):
                output, state = self.step(column, state, attended)
                outputs.append(output)
            groups.append(torch.cat(outputs, 1))
        return _packed(groups, packing, self.rate if self.training else 0.0)
