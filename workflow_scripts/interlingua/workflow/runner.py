"""Running one step from its settings file, and recording what it read and wrote."""

import logging
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from interlingua import provenance
from interlingua.errors import UserError
from interlingua.files import read_json, read_lines, write_json
from interlingua.job import Job, log_to_stderr
from interlingua.layout import Layout
from interlingua.release1.names import has_written
from interlingua.shelf import aside
from interlingua.training.stored import Answers, Request
from interlingua.workflow.code import code_fingerprint
from interlingua.workflow.digests import digest
from interlingua.workflow.lineage import (
    NOT_WRITTEN,
    Lineage,
    digests,
    file_key,
    file_of,
    read_lineage,
    withdraw_outputs,
    write_lineage,
)
from interlingua.workflow.step import Bundle, Step

log = logging.getLogger(__name__)

RUN_VARIABLE = "INTERLINGUA_RUN"  # the path of the record of the Snakemake run that a job belongs to
LATENCY_SECONDS = 60  # until a cluster's disk shows a file that another node wrote


@dataclass(frozen=True)
class JobFile:
    """All that a job reads of the config. It is fixed before the job is queued."""

    step: str
    settings: dict[str, Any]
    code: str
    forced: bool = False
    raw: dict[str, str | None] = field(default_factory=dict)  # each raw input's digest when the run began
    rows: dict[str, int | None] = field(default_factory=dict)  # and the lines that the config says it has
    origin: dict[str, Any] | None = None  # of a training
    policy: str = "ask"
    pieces: list[str] | None = None  # of a bundle, if only these were asked for

    @classmethod
    def read(cls, path: Path) -> "JobFile":
        try:
            return cls(**read_json(path))
        except TypeError:
            raise UserError(f"{path} is no job's settings file; `snakemake -p` prints each job's command") from None

    def write(self, path: Path) -> None:
        write_json(path, asdict(self))


def run_job(path: Path, job: Job) -> None:
    started, described, layout = time.monotonic(), JobFile.read(path), Layout(path.parent.parent)
    step: Step = resolve_name(described.step).model_validate(described.settings)
    in_run = RUN_VARIABLE in os.environ
    log_to_stderr()
    optional = set(step.optional_files(layout))
    _wait_for([path for path in step.inputs(layout) if path not in optional])
    before = digests(step.inputs(layout), layout)
    for key, planned in described.raw.items():
        if in_run and planned not in (None, before.get(key)):
            raise UserError(f"{file_of(key, layout)} has changed since this run began; run snakemake again")

    def check_settings() -> None:
        if JobFile.read(path).settings != described.settings or digests(step.inputs(layout), layout) != before:
            raise UserError(
                f"{path} or an input changed while this job ran, so its result is out of date; run snakemake again"
            )

    # A training may start, or be requeued, days after the code was looked at.
    code = described.code if in_run and not described.origin else code_fingerprint(*step.code())
    job = replace(job, check_settings=check_settings, request=_request(described, code, layout))
    if in_run and not described.forced and is_made(step, layout, code):
        log.info("its inputs came out as before, so its result stands")
        return
    inputs = {
        file: _describe(Path(file), rows, layout) for file, rows in described.rows.items() if Path(file).is_file()
    }
    if isinstance(step, Bundle):
        _make_pieces(step, layout, job, code, described.pieces, anew=described.forced or not in_run)
    else:
        make(step, layout, job, code)
    if _is_leader():
        record = {
            "run": os.environ.get(RUN_VARIABLE),
            "settings": described.settings,
            "inputs": inputs,
            "seconds": round(time.monotonic() - started, 2),
            "threads": job.threads,
            "gpus": job.gpus,
            "machine": provenance.machine(),
        }
        write_json(layout.record(step.job_name), record)


def _output_digests(step: Step, layout: Layout) -> dict[str, str]:
    outputs, optional = step.outputs(layout), set(step.optional_files(layout))
    return {file_key(path, layout): NOT_WRITTEN for path in outputs if path in optional} | digests(outputs, layout)


def is_made(step: Step, layout: Layout, code: str) -> bool:
    if not (lineage := read_lineage(layout, step.job_name)):
        return False
    today = (step.dump(), code, digests(step.inputs(layout), layout), _output_digests(step, layout))
    return today == (lineage.settings, lineage.code, lineage.inputs, lineage.outputs)


