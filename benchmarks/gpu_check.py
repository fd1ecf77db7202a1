"""Check and time training, validation, resuming and decoding on a GPU. Needs only torch and numpy.

    snakemake --cores 2 arrays --configfile configs/small.yaml
    python benchmarks/gpu_check.py

Each part prints its figures. The status is 1 if a part fails, or has to fall back to a slower path.
"""

import argparse
import copy
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations, count, islice, permutations
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

sys.path.insert(0, str(Path(__file__).parents[1]))
sys.path.insert(0, str(Path(__file__).parents[1] / "workflow_scripts"))

from benchmarks.thesis_update import LANGUAGES, RECIPE, SCHEDULE, bitexts, shape_of
from interlingua.inference.beam import TorchTranslator
from interlingua.model.system import System
from interlingua.training.batches import Bitext, Store, update_batches
from interlingua.training.hardware import Hardware, choose_hardware
from interlingua.training.statistics import TOKENS, TRANSLATION, losses_in_bits
from interlingua.training.update import Trainer

CPU = torch.device("cpu")
TOLERANCE = {torch.float32: 1e-3, torch.bfloat16: 0.04, torch.float16: 0.04}  # of the gradient's norm
# A timed part stops early after so long. With three compilations, the whole then ends within eight minutes.
PART_SECONDS = 60
LEARNING: Any = SimpleNamespace(**vars(RECIPE) | {"learning_rate": 3e-3, "warmup_updates": 100})

Failures = Iterator[str]


def trainer_on(device: torch.device, system: System, precision: str, compiled: bool | str, recipe: Any) -> Trainer:
    compute: Any = SimpleNamespace(precision=precision, pass_tokens=None, compile=compiled)
    parameters = sum(parameter.numel() for parameter in system.parameters())
    hardware = choose_hardware(compute, device, system.shape, parameters)
    if hardware.kernels.attention == "loops":  # they would need numba
        hardware = replace(hardware, kernels=replace(hardware.kernels, attention="padded"))
    return Trainer(system, recipe, list(SCHEDULE), hardware, 1)


def fallbacks(first: Hardware, last: Hardware) -> Failures:
    if (last.kernels.attention, last.device.type) == ("padded", "cuda") or last != first:
        yield f"training fell back to {last.describe()}"


def gradients(device: torch.device, options: argparse.Namespace) -> Failures:
    """Against the CPU's float32, on random ids."""
    torch.manual_seed(1)
    system = System(shape_of(options.width, 2, 0), dict.fromkeys(LANGUAGES, 1000))
    batches = update_batches(bitexts(1000, 200), 1, 2)

    def outcome(where: torch.device, precision: str, compiled: bool | str) -> tuple[Hardware, Trainer, float]:
        trainer = trainer_on(where, copy.deepcopy(system), precision, compiled, RECIPE)
        return trainer.hardware, trainer, trainer.update(trainer.prepare(batches, SCHEDULE), 1)[0][TRANSLATION].sum()

    _, reference, loss = outcome(CPU, "fp32", False)
    expected = reference.weights.gradient
    for precision, compiled in (("fp32", False), ("fp16", False), ("auto", options.compile)):
        hardware, trainer, own = outcome(device, precision, compiled)
        errors = abs(own / loss - 1), float((trainer.weights.gradient.cpu() - expected).norm() / expected.norm())
        print(f"{hardware.dtype}, compiled {hardware.compile}: loss off by {errors[0]:.1e}, gradient {errors[1]:.1e}")
        if not max(10 * errors[0], errors[1]) < TOLERANCE[hardware.dtype]:
            yield f"the gradient in {hardware.dtype} is not the reference's"
        yield from fallbacks(hardware, trainer.hardware)


def updates(trainer: Trainer, data: list[Bitext], batches: int, first: int = 1) -> Iterator[float]:
    """Each update's target tokens. The next one is laid out meanwhile, as in the engine."""
    with ThreadPoolExecutor(1) as prefetcher:

        def prepare(update: int) -> Any:
            return prefetcher.submit(lambda: trainer.prepare(update_batches(data, update, batches), SCHEDULE))

        upcoming = prepare(first)
        for update in count(first):
            passes, upcoming = upcoming.result(), prepare(update + 1)
            yield trainer.update(passes, update)[0][TOKENS].sum()


def within_time(pieces: Iterator[float], most: int) -> tuple[list[float], float]:
    """Every piece ends in a read from the device, so the host's clock is the device's."""
    began, done = time.perf_counter(), []
    for piece in islice(pieces, most):
        done.append(piece)
        if time.perf_counter() - began > PART_SECONDS:
            break
    return done, time.perf_counter() - began


def translate(system: System, source: str, target: str, store: Store, lines: int) -> list[list[int]]:
    sentences = [own.tolist() for own in np.split(store.ids[: store.offsets[lines]], store.offsets[1:lines])]
    translator = TorchTranslator(system.eval().language(source), system.language(target), system.starts[target])
    return translator.search(sentences, 5, 1.0)


def with_weights(trainer: Trainer, device: torch.device, sizes: dict[str, int]) -> System:
    """In float32, as the workflow decodes."""
    system = System(trainer.system.shape, sizes).requires_grad_(False).to(device)
    for name, weight in system.weights().items():
        weight.copy_(trainer.weights.masters[name])
    return system


