"""What each decoder layer holds while it reads a given translation."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np
import torch

from interlingua.model.packing import Packing, decoder_inputs, mean_pool
from interlingua.model.system import Language

BATCH_SENTENCES = 32


class Target(NamedTuple):
    language: Language
    start: int
    translations: Sequence[list[int]]


def decoder_layers(source: Language, sentences: Sequence[list[int]], targets: Sequence[Target]) -> np.ndarray:
    """[targets, layers, sentences, width]: each layer's output, averaged over the translation's positions."""
    device, shape = source.embedding.weight.device, source.shape
    result = np.zeros((len(targets), shape.decoder_layers, len(sentences), shape.width), np.float32)
    for first in range(0, len(sentences), BATCH_SENTENCES):
        rows = slice(first, first + BATCH_SENTENCES)
        reading = Packing([np.array(list(map(len, sentences[rows])))], device)
        ids, memory = reading.fill(np.concatenate(sentences[rows])), None
        for own, target in zip(result, targets, strict=True):
            if memory is None or target.language.tag:
                memory = source.encode(ids, reading, target.language)
            own[:, rows] = _pooled_layers(target, rows, memory, reading).cpu().numpy()
    return result


def _pooled_layers(target: Target, rows: slice, memory: torch.Tensor, reading: Packing) -> torch.Tensor:
    lengths = np.array(list(map(len, target.translations[rows])))
    writing = Packing([lengths], reading.device)
    inputs = decoder_inputs(np.concatenate(target.translations[rows]), target.start)
    outputs: list[torch.Tensor] = []
    with ExitStack() as hooks:
        adapters = dict(target.language.decoder.adapters.items())
        for depth, layer in enumerate(target.language.decoder.layers):
            last = adapters.get(str(depth), layer)
            hooks.enter_context(last.register_forward_hook(lambda _, __, output: outputs.append(output)))
        target.language.decode(writing.fill(inputs), writing, memory, reading)
    return torch.stack([mean_pool(x[: writing.tokens], writing.send(torch.from_numpy(lengths))) for x in outputs])
