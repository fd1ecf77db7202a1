"""The fairseq engine. It advances by one run of `fairseq-train`, up to the next validation or timed save.

Validation, patience and the choice of checkpoints stay ours, so both engines stop by one rule.
fairseq itself forgets its patience when it resumes, and overwrites its last checkpoint in place.
"""

import subprocess
import tempfile
from pathlib import Path

import torch

from interlingua.errors import UserError
from interlingua.files import atomic
from interlingua.job import Job
from interlingua.training import fairseq_bridge
from interlingua.training.allocation import Allocation
from interlingua.training.building import build_trainer
from interlingua.training.hardware import choose_dtype
from interlingua.training.sampling import batches_per_update, shares
from interlingua.training.state import State
from interlingua.training.task import Task
from interlingua.training.validation import ValidatedEngine

START_UP_SECONDS = 60


class FairseqEngine(ValidatedEngine):
    saves_each_advance = True

    def __init__(self, task: Task, state: State, job: Job, device: str) -> None:
        super().__init__(task, state, job, device)
        self._gpus = job.gpus or int(device != "cpu")
        if self.recipe.batches_per_pair % max(1, self._gpus):
            raise UserError(f"engine fairseq: training.batches_per_pair must be a multiple of the {self._gpus} GPUs")
        # fairseq has no bfloat16 on GPUs, so cards that have it get float16 too.
        dtype = choose_dtype(job.compute.precision, torch.device(device))
        self._fp16 = dtype == torch.float16 or (self._gpus > 0 and dtype != torch.float32)
        bitexts, recipe = task.bitexts(), self.recipe
        if len(set(shares(bitexts, recipe.sampling))) > 1:
            raise UserError(
                "engine fairseq gives unequal corpora as many batches; to accept that, set training.sampling: equal"
            )
        if batches_per_update(recipe, len(bitexts)) < recipe.batches_per_pair * len(bitexts):
            raise UserError("engine fairseq takes every pair in every update; set training.pairs_per_update: all")

    @property
    def _checkpoint(self) -> Path:
        return self.state.folder / "fairseq" / f"{self.progress.update}.pt"

    def hardware(self) -> dict[str, object]:
        processes, threads = max(1, self._gpus), self.job.threads
        precision = "float16" if self._fp16 else "float32"
        return dict(device=self.device, processes=processes, threads=threads, precision=precision, torch="fairseq's")

    def advance(self, allocation: Allocation, slowest: float) -> bool:
        job, update, every = self.job, self.progress.update, self.recipe.validate_every
        trained_seconds = fairseq_bridge.read_checkpoint(self._checkpoint)[2] if update else 0.0
        seconds = max(1, min(60 * job.compute.save_every_minutes, allocation.seconds_left() / 2))
        self.state.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=self.state.folder) as folder:
            command = [
                *(job.compute.fairseq_python, "-m", "fairseq_cli.train"),
                *fairseq_bridge.training_options(self.task, Path(folder), self._gpus, self._fp16),
                f"--save-dir={folder}",
                f"--restore-file={self._checkpoint}",
                f"--max-update={min(self.rule.max_updates, (update // every + 1) * every)}",
                f"--stop-time-hours={(trained_seconds + seconds) / 3600}",
            ]
            if code := subprocess.run(command, env=fairseq_bridge.environment(job.threads), check=False).returncode:
                raise UserError(f"fairseq-train ended with status {code}; the last saved state is whole")
            written = Path(folder, "checkpoint_last.pt")
            self.progress.update = fairseq_bridge.read_checkpoint(written)[1]
            with atomic(self._checkpoint) as partial:
                written.rename(partial)
        return allocation.is_ending(START_UP_SECONDS)

    def validate(self) -> None:
        trainer = build_trainer(self.task, self.job, self.device)
        trainer.weights.restore(
            fairseq_bridge.our_names(fairseq_bridge.read_checkpoint(self._checkpoint)[0], self.task)
        )
        self.validate_with(trainer)
        del trainer
        torch.cuda.empty_cache()

    def save(self) -> None:
        self.save_state({})
        self.writer.wait()
        for path in self._checkpoint.parent.glob("*.pt"):
            if path != self._checkpoint:
                path.unlink()
