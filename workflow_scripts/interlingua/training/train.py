"""The training step. Its state outlives Snakemake's outputs; the model folder is published last."""

import importlib
import logging
import os
import shutil
import time
from pathlib import Path
from types import ModuleType

import torch

from interlingua import provenance
from interlingua.config import Variant
from interlingua.files import atomic, write_json
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.model.folder import ModelFolder
from interlingua.training import native, stopping
from interlingua.training.allocation import Allocation
from interlingua.training.processes import leader_says, locked, process_group, restart_under_torchrun
from interlingua.training.state import State
from interlingua.training.task import Task

log = logging.getLogger(__name__)


def train(
    layout: Layout,
    job: Job,
    variant: str,
    seed: int,
    settings: Variant,
    directions: list[str],
    engine: str,
    base_model: Path | None,
    code: str,
) -> None:
    device = job.device(take_idle_gpu=True)
    processes = job.gpus or job.compute.cpu_processes
    if engine == "torch" and processes > 1 and "RANK" not in os.environ:
        restart_under_torchrun(processes)
    torch.set_num_threads(max(1, job.threads // processes))

    task = Task(
        layout.using(settings.model.vocabulary),
        settings,
        directions,
        seed,
        ModelFolder(base_model) if base_model else None,
    )
    state = State(layout.state(variant, seed) / task.identity(engine, code))
    finished = state.finished(settings.stopping)
    allocation = Allocation()
    record = {
        "variant": variant,
        "seed": seed,
        "engine": engine,
        "code": code,
        **settings.model_dump(),
        "inputs": task.inputs,
    }
    with process_group(device) as leader, locked(state, leader, allocation):
        if leader:
            state.remove_leftovers()
            write_json(
                state.settings, {**record, "asked": time.time(), "finished": str(finished.relative_to(state.folder))}
            )
        if leader_says(finished.exists()):
            log.info("found the finished model in %s", finished)
        else:
            source = _state_for_rule(state, settings)
            done = leader_says(_is_finished(source, settings))
            if not (done or _engine(engine).advance(task, source, job, device, allocation)):
                allocation.requeue(leader)
            if leader:
                _write_finished(task, source, finished, record)
        if leader:
            ModelFolder(finished).verify()
            job.check_settings()
            with atomic(layout.model(variant, seed)) as partial:
                shutil.copytree(finished, partial, copy_function=shutil.copyfile)
                partial.touch()  # copytree carries over the folder's old date


def _engine(name: str) -> ModuleType:
    """fairseq's is loaded only on demand, so that its code is no part of other trainings' identity."""
    return importlib.import_module("interlingua.training.fairseq") if name == "fairseq" else native


def _course(state: State, settings: Variant) -> tuple[list[stopping.Validation], list[int]]:
    """The validations under the stopping rule, and the updates whose checkpoints make the model."""
    seen = stopping.seen_under(state.progress().history, settings.training, settings.stopping)
    return seen, stopping.best_updates(seen, settings.stopping.choose_by, settings.training.average)


def _is_finished(state: State, settings: Variant) -> bool:
    return stopping.is_finished(_course(state, settings)[0], settings.stopping)


def _state_for_rule(state: State, settings: Variant) -> State:
    overshot = state.progress().update > settings.stopping.max_updates and not _is_finished(state, settings)
    if overshot or not all(state.checkpoint(update).exists() for update in _course(state, settings)[1]):
        log.info("the stored state is past this stopping rule's end, so it is left as it is and another is used")
        return state.branch(settings.stopping)
    return state


def _write_finished(task: Task, state: State, folder: Path, record: dict[str, object]) -> None:
    seen, chosen = _course(state, task.settings)
    log.info("finished after %s updates; the model is from update %s", seen[-1]["update"], chosen)
    course = {"chosen_updates": chosen, "history": seen, "sittings": state.progress().sittings}
    snapshots = {
        validation["update"]: str(path.relative_to(task.layout.root))
        for validation in seen
        if (path := state.snapshot(validation["update"])).exists()
    }
    training = {**record, **course, "snapshots": snapshots, "software": provenance.software()}
    task.write_model(folder, state.averaged(chosen), training)
