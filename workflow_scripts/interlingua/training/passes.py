"""Laying batches out for a forward pass: one call for each encoder and for each decoder."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, permutations
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from interlingua.model.packing import Attention, Packing, decoder_inputs
from interlingua.symbols import NO_TAG
from interlingua.training.batches import Batch, Side

Schedule = Mapping[str, str]  # direction -> encoder-decoder code, such as "n-f"


# Batches whose lengths are within this factor share one call, where sentences are padded.
LENGTH_CLASS = 1.4
# CUDA takes 65,535 sentences in one attention call, and a decoder may read two sides of a batch.
PASS_SENTENCES = 32_000


class Module(NamedTuple):
    """A language's encoder or decoder, as one call uses it."""

    lang: str
    frozen: bool
    into: str | None = None  # the target language, if an encoder reads its tag


class Slot(NamedTuple):
    """One encoder's output for one batch."""

    batch: int
    encoder: Module


@dataclass(frozen=True)
class Call:
    module: Module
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
    schedule: Schedule

    @property
    def tokens(self) -> int:
        return sum(batch.tokens for batch in self.batches)


def split_into_passes(batches: Sequence[Batch], max_tokens: int) -> Iterator[list[Batch]]:
    """Consecutive batches that fit together. A batch is never split."""
    current: list[Batch] = []
    tokens = sentences = 0
    for batch in batches:
        rows = len(next(iter(batch.sides.values())).lengths)
        if current and (tokens + batch.tokens > max_tokens or sentences + rows > PASS_SENTENCES):
            yield current
            current, tokens, sentences = [], 0, 0
        current.append(batch)
        tokens, sentences = tokens + batch.tokens, sentences + rows
    if current:
        yield current


@dataclass(frozen=True)
class Routing:
    """What a pass needs to know of the model. The statistics have a line for each direction of `schedule`,
    then one for denoising and self-training, and one for rows that do not count."""

    schedule: Schedule
    frozen: Collection[str]  # languages, in every direction
    starts: Mapping[str, int]
    tags_source: bool
    encodes_both: bool  # also a side from which no direction translates


def _route(batches: Sequence[Batch], routing: Routing) -> list[dict[Module, dict[Slot, int]]]:
    """For each encoder and for each decoder, its slots with their lines in the statistics."""
    lines = {direction: line for line, direction in enumerate(routing.schedule)}
    auxiliary, unused = len(lines), len(lines) + 1
    encoders, decoders = defaultdict[Module, dict[Slot, int]](dict), defaultdict[Module, dict[Slot, int]](dict)
    for index, batch in enumerate(batches):
        routes = batch.routes or tuple(permutations(batch.sides, 2))
        routes = (*(own for own in routes if batch.noised or "-".join(own) in lines), *batch.made)
        for source, target in routes:
            codes = routing.schedule.get(direction := f"{source}-{target}", "n-n").split("-")
            frozen = [code == "f" or lang in routing.frozen for code, lang in zip(codes, (source, target), strict=True)]
            slot = Slot(index, Module(source, frozen[0], target if routing.tags_source else None))
            encoders[slot.encoder].setdefault(slot, lines.get(direction, auxiliary))
            decoders[Module(target, frozen[1])][slot] = lines.get(direction, auxiliary)
        for lang in list(batch.sides)[:2] if routing.encodes_both else ():
            if all(lang != source for source, _ in routes):
                slot = Slot(index, Module(lang, lang in routing.frozen))
                encoders[slot.encoder][slot] = unused
    return [encoders, decoders]


def lay_out(batches: Sequence[Batch], routing: Routing, device: torch.device, attention: Attention) -> Pass:
    batches = sorted(batches, key=lambda batch: batch.longest)
    classes = [int(math.log(batch.longest, LENGTH_CLASS)) for batch in batches]
    unused_line = len(routing.schedule) + 1

    def read(slot: Slot) -> Side:
        return batches[slot.batch].source(slot.encoder.lang)

    def pack(slots: list[Slot], sides: list[Side]) -> Packing:
        by_class = groupby(zip(slots, sides, strict=True), key=lambda entry: classes[entry[0].batch])
        return Packing(
            [np.concatenate([side.lengths for _, side in group]) for _, group in by_class], device, attention
        )

    def call(module: Module, lines: dict[Slot, int], decodes: bool) -> Call:
        slots = list(lines)
        sides = [batches[slot.batch].sides[module.lang] if decodes else read(slot) for slot in slots]
        sizes = [len(side.ids) for side in sides]
        packing = pack(slots, sides)
        ids = np.concatenate([side.ids for side in sides])
        row_lines = np.repeat(list(lines.values()), sizes)
        labels = source = None
        if decodes:
            labels = packing.fill(ids)
            ids = decoder_inputs(ids, routing.starts[module.lang])
            source = pack(slots, list(map(read, slots)))
        elif any(side.tags is not None for side in sides):
            tags = [np.full(len(side.ids), NO_TAG) if side.tags is None else side.tags for side in sides]
            labels = packing.fill(np.where(row_lines == unused_line, NO_TAG, np.concatenate(tags)), NO_TAG)
        directions = packing.fill(row_lines, unused_line)
        return Call(module, slots, sizes, packing, packing.fill(ids), labels, directions, source)

    encoders, decoders = _route(batches, routing)
    return Pass(
        batches,
        [call(module, lines, decodes=False) for module, lines in encoders.items()],
        [call(module, lines, decodes=True) for module, lines in decoders.items()],
        routing.schedule,
    )
