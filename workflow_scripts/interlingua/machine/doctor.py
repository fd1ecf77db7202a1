"""Whether this machine can train, and the command that mends each thing that it lacks."""

import ctypes
import fcntl
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import torch

from interlingua.errors import UserError
from interlingua.machine.builds import DriverError, cards_are_hidden, describe, installed_cards
from interlingua.machine.cards import remedy, slurm_gave_no_card, usable_cards, use_card
from interlingua.training.hardware import choose_dtype
from interlingua.training.processes import ON_ONE_NODE, TORCHRUN

PROBES = "interlingua.machine.probes"
PROBE_SECONDS = 50
PRECISIONS = {torch.bfloat16: "bf16", torch.float16: "fp16 with loss scaling", torch.float32: "fp32"}
# With these mount options a lock is taken, but other nodes do not see it.
NODE_LOCAL_LOCKS = {"localflock", "nolock", "local_lock=flock", "local_lock=all"}


class Finding(NamedTuple):
    subject: str
    detail: str
    remedy: str = ""  # of a failure

    def __str__(self) -> str:
        line = f"{'FAILED' if self.remedy else 'ok':8}{self.subject:12}{self.detail}"
        return f"{line}\n{'':20}to mend it: {self.remedy}" if self.remedy else line


def examine(results: Path, gigabytes: float) -> Iterator[Finding]:
    found, on_gpu = _card_and_driver()
    yield from found
    if on_gpu:
        yield Finding("precision", PRECISIONS[choose_dtype("auto", torch.device("cuda"))])
        with ThreadPoolExecutor() as pool:
            yield from pool.map(lambda check: check(), (_compiler, _nccl))
    else:
        yield Finding("precision", f"{PRECISIONS[choose_dtype('auto', torch.device('cpu'))]} on the CPU")
        yield from (Finding(subject, "not tried: only a GPU needs it") for subject in ("compiler", "NCCL"))
    folder = next(path for path in (results.resolve(), *results.resolve().parents) if path.is_dir())
    yield _file_locks(folder)
    yield _disk(folder, gigabytes)


def _card_and_driver() -> tuple[list[Finding], bool]:
    """And whether torch runs on a card."""
    if slurm_gave_no_card():
        return [Finding("card", "SLURM gave this job no GPU", "`srun --gpus=1 interlingua doctor`")], False
    if cards_are_hidden():
        return [Finding("card", "hidden by CUDA_VISIBLE_DEVICES; trainings use the CPU")], False
    try:
        cards = installed_cards()
    except DriverError as error:
        mend = "`sudo reboot` after a driver update; on a login node, `srun --gpus=1 interlingua doctor`"
        return [Finding("driver", f"nvidia-smi failed: {error}", mend)], False
    if not cards and not usable_cards():
        mend = "`sinfo -o '%P %G'` lists the partitions that have one" * ("SLURM_JOB_ID" in os.environ)
        return [Finding("card", "none found; only the CPU can train here", mend)], False
    card = Finding("card", describe(cards) if cards else torch.cuda.get_device_name())
    with suppress(UserError):
        if devices := [use_card(index) for index in reversed(range(usable_cards()))]:
            return [card, Finding("driver", f"torch {torch.__version__} runs on {len(devices)} GPU(s)")], True
    return [card, Finding("driver", f"torch {torch.__version__} cannot use the card", remedy(cards))], False


def _compiler() -> Finding:
    if not (error := probe("-m", PROBES, "compile")):
        return Finding("compiler", "torch.compile built and ran a kernel")
    if torch.cuda.get_device_capability() < (8, 0):
        return Finding("compiler", "Triton does not support this card, so it trains uncompiled")
    return Finding("compiler", f"training would run uncompiled: {error}", "; ".join(triton_remedies()))


def triton_remedies() -> list[str]:
    remedies = []
    if not any(map(shutil.which, [os.environ["CC"]] if "CC" in os.environ else ["gcc", "clang"])):
        remedies.append("add a C compiler: `module load gcc` or `sudo apt install gcc`")
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        remedies.append(f"add Python.h: `sudo apt install python{sysconfig.get_python_version()}-dev`")
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        remedies.append("name the folder of libcuda.so.1: `export TRITON_LIBCUDA_PATH=...`")
    return remedies or [f"`python -m {PROBES} compile` shows the whole error"]


def _nccl() -> Finding:
    count = usable_cards()
    if error := probe(*TORCHRUN, *ON_ONE_NODE, f"--nproc-per-node={count}", "-m", PROBES, "nccl"):
        return Finding("NCCL", error, "`export NCCL_P2P_DISABLE=1` often does; `export NCCL_DEBUG=INFO` says more")
    return Finding("NCCL", f"summed a tensor over {count} GPU(s)")


def probe(*arguments: str) -> str | None:
    """Runs Python, and returns what went wrong."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        with subprocess.Popen([sys.executable, *arguments], stdout=output, stderr=output) as process:
            try:
                process.wait(PROBE_SECONDS)
            except subprocess.TimeoutExpired:
                for one in (*psutil.Process(process.pid).children(recursive=True), process):
                    with suppress(psutil.NoSuchProcess):
                        one.kill()
                return f"no answer in {PROBE_SECONDS} s"
        output.seek(0)
        causes = (line.strip() for line in output if "error:" in line.lower())
        return next(causes, f"it ended with status {process.returncode}") if process.returncode else None


def _file_locks(folder: Path) -> Finding:
    mend = "put the results on another disk (`ln -s /other/disk results`), or ask for this one to be mounted with flock"
    try:
        with tempfile.NamedTemporaryFile(dir=folder) as first, Path(first.name).open("r+") as second:
            fcntl.flock(first, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with suppress(BlockingIOError):
                fcntl.flock(second, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return Finding("file locks", f"a lock in {folder} can be taken twice", mend)
    except OSError as error:
        return Finding("file locks", f"cannot lock a file in {folder}: {error.strerror}", mend)
    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    options = sorted(mounts, key=lambda mount: len(mount.mountpoint))[-1].opts.split(",") if mounts else []
    if "SLURM_JOB_ID" in os.environ and (local := NODE_LOCAL_LOCKS.intersection(options)):
        return Finding("file locks", f"{folder} is mounted with {min(local)}: other nodes see no lock", mend)
    return Finding("file locks", f"they work in {folder}")


def _disk(folder: Path, gigabytes: float) -> Finding:
    free = shutil.disk_usage(folder).free / 1e9
    mend = "`interlingua prune --delete`, or put the results on another disk: `ln -s /other/disk results`"
    return Finding("disk", f"{free:,.0f} GB free in {folder}; {gigabytes:,g} are needed", mend * (free < gigabytes))
