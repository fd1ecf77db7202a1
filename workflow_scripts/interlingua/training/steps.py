"""Thesis section 10.4: the training step."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal

from interlingua.config import Direction, Variant, find_language, languages_of, validate
from interlingua.errors import UserError
from interlingua.job import Job
from interlingua.layout import Layout, subwords_name, truecaser_name
from interlingua.model.folder import ModelFolder, model_files
from interlingua.release1.names import state_name
from interlingua.text import TextPipeline
from interlingua.training.engines import ENGINES
from interlingua.training.stored import Stored, states_in
from interlingua.workflow.plan import Plan
from interlingua.workflow.step import Step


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

    def inputs(self, layout: Layout) -> list[Path]:
        model = self.definition.model
        own, files = layout.using(model.vocabulary), [layout.pairs]
        for lang in languages_of(self.directions):
            files += [layout.sentences(lang), own.truecaser(lang), own.subwords(lang)]
            files += [own.array(lang, name) for name in model.arrays]
        return files + (model_files(self.base_model) if self.base_model else [])

    def outputs(self, layout: Layout) -> list[Path]:
        folder = layout.model(self.variant, self.seed)
        text = (name(lang) for lang in languages_of(self.directions) for name in (truecaser_name, subwords_name))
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
        beyond = ENGINES[self.engine].unsupported(**dict(self.definition), compute=job.compute)
        if self.engine == "fairseq" and self.base_model:
            beyond.append("base_model")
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
            self._check_base(ModelFolder(self.base_model))

    def _check_base(self, base: ModelFolder) -> None:
        if base.text != self.text:
            raise UserError(f"text: base_model was trained with `text: {base.text}`; set that, or `text: auto`")
        if unlike := [
            lang
            for lang in languages_of(self.directions)
            if find_language(lang, base.vocabularies, True) not in (lang, None)
        ]:
            raise UserError(
                f"languages: spell '{unlike[0]}' as base_model does, which has {', '.join(base.vocabularies)}"
            )
        if base.shape.joint:
            raise UserError("base_model: its vocabulary is joint, so it cannot take another language")
        for key, value in base.shape:
            if key != "dropout" and (own := getattr(self.definition.model, key)) != value:
                raise UserError(f"base_model: its model.{key} is {value}, but {self.variant} has {own}")
        for direction in self.directions:
            if set(direction.languages) <= set(base.vocabularies):
                raise UserError(
                    f"directions: base_model has both ends of {direction}; list only those with a new language"
                )
        if missing := set(self.inherited) - set(base.vocabularies):
            raise UserError(f"languages: {', '.join(sorted(missing))} is neither in base_model nor in directions")
        if self.definition.training.freeze != "none":
            raise UserError("training.freeze: base_model already says what is frozen")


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
            directions=plan.directions,
            engine=plan.config.engine,
            base_model=plan.base_model,
            text=plan.text,
            inherited=plan.inherited,
        )
