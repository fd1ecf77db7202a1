"""Stored trainings: resuming, stopping, faults, several processes, and adding a language."""

import json
import os
import resource
import signal
import socket
import subprocess

import numpy as np
import pytest
from project import ROOT, Project, interlingua, same_weights, with_faults

from interlingua import load
from interlingua.config import Stopping
from interlingua.errors import UserError
from interlingua.job import Job
from interlingua.scores import read_scores
from interlingua.training import stopping
from interlingua.training.allocation import parse_time_left
from interlingua.training.processes import LEADER_VARIABLE
from interlingua.training.state import State
from interlingua.training.statistics import TOKENS, TRANSLATION
from interlingua.training.update import Trainer


@pytest.fixture(scope="module")
def undisturbed(prepared, tmp_path_factory):
    project = prepared.copy(tmp_path_factory.mktemp("undisturbed"))
    project.train()
    return project.weights()


def described(folder):
    return json.loads((folder / "model.json").read_text())["training"]


def test_a_higher_limit_goes_on_and_a_lower_one_finds_its_model_again(project, undisturbed, updates):
    short = project.but(stopping={"max_updates": 6})
    short.train()
    first = short.weights()
    assert [entry["update"] for entry in described(project.train())["history"]] == [4, 8, 12]
    assert same_weights(project.weights(), undisturbed)
    short.train()
    assert same_weights(short.weights(), first)
    assert updates == list(range(1, 13))


def test_a_limit_that_was_passed_gives_the_model_of_that_limit(project, prepared, tmp_path):
    project.train()
    fresh = prepared.copy(tmp_path / "fresh")
    for one in (project, fresh):
        one.but(stopping={"max_updates": 6}).train()
    assert same_weights(project.weights(), fresh.weights())


@pytest.mark.parametrize(
    "recipe", [{"optimizer": "muon", "contrastive_weight": 0.1}, {"freeze": "adaptive", "average": 2}]
)
def test_other_recipes_resume_exactly_too(project, prepared, tmp_path, undisturbed, recipe):
    resumed, straight = project.but(training=recipe), prepared.copy(tmp_path / "fresh").but(training=recipe)
    for one in (resumed.but(stopping={"max_updates": 6}), resumed, straight):
        one.train()
    assert same_weights(resumed.weights(), straight.weights())
    assert not same_weights(resumed.weights(), undisturbed)


def test_a_kill_during_a_save_loses_one_interval(project, undisturbed, updates):
    project = project.but(compute={"save_every_minutes": 0})
    killed = subprocess.run(
        project.train_command(), cwd=project.folder, env=with_faults(kill_in_save=7), capture_output=True
    )
    assert killed.returncode == -signal.SIGKILL
    assert "stopped  6/12" in interlingua("status", cwd=project.folder).stdout.decode()
    project.train()
    assert updates == list(range(7, 13))
    assert same_weights(project.weights(), undisturbed)
    assert not list(project.layout.states.rglob(".*"))


def test_a_save_that_does_not_fit_leaves_the_last_one_whole(project, undisturbed, updates):
    project.but(stopping={"max_updates": 4}).train()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (800_000, limits[1]))
    try:
        with pytest.raises(UserError, match=r"cannot save .*state\.safetensors"):
            project.train()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert updates[:8] == list(range(1, 9))  # and perhaps more, while the save was failing
    updates.clear()
    project.train()
    assert updates == list(range(5, 13))
    assert same_weights(project.weights(), undisturbed)


