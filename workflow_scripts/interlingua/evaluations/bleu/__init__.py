"""Thesis chapter 11: BLEU and chrF of every direction."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from interlingua.config import Direction, languages_of
from interlingua.errors import UserError
from interlingua.evaluations.base import DatasetScoreStep, Evaluation
from interlingua.evaluations.bleu import matrix, tables, zero_shot
from interlingua.evaluations.bleu.choice import BleuSettings, Choice
from interlingua.evaluations.bleu.translation import Pivots, Translate, direct_files
from interlingua.evaluations.shared_steps import read_texts
from interlingua.files import read_json
from interlingua.job import Job
from interlingua.layout import VALID, Layout, file_name
from interlingua.report.items import FigureItem, Measure, TableItem, reference_first, thesis_name
from interlingua.scores import Scores, joined
from interlingua.workflow.plan import Plan
from interlingua.workflow.step import Step


class ScoreBleu(DatasetScoreStep):
    scores_directions = True

    parts: dict[str, list[Direction]]
    tested: dict[str, list[str]]  # all of each part's languages, so that every variant has the same `test_data`
    more_references: list[tuple[str, str]]  # a part and a language
    example_line: int
    pivot: str | None
    languages: list[str]  # among which a translation's language is identified

    @property
    def directions(self) -> list[Direction]:
        return [direction for own in self.parts.values() for direction in own]

    def _direct(self, layout: Layout, direction: Direction) -> list[Path]:
        return direct_files(layout, self.variant, self.seed, self.dataset, direction)

    def _pivoted(self, layout: Layout, direction: Direction) -> Path:
        return layout.pivot_translation(self.variant, self.seed, self.dataset, direction)

    def optional_files(self, layout: Layout) -> list[Path]:
        direct = [path for own in self.directions if self.reference for path in self._direct(layout, own)]
        return [*direct, *(self._pivoted(layout, direction) for direction in self.directions if self.pivot)]

    def translations(self, layout: Layout) -> list[Path]:
        direct = (path for own in self.directions for path in self._direct(layout, own))
        return list(dict.fromkeys([*direct, *self.optional_files(layout)]))

    def inputs(self, layout: Layout) -> list[Path]:
        return [*super().inputs(layout), *self.translations(layout)]

    def test_data(self, layout: Layout) -> list[Path]:
        files = [layout.references(part, lang) for part, own in self.tested.items() for lang in own]
        return [*files, *(layout.more_references(*own) for own in self.more_references)]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.bleu.measure import BleuScoring, Translation

        score = BleuScoring(subject := self.subject(layout, job), self.dataset, self.languages, self.example_line)
        able = {own for own in self.directions if not self.reference or subject.translates(*own.languages)}
        if not able:
            raise UserError(f"{self.variant} translates none of {', '.join(self.directions)}")
        supervised, pivots = self.is_supervised(layout, able), Pivots(self.supervised(layout), self.pivot)
        via = {own: lang for own in self.directions if self.pivot and (lang := pivots.of(own))}

        def translation(own: Direction) -> Translation:
            text, tokens = self._direct(layout, own)
            return Translation(
                text, tokens, not supervised.get(own, True), self._pivoted(layout, own) if own in via else None
            )

        scores = [Scores([], {"pivots": via})]
        for part, tested in self.parts.items():
            if not (directions := [own for own in tested if own in able]):
                continue
            texts = read_texts(layout, part, languages_of(directions))
            more = {
                lang: read_json(layout.more_references(part, lang)) for own, lang in self.more_references if own == part
            }
            scores.append(score(texts, more, {own: translation(own) for own in directions}))
        return joined(scores)


class Bleu(Evaluation[BleuSettings]):
    position = 10
    section = BleuSettings
    needs = "a test set with a trained source language and a trained target language"

    def __init__(self, plan: Plan, settings: BleuSettings) -> None:
        super().__init__(plan, settings)
        self._choice = Choice(plan, settings)
        self._directions = {test: own for test in plan.tests if (own := self._choice.of_any_variant(test))}
        self._pivot = plan.pivot if len(plan.config.languages) > 2 or plan.base_model else None

    def declare_steps(self) -> Iterator[Step]:
        for test in self._directions:
            yield from self._scoring(test)

    def further_steps(self) -> Iterator[Step]:
        yield from self._scoring(VALID)
        decoding = self.plan.config.decoding
        for dataset, by_variant in self._choice.parts.items():
            for variant, parts in by_variant.items():
                by_source: dict[str, dict[Direction, str]] = defaultdict(dict)
                for direction, part in parts.items():
                    by_source[direction.source][direction] = part
                for model in self._models_of(variant):
                    for lang, own in by_source.items():
                        yield Translate(**model, decoding=decoding, dataset=dataset, lang=lang, parts=own)

    def _models_of(self, variant: str) -> list[dict[str, Any]]:
        """With their pivot. A reference is tested only directly."""
        return [
            *(own | {"pivot": self._pivot} for own in self.models if own["variant"] == variant),
            *(own | {"pivot": None} for own in self.references(lambda _: True) if own["variant"] == variant),
        ]

    def _scoring(self, dataset: str) -> Iterator[ScoreBleu]:
        config, every = self.plan.config, self.plan.parts[dataset]
        shared: dict[str, Any] = dict(
            dataset=dataset,
            tested={part.name: sorted(set(part.languages) & set(config.languages)) for part in every},
            more_references=[(part.name, lang) for part in every for lang in part.with_more_references],
            example_line=config.example_line,
            languages=sorted(config.languages),
        )
        for variant, tested in self._choice.parts[dataset].items():
            parts = defaultdict(list)
            for direction, part in tested.items():
                parts[part].append(direction)
            yield from (ScoreBleu(**model, **shared, parts=parts) for model in self._models_of(variant) if parts)

    def results(self, layout: Layout) -> list[Path]:
        """The translations too, so that one that is deleted is made again."""
        translated = (step.translations(layout) for step in self.steps if isinstance(step, ScoreBleu))
        return [*super().results(layout), *(path for own in translated for path in own)]

    def _shown(self, test: str, *variants: str) -> dict[str, Any]:
        subjects = list(self._choice.parts[test][variants[0]]) if len(variants) == 1 else self._directions[test]
        shown = dict(scores=[f"bleu.{test}"], dataset=test, subjects=subjects, variants=variants)
        return dict(section="Translation", notes=[f"Decoded with {self.facts()['Decoding']}."], **shown)

    def facts(self) -> dict[str, str]:
        decoding = self.plan.config.decoding
        return {"Decoding": f"a beam of {decoding.beam} and a length penalty of {decoding.length_penalty:g}"}

    def _matrices(self, test: str) -> Iterator[dict[str, Any]]:
        """Two languages make no matrix worth showing."""
        for variant in self.having(f"bleu.{test}"):
            shown = self._shown(test, variant)
            used = languages_of(shown["subjects"])
            if len(used) > 2:
                in_order = [lang for lang in self.plan.config.languages if lang in used]
                yield shown | dict(name=f"matrix_{test}_{file_name(variant)}", subjects=in_order)

    def tables(self) -> Iterator[TableItem]:
        for test in self._directions:
            variants = self.having(f"bleu.{test}")
            numbered, together = variants if test == self.plan.tests[0] else [], self._shown(test, *variants)
            for variant in numbered:
                name, own = thesis_name("table", (2, 4, 6), variant, "bleu"), self._shown(test, variant)
                yield TableItem(name=name, make=tables.one_variant, with_published=tables.with_thesis, **own)
            yield TableItem(name=f"translation_{test}", make=tables.all_variants, **together)
            if self._choice.may_be_zero_shot(test):
                yield TableItem(name=f"zero_shot_{test}", make=zero_shot.against_pivot, **together)
                yield TableItem(name=f"off_target_{test}", make=zero_shot.off_target, **together)
            yield from (TableItem(make=matrix.table, folded=True, **own) for own in self._matrices(test))
            for variant in numbered:
                name = thesis_name("table", (3, 5, 7), variant, "examples")
                yield TableItem(name=name, make=tables.examples, folded=True, **self._shown(test, variant))
            if len(variants) > 1:
                compared = self._shown(test, *reference_first(variants))
                yield TableItem(name=f"significance_{test}", make=tables.significance, folded=True, **compared)

    def figures(self) -> Iterator[FigureItem]:
        for test in self._directions:
            for own in self._matrices(test):
                caption, wide = (
                    f"BLEU of {own['variants'][0]} on {test}",
                    len(own["subjects"]) > matrix.MOST_WITH_NUMBERS,
                )
                yield FigureItem(make=matrix.heat_map, caption=caption, wide=wide, **own)

    def measures(self) -> Iterator[Measure]:
        for test in self._directions:
            yield from headline_measures(test)[: 1 + (test == self.plan.tests[0])]


def headline_measures(dataset: str) -> list[Measure]:
    labels = {"bleu": ("BLEU", "runs of words"), "chrf": ("chrF", "runs of characters")}
    meaning = "How many {} a translation shares with a human one, from 0 to 100. Higher is better."
    return [
        Measure(
            label=f"{label}, {dataset}", score=f"bleu.{dataset}", metric=own, digits=2, meaning=meaning.format(unit)
        )
        for own, (label, unit) in labels.items()
    ]


EVALUATION = Bleu
