"""Attention between packed rows. Training reads them where they lie; only the `padded` kernel moves them.

The two unpadded kernels sit behind one operator, which the compiler calls without looking inside.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from interlingua.model.packing import Attention, Packing

DEPTH_MULTIPLE = 16
_CAUSAL_FROM_TOP_LEFT = 1


def attend(own: Tensor, memory: Tensor | None, packing: Packing, source: Packing, heads: int, causal: bool) -> Tensor:
    """`own` [rows, 3 * width] holds queries, keys and values; or only queries, and `memory` the other two."""
    if packing.attention == "padded":
        return _padded(own, memory, packing, source, heads, causal)
    depth, dtype = own.shape[1] // heads // (3 if memory is None else 1), own.dtype
    if missing := -depth % DEPTH_MULTIPLE:
        own = functional.pad(own.unflatten(1, (-1, depth)), (0, missing)).flatten(1)
        if memory is not None:
            memory = functional.pad(memory.unflatten(1, (-1, depth)), (0, missing)).flatten(1)
    if packing.attention == "loops" and own.dtype == torch.float16:
        own, memory = own.float(), None if memory is None else memory.float()
    places = packing.offsets, source.offsets, packing.reach, source.reach
    attended = _unpadded(own, memory, *places, heads, depth**-0.5, causal, packing.attention)[0]
    return (attended[..., :depth] if missing else attended).flatten(1).to(dtype)


def attend_padded(query: Tensor, key: Tensor, value: Tensor, key_mask: Tensor | None) -> Tensor:
    """All [sentences, heads, length, depth]. Causal when there is no mask."""
    dtype = torch.float32 if query.is_cpu else query.dtype  # the CPU would build a bfloat16 kernel for each shape
    mask = None if key_mask is None else key_mask.to(dtype)
    parts = query.to(dtype), key.to(dtype), value.to(dtype)
    return functional.scaled_dot_product_attention(*parts, mask, is_causal=mask is None).to(query.dtype)


def disagreement(kernel: Attention, device: torch.device, dtype: torch.dtype, heads: int, width: int) -> float:
    """The largest relative error of a kernel's outputs and gradients, against the padded one's in float32."""
    random, errors = torch.Generator().manual_seed(0), []

    def results(attention: Attention, precision: torch.dtype, causal: bool, values: list[Tensor]) -> list[Tensor]:
        packing, source = (Packing([np.array(own)], device, attention) for own in ([1, 70, 17, 33], [9, 2, 140, 64]))
        packing.arrive()
        source.arrive()
        gradient, *inputs = (own.to(device, precision).requires_grad_() for own in values)
        own, memory = inputs[0], inputs[1] if inputs[1:] else None
        attended = attend(own, memory, packing, packing if memory is None else source, heads, causal)[:121]
        return [attended.detach(), *torch.autograd.grad(attended, inputs, gradient)]

    for causal, shapes in ((False, [(128, 3)]), (True, [(128, 3)]), (False, [(128, 1), (256, 2)])):
        values = [torch.randn(rows, parts * width, generator=random) for rows, parts in [(121, 1), *shapes]]
        both = results(kernel, dtype, causal, values), results("padded", torch.float32, causal, values)
        errors += [(ours - theirs).norm() / theirs.norm() for ours, theirs in zip(*both, strict=True)]
    return float(torch.stack(errors).max())


def _padded(own: Tensor, memory: Tensor | None, packing: Packing, source: Packing, heads: int, causal: bool) -> Tensor:
    if memory is None:
        groups = packing.pad(own, 3, heads)
    else:
        groups = [a + b for a, b in zip(packing.pad(own, 1, heads), source.pad(memory, 2, heads), strict=True)]
    masks = [None] * len(groups) if causal else source.key_masks(own.dtype)
    return packing.unpad([attend_padded(q, k, v, mask) for (q, k, v), mask in zip(groups, masks, strict=True)])


def _parts(own: Tensor, memory: Tensor | None, heads: int) -> list[Tensor]:
    """Queries, keys and values as views [rows, heads, depth]."""
    if memory is None:
        return list(own.unflatten(1, (3, heads, -1)).unbind(1))
    return [own.unflatten(1, (heads, -1)), *memory.unflatten(1, (2, heads, -1)).unbind(1)]


def forward(
    own: Tensor,
    memory: Tensor | None,
    offsets: Tensor,
    source_offsets: Tensor,
    reach: int,
    source_reach: int,
    heads: int,
    scale: float,
    causal: bool,
    kernel: str,
) -> tuple[Tensor, Tensor]:
    """[rows, heads, depth]; and the logarithms of the softmax's sums, if the kernel keeps them."""
    query, key, value = _parts(own, memory, heads)
    if kernel == "loops":
        from interlingua.model import attention_loops

        attended, sums = _outputs(own, memory, offsets, None, reach, None, heads, None, None, kernel)
        attended[int(offsets[-2]) :] = 0
        places = offsets, source_offsets
        attention_loops.run([query, key, value, attended], places, max(reach, source_reach), scale, causal)
        return attended, sums
    # FlashAttention would need a newer card and half precision, and its tiles are twice a sentence's length again.
    attended, sums, *_ = torch.ops.aten._efficient_attention_forward(
        query[None], key[None], value[None], None, offsets, source_offsets, reach, source_reach,
        0.0, causal * _CAUSAL_FROM_TOP_LEFT, True, scale=scale,
    )  # fmt: skip
    return attended[0], sums


