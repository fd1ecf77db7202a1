"""Attention and dropout: torch's fused kernels, except where they are slow on the CPU."""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


def attend(query: Tensor, key: Tensor, value: Tensor, key_mask: Tensor | None, one_off: bool = False) -> Tensor:
    """All [sentences, heads, length, depth]. Causal when there is no mask.

    The CPU builds and keeps a bfloat16 kernel for each shape, so `one_off` shapes are computed in float32.
    """
    if one_off and query.is_cpu and query.dtype != torch.float32:
        mask = None if key_mask is None else key_mask.float()
        return attend_by_products(query.float(), key.float(), value.float(), mask).to(query.dtype)
    if query.is_cpu and (query.requires_grad or key.requires_grad or query.dtype != torch.float32):
        return attend_by_products(query, key, value, key_mask)
    return functional.scaled_dot_product_attention(query, key, value, key_mask, is_causal=key_mask is None)


def attend_by_products(query: Tensor, key: Tensor, value: Tensor, key_mask: Tensor | None) -> Tensor:
    """At sentence lengths, two batched products beat the fused CPU kernel up to tenfold."""
    _, heads, length, depth = query.shape
    mask = _causal_mask(length, query.dtype) if key_mask is None else key_mask.expand(-1, heads, -1, -1).flatten(0, 1)
    scores = torch.baddbmm(mask, query.flatten(0, 1), key.flatten(0, 1).mT, alpha=depth**-0.5)
    return torch.bmm(scores.softmax(-1), value.flatten(0, 1)).view(query.shape)


@cache
def _causal_mask(length: int, dtype: torch.dtype) -> Tensor:
    return torch.full((length, length), -torch.inf, dtype=dtype).triu(1)


def dropout(x: Tensor, rate: float, residual: Tensor | None = None) -> Tensor:
    """`residual + dropout(x)`. On the CPU, each 64 random bits decide four elements."""
    if rate and x.is_cpu:
        keep, scale = _keep_mask(x, rate), 1 / (1 - rate)
        return (x * keep).mul_(scale) if residual is None else torch.addcmul(residual, x, keep, value=scale)
    if rate:
        x = functional.dropout(x, rate)
    return x if residual is None else residual + x


@torch.compiler.disable
def _keep_mask(x: Tensor, rate: float) -> Tensor:
    bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(x.numel() // 4)
    draws = torch.from_numpy(bits.view(np.int16)).view(x.shape)
    return torch.ge(draws, round(rate * 2**16) - 2**15, out=torch.empty_like(x))
