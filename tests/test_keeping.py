"""No training is lost or repeated unasked, and nothing of the user's is deleted."""

import shutil

import pytest
from project import CONFIGS, Project, contents, interlingua, rules_of, same_weights

from interlingua.errors import UserError
from interlingua.files import read_json, read_lines, write_json, write_lines
from interlingua.training.update import Trainer
from interlingua.workflow.status import prune

TYPO = {"training": {"learning_rate": 0.02}}
T, U = ({"name": name, "files": f"{name}.{{lang}}"} for name in "tu")


def states(project, variant="baseline"):
    """The learning rate of each."""
    records = map(read_json, project.layout.state(variant, 1).glob("*/settings.json"))
    return sorted(record["training"]["learning_rate"] for record in records)


def interrupted(project, monkeypatch, at=6):
    real = Trainer.update
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):  # noqa: PT012
        patch.setattr(Trainer, "update", lambda self, *rest: 1 / (rest[1] - at) and real(self, *rest))
        project.run("models")


def with_a_training_pair_in_u(project):
    valid = set(read_lines(project.layout.references("valid", "en")))
    pair = next(line for line in read_lines(project.folder / "corpus.tsv") if line.split("\t")[0] not in valid)
    for lang, sentence in zip(("en", "de"), pair.split("\t"), strict=True):
        lines = list(read_lines(project.folder / f"u.{lang}"))
        write_lines(project.folder / f"u.{lang}", [*lines[:2], sentence.upper(), *lines[2:]])
    return project.but(tests=[T, U])


def test_a_published_model_stands_until_its_successor_is_whole(pair, monkeypatch, updates):
    before = contents(pair.layout.models)
    interrupted(pair.but(**TYPO), monkeypatch)
    assert contents(pair.layout.models) == before
    assert prune(pair.layout.root, delete=True) == "no old training state"
    assert pair.run() == []
    prune(pair.layout.root, delete=True)
    assert states(pair) == [0.01]
    assert updates == [1, 2, 3, 4, 5]


def test_prune_keeps_what_the_config_files_ask_for_now(pair, monkeypatch):
    interrupted(pair.but(training={"learning_rate": 0.03}), monkeypatch)
    interrupted(pair.but(training={"learning_rate": 0.04}), monkeypatch)
    interrupted(pair.but(**TYPO), monkeypatch)
    write_json(mended := pair.folder / "mine.json", pair.but(training={"learning_rate": 0.03}).overrides)
    write_json(pair.layout.asked, read_json(pair.layout.asked) | {"files": list(map(str, [*CONFIGS, mended]))})
    doomed = next(p.parent for p in pair.layout.states.rglob("settings.json") if "0.04" in p.read_text())
    (doomed / "notes.txt").write_text("mine")
    assert interlingua("prune", "--delete", cwd=pair.folder).returncode == 0
    assert states(pair) == [0.01, 0.02, 0.03]
    assert contents(doomed) == {"notes.txt": b"mine"}


def test_prune_keeps_the_furthest_training_while_none_is_published(pair, monkeypatch):
    for folder in (pair.layout.models, pair.layout.states):
        shutil.rmtree(folder)
    interrupted(pair, monkeypatch)
    interrupted(pair.but(training={"validate_every": 2, "learning_rate": 0.02}), monkeypatch, at=3)
    prune(pair.layout.root, delete=True)
    assert states(pair) == [0.01, 0.02]


def test_the_users_files_survive_every_rerun(pair):
    mine = ["models/baseline/seed1/notes.txt", "tables/mine.tex", "corpus/sets/notes", "state/baseline/seed1/notes"]
    for name in mine:
        (pair.layout.root / name).write_text("mine")
    assert pair.run() == []
    pair.layout.table("table02", "tex").write_text("edited")
    pair.but(**TYPO, variants=["baseline"]).run(force_all=True)
    prune(pair.layout.root, delete=True)
    assert [(pair.layout.root / name).read_text() for name in mine] == ["mine"] * 4
    assert list(contents(pair.layout.root / "set-aside").values()) == [b"edited"]


def test_a_model_whose_state_is_gone_is_neither_trained_again_nor_lost(pair, updates):
    before = contents(pair.layout.model("baseline", 1))
    shutil.rmtree(pair.layout.states)
    pair.run("models", force_all=True)
    assert not updates
    pair.but(**TYPO, variants=["baseline"]).run("models")
    (aside,) = pair.layout.root.glob("set-aside/*/models/baseline/seed1")
    assert contents(aside) == before


