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

Pattern = Annotated[str, StringConstraints(pattern=r"\{lang\}")]


class ClosedSet(Section):
    """Three parallel texts that have no document in common."""

    name: Name
    """The set's name in tables."""
    pairs: Pattern
    """A parallel text, such as `a.{lang}`, that gives the pairs to find."""
    first: Pattern
    """A second parallel text, which gives the first language's other sentences."""
    second: Pattern
    """A third, which gives the second language's."""

    def files(self, pair: Direction) -> list[Path]:
        patterns = self.pairs, self.first, self.second
        return [Path(own.replace("{lang}", lang)) for own in patterns for lang in pair.languages]


class MiningSettings(Section):
    name: Name
    """The data's name in tables."""
    pairs: list[Direction]
    """The language pairs to mine."""
    prefix: Annotated[str, StringConstraints(pattern=r"\{pair\}")] | None
    """The name of BUCC files without their ending, such as `.de`, `.en` or `.gold`. `null` builds the sets from the
    `reserve` lines."""
    gold: Annotated[int, Field(ge=4)]
    """The number of pairs that a built set hides."""
    sentences: PositiveInt
    """The number of sentences on each side of a built set."""
    closed: ClosedSet | None = None
    """A second set, in which no translation is missing from the list of pairs."""

    @model_validator(mode="after")
    def _gold_fits(self) -> Self:
        require(self.gold <= self.sentences, "gold must not exceed sentences")
        if self.closed:
            require(len({self.closed.pairs, self.closed.first, self.closed.second}) == 3, "closed needs three texts")
            require(self.closed.name != self.name, "closed needs a name of its own")
        return self

    def files(self, pair: Direction) -> list[Path]:
        return bucc_files(self.prefix.replace("{pair}", pair), pair) if self.prefix else []


PARTS, CLOSED_PARTS = ("dev", "test"), ("closed-dev", "closed-test")


def set_files(layout: Layout, pair: Direction, part: str) -> list[Path]:
    return [layout.root / "corpus" / "mining" / pair / name for name in bucc_files(part, pair)]


class MiningSets(UnseenStep):
    wildcards = "{direction}"

    direction: Direction
    settings: MiningSettings

    def inputs(self, layout: Layout) -> list[Path]:
        closed = self.settings.closed.files(self.direction) if self.settings.closed else []
        return [*super().inputs(layout), *(self.settings.files(self.direction) or [layout.reserve]), *closed]

    @property
    def parts(self) -> tuple[str, ...]:
        return PARTS + CLOSED_PARTS * bool(self.settings.closed)

    def outputs(self, layout: Layout) -> list[Path]:
        return [path for part in self.parts for path in set_files(layout, self.direction, part)]

    def run(self, layout: Layout, job: Job) -> None:
        from interlingua.evaluations.mining.sets import mining_sets

        parts = mining_sets(layout, self.direction, self.languages, self.settings, self.seen(layout))
        for part, collections in zip(self.parts, parts, strict=True):
            write_bucc(set_files(layout, self.direction, part), collections)


class ScoreMining(ScoreStep):
    name: str
    pairs: list[Direction]
    closed: str | None = None  # that set's name

    def test_data(self, layout: Layout) -> list[Path]:
        parts = PARTS + CLOSED_PARTS * bool(self.closed)
        return [path for pair in self.pairs for part in parts for path in set_files(layout, pair, part)]

    def measure(self, layout: Layout, job: Job) -> Scores:
        from interlingua.evaluations.mining.measure import score_mining

        def scored(name: str, parts: tuple[str, ...]) -> Scores:
            sets = ((pair, [read_bucc(set_files(layout, pair, part)) for part in parts]) for pair in self.pairs)
            return score_mining(subject, name, sets, self.seed, job.device())

        subject = self.subject(layout, job)
        scores = scored(self.name, PARTS)
        if not self.closed:
            return scores
        closed = scored(self.closed, CLOSED_PARTS)
        rows = [row for row in closed.rows if row.task == "mining"]
        return Scores(scores.rows + rows, scores.details | {"closed_sets": closed.details["sets"]})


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
        names: dict[str, Any] = dict(name=self.settings.name, closed=self.settings.closed and self.settings.closed.name)
        yield from (ScoreMining(**model, **names, pairs=pairs) for model in encoders if pairs)

    def tables(self) -> Iterator[TableItem]:
        shared: dict[str, Any] = dict(section="Parallel sentences", variants=self.having("mining"), scores=["mining"])
        yield TableItem(name="mining", make=tables.mining, dataset=self.settings.name, **shared)
        if closed := self.settings.closed:
            yield TableItem(name="mining_closed", make=tables.closed, dataset=closed.name, **shared)
        yield TableItem(name="extraction", make=tables.extraction, with_published=tables.with_slide, **shared)


EVALUATION = Mining
