"""Thesis section 10.4: the training step."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal

from interlingua.config import Direction, Variant, validate
from interlingua.errors import UserError
from interlingua.job import Job
from interlingua.layout import OWN, Layout, subwords_name, truecaser_name
from interlingua.model.folder import ModelFolder, model_files
from interlingua.release1.names import state_name
from interlingua.text import TextPipeline
from interlingua.training.base_model import check_base
from interlingua.training.data import PreparedData
from interlingua.training.engines import ENGINES
from interlingua.training.stored import Stored, states_in
from interlingua.workflow.plan import Plan
from interlingua.workflow.step import Step
from interlingua.workflow.variant_data import TrainingData


class Training(Step):
    """A step whose work is stored under `state/`, resumed from there, and never done again unasked."""

    wildcards = "{variant}.seed{seed}"
    is_training = True

    variant: str
    seed: int

    def states(self, layout: Layout) -> Path:
        return layout.state(self.variant, self.seed)

    def stored(self, layout: Layout) -> list[Stored]:
        return states_in(self.states(layout))

    def has_settings_of(self, stored: Stored) -> bool:
        raise NotImplementedError

    def course(self) -> dict[str, Any]:
        """Its settings, less those that only say how far along one path of updates to go."""
        raise NotImplementedError

    def cause_in_tests(self, before: dict[str, Any], layout: Layout, drawn: Layout) -> str | None:
        """How the test sets in `drawn` would change what it learns from, other than through the clean corpus.

        `before` are the settings that it last ran with.
        """
        return None


class Train(Training):
    definition: Variant
    directions: list[Direction]
    engine: Literal["torch", "fairseq"]
    base_model: Path | None
    text: TextPipeline
    inherited: list[str]  # languages that only the base model trains
    data: TrainingData

    @property
    def vocabulary(self) -> str:
        return OWN if self.base_model else self.definition.model.vocabulary

    def _prepared(self, layout: Layout) -> PreparedData:
        return PreparedData(layout.using(self.vocabulary), self.definition, self.directions, self.data)

    def inputs(self, layout: Layout) -> list[Path]:
        prepared = self._prepared(layout)
        files = [*prepared.files, *map(layout.sentences, prepared.languages)]
        if self.definition.model.equal_weights:
            files += map(layout.using(OWN).subwords, prepared.languages)
        return list(dict.fromkeys(files + (model_files(self.base_model) if self.base_model else [])))

    def outputs(self, layout: Layout) -> list[Path]:
        folder = layout.model(self.variant, self.seed)
        text = (name(lang) for lang in self._prepared(layout).languages for name in (truecaser_name, subwords_name))
        return [*model_files(folder), *(folder / name for name in text)]

    def code(self) -> list[str]:
        return [*super().code(), *ENGINES[self.engine].code]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.training.train import train

        train(self, layout, job)

    def course(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"definition": {"stopping"}, "inherited": True})

    def stored(self, layout: Layout) -> list[Stored]:
        found = super().stored(layout)
        with suppress(UserError):
            model = ModelFolder(layout.model(self.variant, self.seed))
            own = {"directions": model.directions[-len(self.directions) :]}  # release 0.1 has only the model's
            found.append(Stored(model.path, own | model.training, published=True))
        return found

    def has_settings_of(self, stored: Stored) -> bool:
        record, ours = stored.record, self.definition
        if not {"engine", "model", "training", "stopping"} <= record.keys():
            return False
        theirs = validate(Variant, {key: record[key] for key in Variant.model_fields}, f"{stored.folder}: ")
        if (record["engine"], record["seed"], theirs.model, theirs.training) != (
            self.engine,
            self.seed,
            ours.model,
            ours.training,
        ):
            return False
        if validate(TrainingData, record.get("data", {}), f"{stored.folder}: ") != self.data:
            return False
        if "directions" in record:
            return bool(record["directions"] == self.directions)
        return stored.folder.name == state_name(record, self.directions)

    def check(self, job: Job) -> None:
        recipe, rule = self.definition.training, self.definition.stopping
        if 0 < recipe.decay_until < rule.max_updates:
            raise UserError(
                f"{self.variant}: the learning rate is zero after update {recipe.decay_until:,} "
                f"(training.decay_until), but stopping.max_updates is {rule.max_updates:,}; make them equal"
            )
        if recipe.self_training and recipe.self_training_start >= rule.max_updates:
            raise UserError(
                f"{self.variant}: self-training would begin after update {recipe.self_training_start:,}, but "
                f"stopping.max_updates is {rule.max_updates:,}; lower training.self_training_after"
            )
        beyond = ENGINES[self.engine].unsupported(**dict(self.definition), compute=job.compute)
        if self.engine == "fairseq" and self.base_model:
            beyond.append("base_model")
        if self.engine == "fairseq" and self.data != TrainingData():
            beyond.append("one_way corpora, or a variant's data.drop or data.add")
        if self.engine == "fairseq" and any(direction.count("-") > 1 for direction in self.directions):
            beyond.append("a language code with a hyphen")
        if beyond:
            raise UserError(
                f"engine {self.engine} cannot do {', '.join(beyond)} as set for {self.variant}; use engine torch"
            )
        if self.engine == "fairseq" and not _has_fairseq(job.compute.fairseq_python):
            raise UserError(
                f"engine fairseq: {job.compute.fairseq_python} is no Python with fairseq. Run `make fairseq`, or "
                "create the environment of envs/fairseq.yaml and set compute.fairseq_python"
            )
        if self.base_model:
            check_base(
                ModelFolder(self.base_model), self.variant, self.definition, self.directions, self.inherited, self.text
            )


@cache
def _has_fairseq(python: str) -> bool:
    look = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('fairseq'))"
    return bool(shutil.which(python)) and not subprocess.run([python, "-I", "-c", look], check=False).returncode


def training_steps(plan: Plan) -> Iterator[Train]:
    for variant, seed in plan.models:
        yield Train(
            variant=variant,
            seed=seed,
            definition=plan.variants[variant],
            directions=plan.directions_of(variant),
            engine=plan.config.engine,
            base_model=plan.base_model,
            text=plan.text,
            inherited=plan.inherited_by(variant),
            data=plan.data_of(variant),
        )