def test_a_new_test_set_that_training_never_saw_trains_nothing(pair):
    assert rules_of(pair.but(tests=[T, U]).run("bleu")) == {"make_sets", "translate", "score_bleu"}
    assert pair.run("bleu") == ["make_sets"]


def test_a_test_set_with_a_training_sentence_stops_the_run_and_offers_a_key(pair, updates):
    project = with_a_training_pair_in_u(pair)
    before = contents(pair.layout.root, "[!.]*/**/*")
    with pytest.raises(UserError, match=r"(?s)line 3 of u\.de.*remove_from_training: false.*on_code_change=keep"):
        project.run()
    assert contents(pair.layout.root, "[!.]*/**/*") == before
    project.but(tests=[T, U | {"remove_from_training": False}]).run()
    counted = [(row["dataset"], row["value"]) for row in pair.metrics() if row["metric"] == "seen_lines"]
    assert counted == [("u", "1")] * 4
    assert "Left out of the 11 lines of u: 1 in which" in pair.layout.table("translation_u", "md").read_text()
    assert not updates


def test_keep_keeps_the_prepared_data_and_is_asked_once(pair, updates):
    project, before = with_a_training_pair_in_u(pair), contents(pair.layout.root, "arrays/**/*")
    assert "clean" not in project.but(on_code_change="keep").run()
    assert project.run() == []
    assert {row["value"] for row in pair.metrics() if row["metric"] == "seen_lines"} == {"1"}
    project.but(stopping={"max_updates": 9}).run("models")
    assert updates == [9, 9]
    assert contents(pair.layout.root, "arrays/**/*") == before


def test_retrain_is_asked_once_too_and_dropping_the_set_asks_again(pair, updates):
    project, first = with_a_training_pair_in_u(pair), pair.weights()
    project.but(on_code_change="retrain").run(jobs=2)
    project.run()
    assert len(updates) == 16
    assert not any(row["metric"] == "seen_lines" for row in pair.metrics())
    with pytest.raises(UserError, match="no longer keep the same sentences out"):
        pair.run()
    pair.but(on_code_change="retrain").run("models")
    assert same_weights(pair.weights(), first)
    assert len(updates) == 16


def test_a_new_held_out_set_stops_the_run(pair):
    with pytest.raises(UserError, match=r"'h' shares 5 of its .* held-out row 1"):
        pair.but(tests=[T, {"name": "h", "held_out": 5}]).run()


def test_data_that_comes_out_differently_trains_nothing_unasked(pair, updates, monkeypatch):
    """As a library's upgrade could bring about, which no fingerprint shows."""
    monkeypatch.setattr("interlingua.text.casing.Casing._first_word", lambda self, word: word.upper())
    before = pair.weights()
    with pytest.raises(UserError, match="its prepared data has come out differently"):
        pair.run("models", forced=["binarize"])
    pair.but(on_code_change="keep").run("models")
    assert same_weights(pair.weights(), before)
    assert not updates


def test_held_out_test_sentences_are_new_to_the_base_model(tmp_path):
    shared = {"variants": ["baseline"], "evaluations": ["bleu"], "decoding": {"beam": 1}}
    base = Project.create(tmp_path, languages=["en", "de"], **shared)
    base.run("models")
    moved = shutil.copytree(base.layout.model("baseline", 1), tmp_path / "elsewhere")
    write_lines(french := tmp_path / "data/synthetic/en-fr.tsv", list(read_lines(french))[:300])
    added = Project(tmp_path, experiment="add", directions=["en-fr", "fr-en"], base_model=str(moved), **shared)
    added.run("corpus")
    test = set(read_lines(added.layout.references("synthetic", "en")))
    assert 0 < len(test) < 30
    assert test.isdisjoint(read_lines(base.layout.sentences("en")))

    for lang in ("en", "de"):
        write_lines(tmp_path / f"old.{lang}", list(read_lines(base.layout.sentences(lang)))[-5:])
    with pytest.raises(UserError, match="its base model trained on the other 5"):
        added.but(tests=[{"name": "old", "files": "old.{lang}", "languages": ["en", "de"]}]).run("bleu")
