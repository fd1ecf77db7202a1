"""A linear POS probe on a frozen encoder: fitted on the validation set's words, scored on a test set's."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from interlingua.evaluations.base import Evaluation, VectorScoreStep, by_part
from interlingua.evaluations.pos_probe import tables
from interlingua.job import Job
from interlingua.layout import VALID, Layout
from interlingua.report.items import Measure, TableItem
from interlingua.scores import Scores, joined
from interlingua.workflow.step import Step


class ScorePosProbe(VectorScoreStep):
    valid_parts: dict[str, str]  # by language

    def subject_files(self, layout: Layout) -> list[Path]:
        valid = (self.vectors(layout, part) for part in dict.fromkeys(self.valid_parts.values()))
        return [*valid, *super().subject_files(layout)]

    def test_data(self, layout: Layout) -> list[Path]:
        tested = ((part, lang) for part, languages in self.parts.items() for lang in languages)
        return [layout.reference_tags(own, lang) for part, lang in tested for own in (self.valid_parts[lang], part)]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.pos_probe.measure import Tagged, score_pos_probe

        def tagged(part: str, lang: str) -> Tagged:
            return Tagged(np.load(self.vectors(layout, part)), np.load(layout.reference_tags(part, lang)))

        return joined(
            score_pos_probe(self.dataset, lang, tagged(self.valid_parts[lang], lang), tagged(part, lang))
            for part, languages in self.parts.items()
            for lang in self.readable(languages)
        )


class PosProbe(Evaluation[None]):
    position = 30
    needs = "a trained source language that is in the validation set and in the first test set"

    def declare_steps(self) -> Iterator[Step]:
        test = self.plan.tests[0]
        valid = self.plan.first_parts(VALID)
        if tested := {lang: part for lang, part in self.plan.first_parts(test).items() if lang in valid}:
            own: dict[str, Any] = dict(parts=by_part(tested), valid_parts={lang: valid[lang] for lang in tested})
            yield from (ScorePosProbe(**model, dataset=test, **own) for model in self.encoders(tested, 1, words=True))

    def tables(self) -> Iterator[TableItem]:
        test = self.plan.tests[0]
        yield TableItem(
            name=f"pos_probe_{test}",
            make=tables.agreement,
            section="Parts of speech",
            variants=self.having(f"pos_probe.{test}"),
            scores=[f"pos_probe.{test}"],
            dataset=test,
            subjects=self.plan.sources,
        )

    def measures(self) -> Iterator[Measure]:
        test = self.plan.tests[0]
        meaning = "How often a linear classifier reads a word's part of speech from its encoder state."
        yield Measure(label=f"POS probe, {test}", score=f"pos_probe.{test}", metric="accuracy", meaning=meaning)


EVALUATION = PosProbe
