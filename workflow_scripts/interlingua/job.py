"""What a running step knows besides its settings: its threads, its GPUs and its run."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from interlingua.config import Compute
from interlingua.training.stored import Request


@dataclass(frozen=True)
class Job:
    threads: int = 1
    gpus: int = 0  # on all nodes together
    compute: Compute = field(default_factory=Compute)
    request: Request = field(default_factory=Request)  # of a training
    # Raises if the step's settings were rewritten while it ran.
    check_settings: Callable[[], None] = lambda: None
    nodes: int = 1

    def device(self, take_idle_gpu: bool = False) -> str:
        """A job that was given GPUs uses them or fails. One that was given none may take a card that is there."""
        from interlingua.machine.cards import check_count, has_card, take_cards, usable_cards, use_card

        if "LOCAL_RANK" in os.environ:  # torchrun's own process holds the cards
            if not self.gpus:
                return "cpu"
            # SLURM may spread a job's GPUs unevenly, so only torchrun knows how many there are in all.
            check_count(self.gpus, int(os.environ["WORLD_SIZE"]) if self.nodes > 1 else usable_cards())
            return use_card(int(os.environ["LOCAL_RANK"]))
        if not self.gpus:
            return use_card(take_cards(1)[0]) if take_idle_gpu and has_card() else "cpu"
        if self.nodes > 1 and usable_cards():
            return use_card(take_cards(usable_cards())[0])
        check_count(self.gpus, usable_cards())
        return use_card(take_cards(self.gpus)[0])


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        """A rule shows the lines that begin with `warning:` on the terminal too."""
        start = "warning:" if record.levelno >= logging.WARNING else self.formatTime(record, "%Y-%m-%d %H:%M:%S")
        return f"{start} {record.getMessage()}"


@cache
def log_to_stderr(only: str = "interlingua") -> None:
    handler, logger = logging.StreamHandler(), logging.getLogger(only)
    handler.setFormatter(_Formatter())
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
