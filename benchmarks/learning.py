"""How soon we reach the loss that fairseq reaches on `small`.

Both clocks count updates alone, from the second: no start-up, compiling or validation. One function gives both losses.
"""

import math
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from benchmarks import fairseq_peer, our_side
from benchmarks.common import (
    FAST_MODEL,
    THEIR_CHECKPOINT,
    THEIR_MODEL,
    Options,
    Result,
    cost,
    median_of,
    needs,
    plan_of,
    rate,
    run_workflow,
    task_of,
)
from benchmarks.decoding import mean_bleu
from benchmarks.timing import total
from interlingua.api import Model
from interlingua.files import read_json, remove, write_json
from interlingua.training import fairseq_bridge
from interlingua.training.statistics import losses_in_bits
from interlingua.training.task import Task
from interlingua.training.update import Trainer

GOAL = THEIR_CHECKPOINT.with_name("goal.json")
CHECK_EVERY, CHECK_FAST_EVERY = 25, 10


class Run(NamedTuple):
    updates: int
    seconds: float
    first_update_seconds: float
    loss: float
    threads: int


def _loss(trainer: Trainer, task: Task) -> float:
    return float(
        losses_in_bits(trainer.measure(task.data.valid_batches), task.directions, trainer.recipe)["translation"]
    )


def _publish(trainer: Trainer, task: Task, folder: Path) -> None:
    remove(folder)
    task.write_model(folder, trainer.weights.arrays(), {})


def fairseq_goal(options: Options) -> list[Result]:
    """Train with fairseq, and keep its checkpoint, model, time and loss for later measures. It has no row."""
    plan = plan_of("small")
    run_workflow(plan, options.threads, "arrays")
    task, folder = task_of(plan), THEIR_CHECKPOINT.parent
    remove(folder)
    # A save at the end of each epoch would be on its clock.
    limits = [f"--max-update={options.fairseq_updates}", f"--save-interval={options.fairseq_updates}"]
    first, *timed = fairseq_peer.train(task, folder, options.threads, *limits)
    judge = our_side.trainer_for(task, options.threads)
    judge.weights.restore(fairseq_bridge.our_names(fairseq_bridge.read_checkpoint(THEIR_CHECKPOINT)[0], task))
    goal = Run(1 + len(timed), total(timed).seconds, first.seconds, _loss(judge, task), options.threads)
    _publish(judge, task, THEIR_MODEL)
    write_json(GOAL, goal._asdict())
    print(f"  fairseq: {goal}", file=sys.stderr)
    return []


def _train_to(goal: Run, task: Task, check_every: int, model: Path | None) -> Run:
    """It gives up at the first check after fairseq's time."""
    trainer = our_side.trainer_for(task, goal.threads)
    updates = our_side.updates(trainer, task)
    first, done, seconds, loss = next(updates), 1, 0.0, math.inf
    while loss > goal.loss and (seconds < goal.seconds or done % check_every):
        done, seconds = done + 1, seconds + next(updates).seconds
        if done % check_every == 0:
            loss = _loss(trainer, task)
    if model:
        _publish(trainer, task, model)
    return Run(done, seconds, first.seconds, loss, goal.threads)


def _time_to_goal(
    measure: str, options: Options, overlays: list[Path], check_every: int, first_model: Path | None = None
) -> Result:
    goal, plan, runs = Run(**read_json(needs(GOAL))), plan_of("small", *overlays), []
    if goal.threads != options.threads:
        sys.exit(f"fairseq_goal was run with --threads {goal.threads}, so {measure} must be too")
    for seed in range(1, options.turns + 1):
        # A fresh process, so that no seed finds the kernels of the one before.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            model = first_model if seed == 1 else None
            runs.append(process.submit(_train_to, goal, task_of(plan, seed=seed), check_every, model).result())
        print(f"  seed {seed}: {runs[-1]}", file=sys.stderr)
    setting = (
        f"small, seconds to {goal.loss:.3f} bits a token; updates {', '.join(str(own.updates) for own in runs)} "
        f"and {goal.updates}; our first, untimed, took up to {max(own.first_update_seconds for own in runs):.0f} s"
    )
    seconds = (own.seconds if own.loss <= goal.loss else math.inf for own in runs)
    return median_of([cost(measure, setting, own, goal.seconds) for own in seconds])


def time_to_loss(options: Options) -> Iterator[Result]:
    yield _time_to_goal("time_to_loss", options, [], CHECK_EVERY)


def time_to_loss_fast(options: Options) -> Iterator[Result]:
    yield _time_to_goal("time_to_loss_fast", options, [Path("configs/fast.yaml")], CHECK_FAST_EVERY, FAST_MODEL)
    scores = (mean_bleu(Model(folder, threads=options.threads)) for folder in (FAST_MODEL, THEIR_MODEL))
    yield rate("bleu_fast", "small, mean BLEU at those times, seed 1", *scores)
