"""Dropout, and a projection with its ReLU: torch's own forms of them waste time or memory traffic."""

from typing import Any

import numpy as np
import torch
from torch import Tensor


def projected_relu(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """A GPU applies the bias and the ReLU as it writes the product."""
    if x.requires_grad or (weight.requires_grad and torch.is_grad_enabled()):
        return _projected_relu(x, weight, bias)
    return torch._addmm_activation(bias, x.flatten(0, -2), weight.T).unflatten(0, x.shape[:-1])


@torch.library.custom_op("interlingua::projected_relu", mutates_args=())
def _projected_relu(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """An operator, as torch's has no gradient and its compiler would take it apart."""
    return torch._addmm_activation(bias, x, weight.T)


def _keep(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:2], output)


def _differentiate(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    x, weight, output = ctx.saved_tensors
    gradient = torch.ops.aten.threshold_backward(gradient, output, 0)
    if not ctx.needs_input_grad[1]:
        return gradient @ weight, None, None
    return gradient @ weight, gradient.T @ x, gradient.sum(0)


_projected_relu.register_fake(lambda x, weight, bias: x.new_empty(x.shape[0], weight.shape[0]))
_projected_relu.register_autograd(_differentiate, setup_context=_keep)


def dropout(x: Tensor, rate: float, residual: Tensor | None = None) -> Tensor:
    """`residual + dropout(x)`. In eager code on the CPU, each 64 random bits decide four elements."""
    if rate and x.is_cpu and not torch.compiler.is_compiling():
        keep, scale = _keep_mask(x, rate), 1 / (1 - rate)
        return (x * keep).mul_(scale) if residual is None else torch.addcmul(residual, x, keep, value=scale)
    if rate:
        x = torch.native_dropout(x, rate, True)[0]
    return x if residual is None else residual + x


def _keep_mask(x: Tensor, rate: float) -> Tensor:
    bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(x.numel() // 4)
    draws = torch.from_numpy(bits.view(np.int16)).view(x.shape)
    return torch.ge(draws, round(rate * 2**16) - 2**15, out=torch.empty_like(x))
