"""How likely a decoder finds given translations."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch

from interlingua.inference.encoding import BATCH_TOKENS
from interlingua.model.bucketing import batch_bounds
from interlingua.model.packing import Packing, decoder_inputs, mean_pool
from interlingua.model.system import Language

Sentences = Sequence[Sequence[int]]


@torch.no_grad()
def mean_log_probabilities(
    reader: Language, writer: Language, start: int, sources: Sentences, targets: Sentences
) -> np.ndarray:
    """For each target, the mean over its subwords and its end."""
    lengths = np.array([[len(own) for own in side] for side in (sources, targets)], dtype=np.int64)
    device, order = writer.output_weight.device, np.argsort(lengths.max(0), kind="stable")
    found = np.zeros(len(order), np.float32)
    for first, end in pairwise(batch_bounds(lengths.max(0)[order], BATCH_TOKENS[device.type])):
        batch = order[first:end]
        reading, writing = (Packing([own[batch]], device) for own in lengths)
        read, written = (np.concatenate([side[index] for index in batch]) for side in (sources, targets))
        memory = reader.encode(reading.fill(read), reading, writer)
        states = writer.decode(writing.fill(decoder_inputs(written, start)), writing, memory, reading)
        odds = (states @ writer.output_weight.T).log_softmax(1).gather(1, writing.send(writing.fill(written))[:, None])
        sizes = writing.send(torch.from_numpy(lengths[1, batch]))
        found[batch] = mean_pool(odds[: writing.tokens], sizes)[:, 0].cpu().numpy()
    return found
