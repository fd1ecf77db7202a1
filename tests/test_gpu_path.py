"""The branches that a GPU takes, on the CPU and on the meta device."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import as_gpu
import numpy as np
import pytest
import torch
from project import ROOT
from test_update import DIRECTIONS, FREE, batches, distance, gradient, trainer

from benchmarks.counting import H100_GIB, Count, thesis_update_on
from benchmarks.thesis_update import LANGUAGES
from interlingua.errors import UserError
from interlingua.model import attention
from interlingua.symbols import EOS
from interlingua.training import backward, update
from interlingua.training.hardware import CPU_KERNELS, GPU_KERNELS, checked
from interlingua.training.update import Trainer

CPU = torch.device("cpu")
HALVES = [torch.bfloat16, torch.float16]
FROZEN = {d: "-".join("f" if lang == "de" else "n" for lang in d.split("-")) for d in DIRECTIONS}


def updated(one, number=1):
    statistics, _ = one.update(one.prepare(batches(number), FREE), number)
    return statistics, one.weights.gradient.clone()


def compile_with(monkeypatch, backend):
    torch.compiler.reset()
    real = torch.compile
    monkeypatch.setattr(torch, "compile", lambda function, **options: real(function, backend=backend, **options))


@pytest.mark.parametrize("kernel", ["loops", "varlen"])
@pytest.mark.parametrize(("heads", "width"), [(1, 64), (3, 144), (4, 20)])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.01), (torch.float16, 2e-3)])
def test_unpadded_attention_is_torchs(kernel, heads, width, dtype, tolerance):
    assert attention.disagreement(kernel, CPU, dtype, heads, width) < tolerance


def test_a_wrong_attention_kernel_is_not_used(monkeypatch, caplog):
    shape = trainer().system.shape
    assert checked(GPU_KERNELS, CPU, torch.bfloat16, shape) == GPU_KERNELS
    plain = as_gpu.plain
    monkeypatch.setattr(as_gpu, "plain", lambda *given: plain(*given[:5], False, given[6]))  # it sees the future
    assert checked(GPU_KERNELS, CPU, torch.bfloat16, shape).attention == "padded"
    assert "training pads sentences" in caplog.text


@pytest.mark.parametrize("kernels", [GPU_KERNELS, replace(GPU_KERNELS, attention="padded"), CPU_KERNELS])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.08), (torch.float16, 0.02)])
def test_each_path_gives_the_references_gradient(kernels, dtype, tolerance):
    """test_update checks the reference against plain PyTorch."""
    expected = gradient(trainer(contrastive_weight=0.3))
    assert distance(gradient(trainer(dtype, kernels=kernels, contrastive_weight=0.3)), expected) < tolerance


@pytest.mark.parametrize("dtype", HALVES)
def test_layers_compile_whole_and_only_in_the_first_update(dtype, monkeypatch):
    compile_with(monkeypatch, "aot_eager")
    model = {"encoder_layers": 2, "decoder_layers": 2}
    compiled, eager = (trainer(dtype, compile=flag, kernels=GPU_KERNELS, model=model) for flag in (True, False))
    torch._dynamo.utils.counters.clear()
    gradient(compiled)
    assert torch._dynamo.utils.counters["stats"]["unique_graphs"] == 3  # an encoder layer, a decoder layer, the loss
    with torch.compiler.set_stance("fail_on_recompile"):
        compiled.loss_scale = eager.loss_scale = (compiled.loss_scale + 1) // 2
        for number, schedule in ((2, FREE), (3, FROZEN), (4, FREE)):
            assert distance(gradient(compiled, schedule, number), gradient(eager, schedule, number)) < 0.01
            assert compiled.measure(batches()) == pytest.approx(eager.measure(batches()))
        compiled.hardware = replace(compiled.hardware, pass_tokens=1)
        gradient(compiled)
    assert compiled.hardware.compile


def test_a_failed_compile_falls_back_and_says_so(monkeypatch, caplog):
    def broken(graph, inputs):
        raise RuntimeError("Python.h: No such file or directory")

    compile_with(monkeypatch, broken)
    one = trainer(compile=True)
    assert torch.equal(updated(one)[1], updated(trainer())[1])
    assert "goes on in eager mode" in caplog.text
    assert "Python.h" in caplog.text
    assert not one.hardware.compile


def holding_only(monkeypatch, tokens):
    """The error comes in the middle of a pass, when some gradients have been added."""
    real = backward.PassRunner.run

    def run(self, one, *rest):
        real(self, one if one.tokens <= tokens else replace(one, decoders=one.decoders[:1]), *rest)
        if one.tokens > tokens:
            raise torch.OutOfMemoryError

    monkeypatch.setattr(backward.PassRunner, "run", run)


def test_running_out_of_memory_shrinks_the_pass_and_keeps_the_update(monkeypatch, caplog):
    roomy, tight = trainer(), trainer()
    expected = [updated(roomy, number) for number in (1, 2)]
    prefetched = tight.prepare(batches(2), FREE)
    holding_only(monkeypatch, 150)
    statistics, found = updated(tight)
    assert statistics == pytest.approx(expected[0][0], rel=1e-5)
    assert distance(found, expected[0][1]) < 1e-5
    assert "out of GPU memory" in caplog.text
    assert tight.update(prefetched, 2)[0] == pytest.approx(expected[1][0], rel=1e-4)


def test_a_batch_that_cannot_fit_is_a_clear_error(monkeypatch):
    holding_only(monkeypatch, 1)
    with pytest.raises(UserError, match=r"one batch .* halve training.batch_tokens"):
        updated(trainer())


def test_an_overflow_halves_the_scale_and_loses_no_update(monkeypatch):
    monkeypatch.setattr(update, "FIRST_SCALE", 2.0**20)
    monkeypatch.setattr(update, "SCALE_DOUBLES_EVERY", 3)
    one = trainer(torch.float16, kernels=GPU_KERNELS)
    assert distance(updated(one)[1], updated(trainer())[1]) < 0.02
    assert 1 < one.loss_scale < 2**16
    one.loss_scale = 8
    updated(one, 2), updated(one, 3)
    assert one.loss_scale == 16


@pytest.mark.parametrize("dtype", HALVES)
@pytest.mark.parametrize("model", [{"dropout": 0.1}, {"target_tag": "source", "tie_output": True}])
def test_no_operation_mixes_devices_or_waits_for_one(dtype, model):
    like = trainer(model=model, contrastive_weight=0.3, optimizer="muon", running_average=0.1)
    hardware = replace(like.hardware, device=torch.device("meta"), dtype=dtype, kernels=GPU_KERNELS)
    one = Trainer(like.system, like.recipe, DIRECTIONS, hardware, 1)
    with Count() as count:
        for schedule in (FREE, FROZEN):
            one.accumulate(one.prepare(batches(), schedule), 1)
        with torch.no_grad(), one.weights.published():
            one._runner.run(one.prepare(batches(), FREE)[0])
    assert count.operations["_efficient_attention_backward"] > 0
    assert not count.faults


def test_the_count_sees_a_host_read_and_mixed_devices():
    with Count() as count:
        torch.ones(3, device="meta").index_select(0, torch.tensor([0, 1]))
        with pytest.raises(RuntimeError):
            torch.ones((), device="meta").item()
    assert set(count.faults) == {"index_select mixes devices", "_local_scalar_dense waits for the device"}


def test_the_thesis_update_is_few_operations_and_fits_its_card():
    count, peak = thesis_update_on(H100_GIB)
    assert count.operations.total() <= 4000
    assert peak < 0.9 * H100_GIB


def test_a_gradient_is_sent_before_the_backward_pass_ends_and_after_its_last_change(monkeypatch):
    model = {"sharing": {"decoder": "all"}, "tie_output": False, "target_tag": "source"}
    for one in (trainer(), trainer(model=model)):
        sent, events = [], []

        class Sent:
            def __init__(self, span, async_op, sent=sent, events=events):
                sent.append((span, span.clone()))
                events.append("send")

            def wait(self):
                pass

        monkeypatch.setattr(torch.distributed, "all_reduce", Sent)
        monkeypatch.setattr(torch, "_foreach_div_", lambda *_: None)
        one.system.language("fr").embedding.weight.register_hook(lambda _, events=events: events.append("backward"))
        passes = one.prepare(batches(), FREE)
        one.hardware = replace(one.hardware, processes=2)
        one.accumulate(passes, 1)
        assert sum(span.numel() for span, _ in sent) == one.weights.exchange.numel()
        assert all(torch.equal(*both) for both in sent)
        assert events.index("send") < len(events) - 1 - events[::-1].index("backward")


def test_the_gpu_check_runs_on_torch_and_numpy_alone(tmp_path):
    """Its made-up corpus has one sentence, which is quickly learnt."""
    (arrays := tmp_path / "arrays/own").mkdir(parents=True)
    (tmp_path / "corpus").mkdir()
    for lang in LANGUAGES:
        np.save(arrays / f"{lang}.ids.npy", np.tile([30, 9, 17, EOS], 8))
        np.save(arrays / f"{lang}.offsets.npy", np.arange(9) * 4)
    pairs = dict.fromkeys(map("-".join, combinations(LANGUAGES, 2)), np.arange(8).repeat(2).reshape(-1, 2))
    np.savez(tmp_path / "corpus/pairs.npz", valid_rows=4, **pairs)
    block = "import sys, runpy; sys.modules.update(dict.fromkeys(['pydantic', 'safetensors', 'yaml', 'numba']))"
    code = f"{block}; runpy.run_path({str(ROOT / 'benchmarks/gpu_check.py')!r}, run_name='__main__')"
    sizes = "--width=64 --layers=1 --vocabulary=100 --batches=1 --updates=1 --lines=2 --real-updates=20 --gain=99"
    command = [sys.executable, "-c", code, "--device=cpu", f"--data={tmp_path}", *sizes.split()]
    done = subprocess.run(
        command, text=True, capture_output=True, check=False, env=os.environ | {"OMP_NUM_THREADS": "1"}
    )
    before, after, resumed = map(float, re.search(r"([\d.]+) -> ([\d.]+) bits.*, ([\d.]+)", done.stdout).groups())
    assert before - 1 > after == resumed
    assert "12 directions of 2 lines" in done.stdout
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "the validation loss fell by less than 99.0 bits")
    assert "reference's" not in done.stderr
