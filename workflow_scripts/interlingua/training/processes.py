"""A training's processes: starting them, letting one speak for all, and keeping other jobs out."""

import logging
import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from typing import NoReturn

import torch
from filelock import FileLock, Timeout
from torch import distributed

from interlingua.errors import UserError
from interlingua.job import Job
from interlingua.machine.cards import usable_cards
from interlingua.training.allocation import Allocation, run_slurm
from interlingua.training.state import State

log = logging.getLogger(__name__)

SLOWEST_SAVE = timedelta(hours=1)  # the other processes wait for the one that writes
TORCHRUN = ("-m", "torch.distributed.run")
ON_ONE_NODE = ("--standalone", "--local-addr=127.0.0.1")
LEADER_VARIABLE = "INTERLINGUA_LEADER"  # host:port, where the launchers of all nodes meet


def start_processes(job: Job) -> str:
    """Returns this process's device, in each of the job's processes.

    On the way there the command is started anew: by srun once on each node, then by torchrun once for each GPU.
    """
    is_launcher = "RANK" not in os.environ
    if is_launcher and job.nodes > 1 and LEADER_VARIABLE not in os.environ:
        _restart_on_each_node(job)
    device = job.device(take_idle_gpu=job.nodes == 1)
    cards = usable_cards() if job.nodes > 1 else max(1, job.gpus)
    processes = job.compute.cpu_processes if device == "cpu" else cards
    if is_launcher and processes * job.nodes > 1:
        _restart_under_torchrun(processes, job.nodes)
    return device


def _restart_on_each_node(job: Job) -> NoReturn:
    # Of SLURM's variables, Snakemake leaves a job little but its number.
    listed = run_slurm("squeue", "--noheader", f"--jobs={os.environ.get('SLURM_JOB_ID')}", "--format=%N").stdout
    names = run_slurm("scontrol", "show", "hostnames", listed.strip()).stdout.split()
    if len(names) != job.nodes:
        raise UserError(f"this job is to run on {job.nodes} nodes, but SLURM has given it {len(names)}")
    address = run_slurm("sinfo", "--noheader", "--all", f"--nodes={names[0]}", "--format=%o").stdout.split() or names
    with socket.create_server(("127.0.0.1", 0)) as unused:  # a batch script runs on its job's first node
        os.environ[LEADER_VARIABLE] = f"{address[0]}:{unused.getsockname()[1]}"
    tasks = [f"--nodes={job.nodes}", f"--ntasks={job.nodes}", "--ntasks-per-node=1", "--cpu-bind=none"]
    os.execvp("srun", ["srun", *tasks, "--kill-on-bad-exit=1", "--export=ALL", sys.executable, *_this_command()])


def _restart_under_torchrun(processes: int, nodes: int) -> NoReturn:
    place = list(ON_ONE_NODE)
    if nodes > 1:
        leader, node = os.environ[LEADER_VARIABLE], os.environ["SLURM_NODEID"]
        place = [f"--nnodes={nodes}", f"--node-rank={node}", "--rdzv-backend=static", f"--rdzv-endpoint={leader}"]
    os.execv(sys.executable, [sys.executable, *TORCHRUN, *place, f"--nproc-per-node={processes}", *_this_command()])


def _this_command() -> list[str]:
    return ["-m", "interlingua", *sys.argv[1:]]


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
    return bool(_leaders(answer))


def check_same_start(update: int) -> None:
    """A node's cache of a network disk may still show an older state than the leader's does."""
    if update != (leaders := _leaders(update)):
        raise UserError(f"one node reads the state of update {update}, and another that of {leaders}; run again")


def _leaders(number: int) -> int:
    shared = torch.tensor(number, dtype=torch.int64)
    if distributed.is_initialized():
        distributed.broadcast(shared, 0)
    return int(shared)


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
