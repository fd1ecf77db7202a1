"""Beam search in torch, for every family and device. Each decoder layer keeps its keys and values, or its state."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from interlingua.inference.sentences import search_batches
from interlingua.model.packing import Packing
from interlingua.model.system import Language
from interlingua.symbols import EOS


class TorchTranslator:
    def __init__(self, reader: Language, writer: Language, start: int) -> None:
        self._reader, self._writer, self._start = reader, writer, start

    def search(self, sentences: Sequence[list[int]], beam: int, length_penalty: float) -> list[list[int]]:
        """The best translation of each id sequence, in order."""
        found: dict[int, list[int]] = {}
        for batch, cap in search_batches(sentences, beam):
            own = [sentences[index] for index in batch]
            ids, lengths = np.concatenate(own), np.array(list(map(len, own)))
            found.update(zip(batch, self.search_batch(ids, lengths, cap, beam, length_penalty), strict=True))
        return [found[index] for index in range(len(sentences))]

    @torch.no_grad()
    def search_batch(
        self, ids: np.ndarray, lengths: np.ndarray, cap: int, beam: int = 1, length_penalty: float = 1.0
    ) -> list[list[int]]:
        """As fairseq does: a sentence is done when `beam` hypotheses have ended among a step's best."""
        writer, device = self._writer, self._writer.output_weight.device
        layers: list[Any] = list(writer.decoder.layers)
        packing = Packing([lengths], device)
        memory = self._reader.encode(packing.fill(ids), packing, writer)
        states, sources = map(list, zip(*(layer.begin(memory, packing)[0] for layer in layers), strict=True))
        output = writer.output_weight.to(memory.dtype)
        active = list(range(len(lengths)))
        written = torch.full((len(lengths), 1, 1), self._start, device=device)  # [active, beams, steps]
        scores = torch.zeros(len(lengths), 1, device=device)
        ended: list[list[tuple[float, list[int]]]] = [[] for _ in lengths]

        for length in range(1, cap + 2):
            x = writer.decoder_input(written[..., -1], length - 1)
            for depth, layer in enumerate(layers):
                x, states[depth] = layer.step(x, states[depth], sources[depth])
                x = writer.decoder.adapt(x, depth)
            odds = (writer.decoder.norm(x) @ output.T).log_softmax(-1, dtype=torch.float32)
            if length == 1:
                odds[..., EOS] = -torch.inf
            if length > cap:  # a hypothesis that is cut off pays for its end too
                odds[..., :EOS] = odds[..., EOS + 1 :] = -torch.inf
            # Each beam can end only once, so at least half of these go on.
            totals, cells = odds.add_(scores[..., None]).flatten(1).topk(min(2 * beam, odds[0].numel()))
            parents, words = cells // odds.shape[-1], cells % odds.shape[-1]
            rows, ranks = (words[:, :beam] == EOS).nonzero(as_tuple=True)
            whole = rows.tolist(), totals[rows, ranks].tolist(), written[rows, parents[rows, ranks], 1:].tolist()
            for row, total, pieces in zip(*whole, strict=True):
                ended[active[row]].append((total / length**length_penalty, pieces))

            if not (going := [row for row, index in enumerate(active) if len(ended[index]) < beam]):
                break
            rows = torch.tensor(going, device=device)
            scores, ranks = totals.masked_fill(words == EOS, -torch.inf)[rows].topk(min(beam, totals.shape[1]))
            survivors = (rows[:, None] * written.shape[1] + parents[rows].gather(1, ranks)).flatten()
            written, *states = (
                own.flatten(0, 1).index_select(0, survivors).unflatten(0, ranks.shape) for own in (written, *states)
            )
            written = torch.cat([written, words[rows].gather(1, ranks)[..., None]], -1)
            if len(going) < len(active):
                sources = [source._make(part.index_select(0, rows) for part in source) for source in sources]
                active = [active[row] for row in going]
        return [[piece for piece in max(own)[1] if piece != EOS] for own in ended]
