"""Pre-norm Transformer stacks on packed tokens: every `x` is [rows, width]."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from interlingua.model.attention import attend, attend_padded
from interlingua.model.kernels import dropout, projected_relu
from interlingua.model.packing import Packing

if TYPE_CHECKING:
    from interlingua.config import Architecture

Run = Callable[..., Tensor]


def run_layer(layer: nn.Module, x: Tensor, *context: Tensor | Packing) -> Tensor:
    """Compiled, this one function serves every layer of every language."""
    return layer(x, *context)


def linear(inputs: int, outputs: int, parts: int = 1, gain: float = 1.0) -> nn.Linear:
    """`parts` projections fused into one, each initialised as fairseq would alone."""
    layer = nn.Linear(inputs, outputs * parts)
    for part in layer.weight.detach().chunk(parts):
        nn.init.xavier_uniform_(part, gain)
    nn.init.zeros_(layer.bias)
    return layer


class PreNormProjection(nn.Module):
    """How a sublayer begins: normalise, then project."""

    def __init__(self, projection: nn.Linear) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(projection.in_features)
        self.linear = projection

    def forward(self, x: Tensor) -> Tensor:
        return self.linear(self.norm(x))


class ResidualProjection(nn.Module):
    """How a sublayer ends: project, drop out, add to the residual stream."""

    def __init__(self, projection: nn.Linear, rate: float) -> None:
        super().__init__()
        self.linear = projection
        self.rate = rate

    def forward(self, x: Tensor, residual: Tensor) -> Tensor:
        return dropout(self.linear(x), self.rate if self.training else 0.0, residual)


class SelfAttention(nn.Module):
    def __init__(self, shape: Architecture, causal: bool) -> None:
        super().__init__()
        self.heads, self.causal = shape.heads, causal
        self.entry = PreNormProjection(linear(shape.width, shape.width, parts=3, gain=2**-0.5))
        self.exit = ResidualProjection(linear(shape.width, shape.width), shape.dropout)

    def forward(self, x: Tensor, packing: Packing) -> Tensor:
        return self.exit(attend(self.entry(x), None, packing, packing, self.heads, self.causal), x)

    def step(self, x: Tensor, cache: Tensor) -> tuple[Tensor, Tensor]:
        """One position. `cache` is [sentences, beams, key and value, heads, earlier positions, depth]."""
        projected = self.entry(x).float().unflatten(-1, (3, self.heads, 1, -1))
        cache = torch.cat([cache, projected[:, :, 1:]], -2)
        keys, values = cache.flatten(0, 1).unbind(1)
        attended = functional.scaled_dot_product_attention(projected[:, :, 0].flatten(0, 1), keys, values)
        return self.exit(attended.reshape(x.shape).to(x.dtype), x), cache


class Attended(NamedTuple):
    """What a search's cross-attention reads, in float32."""

    keys: Tensor  # [sentences, heads, length, depth]
    values: Tensor
    mask: Tensor


class CrossAttention(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.heads = shape.heads
        self.entry = PreNormProjection(linear(shape.width, shape.width, gain=2**-0.5))
        self.key_value = linear(shape.width, shape.width, parts=2, gain=2**-0.5)
        self.exit = ResidualProjection(linear(shape.width, shape.width), shape.dropout)

    def forward(self, x: Tensor, packing: Packing, memory: Tensor, source: Packing) -> Tensor:
        return self.exit(attend(self.entry(x), self.key_value(memory), packing, source, self.heads, False), x)

    def begin(self, memory: Tensor, source: Packing) -> list[Attended]:
        groups = zip(
            source.pad(self.key_value(memory).float(), 2, self.heads), source.key_masks(torch.float32), strict=True
        )
        return [Attended(key.contiguous(), value.contiguous(), mask) for (key, value), mask in groups]

    def step(self, x: Tensor, source: Attended) -> Tensor:
        """A sentence's beams take the place of its positions."""
        queries = self.entry(x).float().unflatten(-1, (self.heads, -1)).transpose(1, 2)
        return self.exit(attend_padded(queries, *source).transpose(1, 2).flatten(2).to(x.dtype), x)


class FeedForward(nn.Module):
    def __init__(self, shape: Architecture, inner: int | None = None) -> None:
        super().__init__()
        self.entry = PreNormProjection(nn.Linear(shape.width, inner or shape.feed_forward))
        self.exit = ResidualProjection(nn.Linear(inner or shape.feed_forward, shape.width), shape.dropout)

    def forward(self, x: Tensor) -> Tensor:
        inner = self.entry.linear
        return self.exit(projected_relu(self.entry.norm(x), inner.weight, inner.bias), x)


class Adapter(FeedForward):
    """One language's narrow block after a shared layer. It starts as the identity."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__(shape, shape.adapters)
        for weight in self.exit.parameters():
            nn.init.zeros_(weight)


class EncoderLayer(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.self_attention = SelfAttention(shape, causal=False)
        self.feed_forward = FeedForward(shape)

    def forward(self, x: Tensor, packing: Packing) -> Tensor:
        return self.feed_forward(self.self_attention(x, packing))


class DecoderLayer(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.self_attention = SelfAttention(shape, causal=True)
        self.cross_attention = CrossAttention(shape)
        self.feed_forward = FeedForward(shape)

    def forward(self, x: Tensor, packing: Packing, memory: Tensor, source: Packing) -> Tensor:
        return self.feed_forward(self.cross_attention(self.self_attention(x, packing), packing, memory, source))

    def begin(self, memory: Tensor, source: Packing) -> list[tuple[Tensor, Attended]]:
        """For each group, an empty cache and what attention reads. `step` works on [sentences, beams, width]."""
        return [
            (own.keys.new_empty(len(own.keys), 1, 2, own.keys.shape[1], 0, own.keys.shape[3]), own)
            for own in self.cross_attention.begin(memory, source)
        ]

    def step(self, x: Tensor, cache: Tensor, source: Attended) -> tuple[Tensor, Tensor]:
        x, cache = self.self_attention.step(x, cache)
        return self.feed_forward(self.cross_attention.step(x, source)), cache


class Stack(nn.Module):
    """An encoder or a decoder: layers, adapters after some of them, and a final norm."""

    def __init__(self, layers: list[nn.Module], norm: nn.LayerNorm, adapters: dict[str, Adapter]) -> None:
        super().__init__()
        self.layers, self.norm, self.adapters = nn.ModuleList(layers), norm, nn.ModuleDict(adapters)

    def adapt(self, x: Tensor, depth: int, run: Run = run_layer) -> Tensor:
        return run(self.adapters[str(depth)], x) if str(depth) in self.adapters else x

    def forward(self, x: Tensor, *context: Tensor | Packing, run: Run = run_layer) -> Tensor:
        for depth, layer in enumerate(self.layers):
            x = self.adapt(run(layer, x, *context), depth, run)
        return self.norm(x)
