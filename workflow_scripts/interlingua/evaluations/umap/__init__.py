"""Thesis chapter 13: UMAP maps of the first seed's sentences, words and decoder layers, and their explorer."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from interlingua.config import (
    Direction,
    Fraction,
    Section,
    languages_of,
)
from interlingua.evaluations.base import Evaluation, ModelStep
from interlingua.evaluations.shared_steps import read_texts
from interlingua.evaluations.umap.figures import draw_map
from interlingua.files import write_json
from interlingua.job import Job
from interlingua.layout import RELATIVE, Layout, file_name
from interlingua.report.items import FigureItem, thesis_name
from interlingua.text import TextPipeline
from interlingua.workflow.step import Step


class UmapSettings(Section):
    sentences: Annotated[int, Field(ge=3)]
    """How many test sentences a map shows."""
    neighbours: Annotated[int, Field(ge=2)]
    """UMAP's number of neighbours. More of them show more of the overall shape."""
    min_dist: Fraction
    """How tightly UMAP may pack points."""


EXPLORER = Path("explorer.html")
# Beyond so many languages, a map keeps its number of points, and decoders are shown for trained directions alone.
MANY_LANGUAGES = 12


def encoder_map(layout: Layout, variant: str) -> Path:
    return layout.root / "umap" / f"{file_name(variant)}.json"


def decoder_map(layout: Layout, variant: str, target: str, layer: int) -> Path:
    return layout.root / "umap" / variant / f"decodings_{target}_layer{layer}.json"


class Project(ModelStep):
    wildcards = "{variant}"

    dataset: str
    languages: list[str]
    directions: list[Direction]
    decoder_layers: int
    settings: UmapSettings

    @property
    def all_languages(self) -> list[str]:
        return sorted({*self.languages, *languages_of(self.directions)})

    def decoder_maps(self, layout: Layout) -> dict[tuple[str, int], Path]:
        targets, layers = sorted({own.target for own in self.directions}), range(1, self.decoder_layers + 1)
        return {(lang, layer): decoder_map(layout, self.variant, lang, layer) for lang in targets for layer in layers}

    def inputs(self, layout: Layout) -> list[Path]:
        references = (layout.references(self.dataset, lang) for lang in self.all_languages)
        return [*self.subject_files(layout), layout.vectors(self.variant, self.seed, self.dataset), *references]

    def outputs(self, layout: Layout) -> list[Path]:
        return [encoder_map(layout, self.variant), *self.decoder_maps(layout).values()]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.evaluations.umap.measure import project

        vectors = np.load(layout.vectors(self.variant, self.seed, self.dataset))
        texts = read_texts(layout, self.dataset, self.all_languages)
        subject = self.subject(layout, job) if self.directions else None
        encoders, decoders = project(subject, vectors, texts, self.languages, self.directions, self.settings)
        write_json(encoder_map(layout, self.variant), {"content": encoders}, indent=None)
        for key, path in self.decoder_maps(layout).items():
            write_json(path, {"type": "UMAP", "content": decoders[key]}, indent=None)


class Explorer(Step):
    is_shown = True

    experiment: str
    description: str
    maps: list[Project]
    tagged: bool
    text: TextPipeline

    def inputs(self, layout: Layout) -> list[Path]:
        first = self.maps[0]
        tagged = (
            file(first.dataset, lang) for lang in first.languages for file in (layout.references, layout.reference_tags)
        )
        return [*(path for own in self.maps for path in own.outputs(layout)), *(tagged if self.tagged else ())]

    def outputs(self, layout: Layout) -> list[Path]:
        return [layout.root / EXPLORER]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.evaluations.umap.explorer import write_explorer

        write_explorer(self, layout)


class Umap(Evaluation[UmapSettings]):
    position = 70
    needs = "a trained source language in the first test set"
    section = UmapSettings

    @cached_property
    def _maps(self) -> list[Project]:
        first = list(self.plan.encoded(self.plan.tests[0]).items())[:1]
        maps = [self._map(variant, part, languages) for part, languages in first for variant in self.plan.variants]
        for like in maps[:1]:
            outside = (own for own in self.encoders(like.languages, words=True) if "reference" in own)
            maps += [like.model_copy(update={**own, "directions": [], "decoder_layers": 0}) for own in outside]
        return maps

    def _map(self, variant: str, part: str, languages: list[str]) -> Project:
        plan, settings = self.plan, self.settings
        translated = plan.translated(plan.tests[0], variant).items()
        directions = [direction for direction, own in translated if own == part and direction.source in languages]
        if len(languages) > MANY_LANGUAGES:
            trained, fewer = set(plan.directions_of(variant)), settings.sentences * MANY_LANGUAGES // len(languages)
            directions = [direction for direction in directions if direction in trained]
            settings = settings.model_copy(update={"sentences": max(3, fewer)})
        return Project(
            variant=variant,
            seed=plan.config.seeds[0],
            dataset=part,
            languages=languages,
            directions=directions,
            decoder_layers=plan.variants[variant].model.decoder_layers,
            settings=settings,
        )

    def declare_steps(self) -> Iterator[Step]:
        config = self.plan.config
        if maps := self._maps:
            yield from maps
            about: dict[str, Any] = dict(experiment=config.experiment, description=config.description)
            yield Explorer(**about, maps=maps, tagged=self.plan.is_tagged, text=self.plan.text)

    def results(self, layout: Layout) -> list[Path]:
        return [path for step in self._maps for path in step.outputs(layout)]

    def pages(self) -> dict[str, Path]:
        return {"Explorer": EXPLORER}

    def figures(self) -> Iterator[FigureItem]:
        for variant in (own.variant for own in self._maps):
            for kind, numbers, scale in (("words", (7, 9, 11), 3), ("sentences", (8, 10, 12), 1.5)):
                yield FigureItem(
                    name=thesis_name("figure", numbers, variant, kind),
                    make=draw_map,
                    section="The shared space",
                    caption=f"{kind.capitalize()} of {self._maps[0].dataset}, encoded by {variant} (UMAP)",
                    notes=["Close points have similar vectors. The axes mean nothing."],
                    files=[encoder_map(RELATIVE, variant)],
                    subjects=[kind],
                    marker_scale=scale,
                )


EVALUATION = Umap
