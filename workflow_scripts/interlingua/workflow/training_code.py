"""When the training code changes under stored trainings, the user says whether they still count."""

from dataclasses import asdict, dataclass, field

from interlingua.errors import UserError
from interlingua.files import read_json, write_json
from interlingua.layout import Layout
from interlingua.workflow.steps import FAIRSEQ_MODULES, STEPS, code_fingerprint


@dataclass
class TrainingCode:
    name: str  # the fingerprint that the experiment's trainings are filed under
    kept: list[str] = field(default_factory=list)  # later ones that the user declared equivalent

    def covers(self, code: str) -> bool:
        return code in (self.name, *self.kept)


def current_code(engine: str) -> str:
    return code_fingerprint(*STEPS["train"], *(FAIRSEQ_MODULES if engine == "fairseq" else []))


def decide(layout: Layout, engine: str, policy: str) -> TrainingCode:
    """Reads only; `remember` makes the answer last."""
    code, path = current_code(engine), layout.training_code(engine)
    if not (path.exists() and (layout.states.exists() or layout.models.exists())):
        return TrainingCode(code)
    stored = TrainingCode(**read_json(path))
    if stored.covers(code):
        return stored
    if policy == "keep":
        return TrainingCode(stored.name, [*stored.kept, code])
    if policy == "retrain":
        return TrainingCode(code)
    raise UserError(
        f"the model's or the trainer's code has changed since the trainings in {layout.root} began. Run once with\n"
        "  --config on_code_change=keep      to keep them and go on with the new code, or\n"
        "  --config on_code_change=retrain   to train again; the old states stay on disk"
    )


def remember(layout: Layout, engine: str, code: TrainingCode) -> None:
    write_json(layout.training_code(engine), asdict(code))
