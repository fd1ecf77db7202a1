"""Which sentences each update sees. A pure function of the seed and the update's number."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from interlingua.model.bucketing import batch_bounds

Pair = tuple[str, str]


@dataclass(frozen=True)
class Side:
    """One language's half of a batch, end to end; each sentence ends in EOS."""

    sentences: np.ndarray  # [sentences]: equal numbers mean equal text
    lengths: np.ndarray  # [sentences]
    ids: np.ndarray  # [tokens]
    tags: np.ndarray | None  # [tokens]

    def rows(self, chosen: np.ndarray) -> "Side":
        """`chosen` has a boolean for each sentence."""
        tokens = np.repeat(chosen, self.lengths)
        tags = None if self.tags is None else self.tags[tokens]
        return Side(self.sentences[chosen], self.lengths[chosen], self.ids[tokens], tags)


@dataclass(frozen=True)
class Batch:
    sides: dict[str, Side]  # those of a corpus first
    routes: tuple[Pair, ...] = ()  # source and target; if empty, both ways between two sides
    made: tuple[Pair, ...] = ()  # further routes, to and from a side that the model writes
    to_translate: Pair | None = None  # the direction that is still to give that side
    noised: Side | None = None  # what the encoder reads in place of the only side

    @property
    def languages(self) -> set[str]:
        return {*self.sides, *(self.to_translate or ())}

    def source(self, lang: str) -> Side:
        return self.noised or self.sides[lang]

    @property
    def tokens(self) -> int:
        return sum(len(side.ids) for side in self.sides.values())

    @property
    def longest(self) -> int:
        return max(int(side.lengths.max()) for side in self.sides.values())


@dataclass(frozen=True)
class Store:
    """A language's distinct sentences, usually memory-mapped."""

    ids: np.ndarray
    offsets: np.ndarray  # [sentences + 1]
    tags: np.ndarray | None = None

    def lengths(self, sentences: np.ndarray) -> np.ndarray:
        return self.offsets[sentences + 1] - self.offsets[sentences]

    def take(self, sentences: np.ndarray) -> Side:
        lengths = self.lengths(sentences)
        shifts = self.offsets[sentences] - (np.cumsum(lengths) - lengths)
        index = np.repeat(shifts, lengths) + np.arange(lengths.sum())
        return Side(sentences, lengths, self.ids[index], None if self.tags is None else self.tags[index])


class Bitext:
    """An endless, seeded sequence of length-bucketed batches for one pair, or for one language's plain text."""

    def __init__(
        self,
        languages: tuple[str, ...],
        rows: np.ndarray,
        stores: Mapping[str, Store],
        max_tokens: int,
        seed: int,
        routes: tuple[Pair, ...] = (),
    ) -> None:
        self.languages, self.rows, self.stores, self.routes = languages, rows, stores, routes
        self.seed = [seed, zlib.crc32("-".join(languages).encode())]
        self.lengths = np.max([stores[lang].lengths(rows[:, side]) for side, lang in enumerate(languages)], 0)
        self.bounds = batch_bounds(np.sort(self.lengths), max_tokens)
        self._epoch = -1

    def __len__(self) -> int:
        """Batches in an epoch. Only rows of equal length trade places, so this never varies."""
        return len(self.bounds) - 1

    def __iter__(self) -> Iterator[Batch]:
        return (self.batch(position) for position in range(len(self)))

    def batch(self, position: int) -> Batch:
        epoch, step = divmod(position, len(self))
        if epoch != self._epoch:
            random = np.random.default_rng([*self.seed, epoch])
            shuffled = random.permutation(len(self.rows))
            self._by_length = shuffled[np.argsort(self.lengths[shuffled], kind="stable")]
            self._batch_order, self._epoch = random.permutation(len(self)), epoch
        index = self._batch_order[step]
        rows = self.rows[self._by_length[self.bounds[index] : self.bounds[index + 1]]]
        return Batch(
            {lang: self.stores[lang].take(rows[:, side]) for side, lang in enumerate(self.languages)}, self.routes
        )


def update_batches(bitexts: list[Bitext], update: int, batches_per_pair: int) -> list[Batch]:
    """The batches of update 1, 2, ...: as many for each pair, as `sampling: equal` draws them."""
    first = (update - 1) * batches_per_pair
    return [bitext.batch(first + index) for bitext in bitexts for index in range(batches_per_pair)]
