"""Running one step from its settings file, and recording what it read and used."""

import importlib
import inspect
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from interlingua import provenance
from interlingua.config import Compute
from interlingua.errors import UserError
from interlingua.files import read_json, read_lines, sha256, write_json
from interlingua.job import Job, log_to_stderr
from interlingua.layout import Layout
from interlingua.workflow import training_code
from interlingua.workflow.steps import STEPS

RUN_VARIABLE = "INTERLINGUA_RUN"  # the path of the record of the Snakemake run that a job belongs to


def run_step(path: Path, wildcards: Mapping[str, str], threads: int, gpus: int, compute: Compute) -> None:
    started, settings = time.monotonic(), read_json(path)
    step, layout = settings["step"], Layout(Path(settings["results"]))
    log_to_stderr()

    def check_settings() -> None:
        if read_json(path) != settings:
            raise UserError(f"{path} changed while this job ran, so its result is out of date; run snakemake again")

    inputs = {file: _describe(Path(file), rows) for file, rows in settings["rows"].items()}
    values = {**settings["arguments"], **wildcards, "code": settings["code"]}
    if step == "train":  # a job may start, or be requeued, days after its code was checked
        training_code.decide(layout, values["engine"], "ask")
    function = getattr(importlib.import_module(f"interlingua.{STEPS[step][0]}"), step)
    given: dict[str, Any] = {"layout": layout, "job": Job(threads, gpus, compute, check_settings)}
    names, hints = inspect.signature(function).parameters, get_type_hints(function)
    if missing := [name for name in names if name not in values | given]:
        raise UserError(f"{step} also needs {' '.join(f'{name}=...' for name in missing)}")
    function(**{name: given.get(name) or TypeAdapter(hints[name]).validate_python(values[name]) for name in names})
    check_settings()

    if os.environ.get("RANK", "0") == "0":
        record = {
            "run": os.environ.get(RUN_VARIABLE),
            "settings": settings,
            "inputs": inputs,
            "seconds": round(time.monotonic() - started, 2),
            "threads": threads,
            "gpus": gpus,
            "machine": provenance.machine(),
        }
        write_json(layout.record(".".join([path.stem, *wildcards.values()])), record)


def _describe(path: Path, expected_rows: int | None) -> dict[str, object]:
    rows = sum(1 for _ in read_lines(path))
    if expected_rows not in (None, rows):
        raise UserError(
            f"{path} has {rows:,} lines, not the {expected_rows:,} that `rows` in the config declares; "
            "it is incomplete or another version"
        )
    return {"rows": rows, "sha256": sha256(path)}
