"""What the torch and fairseq engines share: validation, the stopping rule and the choice of checkpoints."""

import math

from interlingua.errors import UserError
from interlingua.job import Job
from interlingua.training import stopping
from interlingua.training.loop import Engine
from interlingua.training.monitor import log_losses
from interlingua.training.state import State, saving
from interlingua.training.statistics import losses_in_bits
from interlingua.training.task import Task
from interlingua.training.update import Trainer


class ValidatedEngine(Engine):
    def __init__(self, task: Task, state: State, job: Job, device: str) -> None:
        super().__init__(state)
        self.task, self.job, self.device = task, job, device
        self.recipe, self.rule = task.variant.training, task.variant.stopping

    def validation_is_due(self) -> bool:
        update, history = self.progress.update, self.progress.history
        return stopping.is_due(update, self.recipe, self.rule) and not (history and history[-1]["update"] == update)

    def is_finished(self) -> bool:
        return stopping.is_finished(stopping.seen_under(self.progress.history, self.recipe, self.rule), self.rule)

    def validate_with(self, trainer: Trainer) -> None:
        """Add a validation to the history, and store the weights if they could become the model or are a snapshot."""
        task, progress, update = self.task, self.progress, self.progress.update
        measured = losses_in_bits(trainer.measure(task.valid_batches), trainer.directions, self.recipe)
        if not math.isfinite(measured["summed"]):
            raise UserError(f"update {update}: the validation loss is not finite, so nothing was saved")
        log_losses(f"validation at update {update}", measured)
        progress.history.append({"update": update, "seconds": progress.seconds, **measured})
        if trainer.hardware.rank:
            return
        if update in stopping.worth_keeping(progress.history, self.recipe, self.rule):
            self.state.save_checkpoint(update, trainer.weights.arrays())
        if self.job.compute.snapshots and stopping.is_snapshot(update, self.recipe):
            halved = {name: weight.astype("float16") for name, weight in trainer.weights.arrays().items()}
            with saving(self.state.snapshot(update)):
                task.write_snapshot(self.state.snapshot(update), halved, update)

    def drop_checkpoints(self) -> None:
        """Only after a save, so that the saved state never names a checkpoint that is not on disk."""
        self.state.keep_checkpoints(stopping.worth_keeping(self.progress.history, self.recipe, self.rule))
