"""Encoding a test set, once for all the evaluations that read the result."""

from collections.abc import Iterator
from pathlib import Path

from interlingua.evaluations.base import ModelStep
from interlingua.files import read_lines
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.workflow.plan import Plan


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
        encoded = plan.encoded(dataset)
        for variant, seed in plan.models:
            for part, languages in encoded.items():
                yield Encode(variant=variant, seed=seed, dataset=part, languages=languages)
