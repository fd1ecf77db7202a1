"""A training's processes: starting them, letting one speak for all, and keeping other jobs out."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta

import torch
from filelock import FileLock, Timeout
from torch import distributed

from interlingua.training.allocation import Allocation
from interlingua.training.state import State

log = logging.getLogger(__name__)

SLOWEST_SAVE = timedelta(hours=1)  # the other processes wait for the one that writes


def restart_under_torchrun(processes: int) -> None:
    torchrun = [
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        f"--nproc-per-node={processes}",
    ]
    os.execv(sys.executable, [sys.executable, *torchrun, "-m", "interlingua", *sys.argv[1:]])


@contextmanager
def process_group(device: str) -> Iterator[bool]:
    """Yields whether this process is the one that writes."""
    if "RANK" not in os.environ:
        yield True
        return
    distributed.init_process_group("gloo" if device == "cpu" else "cpu:gloo,cuda:nccl", timeout=SLOWEST_SAVE)
    if distributed.get_rank():
        logging.disable(logging.INFO)
    yield distributed.get_rank() == 0
    distributed.barrier()
    distributed.destroy_process_group()


def leader_says(answer: bool) -> bool:
    shared = torch.tensor(answer, dtype=torch.uint8)
    if distributed.is_initialized():
        distributed.broadcast(shared, 0)
    return bool(shared)


@contextmanager
def locked(state: State, leader: bool, allocation: Allocation) -> Iterator[None]:
    """A job left over from a killed Snakemake may still be training: wait, then go on from its state."""
    state.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(state.lock, timeout=0)
    with ExitStack() as stack:
        waiting = False
        while True:
            with suppress(Timeout):
                if leader:
                    stack.enter_context(lock)
            if leader_says(lock.is_locked):
                break
            if not waiting:
                log.info("another job is training in %s; waiting for it to end", state.folder)
            if leader_says(allocation.is_ending()):
                allocation.requeue(leader)
            waiting = True
            time.sleep(1)
        yield
