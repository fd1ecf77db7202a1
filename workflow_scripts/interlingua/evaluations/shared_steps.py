"""Encoding a test set, once for all the evaluations that read the result."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

from interlingua.evaluations.base import ModelStep
from interlingua.files import read_lines
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.subjects.outside import NO_SEED, check_extra, download_folder, is_on_hub
from interlingua.workflow.plan import Plan
from interlingua.workflow.step import Step


class FetchEncoder(Step):
    """Or a translation model."""

    wildcards = "{label}"
    provides = True

    encoder: str
    revision: str | None = None

    @property
    def label(self) -> str:
        return self.encoder.replace("/", "+") + f"+{self.revision}" * bool(self.revision)

    def check(self, job: Job) -> None:
        check_extra()

    def outputs(self, layout: Layout) -> list[Path]:
        return [download_folder(self.encoder, self.revision)]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.subjects.hub import download

        download(self.encoder, self.revision, *self.outputs(layout))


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


def shared_steps(plan: Plan) -> Iterator[Step]:
    for dataset in plan.datasets:
        encoded = plan.encoded(dataset)
        for variant, seed in plan.models:
            for part, languages in encoded.items():
                yield Encode(variant=variant, seed=seed, dataset=part, languages=languages)
        for (name, outside), (part, languages) in product(plan.references.items(), encoded.items()):
            read = list(filter(outside.reads, languages))
            yield Encode(variant=name, seed=NO_SEED, reference=outside, dataset=part, languages=read)
    for own in filter(is_on_hub, plan.config.references):
        yield FetchEncoder(encoder=own.model, revision=own.revision)
