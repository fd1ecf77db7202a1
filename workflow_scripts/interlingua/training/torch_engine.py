"""Our own engine: it advances by one update, and lays out the next one's batches meanwhile."""

from concurrent.futures import Future, ThreadPoolExecutor

from interlingua.job import Job
from interlingua.training import freezing
from interlingua.training.allocation import Allocation
from interlingua.training.batches import Batch
from interlingua.training.building import build_trainer
from interlingua.training.monitor import Monitor
from interlingua.training.passes import Pass, Schedule
from interlingua.training.self_training import translate_third_sides
from interlingua.training.state import State
from interlingua.training.task import Task
from interlingua.training.updates import Updates
from interlingua.training.validation import ValidatedEngine


class TorchEngine(ValidatedEngine):
    def __init__(self, task: Task, state: State, job: Job, device: str) -> None:
        super().__init__(task, state, job, device)
        self.trainer = trainer = build_trainer(task, job, device)
        self._updates, self._leader = Updates(task), trainer.hardware.rank == 0
        if self._leader:
            self._monitor = Monitor(state.status, task.directions, self.recipe, self.rule, self.curves)
            self._updates.log_shares()
        self._prefetcher = ThreadPoolExecutor(1)
        self._upcoming: Future[tuple[list[Batch], list[Pass] | None]] | None = None
        if self.progress.update:
            trainer.weights.restore(state.tensors())

    def hardware(self) -> dict[str, object]:
        return self.trainer.hardware.describe()

    def advance(self, allocation: Allocation, slowest: float) -> bool:
        update = self.progress.update + 1
        batches, passes = (self._upcoming or self._prefetcher.submit(self._prepare, update)).result()
        self._upcoming, trainer = self._prefetcher.submit(self._prepare, update + 1), self.trainer
        if passes is None:
            passes = trainer.lay_out(translate_third_sides(trainer.share_of(batches), trainer.system), self._schedule())
        trainer.weights.select(lang for batch in batches for lang in batch.languages)
        statistics, out_of_time = trainer.update(passes, update, allocation.is_ending(slowest))
        self.progress.update = update
        if self._leader:
            self._monitor.updated(self.progress, statistics)
        return out_of_time

    def _prepare(self, update: int) -> tuple[list[Batch], list[Pass] | None]:
        """Batches that the model has yet to translate must wait for its weights."""
        batches = self._updates.batches(update)
        waits = any(batch.to_translate for batch in batches)
        return batches, None if waits else self.trainer.prepare(batches, self._schedule())

    def _schedule(self) -> Schedule:
        return freezing.schedule(self.recipe, self.task.directions, self.progress.history)

    def validate(self) -> None:
        if self._leader:
            self._monitor.report(self.progress)
        self.validate_with(self.trainer)
        self._upcoming = None  # an adaptive schedule may have changed

    def save(self) -> None:
        if self._leader:
            self.save_state(self.trainer.weights.state())
