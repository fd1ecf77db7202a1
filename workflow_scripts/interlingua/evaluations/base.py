"""What an evaluation declares: its settings, its steps, and its tables and figures."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast

from interlingua.config import Direction, Section, find_language, languages_of
from interlingua.files import fingerprint
from interlingua.job import Job
from interlingua.layout import Layout, file_name
from interlingua.model.folder import DESCRIPTION, ModelFolder, model_files
from interlingua.report.items import FigureItem, Measure, TableItem
from interlingua.scores import Scores, write_scores
from interlingua.subjects.outside import NO_SEED, Outside
from interlingua.workflow.digests import digest
from interlingua.workflow.plan import Plan
from interlingua.workflow.step import Step

if TYPE_CHECKING:
    from interlingua.corpus.seen import Seen
    from interlingua.subjects.ours import OurModel

DIRECTION = re.compile(r"[a-z]{2,3}(_\w+)?-[a-z]{2,3}(_\w+)?")
SettingsT = TypeVar("SettingsT")


class ModelStep(Step):
    """A step on one subject: a model of the experiment, or else a `reference`, whose name is then the `variant`."""

    wildcards = "{variant}.seed{seed}"

    variant: str
    seed: int
    reference: Outside | None = None

    def fill(self, pattern: str) -> str:
        return super().fill(pattern.replace("{variant}", file_name(self.variant)))

    def dump(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude=set() if self.reference else {"reference"})

    def check(self, job: Job) -> None:
        if self.reference:
            self.reference.check()

    @property
    def model(self) -> dict[str, Any]:
        """The fields that name the subject, for another step on it."""
        return {"variant": self.variant, "seed": self.seed, "reference": self.reference}

    @property
    def is_ours(self) -> bool:
        return not self.reference or self.reference.kind == "ours"

    def folder(self, layout: Layout) -> Path:
        return self.reference.folder if self.reference else layout.model(self.variant, self.seed)

    def subject_files(self, layout: Layout) -> list[Path]:
        return self.reference.files if self.reference else model_files(self.folder(layout))

    def readable(self, languages: Iterable[str]) -> list[str]:
        return [lang for lang in languages if not self.reference or self.reference.reads(lang)]

    def supervised(self, layout: Layout) -> list[Direction]:
        """What the model was really trained on, its base model's directions included. Denoising is left out."""
        directions = ModelFolder(self.folder(layout)).directions if self.is_ours else []
        return [own for own in directions if own.source != own.target]

    def is_supervised(self, layout: Layout, directions: Iterable[str]) -> dict[str, bool]:
        """A reference may spell languages in another way. What a Hugging Face model trained on is not known."""
        trained = set(self.supervised(layout))
        spelt = cache(lambda lang: find_language(lang, languages_of(trained)) or lang)
        if self.reference is None:
            return {own: own in trained for own in directions}
        return {own: Direction.of(*map(spelt, Direction(own).languages)) in trained for own in directions if trained}

    def subject(self, layout: Layout, job: Job) -> OurModel:
        """A Hugging Face model has those of its methods that the evaluations which take it call."""
        if self.reference and self.reference.kind != "ours":
            from interlingua.subjects.huggingface import HuggingFaceEncoder
            from interlingua.subjects.huggingface_translator import HuggingFaceTranslator

            kind = HuggingFaceEncoder if self.reference.kind == "encoder" else HuggingFaceTranslator
            return cast("OurModel", kind(self.reference, job.device()))
        from interlingua.subjects.ours import OurModel

        return OurModel(self.folder(layout), layout, job, self.reference.precision if self.reference else "float32")


class ScoreStep(ModelStep):
    """It writes one score file. Two subjects' scores are compared only if their `test_data` had the same content."""

    scores_directions: ClassVar[bool] = False  # then each row says whether its direction is supervised

    @property
    def score(self) -> str:
        return self.rule().removeprefix("score_")

    def test_data(self, layout: Layout) -> list[Path]:
        raise NotImplementedError

    def measure(self, layout: Layout, job: Job) -> Scores:
        raise NotImplementedError

    def inputs(self, layout: Layout) -> list[Path]:
        described = [self.folder(layout) / DESCRIPTION] * (self.scores_directions and self.is_ours)
        return list(dict.fromkeys([*self.subject_files(layout), *described, *self.test_data(layout)]))

    def outputs(self, layout: Layout) -> list[Path]:
        return [layout.scores(self.variant, self.seed, self.score)]

    def run(self, layout: Layout, job: Job) -> None:
        test_data = fingerprint([digest(path, layout) for path in self.test_data(layout)])
        scores = self.measure(layout, job)._replace(test_data=test_data)
        if self.scores_directions:
            subjects = {row.subject for row in scores.rows}
            known = self.is_supervised(layout, (own for own in subjects if DIRECTION.fullmatch(own)))
            scores = scores.marked([own for own in known if known[own]], subjects - known.keys())
        if self.reference and (note := self.reference.note(self.variant)):
            scores.details["caveats"] = [note, *scores.details.get("caveats", [])]
        write_scores(self.outputs(layout)[0], scores)


