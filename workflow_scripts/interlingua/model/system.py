"""The thesis's figure 3: an encoder and a decoder for each language, and optional POS heads."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, cast

import torch
from torch import Tensor, nn

from interlingua.model.kernels import dropout
from interlingua.model.packing import Packing
from interlingua.model.positions import sinusoids
from interlingua.model.recurrent import RecurrentDecoderLayer, RecurrentEncoderLayer
from interlingua.model.transformer import DecoderLayer, EncoderLayer, Stack
from interlingua.symbols import UPOS, start_symbols

if TYPE_CHECKING:
    from interlingua.config import Architecture

SHARED = "shared"
TRANSFORMER, RECURRENT = (EncoderLayer, DecoderLayer), (RecurrentEncoderLayer, RecurrentDecoderLayer)


class Language(nn.Module):
    """All that belongs to one language, or in a joint model to all. Encoder and decoder share a table."""

    def __init__(self, shape: Architecture, vocabulary: int) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding(vocabulary, shape.width)
        reading, writing = RECURRENT if shape.family == "rnn" else TRANSFORMER
        self.encoder = Stack([reading(shape) for _ in range(shape.encoder_layers)], shape.width)
        self.decoder = Stack([writing(shape) for _ in range(shape.decoder_layers)], shape.width)
        self.output = None if shape.tie_output else nn.Linear(shape.width, vocabulary, bias=False)
        for table in (self.embedding, self.output):
            if table is not None:
                nn.init.normal_(table.weight, std=shape.width**-0.5)

    @property
    def output_weight(self) -> Tensor:
        return (self.output or self.embedding).weight

    def encode(self, ids: Tensor, packing: Packing) -> Tensor:
        return self.encoder(self._embed(ids, packing), packing)

    def decode(self, previous_ids: Tensor, packing: Packing, memory: Tensor, source: Packing) -> Tensor:
        return self.decoder(self._embed(previous_ids, packing), packing, memory, source)

    def look_up(self, ids: Tensor) -> Tensor:
        return self.embedding(ids) * self.shape.width**0.5

    def _embed(self, ids: Tensor, packing: Packing) -> Tensor:
        if self.shape.family == "rnn":
            x = self.look_up(packing.send(ids))
        else:
            table = _position_table(1 << packing.longest.bit_length(), self.shape.width, packing.device)
            x = table.index_select(0, packing.send(packing.positions))
            x = x.add_(self.embedding(packing.send(ids)), alpha=self.shape.width**0.5)
            # The table stays in float32; the layers set the precision of the rest.
            x = x.to(cast(EncoderLayer, self.encoder.layers[0]).feed_forward.entry.linear.weight.dtype)
        return dropout(x, self.shape.dropout if self.training else 0.0)


@cache
def _position_table(length: int, width: int, device: torch.device) -> Tensor:
    return torch.from_numpy(sinusoids(length, width)).to(device)


class ByLanguage(nn.ModuleDict):
    """torch refuses a key that is also the name of a method, such as `to`, which is Tongan."""

    def __setitem__(self, key: str, module: nn.Module) -> None:
        self._modules[key] = module


class System(nn.Module):
    def __init__(self, shape: Architecture, vocabularies: Mapping[str, int]) -> None:
        super().__init__()
        self.shape = shape
        self.starts = start_symbols(vocabularies, shape.joint)
        sizes = {shape.owner(lang): size for lang, size in vocabularies.items()}
        self.languages = ByLanguage({owner: Language(shape, size) for owner, size in sizes.items()})
        # Heads come last, so that variants with one seed start from the same translation weights.
        owners = {"none": [], "individual": list(vocabularies), SHARED: [SHARED]}[shape.pos_head]
        self.pos_heads = ByLanguage({owner: nn.Linear(shape.width, len(UPOS)) for owner in owners})

    def language(self, lang: str) -> Language:
        return cast(Language, self.languages[self.shape.owner(lang)])

    def pos_head(self, lang: str) -> nn.Module | None:
        if self.shape.pos_head == "none":
            return None
        return self.pos_heads[SHARED if self.shape.pos_head == SHARED else lang]
