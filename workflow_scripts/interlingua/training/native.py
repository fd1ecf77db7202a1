"""The PyTorch engine: builds the system and its trainer, and runs the loop on a stored state."""

import logging

import torch

from interlingua.job import Job
from interlingua.model.system import System
from interlingua.training.allocation import Allocation
from interlingua.training.hardware import choose_hardware
from interlingua.training.loop import Loop
from interlingua.training.state import State
from interlingua.training.task import Task
from interlingua.training.update import Trainer

log = logging.getLogger(__name__)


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


def advance(task: Task, state: State, job: Job, device: str, allocation: Allocation) -> bool:
    """True when the training is finished; False when it saved because the job's time is up."""
    return Loop(build_trainer(task, job, device), task, state, job.compute).run(allocation)
