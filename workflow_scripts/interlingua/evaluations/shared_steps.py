"""Translating and encoding a test set, once for all the evaluations that read the result."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from interlingua.config import Decoding, Direction
from interlingua.evaluations.base import ModelStep
from interlingua.files import read_lines, write_lines
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.subjects import Translates
from interlingua.workflow.plan import Plan


class Translate(ModelStep):
    wildcards = "{variant}.seed{seed}.{dataset}.{direction}"

    dataset: str
    direction: Direction
    part: str
    decoding: Decoding

    def inputs(self, layout: Layout) -> list[Path]:
        return [*self.subject_files(layout), layout.references(self.part, self.direction.source)]

    def outputs(self, layout: Layout) -> list[Path]:
        names = self.variant, self.seed, self.dataset, self.direction
        return [layout.translation(*names, suffix) for suffix in ("txt", "tok")]

    def run(self, layout: Layout, job: Job) -> None:
        subject: Translates = self.subject(layout, job)
        lines = read_lines(layout.references(self.part, self.direction.source))
        written = subject.translate_both(lines, *self.direction.languages, **dict(self.decoding))
        for path, own in zip(self.outputs(layout), written, strict=True):
            write_lines(path, own)


class Encode(ModelStep):
    wildcards = "{variant}.seed{seed}.{dataset}"

    dataset: str  # one part of it
    languages: list[str]

    def inputs(self, layout: Layout) -> list[Path]:
        return [*self.subject_files(layout), *(layout.references(self.dataset, lang) for lang in self.languages)]

    def outputs(self, layout: Layout) -> list[Path]:
        return [layout.vectors(self.variant, self.seed, self.dataset)]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.evaluations.vectors import write_vectors

        write_vectors(
            self.subject(layout, job), read_texts(layout, self.dataset, self.languages), *self.outputs(layout)
        )


def read_texts(layout: Layout, dataset: str, languages: list[str]) -> dict[str, list[str]]:
    return {lang: list(read_lines(layout.references(dataset, lang))) for lang in languages}


def shared_steps(plan: Plan) -> Iterator[ModelStep]:
    for dataset in plan.datasets:
        encoded, translated = plan.encoded(dataset), plan.translated(dataset)
        for variant, seed in plan.models:
            model: dict[str, Any] = {"variant": variant, "seed": seed}
            yield from (Encode(**model, dataset=part, languages=languages) for part, languages in encoded.items())
            for direction, part in translated.items():
                yield Translate(**model, dataset=dataset, direction=direction, part=part, decoding=plan.config.decoding)
