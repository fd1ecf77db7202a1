"""Peak memory of a command; and of the thesis model, in the passes that a 12 GB card would get."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import psutil
import torch

from benchmarks import thesis_update
from benchmarks.common import Result, cost
from interlingua.model.system import System
from interlingua.training.batches import update_batches
from interlingua.training.hardware import Hardware, tokens_that_fit
from interlingua.training.update import Trainer

CARD_GB = 12


def measured(command: list[Any]) -> tuple[float, float]:
    """Seconds, and the most GB that the process and its children held at once, sampled ten times a second."""
    began, peak = time.perf_counter(), 0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                peak = max(peak, sum(one.memory_info().rss for one in [parent, *parent.children(recursive=True)]))
            time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{command} failed")
    return round(time.perf_counter() - began, 1), round(peak / 2**30, 2)


def thesis_model(threads: int) -> Iterator[Result]:
    _, peak = measured([sys.executable, "-m", "benchmarks.memory", threads])
    yield cost("train_memory", "thesis model in bf16 on the CPU, GB, against the card", peak, CARD_GB)


def _full_pass() -> None:
    """A short update makes Adam's moments; then one pair fills a pass, which is the worst case."""
    system = System(thesis_update.shape_of(512, 6, 0.3), dict.fromkeys(thesis_update.LANGUAGES, 32_000))
    tokens = tokens_that_fit(CARD_GB * 2**30, system.shape, sum(p.numel() for p in system.parameters()), torch.bfloat16)
    trainer = Trainer(
        system,
        thesis_update.RECIPE,
        list(thesis_update.SCHEDULE),
        Hardware(torch.device("cpu"), torch.bfloat16, tokens),
        1,
    )
    for update in (1, 2):
        batches = update_batches(thesis_update.bitexts(32_000, 2000)[:1], update, 16 if update > 1 else 1)
        trainer.update(trainer.prepare(batches, thesis_update.SCHEDULE)[:1], update)


if __name__ == "__main__":
    torch.set_num_threads(int(sys.argv[1]))
    _full_pass()
