"""Pre-norm Transformer stacks on packed tokens: every `x` is [rows, width]."""

from __future__ import annotations

from typing import TYPE_CHECKING

from torch import Tensor, nn

from interlingua.model.kernels import attend, dropout
from interlingua.model.packing import Packing

if TYPE_CHECKING:
    from interlingua.config import Architecture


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
        groups = packing.pad(self.entry(x), 3, self.heads)
        masks = [None] * len(groups) if self.causal else packing.key_masks(x.dtype)
        attended = [attend(query, key, value, mask) for (query, key, value), mask in zip(groups, masks, strict=True)]
        return self.exit(packing.unpad(attended), x)


class CrossAttention(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.heads = shape.heads
        self.entry = PreNormProjection(linear(shape.width, shape.width, gain=2**-0.5))
        self.key_value = linear(shape.width, shape.width, parts=2, gain=2**-0.5)
        self.exit = ResidualProjection(linear(shape.width, shape.width), shape.dropout)

    def forward(self, x: Tensor, packing: Packing, memory: Tensor, source: Packing) -> Tensor:
        queries = packing.pad(self.entry(x), 1, self.heads)
        memories = source.pad(self.key_value(memory), 2, self.heads)
        attended = [
            attend(query, key, value, mask)
            for (query,), (key, value), mask in zip(queries, memories, source.key_masks(x.dtype), strict=True)
        ]
        return self.exit(packing.unpad(attended), x)


class FeedForward(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.entry = PreNormProjection(nn.Linear(shape.width, shape.feed_forward))
        self.exit = ResidualProjection(nn.Linear(shape.feed_forward, shape.width), shape.dropout)

    def forward(self, x: Tensor) -> Tensor:
        return self.exit(self.entry(x).relu_(), x)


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


class Stack(nn.Module):
    """An encoder or a decoder: layers and a final norm."""

    def __init__(self, layers: list[nn.Module], width: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, *context: Tensor | Packing) -> Tensor:
        for layer in self.layers:
            x = layer(x, *context)
        return self.norm(x)
