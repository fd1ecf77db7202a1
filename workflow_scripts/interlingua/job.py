"""What a running step knows besides its settings: its threads, its GPUs and its run."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from interlingua.config import Compute
from interlingua.errors import UserError
from interlingua.training.stored import Request


@dataclass(frozen=True)
class Job:
    threads: int = 1
    gpus: int = 0
    compute: Compute = field(default_factory=Compute)
    request: Request = field(default_factory=Request)  # of a training
    # Raises if the step's settings were rewritten while it ran.
    check_settings: Callable[[], None] = lambda: None

    def device(self, take_idle_gpu: bool = False) -> str:
        """A job that was given GPUs uses them or fails. Outside SLURM it may take one unasked."""
        import torch

        if not self.gpus:
            return "cuda" if take_idle_gpu and "SLURM_JOB_ID" not in os.environ and torch.cuda.is_available() else "cpu"
        device = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
        problem = f"this job was given {self.gpus} GPU(s), but torch {torch.__version__}"
        if (usable := torch.cuda.device_count()) < self.gpus:
            raise UserError(f"{problem} can use {usable}; check the driver and that torch is a CUDA build")
        try:
            torch.cuda.set_device(device)
            torch.ones(1, device=device).sum().item()
        except RuntimeError as error:
            raise UserError(f"{problem} cannot run on {device}: {error}") from None
        return device


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        """A rule shows the lines that begin with `warning:` on the terminal too."""
        start = "warning:" if record.levelno >= logging.WARNING else self.formatTime(record, "%Y-%m-%d %H:%M:%S")
        return f"{start} {record.getMessage()}"


@cache
def log_to_stderr() -> None:
    handler, logger = logging.StreamHandler(), logging.getLogger("interlingua")
    handler.setFormatter(_Formatter())
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
