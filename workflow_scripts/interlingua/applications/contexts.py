"""A word's context vector: the mean vector of the training sentences that it occurs in.

A word and its translation occur in sentences that are translations too. So their context vectors are close, even if
the word is too rare for the encoder to have learnt it.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from interlingua.applications.vectors import unit
from interlingua.applications.words import Units
from interlingua.files import chunks

ENOUGH_SENTENCES = 10  # a sentence is skipped if each of its words has been in so many
SENTENCES_AT_A_TIME = 10_000


def context_units(
    units: Units, sentences: Iterable[tuple[str, str]], embed: Callable[[list[str]], np.ndarray]
) -> Units:
    """Each sentence comes with its tokens. A unit that is in none gets zeros."""
    counts = np.zeros(len(units.texts), np.int64)
    wanted = set(units.lowered[: units.words])

    def needed() -> Iterable[tuple[str, list[int]]]:
        for text, tokens in sentences:
            if not wanted.isdisjoint(words := set(tokens.lower().split())):
                numbers = [number for word in words if (number := units.word(word)) is not None]
                counts[numbers] += 1
                wanted.difference_update(units.lowered[own] for own in numbers if counts[own] == ENOUGH_SENTENCES)
                yield text, numbers

    sums, total, read = np.zeros_like(units.vectors), np.zeros_like(units.vectors[0]), 0
    for chunk in chunks(needed(), SENTENCES_AT_A_TIME):
        vectors = unit(embed([text for text, _ in chunk]))
        cells = np.array([(number, row) for row, (_, numbers) in enumerate(chunk) for number in numbers]).T
        sums += csr_array((np.ones(cells.shape[1], np.float32), cells), (len(sums), len(chunk))) @ vectors
        total, read = total + vectors.sum(0), read + len(chunk)
    return replace(units, vectors=unit(sums - counts[:, None] * total / max(1, read)).astype(np.float32))
