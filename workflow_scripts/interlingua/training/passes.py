"""Laying batches out for a forward pass: one call for each encoder and for each decoder."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, permutations

import numpy as np
import torch
from torch import Tensor

from interlingua.model.packing import Packing, decoder_inputs
from interlingua.symbols import NO_TAG
from interlingua.training.batches import Batch, Side

Schedule = Mapping[str, str]  # direction -> encoder-decoder code, such as "n-f"
Slot = tuple[int, str]  # a batch's place in the pass, and one of its languages

# Batches whose lengths are within this factor share one padded attention call.
LENGTH_CLASS = 1.4


@dataclass(frozen=True)
class Call:
    lang: str
    frozen: bool
    slots: list[Slot]  # the encoder outputs that it writes (an encoder) or reads (a decoder)
    sizes: list[int]  # this language's tokens for each slot
    packing: Packing
    inputs: Tensor
    labels: Tensor | None  # tags for an encoder, next tokens for a decoder
    directions: Tensor  # each row's line in the statistics
    source: Packing | None = None


@dataclass(frozen=True)
class Pass:
    batches: Sequence[Batch]
    encoders: list[Call]
    decoders: list[Call]


def split_into_passes(batches: Sequence[Batch], max_tokens: int) -> Iterator[list[Batch]]:
    """Consecutive batches that fit together. A batch is never split."""
    current: list[Batch] = []
    tokens = 0
    for batch in batches:
        if current and tokens + batch.tokens > max_tokens:
            yield current
            current, tokens = [], 0
        current.append(batch)
        tokens += batch.tokens
    if current:
        yield current


def lay_out(
    batches: Sequence[Batch], schedule: Schedule, starts: Mapping[str, int], encode_both: bool, device: torch.device
) -> Pass:
    """`encode_both` also encodes a side from which no direction translates."""
    batches = sorted(batches, key=lambda batch: batch.longest)
    classes = [int(math.log(batch.longest, LENGTH_CLASS)) for batch in batches]
    lines = {direction: line for line, direction in enumerate(schedule)}
    unused_line = len(schedule)
    encoders, decoders = defaultdict(list), defaultdict(list)
    for index, batch in enumerate(batches):
        for source, target in permutations(batch.sides):
            direction = f"{source}-{target}"
            if direction in schedule:
                encoder_code, _, decoder_code = schedule[direction].partition("-")
                encoders[source, encoder_code == "f"].append(((index, source), lines[direction]))
                decoders[target, decoder_code == "f"].append(((index, source), lines[direction]))
            elif encode_both:
                encoders[source, False].append(((index, source), unused_line))

    def pack(slots: list[Slot], sides: list[Side]) -> Packing:
        by_class = groupby(zip(slots, sides, strict=True), key=lambda entry: classes[entry[0][0]])
        return Packing([np.concatenate([side.lengths for _, side in group]) for _, group in by_class], device)

    def call(lang: str, frozen: bool, entries: list[tuple[Slot, int]], decodes: bool) -> Call:
        slots = [slot for slot, _ in entries]
        sides = [batches[index].sides[lang] for index, _ in slots]
        sizes = [len(side.ids) for side in sides]
        packing = pack(slots, sides)
        ids = np.concatenate([side.ids for side in sides])
        row_lines = np.repeat([line for _, line in entries], sizes)
        labels = source = None
        if decodes:
            labels = packing.fill(ids)
            ids = decoder_inputs(ids, starts[lang])
            source = pack(slots, [batches[index].sides[other] for index, other in slots])
        elif tags := [side.tags for side in sides if side.tags is not None]:
            labels = packing.fill(np.where(row_lines == unused_line, NO_TAG, np.concatenate(tags)), NO_TAG)
        directions = packing.fill(row_lines, unused_line)
        return Call(lang, frozen, slots, sizes, packing, packing.fill(ids), labels, directions, source)

    return Pass(
        batches,
        [call(*key, entries, decodes=False) for key, entries in encoders.items()],
        [call(*key, entries, decodes=True) for key, entries in decoders.items()],
    )
