"""One Snakemake run: what its rules wait for, and its record. Queued jobs read their config from that record."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from interlingua import provenance
from interlingua.errors import UserError
from interlingua.experiment import parse_config
from interlingua.files import fingerprint, read_json, write_json, write_text
from interlingua.release1.defaults import marker
from interlingua.training.stored import Answers
from interlingua.workflow.exclusion import Presence
from interlingua.workflow.job_files import write_job_file
from interlingua.workflow.plan import Plan
from interlingua.workflow.pruning import Asked
from interlingua.workflow.runner import RUN_VARIABLE
from interlingua.workflow.schedule import Command, Schedule
from interlingua.workflow.step import Step

CAUSES_SHOWN = 5


def _show_causes(causes: list[str]) -> None:
    for cause in causes[:CAUSES_SHOWN]:
        print(f"out of date: {cause}", file=sys.stderr)
    if len(causes) > CAUSES_SHOWN:
        print(f"out of date: {len(causes) - CAUSES_SHOWN:,} more such causes", file=sys.stderr)


class Run:
    """A rule's one output is a stamp in the run's own folder, where no stamp is yet.

    So Snakemake runs exactly the jobs that it is handed, whatever the dates and `.snakemake/` say, and it has no
    result of ours and no file of the user's to delete. `values` come from `files` and then `overrides`.
    """

    def __init__(
        self, values: Mapping[str, Any], files: Sequence[Path], overrides: Mapping[str, Any], in_job: bool
    ) -> None:
        self._in_job, self._started = in_job, datetime.now(UTC)
        inherited = Path(os.environ[RUN_VARIABLE]) if in_job and RUN_VARIABLE in os.environ else None
        if in_job and not inherited:
            raise UserError(f"the job did not get {RUN_VARIABLE}; the cluster must pass the environment on to jobs")
        self.config = parse_config(read_json(inherited)["config"] if inherited else values)
        self.plan = Plan(self.config)
        self.layout = self.plan.layout
        self._record = inherited or self.layout.runs / f"{self._started:%Y%m%d-%H%M%S}-{os.getpid()}.json"
        self._folder = self.layout.root / ".running" / self._record.stem
        self._asked = Asked(self.config.model_dump(mode="json"), [str(f.absolute()) for f in files], dict(overrides))
        settings = self.config.model_dump(mode="json", exclude={"compute", "on_code_change"})
        self.presence = Presence(self._folder, fingerprint(settings))
        self._schedule: Schedule | None = None
        self._handed: dict[str, Step] = {}
        self._succeeded = False

    @property
    def jobs(self) -> dict[str, Step]:
        return self._handed

    @property
    def made(self) -> list[Step] | None:
        """Once all that the command asks for is there, the steps behind it."""
        is_whole = self._schedule and (self._succeeded or not (self._schedule.jobs or self._handed))
        return self._schedule.involved if self._schedule and is_whole else None

    def stamp(self, job_name: str) -> str:
        return str(self._folder / f"{job_name}.done")

    def names_a_file(self, word: str) -> bool:
        path = Path(os.path.relpath(word or "."))
        inside = any(path.is_relative_to(folder) and path != folder for folder in (self.layout.root, Path("data")))
        return inside or (not word.isidentifier() and word in self.plan.obtainable)

    def schedule(self, command: Command, executes: bool) -> Schedule:
        """Made once. Only a run that executes its jobs writes anything."""
        if not self._schedule:
            if executes:
                self.presence.claim([])
            self._schedule = Schedule(self.config, command)
            _show_causes(self._schedule.causes())
            for why in self._schedule.not_run:
                print(f"warning: {why}", file=sys.stderr)
            if executes:
                self.presence.claim(self._schedule.jobs)
                self._remember(self._schedule)
        return self._schedule

    def _remember(self, schedule: Schedule) -> None:
        schedule.ledger.save()
        if not schedule.as_release_1 and any(name.startswith("tokenize.") for name in schedule.jobs):
            marker(self.layout).unlink(missing_ok=True)
        elif schedule.as_release_1 and not marker(self.layout).exists():
            write_text(marker(self.layout), "Begun by release 0.1, whose defaults hold here.\n")
        if (answers := schedule.protection.answers) != Answers.read(self.layout):
            answers.write(self.layout)
        if any(step.is_training for step in schedule.involved):
            self._asked.write(self.layout)

    def before_target(self, name: str, command: Command, executes: bool) -> list[str]:
        return list(map(self.stamp, self.schedule(command, executes).before_target(name)))

    def before_job(self, name: str, command: Command, executes: bool) -> list[str]:
        if self._in_job:
            return []
        schedule = self.schedule(command, executes)
        if not (step := schedule.graph.steps.get(name)):
            raise UserError(f"{name}: this experiment has no such job")
        self._handed[name] = step
        # A step with no files of its own, as `tables` is, comes after all else that the command asks for.
        before = schedule.before_job(step) if step.outputs(self.layout) else schedule.last_of(schedule.jobs.values())
        return list(map(self.stamp, before))

    def begin(self) -> None:
        assert self._schedule
        config = self._schedule.experiment.config
        read = set(map(str, self._schedule.graph.raw_inputs(self._schedule.involved)))
        used = {
            "downloads": [own for own in config.downloads if not read.isdisjoint(own.files)],
            "rows": {file: count for file, count in config.rows.items() if file in read},
        }
        record = {
            "started": self._started.isoformat(),
            "config": config.model_copy(update=used).model_dump(mode="json"),
        }
        write_json(self._record, {**record, "software": provenance.software(), "machine": provenance.machine()})
        for step in self._handed.values():
            write_job_file(step, self._schedule.ledger, config, self._schedule.pieces.get(step.job_name))
        os.environ[RUN_VARIABLE] = str(self._record)

    def end(self, succeeded: bool, show_warnings: bool = False) -> None:
        self._succeeded = succeeded
        if not (self._schedule and self._record.exists()):
            return
        if show_warnings:  # on a cluster, a job's own messages go to SLURM's log
            logs = map(self.layout.job_log, self._handed)
            lines = (line for path in logs if path.exists() for line in path.read_text(errors="replace").splitlines())
            print(*dict.fromkeys(line for line in lines if line.startswith("warning: ")), sep="\n", file=sys.stderr)
        records = (self.layout.record(step.job_name) for step in self._schedule.involved)
        jobs = [read_json(path) for path in records if path.exists()]
        record = read_json(self._record) | {
            "succeeded": succeeded,
            "seconds": round((datetime.now(UTC) - self._started).total_seconds(), 1),
            "inputs": {file: facts for job in jobs for file, facts in job["inputs"].items()},
        }
        with suppress(OSError):  # a full disk is the job's error to report
            write_json(self._record, record)
