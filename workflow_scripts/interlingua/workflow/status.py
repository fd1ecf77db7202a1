"""The commands `status` and `prune`: how far the stored trainings are, and which can go."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from filelock import FileLock, Timeout
from tabulate import tabulate

from interlingua.config import Config
from interlingua.errors import UserError
from interlingua.files import read_json
from interlingua.layout import Layout
from interlingua.training.state import State
from interlingua.training.stored import states_in
from interlingua.workflow.pruning import configs_of, delete_state, wanted_states


@dataclass(frozen=True)
class Listed:
    state: State
    wanted: bool  # published, or asked for by the config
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


def _trainings(results: Path, given: Sequence[Config] = (), strict: bool = True) -> Iterator[Listed]:
    """An idle training is locked while the caller looks at it, so no job can start on it meanwhile."""
    if not results.is_dir():
        raise UserError(f"{results}: no such folder")
    for layout in map(Layout, (results, *sorted(results.iterdir()))):
        if not layout.states.is_dir():
            continue
        configs = [config for config in given if config.experiment == layout.root.resolve().name]
        with suppress(*[UserError] * (not strict)):
            configs.extend(configs_of(layout))
        wanted = wanted_states(layout, configs)
        for stored in (one for folder in sorted(layout.states.glob("*/seed*")) for one in states_in(folder)):
            state = State(stored.folder)
            with ExitStack() as stack:
                try:
                    stack.enter_context(FileLock(state.lock, timeout=0))
                    running = False
                except Timeout:
                    running = True
                yield Listed(state, stored.folder in wanted, running)


def describe(results: Path) -> str:
    rows = []
    for training in _trainings(results, strict=False):
        state, record = training.state, read_json(training.state.description)
        finished = (state.folder / record["finished"]).exists()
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
                phase if training.wanted else f"{phase}, old",
                f"{update}/{record['stopping']['max_updates']}" if "stopping" in record else str(update),
                best,
                str(timedelta(seconds=latest["seconds_left"])) if "seconds_left" in latest and not finished else None,
                training.megabytes,
            ]
        )
    headers = ["training", "state", "updates", "best loss", "left, at most", "MB"]
    return tabulate(rows, headers, floatfmt=".3f", missingval="-") if rows else f"no training under {results} yet"


def prune(results: Path, delete: bool, configs: Sequence[Config] = ()) -> str:
    lines = []
    for training in _trainings(results, configs):
        if not training.wanted and not training.running:
            lines.append(f"{'deleted' if delete else 'would delete'} {training.state.folder} ({training.megabytes} MB)")
            if delete:
                delete_state(training.state.folder)
    if lines and not delete:
        lines.append("add --delete to do so; going back to those settings will then train again")
    return "\n".join(lines) or "no old training state"
