"""The device, precision and pass size of a training process. None of them changes the update."""

from __future__ import annotations

import ctypes
import logging
import os
import platform
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import torch
from torch import Tensor, distributed

from interlingua.model.attention import disagreement
from interlingua.model.packing import Attention

if TYPE_CHECKING:
    from interlingua.config import Architecture, Compute

log = logging.getLogger(__name__)

DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}
ATTENTION_TOLERANCE = 0.03
# Past this, a CPU pass only falls out of the cache.
CPU_PASS_TOKENS = 16_000
# Held by a parameter: master, gradient, two moments and the working copy.
BYTES_PER_PARAMETER = 4 * 4 + 2
# The CUDA context, one chunk of logits with its gradient, and fragmentation.
GPU_RESERVE_BYTES = 3 * 2**30


@dataclass(frozen=True)
class Kernels:
    """The code paths that suit a kind of device. Tests give the GPU's to the CPU and to the meta device."""

    attention: Attention
    chunk_logits: int  # alive at a time
    muon_stack: int  # numbers orthogonalised at a time
    half_precision_norms: bool  # the CPU's layer norm sums its weights' gradient badly in half precision
    sparse_embeddings: bool  # a GPU would add a sparse gradient in no fixed order


# A share of the CPU's cache at a time; or enough to keep a GPU busy.
CPU_KERNELS = Kernels("loops", 2**22, 2**18, half_precision_norms=False, sparse_embeddings=True)
GPU_KERNELS = Kernels("varlen", 2**28, 2**26, half_precision_norms=True, sparse_embeddings=False)


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype
    pass_tokens: int
    compile: bool = False
    rank: int = 0
    processes: int = 1
    kernels: Kernels = CPU_KERNELS

    def describe(self) -> dict[str, object]:
        return {
            "device": torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else "cpu",
            "processes": self.processes,
            "threads": torch.get_num_threads(),
            "precision": str(self.dtype).removeprefix("torch."),
            "pass_tokens": self.pass_tokens,
            "compile": self.compile,
            "attention": self.kernels.attention,
            "torch": str(torch.__version__),
        }

    def sum_over_processes(self, tensor: Tensor) -> None:
        if self.processes > 1:
            distributed.all_reduce(tensor)


def choose_hardware(compute: Compute, device: torch.device, shape: Architecture, parameters: int) -> Hardware:
    dtype = choose_dtype(compute.precision, device)
    if device.type == "cuda":
        # cuDNN would plan attention anew for every sentence length.
        torch.backends.cuda.enable_cudnn_sdp(False)
        memory = torch.cuda.get_device_properties(device).total_memory
        fitting, kernels = tokens_that_fit(memory, shape, parameters, dtype), GPU_KERNELS
        # Triton serves no older card. Whatever else it lacks shows in the first update, which then runs eagerly.
        can_compile = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        keep_freed_memory()
        # A kernel is built for each shape of product, and an epoch meets more than the default 1,024.
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")
        fitting, kernels, can_compile = CPU_PASS_TOKENS, CPU_KERNELS, False
    if kernels.attention == "varlen" and shape.family != "rnn":
        kernels = checked(kernels, device, dtype, shape)
    return Hardware(
        device,
        dtype,
        compute.pass_tokens or fitting,
        can_compile if compute.compile == "auto" else compute.compile,
        int(os.environ.get("RANK", 0)),
        int(os.environ.get("WORLD_SIZE", 1)),
        kernels,
    )


def choose_dtype(precision: str, device: torch.device) -> torch.dtype:
    if precision != "auto":
        return DTYPES[precision]
    if has_bf16(device):
        return torch.bfloat16
    # Tensor cores came with Volta. Before it, and on CPUs, float16 is no faster.
    has_fp16 = device.type == "cuda" and torch.cuda.get_device_capability(device) >= (7, 0)
    return torch.float16 if has_fp16 else torch.float32


def checked(kernels: Kernels, device: torch.device, dtype: torch.dtype, shape: Architecture) -> Kernels:
    """The unpadded attention kernel is private to torch, so it is used only where it agrees with the public one."""
    try:
        error = disagreement(kernels.attention, device, dtype, shape.heads, shape.width)
        if error < ATTENTION_TOLERANCE:
            return kernels
        cause = f"it is off by {error:.1e}"
    except (RuntimeError, TypeError) as failure:
        cause = str(failure).partition("\n")[0]
    log.warning("unpadded attention fails here, so training pads sentences, which is slower: %s", cause)
    return replace(kernels, attention="padded")


def has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def activation_bytes(shape: Architecture, dtype: torch.dtype) -> int:
    """An upper bound on what a pass keeps for each token: all encoders, and half the decoders."""
    if shape.family == "rnn":  # float32 gates, and attention's hidden layer for each of up to 64 source tokens
        return (16 * shape.encoder_layers + (24 + 64) * shape.decoder_layers) * shape.width * 4
    encoder = shape.encoder_layers * (13 * shape.width + shape.feed_forward)
    decoder = shape.decoder_layers * (22 * shape.width + shape.feed_forward)
    return (encoder + decoder // 2) * dtype.itemsize


def tokens_that_fit(memory: int, shape: Architecture, parameters: int, dtype: torch.dtype) -> int:
    free = int(0.95 * memory) - GPU_RESERVE_BYTES - parameters * BYTES_PER_PARAMETER
    return max(1, free // activation_bytes(shape, dtype))


def keep_freed_memory() -> None:
    """glibc hands large blocks back to the kernel, so each new tensor would fault its pages in."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_max, 0)
        libc.mallopt(trim_threshold, -1)
