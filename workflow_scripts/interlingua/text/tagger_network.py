"""Stanza's POS network, fed directly. Its pipeline spends most of its time on an object for each word."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
import torch
from stanza.models.common.utils import simplify_punct
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_sequence

from interlingua.model.bucketing import batch_bounds

BATCH_WORDS = 5000


class _Spelt(nn.Module):
    """Takes the place of the character LSTM, whose vectors are computed once for each distinct word."""

    def forward(self, vectors: Tensor, _mask: None, _order: None, lengths: list[int], _sizes: None) -> PackedSequence:
        return pack_padded_sequence(vectors, torch.tensor(lengths), batch_first=True)


class TaggerNetwork:
    def __init__(self, processor: Any) -> None:
        self._model, self._vocabularies = processor.trainer.model.eval(), processor.vocab
        self._pretrained = processor.pretrain.vocab if self._model.args["pretrain"] else None
        self._characters = getattr(self._model, "charmodel", None)
        self._model.charmodel = _Spelt()
        self._model.eval_order, self._model.tag_names = [], ["upos"]  # no other head is read
        self._device = next(self._model.parameters()).device
        self.tags: list[str] = self._vocabularies["upos"].unmap(range(len(self._vocabularies["upos"])))

    @torch.no_grad()
    def __call__(self, sentences: Sequence[Sequence[str]]) -> np.ndarray:
        """For all words, end to end, an index into `tags`."""
        numbers: dict[str, int] = {}
        flat = np.array([numbers.setdefault(word, len(numbers)) for word in chain(*sentences)])
        texts = [word for (word,) in simplify_punct([[[word] for word in numbers]])[0]]
        words = torch.tensor(self._vocabularies["word"].map(texts), device=self._device)
        lowered = None
        if self._pretrained is not None:
            lowered = torch.tensor(self._pretrained.map([text.lower() for text in texts]), device=self._device)
        spelt = self._spellings(texts) if self._characters else None

        lengths = np.array(list(map(len, sentences)))
        starts, order, found = np.cumsum(lengths) - lengths, np.argsort(lengths, kind="stable"), np.empty_like(flat)
        for first, end in pairwise(batch_bounds(lengths[order], BATCH_WORDS)):
            batch = order[first:end][::-1]  # the longest first
            sizes, columns = lengths[batch].tolist(), np.arange(lengths[batch[0]])
            real = columns < lengths[batch, None]
            places = np.where(real, starts[batch, None] + columns, 0)  # [sentences, words]
            rows = torch.from_numpy(flat[places]).to(self._device)
            own = [None if table is None else table[rows] for table in (spelt, lowered)]
            text = [[texts[word] for word in row[:size]] for row, size in zip(rows.tolist(), sizes, strict=True)]
            _, (tags,) = self._model(words[rows], None, own[0], None, None, own[1], None, sizes, None, text)
            found[places[real]] = tags.cpu().numpy()[real]
        return found

    def _spellings(self, texts: list[str]) -> Tensor:
        assert self._characters
        lengths = np.array(list(map(len, texts)))
        order, parts = np.argsort(lengths, kind="stable"), []
        for first, end in pairwise(batch_bounds(lengths[order], 8 * BATCH_WORDS)):
            batch = order[first:end][::-1]
            letters = [torch.tensor(self._vocabularies["char"].map(texts[word])) for word in batch]
            padded, kept = pad_sequence(letters, batch_first=True).to(self._device), list(range(len(batch)))
            parts.append(self._characters(padded, None, kept, [len(batch)], lengths[batch].tolist()).data.flip(0))
        return torch.cat(parts)[np.argsort(order)]
