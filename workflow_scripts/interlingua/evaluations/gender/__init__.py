"""Thesis chapter 14: can an SVM read a person's gender off one English encoder state?"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import PositiveInt

from interlingua.config import (
    Section,
)
from interlingua.evaluations.base import Evaluation, ScoreStep
from interlingua.evaluations.gender import tables
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.report.items import FigureItem, Measure, TableItem
from interlingua.scores import Scores
from interlingua.workflow.step import Step


class GenderSettings(Section):
    file: str
    """The WinoMT sentences."""
    train_rows: PositiveInt
    """How many of them the probe learns from. It is tested on the rest."""
    repeats: PositiveInt
    """The number of random splits."""


class ScoreGender(ScoreStep):
    english: str
    settings: GenderSettings

    def test_data(self, layout: Layout) -> list[Path]:
        return [Path(self.settings.file)]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.gender.measure import score_gender

        return score_gender(self.subject(layout, job), self.english, self.settings)


class Gender(Evaluation[GenderSettings]):
    position = 60
    needs = "a trained encoder for English"
    section = GenderSettings

    def declare_steps(self) -> Iterator[Step]:
        if english := self.plan.english:
            yield from (
                ScoreGender(**model, english=english, settings=self.settings) for model in self.encoders([english])
            )

    @property
    def _shared(self) -> dict[str, Any]:
        return dict(section="Gender", variants=self.having("gender"), scores=["gender"])

    def tables(self) -> Iterator[TableItem]:
        yield TableItem(name="table11", make=tables.accuracy, with_published=tables.with_thesis, **self._shared)
        for name, word in zip(("table12", "table13"), tables.PROBED, strict=True):
            yield TableItem(name=name, make=tables.misclassified, subjects=[word], folded=True, **self._shared)

    def figures(self) -> Iterator[FigureItem]:
        yield FigureItem(name="figure13", make=tables.bars, caption="Accuracy of the gender probe", **self._shared)

    def measures(self) -> Iterator[Measure]:
        note = "Gender is on the split that keeps twins together."
        for word in tables.PROBED:
            yield Measure(
                label=f"Gender, {word}",
                score="gender",
                metric="accuracy_grouped",
                subject=word,
                note=note,
                meaning=f"How often a classifier reads gender from the {word}'s state. Chance is about 0.5.",
            )


EVALUATION = Gender
