"""The GPUs that a job runs on. Jobs on one machine take different cards, or take turns."""

import fcntl
import logging
import os
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import torch

from interlingua.errors import UserError
from interlingua.machine.builds import (
    BUILDS,
    PYPI_BUILD,
    Card,
    DriverError,
    build_for,
    cards_are_hidden,
    describe,
    installed_cards,
)

log = logging.getLogger(__name__)

SLURM_GPU_VARIABLES = ("SLURM_GPUS_ON_NODE", "SLURM_JOB_GPUS", "SLURM_STEP_GPUS")


def usable_cards() -> int:
    """The count alone would include cards whose driver is too old."""
    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def check_count(given: int, usable: int) -> None:
    if usable < given:
        raise UserError(
            f"this job was given {given} GPU(s), but torch {torch.__version__} can use {usable}; "
            "`interlingua doctor` says why. To train on CPUs under SLURM, write `gpu: 0` in the profile, "
            "or without one add --set-resources train:gpu=0"
        )


def slurm_gave_no_card() -> bool:
    return "SLURM_JOB_ID" in os.environ and not any(map(os.environ.get, SLURM_GPU_VARIABLES))


def has_card() -> bool:
    """Whether there is one to take unasked. One that torch cannot use is an error, not a reason to use the CPU."""
    if cards_are_hidden() or slurm_gave_no_card():
        return False
    if usable_cards():
        return True
    try:
        cards = installed_cards()
    except DriverError as error:
        log.warning("using the CPU, since nvidia-smi failed (%s); see `interlingua doctor`", error)
        return False
    if cards:
        raise UserError(
            f"this machine has {describe(cards)}, but torch {torch.__version__} cannot use it; {remedy(cards)}. "
            "To use the CPU instead: export CUDA_VISIBLE_DEVICES="
        )
    return False


def remedy(cards: list[Card]) -> str:
    """For cards that torch cannot use."""
    if not (build := build_for(cards)):
        return f"ask for NVIDIA's driver {BUILDS[PYPI_BUILD].oldest_driver} (Ubuntu: `sudo ubuntu-drivers install`)"
    if build == f"cu{torch.version.cuda}".replace(".", ""):
        return "it is the right build, so check `echo $CUDA_VISIBLE_DEVICES` against `nvidia-smi -L`"
    return f"install the build that can: `make install TORCH_BUILD={build}`"


def use_card(index: int) -> str:
    """A build with no kernels for a card still lists it, so one is run."""
    device = f"cuda:{index}"
    try:
        torch.cuda.set_device(device)
        torch.ones(1, device=device).sum().item()
    except RuntimeError as error:
        raise UserError(
            f"torch {torch.__version__} cannot run on {device}; `interlingua doctor` says what to do: {error}"
        ) from None
    return device


@cache
def take_cards(count: int) -> list[int]:
    """Waits for free cards, and holds them for the life of the process. The programs that it starts see only these."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    names = visible.split(",") if visible else list(map(str, range(usable_cards())))
    # This starts CUDA, after which CUDA_VISIBLE_DEVICES no longer changes this process's count or numbering.
    uuids = [str(torch.cuda.get_device_properties(index).uuid) for index in range(usable_cards())]
    # An index means another card under another CUDA_VISIBLE_DEVICES. Slices of one card may share its UUID.
    identities = [
        name.replace("/", "-") if name.startswith("MIG-") else uuid for name, uuid in zip(names, uuids, strict=False)
    ]
    if not (taken := _lock_some(identities, count)):
        log.info("other jobs hold this machine's GPUs; waiting for %s to be free", count)
    while not taken:
        time.sleep(1)
        taken = _lock_some(identities, count)
    os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(names[index] for index in taken)
    return taken


def _lock_some(identities: list[str], count: int) -> list[int]:
    """All or none, or two jobs could each hold a card that the other waits for."""
    held: dict[int, int] = {}
    for index, identity in enumerate(identities):
        descriptor = _open_lock(identity)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            continue
        os.set_inheritable(descriptor, True)  # the process may become torchrun
        held[index] = descriptor
        if len(held) == count:
            return list(held)
    for descriptor in held.values():
        os.close(descriptor)
    return []


def _open_lock(identity: str) -> int:
    """Every user can lock the file. Between its own jobs, SLURM shares the cards out."""
    path = Path(tempfile.gettempdir(), f"interlingua-gpu-{identity}{os.environ.get('SLURM_JOB_ID', '')}.lock")
    with suppress(FileExistsError):
        path.touch(exist_ok=False)
        path.chmod(0o644)
    return os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