def make_unless_made(step: Step, layout: Layout, job: Job) -> None:
    """For a command that runs steps itself."""
    if is_made(step, layout, code := code_fingerprint(*step.code())):
        return
    if isinstance(step, Bundle):
        _make_pieces(step, layout, job, code, None, anew=False)
    else:
        make(step, layout, job, code)


def _make_pieces(bundle: Bundle, layout: Layout, job: Job, code: str, only: list[str] | None, anew: bool) -> None:
    inputs, work = digests(bundle.inputs(layout), layout), bundle.worker(layout, job)
    for piece in bundle.pieces():
        if (only is None or piece.job_name in only) and (anew or not is_made(piece, layout, code)):
            make(piece, layout, job, code, work)
    if only is None or all(is_made(piece, layout, code) for piece in bundle.pieces()):
        job.check_settings()
        _write_lineage(bundle, layout, code, inputs)


def _write_lineage(step: Step, layout: Layout, code: str, inputs: dict[str, str]) -> dict[str, str]:
    """Files that the step wrote before, and no longer does, are withdrawn. Returns the digests of its outputs."""
    earlier, made = read_lineage(layout, step.job_name), _output_digests(step, layout)
    write_lineage(layout, step.job_name, Lineage(step.dump(), code, inputs, made, step.is_shown))
    if earlier and not step.is_training:
        withdraw_outputs(earlier, earlier.outputs.keys() - made.keys(), layout)
    return made


def make(
    step: Step, layout: Layout, job: Job, code: str | None = None, work: Callable[[Step], None] | None = None
) -> None:
    """Run a step and write its lineage. A file in its way that is not as we wrote it is set aside.

    `work` runs a piece of a bundle.
    """
    outputs = step.outputs(layout)
    if step.provides or not outputs:
        if not (outputs and all(path.exists() for path in outputs)):
            step.run(layout, job)
        return
    inputs, earlier = digests(step.inputs(layout), layout), read_lineage(layout, step.job_name)
    ours = earlier.outputs if earlier else {}
    foreign = digests([] if step.is_training or (not earlier and has_written(layout)) else outputs, layout).items()
    copies = {key: _copy_aside(file_of(key, layout), layout) for key, _ in foreign - ours.items()}
    if work:
        work(step)
    else:
        step.run(layout, job)
    job.check_settings()
    if not _is_leader():
        return
    made = _write_lineage(step, layout, code or code_fingerprint(*step.code()), inputs)
    for key, copy in copies.items():
        if digest(copy, layout) == made[key]:
            copy.unlink()
            with suppress(OSError):
                os.removedirs(copy.parent)
        else:
            log.warning("%s was not as this workflow wrote it, and is now in %s", file_of(key, layout), copy)


def _copy_aside(path: Path, layout: Layout) -> Path:
    return Path(shutil.copyfile(path, aside(path, layout)))


def _request(described: JobFile, code: str, layout: Layout) -> Request:
    if not (origin := described.origin):
        return Request()
    downloaded = digests((file_of(key, layout) for key, found in origin["raw"].items() if not found), layout)
    raw = {key: found for key, found in origin["raw"].items() if found} | downloaded
    policy = described.policy if code == described.code else "ask"
    return Request(origin | {"raw": raw}, code, policy, Answers.read(layout))


def _wait_for(inputs: list[Path]) -> None:
    deadline = time.monotonic() + LATENCY_SECONDS * ("SLURM_JOB_ID" in os.environ)
    while absent := [path for path in inputs if not path.exists()]:
        if time.monotonic() >= deadline:
            raise UserError(f"{absent[0]}: no such file")
        time.sleep(1)


def _is_leader() -> bool:
    return os.environ.get("RANK", "0") == "0"


def _describe(path: Path, expected_rows: int | None, layout: Layout) -> dict[str, object]:
    rows = None
    with suppress(*[UserError] * (expected_rows is None)):  # its own reader knows what it is, or says what is wrong
        rows = sum(1 for _ in read_lines(path))
    if expected_rows not in (None, rows):
        raise UserError(
            f"{path} has {rows:,} lines, not the {expected_rows:,} that `rows` in the config declares; "
            "it is incomplete or another version"
        )
    return {"rows": rows, "sha256": digest(path, layout)}
