"""The thesis's figure 3: an encoder and a decoder for each language, and optional POS heads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, TypeVar, cast

import torch
from torch import Tensor, nn

from interlingua.model.kernels import dropout
from interlingua.model.packing import Packing
from interlingua.model.positions import sinusoids
from interlingua.model.recurrent import RecurrentDecoderLayer, RecurrentEncoderLayer
from interlingua.model.sharing import level_of, start_symbols, stored_name
from interlingua.model.transformer import Adapter, DecoderLayer, EncoderLayer, Run, Stack, run_layer
from interlingua.symbols import EOS, UPOS

if TYPE_CHECKING:
    from interlingua.config import Architecture

SHARED = "shared"
TRANSFORMER, RECURRENT = (EncoderLayer, DecoderLayer), (RecurrentEncoderLayer, RecurrentDecoderLayer)
ModuleT = TypeVar("ModuleT", bound=nn.Module)


class Language(nn.Module):
    """All that reads and writes one language. Encoder and decoder share a table.

    `built` holds the modules that exist so far, by their stored names, so that languages get the same one.
    """

    def __init__(self, shape: Architecture, lang: str, vocabulary: int, built: dict[str, nn.Module]) -> None:
        super().__init__()
        self.shape, earlier = shape, set(built.values())

        def module(name: str, make: Callable[[], ModuleT]) -> ModuleT:
            if (key := stored_name(shape, lang, name)) not in built:
                built[key] = make()
            return cast(ModuleT, built[key])

        def stack(name: str, layer: type[nn.Module], depth: int) -> Stack:
            adapted = [n for n in range(depth) if shape.adapters and level_of(shape, name, n) != "language"]
            return Stack(
                [module(f"{name}.layers.{number}", partial(layer, shape)) for number in range(depth)],
                module(f"{name}.norm", partial(nn.LayerNorm, shape.width)),
                {str(number): Adapter(shape) for number in adapted},
            )

        self.embedding = module("embedding", partial(nn.Embedding, vocabulary, shape.width))
        reading, writing = RECURRENT if shape.family == "rnn" else TRANSFORMER
        self.encoder = stack("encoder", reading, shape.encoder_layers)
        self.decoder = stack("decoder", writing, shape.decoder_layers)
        untied = partial(nn.Linear, shape.width, vocabulary, bias=False)
        self.output = None if shape.tie_output else module("output", untied)
        # Marks a source sentence that is to be translated into this language.
        self.tag = nn.Embedding(1, shape.width) if shape.target_tag == "source" else None
        for table in (self.embedding, self.output, self.tag):
            if table is not None and table not in earlier:
                nn.init.normal_(table.weight, std=shape.width**-0.5)

    @property
    def output_weight(self) -> Tensor:
        return (self.output or self.embedding).weight

    def encode(self, ids: Tensor, packing: Packing, into: Language | None = None, run: Run = run_layer) -> Tensor:
        """The tag of `into`, if it has one, is added to each sentence's last symbol."""
        vectors = self.embedding(ids := packing.send(ids))
        if into and into.tag:
            vectors = vectors + (ids == EOS)[:, None] * into.tag.weight
        packing.arrive()
        return self.encoder(self._placed(vectors, packing.send(packing.positions), packing.longest), packing, run=run)

    def decode(
        self, previous_ids: Tensor, packing: Packing, memory: Tensor, source: Packing, run: Run = run_layer
    ) -> Tensor:
        packing.arrive()
        source.arrive()
        x = self._placed(self.embedding(packing.send(previous_ids)), packing.send(packing.positions), packing.longest)
        return self.decoder(x, packing, memory, source, run=run)

    def decoder_input(self, previous_ids: Tensor, position: int) -> Tensor:
        """[sentences, beams] -> [sentences, beams, width]"""
        ids = previous_ids.flatten()
        x = self._placed(self.embedding(ids), torch.full_like(ids, position), position + 1)
        return x.unflatten(0, previous_ids.shape)

    def _placed(self, vectors: Tensor, positions: Tensor, longest: int) -> Tensor:
        if self.shape.family == "rnn":
            x = vectors * self.shape.width**0.5
        else:
            table = _position_table(1 << longest.bit_length(), self.shape.width, vectors.device)
            x = table.index_select(0, positions).add_(vectors, alpha=self.shape.width**0.5)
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
        self.starts = start_symbols(shape, vocabularies)
        built: dict[str, nn.Module] = {}
        self.languages = ByLanguage({lang: Language(shape, lang, size, built) for lang, size in vocabularies.items()})
        # Heads come last, so that variants with one seed start from the same translation weights.
        owners = {"none": [], "individual": list(vocabularies), SHARED: [SHARED]}[shape.pos_head]
        self.pos_heads = ByLanguage({owner: nn.Linear(shape.width, len(UPOS)) for owner in owners})

    def language(self, lang: str) -> Language:
        return cast(Language, self.languages[lang])

    def pos_head(self, lang: str) -> nn.Module | None:
        if self.shape.pos_head == "none":
            return None
        return self.pos_heads[SHARED if self.shape.pos_head == SHARED else lang]

    def weights(self, languages: Iterable[str] | None = None) -> dict[str, nn.Parameter]:
        """By the names under which they are stored: all of them, or those that some languages use."""
        chosen = list(self.languages if languages is None else languages)
        found = {
            stored_name(self.shape, lang, name): weight
            for lang in chosen
            for name, weight in self.language(lang).named_parameters()
        }
        for owner, head in self.pos_heads.items():
            if owner in (SHARED, *chosen):
                found |= dict(head.named_parameters(f"pos_heads.{owner}"))
        return found
