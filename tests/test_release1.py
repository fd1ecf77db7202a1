"""tests/format1/results.tar.xz was made by release 0.1, commit 894588a. Never make it again.

`baseline` is finished and scored. `aligned` was killed while it saved update 200, so its state is of update 100.
"""

import shutil

import pytest
import yaml
from project import ROOT, Project, contents, rules_of

from interlingua import load
from interlingua.corpus.seen import seen_by
from interlingua.errors import UserError
from interlingua.files import read_lines
from interlingua.workflow.status import prune


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(ROOT / "tests/format1/results.tar.xz", tmp_path, filter="data")
    return Project(
        tmp_path, configs=[ROOT / "config.yaml"], **yaml.safe_load((tmp_path / "experiment.yaml").read_text())
    )


@pytest.mark.parametrize("only_scores", [False, True])
def test_its_tables_regenerate(old, only_scores):
    root = old.layout.root
    before, scores = contents(root, "tables/*.csv"), old.layout.metrics.read_text().splitlines()
    for path in list(root.iterdir() if only_scores else [root / "tables", root / "metrics.tsv"]):
        if path.name != "scores":
            (shutil.rmtree if path.is_dir() else lambda file: file.unlink())(path)
    old.but(variants=["baseline"]).run("tables")
    assert contents(root, "tables/*.csv").items() >= before.items()
    marked = [f"{scores[0]}\tsupervision", *(f"{line}\tsupervised" for line in scores[1:])]
    assert old.layout.metrics.read_text().splitlines() == marked
    assert "Scored by release 0.1" in old.layout.table("table02", "md").read_text()


def test_its_scores_are_stale_after_a_change_of_settings_or_data(old):
    old.but(decoding={"beam": 2}).run("tables")
    assert {row["task"] for row in old.metrics()} == {"retrieval"}
    (old.folder / "test.de").write_text((old.folder / "test.de").read_text().replace("Der", "Das"))
    old.run("tables")
    assert old.metrics() == []


def test_its_model_translates_as_before_and_knows_what_it_saw(old):
    folder, lines = old.layout.model("baseline", 1), list(read_lines(old.folder / "test.en"))
    assert load(folder).translate(lines, "en", "de") == list(
        read_lines(old.layout.translation("baseline", 1, "test", "en-de"))
    )
    trained = list(read_lines(old.layout.sentences("en")))[-1]
    assert seen_by(folder).trained_on([trained, lines[0]], "en").tolist() == [True, False]
    assert not seen_by(shutil.copytree(folder, old.folder / "elsewhere")).complete


def test_the_upgrade_asks_and_then_the_half_done_training_finishes(old, updates):
    kept = ("corpus/**/*", "text/**/*", "arrays/**/*", "models/baseline/**/*", "translations/baseline/**/*")
    before, scores = [contents(old.layout.root, pattern) for pattern in kept], old.metrics()
    assert prune(old.layout.root, delete=True) == "no old training state"
    with pytest.raises(UserError, match="on_code_change=keep"):
        old.run()
    assert not {"make_sets", "clean", "binarize"} & rules_of(old.but(on_code_change="keep").run(jobs=0))
    old.run()
    assert updates == list(range(101, 201))
    assert [own["update"] for own in load(old.layout.model("aligned", 1)).folder.training["history"]] == [100, 200]
    assert [contents(old.layout.root, pattern) for pattern in kept] == before
    rescored = [row for row in old.metrics() if row["variant"] == "baseline" and row["metric"] != "bleu_lowercased"]
    assert [row for row in rescored if row["metric"] not in ("xsim", "xsim_centred", "error_centred")] == [
        row | {"supervision": "supervised"} for row in scores
    ]
    assert old.run() == []


def test_keep_does_not_pass_an_old_model_off_as_one_of_a_new_corpus(old):
    (old.folder / "corpus.tsv").write_text((old.folder / "corpus.tsv").read_text().replace("Der", "Das"))
    with pytest.raises(UserError, match="cannot be kept"):
        old.but(on_code_change="keep").run("models")