class DatasetScoreStep(ScoreStep):
    """One for each test set."""

    wildcards = "{variant}.seed{seed}.{dataset}"

    dataset: str

    @property
    def score(self) -> str:
        return f"{super().score}.{self.dataset}"


class VectorScoreStep(DatasetScoreStep):
    """It reads what the step `encode` stored, in place of the subject itself."""

    parts: dict[str, list[str]]  # the languages to score in each

    def vectors(self, layout: Layout, part: str) -> Path:
        return layout.vectors(self.variant, self.seed, part)

    def subject_files(self, layout: Layout) -> list[Path]:
        return [self.vectors(layout, part) for part in self.parts]


def by_part(parts: Mapping[str, str]) -> dict[str, list[str]]:
    """From each language's part to each part's languages."""
    return {part: [lang for lang, own in parts.items() if own == part] for part in parts.values()}


class UnseenStep(Step):
    """It prepares test data for all subjects, less the sentences that the experiment's models have seen."""

    languages: list[str]
    base_model: Path | None

    def inputs(self, layout: Layout) -> list[Path]:
        base = model_files(self.base_model) if self.base_model else []
        return [layout.pairs, *map(layout.sentences, self.languages), *base]

    def seen(self, layout: Layout) -> Seen:
        from interlingua.corpus.seen import seen_in_corpus

        return seen_in_corpus(layout, self.languages, self.base_model)


class Evaluation(Generic[SettingsT]):
    position: ClassVar[int]  # in metrics.tsv and on the page
    section: ClassVar[type[Section] | None] = None  # its part of the config
    needs: ClassVar[str] = ""  # what it cannot run without
    is_application: ClassVar[bool] = False  # naming it as a target adds it to the experiment

    def __init__(self, plan: Plan, settings: SettingsT) -> None:
        self.plan, self.settings = plan, settings
        self.models: list[dict[str, Any]] = [{"variant": variant, "seed": seed} for variant, seed in plan.models]

    def references(self, takes: Callable[[Outside], bool]) -> list[dict[str, Any]]:
        found = self.plan.references.items()
        return [{"variant": name, "seed": NO_SEED, "reference": own} for name, own in found if takes(own)]

    def encoders(
        self, languages: Iterable[str], fewest: int | None = None, words: bool = False
    ) -> list[dict[str, Any]]:
        """The models, and the references that read all `languages` or the `fewest`; with our `words`, if asked."""
        asked = set(languages)

        def takes(own: Outside) -> bool:
            return sum(map(own.reads, asked)) >= (fewest or len(asked)) and (not words or own.text == self.plan.text)

        return [*self.models, *self.references(takes)]

    def why_not(self) -> str | None:
        """Why it cannot run, if it cannot and that may surprise the user."""
        return None if self.steps else f"it needs {self.needs}"

    def declare_steps(self) -> Iterable[Step]:
        """None, if the experiment gives it nothing to measure."""
        raise NotImplementedError

    def further_steps(self) -> Iterable[Step]:
        """Steps that run only if their files are needed. They add nothing to the tables."""
        return ()

    def tables(self) -> Iterable[TableItem]:
        return ()

    def figures(self) -> Iterable[FigureItem]:
        return ()

    def measures(self) -> Iterable[Measure]:
        """Its rows in the comparison."""
        return ()

    def facts(self) -> dict[str, str]:
        """Settings that a reader of the report should know, by name."""
        return {}

    def shared_scores(self) -> list[Path]:
        """Score files that belong to no model."""
        return []

    def pages(self) -> dict[str, Path]:
        """Further pages, by title."""
        return {}

    def results(self, layout: Layout) -> list[Path]:
        """What its target asks for."""
        own = (path for step in self.score_steps for path in step.outputs(layout))
        return [*own, *(layout.root / path for path in self.shared_scores())]

    @cached_property
    def steps(self) -> list[Step]:
        return list(self.declare_steps())

    @property
    def score_steps(self) -> list[ScoreStep]:
        return [step for step in self.steps if isinstance(step, ScoreStep)]

    def having(self, score: str) -> list[str]:
        """The variants that get this score file."""
        return list(dict.fromkeys(step.variant for step in self.score_steps if step.score == score))
