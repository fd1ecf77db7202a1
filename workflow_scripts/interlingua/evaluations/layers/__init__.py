"""How alike the languages are at each layer of the encoder, and what can be read from it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from interlingua.evaluations.base import Evaluation, VectorScoreStep
from interlingua.evaluations.layers import tables
from interlingua.evaluations.shared_steps import read_texts
from interlingua.job import Job
from interlingua.layout import VALID, Layout
from interlingua.report.items import FigureItem, TableItem
from interlingua.scores import Scores, joined
from interlingua.workflow.step import Step


class ScoreLayers(VectorScoreStep):
    """Of one part of a test set."""

    scores_directions = True

    valid_parts: dict[str, str]  # by language, for those that get a POS probe

    def subject_files(self, layout: Layout) -> list[Path]:
        return [*(self.vectors(layout, own) for own in self.valid_parts.values()), *super().subject_files(layout)]

    def test_data(self, layout: Layout) -> list[Path]:
        ((part, languages),) = self.parts.items()
        tags = (layout.reference_tags(own, lang) for lang, valid in self.valid_parts.items() for own in (valid, part))
        return [*(layout.references(part, lang) for lang in languages), *tags]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.layers.measure import score_layers, score_pos_by_layer
        from interlingua.evaluations.pos_probe.measure import Tagged

        def tagged(name: str, lang: str) -> Tagged:
            return Tagged(np.load(self.vectors(layout, name)), np.load(layout.reference_tags(name, lang)))

        ((part, languages),) = self.parts.items()
        texts = read_texts(layout, part, self.readable(languages))
        scores = [score_layers(self.dataset, np.load(self.vectors(layout, part)), texts)]
        for lang in self.readable(self.valid_parts):
            valid, test = tagged(self.valid_parts[lang], lang), tagged(part, lang)
            if valid.fits(lang) and test.fits(lang):  # a reference may divide lines into other words
                scores.append(score_pos_by_layer(self.dataset, lang, valid, test))
        return joined(scores)


def shown(dataset: str, variants: list[str]) -> tuple[TableItem, FigureItem]:
    own: dict[str, Any] = dict(
        name=f"layers_{dataset}", section="The shared space", variants=variants, scores=[f"layers.{dataset}"]
    )
    return (
        TableItem(make=tables.by_layer, dataset=dataset, **own),
        FigureItem(make=tables.panels, dataset=dataset, caption=f"Each encoder layer on {dataset}", wide=True, **own),
    )


class Layers(Evaluation[None]):
    position = 42
    needs = "a first test set with two trained source languages"

    def declare_steps(self) -> Iterator[Step]:
        test, valid = self.plan.tests[0], self.plan.first_parts(VALID)
        part, languages = self.plan.widest_part(test)
        tagged = {lang: valid[lang] for lang in languages if lang in valid and self.plan.is_tagged}
        for model in self.encoders(languages, 2) if len(languages) > 1 else ():
            yield ScoreLayers(**model, dataset=test, parts={part: languages}, valid_parts=tagged)

    def tables(self) -> Iterator[TableItem]:
        yield shown(test := self.plan.tests[0], self.having(f"layers.{test}"))[0]

    def figures(self) -> Iterator[FigureItem]:
        yield shown(test := self.plan.tests[0], self.having(f"layers.{test}"))[1]


EVALUATION = Layers
