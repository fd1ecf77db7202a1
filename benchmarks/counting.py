"""What the thesis's update asks of a GPU, counted on the meta device, which has shapes and no numbers.

python -m benchmarks.counting [the card's GiB]
"""

import math
import sys
import weakref
from collections import Counter
from typing import Any

import torch
from torch import Tensor
from torch._meta_registrations import meta__efficient_attention_backward
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from benchmarks import thesis_update
from interlingua.model import attention
from interlingua.model.system import System
from interlingua.training.batches import update_batches
from interlingua.training.hardware import BYTES_PER_PARAMETER, GPU_KERNELS, Hardware, tokens_that_fit
from interlingua.training.update import Trainer

H100_GIB = 79.2
OURS: dict[str, Any] = {"attend": attention.forward, "attend_backward": attention.backward}
NO_KERNEL = {"empty", "empty_like", "empty_strided", "new_empty", "new_empty_strided", "_unsafe_view", "lift_fresh"}
READ_BY_HOST = {"_local_scalar_dense", "nonzero"}
ONLY_WRITE = {"zero_", "fill_", "new_zeros", "new_full", "ones_like", "full_like"}


class Count(TorchDispatchMode):
    """Operations, the bytes that they read and write, and the most bytes alive at once.

    `faults` names the operations that mix devices, or make the host wait for the device.
    """

    def __init__(self) -> None:
        super().__init__()
        self.operations, self.bytes, self.faults = Counter[str](), Counter[str](), Counter[str]()
        self.peak = self._alive = 0
        self._storages: set[int] = set()

    def __torch_dispatch__(self, operation: Any, types: Any, arguments: Any = (), options: Any = None) -> Any:
        options, name = options or {}, operation.overloadpacket.__name__
        if name in OURS:
            with self:
                return OURS[name](*arguments, **options)
        read = _tensors(arguments, {key: value for key, value in options.items() if key != "out"})
        if len({tensor.device for tensor in read if tensor.dim()}) > 1:
            self.faults[f"{name} mixes devices"] += 1
        if (name in READ_BY_HOST or options.get("device") == torch.device("cpu")) and any(x.is_meta for x in read):
            self.faults[f"{name} waits for the device"] += 1
        if name == "_efficient_attention_backward":  # torch's shape rule for it lacks the argument `out`
            result = meta__efficient_attention_backward(*arguments[:5], *arguments[6:], **options)
        else:
            result = operation(*arguments, **options)
        if name.startswith("_foreach"):  # written in place
            self.operations[name] += 1
            self.bytes[name] += sum(map(_size, read + _tensors(arguments[0])))
        written = [tensor for tensor in _tensors(result) if tensor.is_meta and tensor.numel()]
        for tensor in written:
            if all(tensor.untyped_storage() is not other.untyped_storage() for other in _tensors(arguments, options)):
                self._hold(tensor.untyped_storage())
        if written and not operation.is_view and name not in NO_KERNEL:
            self.operations[name] += 1
            self.bytes[name] += _traffic(name, read, written)
        return result

    def _hold(self, storage: torch.UntypedStorage) -> None:
        if (key := storage._cdata) not in self._storages:
            self._storages.add(key)
            self._alive += storage.nbytes()
            self.peak = max(self.peak, self._alive)
            weakref.finalize(storage, self._release, key, storage.nbytes())

    def _release(self, key: int, size: int) -> None:
        self._storages.remove(key)
        self._alive -= size


def _tensors(*trees: Any) -> list[Tensor]:
    return [leaf for leaf in tree_leaves(trees) if isinstance(leaf, Tensor)]


def _size(tensor: Tensor) -> int:
    return math.prod(n for n, step in zip(tensor.shape, tensor.stride(), strict=True) if step) * tensor.element_size()


def _traffic(name: str, read: list[Tensor], written: list[Tensor]) -> int:
    if name in ("index_select", "embedding", "index"):  # they read only what they pick
        return 2 * _size(written[0]) + _size(read[1])
    if name == "index_put_":
        return 3 * _size(read[-1])
    return sum(map(_size, written if name in ONLY_WRITE else read + written))


def thesis_update_on(card_gib: float) -> tuple[Count, float]:
    """The count, up to the optimiser's step; and the peak GiB, with the weights and the optimiser's state."""
    with (device := torch.device("meta")):
        system = System(thesis_update.shape_of(512, 6, 0.3), dict.fromkeys(thesis_update.LANGUAGES, 32_000))
    parameters = sum(parameter.numel() for parameter in system.parameters())
    tokens = tokens_that_fit(int(card_gib * 2**30), system.shape, parameters, torch.bfloat16)
    hardware = Hardware(device, torch.bfloat16, tokens, kernels=GPU_KERNELS)
    trainer = Trainer(system, thesis_update.RECIPE, list(thesis_update.SCHEDULE), hardware, 1)
    passes = trainer.prepare(update_batches(thesis_update.bitexts(32_000, 2000), 2, 16), thesis_update.SCHEDULE)
    with Count() as count:
        trainer.accumulate(passes, 2)
    return count, (count.peak + parameters * BYTES_PER_PARAMETER) / 2**30


def main(card_gib: float) -> None:
    count, peak = thesis_update_on(card_gib)
    for name, moved in count.bytes.most_common(25):
        print(f"{name:36}{count.operations[name]:6}{moved / 1e9:8.1f} GB")
    print(f"{count.operations.total():,} operations, {count.bytes.total() / 1e9:,.0f} GB moved, eagerly")
    print(f"peak memory {peak:.1f} GiB of {card_gib}")
    if count.faults:
        sys.exit(", ".join(count.faults))


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else H100_GIB)
