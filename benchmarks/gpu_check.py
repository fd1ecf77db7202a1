"""Check the GPU path against the CPU's float32, then time it. Needs only torch and numpy.

    python benchmarks/gpu_check.py

The model is the thesis's; the sentences are random ids with lengths like Europarl's.
"""

import argparse
import copy
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, permutations
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

sys.path.insert(0, str(Path(__file__).parents[1] / "workflow_scripts"))

from interlingua.model.system import System
from interlingua.symbols import EOS, NO_TAG
from interlingua.training.batches import Bitext, Store, update_batches
from interlingua.training.hardware import Hardware, choose_hardware
from interlingua.training.statistics import TOKENS, TRANSLATION
from interlingua.training.update import Trainer

LANGUAGES = ("de", "en", "es", "fr")
SCHEDULE = {f"{source}-{target}": "n-n" for source, target in permutations(LANGUAGES, 2)}
RECIPE: Any = SimpleNamespace(
    optimizer="adam", adam_betas=(0.9, 0.98), weight_decay=0, clip_norm=0, label_smoothing=0.1, pos_weight=1,
    learning_rate=1e-3, warmup_updates=4000, warmup_start=1e-7, decay_until=0, contrastive_weight=0,
    self_training=0, denoising=0, running_average=0,
)  # fmt: skip
TOLERANCE = {torch.float32: 1e-3, torch.bfloat16: 0.1}  # of the gradient's norm


def shape_of(width: int, layers: int, dropout: float) -> Any:
    """Stands in for config.Architecture, which needs pydantic."""
    return SimpleNamespace(
        width=width, feed_forward=4 * width, heads=max(1, width // 64), encoder_layers=layers, decoder_layers=layers,
        dropout=dropout, tie_output=False, pos_head="shared", family="specific", adapters=0, added=(),
        target_tag="decoder", sharing=SimpleNamespace(embeddings=None, encoder=None, decoder=None, output=None),
    )  # fmt: skip


def bitexts(vocabulary: int, batch_tokens: int, sentences: int = 50_000) -> list[Bitext]:
    random, stores = np.random.default_rng(1), {}
    typical = random.gamma(3, 10, sentences)
    for lang in LANGUAGES:
        offsets = np.cumsum([0, *np.clip(typical * random.normal(1, 0.1, sentences), 2, 150).astype(int)])
        ids = random.integers(4, vocabulary, offsets[-1])
        ids[offsets[1:] - 1] = EOS
        stores[lang] = Store(ids, offsets, np.where(ids == EOS, NO_TAG, ids % 17))
    rows = np.arange(sentences).repeat(2).reshape(-1, 2)
    return [Bitext(pair, rows, stores, batch_tokens, 1) for pair in combinations(LANGUAGES, 2)]


def trainer_on(device: torch.device, system: System, precision: str, compiled: bool | str) -> Trainer:
    compute: Any = SimpleNamespace(precision=precision, pass_tokens=None, compile=compiled)
    hardware = choose_hardware(
        compute, device, system.shape, sum(parameter.numel() for parameter in system.parameters())
    )
    return Trainer(system, RECIPE, list(SCHEDULE), hardware, 1)


def compare(device: torch.device, width: int, compiled: bool | str) -> bool:
    torch.manual_seed(1)
    system, batches = (
        System(shape_of(width, 2, 0), dict.fromkeys(LANGUAGES, 1000)),
        update_batches(bitexts(1000, 200), 1, 2),
    )
    outcomes = []
    for where, precision, compile_ in (
        (torch.device("cpu"), "fp32", False),
        (device, "fp32", False),
        (device, "auto", compiled),
    ):
        trainer = trainer_on(where, copy.deepcopy(system), precision, compile_)
        statistics, _ = trainer.update(trainer.prepare(batches, SCHEDULE), 1)
        outcomes.append((trainer.hardware, statistics[TRANSLATION].sum(), trainer.weights.gradient.cpu()))
    (_, loss, gradient), agreed = outcomes[0], True
    for hardware, own_loss, own_gradient in outcomes[1:]:
        errors = abs(own_loss / loss - 1), float((own_gradient - gradient).norm() / gradient.norm())
        agreed &= max(10 * errors[0], errors[1]) < TOLERANCE[hardware.dtype]
        print(
            f"{hardware.dtype}, compiled {hardware.compile}: loss off by {errors[0]:.1e}, gradient by {errors[1]:.1e}"
        )
    return agreed


def clock(device: torch.device) -> float:
    if device.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter()


def matrix_rate(hardware: Hardware, size: int, repeats: int = 20) -> float:
    matrix = torch.randn(size, size, device=hardware.device, dtype=hardware.dtype)
    matrix @ matrix
    began = clock(hardware.device)
    for _ in range(repeats):
        matrix @ matrix
    return repeats * 2 * size**3 / (clock(hardware.device) - began)


def measure(device: torch.device, options: argparse.Namespace) -> None:
    system = System(shape_of(options.width, options.layers, 0.3), dict.fromkeys(LANGUAGES, options.vocabulary))
    trainer, data = trainer_on(device, system, "auto", options.compile), bitexts(options.vocabulary, 2000)
    # Six operations for each weight that a target token meets: one language's, less its input table.
    flops = 6 * sum(p.numel() for name, p in system.language("en").named_parameters() if "embedding" not in name)
    tokens, began, warm_up = 0.0, 0.0, 3
    with ThreadPoolExecutor(1) as prefetcher:
        updates = range(1, warm_up + options.updates + 1)
        prepared = prefetcher.map(
            lambda update: trainer.prepare(update_batches(data, update, options.batches), SCHEDULE), updates
        )
        for update, passes in zip(updates, prepared, strict=True):
            tokens += trainer.update(passes, update)[0][TOKENS].sum()
            if update == warm_up:
                tokens, began = 0, clock(device)
    speed = tokens / (clock(device) - began)
    print(f"{speed:,.0f} target tokens/s, in passes of at most {trainer.hardware.pass_tokens:,} tokens")
    if device.type == "cuda":
        print(f"{torch.cuda.get_device_name(device)}: peak memory {torch.cuda.max_memory_allocated() / 2**30:.1f} GiB")
    peak = matrix_rate(trainer.hardware, 16 * options.width)
    print(f"{speed * flops / peak:.0%} of the measured matrix rate, {peak / 1e12:.2f} TFLOP/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--no-compile", dest="compile", action="store_false", default="auto")
    for name, default in (("width", 512), ("layers", 6), ("vocabulary", 32_000), ("batches", 16), ("updates", 20)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    device = torch.device(options.device)
    if device.type == "cuda" and not torch.cuda.is_available():
        sys.exit(f"torch {torch.__version__} sees no GPU")
    if not compare(device, options.width, options.compile):
        sys.exit("the device's gradient is not the reference's")
    measure(device, options)


if __name__ == "__main__":
    main()
