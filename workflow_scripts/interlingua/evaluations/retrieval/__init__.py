"""Cross-language retrieval: is a sentence's nearest neighbour its translation?"""

from collections.abc import Iterator, Sequence
from itertools import chain, permutations
from pathlib import Path
from typing import Any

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

        read = {part: own for part, languages in self.parts.items() if len(own := self.readable(languages)) > 1}
        return joined(
            score_retrieval(self.dataset, np.load(self.vectors(layout, part)), read_texts(layout, part, languages))
            for part, languages in read.items()
        )


def table_items(dataset: str, variants: list[str], directions: Sequence[str]) -> Iterator[TableItem]:
    own: dict[str, Any] = dict(section="The shared space", variants=variants, scores=[f"retrieval.{dataset}"])
    for name, make in (("retrieval", tables.errors), ("xsim", tables.xsim), ("centred", tables.centred)):
        yield TableItem(name=f"{name}_{dataset}", make=make, dataset=dataset, subjects=list(directions), **own)


def headline_measures(dataset: str) -> Iterator[Measure]:
    own: dict[str, Any] = dict(score=f"retrieval.{dataset}", higher_is_better=False)
    meaning = "The share of test sentences whose nearest vector in another language is not their translation."
    yield Measure(label=f"Retrieval error, {dataset}", metric="error", meaning=meaning, **own)
    meaning = "The same error as LASER measures it, which discounts sentences that are close to all others."
    yield Measure(label=f"xsim, {dataset}", metric="xsim", meaning=meaning, **own)


class Retrieval(Evaluation[None]):
    position = 40
    needs = "a test set with two trained source languages"

    def _parts(self, test: str) -> dict[str, list[str]]:
        return {part: languages for part, languages in self.plan.encoded(test).items() if len(languages) > 1}

    @property
    def _tests(self) -> list[str]:
        return list(filter(self._parts, self.plan.tests))

    def declare_steps(self) -> Iterator[Step]:
        for test in self._tests:
            parts = self._parts(test)
            for model in self.encoders(chain(*parts.values()), 2):
                yield ScoreRetrieval(**model, dataset=test, parts=parts)

    def tables(self) -> Iterator[TableItem]:
        for test in self._tests:
            directions = [Direction.of(*ends) for own in self._parts(test).values() for ends in permutations(own, 2)]
            yield from table_items(test, self.having(f"retrieval.{test}"), directions)

    def measures(self) -> Iterator[Measure]:
        if (test := self.plan.tests[0]) in self._tests:
            yield from headline_measures(test)


EVALUATION = Retrieval
