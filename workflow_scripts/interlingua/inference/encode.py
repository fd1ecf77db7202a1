"""A language's frozen encoder: sentence vectors, word vectors and the POS head's tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import torch

from interlingua.model.bucketing import batch_bounds
from interlingua.model.folder import ModelFolder
from interlingua.model.packing import Packing, mean_pool
from interlingua.model.system import System

BATCH_TOKENS = {"cpu": 2_000, "cuda": 30_000}


@dataclass(frozen=True)
class Encoding:
    """Words lie end to end; a word's state and tag are those of its first subword."""

    sentences: np.ndarray  # [lines, width]: the mean of all states, EOS included; zero for a blank line
    words: np.ndarray  # [words, width]
    tags: np.ndarray | None  # [words], if the model has a head


class Encoder:
    def __init__(self, folder: ModelFolder, lang: str, device: str) -> None:
        with torch.random.fork_rng(devices=[]):  # building draws numbers, which the caller must not feel
            system = System(folder.shape, {lang: folder.vocabularies[lang]})
        weights = folder.weights(*system.state_dict())
        system.load_state_dict({name: torch.from_numpy(weight) for name, weight in weights.items()})
        self.device = torch.device(device)
        system.to(self.device).eval().requires_grad_(False)
        self.language, self._head = system.language(lang), system.pos_head(lang)

    def __call__(self, sentences: Sequence[list[int]], starts_word: np.ndarray | None) -> Encoding:
        """Without `starts_word`, only sentence vectors are kept."""
        width = self.language.shape.width
        lengths = np.array([len(ids) for ids in sentences], dtype=np.int64)
        vectors = np.zeros((len(sentences), width), np.float32)
        words = [np.empty((0, width), np.float32)] * len(sentences)
        order = np.argsort(lengths, kind="stable")
        order = order[lengths[order] > 1]
        for start, end in pairwise(batch_bounds(lengths[order], BATCH_TOKENS[self.device.type])):
            batch = order[start:end]
            packing = Packing([lengths[batch]], self.device)
            ids = np.fromiter(chain.from_iterable(sentences[index] for index in batch), np.int64)
            states = self.language.encode(packing.fill(ids), packing)[: packing.tokens]
            vectors[batch] = mean_pool(states, packing.send(torch.from_numpy(lengths[batch]))).cpu().numpy()
            if starts_word is not None:
                for index, own in zip(batch, np.split(states.cpu().numpy(), np.cumsum(lengths[batch])), strict=False):
                    words[index] = own[starts_word[sentences[index]]]
        word_states = np.concatenate([vectors[:0], *words])
        tags = self._head(torch.from_numpy(word_states).to(self.device)).argmax(1).cpu().numpy() if self._head else None
        return Encoding(vectors, word_states, tags)
