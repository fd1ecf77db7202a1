"""How often a POS head agrees with the tagger, word by word, on test data."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from interlingua.evaluations.base import Evaluation, VectorScoreStep, by_part
from interlingua.evaluations.pos import tables
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.report.items import FigureItem, TableItem
from interlingua.scores import Scores, joined
from interlingua.workflow.step import Step


class ScorePos(VectorScoreStep):
    def test_data(self, layout: Layout) -> list[Path]:
        return [layout.reference_tags(part, lang) for part, languages in self.parts.items() for lang in languages]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.pos.measure import score_pos

        return joined(
            score_pos(
                self.dataset,
                np.load(self.vectors(layout, part)),
                {lang: np.load(layout.reference_tags(part, lang)) for lang in languages},
            )
            for part, languages in self.parts.items()
        )


class Pos(Evaluation[None]):
    position = 20
    needs = "a variant with a POS head, and a test set with a trained source language"

    def declare_steps(self) -> Iterator[Step]:
        for model in self.models:
            for test in self.plan.tests:
                if self.plan.has_head(model["variant"]) and (parts := by_part(self.plan.first_parts(test))):
                    yield ScorePos(**model, dataset=test, parts=parts)

    def tables(self) -> Iterator[TableItem]:
        for test in self.plan.tests:
            if variants := self.having(f"pos.{test}"):
                own: dict[str, Any] = dict(
                    section="Parts of speech", variants=variants, scores=[f"pos.{test}"], dataset=test
                )
                yield TableItem(name=f"pos_{test}", make=tables.agreement, subjects=self.plan.sources, **own)
                yield TableItem(name=f"confusions_{test}", make=tables.commonest, **own)

    def figures(self) -> Iterator[FigureItem]:
        test = self.plan.tests[0]
        for variant in self.having(f"pos.{test}"):
            yield FigureItem(
                name=f"confusion_{variant}",
                make=tables.confusion,
                section="Parts of speech",
                caption=f"POS tags of {variant} on {test}",
                notes=["Each cell counts words, of all languages and seeds. Agreement is blue, and errors are orange."],
                variants=[variant],
                scores=[f"pos.{test}"],
            )


EVALUATION = Pos
