"""A training's folder: resumable state, candidate checkpoints, snapshots and finished models."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save_file

from interlingua.config import Stopping
from interlingua.errors import UserError
from interlingua.files import atomic, check_format, fingerprint, remove
from interlingua.training.stopping import Validation

FORMAT = 1


@dataclass
class Progress:
    """Batches and dropout follow from the seed and the update's number, so this is all there is."""

    update: int = 0
    history: list[Validation] = field(default_factory=list)
    jobs: list[dict[str, Any]] = field(default_factory=list)  # the hardware and time of each; stored as "sittings"
    position: dict[str, Any] = field(default_factory=dict)  # on-line training's place in its documents

    @property
    def seconds(self) -> float:
        return sum(job["seconds"] for job in self.jobs)


class State:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.file = folder / "state.safetensors"
        self.description = folder / "settings.json"
        self.status = folder / "status.json"
        self.curves = folder / "tensorboard"
        self.lock = folder / "lock"

    def finished(self, rule: Stopping) -> Path:
        return self.folder / "finished" / _name(rule)

    def branch(self, rule: Stopping) -> "State":
        """For a rule that ends at a point which this state has passed and cannot go back to."""
        return State(self.folder / "shorter" / _name(rule))

    def checkpoint(self, update: int) -> Path:
        return self.folder / "checkpoints" / f"{update}.safetensors"

    def snapshot(self, update: int) -> Path:
        return self.folder / "snapshots" / str(update)

    def progress(self) -> Progress:
        if not self.file.exists():
            return Progress()
        try:
            with safe_open(self.file, "numpy") as file:
                header = file.metadata()
        except SafetensorError as error:
            raise UserError(
                f"{self.file}: damaged ({error}); restore it, or delete it to train from the start"
            ) from None
        check_format(self.file, int(header["format"]), FORMAT)
        stored = json.loads(header["progress"])
        return Progress(jobs=stored.pop("sittings"), **stored)

    def tensors(self) -> dict[str, np.ndarray]:
        return load_file(self.file)

    def save(self, tensors: Mapping[str, np.ndarray], progress: Progress) -> None:
        """Weights, moments and progress share one file, so they cannot get out of step."""
        stored = asdict(progress)
        stored["sittings"] = stored.pop("jobs")
        _save(self.file, tensors, progress=json.dumps(stored))

    def save_checkpoint(self, update: int, weights: Mapping[str, np.ndarray]) -> None:
        _save(self.checkpoint(update), weights)

    def averaged(self, updates: Sequence[int]) -> dict[str, np.ndarray]:
        """The mean of checkpoints. A weight that is the same in all of them keeps its exact value."""
        mean = load_file(self.checkpoint(updates[0]))
        for count, update in enumerate(updates[1:], 2):
            for name, weight in load_file(self.checkpoint(update)).items():
                mean[name] += (weight - mean[name]) / count
        return mean

    def keep_checkpoints(self, updates: Collection[int]) -> None:
        for path in self.folder.glob("checkpoints/[0-9]*.safetensors"):
            if int(path.stem) not in updates:
                path.unlink()

    def remove_leftovers(self) -> None:
        """Of saves that a kill cut short. Only the holder of the lock may call this."""
        for pattern in (".partial-*", ".tmp*"):
            for path in list(self.folder.rglob(pattern)):
                remove(path)


def _name(rule: Stopping) -> str:
    """Release 0.1 left the usual criterion out."""
    return fingerprint({key: value for key, value in rule if (key, value) != ("choose_by", "translation")})


def _save(path: Path, tensors: Mapping[str, np.ndarray], **header: str) -> None:
    with saving(path), atomic(path) as partial:
        save_file(dict(tensors), partial, {"format": str(FORMAT), **header})


@contextmanager
def saving(path: Path) -> Iterator[None]:
    try:
        yield
    except (SafetensorError, OSError) as error:
        raise UserError(
            f"cannot save {path}: {error}. The last saved state is whole; free some space and run again"
        ) from None
