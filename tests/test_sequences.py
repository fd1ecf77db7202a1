"""Whatever is edited, copied, interrupted and pruned, the outcome is a fresh run's and no finished training is lost."""

import os
import random
import shutil
from contextlib import suppress
from unittest import mock

import pytest
from project import Project, contents

from interlingua.files import read_lines, write_lines
from interlingua.training.update import Trainer
from interlingua.workflow.status import prune

T, U = ({"name": name, "files": f"{name}.{{lang}}"} for name in "tu")
CHOICES = [
    [{"training": {"learning_rate": rate}} for rate in (0.01, 0.02)],
    [{"stopping": {"max_updates": count}} for count in (4, 8, 10)],
    [{"decoding": {"beam": beam}} for beam in (1, 2)],
    [{"variants": names} for names in (["baseline"], ["aligned"], ["baseline", "aligned"])],
    [{"tests": tests} for tests in ([T], [T, U], [U])],
    [{"vocabulary": size} for size in (400, 420)],
]


class Killed(Exception):
    pass


class User:
    def __init__(self, project, seed):
        self.project, self.random = project, random.Random(seed)

    def edit_config(self):
        self.project = self.project.but(**self.random.choice(self.random.choice(CHOICES)))

    def edit_data(self):
        path = self.project.folder / self.random.choice(["corpus.tsv", "t.de", "u.en"])
        status, lines = path.stat(), list(read_lines(path))
        lines[number] = lines[number := self.random.randrange(len(lines))].replace("e ", "a ")
        write_lines(path, lines)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    def copy(self):
        other = self.project.but(experiment=f"copy{self.random.getrandbits(32)}")
        self.random.choice([shutil.copytree, shutil.move])(self.project.layout.root, other.layout.root)
        self.project = other

    def delete(self):
        name = self.random.choice(["arrays", "text", "corpus", "translations", "tables", "models", "scores"])
        shutil.rmtree(self.project.layout.root / name, ignore_errors=True)

    def run(self):
        self.project.run(self.random.choice(["models", "bleu", "corpus"]), force_all=self.random.random() < 0.2)

    def stop_between_jobs(self):
        self.project.run("bleu", jobs=self.random.randrange(10))

    def kill_a_training(self):
        real, last = Trainer.update, self.random.randrange(1, 9)

        def update(trainer, passes, number, *rest):
            if number == last:
                raise Killed
            return real(trainer, passes, number, *rest)

        with mock.patch.object(Trainer, "update", update), suppress(Killed):
            self.project.run("models")

    def prune(self):
        published = set(contents(self.project.layout.models, "**/weights.safetensors").values())
        prune(self.project.folder / "results", delete=True)
        assert published <= self.finished()

    def finished(self):
        return set(contents(self.project.layout.states, "**/finished/*/weights.safetensors").values())


ACTIONS = "edit_config edit_config edit_config edit_data copy delete run run stop_between_jobs kill_a_training prune"


@pytest.mark.parametrize("seed", range(8))
def test_any_history_ends_as_a_fresh_run_does(pair, tmp_path, seed, updates, monkeypatch):
    user = User(pair, seed)
    monkeypatch.chdir(pair.folder)
    history = user.random.choices(ACTIONS.split(), k=14)
    for action in history:
        finished = user.finished()
        getattr(user, action)()
        assert action == "prune" or finished <= user.finished(), history

    user.project.run()
    user.prune()
    updates.clear()
    assert user.project.run() == []
    user.project.run("models", force_all=True)
    assert not updates, history

    shutil.copytree(pair.folder, tmp_path / "fresh", ignore=shutil.ignore_patterns("results"))
    fresh = Project(tmp_path / "fresh", **user.project.overrides)
    fresh.run()
    models = [f"models/{variant}/*/weights.safetensors" for variant in fresh.plan.variants]
    for pattern in ("metrics.tsv", "tables/*", *models):
        assert contents(user.project.layout.root, pattern) == contents(fresh.layout.root, pattern), (pattern, history)
