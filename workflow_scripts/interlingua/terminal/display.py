"""A run in a few lines: its stages, its trainings, its warnings and its result. A terminal also gets live bars."""

import re
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn
from rich.table import Column

from interlingua.layout import Layout
from interlingua.terminal.trainings import Watched
from interlingua.training.steps import Training
from interlingua.workflow.step import Step

REPORT = "Report"
STAGES = {  # by the beginning of a step's module
    "corpus.back_translation": "Back-translation",
    "corpus": "Data",
    "text.tagging_steps": "POS tags",
    "text": "Subwords",
    "evaluations.bleu.translation": "Translation",
    "evaluations": "Measurement",
}
MOST_WARNINGS, PROGRESS_LINES, LAST_LINES = 6, 12, 8


def stage_of(step: Step) -> str:
    if step.is_training or step.provides:
        return "Training" if step.is_training else "Data"
    module = type(step).__module__.removeprefix("interlingua.")
    return REPORT if step.is_shown else next((own for start, own in STAGES.items() if module.startswith(start)), REPORT)


class Display:
    def __init__(self, console: Console, layout: Layout, steps: Mapping[str, Step]) -> None:
        self._console, self._layout, self._steps = console, layout, steps
        self._began, self._warnings = time.monotonic(), set[str]()
        self._sizes, self._done = Counter(map(stage_of, steps.values())), Counter[str]()
        self._lines_each = max(1, min(3, PROGRESS_LINES // max(1, self._sizes["Training"])))
        self._trainings: dict[str, Watched] = {}
        text = TextColumn("{task.fields[text]}", markup=False, table_column=Column(no_wrap=True))
        name = TextColumn("{task.description}", markup=False)
        self._bars = Progress(name, BarColumn(16), text, console=console, transient=True, refresh_per_second=2)
        self._tasks: dict[str, TaskID] = {}
        self._begun = {REPORT}  # its tables are made all along
        if console.is_terminal:
            self._bars.start()

    def say(self, text: str) -> None:
        self._console.print(f"[{timedelta(seconds=int(time.monotonic() - self._began))}] {text}")

    def started(self, name: str) -> None:
        step = self._steps[name]
        if (stage := stage_of(step)) not in self._begun:
            self._begun.add(stage)
            self._show_stage(stage)
            if not self._console.is_terminal:
                self.say(f"{stage}: started")
        if isinstance(step, Training):
            self._trainings[name] = Watched(step, self._layout)

    def finished(self, name: str) -> None:
        self._warn(name)
        if training := self._forget(name):
            self.say(training.outcome())
        self._done[stage := stage_of(self._steps[name])] += 1
        if (size := self._sizes[stage]) == self._done[stage]:
            self._forget(stage)
            self.say(f"{stage}: done, {size:,} job{'s' * (size > 1)}")
        elif stage in self._tasks:
            self._show_stage(stage)

    def failed(self, name: str) -> None:
        self._warn(name)
        self._forget(name)
        lines = self._log(name)
        message = next((lines[n : n + 6] for n, line in enumerate(lines) if line.startswith("error: ")), None)
        self.say(f"{name} failed; its log is {self._layout.job_log(name)}")
        self._console.print("\n".join(message or lines[-LAST_LINES:]))

    def refresh(self) -> None:
        for name, training in self._trainings.items():
            with suppress(OSError):
                if (size := self._layout.job_log(name).stat().st_size) != training.log_bytes:
                    training.log_bytes = size
                    self._warn(name)  # a training's warning cannot wait for its end
            share, text = training.progress()
            if self._console.is_terminal:
                self._show(name, f"  {training.title}", share, text)
            elif training.lines_shown < min(self._lines_each, due := int(share * (self._lines_each + 1))):
                training.lines_shown = due
                self.say(f"  {training.title}: {text}")

    def close(self) -> None:
        if self._console.is_terminal:
            self._bars.stop()

    def _show_stage(self, stage: str) -> None:
        done, size = self._done[stage], self._sizes[stage]
        self._show(stage, stage, done / size, f"{done:,} of {size:,} jobs")

    def _show(self, key: str, title: str, share: float, text: str) -> None:
        if key not in self._tasks:
            self._tasks[key] = self._bars.add_task(title, total=1, text=text)
        self._bars.update(self._tasks[key], completed=share, text=text)

    def _forget(self, key: str) -> Watched | None:
        if key in self._tasks:
            self._bars.remove_task(self._tasks.pop(key))
        return self._trainings.pop(key, None)

    def _log(self, name: str) -> list[str]:
        with suppress(OSError):
            return self._layout.job_log(name).read_text(errors="replace").splitlines()
        return []

    def _warn(self, name: str) -> None:
        new = [
            line
            for line in dict.fromkeys(self._log(name))
            if line.startswith("warning: ") and line not in self._warnings
        ]
        self._warnings.update(new)
        for line in new[:MOST_WARNINGS]:
            self._console.print(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line))  # it may quote a corpus
        if (more := len(new) - MOST_WARNINGS) > 0:
            self._console.print(f"warning: {more:,} more in {self._layout.job_log(name)}")
