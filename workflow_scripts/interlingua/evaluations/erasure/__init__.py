"""Cause, not only correlation: erase language or POS from the encoder's states, and measure again."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import NonNegativeInt

from interlingua.config import Decoding, Direction, Section
from interlingua.evaluations.base import Evaluation, ScoreStep
from interlingua.evaluations.erasure import tables
from interlingua.evaluations.erasure.leace import Eraser
from interlingua.evaluations.shared_steps import read_texts
from interlingua.job import Job
from interlingua.layout import VALID, Layout
from interlingua.report.items import TableItem
from interlingua.scores import Scores
from interlingua.workflow.step import Step


class ErasureSettings(Section):
    translated_lines: NonNegativeInt = 300
    """The test lines to translate after each erasure. 0 measures only retrieval."""


class ScoreErasure(ScoreStep):
    scores_directions = True

    dataset: str
    part: str
    valid_parts: dict[str, str]  # by language
    tagged: bool
    decoding: Decoding
    settings: ErasureSettings

    def _vectors(self, layout: Layout, part: str) -> Path:
        return layout.vectors(self.variant, self.seed, part)

    def subject_files(self, layout: Layout) -> list[Path]:
        stored = (self._vectors(layout, part) for part in (self.part, *self.valid_parts.values()))
        return [*super().subject_files(layout), *stored]

    def test_data(self, layout: Layout) -> list[Path]:
        tags = (layout.reference_tags(part, lang) for lang, part in self.valid_parts.items() if self.tagged)
        return [*(layout.references(self.part, lang) for lang in self.valid_parts), *tags]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.erasure.measure import erasers, score_erasure

        valid = {lang: np.load(self._vectors(layout, part)) for lang, part in self.valid_parts.items()}
        sentences = {lang: own[f"{lang}.sentences"][own[f"{lang}.counts"] > 0] for lang, own in valid.items()}
        words = {
            lang: (own[f"{lang}.words"], np.load(layout.reference_tags(self.valid_parts[lang], lang)))
            for lang, own in valid.items()
            if self.tagged
        }
        subject, lines = cache(lambda: self.subject(layout, job)), self.settings.translated_lines
        every = [Direction.of(source, target) for source in valid for target in valid]
        translated = [own for own, trained in self.is_supervised(layout, every).items() if trained and lines]

        def translate(texts: Sequence[str], direction: Direction, eraser: Eraser) -> list[str]:
            changed = subject().with_states(eraser.matrix, eraser.offset)
            return changed.translate(texts, *direction.languages, **dict(self.decoding))

        test, texts = np.load(self._vectors(layout, self.part)), read_texts(layout, self.part, list(valid))
        fitted = dict(erasers(sentences, words))
        return score_erasure(self.dataset, test, texts, fitted, list(map(Direction, translated)), translate, lines)


class Erasure(Evaluation[ErasureSettings]):
    """Only of our own models: another's sentence vector need not be the mean of its states."""

    position = 44
    section = ErasureSettings
    is_application = True
    needs = "two trained source languages that are in the validation set and in the first test set"

    def declare_steps(self) -> Iterator[Step]:
        plan, valid = self.plan, self.plan.first_parts(VALID)
        part, languages = plan.widest_part(plan.tests[0])
        if len(parts := {lang: valid[lang] for lang in languages if lang in valid}) > 1:
            for model in self.encoders(parts, words=True):
                step = ScoreErasure(
                    **model,
                    dataset=plan.tests[0],
                    part=part,
                    valid_parts=parts,
                    tagged=plan.is_tagged,
                    decoding=plan.config.decoding,
                    settings=self.settings,
                )
                yield from [step] * step.is_ours

    def tables(self) -> Iterator[TableItem]:
        yield TableItem(
            name="erasure",
            make=tables.after_erasing,
            section="The shared space",
            variants=self.having("erasure"),
            scores=["erasure"],
            dataset=self.plan.tests[0],
        )


EVALUATION = Erasure
