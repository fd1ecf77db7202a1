"""Thesis chapter 12: an English inference classifier on frozen encoders, tested in each language."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PositiveInt

from interlingua.config import (
    Section,
)
from interlingua.evaluations.base import Evaluation, ScoreStep
from interlingua.evaluations.xnli import tables
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.report.items import Measure, TableItem, thesis_name
from interlingua.scores import Scores
from interlingua.workflow.step import Step


class XnliSettings(Section):
    train: Annotated[list[str], Field(min_length=1)]
    """The English pairs that the classifier learns from. Of several files, the first that exists is used."""
    train_pairs: PositiveInt | None
    """Uses only the first so many. `null` uses all."""
    dev: str
    """The pairs that choose the best epoch."""
    test: str
    """The test pairs of all languages."""
    test_pairs: PositiveInt | None
    """The number that each language must have. `null` lifts the check."""
    epochs: PositiveInt
    """The classifier's passes over its training pairs."""

    @property
    def train_file(self) -> str:
        """The first that is there; failing that the last, which a rule may know how to get."""
        return next((file for file in self.train if Path(file).exists()), self.train[-1])


class ScoreXnli(ScoreStep):
    languages: list[str]
    settings: XnliSettings

    def test_data(self, layout: Layout) -> list[Path]:
        return [Path(file) for file in (self.settings.train_file, self.settings.dev, self.settings.test)]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.xnli.measure import score_xnli

        return score_xnli(self.subject(layout, job), self.readable(self.languages), self.settings, self.seed)


class Xnli(Evaluation[XnliSettings]):
    position = 50
    needs = "a trained encoder for English"
    section = XnliSettings

    def declare_steps(self) -> Iterator[Step]:
        for model in self.encoders([self.plan.english]) if self.plan.english else ():
            yield ScoreXnli(**model, languages=self.plan.sources, settings=self.settings)

    def tables(self) -> Iterator[TableItem]:
        for variant in self.having("xnli"):
            yield TableItem(
                name=thesis_name("table", (8, 9, 10), variant, "xnli"),
                make=tables.accuracy,
                with_published=tables.with_thesis,
                section="Inference",
                variants=[variant],
                scores=["xnli"],
                dataset="xnli",
                subjects=self.plan.sources,
            )

    def measures(self) -> Iterator[Measure]:
        own: dict[str, Any] = dict(score="xnli", metric="accuracy")
        meaning = "How often a classifier, trained on English vectors, tells in each language whether one sentence "
        yield Measure(label="XNLI", meaning=f"{meaning}follows from another. Chance is 0.333.", **own)
        label, meaning = "XNLI, drop from English", "That accuracy in English, less its mean in the other languages."
        yield Measure(label=label, weigh=tables.drop_from_english, higher_is_better=False, meaning=meaning, **own)


EVALUATION = Xnli