def train_on_nodes(project, variant, processes):
    """Starts a launcher for each node, as srun does. `processes` has each node's count of them."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        leader = {LEADER_VARIABLE: f"127.0.0.1:{unused.getsockname()[1]}", "GLOO_SOCKET_IFNAME": "lo"}
    commands = [project.but(compute={"cpu_processes": count}).train_command(variant) for count in processes]
    launchers = [
        subprocess.Popen(
            [*command, f"--nodes={len(processes)}"],
            cwd=project.folder,
            env=os.environ | leader | {"SLURM_NODEID": str(node)},
        )
        for node, command in enumerate(commands)
    ]
    try:
        assert [launcher.wait(300) for launcher in launchers] == [0] * len(processes)
    finally:
        for launcher in launchers:
            launcher.terminate()


def test_several_processes_and_nodes_make_the_updates_of_one_and_resume_each_other(project, prepared, tmp_path):
    exact = {"model": {"dropout": 0}, "compute": {"precision": "fp32"}, "training": {"contrastive_weight": 0.1}}
    exact["stopping"] = {"max_updates": 16}
    single, mixed = prepared.copy(tmp_path / "single").but(**exact), project.but(**exact)
    mixed.but(stopping={"max_updates": 4}).train("pos_shared")
    train_on_nodes(mixed.but(stopping={"max_updates": 8}), "pos_shared", [1, 2])
    train_on_nodes(mixed.but(stopping={"max_updates": 12}), "pos_shared", [2])
    ours, theirs = described(mixed.train("pos_shared")), described(single.train("pos_shared"))
    assert [sitting["processes"] for sitting in ours["sittings"]] == [1, 3, 2, 1]
    assert [v["summed"] for v in ours["history"]] == pytest.approx([v["summed"] for v in theirs["history"]], rel=1e-4)
    # Adam's first moment is a running mean of the gradients, so it shows a wrong scale that the weights would hide.
    moments = [State(next(one.layout.state("pos_shared", 1).iterdir())).tensors() for one in (mixed, single)]
    first, second = (
        np.concatenate([m[name].ravel() for name in sorted(m) if name.endswith(":exp_avg")]) for m in moments
    )
    assert np.linalg.norm(first - second) < 1e-3 * np.linalg.norm(second)


def test_patience_and_the_best_checkpoint_go_by_the_chosen_loss(project):
    pairs = [(5, 9), (3, 8), (4, 7), (3.5, 6), (1, 5)]
    history = [{"update": 4 * n, "translation": own, "summed": summed} for n, (own, summed) in enumerate(pairs, 1)]
    recipe, rule = project.plan.config.training, Stopping(max_updates=100, patience=2)
    seen = stopping.seen_under(history, recipe, rule)
    assert (len(seen), stopping.is_finished(seen, rule), stopping.best_updates(seen, "translation", 1)) == (
        4,
        True,
        [8],
    )
    summed = rule.model_copy(update={"choose_by": "summed"})
    assert not stopping.is_finished(stopping.seen_under(history, recipe, summed), summed)
    assert stopping.worth_keeping(history[:4], recipe, rule) == {8, 16}


def test_a_model_from_before_self_training_is_never_chosen(project, monkeypatch):
    real, worse = Trainer.measure, iter(range(9))

    def rising(self, batches):
        statistics = real(self, batches)
        statistics[TRANSLATION] = statistics[TOKENS] * (1 + next(worse) / 10)
        return statistics

    monkeypatch.setattr(Trainer, "measure", rising)
    recipe = {"self_training": 0.1, "self_training_after": 8}
    found = described(project.but(training=recipe, stopping={"max_updates": 40, "patience": 1}).train())
    assert (found["chosen_updates"], found["history"][-1]["update"]) == ([12], 16)


def test_averaging_takes_the_mean_of_the_best_checkpoints(project):
    singles = []
    for limit in (8, 12):
        project.but(stopping={"max_updates": limit}).train()
        singles.append(project.weights())
    assert described(project.but(training={"average": 2}).train())["chosen_updates"] == [8, 12]
    for name, weight in project.weights().items():
        np.testing.assert_allclose(weight, (singles[0][name] + singles[1][name]) / 2, atol=1e-6)


def test_a_job_with_a_gpu_never_trains_on_the_cpu(project, updates):
    with pytest.raises(UserError, match="was given 99 GPU"):
        project.step("train.baseline.seed1", gpus=99)
    assert not updates


def test_fairseq_refuses_several_nodes(project):
    step = project.but(engine="fairseq").experiment.graph.steps["train.baseline.seed1"]
    with pytest.raises(UserError, match="engine fairseq trains on one node, not 2"):
        step.run(project.layout, Job(nodes=2))


def test_a_job_whose_settings_were_replaced_publishes_nothing(project, monkeypatch):
    real, other = Trainer.measure, project.but(training={"learning_rate": 0.02})
    monkeypatch.setattr(
        Trainer, "measure", lambda *arguments: other.write_settings("train.baseline.seed1") and real(*arguments)
    )
    with pytest.raises(UserError, match="changed while this job ran"):
        project.train()
    assert not project.layout.model("baseline", 1).exists()


def test_pruning_takes_only_old_states_and_only_when_told(project, updates):
    project.but(training={"learning_rate": 0.02}).train()
    project.train()
    assert interlingua("status", cwd=project.folder).stdout.decode().count("finished, old") == 1
    for arguments, left in (((), 2), (("--delete",), 1)):
        assert interlingua("prune", *arguments, cwd=project.folder).returncode == 0
        assert len(list(project.layout.state("baseline", 1).iterdir())) == left
    project.train()
    assert len(updates) == 24


def test_a_new_language_leaves_the_old_ones_as_they_were(project):
    old = project.but(directions=["en-de", "de-en"], training={"average": 2}).prepare()
    base = old.train("pos_shared")
    new = Project(
        project.folder, experiment="added", directions=["en-fr", "fr-en"], base_model=str(base), training={"average": 3}
    )
    added = new.prepare().train("pos_shared")
    before, after = old.weights("pos_shared"), new.weights("pos_shared")
    assert same_weights(before, {name: weight for name, weight in after.items() if ".fr." not in name})
    lines = ["The cook calls the nurse."]
    assert load(added).translate(lines, "en", "de") == load(base).translate(lines, "en", "de")
    assert len(load(added).translate(lines, "fr", "de")) == 1
    assert "de-fr" in new.plan.translated("synthetic")
    history = described(added)["history"]
    assert history[-1]["translation"] < history[0]["translation"]


@pytest.mark.parametrize(
    ("text", "seconds"), [("0:59\n", 59), ("1:02:03", 3723), ("2-00:00:01", 172801), ("UNLIMITED", np.inf)]
)
def test_squeues_time_left(text, seconds):
    assert parse_time_left(text) == seconds


def test_files_of_format_1_still_open():
    """tests/format1 holds files as release 0.1 writes them. Never regenerate it."""
    folder = ROOT / "tests/format1"
    model = load(folder / "model")
    np.testing.assert_allclose(
        model.embed(["The cook calls the nurse."], "en"), np.load(folder / "vector.npy"), atol=1e-5
    )
    assert [row.subject for row in read_scores(folder / "scores.json").rows] == ["en-de", "de-en"]
    assert State(folder).progress().update == 12
    assert "languages.en.embedding.weight:exp_avg" in State(folder).tensors()
    expanded = model.expand("Buch", "de", top=3, reranker=folder / "reranker.safetensors")
    assert [term.text for term in expanded] == ["book", "she", "church"]
