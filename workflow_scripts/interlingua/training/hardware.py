"""The device, precision and pass size of a training process. None of them changes the update."""

from __future__ import annotations

import ctypes
import os
import platform
import shutil
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from torch import Tensor, distributed

if TYPE_CHECKING:
    from interlingua.config import Architecture, Compute

# Past this, a CPU pass only falls out of the cache.
CPU_PASS_TOKENS = 16_000
# Held by a parameter: master, gradient, two moments and the working copy.
BYTES_PER_PARAMETER = 4 * 4 + 2
# The CUDA context, one chunk of logits with its gradient, and fragmentation.
GPU_RESERVE_BYTES = 3 * 2**30


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype
    pass_tokens: int
    compile: bool = False
    rank: int = 0
    processes: int = 1

    def describe(self) -> dict[str, object]:
        return {
            "device": torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else "cpu",
            "processes": self.processes,
            "threads": torch.get_num_threads(),
            "precision": str(self.dtype).removeprefix("torch."),
            "pass_tokens": self.pass_tokens,
            "torch": str(torch.__version__),
        }

    def sum_over_processes(self, tensor: Tensor) -> None:
        if self.processes > 1:
            distributed.all_reduce(tensor)


def choose_hardware(compute: Compute, device: torch.device, shape: Architecture, parameters: int) -> Hardware:
    use_bf16 = has_bf16(device) if compute.precision == "auto" else compute.precision == "bf16"
    dtype = torch.bfloat16 if use_bf16 else torch.float32
    if device.type == "cuda":
        # cuDNN would plan attention anew for every sentence length.
        torch.backends.cuda.enable_cudnn_sdp(False)
        memory = torch.cuda.get_device_properties(device).total_memory
        fitting = tokens_that_fit(memory, shape, parameters, dtype)
        # Compiled code needs Triton, which needs a C compiler and a recent card.
        can_compile = bool(shutil.which("gcc")) and torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        keep_freed_memory()
        # A kernel is built for each shape of product, and an epoch meets more than the default 1,024.
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")
        fitting, can_compile = CPU_PASS_TOKENS, False
    return Hardware(
        device,
        dtype,
        compute.pass_tokens or fitting,
        can_compile if compute.compile == "auto" else compute.compile,
        int(os.environ.get("RANK", 0)),
        int(os.environ.get("WORLD_SIZE", 1)),
    )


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
