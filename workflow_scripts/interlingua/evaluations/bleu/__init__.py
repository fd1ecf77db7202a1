"""Thesis chapter 11: BLEU and chrF of every direction."""

from collections import defaultdict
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
from interlingua.files import read_json
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.report.items import Measure, TableItem, reference_first, thesis_name
from interlingua.scores import Scores, joined
from interlingua.workflow.step import Step


class ScoreBleu(DatasetScoreStep):
    parts: dict[str, list[Direction]]
    more_references: list[tuple[str, str]]  # a part and a language
    example_line: int

    def translations(self, layout: Layout) -> dict[Direction, list[Path]]:
        return {
            direction: [layout.translation(self.variant, self.seed, self.dataset, direction, s) for s in ("txt", "tok")]
            for directions in self.parts.values()
            for direction in directions
        }

    def inputs(self, layout: Layout) -> list[Path]:
        return [*super().inputs(layout), *(path for own in self.translations(layout).values() for path in own)]

    def test_data(self, layout: Layout) -> list[Path]:
        files = [layout.references(part, lang) for part, own in self.parts.items() for lang in languages_of(own)]
        return [*files, *(layout.more_references(*own) for own in self.more_references)]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.bleu.measure import score_bleu

        subject, translations, scores = self.subject(layout, job), self.translations(layout), []
        for part, directions in self.parts.items():
            texts = read_texts(layout, part, languages_of(directions))
            more = {
                lang: read_json(layout.more_references(part, lang)) for own, lang in self.more_references if own == part
            }
            files = {direction: translations[direction] for direction in directions}
            scores.append(score_bleu(subject, self.dataset, texts, more, files, self.example_line))
        return joined(scores)


class Bleu(Evaluation[None]):
    position = 10
    needs = "a test set with a trained source language and a trained target language"

    @cached_property
    def _directions(self) -> dict[str, list[Direction]]:
        return {test: list(directions) for test in self.plan.tests if (directions := self.plan.translated(test))}

    def declare_steps(self) -> Iterator[Step]:
        line = self.plan.config.example_line
        for test in self._directions:
            parts = defaultdict(list)
            for direction, part in self.plan.translated(test).items():
                parts[part].append(direction)
            more = [(part.name, lang) for part in self.plan.parts[test] for lang in part.with_more_references]
            for model in self.models:
                yield ScoreBleu(**model, dataset=test, parts=parts, more_references=more, example_line=line)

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
