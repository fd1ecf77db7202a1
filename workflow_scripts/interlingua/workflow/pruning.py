"""Which stored trainings are still wanted, and deleting the others."""

import filecmp
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from interlingua.config import Config
from interlingua.experiment import Experiment, load_config, parse_config
from interlingua.files import read_json, remove, write_json
from interlingua.layout import Layout
from interlingua.model.folder import DESCRIPTION, ModelFolder
from interlingua.release1.defaults import as_it_read, began_under_it
from interlingua.training.state import State
from interlingua.training.steps import Training
from interlingua.training.stored import Answers, states_in
from interlingua.workflow.ledger import Ledger
from interlingua.workflow.protection import stored_for

# All that a training writes into its folder, model folders aside. `shorter/` holds further such folders.
STATE_FILES = (
    "state.safetensors", "status.json", "finished-[0-9]*", "checkpoints/[0-9]*.safetensors", "fairseq/[0-9]*.pt",
    "tensorboard/events.out.tfevents.*.job",
    "**/.partial-*", "settings.json", "lock",
)  # fmt: skip


@dataclass(frozen=True)
class Asked:
    """The config of the latest run that involved a training, and where it came from."""

    config: dict[str, Any]
    files: list[str]
    overrides: dict[str, Any]

    def write(self, layout: Layout) -> None:
        if not layout.asked.exists() or read_json(layout.asked) != asdict(self):
            write_json(layout.asked, asdict(self))


def configs_of(layout: Layout) -> Iterator[Config]:
    """As the latest run had it, and as its files have it now."""
    if layout.asked.exists():
        asked = Asked(**read_json(layout.asked))
        yield parse_config(asked.config)
        if asked.files and all(Path(file).exists() for file in asked.files):
            yield load_config(*map(Path, asked.files), **asked.overrides)


def wanted_states(layout: Layout, configs: Sequence[Config]) -> set[Path]:
    """Those whose model is published, and those that a config asks for."""
    published = list(layout.root.glob(f"*/*/seed*/{DESCRIPTION}"))
    wanted = {
        finished.parents[2]
        for finished in layout.states.glob(f"*/seed*/*/finished/*/{DESCRIPTION}")
        if any(filecmp.cmp(finished, own, shallow=False) for own in published)
    }
    for folder in set(layout.states.glob("*/seed*")) - {state.parent for state in wanted}:
        # With no model yet, the latest run may be a slip. The training that got furthest is all there is.
        furthest = sorted(states_in(folder), key=lambda one: -State(one.folder).progress().update)
        wanted |= {one.folder for one in furthest[:1]}
    covered, given_up = set(), Answers.read(layout).given_up
    for config in [*configs, *map(as_it_read, configs if began_under_it(layout) else ())]:
        ledger = Ledger(Experiment(config, layout.root).graph)
        for training in (step for step in ledger.graph.steps.values() if isinstance(step, Training)):
            covered.add(folder := training.states(layout))
            latest = list(filter(training.has_settings_of, states_in(folder)))[:1]
            same_data = (one for one in stored_for(training, ledger) if one.name not in given_up)
            wanted |= {one.folder for one in (*latest, *same_data)}
    for folder in set(layout.states.glob("*/seed*")) - covered:  # no config says which of these is meant
        wanted |= {one.folder for one in states_in(folder)[:1]}
    return wanted


def delete_state(folder: Path) -> None:
    """Files that no training wrote stay, with their folders."""
    for branch in folder.glob("shorter/*/"):
        delete_state(branch)
    for description in [*folder.glob(f"finished/*/{DESCRIPTION}"), *folder.glob(f"snapshots/*/{DESCRIPTION}")]:
        for name in ModelFolder(description.parent).files:
            (description.parent / name).unlink(missing_ok=True)
    for path in [path for pattern in STATE_FILES for path in folder.glob(pattern)]:
        remove(path)
    for path in [*sorted(folder.rglob("*"), reverse=True), folder]:
        with suppress(OSError):
            path.rmdir()