def learning(device: torch.device, options: argparse.Namespace) -> Failures:
    """A small model on real sentences: it must learn, resume as it would have gone on, and decode as the CPU does."""
    stores = {
        lang: Store(*(np.load(options.data / f"arrays/own/{lang}.{name}.npy") for name in ("ids", "offsets")))
        for lang in LANGUAGES
    }
    sizes, pairs = {lang: int(own.ids.max()) + 1 for lang, own in stores.items()}, list(combinations(LANGUAGES, 2))
    with np.load(options.data / "corpus/pairs.npz") as rows:
        data = [Bitext(pair, rows["-".join(pair)], stores, 500, 1) for pair in pairs]
        lines = min(options.lines, 200, int(rows["valid_rows"]))
    valid = [own for pair in pairs for own in Bitext(pair, np.arange(lines).repeat(2).reshape(-1, 2), stores, 500, 1)]
    shape = shape_of(options.width // 4, min(2, options.layers), 0.1)
    trainer, resumed = (trainer_on(device, System(shape, sizes), "auto", options.compile, LEARNING) for _ in range(2))

    def bits(own: Trainer) -> float:
        return float(losses_in_bits(own.measure(valid), own.directions, LEARNING)["translation"])

    hardware, before, running = trainer.hardware, bits(trainer), updates(trainer, data, 1)
    next(running)  # it compiles
    done = 1 + len(within_time(running, options.real_updates)[0])
    resumed.weights.restore(trainer.weights.state())
    for own in (running, updates(resumed, data, 1, done + 1)):
        within_time(own, 10)
    after, again = bits(trainer), bits(resumed)
    print(f"{done + 10} updates on {options.data}: {before:.3f} -> {after:.3f} bits a token; resumed, {again:.3f}")
    if not after < before - options.gain:
        yield f"the validation loss fell by less than {options.gain} bits"
    if not abs(again - after) < 0.01:
        yield "the resumed training went another way"
    found = [translate(with_weights(trainer, own, sizes), "de", "en", stores["de"], lines) for own in (device, CPU)]
    print(f"{(same := np.mean([a == b for a, b in zip(*found, strict=True)])):.0%} of {lines} lines as on the CPU")
    if same < 0.95:
        yield "the device's translations are not the CPU's"
    yield from fallbacks(hardware, trainer.hardware)


def matrix_rate(hardware: Hardware, size: int, repeats: int = 20) -> float:
    matrix = torch.randn(size, size, device=hardware.device, dtype=hardware.dtype)
    float((matrix @ matrix)[0, 0])
    began = time.perf_counter()
    float(sum((matrix @ matrix)[0, 0] for _ in range(repeats)))
    return repeats * 2 * size**3 / (time.perf_counter() - began)


def speed(device: torch.device, options: argparse.Namespace) -> Failures:
    """The thesis's model, on random ids. Untrained, it writes every translation to its cap: the worst case."""
    sizes, data = dict.fromkeys(LANGUAGES, options.vocabulary), bitexts(options.vocabulary, 2000)
    system = System(shape_of(options.width, options.layers, 0.3), sizes)
    trainer = trainer_on(device, system, "auto", options.compile, RECIPE)
    hardware, running = trainer.hardware, updates(trainer, data, options.batches)
    within_time(running, 3)
    tokens, seconds = within_time(running, options.updates)
    print(f"{(rate := sum(tokens) / seconds):,.0f} target tokens/s; {trainer.hardware.describe()}")
    # Six operations for each weight that a target token meets: one language's, less its input table.
    flops = 6 * sum(p.numel() for name, p in system.language("en").named_parameters() if "embedding" not in name)
    peak = matrix_rate(hardware, 16 * options.width)
    print(f"{rate * flops / peak:.0%} of the measured matrix rate, {peak / 1e12:.2f} TFLOP/s")
    if device.type == "cuda":
        print(f"peak memory {torch.cuda.max_memory_allocated() / 2**30:.1f} GiB")
    with torch.profiler.profile() as profile:
        next(running)
    order = "self_device_time_total" if device.type == "cuda" else "self_cpu_time_total"
    events = [own for own in profile.key_averages() if own.device_type.name == device.type.upper()]
    for event in sorted(events, key=lambda own: -getattr(own, order))[:20]:
        print(f"{getattr(event, order) / 1000:9.1f} ms {event.count:6} x {event.key[:90]}")
    yield from fallbacks(hardware, trainer.hardware)

    system, stores = with_weights(trainer, device, sizes), data[0].stores
    directions = (len(translate(system, a, b, stores[a], options.lines)) for a, b in permutations(LANGUAGES, 2))
    lines, seconds = within_time(directions, len(SCHEDULE))
    print(f"{len(lines)} directions of {options.lines:,} lines decoded in {seconds:.1f} s, each line to its cap")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", type=torch.device)
    parser.add_argument("--data", default="results/small", type=Path, help="an experiment in de, en, es and fr")
    parser.add_argument("--no-compile", dest="compile", action="store_false", default="auto")
    parser.add_argument("--gain", default=4.0, type=float, help="bits that the real training must gain")
    sizes = {"width": 512, "layers": 6, "vocabulary": 32_000, "batches": 16, "updates": 20, "lines": 3000}
    for name, default in (sizes | {"real-updates": 300}).items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options, began, failures = parser.parse_args(), time.perf_counter(), list[str]()
    if options.device.type == "cuda" and not torch.cuda.is_available():
        sys.exit(f"torch {torch.__version__} sees no GPU")
    if not (options.data / "arrays").exists():
        sys.exit(f"{options.data} has no arrays: snakemake --cores 2 arrays --configfile configs/small.yaml")
    for part in (gradients, learning, speed):
        torch.compiler.reset()
        failures += part(options.device, options)
        print(f"{part.__name__} done after {time.perf_counter() - began:.0f} s\n", flush=True)
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
