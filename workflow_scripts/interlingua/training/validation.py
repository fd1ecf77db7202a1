"""What the torch and fairseq engines share: validation, the stopping rule and the choice of checkpoints."""

import math
from collections.abc import Mapping
from copy import deepcopy
from functools import cached_property

import numpy as np

from interlingua.errors import UserError
from interlingua.job import Job
from interlingua.training import stopping
from interlingua.training.batches import update_batches
from interlingua.training.building import untrained_on_cpu
from interlingua.training.curves import Curves
from interlingua.training.loop import Engine
from interlingua.training.monitor import log_losses
from interlingua.training.state import State, saving
from interlingua.training.statistics import losses_in_bits
from interlingua.training.task import Task
from interlingua.training.update import Trainer

# A loss that comes back to twice its best, and by this much, is no noise.
RELAPSE_FACTOR, RELAPSE_BITS = 2, 2


class ValidatedEngine(Engine):
    def __init__(self, task: Task, state: State, job: Job, device: str) -> None:
        super().__init__(state)
        self.task, self.job, self.device = task, job, device
        self.recipe, self.rule = task.variant.training, task.variant.stopping
        self._resumed_after = self.progress.update

    @cached_property
    def curves(self) -> Curves:
        """Only the leader asks for it."""
        return Curves(self.state.curves, self._resumed_after)

    def validation_is_due(self) -> bool:
        update, history = self.progress.update, self.progress.history
        return stopping.is_due(update, self.recipe, self.rule) and not (history and history[-1]["update"] == update)

    def is_finished(self) -> bool:
        return stopping.is_finished(stopping.seen_under(self.progress.history, self.recipe, self.rule), self.rule)

    def validate_with(self, trainer: Trainer) -> None:
        """Add a validation to the history, and store the weights if they could become the model or are a snapshot."""
        task, progress, update = self.task, self.progress, self.progress.update
        measured = losses_in_bits(trainer.measure(task.data.valid_batches), trainer.directions, self.recipe)
        if not math.isfinite(measured["summed"]):
            raise UserError(f"update {update}: the validation loss is not finite, so nothing was saved")
        log_losses(f"validation at update {update}", measured)
        self._refuse_divergence(trainer, measured["translation"])
        if self.recipe.self_training and update <= self.recipe.self_training_start:
            measured[stopping.TOO_EARLY] = True
        progress.history.append({"update": update, "seconds": progress.seconds, **measured})
        if trainer.hardware.rank:
            return
        self.curves.add("valid", update, measured)
        if update in stopping.worth_keeping(progress.history, self.recipe, self.rule):
            self.writer.start(self.state.save_checkpoint, update, trainer.weights.arrays())
        if self.job.compute.snapshots and stopping.is_snapshot(update, self.recipe):
            self.writer.start(self._write_snapshot, update, trainer.weights.arrays())

    def _write_snapshot(self, update: int, weights: Mapping[str, np.ndarray]) -> None:
        halved = {name: weight.astype("float16") for name, weight in weights.items()}
        with saving(self.state.snapshot(update)):
            self.task.write_snapshot(self.state.snapshot(update), halved, update)

    def _refuse_divergence(self, trainer: Trainer, loss: float) -> None:
        """Overfitting raises the validation loss too, so a training has diverged only if its own data says so."""
        task, best = self.task, min((own["translation"] for own in self.progress.history), default=math.inf)
        guessing = math.log2(max(task.vocabularies.values()))
        relapse = max(RELAPSE_FACTOR * best, best + RELAPSE_BITS)
        if loss <= min(guessing, relapse):
            return
        batches = update_batches(task.bitexts(), 1, 1)

        def on_training_data(own: Trainer) -> float:
            return float(losses_in_bits(own.measure(batches), own.directions, self.recipe)["translation"])

        now = min(loss, on_training_data(trainer))
        if now > relapse:
            worse = f"far above its best of {best:.2f}"
        elif now > guessing and now > on_training_data(untrained_on_cpu(task, trainer.hardware)):
            worse = f"worse than before any training, and than the {guessing:.2f} of guessing"
        else:
            return
        raise UserError(
            f"update {self.progress.update}: the training has diverged, and no model is published. Its validation "
            f"loss is {loss:.2f} bits a token, {worse}. Lower training.learning_rate, lengthen the warm-up or set "
            "training.clip_norm" + "; or, to take the best model so far, lower stopping.max_updates" * (best < guessing)
        )

    def save_state(self, tensors: Mapping[str, np.ndarray]) -> None:
        """Checkpoints go only after it, so that the saved state never names one that is not on disk."""
        kept = stopping.worth_keeping(self.progress.history, self.recipe, self.rule)
        self.writer.start(self.state.save, tensors, deepcopy(self.progress))
        self.writer.start(self.state.keep_checkpoints, kept)
