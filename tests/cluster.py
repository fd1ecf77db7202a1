"""A real SLURM of two nodes with fake GPUs, on loopback in network and mount namespaces of its own."""

import contextlib
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "unshare", "nsenter", "ip")
NODES = ("one", "two")
FREEZER = Path("/sys/fs/cgroup/freezer")


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.2)
    return found


class Cluster:
    def __init__(self, holder, folder):
        """As on some real clusters, only SLURM_CONF says where the configuration is."""
        self.configuration, self.processes = folder / "slurm.conf", [holder]
        self.enter = ["nsenter", f"--target={holder.pid}", "--net", "--mount"]

    def _inside(self, command, *options):
        return [*self.enter, *options, "env", f"SLURM_CONF={self.configuration}", *map(str, command)]

    def run(self, *command):
        return subprocess.run(self._inside(command), capture_output=True, text=True).stdout.strip()

    def start(self, *command, cwd="/", **options):
        return subprocess.Popen(self._inside(command, f"--wdns={cwd}"), **options)

    def start_daemon(self, *command):
        with self.configuration.with_name("daemons.log").open("a") as log:
            self.processes.append(self.start(*command, stdout=log, stderr=log))
        return self.processes[-1]

    def start_controller(self):
        """It begins with no memory of any job."""
        self._controller = self.start_daemon("slurmctld", "-D", "-c")

    def forget_jobs(self):
        unused = max(map(int, self.jobs())) + 1
        self._controller.terminate()
        self._controller.wait()
        with self.configuration.open("a") as file:
            print(f"FirstJobId={unused}", file=file)
        self.start_controller()

    def jobs(self, state="all"):
        return self.run("squeue", "--noheader", "--format=%i", f"--states={state}").split()


def write_configuration(folder):
    host = socket.gethostname().split(".")[0]
    for number in range(4):
        os.mknod(folder / f"gpu{number}", 0o020666, os.makedev(1, 3))
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmUser": "root",
        # A requeued job waits until its old credential has expired.
        "AuthInfo": f"socket={folder}/munge.socket,cred_expire=5",
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "StateSaveLocation": folder / "state",
        "SlurmdSpoolDir": folder / "spool-%n",
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "node-%n.pid",
        "ProctrackType": "proctrack/cgroup" if FREEZER.is_dir() else "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_Core_Memory",
        "SlurmdParameters": "config_overrides",
        "SchedulerParameters": "sched_interval=1,batch_sched_delay=0",
        "MailProg": "/bin/true",
        "MinJobAge": 3600,
        "KillWait": 2,
        "ReturnToService": 2,
        "GresTypes": "gpu",
        "PreemptType": "preempt/partition_prio",
        "PreemptMode": "CANCEL",
        "NodeName": f"{','.join(NODES)} NodeHostname={host},{host} NodeAddr=127.0.0.1,127.0.0.1 Port=16818,16819 "
        "CPUs=32 RealMemory=256000 Gres=gpu:fake:2",
    }
    lines = [f"{key}={value}" for key, value in settings.items()]
    lines += ["PartitionName=main Nodes=ALL Default=YES", "PartitionName=urgent Nodes=ALL PriorityTier=2"]
    (folder / "slurm.conf").write_text("".join(f"{line}\n" for line in lines))
    cards = zip(NODES, ("0-1", "2-3"), strict=True)
    (folder / "gres.conf").write_text(
        "".join(f"NodeName={node} Name=gpu Type=fake File={folder}/gpu[{own}]\n" for node, own in cards)
    )
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n" if FREEZER.is_dir() else "")
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)


@contextlib.contextmanager
def running_cluster(folder):
    if os.geteuid() or not all(map(shutil.which, PROGRAMS)):
        pytest.skip(f"a test cluster needs root and {', '.join(PROGRAMS)}")
    # The second address makes getaddrinfo believe in IPv4.
    isolate = "ip link set lo up && ip address add 127.0.0.2/8 dev lo && echo ready && exec cat"
    holder = subprocess.Popen(
        ["unshare", "--net", "--mount", "sh", "-c", isolate], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    cluster = Cluster(holder, folder)
    try:
        if holder.stdout.readline() != b"ready\n":
            pytest.skip("this machine does not allow network and mount namespaces")
        write_configuration(folder)
        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        cluster.start_daemon("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        wait_for((folder / "munge.socket").exists)
        cluster.start_controller()
        for node in NODES:
            cluster.start_daemon("slurmd", "-D", "-N", node)
        wait_for(lambda: cluster.run("sinfo", "--noheader", "--format=%T", "--partition=main") == "idle", 60)
        yield cluster
    finally:
        for process in reversed(cluster.processes):
            process.terminate()
            process.wait()
        for node in NODES:
            with contextlib.suppress(OSError):
                (FREEZER / f"slurm_{node}").rmdir()
