"""The fairseq engine. `fairseq-train` runs in legs, from one validation or timed save to the next.

Validation, patience and the choice of checkpoints stay ours, so both engines stop by one rule.
fairseq itself forgets its patience when it resumes, and overwrites its last checkpoint in place.
"""

import logging
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

from interlingua import provenance
from interlingua.errors import UserError
from interlingua.files import atomic
from interlingua.job import Job
from interlingua.training import fairseq_bridge, stopping
from interlingua.training.allocation import Allocation
from interlingua.training.loop import validate
from interlingua.training.native import build_trainer
from interlingua.training.state import Progress, State
from interlingua.training.task import Task

log = logging.getLogger(__name__)


def advance(task: Task, state: State, job: Job, device: str, allocation: Allocation) -> bool:
    """True when the training is finished; False when it saved because the job's time is up."""
    recipe, rule, progress = task.settings.training, task.settings.stopping, state.progress()
    gpus = job.gpus or int(device != "cpu")
    if recipe.batches_per_pair % max(1, gpus):
        raise UserError(f"engine fairseq: training.batches_per_pair must be a multiple of the {gpus} GPUs")
    sitting = {
        "device": device,
        "processes": max(1, gpus),
        "threads": job.threads,
        "precision": "float32",
        "torch": "fairseq's",
    }
    progress.sittings.append({"from_update": progress.update, **sitting, **provenance.machine(), "seconds": 0.0})
    started, trained_seconds = time.monotonic(), 0.0
    if progress.update:
        trained_seconds = fairseq_bridge.read_checkpoint(_checkpoint(state, progress.update))[2]

    while not stopping.is_finished(stopping.seen_under(progress.history, recipe, rule), rule):
        if progress.sittings[-1]["seconds"] and allocation.is_ending(60):
            return False
        seconds = max(1, min(60 * job.compute.save_every_minutes, allocation.seconds_left() / 2))
        until = min(rule.max_updates, (progress.update // recipe.validate_every + 1) * recipe.validate_every)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=state.folder) as folder:
            options = [
                *fairseq_bridge.training_options(task, Path(folder), gpus),
                f"--save-dir={folder}",
                f"--restore-file={_checkpoint(state, progress.update)}",
                f"--max-update={until}",
                f"--stop-time-hours={(trained_seconds + seconds) / 3600}",
            ]
            _run_fairseq(job, options)
            written = Path(folder, "checkpoint_last.pt")
            weights, progress.update, trained_seconds = fairseq_bridge.read_checkpoint(written)
            with atomic(_checkpoint(state, progress.update)) as partial:
                written.rename(partial)
        progress.sittings[-1]["seconds"] = round(time.monotonic() - started, 2)
        _keep(task, state, job, device, progress, fairseq_bridge.our_names(weights, task))
    return True


def _checkpoint(state: State, update: int) -> Path:
    return state.folder / "fairseq" / f"{update}.pt"


def _run_fairseq(job: Job, options: list[str]) -> None:
    command = [job.compute.fairseq_python, "-m", "fairseq_cli.train", *options]
    if code := subprocess.run(command, env=fairseq_bridge.environment(job.threads), check=False).returncode:
        raise UserError(f"fairseq-train ended with status {code}; the last saved state is whole")


def _keep(task: Task, state: State, job: Job, device: str, progress: Progress, weights: dict[str, np.ndarray]) -> None:
    recipe, rule = task.settings.training, task.settings.stopping
    if stopping.is_due(progress.update, recipe, rule):
        trainer = build_trainer(task, job, device)
        trainer.weights.restore(weights)
        validate(trainer, task, state, progress, job.compute)
        del trainer
        torch.cuda.empty_cache()
    state.save({}, progress)
    state.keep_checkpoints(stopping.worth_keeping(progress.history, recipe, rule))
    for path in _checkpoint(state, 0).parent.glob("*.pt"):
        if path != _checkpoint(state, progress.update):
            path.unlink()
