"""What would give a wrong number, or take the machine, is refused."""

import gzip
import random
import resource
import subprocess
import sys
from itertools import product

import pytest
import torch
from project import Project

from interlingua import load
from interlingua.corpus.alignment import in_step
from interlingua.errors import UserError
from interlingua.files import read_lines, write_lines
from interlingua.training.losses import translation_loss
from interlingua.training.weights import Weights


def test_the_validation_loss_is_true_however_wrong_the_model_is():
    torch.manual_seed(0)
    states, weight, targets = 300 * torch.randn(20, 8), torch.randn(50, 8), torch.randint(50, (20,))
    odds = (states.double() @ weight.double().T).log_softmax(-1)
    wanted = torch.full_like(odds, 0.1 / 49).scatter_(1, targets[:, None], 0.9)
    true = -(wanted * odds).sum(1)
    assert true.max() > 1000
    torch.testing.assert_close(translation_loss(states, weight, targets, 20, 0.1, 2**22)[0], true.float())
    in_training = translation_loss(states.requires_grad_(), weight, targets, 20, 0.1, 2**22)[0]
    assert ((in_training > 0) & (in_training <= true + 0.01)).all()


def test_a_diverged_training_publishes_nothing(project):
    with pytest.raises(UserError, match=r"update 4: the training has diverged.* worse than before any training"):
        project.but(training={"learning_rate": 10}).train()
    assert not project.layout.models.exists()


def test_nor_does_one_that_diverges_late(project, monkeypatch):
    step = Weights.step

    def wrecking(self, update):
        step(self, update)
        if update == 200:
            for master in self.masters.values():
                master.zero_()
            self._refresh(self.masters)

    monkeypatch.setattr(Weights, "step", wrecking)
    project = project.but(training={"validate_every": 100}, stopping={"max_updates": 200}, model={"dropout": 0})
    with pytest.raises(UserError, match=r"update 200: .* far above its best .* lower stopping\.max_updates"):
        project.train()
    assert load(project.but(stopping={"max_updates": 100}).train()).folder.training["chosen_updates"] == [100]


def test_overfitting_is_no_divergence_and_tongan_is_no_method(tmp_path):
    rng = random.Random(0)
    for lang in ("no", "to"):
        write_lines(tmp_path / lang, (" ".join(rng.choices("abcdefghijklmnop", k=6)) for _ in range(16)))
    project = Project(
        tmp_path,
        languages=["no", "to"],
        corpora=[{"languages": ["no", "to"], "files": ["no", "to"]}],
        valid={"held_out": 4},
        tests=[{"name": "t", "held_out": 2}],
        variants=["baseline"],
        model={"dropout": 0},
        training={"validate_every": 20, "label_smoothing": 0},
        stopping={"max_updates": 200, "patience": None},
    )
    project.run("models")
    model = load(project.layout.model("baseline", 1))
    losses = [validation["translation"] for validation in model.folder.training["history"]]
    assert losses[-1] > 2 * min(losses) > 4
    assert model.embed(["a b"], "to").any()


def test_a_schedule_that_ends_before_the_training_is_refused_before_any_job(pair):
    with pytest.raises(UserError, match=r"zero after update 7 .*max_updates is 8"):
        pair.but(training={"decay_until": 7}).run(dry=True)
    assert pair.but(training={"decay_until": 8}).run(dry=True)


def slipped(first, second, at):
    return zip(first, [*second[:at], *second[at + 1 :], ""], strict=True)


def test_a_corpus_out_of_step_stops_before_training(pair):
    first, second = zip(*(line.split("\t") for line in read_lines(pair.folder / "corpus.tsv")), strict=True)
    write_lines(pair.folder / "corpus.tsv", map("\t".join, slipped(first, second, 100)))
    with pytest.raises(UserError, match=r"corpus\.tsv: .* from about line (9\d|10\d) to (29\d|300), .* line n-1"):
        pair.run()
    corpus = {"languages": ["en", "de"], "files": ["corpus.tsv"], "check_alignment": False}
    assert "clean" in pair.but(corpora=[corpus]).run("corpus")


def test_real_corpora_are_in_step_until_a_line_is_lost(pack):
    """Tatoeba is sorted by length, so a line's neighbours look much like it."""
    tatoeba = tuple(zip(*(line.split("\t") for line in read_lines(pack / "tatoeba/deu.txt")), strict=True))
    news = [list(read_lines(pack / f"newstest/newstest2013.{lang}")) for lang in ("fr", "de")]
    for (first, second), at, found in ((tatoeba, 100_000, r"(99|100),\d{3}"), (news, 2500, r"2,(49|50)\d")):
        assert len(list(in_step(zip(first, second, strict=True), "", ""))) == len(first)
        with pytest.raises(UserError, match=f"from about line {found} "):
            list(in_step(slipped(first, second, at), "", ""))


def test_sentences_made_from_templates_are_in_step():
    """Here each object happens to be as long as the translation of the next one, hundreds of times."""
    people = [("The judge", "Die Richterin"), ("A nurse", "Ein Pfleger"), ("My aunt", "Meine Tante")]
    verbs = [("sees", "sieht"), ("likes", "mag"), ("draws", "zeichnet"), ("sells", "verkauft")]
    things = [("a bag", "eine Handtasche"), ("the old cooker", "den Herd"), ("a lamp", "die Lampe")]
    pairs = [tuple(map(" ".join, zip(*words, strict=True))) for words in product(people, verbs, things)] * 20
    assert list(in_step(pairs, "", "")) == pairs


def capped(*arguments):
    """With 4 GB of address space and 20 seconds of processor time."""

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    command = [sys.executable, "-m", "interlingua", *map(str, arguments), "--threads=1"]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=limit, stdin=subprocess.DEVNULL)


def test_input_past_a_limit_is_refused_within_a_cap(model_folder, tmp_path):
    (bomb := tmp_path / "blank.gz").write_bytes(gzip.compress(b"\n" * 10**6) * 200)
    translate = ["translate", model_folder, "--from=en", "--to=de"]
    for arguments, message in (
        ([*translate, "--beam=1000000"], "between 1 and 1000"),
        ([*translate, bomb], "unpacks to over 200 times"),
        (["mine", model_folder, "--langs", "en", "de", bomb, bomb], "over 5,000,000 lines"),
    ):
        result = capped(*arguments)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1)
        assert message in result.stderr


def test_input_at_a_limit_is_done_within_the_cap(model_folder, tmp_path):
    (file := tmp_path / "blank").write_text("\n" * 2_000_000 + "The cook calls the nurse.\n")
    result = capped("translate", model_folder, "--from=en", "--to=de", "--beam=1000", file)
    assert (result.returncode, result.stdout.count("\n")) == (0, 2_000_001)
    assert result.stdout.strip()
