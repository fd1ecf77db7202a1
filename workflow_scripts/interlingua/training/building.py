"""A task's system and trainer, before the first update."""

import logging

import torch

from interlingua.job import Job
from interlingua.model.system import System
from interlingua.training.hardware import CPU_PASS_TOKENS, Hardware, choose_hardware
from interlingua.training.task import Task
from interlingua.training.update import Trainer

log = logging.getLogger(__name__)


def build_system(task: Task) -> System:
    torch.manual_seed(task.seed)
    system = System(task.shape, task.vocabularies)
    if task.base:
        inherited = task.base.weights("")
        for name, parameter in system.weights().items():
            if name in inherited:
                parameter.detach().copy_(torch.from_numpy(inherited[name]))
        for parameter in system.weights(task.frozen).values() if task.frozen else ():
            parameter.requires_grad_(False)
    return system


def untrained_on_cpu(task: Task, like: Hardware) -> Trainer:
    """To measure the model as it began, beside a trainer that may fill its GPU."""
    hardware = Hardware(torch.device("cpu"), torch.float32, CPU_PASS_TOKENS, rank=like.rank, processes=like.processes)
    return Trainer(build_system(task), task.variant.training, task.directions, hardware, task.seed)


def build_trainer(task: Task, job: Job, device: str) -> Trainer:
    system = build_system(task)
    parameters = sum(parameter.numel() for parameter in system.parameters())
    log.info("%s parameters", f"{parameters:,}")
    hardware = choose_hardware(job.compute, torch.device(device), task.shape, parameters)
    return Trainer(system, task.variant.training, task.directions, hardware, task.seed, task.frozen)