def backward(
    gradient: Tensor,
    attended: Tensor,
    sums: Tensor,
    own: Tensor,
    memory: Tensor | None,
    offsets: Tensor,
    source_offsets: Tensor,
    reach: int,
    source_reach: int,
    heads: int,
    scale: float,
    causal: bool,
    kernel: str,
) -> list[Tensor]:
    """The gradients of `own`, and of `memory` if there is one."""
    parts, gradient = _parts(own, memory, heads), gradient.contiguous()
    if kernel == "loops":
        from interlingua.model import attention_loops

        results, places = _gradients(gradient, attended, sums, own, memory), (offsets, source_offsets)
        for result, starts in zip(results, places, strict=False):
            result[int(starts[-2]) :] = 0
        written = _parts(results[0], None if memory is None else results[1], heads)
        attention_loops.run([*parts, gradient, *written], places, max(reach, source_reach), scale, causal)
        return results
    unused_seed = torch.empty((), dtype=torch.int64)
    query, key, value, _ = torch.ops.aten._efficient_attention_backward(
        gradient[None], *(part[None] for part in parts), None, attended[None], offsets, source_offsets, reach,
        source_reach, sums, 0.0, unused_seed, unused_seed, causal * _CAUSAL_FROM_TOP_LEFT, False,
        scale=scale, num_splits_key=1, shared_storage_dqdkdv=memory is None,
    )  # fmt: skip
    if memory is None:  # the three lie side by side, as in `own`
        return [query.as_strided(own.shape, (own.shape[1], 1))]
    return [query.reshape(own.shape), torch.cat([key, value], 2).view(memory.shape)]


_unpadded = torch.library.custom_op("interlingua::attend", forward, mutates_args=())
_unpadded_backward = torch.library.custom_op("interlingua::attend_backward", backward, mutates_args=())


@_unpadded.register_fake
def _outputs(own: Tensor, memory: Tensor | None, offsets: Tensor, *settings: Any) -> tuple[Tensor, Tensor]:
    _, reach, _, heads, _, _, kernel = settings
    attended = own.new_empty(_parts(own, memory, heads)[0].shape)
    return attended, own.new_empty(offsets.shape[0] - 1, heads, reach if kernel == "varlen" else 0, dtype=torch.float32)


@_unpadded_backward.register_fake
def _gradients(_: Tensor, __: Tensor, ___: Tensor, own: Tensor, memory: Tensor | None, *settings: Any) -> list[Tensor]:
    return [x.new_empty(x.shape) for x in (own, memory) if x is not None]


def _keep(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    ctx.save_for_backward(*output, *inputs[:4])
    ctx.set_materialize_grads(False)
    ctx.mark_non_differentiable(output[1])
    ctx.settings = inputs[4:]


def _differentiate(ctx: Any, gradient: Tensor, _: Tensor | None) -> tuple[Tensor | None, ...]:
    gradients = _unpadded_backward(gradient, *ctx.saved_tensors, *ctx.settings)
    return *gradients, *[None] * (4 + len(ctx.settings) - len(gradients))


_unpadded.register_autograd(_differentiate, setup_context=_keep)
