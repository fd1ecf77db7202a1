"""Beam search in torch, for every family and device. Each decoder layer keeps its keys and values, or its state."""

import logging
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from interlingua.errors import UserError
from interlingua.inference.hypotheses import Found
from interlingua.inference.length_cap import length_cap
from interlingua.model.packing import Packing
from interlingua.model.system import Language
from interlingua.symbols import EOS

log = logging.getLogger(__name__)

# All but cuDNN's, which would plan attention anew for every shape.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Pace(NamedTuple):
    """How much a search does at once. It changes no translation, rounding aside."""

    positions: int  # of a batch: sentences x beams x the longest length cap
    steps: int  # between two looks at which sentences are done; each look makes the host wait for the device


CPU_PACE, GPU_PACE = Pace(20_000, 1), Pace(400_000, 4)
Change = Callable[[Tensor], Tensor]


class TorchTranslator:
    """It runs where the languages' weights are, and in their precision."""

    def __init__(
        self, reader: Language, writer: Language, start: int, pace: Pace | None = None, change: Change | None = None
    ) -> None:
        """`change` is made to the encoder's states."""
        self._change = change
        self._reader, self._writer, self._start = reader, writer, start
        self._pace = pace or (CPU_PACE if writer.output_weight.is_cpu else GPU_PACE)

    def search(self, sentences: Sequence[Sequence[int]], beam: int, length_penalty: float) -> list[list[int]]:
        """The best translation of each id sequence, in order."""
        return [own[0].ids for own in self.best_few(sentences, beam, length_penalty, 1)]

    def best_few(
        self, sentences: Sequence[Sequence[int]], beam: int, length_penalty: float, count: int
    ) -> list[list[Found]]:
        """If memory runs out, batches are halved from then on."""
        longest_first = sorted(range(len(sentences)), key=lambda index: -len(sentences[index]))
        caps = np.array([length_cap(len(own)) for own in sentences])
        found: dict[int, list[Found]] = {}
        while (first := len(found)) < len(sentences):
            each = beam * int(caps[longest_first[first]])
            batch = longest_first[first : first + max(1, self._pace.positions // each)]
            own = [sentences[index] for index in batch]
            ids, lengths = np.concatenate(own), np.array(list(map(len, own)))
            try:
                found.update(
                    zip(batch, self.search_batch(ids, lengths, caps[batch], beam, length_penalty, count), strict=True)
                )
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise UserError(
                        f"the GPU has no memory left for one sentence of {len(ids)} subwords with a beam of {beam}; "
                        "use a smaller beam, a free GPU or the CPU"
                    ) from None
                log.warning("out of GPU memory with %d sentences at once; going on with half", len(batch))
                self._pace = self._pace._replace(positions=len(batch) // 2 * each)
        if not all(found.values()):  # no hypothesis had a score
            raise UserError("the model's scores are not finite; if the precision is float16, use bfloat16 or float32")
        return [found[index] for index in range(len(sentences))]

    @torch.no_grad()
    def search_batch(
        self,
        ids: np.ndarray,
        lengths: np.ndarray,
        cap: int | np.ndarray,
        beam: int = 1,
        length_penalty: float = 1.0,
        count: int = 1,
    ) -> list[list[Found]]:
        """`ids` holds the sentences end to end. `cap` is the most subwords to write, for all of them or for each."""
        packing = Packing([lengths], self._writer.output_weight.device)
        with sdpa_kernel(ATTENTION_KERNELS):
            memory = self._reader.encode(packing.fill(ids), packing, self._writer)
            memory = self._change(memory) if self._change else memory
            beams = Beams(self._writer, memory, packing, self._start, np.broadcast_to(cap, lengths.shape), count)
            while True:
                for _ in range(self._pace.steps):
                    beams.advance(beam, length_penalty)
                if not len(going := np.flatnonzero(~beams.done.cpu().numpy())):
                    return beams.found()
                if len(going) < len(beams.done):
                    beams.keep(packing.send(torch.from_numpy(going)))


class Beams:
    """The hypotheses of a batch. All of it stays on the device until the search is over."""

    def __init__(
        self, writer: Language, memory: Tensor, source: Packing, start: int, caps: np.ndarray, few: int = 1
    ) -> None:
        count, device = len(caps), memory.device
        self._writer, self._output = writer, writer.output_weight.to(memory.dtype)
        self._layers: list[Any] = list(writer.decoder.layers)
        # For each sentence, its best `few` translations so far, filled up with EOS.
        self._best = torch.full((count, few, int(caps.max()) + 1), EOS, device=device)
        self._best_scores = torch.full((count, few), -torch.inf, dtype=torch.float64, device=device)
        # The rest have a row for each sentence that is still kept.
        self.done = torch.zeros(count, dtype=torch.bool, device=device)
        self._sentences, self._caps = torch.arange(count, device=device), source.send(torch.tensor(caps))
        self._ended = torch.zeros(count, dtype=torch.int64, device=device)
        self._written = torch.full((count, 1, 1), start, device=device)  # [sentences, beams, steps]
        self._scores = torch.zeros(count, 1, device=device)  # [sentences, beams]
        begun = (layer.begin(memory, source)[0] for layer in self._layers)
        self._states, self._sources = map(list, zip(*begun, strict=True))

    def advance(self, beam: int, length_penalty: float) -> None:
        """One more subword. Sentences that are done go along, but their result no longer changes."""
        if (length := self._written.shape[2]) > self._best.shape[2]:
            return
        totals = self._log_probabilities().add_(self._scores[..., None])  # [sentences, beams, vocabulary]
        endings = totals[..., EOS].clone()
        totals[..., EOS].fill_(-torch.inf)
        self._scores, cells = totals.flatten(1).topk(min(beam, totals[0].numel()))
        if length > 1:
            self._end(endings, beam, length**length_penalty)
        parents, words = cells // totals.shape[2], cells % totals.shape[2]
        if beam > 1:
            self._follow(parents)
        self._written = torch.cat([self._written, words[..., None]], 2)

    def keep(self, rows: Tensor) -> None:
        """Drop all other sentences from the search."""
        small = self.done, self._sentences, self._caps, self._ended, self._written, self._scores
        self.done, self._sentences, self._caps, self._ended, self._written, self._scores = (
            own.index_select(0, rows) for own in small
        )
        for depth, source in enumerate(self._sources):
            self._states[depth] = self._states[depth].index_select(0, rows)
            self._sources[depth] = source._make(part.index_select(0, rows) for part in source)

    def found(self) -> list[list[Found]]:
        """The one method that reads from the device."""
        return [
            [Found(score, ids[: ids.index(EOS)]) for score, ids in zip(*own, strict=True) if score > -math.inf]
            for own in zip(self._best_scores.tolist(), self._best.tolist(), strict=True)
        ]

    def _log_probabilities(self) -> Tensor:
        x = self._writer.decoder_input(self._written[..., -1], self._written.shape[2] - 1)
        for depth, layer in enumerate(self._layers):
            x, self._states[depth] = layer.step(x, self._states[depth], self._sources[depth])
            x = self._writer.decoder.adapt(x, depth)
        return (self._writer.decoder.norm(x) @ self._output.T).log_softmax(-1, dtype=torch.float32)

    def _end(self, endings: Tensor, beam: int, divisor: float) -> None:
        """As in fairseq, a hypothesis ends if that is among the step's `beam` best moves, and `beam` ends are enough.

        At the cap all of them end, so one that is cut off pays for its end too.
        """
        length = self._written.shape[2]
        moves, cut = torch.cat([endings, self._scores], 1), self._caps < length
        least = moves.topk(min(beam, moves.shape[1])).values[:, -1:]
        ends = ((endings >= least) | cut[:, None]) & ~self.done[:, None]
        best, rows = self._best[..., : length - 1], self._sentences
        scores = torch.cat([self._best_scores[rows], (endings.double() / divisor).where(ends, -torch.inf)], 1)
        kept = scores.argsort(dim=1, descending=True, stable=True)[:, : best.shape[1]]
        best.index_copy_(0, rows, torch.cat([best[rows], self._written[..., 1:]], 1).take_along_dim(kept[..., None], 1))
        self._best_scores.index_copy_(0, rows, scores.gather(1, kept))
        self._ended += ends.sum(1)
        self.done = cut | (self._ended >= beam)

    def _follow(self, parents: Tensor) -> None:
        """Each hypothesis takes over its parent's past, layer by layer, so that only one layer's is held twice."""
        count, beams, _ = self._written.shape
        rows = (torch.arange(0, count * beams, beams, device=parents.device)[:, None] + parents).flatten()

        def inherited(past: Tensor) -> Tensor:
            return past.flatten(0, 1).index_select(0, rows).unflatten(0, parents.shape)

        self._written = inherited(self._written)
        for depth in range(len(self._layers)):
            self._states[depth] = inherited(self._states[depth])
