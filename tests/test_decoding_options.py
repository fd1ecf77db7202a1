"""Translating on a chosen device and in a chosen precision: through the API, the command and the workflow."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from project import interlingua
from sacrebleu import corpus_bleu

from interlingua import load
from interlingua.errors import UserError
from interlingua.files import read_lines
from interlingua.inference import translate
from interlingua.inference.beam import TorchTranslator
from interlingua.inference.devices import check_device
from interlingua.job import Job
from interlingua.subjects.ours import OurModel

# To the API this is no "cpu", so it takes a GPU's branches.
STAND_IN = "cpu:0"


@pytest.fixture(scope="module")
def lines(prepared):
    return list(read_lines(prepared.layout.sentences("en")))[:200]


@pytest.fixture(scope="module")
def in_float32(model_folder, lines):
    return load(model_folder, threads=1).translate(lines, "en", "de")


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setattr("interlingua.inference.devices._problem_with", lambda device: None)
    return STAND_IN


def test_a_gpu_job_translates_in_torch_as_the_cpu_does(
    model_folder, prepared, lines, in_float32, stand_in, monkeypatch
):
    monkeypatch.setattr(Job, "device", lambda self: stand_in)
    model = OurModel(model_folder, prepared.layout, Job(gpus=1))
    assert model.translate([*lines, ""], "en", "de") == [*in_float32, ""]
    assert type(model._translators("en", "de")) is TorchTranslator


@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
def test_16_bits_translate_nearly_the_same_and_leave_vectors_alone(
    model_folder, lines, in_float32, stand_in, precision
):
    model = load(model_folder, device=stand_in, threads=1, precision=precision)
    assert corpus_bleu(model.translate(lines, "en", "de"), [in_float32]).score > 90
    assert model._translators("en", "de")._writer.output_weight.dtype == getattr(torch, precision)
    np.testing.assert_array_equal(model.embed(lines, "en"), load(model_folder).embed(lines, "en"))


def test_int8_translates_nearly_the_same_and_leaves_other_models_alone(model_folder, lines, in_float32):
    model, plain = load(model_folder, threads=1, precision="int8"), load(model_folder, threads=1)
    found = model.translate(lines, "en", "de")
    assert corpus_bleu(found, [in_float32]).score > 90
    assert [own._translators("en", "de")._engine.compute_type for own in (model, plain)] == ["int8_float32", "float32"]
    text = "".join(f"{line}\n" for line in lines).encode()
    printed = interlingua("translate", model_folder, "--from=en", "--to=de", "--precision=int8", stdin=text)
    assert printed.stdout.decode().splitlines() == found != in_float32


@pytest.mark.parametrize(
    ("model", "part"), [({"family": "rnn"}, "a GRU"), ({"sharing": {"decoder": "all"}, "adapters": 8}, "adapters")]
)
def test_int8_is_refused_where_ctranslate2_cannot_decode(project, model, part):
    folder = project.but(model=model, stopping={"max_updates": 1}).train()
    with pytest.raises(UserError, match=f"int8 needs CTranslate2, which has no place for {part}; use float32"):
        load(folder, precision="int8").translate([], "en", "de")


def test_an_unknown_precision_is_refused(model_folder):
    with pytest.raises(UserError, match="one of float32, int8, bfloat16, float16, not 'int4'"):
        load(model_folder, precision="int4")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--device=cuda"], "cannot use the device 'cuda' here"),
        (["--device=gpu"], "a GPU is named cuda, or cuda:N"),
        (["--device=cuda", "--precision=int8"], "int8 runs only on the CPU"),
    ],
)
def test_a_device_that_cannot_be_used_is_one_line(model_folder, monkeypatch, options, message):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = interlingua("translate", model_folder, "--from=en", "--to=de", *options, stdin=b"")
    assert (result.returncode, result.stdout, result.stderr.count(b"\n")) == (1, b"", 1)
    assert message in result.stderr.decode()


@pytest.mark.parametrize(
    ("cards", "device", "message"),
    [(0, "cuda", "no GPU with a driver"), (2, "cuda:2", "finds 2 GPU"), (2, "cuda:1", "no kernel image; try cpu$")],
)
def test_a_cuda_build_says_what_is_wrong_with_the_card(monkeypatch, cards, device, message):
    def too_old(*_, **__):
        raise RuntimeError("CUDA error: no kernel image\nCUDA kernel errors might be asynchronously reported")

    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cards > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: cards)
    monkeypatch.setattr(torch, "ones", too_old)
    with pytest.raises(UserError, match=message):
        check_device(device)


@pytest.mark.parametrize(
    ("flags", "given", "used"),
    [("avx2 avx512f avx512_vnni", None, "AVX512"), ("avx2", None, None), ("avx512_vnni", "AVX2", "AVX2")],
)
def test_avx512_is_asked_for_where_it_exists_and_not_passed_on(monkeypatch, tmp_path, flags, given, used):
    monkeypatch.setattr(translate, "CPU_INFO", tmp_path / "cpuinfo")
    translate.CPU_INFO.write_text(f"flags\t: fpu {flags}\n")
    monkeypatch.setattr(os, "environ", {translate.INSTRUCTIONS: given} if given else {})
    with translate.widest_instructions():
        assert os.environ.get(translate.INSTRUCTIONS) == used
    assert os.environ.get(translate.INSTRUCTIONS) == given


def test_int8_gives_the_same_scores_after_float32_as_before_it(model_folder):
    code = (
        "import sys, interlingua as i\n"
        "for precision in sys.argv[2:]:\n"
        "    model = i.load(sys.argv[1], threads=1, precision=precision)\n"
        "    found = model._translators('en', 'de')._likeliest(model.ids(['The cook calls the nurse.'], 'en'), 5)\n"
        "    print(precision, found[0].scores)"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", code, model_folder, *order]).splitlines()
        for order in (("int8", "float32"), ("float32", "int8"))
    )
    assert first == second[::-1]
