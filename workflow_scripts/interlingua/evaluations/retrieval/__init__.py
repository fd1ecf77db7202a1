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
from interlingua.scores import Scores, joined
from interlingua.workflow.step import Step


class ScoreRetrieval(VectorScoreStep):
    scores_directions = True

    def test_data(self, layout: Layout) -> list[Path]:
        return [layout.references(part, lang) for part, languages in self.parts.items() for lang in languages]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.retrieval.measure import score_retrieval

        return joined(
            score_retrieval(self.dataset, np.load(self.vectors(layout, part)), read_texts(layout, part, languages))
            for part, languages in self.parts.items()
        )


class Retrieval(Evaluation[None]):
    position = 40
    needs = "a test set with two trained source languages"

    def _parts(self, test: str) -> dict[str, list[str]]:
        return {part: languages for part, languages in self.plan.encoded(test).items() if len(languages) > 1}

    @property
    def _tests(self) -> list[str]:
        return list(filter(self._parts, self.plan.tests))

    def declare_steps(self) -> Iterator[Step]:
        for model in self.models:
            yield from (ScoreRetrieval(**model, dataset=test, parts=self._parts(test)) for test in self._tests)

    def tables(self) -> Iterator[TableItem]:
        for test in self._tests:
            yield TableItem(
                name=f"retrieval_{test}",
                make=tables.errors,
                section="The shared space",
                variants=self.plan.config.variants,
                scores=[f"retrieval.{test}"],
                dataset=test,
                subjects=[Direction.of(*ends) for own in self._parts(test).values() for ends in permutations(own, 2)],
            )

    def measures(self) -> Iterator[Measure]:
        if (test := self.plan.tests[0]) in self._tests:
            label = f"Retrieval error, {test}"
            yield Measure(label=label, score=f"retrieval.{test}", metric="error", higher_is_better=False)


EVALUATION = Retrieval
