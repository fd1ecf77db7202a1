"""How soon we reach the loss that fairseq reaches on `small`.

The target tokens that a side needs do not depend on the machine's load, so they are counted once, in an untimed
training. The measures then time the sides in turn, and divide those tokens by each turn's tokens a second.
"""

import math
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import fairseq_peer, our_side
from benchmarks.common import (
    FAST_MODEL,
    THEIR_CHECKPOINT,
    THEIR_MODEL,
    WORK,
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
from benchmarks.timing import Timing, Work, in_turn, total
from interlingua.api import Model
from interlingua.files import read_json, remove, write_json
from interlingua.training import fairseq_bridge
from interlingua.training.statistics import losses_in_bits
from interlingua.training.task import Task
from interlingua.training.update import Trainer


class Recipe(NamedTuple):
    counted_by: str  # the step that counts its tokens
    overlays: Sequence[Path]
    check_every: int  # updates
    model: Path | None = None


GOAL = "fairseq_goal"
MEASURES = {
    "time_to_loss": Recipe("tokens_to_loss", [], 25),
    "time_to_loss_fast": Recipe("tokens_to_loss_fast", [Path("configs/fast.yaml")], 10, FAST_MODEL),
}


class Count(NamedTuple):
    updates: int
    tokens: float
    loss: float
    seconds: float  # of the updates; on an idle machine, a check of the measure's estimate
    inputs: dict[str, str]  # digests of the data

    def save(self, step: str) -> None:
        write_json(WORK / f"{step}.json", self._asdict())
        figures = f"{self.updates} updates, {self.tokens:,.0f} tokens, {self.loss:.3f} bits, {self.seconds:.0f} s"
        print(f"  {step}: {figures}", file=sys.stderr)


def count_of(step: str, task: Task) -> Count:
    count = Count(**read_json(needs(WORK / f"{step}.json", step)))
    if count.inputs != task.inputs:
        sys.exit(f"{step} was run on other data: run it again")
    return count


def _count(updates: Sequence[Work], loss: float, task: Task) -> Count:
    whole = total(updates)
    return Count(len(updates), whole.amount, loss, whole.seconds, task.inputs)


def _small(options: Options) -> Task:
    run_workflow(plan := plan_of("small"), options.threads, "arrays")
    return task_of(plan)


def _loss(trainer: Trainer, task: Task) -> float:
    return float(
        losses_in_bits(trainer.measure(task.data.valid_batches), task.directions, trainer.recipe)["translation"]
    )


def _publish(trainer: Trainer, task: Task, folder: Path) -> None:
    remove(folder)
    task.write_model(folder, trainer.weights.arrays(), {})


def fairseq_goal(options: Options) -> list[Result]:
    """Train with fairseq, and keep its checkpoint, model, tokens and loss. Our code measures the loss."""
    task, folder = _small(options), THEIR_CHECKPOINT.parent
    for earlier in (folder, *(WORK / f"{own}.json" for own in (GOAL, *(own.counted_by for own in MEASURES.values())))):
        remove(earlier)
    updates = list(fairseq_peer.train(task, folder, options.threads, f"--max-update={options.fairseq_updates}"))
    judge = our_side.trainer_for(task, options.threads)
    judge.weights.restore(fairseq_bridge.our_names(fairseq_bridge.read_checkpoint(THEIR_CHECKPOINT)[0], task))
    _count(updates, _loss(judge, task), task).save(GOAL)
    _publish(judge, task, THEIR_MODEL)
    return []


def tokens_to_loss(recipe: Recipe, options: Options) -> list[Result]:
    """Train to the first check at or below fairseq's loss, or give up after twice its updates."""
    goal, task = count_of(GOAL, _small(options)), task_of(plan_of("small", *recipe.overlays))
    trainer, updates, loss = our_side.trainer_for(task, options.threads), [], math.inf
    for update in our_side.updates(trainer, task):
        updates.append(update)
        if len(updates) % recipe.check_every == 0:
            loss = _loss(trainer, task)
            if loss <= goal.loss or len(updates) >= 2 * goal.updates:
                break
    _count(updates, loss, task).save(recipe.counted_by)
    if recipe.model:
        _publish(trainer, task, recipe.model)
    return []


def seconds_to_goal(measure: str, count: Count, ours: Timing, goal: Count, peer: Timing) -> Result:
    setting = f"small, seconds to {goal.loss:.3f} bits a token; {count.updates} and {goal.updates} updates"
    setting += f"; ours ends at {count.loss:.3f}"
    tokens = count.tokens if count.loss <= goal.loss else math.inf
    turns = zip(ours.turns, peer.turns, strict=True)
    return median_of([cost(measure, setting, tokens / a.rate, goal.tokens / b.rate) for a, b in turns])


def time_to_loss(measures: Sequence[str], options: Options) -> Iterator[Result]:
    small, threads = _small(options), options.threads
    goal = count_of(GOAL, small)
    tasks = {measure: task_of(plan_of("small", *MEASURES[measure].overlays)) for measure in measures}
    counts = {measure: count_of(MEASURES[measure].counted_by, task) for measure, task in tasks.items()}
    with tempfile.TemporaryDirectory() as folder:
        sides = {name: our_side.train(own, Path(tempfile.mkdtemp(dir=folder)), threads) for name, own in tasks.items()}
        timings = in_turn({**sides, "fairseq": fairseq_peer.train(small, Path(folder), threads, "--no-save")}, options)
    for measure in measures:
        yield seconds_to_goal(measure, counts[measure], timings[measure], goal, timings["fairseq"])
    if "time_to_loss_fast" in measures:
        scores = (mean_bleu(Model(folder, threads=threads), options.lines) for folder in (FAST_MODEL, THEIR_MODEL))
        yield rate("bleu_fast", "small, mean BLEU at those times", *scores)
