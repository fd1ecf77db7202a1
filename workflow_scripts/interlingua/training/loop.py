"""The training loop: restore, then update, validate and save until the stopping rule ends it."""

import logging
import math
import time
from concurrent.futures import ThreadPoolExecutor

import torch

from interlingua import provenance
from interlingua.config import Compute
from interlingua.errors import UserError
from interlingua.training import freezing, stopping
from interlingua.training.allocation import Allocation
from interlingua.training.batches import update_batches
from interlingua.training.monitor import Monitor, log_losses, losses
from interlingua.training.passes import Pass
from interlingua.training.state import Progress, State, saving
from interlingua.training.task import Task
from interlingua.training.update import Trainer

log = logging.getLogger(__name__)


class Loop:
    def __init__(self, trainer: Trainer, task: Task, state: State, compute: Compute) -> None:
        self.trainer, self.task, self.state, self.compute = trainer, task, state, compute
        self.bitexts, self.rule = task.bitexts(), task.settings.stopping
        self.recipe, self.leader = trainer.recipe, trainer.hardware.rank == 0
        self.monitor = Monitor(state.status, trainer.directions, self.recipe, self.rule)
        self._inherited = [
            lang for lang, own in trainer.system.languages.items() if not next(own.parameters()).requires_grad
        ]
        self.progress = state.progress()
        if self.progress.update:
            trainer.weights.restore(state.tensors())
            log.info("resuming after update %s", self.progress.update)
        self._started = self._saved = time.monotonic()
        self.progress.sittings.append(self._sitting())

    def run(self, allocation: Allocation) -> bool:
        """True when the training is finished; False when it saved because the job's time is up."""
        progress, out_of_time, slowest = self.progress, False, 0.0
        with ThreadPoolExecutor(1) as prefetcher:
            upcoming = None
            while True:
                began = time.monotonic()
                if self._validation_is_due():
                    self._validate()
                    upcoming = None  # an adaptive schedule may have changed
                if stopping.is_finished(stopping.seen_under(progress.history, self.recipe, self.rule), self.rule):
                    return True
                if out_of_time or time.monotonic() - self._saved >= 60 * self.compute.save_every_minutes:
                    self._save()
                    allocation.refresh()
                if out_of_time:
                    return False

                update = progress.update + 1
                passes = (upcoming or prefetcher.submit(self._passes, update)).result()
                upcoming = prefetcher.submit(self._passes, update + 1)
                statistics, out_of_time = self.trainer.update(passes, update, allocation.is_ending(slowest))
                progress.update = update
                if self.leader:
                    self.monitor.updated(progress, statistics)
                slowest = max(slowest, time.monotonic() - began)

    def _passes(self, update: int) -> list[Pass]:
        schedule = freezing.schedule(self.recipe, self.trainer.directions, self.progress.history, self._inherited)
        return self.trainer.prepare(update_batches(self.bitexts, update, self.recipe.batches_per_pair), schedule)

    def _validation_is_due(self) -> bool:
        update, history = self.progress.update, self.progress.history
        return stopping.is_due(update, self.recipe, self.rule) and not (history and history[-1]["update"] == update)

    def _validate(self) -> None:
        self._clock()
        if self.leader:
            self.monitor.report(self.progress)
        validate(self.trainer, self.task, self.state, self.progress, self.compute)
        # In this order, the saved state never names a checkpoint that is not on disk.
        self._save()
        if self.leader:
            self.state.keep_checkpoints(stopping.worth_keeping(self.progress.history, self.recipe, self.rule))

    def _save(self) -> None:
        self._clock()
        if self.leader and self.progress.update:
            self.state.save(self.trainer.weights.state(), self.progress)
        self._saved = time.monotonic()

    def _clock(self) -> None:
        self.progress.sittings[-1]["seconds"] = round(time.monotonic() - self._started, 2)

    def _sitting(self) -> dict[str, object]:
        hardware = self.trainer.hardware
        sitting = {
            "from_update": self.progress.update,
            "device": torch.cuda.get_device_name(hardware.device) if hardware.device.type == "cuda" else "cpu",
            "processes": hardware.processes,
            "threads": torch.get_num_threads(),
            "precision": str(hardware.dtype).removeprefix("torch."),
            "pass_tokens": hardware.pass_tokens,
            "torch": str(torch.__version__),
        }
        log.info(", ".join(f"{key} {value}" for key, value in sitting.items()))
        return {**sitting, **provenance.machine(), "seconds": 0.0}


def validate(trainer: Trainer, task: Task, state: State, progress: Progress, compute: Compute) -> None:
    """Add a validation to the history, and store the weights if they could become the model or are a snapshot."""
    measured = losses(trainer.measure(task.valid_batches()), trainer.directions, trainer.recipe)
    if not math.isfinite(measured["summed"]):
        raise UserError(f"update {progress.update}: the validation loss is not finite, so nothing was saved")
    progress.history.append({"update": progress.update, "seconds": progress.seconds, **measured})
    log_losses(f"validation at update {progress.update}", measured)
    if trainer.hardware.rank:
        return
    if progress.update in stopping.worth_keeping(progress.history, trainer.recipe, task.settings.stopping):
        state.save_checkpoint(progress.update, trainer.weights.arrays())
    if compute.snapshots and stopping.is_snapshot(progress.update, trainer.recipe):
        halved = {name: weight.astype("float16") for name, weight in trainer.weights.arrays().items()}
        with saving(state.snapshot(progress.update)):
            task.write_model(state.snapshot(progress.update), halved, {"update": progress.update})
