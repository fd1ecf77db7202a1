"""The trainings on disk, and which of them a job takes up. None is trained again unasked."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from interlingua.errors import UserError
from interlingua.files import fingerprint, read_json, write_json
from interlingua.layout import Layout
from interlingua.workflow.lineage import agree

WAYS_ON = (
    "  --config on_code_change=keep      to keep the trainings, and the data as it was prepared for them, or\n"
    "  --config on_code_change=retrain   to train again; the old states stay on disk"
)
RELEASE_1_ONLINE_CODE = "6beecb19177b8ae5"  # release 0.1 did not write this one down


@dataclass(frozen=True)
class Stored:
    """A training's state, or a published model, with the record that describes it."""

    folder: Path
    record: dict[str, Any]
    published: bool = False

    @property
    def code(self) -> str:
        return str(self.record.get("code", RELEASE_1_ONLINE_CODE))

    @property
    def name(self) -> str:
        """The same for a state and for the model that came of it."""
        return fingerprint([self.record.get(key) for key in ("variant", "seed", "code", "inputs", "model", "training")])

    @property
    def has_begun(self) -> bool:
        return self.published or any(self.folder.glob("**/state.safetensors")) or any(self.folder.glob("finished/*"))

    def comes_from(self, origin: dict[str, Any]) -> bool | None:
        """Whether the user asked for it with the same settings, corpora and preparation. Release 0.1 did not say."""
        return agree(self.record["origin"], origin) if "origin" in self.record else None


def states_in(folder: Path) -> list[Stored]:
    """The latest to be asked for comes first."""
    found = [Stored(path.parent, read_json(path)) for path in sorted(folder.glob("*/settings.json"))]
    return sorted(found, key=lambda stored: -stored.record["asked"])


@dataclass
class Answers:
    """What the user said when asked, so that no question comes twice."""

    kept: dict[str, list[str]] = field(default_factory=dict)  # code -> earlier code whose trainings stand under it
    given_up: list[str] = field(default_factory=list)  # names of trainings

    @classmethod
    def read(cls, layout: Layout) -> "Answers":
        return cls(**read_json(path)) if (path := layout.answers).exists() else cls()

    def write(self, layout: Layout) -> None:
        write_json(layout.answers, asdict(self))

    def accept(self, stored: Stored, code: str) -> bool:
        return stored.code in (code, *self.kept.get(code, ()))


@dataclass(frozen=True)
class Request:
    """What a training job was asked for."""

    origin: dict[str, Any] = field(default_factory=dict)
    code: str = ""
    policy: str = "retrain"
    answers: Answers = field(default_factory=Answers)

    def choose(self, stored: Sequence[Stored], is_same: Callable[[Stored], bool]) -> Stored | None:
        """The training to take up, if any. `is_same` compares settings and the content of the prepared data."""
        begun = [one for one in stored if one.has_begun]
        same = sorted(filter(is_same, begun), key=lambda one: (one.published, one.code != self.code))
        if accepted := [one for one in same if self.answers.accept(one, self.code)]:
            return accepted[0]
        earlier = [*same, *(one for one in begun if one.comes_from(self.origin))]
        earlier = [one for one in earlier if one.name not in self.answers.given_up]
        if not earlier or self.policy == "retrain":
            return None
        if self.policy == "keep":
            return earlier[0]
        cause = "the training code has changed" if earlier[0] in same else "its prepared data has come out differently"
        raise UserError(f"{earlier[0].folder} would be trained again, as {cause}. Run once with\n{WAYS_ON}")
