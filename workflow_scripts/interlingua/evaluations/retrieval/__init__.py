"""Cross-language retrieval: is a sentence's nearest neighbour, by cosine, its translation?"""

from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

import numpy as np

from interlingua.config import (
    Direction,
)
from interlingua.evaluations.base import Evaluation, VectorScoreStep
from interlingua.evaluations.retrieval import tables
from interlingua.evaluations.shared_steps import read_texts
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.report.items import Measure, TableItem
from interlingua.scores import Scores
from interlingua.workflow.step import Step


class ScoreRetrieval(VectorScoreStep):
    def test_data(self, layout: Layout) -> list[Path]:
        return [layout.references(self.dataset, lang) for lang in self.languages]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.retrieval.measure import score_retrieval

        texts = read_texts(layout, self.dataset, self.languages)
        return score_retrieval(self.dataset, np.load(self.subject_files(layout)[0]), texts)


class Retrieval(Evaluation[None]):
    position = 40

    @property
    def _tests(self) -> list[str]:
        return [test for test in self.plan.tests if len(self.plan.encoded(test)) > 1]

    def declare_steps(self) -> Iterator[Step]:
        for model in self.models:
            yield from (
                ScoreRetrieval(**model, dataset=test, languages=self.plan.encoded(test)) for test in self._tests
            )

    def tables(self) -> Iterator[TableItem]:
        for test in self._tests:
            yield TableItem(
                name=f"retrieval_{test}",
                make=tables.errors,
                section="The shared space",
                variants=self.plan.config.variants,
                scores=[f"retrieval.{test}"],
                dataset=test,
                subjects=[Direction.of(*ends) for ends in permutations(self.plan.sources, 2)],
            )

    def measures(self) -> Iterator[Measure]:
        if (test := self.plan.tests[0]) in self._tests:
            label = f"Retrieval error, {test}"
            yield Measure(label=label, score=f"retrieval.{test}", metric="error", higher_is_better=False)


EVALUATION = Retrieval
