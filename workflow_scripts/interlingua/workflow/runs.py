"""The record of one Snakemake run. Its queued jobs read their config from it, not from config.yaml."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_args

from interlingua import provenance
from interlingua.config import Application, Config, validate
from interlingua.errors import UserError
from interlingua.files import read_json, write_json
from interlingua.workflow import training_code
from interlingua.workflow.plan import Plan
from interlingua.workflow.runner import RUN_VARIABLE


def resolve_config(values: Mapping[str, Any], in_job: bool, arguments: Collection[str]) -> Config:
    """An application joins the evaluations when it is among the command's `arguments`, or has scores on disk."""
    if in_job and RUN_VARIABLE in os.environ:
        return validate(Config, read_json(Path(os.environ[RUN_VARIABLE]))["config"])
    config = validate(Config, values)
    root = Plan(config).layout.root
    joining = [
        name
        for name in get_args(Application)
        if name not in config.evaluations and (name in arguments or any(root.glob(f"scores/*/seed*/{name}.json")))
    ]
    return config.model_copy(update={"evaluations": [*config.evaluations, *joining]})


def begin_run(plan: Plan) -> None:
    layout, config, now = plan.layout, plan.config, datetime.now(UTC)
    path = layout.runs / f"{now:%Y%m%d-%H%M%S}-{os.getpid()}.json"
    record = {"started": now.isoformat(), "config": config.model_dump(mode="json")}
    write_json(path, {**record, "software": provenance.software(), "machine": provenance.machine()})
    os.environ[RUN_VARIABLE] = str(path)
    remember_training_code(plan)


def remember_training_code(plan: Plan) -> None:
    layout, config = plan.layout, plan.config
    with suppress(UserError):  # undecided, which stops only runs that involve a training
        code = training_code.decide(layout, config.engine, config.on_code_change)
        training_code.remember(layout, config.engine, code)


def end_run(plan: Plan, succeeded: bool) -> None:
    if RUN_VARIABLE not in os.environ:
        return
    path = Path(os.environ[RUN_VARIABLE])
    record = read_json(path)
    jobs = [read_json(file) for file in sorted(plan.layout.record("*").parent.glob("[!.]*.json"))]
    record |= {
        "succeeded": succeeded,
        "seconds": round((datetime.now(UTC) - datetime.fromisoformat(record["started"])).total_seconds(), 1),
        "inputs": {file: facts for job in jobs for file, facts in job.get("inputs", {}).items()},
    }
    with suppress(OSError):  # a full disk is the job's error to report
        write_json(path, record)
