"""The real trainer under `--profile slurm` on a real SLURM, through the faults that clusters have."""

import json
import os
import signal
import subprocess
import sys
from collections import Counter

import pytest
import yaml
from cluster import running_cluster, wait_for
from project import Project, same_weights, with_faults

pytestmark = pytest.mark.slurm

MODEL = "results/tiny/models/baseline/seed1"
UPDATES, SAVE_INTERVAL = 16, 4
# Snakemake's own entry point, but asking SLURM for news every second.
LAUNCHER = """
import asyncio
from snakemake.cli import main
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor
RemoteExecutor.sleep = lambda self: asyncio.sleep(1)
main()
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("slurm")) as running:
        yield running


class Site:
    """A project whose profile asks for the given training resources."""

    def __init__(self, cluster, project):
        self.cluster, self.project, self.started = cluster, project, []
        self.screen = project.folder / "screen.txt"

    def ask_for(self, **resources):
        path = self.project.folder / "slurm/config.yaml"
        profile = yaml.safe_load(path.read_text())
        profile["set-resources"]["train"] = resources
        path.write_text(yaml.safe_dump(profile))

    def start(self, *arguments, under=(), **faults):
        self.project.write_config()
        command = [
            *under,
            sys.executable,
            "-c",
            LAUNCHER,
            *arguments,
            "--profile",
            "slurm",
            "--slurm-init-seconds-before-status-checks=1",
        ]
        with self.screen.open("w") as screen:
            options = {"cwd": self.project.folder, "env": with_faults(**faults), "stdout": screen, "stderr": screen}
            self.started.append(self.cluster.start(*command, **options))
        return self.started[-1]

    def wait(self, succeeds=True):
        assert (self.started[-1].wait(600) == 0) == succeeds, self.screen.read_text()[-6000:]
        return self.screen.read_text()

    def updates(self):
        """(process, update) for each one that was computed."""
        journal = self.project.folder / "updates.txt"
        return [tuple(map(int, line.split())) for line in journal.read_text().splitlines()] if journal.exists() else []

    def last_job(self):
        return self.cluster.run("scontrol", "show", "job", max(self.cluster.jobs(), key=int))

    def until_update(self, number):
        wait_for(lambda: len(self.updates()) >= number or self.started[-1].poll() is not None)

    def assert_as_if_undisturbed(self, undisturbed, most_lost=2 * SAVE_INTERVAL):
        assert same_weights(self.project.weights(), undisturbed.weights())
        # Training goes on while a save is being written, at most until the next one is due.
        assert UPDATES <= len(self.updates()) <= UPDATES + most_lost


@pytest.fixture(scope="module")
def undisturbed(cluster, tmp_path_factory):
    """From raw text to the report, on the cluster."""
    overrides = {
        "languages": ["en", "de"],
        "variants": ["baseline"],
        "evaluations": ["bleu"],
        "stopping": {"max_updates": UPDATES},
    }
    site = Site(cluster, Project.create(tmp_path_factory.mktemp("undisturbed"), **overrides).with_workflow())
    site.ask_for(gpu=0, runtime=10)
    site.start("--logger=interlingua")
    site.wait()
    return site.project


@pytest.fixture
def site(cluster, undisturbed, tmp_path):
    site = Site(cluster, undisturbed.copy(tmp_path / "project"))
    subprocess.run(
        ["rm", "-r", site.project.layout.states, site.project.layout.models, tmp_path / "project/updates.txt"],
        check=True,
    )
    yield site
    for process in site.started:
        process.kill()
        process.wait()
    for job in cluster.jobs("pending,running"):
        cluster.run("scancel", job)


def test_heavy_rules_are_submitted_and_cheap_ones_stay_local(undisturbed):
    where = {
        path.name.split(".")[0]: json.loads(path.read_text()).get("machine", {}).get("slurm_job")
        for path in (undisturbed.layout.root / "records").iterdir()
    }
    assert all(where[rule] for rule in ("clean", "tokenize", "train", "translate"))
    assert not any(where[rule] for rule in ("metrics", "table", "page"))
    assert undisturbed.layout.report.exists()
    screen = (undisturbed.folder / "screen.txt").read_text()
    assert all(own in screen for own in ("pairs are dropped", "baseline, seed 1: stopped", "Open results/tiny/report"))


@pytest.mark.parametrize("fault", ["scancel", "requeue", "sigkill", "preempted", "vanished"])
def test_a_job_that_is_ended(site, undisturbed, fault):
    site.start(MODEL, sleep=1)
    site.until_update(6)
    (job,) = site.cluster.jobs("running")
    if fault == "sigkill":
        os.kill(site.updates()[-1][0], signal.SIGKILL)
    elif fault == "preempted":
        site.cluster.run("srun", "--partition=urgent", "--nodes=2", "--exclusive", "--chdir=/", "true")
        assert job in site.cluster.jobs("preempted")
    elif fault == "vanished":
        site.cluster.forget_jobs()
        assert job not in site.cluster.jobs()
    else:
        site.cluster.run(*{"scancel": ["scancel"], "requeue": ["scontrol", "requeue"]}[fault], job)
    site.wait()
    assert len({process for process, _ in site.updates()}) == 2
    site.assert_as_if_undisturbed(undisturbed)


def test_a_kill_during_a_save(site, undisturbed):
    site.start(MODEL, kill_in_save=8)
    site.wait()
    assert (site.project.folder / "killed").exists()
    site.assert_as_if_undisturbed(undisturbed)


def test_a_training_outlives_time_limits_without_using_a_retry(site, undisturbed):
    site.ask_for(gpu=0, runtime=1)
    site.start(MODEL, "--retries=0", sleep=5)
    site.wait()
    assert len({process for process, _ in site.updates()}) >= 2
    site.assert_as_if_undisturbed(undisturbed, most_lost=0)


def test_snakemake_is_killed_and_restarted_beside_its_orphan(site, undisturbed):
    controller = site.start(MODEL, sleep=2)
    site.until_update(1)
    controller.kill()
    site.start(MODEL)
    wait_for(lambda: len(site.cluster.jobs("running")) == 2)
    site.wait()
    site.assert_as_if_undisturbed(undisturbed, most_lost=0)


def test_a_full_disk(site, undisturbed):
    states = site.project.layout.states
    states.mkdir()
    size = next(undisturbed.layout.states.rglob("state.safetensors")).stat().st_size
    site.cluster.run(
        "mount", "-t", "tmpfs", "-o", f"size={2 * size}", "tmpfs", states
    )  # one state fits; the next does not
    try:
        site.start(MODEL, "--retries=0")
        assert "No space left on device" in site.wait(succeeds=False)
        site.cluster.run("mount", "-o", f"remount,size={20 * size}", states)
        site.start(MODEL)
        site.wait()
    finally:
        site.cluster.run("umount", states)
    assert Counter(update for _, update in site.updates())[1] == 1
    site.assert_as_if_undisturbed(undisturbed)


def test_editing_the_config_does_not_reach_a_queued_job(site, undisturbed):
    site.cluster.run("scontrol", "update", "PartitionName=main", "State=DOWN")
    try:
        site.start(MODEL)
        wait_for(lambda: site.cluster.jobs("pending"))
        site.project.but(training={"learning_rate": 0.5}, variants=["pos_shared"]).write_config()
    finally:
        site.cluster.run("scontrol", "update", "PartitionName=main", "State=UP")
    site.wait()
    assert (
        json.loads((site.project.folder / MODEL / "model.json").read_text())["training"]["training"]["learning_rate"]
        == 0.01
    )
    site.assert_as_if_undisturbed(undisturbed, most_lost=0)


@pytest.mark.parametrize(("resources", "retries", "count"), [({"gpu": 1}, 3, 1), ({"gres": "'gpu:fake:2'"}, 0, 2)])
def test_a_gpu_that_cannot_be_used_stops_the_run_with_its_cause(site, resources, retries, count):
    site.ask_for(**resources)
    before = len(site.cluster.jobs())
    site.start(MODEL, *([] if retries else ["--retries=0"]))
    screen = site.wait(succeeds=False)
    assert f"was given {count} GPU" in screen
    assert "results/tiny/logs/train/baseline.seed1.log" in screen
    assert len(site.cluster.jobs()) - before == 1 + retries
    assert "gpu" in site.last_job().split("TresPer")[-1]
    assert not site.updates()


def test_a_training_keeps_a_gpu_when_the_command_line_replaces_the_profiles_resources(site):
    site.start(MODEL, "--retries=0", "--set-resources", "translate:runtime=5")
    assert "was given 1 GPU" in site.wait(succeeds=False)
    assert "TresPerJob=gres:gpu:1" in site.last_job()
    assert not site.updates()


def test_a_snakemake_that_is_itself_in_a_job_submits_its_training(site):
    site.ask_for(gpu=1)
    site.start(MODEL, "--retries=0", under=["salloc", "--mem=100"])
    assert "was given 1 GPU" in site.wait(succeeds=False)
    assert "TresPerJob=gres:gpu:1" in site.last_job()


def test_a_training_in_the_users_own_job_takes_the_cpu_only_if_told(site, undisturbed):
    in_job = {"under": ["srun", "--mem=100"]}
    local = [MODEL, "--executor=local", "--retries=0", "--set-resources", "train:runtime=5"]
    site.start(*local, **in_job)
    assert "--set-resources train:gpu=0" in site.wait(succeeds=False)
    assert not site.updates()
    site.start(*local, "train:gpu=0", **in_job)
    site.wait()
    site.assert_as_if_undisturbed(undisturbed, most_lost=0)


def test_translating_gets_the_gpu_that_it_asks_for(site):
    site.start("--retries=0", "--set-resources", "train:gpu=0", "translate:gpu=1", "--forcerun", "translate")
    screen = site.wait(succeeds=False)
    assert "Error in rule translate" in screen
    assert "was given 1 GPU" in screen
    assert "TresPerJob=gres:gpu:1" in site.last_job()


@pytest.mark.parametrize("resources", [{"gpu": 4}, {"gres": "'gpu:fake:2'"}])
def test_gpus_are_counted_over_all_nodes_and_memory_over_one(site, resources):
    site.ask_for(nodes=2, **resources)
    site.start(MODEL, "--retries=0")
    assert "was given 4 GPU" in site.wait(succeeds=False)
    given = (site.project.folder / "cards.txt").read_text().splitlines()
    assert {"0 2", "1 2"} <= set(given)  # the launcher of each node has that node's two
    assert {"NumNodes=2", "MinMemoryNode=40000M"} <= set(site.last_job().split())


def test_a_training_spans_two_nodes_and_outlives_their_time_limit(site):
    site.ask_for(gpu=0, nodes=2, runtime=1)
    site.start(MODEL, "--retries=0", sleep=3.5)
    site.wait()
    jobs = json.loads((site.project.folder / MODEL / "model.json").read_text())["training"]["sittings"]
    assert len(jobs) >= 2
    assert {job["processes"] for job in jobs} == {2}
    assert Counter(update for _, update in site.updates()) == dict.fromkeys(range(1, UPDATES + 1), 2)
    assert "NumNodes=2" in site.last_job()


@pytest.mark.parametrize(
    ("options", "remedy"), [([], "srun --gpus=1 interlingua doctor"), (["--gpus=1"], "sinfo -o '%P %G'")]
)
def test_the_doctor_fails_a_job_without_a_real_card(cluster, tmp_path, options, remedy):
    command = ["srun", *options, sys.executable, "-m", "interlingua", "doctor", "--gigabytes=0"]
    doctor = cluster.start(*command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
    screen = doctor.communicate(timeout=120)[0]
    assert doctor.returncode == 1
    assert [line.split()[1] for line in screen.splitlines() if line.startswith("FAILED")] == ["card"]
    assert remedy in screen
