"""A result is current if, and only if, its inputs' content, its settings and its code are the same."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from project import ROOT, Project, contents, rules_of

from interlingua.errors import UserError
from interlingua.workflow import code, digests, source

SCORING = {"make_sets", "translate", "score_bleu"}


def mend(path, old, new):
    """Its size and its date stay."""
    status = path.stat()
    path.write_text(path.read_text().replace(old, new, 1))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert path.stat().st_size == status.st_size


def test_a_mended_file_of_the_same_size_and_date_counts(pair, monkeypatch):
    monkeypatch.setattr(digests, "SMALL_BYTES", 0)
    monkeypatch.setattr(digests, "SETTLING_SECONDS", 0)
    assert pair.run(dry=True) == []
    mend(pair.folder / "t.de", "Der", "Das")
    assert rules_of(pair.run("bleu", dry=True)) == SCORING
    mend(pair.folder / "corpus.tsv", "Der", "Das")
    assert "train.baseline.seed1" in pair.run(dry=True)


def test_a_link_that_points_elsewhere_counts(pair):
    (pair.folder / "t.de").rename(pair.folder / "first")
    (pair.folder / "t.de").symlink_to("first")
    assert pair.run(dry=True) == []
    mend(Path(shutil.copy2(pair.folder / "first", pair.folder / "second")), "Der", "Das")
    (pair.folder / "t.de").unlink()
    (pair.folder / "t.de").symlink_to("second")
    assert rules_of(pair.run("bleu", dry=True)) == SCORING


def test_an_unchanged_large_file_is_read_once(pair, monkeypatch):
    read, real = [], digests.sha256
    monkeypatch.setattr(digests, "sha256", lambda path: read.append(path.name) or real(path))
    monkeypatch.setattr(digests, "SMALL_BYTES", 10_000)
    monkeypatch.setattr(digests, "SETTLING_SECONDS", 0)
    assert pair.run(dry=True) == pair.run(dry=True) == []
    assert read.count("corpus.tsv") == 1


@pytest.mark.parametrize("transfer", [shutil.copytree, shutil.move])
def test_a_copied_or_renamed_experiment_is_one_of_its_own(pair, transfer):
    before = contents(pair.layout.root)
    transfer(pair.layout.root, pair.folder / "results/other")
    other = pair.but(experiment="other")
    assert other.run() == ["page"]
    assert rules_of(other.but(decoding={"beam": 2}).run("bleu")) == {"translate", "score_bleu"}
    assert contents(pair.layout.root) in (before, {})


def test_deleted_intermediate_files_are_made_only_when_needed(pair, updates):
    for name in ("arrays", "text"):
        shutil.rmtree(pair.layout.root / name)
    assert pair.run() == []
    pair.but(stopping={"max_updates": 9}).run("models")
    assert updates == [9, 9]


def test_a_job_whose_inputs_come_out_as_before_does_nothing(pair):
    stamp = pair.layout.translation("baseline", 1, "t", "en-de").stat().st_mtime_ns
    (pair.folder / "corpus.tsv").write_bytes((pair.folder / "corpus.tsv").read_bytes().replace(b"\n", b"\r\n"))
    assert "translate.baseline.seed1.t.en" in pair.run()
    assert pair.layout.translation("baseline", 1, "t", "en-de").stat().st_mtime_ns == stamp
    assert pair.run() == []


def test_scores_from_different_test_data_are_never_compared(pair):
    (pair.folder / "t.de").write_text((pair.folder / "t.de").read_text().replace("\n", " und so fort\n"))
    pair.run("results/tiny/scores/aligned/seed1/bleu.t.json")
    pair.run("tables")
    assert {row["variant"] for row in pair.metrics()} == {"aligned"}
    rows = [line.split(",") for line in pair.layout.table("significance_t", "csv").read_text().splitlines()[1:]]
    assert {cell for row in rows for cell in row[2:]} == {"–"}


def test_a_score_file_that_was_edited_is_not_current(pair):
    mend(pair.layout.scores("aligned", 1, "bleu.t"), '"value": 0', '"value": 9')
    pair.run("tables")
    assert {row["variant"] for row in pair.metrics()} == {"baseline"}


def test_data_that_changes_during_a_run_stops_its_jobs(pair, monkeypatch):
    from interlingua.workflow.runs import Run

    begin = Run.begin
    monkeypatch.setattr(Run, "begin", lambda self: begin(self) or mend(pair.folder / "t.de", "Der", "Das"))
    with pytest.raises(UserError, match=r"t\.de has changed since this run began"):
        pair.run(force_all=True)


@pytest.mark.parametrize("target", ["tables", "all"])
def test_what_the_config_drops_leaves_the_tables(pair, target):
    pair.but(tests=[{"name": name, "files": f"{name}.{{lang}}"} for name in "tu"]).run()
    pair.but(variants=["baseline"]).run(target)
    assert {(row["variant"], row["dataset"]) for row in pair.metrics()} == {("baseline", "t")}
    names = {path.stem for path in pair.layout.root.glob("tables/*")}
    assert names == {"table02", "table03", "translation_t", "comparison", "summary", "cleaning"}
    shown = contents(pair.layout.root, "tables/*") | contents(pair.layout.root, "*.html")
    assert not any(b"aligned" in text for text in shown.values())
    assert (pair.layout.root / "obsolete/tables/bleu_aligned.csv").exists()


def test_each_step_opens_only_the_files_that_it_declares(tmp_path):
    opened, listening = [], []
    sys.addaudithook(lambda event, arguments: listening and event == "open" and opened.append(arguments[0]))
    evaluations = ["bleu", "pos", "pos_probe", "retrieval", "xnli", "gender", "sts", "mining", "online", "expansion"]
    evaluations += ["layers", "erasure"]
    settings = {"languages": ["en", "de"], "variants": ["pos_shared"], "evaluations": evaluations}
    project = Project.create(tmp_path, decoding={"beam": 1}, online={"recipe": {"epochs": 1}}, **settings)
    project = project.but(stopping={"max_updates": 60}, training={"validate_every": 30, "contrastive_weight": 0.1})
    graph = project.experiment.graph
    for name in project.run(dry=True):
        listening.append(True)
        project.step(name)
        listening.clear()
        step = graph.steps[name]
        declared = {*step.inputs(graph.layout), *step.outputs(graph.layout)}
        models = {path.parent for path in declared if path.name == "model.json"}
        paths = {Path(os.path.relpath(tmp_path / path, tmp_path)) for path in opened if isinstance(path, str | Path)}
        opened.clear()
        behind = {path for earlier in graph.behind(declared) for path in earlier.inputs(graph.layout)}
        results = {path for path in paths if graph.producer(path) and path.parent not in models}
        assert results <= declared | (behind if step.is_training else set()), name
        assert {path for path in paths if path.parts[0] == "data"} <= declared | behind, name


@pytest.fixture
def affected(tmp_path, monkeypatch):
    """Edits a copy of the package, and returns the rules whose fingerprint changes."""
    shutil.copytree(ROOT / "workflow_scripts", tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.pyc"))
    monkeypatch.setattr(source, "IMPORT_ROOT", tmp_path)
    evaluations = ["bleu", "xnli", "gender", "umap", "online"]
    steps = Project(tmp_path, evaluations=evaluations).experiment.graph.steps.values()

    def forget():
        for function in (source.read_module, code.code_fingerprint, code._follow):
            function.cache_clear()

    def fingerprints():
        forget()
        return {(step.rule(), code.code_fingerprint(*step.code())) for step in steps}

    def edit(file, old, new):
        before, path = fingerprints(), tmp_path / "interlingua" / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        return {rule for rule, _ in fingerprints() - before}

    yield edit
    forget()


@pytest.mark.parametrize(
    ("file", "old", "new", "changed", "unchanged"),
    [
        ("model/sharing.py", "return JOINT", "return lang", {"train", "translate", "encode"}, {"clean"}),
        ("model/system.py", "width**0.5", "width**0.4", {"train", "encode", "train_online"}, {"binarize", "table"}),
        ("model/kernels.py", "x, weight.T)", "-x, weight.T)", {"train", "score_xnli"}, {"tag"}),
        ("inference/translate.py", '"float32"', '"int8"', {"translate"}, {"train"}),
        ("training/fairseq_bridge.py", '"inverse_sqrt"', '"fixed"', set(), {"train"}),
        ("files.py", 'normalize("NFC"', 'normalize("NFKC"', {"clean", "score_gender"}, set()),
        ("corpus/seen.py", "import regex", "import re as regex", {"clean"}, {"tokenize"}),
        ("evaluations/xnli/tables.py", "Chance is", "Guessing gives", {"table", "page"}, {"score_xnli", "figure"}),
        ("evaluations/umap/templates/explorer.js", "const ", "let ", {"explorer"}, {"project", "page"}),
    ],
    ids=range(9),
)
def test_an_edit_outdates_what_uses_it(affected, file, old, new, changed, unchanged):
    found = affected(file, old, new)
    assert (changed - found, unchanged & found) == (set(), set())


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("files.py", "save the file as UTF-8", "please save it as UTF-8"),
        ("files.py", "standard input", "stdin"),
        ("files.py", "def squeeze(line: str)", "def unused() -> None: ...\ndef squeeze(line: 'str')"),
        ("training/train.py", "found the finished model", "the model is there"),
        ("config/training.py", "    average: PositiveInt = 1\n", "    average: PositiveInt = 1\n    new: int = 0\n"),
    ],
    ids=range(5),
)
def test_a_message_a_type_or_unused_code_outdates_nothing(affected, file, old, new):
    assert affected(file, old, new) == set()


@pytest.mark.parametrize("how", ["from .extra import scale", "from . import extra", "import interlingua.model.extra"])
def test_any_import_is_followed(affected, tmp_path, how):
    (tmp_path / "interlingua/model/extra.py").write_text("def scale():\n    return 1\n")
    name = {"from .e": "scale", "from . ": "extra.scale", "import ": "interlingua.model.extra.scale"}[how[:7]]
    affected("model/positions.py", "    half = width // 2", f"    {how}\n    half = width // 2 * {name}()")
    assert "train" in affected("model/extra.py", "return 1", "return 2")
