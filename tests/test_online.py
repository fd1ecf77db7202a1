import pytest
from project import interlingua, same_weights

from interlingua import load
from interlingua.corpus.documents import linked_files
from interlingua.errors import UserError
from interlingua.evaluations.online import online_model
from interlingua.files import read_json, read_lines
from interlingua.scores import read_scores
from interlingua.training import online_engine as online
from interlingua.workflow.status import describe

LANGS = ("de", "en")


@pytest.fixture
def documents(prepared):
    folder = prepared.folder / "data/synthetic"
    return [tuple(list(read_lines(folder / f"document{n}.{lang}")) for lang in LANGS) for n in range(3)]


def test_a_killed_training_ends_as_an_unbroken_one(model_folder, documents, tmp_path, monkeypatch):
    model, recipe = load(model_folder, threads=1), {"epochs": 2, "batch_tokens": 50}
    whole = model.train_online(documents, LANGS, tmp_path / "whole", **recipe)

    select, calls = online.select_pairs, []

    def dying(*arguments):
        calls.append(arguments)
        if len(calls) == 5:
            raise KeyboardInterrupt
        return select(*arguments)

    monkeypatch.setattr(online, "select_pairs", dying)
    monkeypatch.setattr("interlingua.api.ONLINE_SAVE_MINUTES", 0)
    with pytest.raises(KeyboardInterrupt):
        model.train_online(documents, LANGS, tmp_path / "broken", **recipe)
    resumed = model.train_online(documents, LANGS, tmp_path / "broken", **recipe)
    assert len(calls) == 7
    assert same_weights(resumed.folder.weights(""), whole.folder.weights(""))
    assert resumed.folder.training["history"] == whole.folder.training["history"]
    assert not same_weights(whole.folder.weights("languages.de"), model.folder.weights("languages.de"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]
    with pytest.raises(UserError, match="no trained 'fr' decoder"):
        whole.translate(["x"], "de", "fr")


def test_the_command_never_overwrites(model_folder, prepared, tmp_path):
    command = ["online", model_folder, "--langs", *LANGS, f"{prepared.folder}/data/synthetic/document*.{{lang}}"]
    assert interlingua(*command, "--epochs", 1, "-o", tmp_path / "new").returncode == 0
    assert read_json(tmp_path / "new/model.json")["training"]["history"][-1]["accepted"] > 10
    assert b"already there" in interlingua(*command, "-o", tmp_path / "new").stderr


def test_more_epochs_go_on_and_fewer_are_not_mistaken_for_them(project, model_folder):
    project.layout.model("baseline", 1).parent.mkdir(parents=True)
    project.layout.model("baseline", 1).symlink_to(model_folder)

    def trained(epochs):
        project.but(online={"recipe": {"epochs": epochs}}).step("train_online.baseline.seed1")
        return load(online_model(project.layout, "baseline", 1)).folder.weights("")

    first = trained(1)
    assert not same_weights(first, trained(2))
    assert same_weights(first, trained(1))
    assert "baseline.online" in describe(project.layout.root)
    for lang in ("de", "en"):
        project.step(f"translate.baseline.seed1.synthetic.{lang}")
    project.step("score_online.baseline.seed1")
    rows = read_scores(project.layout.scores("baseline", 1, "online")).rows
    assert min(row.value for row in rows if row.metric == "precision") > 0.6
    assert {row.method for row in rows if row.metric == "bleu"} == {"before", ""}


def test_documents_are_linked_by_name(tmp_path):
    for name in ("de/a [1].txt", "en/a [1].txt", "de/b.txt", "en/b.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    pattern = f"{tmp_path}/{{lang}}/*.txt"
    assert linked_files(pattern, LANGS)[0] == (f"{tmp_path}/de/a [1].txt", f"{tmp_path}/en/a [1].txt")
    (tmp_path / "de/b.txt").unlink()
    with pytest.raises(UserError, match=r"en/b\.txt has no counterpart"):
        linked_files(pattern, LANGS)
