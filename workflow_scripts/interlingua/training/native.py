"""The PyTorch engine: builds the system and its trainer, and runs the loop on a stored state."""

import logging

import numpy as np
import torch

from interlingua.job import Job
from interlingua.model.system import System
from interlingua.training import stopping
from interlingua.training.allocation import Allocation
from interlingua.training.hardware import choose_hardware
from interlingua.training.loop import Loop
from interlingua.training.state import State
from interlingua.training.task import Task
from interlingua.training.update import Trainer

log = logging.getLogger(__name__)

Outcome = tuple[dict[str, np.ndarray], dict[str, object]]  # weights, and how they came about


def build_system(task: Task) -> System:
    torch.manual_seed(task.seed)
    system = System(task.settings.model, task.vocabularies)
    if task.base:
        inherited = task.base.weights("")
        for name, parameter in system.named_parameters():
            if name in inherited:
                parameter.requires_grad_(False).copy_(torch.from_numpy(inherited[name]))
    return system


def build_trainer(task: Task, job: Job, device: str) -> Trainer:
    system = build_system(task)
    parameters = sum(parameter.numel() for parameter in system.parameters())
    log.info("%s parameters", f"{parameters:,}")
    hardware = choose_hardware(job.compute, torch.device(device), task.settings.model, parameters)
    return Trainer(system, task.settings.training, task.directions, hardware, task.seed)


def run(task: Task, state: State, job: Job, device: str, allocation: Allocation) -> Outcome | None:
    """Only the first of several processes gets the outcome."""
    recipe, rule = task.settings.training, task.settings.stopping
    progress = state.progress()
    seen = stopping.seen_under(progress.history, recipe, rule)
    chosen = stopping.best_updates(seen, rule.choose_by, recipe.average)
    finished = stopping.is_finished(seen, rule)
    if not all(state.checkpoint(update).exists() for update in chosen) or (not finished and progress.update > rule.max_updates):
        log.info("the stored state is past this stopping rule's end, so it is left as it is and a new one begins")
        return run(task, state.branch(rule), job, device, allocation)
    if not finished:
        loop = Loop(build_trainer(task, job, device), task.bitexts(), task.valid_batches(), state, rule)
        if not loop.run(allocation, 60 * job.compute.save_every_minutes):
            allocation.requeue(loop.leader)
        return run(task, state, job, device, allocation) if loop.leader else None
    log.info("finished after %s updates; the model is that of update %s", seen[-1]["update"], chosen)
    return state.averaged(chosen), {"chosen_updates": chosen, "history": seen, "sittings": progress.sittings}
