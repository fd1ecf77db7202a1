"""Thesis chapter 11: BLEU and chrF of every direction."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from interlingua.config import (
    Direction,
    languages_of,
)
from interlingua.evaluations.base import DatasetScoreStep, Evaluation
from interlingua.evaluations.bleu import tables
from interlingua.evaluations.shared_steps import read_texts
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.report.items import Measure, TableItem, reference_first, thesis_name
from interlingua.scores import Scores
from interlingua.workflow.step import Step


class ScoreBleu(DatasetScoreStep):
    directions: list[Direction]
    example_line: int

    def translations(self, layout: Layout) -> dict[Direction, list[Path]]:
        return {
            direction: [layout.translation(self.variant, self.seed, self.dataset, direction, s) for s in ("txt", "tok")]
            for direction in self.directions
        }

    def inputs(self, layout: Layout) -> list[Path]:
        return [*super().inputs(layout), *(path for own in self.translations(layout).values() for path in own)]

    def test_data(self, layout: Layout) -> list[Path]:
        return [layout.references(self.dataset, lang) for lang in languages_of(self.directions)]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.bleu.measure import score_bleu

        texts = read_texts(layout, self.dataset, languages_of(self.directions))
        return score_bleu(self.subject(layout, job), self.dataset, texts, self.translations(layout), self.example_line)


class Bleu(Evaluation[None]):
    position = 10

    @cached_property
    def _directions(self) -> dict[str, list[Direction]]:
        return {test: directions for test in self.plan.tests if (directions := self.plan.translated(test))}

    def declare_steps(self) -> Iterator[Step]:
        line = self.plan.config.example_line
        for model in self.models:
            for test, directions in self._directions.items():
                yield ScoreBleu(**model, dataset=test, directions=directions, example_line=line)

    def results(self, layout: Layout) -> list[Path]:
        """The translations too, so that one that is deleted is made again."""
        translated = (
            own for step in self.steps if isinstance(step, ScoreBleu) for own in step.translations(layout).values()
        )
        return [*super().results(layout), *(path for own in translated for path in own)]

    def tables(self) -> Iterator[TableItem]:
        variants = self.plan.config.variants
        for test, directions in self._directions.items():
            shared: dict[str, Any] = dict(
                section="Translation", scores=[f"bleu.{test}"], dataset=test, subjects=directions
            )
            numbered = variants if test == self.plan.tests[0] else []
            for variant in numbered:
                name = thesis_name("table", (2, 4, 6), variant, "bleu")
                yield TableItem(
                    name=name, make=tables.one_variant, variants=[variant], with_published=tables.with_thesis, **shared
                )
            yield TableItem(name=f"translation_{test}", make=tables.all_variants, variants=variants, **shared)
            for variant in numbered:
                name = thesis_name("table", (3, 5, 7), variant, "examples")
                yield TableItem(name=name, make=tables.examples, variants=[variant], folded=True, **shared)
            if len(compared := reference_first(variants)) > 1:
                name = f"significance_{test}"
                yield TableItem(name=name, make=tables.significance, variants=compared, folded=True, **shared)

    def measures(self) -> Iterator[Measure]:
        for test in self._directions:
            yield Measure(label=f"BLEU, {test}", score=f"bleu.{test}", metric="bleu", digits=2)
            if test == self.plan.tests[0]:
                yield Measure(label=f"chrF, {test}", score=f"bleu.{test}", metric="chrf", digits=2)


EVALUATION = Bleu
