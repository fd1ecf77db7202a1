"""A language's frozen encoder: sentence vectors, word vectors and the POS head's tags."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from interlingua.errors import UserError
from interlingua.inference.encoding import BATCH_TOKENS, Collector, Encoding
from interlingua.model.bucketing import batch_bounds
from interlingua.model.folder import ModelFolder
from interlingua.model.packing import Packing
from interlingua.model.sharing import level_of, stored_name
from interlingua.model.system import System
from interlingua.model.transformer import run_layer
from interlingua.symbols import EOS


def load_system(
    folder: ModelFolder, languages: Sequence[str], device: str, dtype: torch.dtype = torch.float32
) -> System:
    """Frozen, and with only these languages' modules."""
    with torch.random.fork_rng(devices=[]):  # building draws numbers, which the caller must not feel
        system = System(folder.shape, {lang: folder.vocabularies[lang] for lang in languages})
    system.starts = folder.starts
    parameters = system.requires_grad_(False).weights()
    stored = folder.weights(*(name for name in parameters if name.startswith("pos_heads.")))
    for lang in languages:
        stored |= {stored_name(folder.shape, lang, name): own for name, own in folder.weights_of(lang).items()}
    if unlike := parameters.keys() ^ stored.keys():
        raise UserError(f"{folder.path}: its weights do not fit the model that model.json describes ({min(unlike)})")
    for name, parameter in parameters.items():
        parameter.copy_(torch.from_numpy(stored[name]))
    try:
        return system.to(device, dtype).eval()
    except torch.OutOfMemoryError:
        raise UserError(f"{device} has no memory left for {folder.path}; use a free GPU or the CPU") from None


class Encoder:
    def __init__(self, system: System, lang: str) -> None:
        self.language, self._head = system.language(lang), system.pos_head(lang)
        self.device = self.language.embedding.weight.device

    @torch.no_grad()
    def __call__(
        self, sentences: Sequence[Sequence[int]], starts_word: np.ndarray | None = None, layers: bool = False
    ) -> Encoding:
        """Without `starts_word`, only sentence vectors are kept. The last layer is taken after the final norm."""
        collector = Collector(list(map(tuple, sentences)), starts_word is not None, layers)
        distinct, shape, states = collector.distinct, self.language.shape, list[Tensor]()
        lengths = np.array([len(ids) for ids in distinct], dtype=np.int64)
        order = np.argsort(lengths, kind="stable")
        order = order[lengths[order] > 1]

        def keeping_input(layer: nn.Module, x: Tensor, *context: Packing) -> Tensor:
            if layers and context:  # an adapter has none, and counts with its layer
                states.append(x)
            return run_layer(layer, x, *context)

        for start, end in pairwise(batch_bounds(lengths[order], BATCH_TOKENS[self.device.type])):
            batch = order[start:end]
            packing = Packing([lengths[batch]], self.device)
            ids = np.fromiter(chain.from_iterable(distinct[index] for index in batch), np.int64)
            states.clear()
            states.append(self.language.encode(packing.fill(ids), packing, run=keeping_input))
            firsts = [starts_word[list(distinct[index])] for index in batch if starts_word is not None]
            collector.add(batch, lengths[batch], [own[: packing.tokens] for own in states], firsts)
        found = collector.encoding(shape.width, shape.width, shape.encoder_layers)
        if starts_word is None or not self._head:
            return found
        return replace(found, tags=self._head(torch.from_numpy(found.words).to(self.device)).argmax(1).cpu().numpy())

    def bags(self, sentences: Sequence[Sequence[int]]) -> np.ndarray:
        """[sentences, width]: the mean of the subwords' embeddings, with no context.

        Separate tables share no space, so there a subword's embedding is what the encoder makes of it alone.
        """
        lengths = torch.tensor([len(ids) - 1 for ids in sentences], dtype=torch.int64)
        flat = np.fromiter(chain.from_iterable(ids[:-1] for ids in sentences), np.int64)
        pieces, rows = np.unique(flat, return_inverse=True)
        if level_of(self.language.shape, "embeddings") == "all" and not self.language.shape.added:
            table = self.language.embedding.weight.detach().cpu()[pieces]
        else:
            table = torch.from_numpy(self([(piece, EOS) for piece in pieces.tolist()]).sentences)
        return functional.embedding_bag(torch.from_numpy(rows), table, lengths.cumsum(0) - lengths).numpy()
