"""How often a POS head agrees with the tagger, word by word, on test data."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from interlingua.evaluations.base import Evaluation, VectorScoreStep
from interlingua.evaluations.pos import tables
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.report.items import FigureItem, TableItem
from interlingua.scores import Scores
from interlingua.workflow.step import Step


class ScorePos(VectorScoreStep):
    def test_data(self, layout: Layout) -> list[Path]:
        return [layout.reference_tags(self.dataset, lang) for lang in self.languages]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.pos.measure import score_pos

        tags = dict(zip(self.languages, map(np.load, self.test_data(layout)), strict=True))
        return score_pos(self.dataset, np.load(self.subject_files(layout)[0]), tags)


class Pos(Evaluation[None]):
    position = 20

    def declare_steps(self) -> Iterator[Step]:
        for model in self.models:
            for test in self.plan.tests:
                if self.plan.has_head(model["variant"]) and (languages := self.plan.encoded(test)):
                    yield ScorePos(**model, dataset=test, languages=languages)

    def tables(self) -> Iterator[TableItem]:
        for test in self.plan.tests:
            if variants := self.having(f"pos.{test}"):
                yield TableItem(
                    name=f"pos_{test}",
                    make=tables.agreement,
                    section="Parts of speech",
                    variants=variants,
                    scores=[f"pos.{test}"],
                    dataset=test,
                    subjects=self.plan.sources,
                )

    def figures(self) -> Iterator[FigureItem]:
        test = self.plan.tests[0]
        for variant in self.having(f"pos.{test}"):
            yield FigureItem(
                name=f"confusion_{variant}",
                make=tables.confusion,
                section="Parts of speech",
                caption=f"POS tags of {variant} on {test}",
                variants=[variant],
                scores=[f"pos.{test}"],
            )


EVALUATION = Pos
