"""A real one-node SLURM with fake GPUs, on loopback in network and mount namespaces of its own."""

import contextlib
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "unshare", "nsenter", "ip")
FREEZER = Path("/sys/fs/cgroup/freezer")


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.2)
    return found


class Cluster:
    def __init__(self, holder):
        self.enter = ["nsenter", f"--target={holder.pid}", "--net", "--mount"]

    def run(self, *command):
        return subprocess.run([*self.enter, *map(str, command)], capture_output=True, text=True).stdout.strip()

    def start(self, *command, cwd="/", **options):
        return subprocess.Popen([*self.enter, f"--wdns={cwd}", *map(str, command)], **options)

    def jobs(self, state="all"):
        return self.run("squeue", "--noheader", "--format=%i", f"--states={state}").split()


def write_configuration(folder):
    host = socket.gethostname().split(".")[0]
    for number in range(2):
        os.mknod(folder / f"gpu{number}", 0o020666, os.makedev(1, 3))
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmUser": "root",
        # A requeued job waits until its old credential has expired.
        "AuthInfo": f"socket={folder}/munge.socket,cred_expire=5",
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "StateSaveLocation": folder / "state",
        "SlurmdSpoolDir": folder / "spool",
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "node.pid",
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
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=32 RealMemory=256000 Gres=gpu:fake:2",
        "PartitionName": "main Nodes=ALL Default=YES",
    }
    (folder / "slurm.conf").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    (folder / "gres.conf").write_text(f"Name=gpu Type=fake File={folder}/gpu[0-1]\n")
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n" if FREEZER.is_dir() else "")
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)
    return host


@contextlib.contextmanager
def running_cluster(folder):
    if os.geteuid() or not all(map(shutil.which, PROGRAMS)):
        pytest.skip(f"a test cluster needs root and {', '.join(PROGRAMS)}")
    # The second address makes getaddrinfo believe in IPv4. Job steps look only in /etc/slurm.
    isolate = "ip link set lo up && ip address add 127.0.0.2/8 dev lo"
    isolate += f" && mount --bind {folder} /etc/slurm && echo ready && exec cat"
    holder = subprocess.Popen(
        ["unshare", "--net", "--mount", "sh", "-c", isolate], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    processes, host = [holder], None
    try:
        if holder.stdout.readline() != b"ready\n":
            pytest.skip("this machine does not allow network and mount namespaces")
        cluster, host = Cluster(holder), write_configuration(folder)
        with (folder / "daemons.log").open("w") as log:
            files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
            processes.append(
                cluster.start(
                    "munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files, stderr=log
                )
            )
            wait_for((folder / "munge.socket").exists)
            processes += [cluster.start(daemon, "-D", stdout=log, stderr=log) for daemon in ("slurmctld", "slurmd")]
        wait_for(lambda: cluster.run("sinfo", "--noheader", "--format=%T") == "idle", 60)
        yield cluster
    finally:
        for process in reversed(processes):
            process.terminate()
            process.wait()
        with contextlib.suppress(OSError):
            (FREEZER / f"slurm_{host}").rmdir()
