"""The slides' on-line training: select pairs from linked documents, train on them, and test again."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from interlingua.config import (
    Decoding,
    Direction,
    Lang,
    OnlineRecipe,
    PerLanguage,
    Section,
    languages_of,
)
from interlingua.corpus.documents import linked_files
from interlingua.errors import UserError
from interlingua.evaluations.base import Evaluation, ModelStep, ScoreStep
from interlingua.evaluations.online import tables
from interlingua.evaluations.shared_steps import read_texts
from interlingua.job import Job
from interlingua.layout import VALID, Layout
from interlingua.model.folder import model_files
from interlingua.report.items import TableItem
from interlingua.scores import Scores
from interlingua.training.steps import Training
from interlingua.training.stored import Stored
from interlingua.workflow.lineage import agree
from interlingua.workflow.step import Step


class OnlineSettings(Section):
    languages: tuple[Lang, Lang]
    """The two languages to train."""
    documents: PerLanguage | None
    """Linked documents, such as `wikipedia/*.{lang}`."""
    known: PerLanguage | None
    """Line-aligned text on which the choice of pairs is measured. `null` takes the validation set."""
    recipe: OnlineRecipe
    """How the model is trained on the pairs that it accepts."""

    @property
    def directions(self) -> list[Direction]:
        return [Direction.of(*self.languages), Direction.of(*self.languages).reverse]


def online_model(layout: Layout, variant: str, seed: int) -> Path:
    return layout.root / "online" / variant / f"seed{seed}"


class TrainOnline(Training, ModelStep):
    settings: OnlineSettings
    valid: str  # the part of the validation set that has both languages
    tests: list[str]  # parts, whose sentences are taken out of the documents
    promised: list[str]  # documents that can be downloaded or synthesized

    @property
    def documents(self) -> list[tuple[Path, Path]]:
        linked = linked_files(self.settings.documents or "", self.settings.languages, self.promised)
        return [(Path(first), Path(second)) for first, second in linked]

    def known(self, layout: Layout) -> list[Path]:
        pattern = self.settings.known or str(layout.references(self.valid, "{lang}"))
        return [Path(pattern.replace("{lang}", lang)) for lang in self.settings.languages]

    def test_files(self, layout: Layout, tests: list[str]) -> list[Path]:
        return [layout.references(test, lang) for test in tests for lang in self.settings.languages]

    def inputs(self, layout: Layout) -> list[Path]:
        return [*self.origin_inputs(layout), *self.test_files(layout, self.tests)]

    @property
    def _found_documents(self) -> list[Path]:
        with suppress(UserError):  # `check` reports it, if the job is to run
            return [path for pair in self.documents for path in pair]
        return []

    def origin_inputs(self, layout: Layout) -> list[Path]:
        return [*self.subject_files(layout), *self.known(layout), *self._found_documents]

    def origin_settings(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"tests", "promised"})

    def course(self) -> dict[str, Any]:
        return {"languages": list(self.settings.languages), **self.settings.recipe.model_dump(exclude={"epochs"})}

    def outputs(self, layout: Layout) -> list[Path]:
        return model_files(online_model(layout, self.variant, self.seed))

    def check(self, job: Job) -> None:
        assert self.documents

    def states(self, layout: Layout) -> Path:
        return layout.state(f"{self.variant}.online", self.seed)

    def has_settings_of(self, stored: Stored) -> bool:
        return agree(stored.record, self.course())

    def cause_in_tests(self, before: dict[str, Any], layout: Layout, drawn: Layout) -> str | None:
        from interlingua.evaluations.online.training import first_difference

        old, new = self.test_files(layout, before["tests"]), self.test_files(drawn, self.tests)
        return first_difference(self._found_documents, [path for path in old if path.exists()], new)

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.evaluations.online.training import train_online
        from interlingua.training.publishing import publish

        finished = train_online(self, self.subject(layout, job), layout, job)
        job.check_settings()
        publish(finished, online_model(layout, self.variant, self.seed), layout)


class ScoreOnline(ScoreStep):
    scores_directions = True

    directions: list[Direction]
    tests: dict[str, str]  # for each test set, its part with both languages
    decoding: Decoding

    def folder(self, layout: Layout) -> Path:
        return online_model(layout, self.variant, self.seed)

    def before(self, layout: Layout) -> dict[tuple[str, Direction], Path]:
        keys = ((test, direction) for test in self.tests for direction in self.directions)
        return {key: layout.translation(self.variant, self.seed, *key) for key in keys}

    def inputs(self, layout: Layout) -> list[Path]:
        return [*super().inputs(layout), *self.before(layout).values()]

    def test_data(self, layout: Layout) -> list[Path]:
        return [layout.references(part, lang) for part in self.tests.values() for lang in languages_of(self.directions)]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.online.measure import score_online

        subject = self.subject(layout, job)
        texts = {test: read_texts(layout, part, languages_of(self.directions)) for test, part in self.tests.items()}
        return score_online(subject, subject.history, self.directions, texts, self.before(layout), self.decoding)


class Online(Evaluation[OnlineSettings]):
    position = 100
    section = OnlineSettings
    is_application = True
    needs = "documents, in languages that are trained and validated both ways"

    def declare_steps(self) -> Iterator[Step]:
        plan = self.plan
        settings = self.settings.model_copy(update={"languages": tuple(map(plan.own, self.settings.languages))})
        models = [own for own in self.models if set(settings.directions) <= set(plan.directions_of(own["variant"]))]
        if not settings.documents or not models:
            return
        tests = {name: part for name in plan.datasets if (part := plan.translated(name).get(settings.directions[0]))}
        if not (valid := tests.pop(VALID, "")) and not settings.known:
            return
        removed = [part for test, part in tests.items() if plan.datasets[test].remove_from_training]
        pattern = settings.documents.replace("{lang}", "*")
        promised = [file for file in plan.obtainable if fnmatchcase(file, pattern)]
        for model in models:
            yield TrainOnline(**model, settings=settings, valid=valid, tests=removed, promised=promised)
            yield ScoreOnline(**model, directions=settings.directions, tests=tests, decoding=plan.config.decoding)

    def tables(self) -> Iterator[TableItem]:
        shared: dict[str, Any] = dict(section="On-line training", variants=self.having("online"), scores=["online"])
        yield TableItem(name="online_selection", make=tables.selection, **shared)
        yield TableItem(name="online_bleu", make=tables.bleu, **shared)


EVALUATION = Online
