"""The slides' query expansion: a word's translations from its neighbours, against a test lexicon."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import NonNegativeInt, StringConstraints

from interlingua.config import (
    Direction,
    Name,
    Section,
)
from interlingua.evaluations.base import Evaluation, ModelStep, ScoreStep
from interlingua.evaluations.expansion import tables
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.report.items import FigureItem, TableItem
from interlingua.scores import Scores
from interlingua.workflow.step import Step


class ExpansionSettings(Section):
    name: Name
    """The lexicons' name in tables."""
    directions: list[Direction]
    """The directions that have lexicons."""
    train: Annotated[str, StringConstraints(pattern=r"\{direction\}")]
    """The lexicons that the reranker learns from, with `{direction}` in their name."""
    test: Annotated[str, StringConstraints(pattern=r"\{direction\}")]
    """The lexicons that it is tested on."""
    random_negatives: NonNegativeInt
    """For each training word, the reranker sees the wrong candidate that is ranked next to the right one, and this many
    random wrong ones. The slides use 0."""

    def files(self, part: Literal["train", "test"]) -> dict[Direction, Path]:
        return {own: Path(getattr(self, part).replace("{direction}", own)) for own in self.directions}


def reranker_file(layout: Layout, variant: str, seed: int) -> Path:
    return layout.root / "rerankers" / variant / f"seed{seed}.safetensors"


class FitReranker(ModelStep):
    settings: ExpansionSettings
    languages: list[str]  # that have training text

    def inputs(self, layout: Layout) -> list[Path]:
        lexicons = (*self.settings.files("train").values(), *self.settings.files("test").values())
        texts = (file(lang) for lang in self.languages for file in (layout.sentences, layout.tokens))
        return [*self.subject_files(layout), *lexicons, layout.pairs, *texts]

    def outputs(self, layout: Layout) -> list[Path]:
        return [reranker_file(layout, self.variant, self.seed)]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.evaluations.expansion.measure import context_space, fit_reranker

        subject = self.subject(layout, job)
        contexts = context_space(subject, space := subject.word_space(), layout, self.languages)
        fit_reranker(space, contexts, self.settings, self.seed).write(self.outputs(layout)[0], subject.folder)


class ScoreExpansion(ScoreStep):
    settings: ExpansionSettings

    def inputs(self, layout: Layout) -> list[Path]:
        return [*super().inputs(layout), reranker_file(layout, self.variant, self.seed)]

    def test_data(self, layout: Layout) -> list[Path]:
        return list(self.settings.files("test").values())

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.applications.reranker import read_reranker
        from interlingua.evaluations.expansion.measure import score_expansion

        reranker = read_reranker(reranker_file(layout, self.variant, self.seed), self.subject(layout, job).folder)
        return score_expansion(reranker, self.settings)


class Expansion(Evaluation[ExpansionSettings]):
    position = 110
    section = ExpansionSettings
    is_application = True
    needs = "a direction between trained languages"

    def declare_steps(self) -> Iterator[Step]:
        if directions := [own for own in self.settings.directions if self.plan.encodes(own.languages)]:
            own = self.settings.model_copy(update={"directions": directions})
            for model in self.models:
                yield FitReranker(**model, settings=own, languages=self.plan.languages)
                yield ScoreExpansion(**model, settings=own)

    def _shown(self, variants: list[str]) -> dict[str, Any]:
        return dict(section="Query expansion", variants=variants, scores=["expansion"])

    def tables(self) -> Iterator[TableItem]:
        yield TableItem(name="expansion", make=tables.precision, **self._shown(self.plan.config.variants))

    def figures(self) -> Iterator[FigureItem]:
        for variant in self.plan.config.variants:
            caption = f"A test word's neighbours in {variant} (t-SNE)"
            yield FigureItem(
                name=f"neighbours_{variant}", make=tables.neighbours, caption=caption, **self._shown([variant])
            )


EVALUATION = Expansion
