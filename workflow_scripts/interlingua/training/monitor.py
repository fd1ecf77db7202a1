"""A training's log lines and its status file. Losses are shown in bits a token."""

import logging
import math
import time
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from interlingua.config import Recipe, Stopping
from interlingua.files import write_json
from interlingua.training.state import Progress
from interlingua.training.update import CONTRASTIVE, NLL, POS, TAGGED, TOKENS, TRANSLATION

log = logging.getLogger(__name__)

LOG_EVERY_SECONDS = 30


def losses(statistics: np.ndarray, directions: Sequence[str], recipe: Recipe) -> dict[str, Any]:
    """Overall and by direction. `summed` is the thesis's criterion: translation plus weighted POS."""

    def in_bits(sums: np.ndarray) -> dict[str, float]:
        bits, tokens = sums / math.log(2), sums[TOKENS]
        values = {"translation": bits[TRANSLATION] / tokens, "nll": bits[NLL] / tokens}
        values["summed"] = (bits[TRANSLATION] + recipe.pos_weight * bits[POS]) / tokens
        if sums[TAGGED]:
            values["pos"] = bits[POS] / sums[TAGGED]
        if recipe.contrastive_weight:
            values["contrastive"] = bits[CONTRASTIVE] / tokens
        return {name: float(value) for name, value in values.items()}

    by_direction = {direction: in_bits(sums) for direction, sums in zip(directions, statistics.T, strict=True)}
    return {**in_bits(statistics.sum(1)), "directions": by_direction}


class Monitor:
    def __init__(self, status: Path, directions: Sequence[str], recipe: Recipe, rule: Stopping) -> None:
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
        log_losses(headline, losses(statistics, self.directions, self.recipe))
        best = min((validation["translation"] for validation in progress.history), default=None)
        write_json(
            self.status, {"update": progress.update, "best": best, "tokens_per_second": rate, "seconds_left": left}
        )
        self._window, self._since = [], time.monotonic()


def log_losses(headline: str, values: dict[str, Any]) -> None:
    names = [name for name in ("translation", "pos", "contrastive") if name in values]
    log.info("%s | %s", headline, " | ".join(f"{name} {values[name]:.3f}" for name in names))
    for name in names:
        cells = (f"{direction} {own[name]:.3f}" for direction, own in values["directions"].items() if name in own)
        log.info("  %-11s %s", name, "  ".join(cells))
