"""The slides' parallel sentences: mining two collections, and telling gold pairs from random ones."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, PositiveInt, StringConstraints, model_validator

from interlingua.config import (
    Direction,
    Name,
    Section,
    require,
)
from interlingua.corpus.bucc import bucc_files, read_bucc, write_bucc
from interlingua.evaluations.base import Evaluation, ScoreStep, UnseenStep
from interlingua.evaluations.mining import tables
from interlingua.job import Job
from interlingua.layout import Layout
from interlingua.report.items import TableItem
from interlingua.scores import Scores
from interlingua.workflow.step import Step


class MiningSettings(Section):
    name: Name
    pairs: list[Direction]
    prefix: Annotated[str, StringConstraints(pattern=r"\{pair\}")] | None
    gold: Annotated[int, Field(ge=4)]
    sentences: PositiveInt

    @model_validator(mode="after")
    def _gold_fits(self) -> Self:
        require(self.gold <= self.sentences, "gold must not exceed sentences")
        return self

    def files(self, pair: Direction) -> list[Path]:
        return bucc_files(self.prefix.replace("{pair}", pair), pair) if self.prefix else []


PARTS = ("dev", "test")


def set_files(layout: Layout, pair: Direction, part: str) -> list[Path]:
    return [layout.root / "corpus" / "mining" / pair / name for name in bucc_files(part, pair)]


class MiningSets(UnseenStep):
    wildcards = "{direction}"

    direction: Direction
    settings: MiningSettings

    def inputs(self, layout: Layout) -> list[Path]:
        return [*super().inputs(layout), *(self.settings.files(self.direction) or [layout.reserve])]

    def outputs(self, layout: Layout) -> list[Path]:
        return [path for part in PARTS for path in set_files(layout, self.direction, part)]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.evaluations.mining.sets import mining_sets

        parts = mining_sets(layout, self.direction, self.languages, self.settings, self.seen(layout))
        for part, collections in zip(PARTS, parts, strict=True):
            write_bucc(set_files(layout, self.direction, part), collections)


class ScoreMining(ScoreStep):
    name: str
    pairs: list[Direction]

    def test_data(self, layout: Layout) -> list[Path]:
        return [path for pair in self.pairs for part in PARTS for path in set_files(layout, pair, part)]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.mining.measure import score_mining

        sets = ((pair, [read_bucc(set_files(layout, pair, part)) for part in PARTS]) for pair in self.pairs)
        return score_mining(self.subject(layout, job), self.name, sets, self.seed, job.device())


class Mining(Evaluation[MiningSettings]):
    position = 90
    section = MiningSettings
    is_application = True
    needs = "a pair of trained languages"

    def declare_steps(self) -> Iterator[Step]:
        pairs = [pair for pair in self.settings.pairs if self.plan.encodes(pair.languages)]
        for pair in pairs:
            own = self.settings.model_copy(update={"pairs": [pair]})
            languages = list(map(self.plan.own, pair.languages))
            yield MiningSets(direction=pair, settings=own, languages=languages, base_model=self.plan.base_model)
        encoders = self.encoders(lang for pair in pairs for lang in pair.languages)
        yield from (ScoreMining(**model, name=self.settings.name, pairs=pairs) for model in encoders if pairs)

    def tables(self) -> Iterator[TableItem]:
        shared: dict[str, Any] = dict(section="Parallel sentences", variants=self.having("mining"), scores=["mining"])
        yield TableItem(name="mining", make=tables.mining, **shared)
        yield TableItem(name="extraction", make=tables.extraction, with_published=tables.with_slide, **shared)


EVALUATION = Mining
