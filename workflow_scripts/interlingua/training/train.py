"""A training job: find its stored state, go on until it is finished, and publish the model."""

import logging
import os
import time
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import torch

from interlingua import provenance
from interlingua.config import Stopping, Variant, validate
from interlingua.errors import UserError
from interlingua.files import fingerprint, write_json
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.model.folder import ModelFolder
from interlingua.training import stopping
from interlingua.training.allocation import Allocation
from interlingua.training.engines import ENGINES
from interlingua.training.loop import run_loop
from interlingua.training.processes import check_same_start, leader_says, locked, process_group, start_processes
from interlingua.training.publishing import publish
from interlingua.training.state import State
from interlingua.training.steps import Train
from interlingua.training.stored import Request, Stored, states_in
from interlingua.training.task import Task

log = logging.getLogger(__name__)


def train(step: Train, layout: Layout, job: Job) -> None:
    if step.engine != "torch" and job.nodes > 1:
        raise UserError(
            f"engine {step.engine} trains on one node, not {job.nodes}; set `nodes: 1`, or use engine torch"
        )
    device = start_processes(job) if step.engine == "torch" else job.device(take_idle_gpu=True)
    torch.set_num_threads(max(1, job.threads // int(os.environ.get("LOCAL_WORLD_SIZE", 1))))

    variant, request = step.definition, job.request
    base = ModelFolder(step.base_model) if step.base_model else None
    task = Task(layout.using(step.vocabulary), variant, step.directions, step.seed, base, step.data)
    record: dict[str, Any] = {
        **step.model_dump(mode="json", include={"variant", "seed", "engine", "directions", "data"}),
        **variant.model_dump(),
        "code": request.code,
        "inputs": task.inputs,
        "origin": request.origin,
    }
    stored = request.choose(
        step.stored(layout), lambda one: step.has_settings_of(one) and one.record["inputs"] == task.inputs
    )
    if stored and any(validation["translation"] < 0 for validation in _history(stored)):
        raise UserError(
            f"{stored.folder} has diverged, which release 0.1 took for a loss below zero; lower its learning rate"
        )
    if stored and stored.published and validate(Stopping, stored.record["stopping"]) == variant.stopping:
        ModelFolder(stored.folder).verify()
        log.info("found the finished model in %s", stored.folder)
        return
    if not stored and request.policy == "keep":
        stored = _of_unknown_origin(step, layout, request)
    if stored and not stored.published:
        state = State(stored.folder)
        record |= {key: stored.record[key] for key in ("code", "inputs")}
    else:
        name = fingerprint([step.course(), task.inputs, request.code])
        state = State(step.states(layout) / name)
    finished, allocation = state.finished(variant.stopping), Allocation()
    if stored and record["inputs"] != task.inputs and not (finished.exists() and stored.comes_from(request.origin)):
        raise UserError(
            f"{state.folder} cannot be kept, as the prepared data that it began with is gone. Put back the corpora "
            "and test sets that it had, or train again with --config on_code_change=retrain"
        )

    with process_group(device) as leader, locked(state, leader, allocation):
        if leader:
            state.remove_leftovers()
            asked = {"asked": time.time(), "finished": str(finished.relative_to(state.folder))}
            write_json(state.description, record | asked)
        if leader_says(finished.exists()):
            log.info("found the finished model in %s", finished)
        else:
            task.hold_inputs(leader)
            source = _state_for_rule(state, variant)
            if not leader_says(_is_finished(source, variant)):
                engine = resolve_name(ENGINES[step.engine].code[0])(task, source, job, device)
                check_same_start(engine.progress.update)
                if not run_loop(engine, job.compute, allocation):
                    allocation.requeue(leader)
            if leader:
                _write_finished(task, source, finished, record)
        if leader:
            job.check_settings()
            publish(finished, layout.model(step.variant, step.seed), layout)


def _history(stored: Stored) -> list[stopping.Validation]:
    return stored.record["history"] if stored.published else State(stored.folder).progress().history


def _of_unknown_origin(step: Train, layout: Layout, request: Request) -> Stored | None:
    """A state of release 0.1 with these settings. It does not say whether its corpora were these too."""
    unknown = (one for one in states_in(step.states(layout)) if one.comes_from(request.origin) is None)
    candidates = (one for one in unknown if one.has_begun and one.name not in request.answers.given_up)
    return next(filter(step.has_settings_of, candidates), None)


def _course(state: State, variant: Variant) -> tuple[list[stopping.Validation], list[int]]:
    """The validations under the stopping rule, and the updates whose checkpoints make the model."""
    seen = stopping.seen_under(state.progress().history, variant.training, variant.stopping)
    return seen, stopping.best_updates(seen, variant.stopping.choose_by, variant.training.average)


def _is_finished(state: State, variant: Variant) -> bool:
    return stopping.is_finished(_course(state, variant)[0], variant.stopping)


def _state_for_rule(state: State, variant: Variant) -> State:
    overshot = state.progress().update > variant.stopping.max_updates and not _is_finished(state, variant)
    if overshot or not all(state.checkpoint(update).exists() for update in _course(state, variant)[1]):
        log.info("the stored state is past this stopping rule's end, so it is left as it is and another is used")
        return state.branch(variant.stopping)
    return state


def _write_finished(task: Task, state: State, folder: Path, record: dict[str, Any]) -> None:
    seen, chosen = _course(state, task.variant)
    log.info("finished after %s updates; the model is from update %s", seen[-1]["update"], chosen)
    course = {"chosen_updates": chosen, "history": seen, "sittings": state.progress().jobs}
    snapshots = {
        validation["update"]: task.layout.relative(path)
        for validation in seen
        if (path := state.snapshot(validation["update"])).exists()
    }
    training = {**record, **course, "snapshots": snapshots, "software": provenance.software()}
    task.write_model(folder, state.averaged(chosen), training)
