"""Our own engine: it advances by one update, and lays out the next one's batches meanwhile."""

from concurrent.futures import Future, ThreadPoolExecutor

from interlingua.job import Job
from interlingua.training import freezing
from interlingua.training.allocation import Allocation
from interlingua.training.batches import update_batches
from interlingua.training.building import build_trainer
from interlingua.training.monitor import Monitor
from interlingua.training.passes import Pass
from interlingua.training.state import State
from interlingua.training.task import Task
from interlingua.training.validation import ValidatedEngine


class TorchEngine(ValidatedEngine):
    def __init__(self, task: Task, state: State, job: Job, device: str) -> None:
        super().__init__(task, state, job, device)
        self.trainer = trainer = build_trainer(task, job, device)
        self._bitexts, self._leader = task.bitexts(), trainer.hardware.rank == 0
        self._monitor = Monitor(state.status, task.directions, self.recipe, self.rule)
        self._inherited = [
            lang for lang, own in trainer.system.languages.items() if not next(own.parameters()).requires_grad
        ]
        self._prefetcher = ThreadPoolExecutor(1)
        self._upcoming: Future[list[Pass]] | None = None
        if self.progress.update:
            trainer.weights.restore(state.tensors())

    def hardware(self) -> dict[str, object]:
        return self.trainer.hardware.describe()

    def advance(self, allocation: Allocation, slowest: float) -> bool:
        update = self.progress.update + 1
        passes = (self._upcoming or self._prefetcher.submit(self._passes, update)).result()
        self._upcoming = self._prefetcher.submit(self._passes, update + 1)
        statistics, out_of_time = self.trainer.update(passes, update, allocation.is_ending(slowest))
        self.progress.update = update
        if self._leader:
            self._monitor.updated(self.progress, statistics)
        return out_of_time

    def _passes(self, update: int) -> list[Pass]:
        schedule = freezing.schedule(self.recipe, self.task.directions, self.progress.history, self._inherited)
        return self.trainer.prepare(update_batches(self._bitexts, update, self.recipe.batches_per_pair), schedule)

    def validate(self) -> None:
        if self._leader:
            self._monitor.report(self.progress)
        self.validate_with(self.trainer)
        self._upcoming = None  # an adaptive schedule may have changed

    def save(self) -> None:
        if self._leader:
            self.state.save(self.trainer.weights.state(), self.progress)
            self.drop_checkpoints()
