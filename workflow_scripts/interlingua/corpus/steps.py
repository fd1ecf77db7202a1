"""Thesis section 10.3: from downloads to clean bitexts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from interlingua.config import Cleaning, Corpus, Dataset, Pair
from interlingua.corpus import synthetic
from interlingua.job import Job
from interlingua.layout import VALID, Layout
from interlingua.model.folder import model_files
from interlingua.workflow.plan import Plan
from interlingua.workflow.step import Step


class Fetch(Step):
    wildcards = "{label}"
    provides = True

    file: Path
    url: str
    sha256: str | None
    member: str | None

    @property
    def label(self) -> str:
        return quote(str(self.file), safe="").replace("%2F", "+")

    def outputs(self, layout: Layout) -> list[Path]:
        return [self.file]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.corpus.download import download

        download(self.url, self.file, self.sha256, self.member)


class Synthesize(Step):
    provides = True

    def outputs(self, layout: Layout) -> list[Path]:
        return list(map(Path, synthetic.PATHS))

    def run(self, layout: Layout, job: Job) -> None:
        synthetic.synthesize_missing()


class MakeSets(Step):
    valid: Dataset
    tests: list[Dataset]
    reserve: int
    corpora: list[Corpus]  # to hold rows out from
    pivot: str
    base_model: Path | None

    def inputs(self, layout: Layout) -> list[Path]:
        holds_out = not all(test.files for test in self.tests)
        tests = [path for test in self.tests for path in test.paths]
        return [*self.origin_inputs(layout), *tests, *(self._pool if holds_out else [])]

    def origin_inputs(self, layout: Layout) -> list[Path]:
        return [*self.valid.paths, *(self._pool if self.reserve or not self.valid.files else [])]

    def origin_settings(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"tests"})

    @property
    def _pool(self) -> list[Path]:
        return [*_files(self.corpora), *(model_files(self.base_model) if self.base_model else [])]

    def outputs(self, layout: Layout) -> list[Path]:
        datasets = (self.valid, *self.tests)
        return [layout.reserve, *(layout.references(own.name, lang) for own in datasets for lang in own.languages)]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.corpus.sets import make_sets

        make_sets(layout, self.valid, self.tests, self.reserve, self.corpora, self.pivot, self.base_model)


class Clean(Step):
    pairs: list[Pair]
    corpora: list[Corpus]
    pivot: str
    limits: Cleaning
    valid_languages: list[str]
    tests: dict[str, list[str]]  # the languages of each test set that is removed from the corpora

    @property
    def languages(self) -> list[str]:
        return sorted({lang for pair in self.pairs for lang in pair})

    def inputs(self, layout: Layout) -> list[Path]:
        tests = [layout.references(name, lang) for name, languages in self.tests.items() for lang in languages]
        return [*self.origin_inputs(layout), *tests, layout.reserve]

    def origin_inputs(self, layout: Layout) -> list[Path]:
        return [*_files(self.corpora), *(layout.references(VALID, lang) for lang in self.valid_languages)]

    def origin_settings(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"tests"})

    def outputs(self, layout: Layout) -> list[Path]:
        return [*map(layout.sentences, self.languages), layout.pairs, layout.cleaning]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.corpus.clean import clean

        clean(layout, self.pairs, self.corpora, self.pivot, self.limits, {VALID: self.valid_languages, **self.tests})


def _files(corpora: list[Corpus]) -> list[Path]:
    return [Path(file) for corpus in corpora for file in corpus.files]


def corpus_steps(plan: Plan) -> Iterator[Step]:
    config, tests = plan.config, [plan.datasets[name] for name in plan.tests]
    yield Synthesize()
    for download in config.downloads:
        for file, member in download.files.items():
            yield Fetch(file=Path(file), url=download.url, sha256=download.sha256, member=member)
    yield MakeSets(
        valid=plan.datasets[VALID],
        tests=tests,
        reserve=config.reserve,
        corpora=plan.corpora,
        pivot=plan.pivot,
        base_model=plan.base_model,
    )
    yield Clean(
        pairs=plan.pairs,
        corpora=plan.training_corpora,
        pivot=plan.pivot,
        limits=config.cleaning,
        valid_languages=plan.datasets[VALID].languages,
        tests={test.name: test.languages for test in tests if test.remove_from_training},
    )
