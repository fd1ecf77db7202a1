"""Thesis section 10.1: universal POS tags from Stanza, once for all variants."""

from collections.abc import Iterator
from pathlib import Path

from interlingua.config import Treebank
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.text import TextPipeline
from interlingua.workflow.plan import Plan
from interlingua.workflow.step import Step


class FetchTagger(Step):
    wildcards = "{lang}"
    provides = True

    lang: str
    package: str

    def outputs(self, layout: Layout) -> list[Path]:
        return [_tagger(layout, self.lang, self.package)]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.text.tagger import download_tagger

        download_tagger(self.lang, *self.outputs(layout))


class TrainTagger(Step):
    wildcards = "{lang}"

    treebank: Treebank
    steps: int
    text: TextPipeline

    @property
    def lang(self) -> str:
        return self.treebank.language

    def inputs(self, layout: Layout) -> list[Path]:
        return [*map(Path, self.treebank.train), Path(self.treebank.test)]

    def outputs(self, layout: Layout) -> list[Path]:
        return [layout.tagger(self.lang), layout.tagger_score(self.lang)]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.text.train_tagger import train_tagger

        train_tagger(layout, self.treebank, self.steps, self.text)


class Tag(Step):
    wildcards = "{lang}.{shard}"

    lang: str
    package: str | None  # None for a tagger that is trained here
    shard: int
    shards: int

    def inputs(self, layout: Layout) -> list[Path]:
        return [layout.tokens(self.lang), _tagger(layout, self.lang, self.package)]

    def outputs(self, layout: Layout) -> list[Path]:
        return [layout.word_tags(self.lang, f"shard{self.shard}")]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.text.tagger import tag

        tag(layout, job, self.lang, _tagger(layout, self.lang, self.package), self.shard, self.shards)


class AlignTags(Step):
    wildcards = "{vocabulary}.{lang}"

    vocabulary: str
    lang: str
    shards: int

    def inputs(self, layout: Layout) -> list[Path]:
        own, shards = layout.using(self.vocabulary), (f"shard{shard}" for shard in range(self.shards))
        return [own.array(self.lang, "ids"), own.subwords(self.lang), *(own.word_tags(self.lang, s) for s in shards)]

    def outputs(self, layout: Layout) -> list[Path]:
        return [layout.using(self.vocabulary).array(self.lang, "tags")]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.text.arrays import align_tags

        align_tags(layout, self.lang, self.vocabulary, self.shards)


class TagReferences(Step):
    wildcards = "{lang}"

    lang: str
    package: str | None
    text: TextPipeline
    datasets: list[str]  # the parts of each that have the language

    def inputs(self, layout: Layout) -> list[Path]:
        references = (layout.references(dataset, self.lang) for dataset in self.datasets)
        return [_tagger(layout, self.lang, self.package), *references]

    def outputs(self, layout: Layout) -> list[Path]:
        return [layout.reference_tags(dataset, self.lang) for dataset in self.datasets]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.text.tagger import tag_references

        tag_references(layout, job, self.lang, _tagger(layout, self.lang, self.package), self.text, self.datasets)


def _tagger(layout: Layout, lang: str, package: str | None) -> Path:
    return Path("data/stanza", lang, package) if package else layout.tagger(lang)


def tagging_steps(plan: Plan) -> Iterator[Step]:
    tagger = plan.config.tagger
    for lang in plan.config.languages:
        if treebank := plan.treebank(lang):
            yield TrainTagger(treebank=treebank, steps=tagger.steps, text=plan.text)
        else:
            yield FetchTagger(lang=lang, package=tagger.package)
        package = None if treebank else tagger.package
        parts = [part for dataset in plan.datasets for part, own in plan.encoded(dataset).items() if lang in own]
        yield TagReferences(lang=lang, package=package, text=plan.text, datasets=parts)
        if lang in plan.languages:
            yield from (Tag(lang=lang, package=package, shard=n, shards=tagger.shards) for n in range(tagger.shards))
            yield from (AlignTags(vocabulary=name, lang=lang, shards=tagger.shards) for name in plan.vocabularies)
