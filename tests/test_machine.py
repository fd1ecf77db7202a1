"""The choice of torch's build, the sharing of cards and `interlingua doctor`, with a mock nvidia-smi and mock cards."""

import errno
import fcntl
import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
import torch
from project import ROOT, Project, interlingua

from interlingua.config import Compute
from interlingua.errors import UserError
from interlingua.job import Job
from interlingua.machine import builds, cards, doctor
from interlingua.training import processes

V100 = "Tesla V100-SXM2-16GB, 580.65.06, 7.0"
# A job on a machine with two cards. It prints its device and what its children see, and becomes another program.
HOLDER = """
import os, sys, types, torch
from interlingua.job import Job, log_to_stderr
visible = os.environ.get("CUDA_VISIBLE_DEVICES", "0,1").split(",")
torch.cuda.is_available, torch.cuda.device_count = lambda: True, lambda: len(visible)
torch.cuda.get_device_properties = lambda index: types.SimpleNamespace(uuid=f"mock{visible[index]}")
torch.cuda.set_device, torch.ones = lambda device: None, lambda *_, **__: torch.zeros(1)
log_to_stderr()
print(Job(gpus=int(sys.argv[1])).device(take_idle_gpu=True), os.environ["CUDA_VISIBLE_DEVICES"], flush=True)
os.execvp("cat", ["cat"])
"""


@pytest.fixture
def nvidia_smi(tmp_path, monkeypatch):
    """Sets what it prints. torch can use none of these cards."""
    for name in ("CUDA_VISIBLE_DEVICES", "SLURM_JOB_ID", "TORCH_BUILD", "MAKEFLAGS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)

    def answer(*lines, status=0):
        script = ["#!/bin/sh", *(f"echo '{line}'" for line in lines), f"exit {status}"]
        (tmp_path / "nvidia-smi").write_text("\n".join(script))
        (tmp_path / "nvidia-smi").chmod(0o755)

    answer("No devices were found", status=6)
    return answer


@pytest.fixture
def make(tmp_path, nvidia_smi):
    """Runs the real Makefile with a venv whose pip only takes notes. Returns what pip was asked for."""
    for name in ("Makefile", "pyproject.toml", "envs/interlingua.yaml", builds.__file__):
        copy = tmp_path / (ROOT / name).relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy)
    programs = {
        "python": f'[ "$1" = -m ] || exec {sys.executable} "$@"',
        ".venv/bin/python": "",
        ".venv/bin/pip": 'case "$*" in list*) cat have;; uninstall*) echo "$*" >> asked;; '
        '*torch.txt) cat "$4" >> asked; tail -n 1 "$4" > have;; esac',
    }
    for name, script in programs.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    (tmp_path / "have").write_text("")

    def run(*variables):
        (tmp_path / "asked").write_text("")
        result = subprocess.run(["make", "install", "PYTHON=./python", *variables], cwd=tmp_path, capture_output=True)
        return result.stderr.decode() if result.returncode else (tmp_path / "asked").read_text()

    return run


def requirement(build):
    return f"--index-url {builds.INDEX}/{build}\ntorch==2.13.0+{build}\n" if build else ""


@pytest.mark.parametrize(
    ("listed", "build"),
    [
        ([], None),
        (["NVIDIA H100, 580.65.06, 9.0"], None),
        (["NVIDIA A100, 550.54.15, 8.0"], "cu126"),
        ([V100], "cu126"),
        (["NVIDIA H100, 580.65.06, 9.0", V100], "cu126"),
        (["NVIDIA B200, 570.86.10, 10.0"], "cu129"),
    ],
)
def test_make_installs_the_torch_that_the_cards_and_driver_can_run(make, nvidia_smi, listed, build):
    nvidia_smi(*listed)
    assert make() == requirement(build)


def test_one_variable_picks_the_build_and_is_remembered(make, tmp_path):
    assert make() == ""
    assert "none of cpu, cu126" in make("TORCH_BUILD=cu12")
    assert make("TORCH_BUILD=cu126") == requirement("cu126")
    (tmp_path / ".venv/installed").unlink()
    assert make() == ""
    (tmp_path / ".venv/installed").unlink()
    (tmp_path / "have").write_text("")
    assert make() == requirement("cu126")


def test_a_build_that_the_card_cannot_run_is_removed_with_its_libraries(make, nvidia_smi, tmp_path):
    (tmp_path / "have").write_text("nvidia-nccl-cu13==2\ntorch==2.13.0\ntorchmetrics==1\n")
    nvidia_smi(V100)
    assert make() == "uninstall --quiet --yes nvidia-nccl-cu13==2 torch==2.13.0\n" + requirement("cu126")


def test_a_driver_that_no_build_runs_on_stops_the_install(make, nvidia_smi):
    nvidia_smi("Tesla V100, 470.82.01")
    assert "Tesla V100 with driver 470. Install driver 580" in make()


def test_the_builds_are_those_that_torch_says_it_has():
    for name, build in builds.BUILDS.items():
        compiled = torch.cuda.PYTORCH_RELEASES_CODE_CC[f"{name[2:4]}.{name[4]}"]["x86_64"]
        assert build.oldest_capability == min(compiled) / 10
        assert build.newest_capability >= max(compiled) / 10


def test_a_platform_without_a_torch_wheel_is_named():
    assert "this is 3.15" in builds.why_no_wheel((3, 15), "Linux", "x86_64", "2.36")
    assert "Intel Macs" in builds.why_no_wheel((3, 12), "Darwin", "x86_64", "")
    assert "has 2.17" in builds.why_no_wheel((3, 12), "Linux", "x86_64", "2.17")
    assert not builds.why_no_wheel((3, 14), "Darwin", "arm64", "")


