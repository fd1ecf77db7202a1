"""A linear POS probe on a frozen encoder: fitted on the validation set's words, scored on a test set's."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from interlingua.evaluations.base import Evaluation, VectorScoreStep
from interlingua.evaluations.pos_probe import tables
from interlingua.job import Job
from interlingua.layout import VALID, Layout
from interlingua.report.items import Measure, TableItem
from interlingua.scores import Scores
from interlingua.workflow.step import Step


class ScorePosProbe(VectorScoreStep):
    def subject_files(self, layout: Layout) -> list[Path]:
        return [layout.vectors(self.variant, self.seed, name) for name in (VALID, self.dataset)]

    def test_data(self, layout: Layout) -> list[Path]:
        return [layout.reference_tags(name, lang) for lang in self.languages for name in (VALID, self.dataset)]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.pos_probe.measure import Tagged, score_pos_probe

        valid, test = (
            Tagged(np.load(path), {lang: np.load(layout.reference_tags(name, lang)) for lang in self.languages})
            for name, path in zip((VALID, self.dataset), self.subject_files(layout), strict=True)
        )
        return score_pos_probe(self.dataset, valid, test)


class PosProbe(Evaluation[None]):
    position = 30

    def declare_steps(self) -> Iterator[Step]:
        test = self.plan.tests[0]
        if languages := [lang for lang in self.plan.encoded(test) if lang in self.plan.encoded(VALID)]:
            yield from (ScorePosProbe(**model, dataset=test, languages=languages) for model in self.models)

    def tables(self) -> Iterator[TableItem]:
        test = self.plan.tests[0]
        yield TableItem(
            name=f"pos_probe_{test}",
            make=tables.agreement,
            section="Parts of speech",
            variants=self.plan.config.variants,
            scores=[f"pos_probe.{test}"],
            dataset=test,
            subjects=self.plan.sources,
        )

    def measures(self) -> Iterator[Measure]:
        test = self.plan.tests[0]
        yield Measure(label=f"POS probe, {test}", score=f"pos_probe.{test}", metric="accuracy")


EVALUATION = PosProbe
