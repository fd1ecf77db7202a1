"""The trainings stored under a results folder: how far they are, and which can go."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from filelock import FileLock, Timeout
from tabulate import tabulate

from interlingua.errors import UserError
from interlingua.files import read_json, remove
from interlingua.layout import Layout
from interlingua.training.state import State


@dataclass(frozen=True)
class Training:
    state: State
    current: bool  # the latest of its variant and seed to be asked for
    running: bool

    @property
    def megabytes(self) -> int:
        sizes = []
        for file in self.state.folder.rglob("*"):
            try:
                sizes.append(file.stat().st_size)
            except FileNotFoundError:  # a running job replaced it
                continue
        return round(sum(sizes) / 1e6)


def _trainings(results: Path) -> Iterator[Training]:
    """An idle training is locked while the caller looks at it, so no job can start on it meanwhile."""
    if not results.is_dir():
        raise UserError(f"{results}: no such folder")
    for root in (results, *sorted(results.iterdir())):
        for seed_folder in sorted(Layout(root).states.glob("*/seed*")):
            states = [State(path.parent) for path in seed_folder.glob("*/settings.json")]
            states.sort(key=lambda state: read_json(state.settings)["asked"], reverse=True)
            for state in states:
                with ExitStack() as stack:
                    try:
                        stack.enter_context(FileLock(state.lock, timeout=0))
                        running = False
                    except Timeout:
                        running = True
                    yield Training(state, state is states[0], running)


def describe(results: Path) -> str:
    rows = []
    for training in _trainings(results):
        state, settings = training.state, read_json(training.state.settings)
        finished = (state.folder / settings["finished"]).exists()
        saved = state.progress()
        latest = read_json(state.status) if state.status.exists() else {}
        update = latest["update"] if latest and (training.running or not saved.update) else saved.update
        best = min(
            (entry["translation"] for entry in saved.history if "translation" in entry), default=latest.get("best")
        )
        phase = "running" if training.running else "finished" if finished else "stopped"
        rows.append(
            [
                str(state.folder.relative_to(results)),
                phase if training.current else f"{phase}, old",
                f"{update}/{settings['stopping']['max_updates']}" if "stopping" in settings else str(update),
                best,
                str(timedelta(seconds=latest["seconds_left"])) if "seconds_left" in latest and not finished else None,
                training.megabytes,
            ]
        )
    headers = ["training", "state", "updates", "best loss", "left, at most", "MB"]
    return tabulate(rows, headers, floatfmt=".3f", missingval="-") if rows else f"no training under {results} yet"


def prune(results: Path, delete: bool) -> str:
    lines = []
    for training in _trainings(results):
        if not training.current and not training.running:
            lines.append(f"{'deleted' if delete else 'would delete'} {training.state.folder} ({training.megabytes} MB)")
            if delete:
                remove(training.state.folder)
    if lines and not delete:
        lines.append("add --delete to do so; going back to those settings will then train again")
    return "\n".join(lines) or "no old training state"
