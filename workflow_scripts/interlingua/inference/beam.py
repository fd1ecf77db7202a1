"""Beam search in torch for the recurrent model, since CTranslate2 has no GRU."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import torch

from interlingua.inference.sentences import search_batches
from interlingua.model.packing import Packing
from interlingua.model.recurrent import RecurrentDecoderLayer, Source
from interlingua.model.system import Language
from interlingua.symbols import EOS


class RecurrentTranslator:
    def __init__(self, language: Language, start: int) -> None:
        self._language, self._start = language, start

    def search(self, sentences: Sequence[list[int]], beam: int, length_penalty: float) -> list[list[int]]:
        """The best translation of each id sequence, in order."""
        found: dict[int, list[int]] = {}
        for batch, cap in search_batches(sentences, beam):
            found.update(
                zip(batch, self._search([sentences[i] for i in batch], beam, length_penalty, cap), strict=True)
            )
        return [found[index] for index in range(len(sentences))]

    @torch.inference_mode()
    def _search(self, sentences: list[list[int]], beam: int, length_penalty: float, cap: int) -> list[list[int]]:
        """As fairseq does: a sentence is done when `beam` hypotheses have ended among a step's best."""
        language, device = self._language, self._language.output_weight.device
        layers = [cast(RecurrentDecoderLayer, layer) for layer in language.decoder.layers]
        packing = Packing([np.array(list(map(len, sentences)))], device)
        memory = language.encode(packing.fill(np.concatenate(sentences)), packing)
        states, sources = map(list, zip(*(layer.begin(memory, packing)[0] for layer in layers), strict=True))
        active = list(range(len(sentences)))
        written = torch.full((len(sentences), 1, 1), self._start, device=device)  # [active, beams, steps]
        scores = memory.new_zeros(len(sentences), 1)
        ended: list[list[tuple[float, list[int]]]] = [[] for _ in sentences]

        for length in range(1, cap + 2):
            x = language.look_up(written[..., -1])
            for depth, layer in enumerate(layers):
                x, states[depth] = layer.step(x, states[depth], sources[depth])
            odds = (language.decoder.norm(x) @ language.output_weight.T).log_softmax(-1)
            if length == 1:
                odds[..., EOS] = -torch.inf
            if length > cap:  # a hypothesis that is cut off pays for its end too
                odds[..., :EOS] = odds[..., EOS + 1 :] = -torch.inf
            # Each beam can end only once, so at least half of these go on.
            totals, cells = odds.add_(scores[..., None]).flatten(1).topk(min(2 * beam, odds[0].numel()))
            parents, words = cells // odds.shape[-1], cells % odds.shape[-1]
            for row, rank in (words[:, :beam] == EOS).nonzero().tolist():
                ids = [*written[row, parents[row, rank], 1:].tolist(), int(words[row, rank])]
                ended[active[row]].append((float(totals[row, rank]) / length**length_penalty, ids))

            if not (rows := [row for row, index in enumerate(active) if len(ended[index]) < beam]):
                break
            scores, ranks = totals.masked_fill(words == EOS, -torch.inf)[rows].topk(min(beam, totals.shape[1]))
            survivors = torch.tensor(rows, device=device)[:, None], parents[rows].gather(1, ranks)
            written = torch.cat([written[survivors], words[rows].gather(1, ranks)[..., None]], -1)
            states = [state[survivors] for state in states]
            if len(rows) < len(active):
                sources = [Source(*(part[rows] for part in source)) for source in sources]
                active = [active[row] for row in rows]
        return [[piece for piece in max(own)[1] if piece != EOS] for own in ended]
