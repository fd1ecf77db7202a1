"""`snakemake --logger interlingua`: a run's progress in place of Snakemake's own log, which goes to its file."""

from __future__ import annotations

import logging
import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

if TYPE_CHECKING:  # Snakemake imports every plugin whenever it starts
    from interlingua.terminal.display import Display
    from interlingua.workflow.runs import Run

REFRESH_SECONDS = 2
SAID_BETTER = ("Exiting because a job execution failed", "At least one job did not complete", "CalledProcessError")


class LogHandler(LogHandlerBase):
    writes_to_stream, has_filter = True, True
    writes_to_file, has_formatter, needs_rulegraph = False, False, False

    def __post_init__(self) -> None:
        from rich.console import Console

        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._run: Run | None = None
        self._display: Display | None = None
        self._jobs: dict[int, str] = {}
        self._interrupted, self._ended = False, threading.Event()

    def follow(self, run: Run) -> None:
        self._run = run

    def begin(self, logs: list[str]) -> None:
        from interlingua.terminal.display import Display

        assert self._run
        steps = self._run.jobs
        self._console.print(
            f"{self._run.config.experiment}: {len(steps):,} job{'s' * (len(steps) != 1)}. "
            f"The full log is {', '.join(map(os.path.relpath, logs))}"
        )
        self._display = Display(self._console, self._run.layout, steps)
        threading.Thread(target=self._keep_fresh, args=[self._display], daemon=True).start()

    def _keep_fresh(self, display: Display) -> None:
        assert self.lock
        while not self._ended.wait(REFRESH_SECONDS):
            with self.lock:
                display.refresh()

    def emit(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        event = fields.get("event")
        self._interrupted |= record.getMessage().startswith("Terminating processes on user request")
        if self._interrupted and record.levelno >= logging.ERROR:  # no job is at fault
            return
        if event == LogEvent.RUN_INFO and self.common_settings.dryrun:
            self._console.print(self.format(record))
        elif self._display and self._run and event in (LogEvent.JOB_INFO, LogEvent.JOB_ERROR):
            for name in {Path(stamp.rpartition(".done")[0]).name for stamp in fields["output"]} & self._run.jobs.keys():
                self._jobs[fields["jobid"]] = name
                (self._display.started if event == LogEvent.JOB_INFO else self._display.failed)(name)
            if event == LogEvent.JOB_ERROR and fields["rule_msg"]:  # what the cluster said
                self._console.print(fields["rule_msg"])
        elif self._display and event == LogEvent.JOB_FINISHED and fields["job_id"] in self._jobs:
            self._display.finished(self._jobs.pop(fields["job_id"]))
        elif record.getMessage().startswith("Nothing to be done"):
            self._console.print("Everything is up to date.")
        elif record.levelno >= logging.WARNING and not any(own in record.getMessage() for own in SAID_BETTER):
            self._console.print(self.format(record))

    def close(self) -> None:
        if self._ended.is_set():
            return
        self._ended.set()
        if self._display:
            self._display.close()
        if self._run and (steps := self._run.made) is not None:
            from interlingua.terminal.headline import headline

            self._console.print(*headline(steps, self._run.layout), sep="\n")
        elif self._display:
            self._console.print("The run stopped early. What was finished is kept, and the same command goes on.")
        super().close()
