"""Denoising: a language's encoder reads a damaged sentence, and its decoder restores it."""

from dataclasses import replace

import numpy as np

from interlingua.symbols import EOS
from interlingua.training.batches import Batch, Side


def with_noise(batch: Batch, drop: float, shuffle: int, random: np.random.Generator) -> Batch:
    """Each subword is dropped at the rate `drop`, and moves at most `shuffle` places."""
    ((lang, side),) = batch.sides.items()
    sentences = np.repeat(np.arange(len(side.lengths)), side.lengths)
    kept = np.flatnonzero((side.ids == EOS) | (random.random(len(side.ids)) >= drop))
    ids, sentences = side.ids[kept], sentences[kept]
    places = np.arange(len(ids)) + random.random(len(ids)) * (shuffle + 1)
    order = np.lexsort((places, ids == EOS, sentences))
    return replace(batch, routes=((lang, lang),), noised=Side(side.sentences, np.bincount(sentences), ids[order], None))
