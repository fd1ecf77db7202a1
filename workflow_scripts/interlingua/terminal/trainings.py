"""How far a running training is, from the status file that it writes."""

import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

from interlingua.errors import UserError
from interlingua.files import read_json
from interlingua.layout import Layout
from interlingua.model.folder import DESCRIPTION
from interlingua.report.learning import outcome
from interlingua.training.steps import Train, Training


class Watched:
    def __init__(self, step: Training, layout: Layout) -> None:
        self._step, self._layout, self._began = step, layout, time.time()
        self.title = f"{step.variant}, seed {step.seed}" + ", on-line" * (not isinstance(step, Train))
        self.lines_shown, self.log_bytes = 0, 0

    def _status(self) -> dict[str, Any]:
        with suppress(OSError, UserError):
            for file in self._step.states(self._layout).rglob("status.json"):
                if file.stat().st_mtime > self._began:  # the others are of earlier runs
                    return dict(read_json(file))
        return {}

    def progress(self) -> tuple[float, str]:
        if not (isinstance(self._step, Train) and "loss" in (status := self._status())):
            return 0, "no loss reported yet"
        update, most = status["update"], self._step.definition.stopping.max_updates
        left = timedelta(seconds=status["seconds_left"])
        return update / most, f"update {update:,} of {most:,}, loss {status['loss']:.2f}, at most {left} left"

    def outcome(self) -> str:
        with suppress(OSError, UserError):  # a cluster's disk may not show the model yet
            if isinstance(self._step, Train):
                description = self._layout.model(self._step.variant, self._step.seed) / DESCRIPTION
                return f"  {self.title}: {outcome(read_json(description)['training'])}"
        return f"  {self.title}: done"
