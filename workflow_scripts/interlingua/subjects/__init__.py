"""What can be measured. An evaluation asks for the smallest of these protocols that it can work with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    import numpy as np

    from interlingua.corpus.seen import Seen
    from interlingua.inference.encoding import Encoding


class Embeds(Protocol):
    def embed(self, lines: Iterable[str], lang: str) -> np.ndarray:
        """[lines, width]"""


@runtime_checkable
class ScoresPairs(Protocol):
    def log_probabilities(self, first: Iterable[str], second: Iterable[str], langs: tuple[str, str]) -> np.ndarray:
        """[lines]: how likely its decoders find each pair as translations."""


class KnowsItsData(Protocol):
    @property
    def seen(self) -> Seen:
        """The sentences that it learnt from, which no test may count."""


class EncodesWords(KnowsItsData, Protocol):
    def encode(self, lines: Iterable[str], lang: str, *, layers: bool = False) -> tuple[list[list[str]], Encoding]:
        """Each line's words, with their states and tags and the sentence vectors."""


class Translates(KnowsItsData, Protocol):
    def translates(self, source: str, target: str) -> bool: ...

    def translate_both(
        self, lines: Iterable[str], source: str, target: str, *, beam: int, length_penalty: float
    ) -> tuple[list[str], list[str]]:
        """The translations as text, and tokenised as the thesis scored them."""

    def tokenized(self, lines: Iterable[str], lang: str) -> list[str]:
        """References, tokenised likewise."""


class ShowsDecoderLayers(Protocol):
    def decoder_layers(
        self, lines: Iterable[str], lang: str, translations: Mapping[str, Iterable[str]]
    ) -> dict[str, np.ndarray]:
        """For each target language [layers, lines, width]."""


class HasSnapshots(Embeds, Protocol):
    def snapshots(self) -> Iterator[tuple[int, Embeds]]:
        """The model at earlier updates, and last the model itself."""

    def embed_without_context(self, lines: Iterable[str], lang: str) -> np.ndarray:
        """[lines, width]: the mean of each line's word embeddings."""
