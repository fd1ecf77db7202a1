"""How soon we reach the loss that fairseq reaches on `small`; and decoding with fairseq's model."""

import math
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from sacrebleu import corpus_bleu

from benchmarks import fairseq_peer
from benchmarks.common import (
    FAIRSEQ,
    FAST_MODEL,
    INTERLINGUA,
    THEIR_MODEL,
    WORK,
    Result,
    cost,
    needs,
    plan_of,
    rate,
    run,
    run_workflow,
    task_of,
)
from interlingua.api import Model
from interlingua.config import Compute
from interlingua.corpus.sets import read_reserve
from interlingua.files import read_lines, remove, write_lines
from interlingua.inference.translate import Translator
from interlingua.job import Job
from interlingua.training import fairseq_bridge
from interlingua.training.batches import update_batches
from interlingua.training.building import build_trainer
from interlingua.training.statistics import losses_in_bits
from interlingua.training.task import Task
from interlingua.training.update import Trainer
from interlingua.workflow.plan import Plan

FAIRSEQ_MINUTES, CHECK_EVERY = 20, 25
# The fast recipe needs its length beforehand. As a share of fairseq's updates, it suits any machine's speed.
FAST_UPDATES_SHARE = 0.29
CHECKPOINT = WORK / "fairseq/checkpoint_last.pt"


def _loss(trainer: Trainer, task: Task) -> float:
    return float(
        losses_in_bits(trainer.measure(task.data.valid_batches), task.directions, trainer.recipe)["translation"]
    )


def _publish(trainer: Trainer, task: Task, folder: Path) -> None:
    task.write_model(folder, trainer.weights.arrays(), {})


def _mean_bleu(plan: Plan, folder: Path, threads: int) -> float:
    model = Model(folder, threads=threads)
    lines = {lang: list(read_lines(plan.layout.references("tatoeba", lang))) for lang in plan.languages}
    directions = (direction.languages for direction in plan.directions)
    return fmean(corpus_bleu(model.translate(lines[a], a, b), [lines[b]]).score for a, b in directions)


def _train_to(goal: float, trainer: Trainer, task: Task, most_seconds: float) -> tuple[float, float]:
    """The seconds taken and the last loss. A schedule with an end is followed to it."""
    recipe, bitexts = task.variant.training, task.bitexts()
    update, seconds, loss = 0, 0.0, math.inf
    while (update < recipe.decay_until) if recipe.decay_until else (loss > goal and seconds < most_seconds):
        update, began = update + 1, time.perf_counter()
        batches = update_batches(bitexts, update, recipe.batches_per_pair)
        trainer.update(trainer.prepare(batches, dict.fromkeys(task.directions, "n-n")), update)
        seconds += time.perf_counter() - began
        if update == recipe.decay_until or not (recipe.decay_until or update % CHECK_EVERY):
            loss = _loss(trainer, task)
    return seconds, loss


def time_to_loss(threads: int) -> Iterator[Result]:
    """Both clocks count updates alone: neither start-up nor validation. One function measures both losses."""
    plan, job = plan_of("small"), Job(threads, 0, Compute())
    run_workflow(plan, threads, "arrays")
    task = task_of(plan)
    remove(CHECKPOINT.parent)
    ticks = list(fairseq_peer.train(task, CHECKPOINT.parent, threads, f"--stop-time-hours={FAIRSEQ_MINUTES / 60}"))
    their_seconds = ticks[-1][0] - ticks[0][0]
    judge = build_trainer(task, job, "cpu")
    weights = fairseq_bridge.our_names(fairseq_bridge.read_checkpoint(CHECKPOINT)[0], task)
    judge.weights.restore(weights)
    goal = _loss(judge, task)
    _publish(judge, task, THEIR_MODEL)
    print(
        f"fairseq: {len(ticks)} updates, {sum(tokens for _, tokens in ticks):,.0f} tokens, loss {goal:.3f}",
        file=sys.stderr,
    )

    fast = plan_of("small", Path("configs/fast.yaml"), training={"decay_until": round(FAST_UPDATES_SHARE * len(ticks))})
    for measure, task in (("time_to_loss", task_of(plan)), ("time_to_loss_fast", task_of(fast))):
        trainer = build_trainer(task, job, "cpu")
        seconds, loss = _train_to(goal, trainer, task, their_seconds)
        setting = f"small, seconds to {goal:.3f} bits a token; ours ends at {loss:.3f}"
        yield cost(measure, setting, seconds if loss <= goal else math.inf, their_seconds)
    _publish(trainer, task, FAST_MODEL)
    yield rate(
        "bleu_fast",
        "small, mean BLEU at those times",
        *(_mean_bleu(plan, own, threads) for own in (FAST_MODEL, THEIR_MODEL)),
    )


def decode(threads: int) -> Iterator[Result]:
    """Beam 5 in float32, de-en, with the model that fairseq trained in `time_to_loss`."""
    plan, model = plan_of("small"), Model(needs(THEIR_MODEL), threads=threads)
    lines = [row["de"] for row in read_reserve(plan.layout) if "de" in row][:5000]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        theirs, their_seconds = fairseq_peer.generate(
            FAIRSEQ, task_of(plan), CHECKPOINT, model, lines, "de-en", folder, threads
        )
        translator, sentences = Translator(model.folder, "de", "en", threads), model.ids(lines, "de")
        began = time.perf_counter()
        found = translator.search(sentences, 5, 1.0)
        search = time.perf_counter() - began
        write_lines(folder / "raw", lines)
        began = time.perf_counter()
        run([*INTERLINGUA, "translate", THEIR_MODEL, folder / "raw", "--from=de", "--to=en", f"--threads={threads}"])
        command = time.perf_counter() - began
    same = fmean(model.pipeline("en").subwords.decode(ids) == line for ids, line in zip(found, theirs, strict=True))
    yield cost("decode", f"{len(lines)} lines, seconds of search, {same:.1%} the same", search, their_seconds["search"])
    yield cost(
        "decode", f"{len(lines)} lines, seconds of the command; only ours tokenises", command, their_seconds["command"]
    )
