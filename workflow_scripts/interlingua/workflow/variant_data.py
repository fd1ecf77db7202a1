"""Which of the experiment's corpora and directions one variant trains on."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations

from pydantic import Field

from interlingua.config import Config, Corpus, Direction, Section
from interlingua.errors import UserError


class TrainingData(Section):
    """Files are numbered by their places among those that are cleaned. The defaults mean all corpora, both ways."""

    dropped: list[int] = Field(default_factory=list)
    one_way: dict[int, Direction] = Field(default_factory=dict)
    monolingual: dict[int, str] = Field(default_factory=dict)  # to denoise, with their languages
    back_translated: dict[str, Direction] = Field(default_factory=dict)
    only_back_translated: list[Direction] = Field(default_factory=list)  # though another variant has a corpus for them

    @property
    def tells_corpora_apart(self) -> bool:
        return bool(self.dropped or self.one_way)


class Sources:
    """The corpora that a pair's text comes from: its own, or else those that join on the pivot."""

    def __init__(self, corpora: Sequence[Corpus], pivot: str) -> None:
        self._pivot, self._by_pair = pivot, defaultdict[frozenset[str], list[Corpus]](list)
        for corpus in corpora:
            self._by_pair[frozenset(corpus.languages)].append(corpus)

    def of(self, direction: Direction, dropped: Sequence[str] = ()) -> list[Corpus]:
        if direct := self._by_pair.get(frozenset(direction.languages)):
            return [own for own in direct if own.serves(direction) and own.name not in dropped]
        first, second = (
            [
                own
                for own in self._by_pair.get(frozenset((self._pivot, lang)), ())
                if not own.one_way and own.name not in dropped
            ]
            for lang in direction.languages
        )
        return first + second if first and second else []

    def directions(self, config: Config, variant: str) -> list[Direction]:
        """Those that it trains on corpora. Dropping a direction's only corpus drops the direction."""
        changes = config.data_changes(variant)
        made = {own.direction for own in config.back_translation if own.name in changes.add}
        for direction in changes.directions or config.directions:
            if direction not in made and not self.of(direction, changes.drop if changes.directions else ()):
                raise UserError(f"corpora: {self._why_none(direction, variant)}")
        every = [Direction.of(*ends) for ends in permutations(config.languages, 2)]
        return [own for own in changes.directions or config.directions or every if self.of(own, changes.drop)]

    def _why_none(self, direction: Direction, variant: str) -> str:
        if self.of(direction):
            return f"{variant} lists {direction}, but drops its text"
        if self.of(direction.reverse):
            return f"none is for {direction}; that of {direction.reverse} is one_way"
        return f"none holds {'-'.join(sorted(direction.languages))}, and it cannot be derived through '{self._pivot}'"
