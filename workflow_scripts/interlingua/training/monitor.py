"""A training's log lines and its status file. Losses are shown in bits a token."""

import logging
import time
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from interlingua.config import Recipe, Stopping
from interlingua.files import write_json
from interlingua.training.curves import Curves
from interlingua.training.state import Progress
from interlingua.training.statistics import TOKENS, losses_in_bits

log = logging.getLogger(__name__)

LOG_EVERY_SECONDS = 30


class Monitor:
    def __init__(self, status: Path, directions: Sequence[str], recipe: Recipe, rule: Stopping, curves: Curves) -> None:
        self._curves = curves
        self.status, self.directions, self.recipe, self.rule = status, directions, recipe, rule
        self._window: list[np.ndarray] = []
        self._since = time.monotonic()

    def updated(self, progress: Progress, statistics: np.ndarray) -> None:
        self._window.append(statistics)
        if time.monotonic() - self._since > LOG_EVERY_SECONDS:
            self.report(progress)

    def report(self, progress: Progress) -> None:
        if not self._window:
            return
        statistics, elapsed = np.sum(self._window, 0), time.monotonic() - self._since
        rate = statistics[TOKENS].sum() / elapsed
        left = round((self.rule.max_updates - progress.update) * elapsed / len(self._window))
        headline = f"update {progress.update} | {rate:,.0f} tokens/s | at most {timedelta(seconds=left)} left"
        log_losses(headline, losses := losses_in_bits(statistics, self.directions, self.recipe))
        self._curves.add("train", progress.update, losses)
        best = min((validation["translation"] for validation in progress.history), default=None)
        speed = {"tokens_per_second": rate, "seconds_left": left}
        write_json(self.status, {"update": progress.update, "loss": losses["translation"], "best": best, **speed})
        self._window, self._since = [], time.monotonic()


def log_losses(headline: str, values: dict[str, Any]) -> None:
    names = [name for name in ("translation", "pos", "contrastive") if name in values]
    log.info("%s | %s", headline, " | ".join(f"{name} {values[name]:.3f}" for name in names))
    for name in names:
        cells = (f"{direction} {own[name]:.3f}" for direction, own in values["directions"].items() if name in own)
        log.info("  %-11s %s", name, "  ".join(cells))
