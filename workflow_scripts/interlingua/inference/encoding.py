"""What an encoder makes of some lines, put together from batches of like length."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

from interlingua.errors import UserError
from interlingua.model.packing import mean_pool

BATCH_TOKENS = {"cpu": 2_000, "cuda": 30_000}
LAYERED_LINES = 500  # whose words are kept at every layer
KeyT = TypeVar("KeyT", bound=Hashable)


@dataclass(frozen=True)
class Encoding:
    """Words lie end to end; a word's state and tag are those of its first subword. Layer 0 is the embeddings."""

    sentences: np.ndarray  # [lines, width]: the mean of all states, EOS included; zero for a blank line
    words: np.ndarray  # [words, width]
    tags: np.ndarray | None = None  # [words], if the model has a head
    layers: np.ndarray | None = None  # [layers, lines, width], if asked for
    word_layers: np.ndarray | None = None  # [layers, words of the first LAYERED_LINES lines, width]

    def of_layer(self, layer: int | None) -> np.ndarray:
        if layer is None:
            return self.sentences
        assert self.layers is not None
        if not 0 <= layer < len(self.layers):
            raise UserError(f"the encoder has no layer {layer}, only 0 (the embeddings) to {len(self.layers) - 1}")
        return self.layers[layer]


class Collector(Generic[KeyT]):
    """Equal lines are encoded once: batches are of indices into `distinct`. A line in no batch is blank."""

    def __init__(self, lines: Sequence[KeyT], keeps_words: bool, keeps_layers: bool) -> None:
        numbers: dict[KeyT, int] = {}
        self._rows = [numbers.setdefault(line, len(numbers)) for line in lines]
        self.distinct, self._keeps_words, self._keeps_layers = list(numbers), keeps_words, keeps_layers
        self._layered = set(self._rows[:LAYERED_LINES] if keeps_layers else ())
        self._batches: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        self._words: dict[int, np.ndarray] = {}  # [layers, words, width]

    def add(
        self,
        batch: np.ndarray,
        lengths: np.ndarray,
        states: Sequence[Tensor],
        firsts: Sequence[np.ndarray],
        sentences: Tensor | None = None,
    ) -> None:
        """`states` are [tokens, width] for each layer that is kept; `firsts` say where each sentence's words start."""
        sizes = torch.from_numpy(lengths).to(states[0].device)
        means = torch.stack([mean_pool(own, sizes) for own in states]).cpu().numpy()
        self._batches.append((batch, means[-1] if sentences is None else sentences.float().cpu().numpy(), means))
        if self._keeps_words:
            kept = states if self._layered.intersection(batch.tolist()) else states[-1:]
            pieces = np.split(torch.stack(list(kept)).float().cpu().numpy(), np.cumsum(lengths), axis=1)
            for index, own, starts in zip(batch.tolist(), pieces, firsts, strict=False):
                self._words[index] = own[-1 + (index in self._layered) :, starts]

    def encoding(self, sentence_width: int, width: int, depth: int) -> Encoding:
        sentences = np.zeros((len(self.distinct), sentence_width), np.float32)
        layers = np.zeros(((depth + 1) * self._keeps_layers, len(self.distinct), width), np.float32)
        for batch, own, means in self._batches:
            sentences[batch] = own
            if self._keeps_layers:
                layers[:, batch] = means
        nothing = np.zeros((depth + 1, 0, width), np.float32)
        words = [self._words.get(row, nothing) for row in self._rows]
        last = np.concatenate([own[-1] for own in (nothing, *words)])
        if not self._keeps_layers:
            return Encoding(sentences[self._rows], last)
        layered = np.concatenate([nothing, *words[:LAYERED_LINES]], 1)
        return Encoding(sentences[self._rows], last, None, layers[:, self._rows], layered)
