"""Our training, one update at a time. As a program, it trains a pickled task until it is ended."""

import os
import pickle
import sys
import time
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal

import torch

from benchmarks.timing import Pieces, Work, announced_tokens, updates_of
from interlingua.config import Compute
from interlingua.job import Job
from interlingua.training.building import build_trainer
from interlingua.training.statistics import TOKENS
from interlingua.training.task import Task
from interlingua.training.update import Trainer
from interlingua.training.updates import Updates


def updates(trainer: Trainer, task: Task) -> Pieces:
    """The engine lays out the next batches in a further thread. Here that is on the clock, as it is for fairseq."""
    source = Updates(task)
    schedule: dict[str, str] = dict.fromkeys(task.directions, "n-n")
    for update in count(1):
        began, batches = time.perf_counter(), source.batches(update)
        trainer.weights.select(lang for batch in batches for lang in batch.languages)
        statistics, _ = trainer.update(trainer.prepare(batches, schedule), update)
        yield Work(float(statistics[TOKENS].sum()), time.perf_counter() - began)


def trainer_for(task: Task, threads: int, precision: Literal["auto", "bf16", "fp32"] = "auto") -> Trainer:
    torch.set_num_threads(threads)
    return build_trainer(task, Job(threads, 0, Compute(precision=precision)), "cpu")


def train(task: Task, folder: Path, threads: int, *, precision: str = "auto") -> Pieces:
    """In a process of its own, as a peer is: it inherits no warm cache, and its memory comes back."""
    without_cached_arrays = replace(task)
    (file := folder / "task.pickle").write_bytes(pickle.dumps((without_cached_arrays, threads, precision)))
    environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
    return updates_of([sys.executable, "-m", __name__, file], environment, announced_tokens)


def main(file: Path) -> None:
    task, threads, precision = pickle.loads(file.read_bytes())
    for work in updates(trainer_for(task, threads, precision), task):
        print("target tokens", work.amount)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
