"""What each decoder layer holds while it reads a given translation."""

from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np
import torch

from interlingua.files import chunks
from interlingua.model.packing import Packing, mean_pool
from interlingua.model.system import Language

BATCH_SENTENCES = 32


def decoder_layers(source: Language, target: Language, pairs: Sequence[tuple[list[int], list[int]]]) -> np.ndarray:
    """[layers, pairs, width]: each layer's output, averaged over the translation's positions."""
    device, blocks = target.embedding.weight.device, []
    outputs: list[torch.Tensor] = []
    with ExitStack() as hooks:
        for layer in target.decoder.layers:
            hooks.enter_context(layer.register_forward_hook(lambda _, __, output: outputs.append(output)))
        for batch in chunks(pairs, BATCH_SENTENCES):
            read, written = zip(*batch, strict=True)
            lengths = np.array([len(ids) for ids in written])
            reading, writing = Packing([np.array([len(ids) for ids in read])], device), Packing([lengths], device)
            memory = source.encode(reading.fill(np.concatenate(read)), reading)
            target.decode(writing.fill(np.roll(np.concatenate(written), 1)), writing, memory, reading)
            pooled = [
                mean_pool(output[: writing.tokens], writing.send(torch.from_numpy(lengths))) for output in outputs
            ]
            blocks.append(torch.stack(pooled).cpu().numpy())
            outputs.clear()
    return np.concatenate(blocks, axis=1)
