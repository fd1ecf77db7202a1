"""Thesis section 10.3: from downloads to clean bitexts."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import quote

from interlingua.config import Cleaning, Corpus, Monolingual, Pair
from interlingua.config.data import mtdata_files
from interlingua.corpus import synthetic
from interlingua.corpus.bitexts import origins_file
from interlingua.errors import UserError
from interlingua.job import Job
from interlingua.layout import VALID, Layout
from interlingua.model.folder import model_files
from interlingua.workflow.parts import Part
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


class FetchMtdata(Step):
    wildcards = "{name}"
    provides = True

    name: str

    def outputs(self, layout: Layout) -> list[Path]:
        return list(map(Path, mtdata_files(self.name).values()))

    def check(self, job: Job) -> None:
        if not find_spec("mtdata"):
            raise UserError(f"{self.name} needs an optional package: pip install mtdata")

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.corpus.public import fetch_mtdata

        fetch_mtdata(self.name, self.outputs(layout))


class MakeSets(Step):
    valid: list[Part]
    tests: list[Part]
    reserve: int
    corpora: list[Corpus]  # to hold rows out from
    pivot: str
    base_model: Path | None

    def inputs(self, layout: Layout) -> list[Path]:
        return list(dict.fromkeys([*self.origin_inputs(layout), *self._read_for(self.tests)]))

    def origin_inputs(self, layout: Layout) -> list[Path]:
        return self._read_for(self.valid, bool(self.reserve))

    def origin_settings(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"tests"})

    def _read_for(self, parts: list[Part], draws: bool = False) -> list[Path]:
        draws = draws or any(part.unseen_rows or not part.files for part in parts)
        pool = [*_files(self.corpora), *(model_files(self.base_model) if self.base_model else [])]
        return [*(path for part in parts for path in part.paths), *(pool if draws else [])]

    def outputs(self, layout: Layout) -> list[Path]:
        files = [layout.reserve]
        for part in (*self.valid, *self.tests):
            files += [layout.references(part.name, lang) for lang in part.languages]
            files += [layout.more_references(part.name, lang) for lang in part.with_more_references]
        return files

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.corpus.sets import make_sets

        make_sets(self, layout)


class Clean(Step):
    pairs: list[Pair]
    corpora: list[Corpus]
    pivot: str
    limits: Cleaning
    pairs_are_asked_for: bool  # by name, however small they come out
    valid: dict[str, list[str]]  # each part's languages
    tests: dict[str, list[str]]  # likewise, of the sets that are removed from the corpora
    more_references: list[tuple[str, str]]  # a part and a language
    monolingual: list[Monolingual]
    keeps_origins: bool  # since a variant drops a corpus, or one is for one direction

    @property
    def languages(self) -> list[str]:
        return sorted({*(lang for pair in self.pairs for lang in pair), *(own.language for own in self.monolingual)})

    def inputs(self, layout: Layout) -> list[Path]:
        tests = [layout.references(name, lang) for name, languages in self.tests.items() for lang in languages]
        more = (layout.more_references(*own) for own in self.more_references)
        return [*self.origin_inputs(layout), *tests, *more, layout.reserve]

    def origin_inputs(self, layout: Layout) -> list[Path]:
        valid = (layout.references(name, lang) for name, languages in self.valid.items() for lang in languages)
        return [*_files(self.corpora), *(Path(own.file) for own in self.monolingual), *valid]

    def origin_settings(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"tests", "more_references", "keeps_origins"})

    def outputs(self, layout: Layout) -> list[Path]:
        origins = [origins_file(layout)] * self.keeps_origins
        return [*map(layout.sentences, self.languages), layout.pairs, layout.cleaning, *origins]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.corpus.clean import clean

        clean(self, layout)


def _files(corpora: list[Corpus]) -> list[Path]:
    return [Path(file) for corpus in corpora for file in corpus.files]


def corpus_steps(plan: Plan) -> Iterator[Step]:
    config, tests = plan.config, [part for name in plan.tests for part in plan.parts[name]]
    removed = [part for name in plan.tests if plan.datasets[name].remove_from_training for part in plan.parts[name]]
    yield Synthesize()
    yield from (FetchMtdata(name=name) for name in plan.mtdata)
    for download in config.downloads:
        for file, member in download.files.items():
            yield Fetch(file=Path(file), url=download.url, sha256=download.sha256, member=member)
    yield MakeSets(
        valid=plan.parts[VALID],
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
        pairs_are_asked_for=bool(config.directions),
        valid={part.name: part.languages for part in plan.parts[VALID]},
        tests={part.name: part.languages for part in removed},
        more_references=[(part.name, lang) for part in removed for lang in part.with_more_references],
        monolingual=plan.monolingual,
        keeps_origins=any(plan.data_of(name).tells_corpora_apart for name in plan.variants),
    )