def test_a_card_that_torch_cannot_use_never_means_the_cpu_in_silence(nvidia_smi, monkeypatch):
    warnings = []
    monkeypatch.setattr(cards.log, "warning", lambda *words: warnings.append(words[0] % words[1:]))
    assert (Job().device(take_idle_gpu=True), warnings) == ("cpu", [])
    nvidia_smi("Driver/library version mismatch", status=18)
    assert Job().device(take_idle_gpu=True) == "cpu"
    assert "version mismatch" in warnings[0]
    nvidia_smi(V100)
    with pytest.raises(UserError, match=r"Tesla V100.*TORCH_BUILD=cu126"):
        Job().device(take_idle_gpu=True)
    monkeypatch.setenv("SLURM_JOB_ID", "1")
    assert Job().device(take_idle_gpu=True) == "cpu"
    monkeypatch.setenv("SLURM_GPUS_ON_NODE", "1")
    with pytest.raises(UserError, match="Tesla V100"):
        Job().device(take_idle_gpu=True)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert Job().device(take_idle_gpu=True) == "cpu"


def test_trainings_take_different_cards_or_take_turns(nvidia_smi, tmp_path):
    started = []

    def start(gpus=0, **variables):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        environment = os.environ | {"TMPDIR": str(tmp_path)} | variables
        started.append(subprocess.Popen([sys.executable, "-c", HOLDER, str(gpus)], env=environment, **pipes))
        return started[-1].stdout.readline()

    try:
        assert start(CUDA_VISIBLE_DEVICES="1") == "cuda:0 1\n"
        assert "waiting for 2" in start(gpus=2)
        assert start(CUDA_VISIBLE_DEVICES="1,0") == "cuda:1 0\n"  # a job that waits holds nothing
        for holder in (started[0], started[2]):
            holder.kill()
        assert started[1].stdout.readline() == "cuda:0 0,1\n"
    finally:
        for process in started:
            process.kill()
            process.communicate()


def test_cpu_processes_do_not_share_a_card(monkeypatch):
    monkeypatch.setattr(Job, "device", lambda *_, **__: "cuda:1")
    monkeypatch.setattr(os, "execv", lambda *command: pytest.fail(f"it started {command}"))
    assert processes.start_processes(Job(compute=Compute(cpu_processes=2))) == "cuda:1"


@pytest.mark.parametrize(
    ("arguments", "options", "memory"),
    [
        (["--profile=slurm", "--set-resources", "translate:runtime=5"], "--gpus 1 .* --nodes 1", 32000),
        (["--profile=slurm", "--set-resources", "train:gpu=8", "train:nodes=2"], "--gpus 8 .* --nodes 2", 56000),
        ([], "--gpus 0 .* --nodes 1", 32000),
    ],
)
def test_the_plan_shows_what_a_training_will_ask_for(nvidia_smi, tmp_path, arguments, options, memory):
    project = Project.create(tmp_path / "project", variants=["baseline"], downloads=[]).with_workflow()
    plan = project.snakemake("results/tiny/models/baseline/seed1", "-n", "-p", *arguments)
    training = plan.partition("\nrule train:")[2]
    assert re.search(options, training)
    assert re.search(r"mem_mb=(\d+)", training)[1] == str(memory)


def failures(folder):
    return {finding.subject: finding.remedy for finding in doctor.examine(folder, 0) if finding.remedy}


def test_the_doctors_status_says_whether_anything_failed(nvidia_smi, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    well, full = (interlingua("doctor", f"--gigabytes={needed}", cwd=tmp_path) for needed in (0, 1e9))
    assert (well.returncode, full.returncode) == (0, 1)
    assert b"FAILED" not in well.stdout
    assert b"FAILED  disk" in full.stdout
    assert b"interlingua prune --delete" in full.stdout
    assert not (tmp_path / "results").exists()


def test_the_doctor_names_the_build_for_the_card(nvidia_smi, tmp_path):
    nvidia_smi(V100)
    assert failures(tmp_path) == {"driver": "install the build that can: `make install TORCH_BUILD=cu126`"}


def test_the_doctor_finds_locks_that_do_not_hold(nvidia_smi, tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    assert not failures(tmp_path)
    for flock in (unsupported, lambda *_: None):
        with monkeypatch.context() as patch:
            patch.setattr(fcntl, "flock", flock)
            assert list(failures(tmp_path)) == ["file locks"]
    mounts = [SimpleNamespace(mountpoint=tmp_path.parent.as_posix(), opts="rw,localflock")]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: [*mounts, SimpleNamespace(mountpoint="/", opts="rw")])
    monkeypatch.setenv("SLURM_JOB_ID", "1")
    assert list(failures(tmp_path)) == ["card", "file locks"]


def test_the_doctor_really_tries_the_compiler_and_nccl(nvidia_smi, tmp_path, monkeypatch):
    """This process believes in a card. Those of the trials see none, and so fail."""
    monkeypatch.setattr(doctor, "_card_and_driver", lambda: ([], True))
    monkeypatch.setattr(doctor, "usable_cards", lambda: 1)
    monkeypatch.setattr(doctor, "choose_dtype", lambda precision, device: torch.bfloat16)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (9, 0))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("CC", "no-such-compiler")
    found = failures(tmp_path)
    assert list(found) == ["compiler", "NCCL"]
    assert "apt install gcc" in found["compiler"]


def test_a_trial_that_hangs_is_ended(monkeypatch):
    assert doctor.probe("-c", "pass") is None
    assert doctor.probe("-c", "1 / 0") == "ZeroDivisionError: division by zero"
    monkeypatch.setattr(doctor, "PROBE_SECONDS", 0.1)
    assert doctor.probe("-c", "import time; time.sleep(600)") == "no answer in 0.1 s"
