"""Back-translation: a model writes the source side of monolingual text."""

from collections.abc import Iterator
from pathlib import Path

from interlingua.config import Direction
from interlingua.errors import UserError
from interlingua.files import chunks, read_lines, write_lines
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.model.folder import ModelFolder, model_files
from interlingua.workflow.plan import Plan
from interlingua.workflow.step import Step


def shard_file(layout: Layout, name: str, shard: int, lang: str) -> Path:
    return layout.root / "corpus" / "back_translated" / "shards" / f"{name}.{shard}.{lang}"


def corpus_file(layout: Layout, name: str, lang: str) -> Path:
    return layout.root / "corpus" / "back_translated" / f"{name}.{lang}"


def array_name(name: str, lang: str) -> str:
    """It stands where a language's code does in `Layout.array`."""
    return f"{name}.{lang}"


class BackTranslate(Step):
    wildcards = "{name}.{shard}"

    name: str
    direction: Direction
    model: tuple[str, int] | Path  # a variant and its seed, or a folder
    texts: list[int]  # the monolingual files
    beam: int
    shard: int
    shards: int

    def folder(self, layout: Layout) -> Path:
        return self.model if isinstance(self.model, Path) else layout.model(*self.model)

    def inputs(self, layout: Layout) -> list[Path]:
        return [*model_files(self.folder(layout)), layout.pairs, layout.sentences(self.direction.target)]

    def outputs(self, layout: Layout) -> list[Path]:
        return [shard_file(layout, self.name, self.shard, self.direction.source)]

    def check(self, job: Job) -> None:
        if isinstance(self.model, Path):
            from interlingua.api import Model

            Model(ModelFolder(self.model).path).translate([], self.direction.target, self.direction.source)

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.api import LINES_AT_A_TIME, Model

        model = Model(self.folder(layout), device=job.device() if job.gpus else "cpu", threads=job.threads)
        source, target = self.direction.languages
        lines = _monolingual_lines(layout, target, self.texts, self.shard, self.shards)
        blocks = (model.translate(own, target, source, beam=self.beam) for own in chunks(lines, LINES_AT_A_TIME))
        write_lines(self.outputs(layout)[0], (line for block in blocks for line in block))


class JoinBackTranslation(Step):
    wildcards = "{name}"

    name: str
    direction: Direction
    texts: list[int]
    shards: int

    def _shards(self, layout: Layout) -> list[Path]:
        return [shard_file(layout, self.name, shard, self.direction.source) for shard in range(self.shards)]

    def inputs(self, layout: Layout) -> list[Path]:
        return [*self._shards(layout), layout.pairs, layout.sentences(self.direction.target)]

    def outputs(self, layout: Layout) -> list[Path]:
        return [corpus_file(layout, self.name, lang) for lang in self.direction.languages]

    def run(self, layout: Layout, job: Job) -> None:
        source, target = self.outputs(layout)
        write_lines(source, (line for path in self._shards(layout) for line in read_lines(path)))
        write_lines(target, _monolingual_lines(layout, self.direction.target, self.texts))


class BinarizeBackTranslation(Step):
    wildcards = "{vocabulary}.{name}"

    vocabulary: str
    name: str
    languages: tuple[str, str]

    def inputs(self, layout: Layout) -> list[Path]:
        own = layout.using(self.vocabulary)
        return [
            path
            for lang in self.languages
            for path in (corpus_file(layout, self.name, lang), own.truecaser(lang), own.subwords(lang))
        ]

    def outputs(self, layout: Layout) -> list[Path]:
        own = layout.using(self.vocabulary)
        return [own.array(array_name(self.name, lang), kind) for lang in self.languages for kind in ("ids", "offsets")]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.text.arrays import write_ids
        from interlingua.text.pipeline import open_pipeline

        own = layout.using(self.vocabulary)
        for lang in self.languages:
            pipeline = open_pipeline(own.text, lang)
            tokens = map(pipeline.tokens, read_lines(corpus_file(layout, self.name, lang)))
            write_ids(own, array_name(self.name, lang), tokens, pipeline.subwords)


def _monolingual_lines(layout: Layout, lang: str, texts: list[int], shard: int = 0, shards: int = 1) -> Iterator[str]:
    """Each distinct sentence once, in the order of the clean corpus. Shards are consecutive parts."""
    import numpy as np

    from interlingua.corpus.bitexts import monolingual_rows

    numbers = np.unique(np.concatenate([monolingual_rows(layout, text) for text in texts]))
    wanted = set(np.array_split(numbers, shards)[shard].tolist())
    return (line for number, line in enumerate(read_lines(layout.sentences(lang))) if number in wanted)


def back_translation_steps(plan: Plan) -> Iterator[Step]:
    for made in plan.config.back_translation:
        direction, key = made.direction, f"back_translation {made.name}"
        if not (texts := [n for n, own in enumerate(plan.monolingual) if own.language == direction.target]):
            raise UserError(
                f"{key}: a corpus for {direction} is made from '{direction.target}' text, and `monolingual` has none"
            )
        if made.model in plan.variants:
            if direction.reverse not in plan.directions_of(made.model):
                raise UserError(f"{key}: {made.model} does not train {direction.reverse}, so it cannot translate back")
            _refuse_circle(plan, made.name, made.model)
        elif made.model in plan.config.definitions:
            raise UserError(f"{key}: its model {made.model} must be among `variants`")
        model = (made.model, plan.config.seeds[0]) if made.model in plan.variants else Path(made.model)
        shared = {"name": made.name, "direction": direction, "texts": texts, "shards": made.shards}
        for shard in range(made.shards):
            yield BackTranslate.model_validate(shared | {"model": model, "beam": made.beam, "shard": shard})
        yield JoinBackTranslation.model_validate(shared)
        for vocabulary in plan.vocabularies:
            yield BinarizeBackTranslation(vocabulary=vocabulary, name=made.name, languages=direction.languages)


def _refuse_circle(plan: Plan, name: str, variant: str) -> None:
    makers = {own.name: own.model for own in plan.config.back_translation}
    needed = {name}
    for _ in makers:
        used = {
            own
            for made in needed
            if makers[made] in plan.variants
            for own in plan.config.data_changes(makers[made]).add
        }
        if name in used:
            raise UserError(f"back_translation {name}: its model {variant} would need this corpus to be trained")
        needed |= used
