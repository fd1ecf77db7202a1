"""The whole workflow through Snakemake, and then, change by change, what reruns."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import time

import pytest
from cluster import wait_for
from project import ROOT, Project, contents, interlingua, same_weights, with_faults

from interlingua.report.results import COLUMNS

APPLICATION_TABLES = ["sts", "sts_snapshots", "mining", "extraction", "online_selection", "online_bleu", "expansion"]
VARIANTS = ["baseline", "pos_individual", "pos_shared"]
REPORT = {"metrics", "table", "figure", "page"}
DECODING = {"translate", "score_bleu"}
EVALUATION = DECODING | {
    "encode",
    "score_pos_probe",
    "score_retrieval",
    "score_layers",
    "score_xnli",
    "score_gender",
    "project",
    "explorer",
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("workflow"), tagger={"shards": 2}).with_workflow()
    # Large enough for its digest to be remembered.
    corpus = project.folder / "data/synthetic/en-de.tsv"
    corpus.write_text(corpus.read_text().replace("\n", f"\t{'a licence note ' * 120}\n"))
    assert corpus.stat().st_size > 1_000_000
    project.snakemake()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path / "copy")


def jobs(output):
    """Rule -> the wildcards of its jobs, leaving out the default target."""
    found = {}
    for rule, body in re.findall(r"^(?:local)?rule (\w+):\n((?:    .*\n)+)", output, re.MULTILINE):
        wildcards = re.search(r"wildcards: (.*)", body)
        if rule != "all":
            found.setdefault(rule, set()).add(wildcards[1] if wildcards else "")
    return found


def edit(project, file, old, new):
    path = project.folder / "workflow_scripts/interlingua" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    return project


def touch_everything(project):
    for pattern in ("data/synthetic/*", "workflow_scripts/**/*.py", "rules/*", "Snakefile"):
        for path in project.folder.glob(pattern):
            os.utime(path, (time.time(), time.time()))
    return project


def comment(project):
    edit(project, "model/system.py", '"""The thesis', '# A remark.\n"""Reworded. The thesis')
    return edit(project, "evaluations/gender/measure.py", "Whole groups", "Entire groups")


def delete(project, file):
    (project.layout.root / file).unlink()
    return project


def trainings(*variants, seed=1):
    return {f"variant={variant}, seed={seed}" for variant in variants}


CHANGES = {
    "nothing": (lambda p: p, set(), set()),
    "touch": (touch_everything, set(), set()),
    "comments": (comment, set(), set()),
    "compute": (lambda p: p.but(compute={"training_threads": 2, "pass_tokens": 99, "precision": "fp32"}), set(), set()),
    "beam": (lambda p: p.but(decoding={"beam": 2}), DECODING | REPORT, set()),
    "pos weight": (
        lambda p: p.but(definitions={"pos_shared": {"training": {"pos_weight": 0.3}}}),
        {"train", "score_pos"} | EVALUATION | REPORT,
        trainings("pos_shared"),
    ),
    "new variant": (
        lambda p: p.but(variants=[*VARIANTS, "wide"], definitions={"wide": {"model": {"width": 64}}}),
        {"train"} | EVALUATION | REPORT,
        trainings("wide"),
    ),
    "new seed": (
        lambda p: p.but(seeds=[1, 2]),
        {"train", "score_pos"} | EVALUATION - {"project", "explorer"} | REPORT,
        trainings(*VARIANTS, seed=2),
    ),
    "tagger": (
        lambda p: p.but(tagger={"steps": 11}),
        {"train_tagger", "tag", "tag_references", "align_tags", "train", "score_pos"} | EVALUATION | REPORT,
        trainings("pos_individual", "pos_shared"),
    ),
    "probe code": (lambda p: edit(p, "evaluations/gender/measure.py", "C=1", "C=2"), {"score_gender"} | REPORT, set()),
    "deleted table": (lambda p: delete(p, "tables/table08.tex"), {"table"}, set()),
    "deleted translation": (
        lambda p: delete(p, "translations/baseline/seed1/synthetic/en-de.txt"),
        DECODING | REPORT,
        set(),
    ),
}


@pytest.mark.parametrize("name", CHANGES)
def test_what_a_change_reruns(project, name):
    change, rules, trained = CHANGES[name]
    planned = jobs(change(project).snakemake("--dry-run"))
    assert (set(planned), planned.get("train", set())) == (rules, trained)
    if name == "deleted table":
        assert planned["table"] == {"name=table08"}
    if name == "deleted translation":
        assert len(planned["translate"]) == len(planned["score_bleu"]) == 1
        together = (f"{kind}_synthetic" for kind in ("translation", "zero_shot", "off_target", "significance"))
        matrix = "matrix_synthetic_baseline"
        tables = ("table02", "table03", matrix, *together, "comparison", "summary")
        assert planned["table"] == {f"name={name}" for name in tables}
        assert planned["figure"] == {f"name={matrix}", "name=differences"}


def test_resources_rerun_nothing(project):
    resources = ["--set-resources", "train:gpu=2", "train:mem_mb=5", "tag:gpu=1", "--set-threads", "tokenize=1"]
    assert "Nothing to be done" in project.snakemake("--dry-run", *resources)


def test_a_higher_limit_continues_and_going_back_finds_the_model(project):
    model, log = "results/tiny/models/baseline/seed1", project.layout.log("train/baseline.seed1")
    before = (project.folder / model / "weights.safetensors").read_bytes()
    project.but(stopping={"max_updates": 16}).snakemake(model)
    assert "resuming after update 12" in log.read_text()
    project.but(training={"learning_rate": 0.02}).snakemake(model)
    project.snakemake(model)
    assert "found the finished model" in log.read_text()
    assert (project.folder / model / "weights.safetensors").read_bytes() == before


def test_changed_training_code_waits_for_the_users_choice(project):
    edit(project, "training/losses.py", "MIN_CHUNK_ROWS = 512", "MIN_CHUNK_ROWS = 256")
    stopped = project.snakemake(check=False)
    assert "on_code_change=keep" in stopped
    assert "Traceback" not in stopped
    assert not jobs(stopped)
    assert jobs(project.snakemake("--dry-run", "--config", "on_code_change=retrain"))["train"] == trainings(*VARIANTS)
    assert "Nothing to be done" in project.snakemake("--config", "on_code_change=keep")
    assert "Nothing to be done" in project.snakemake("--dry-run")


def test_changed_preparation_waits_too_and_keep_keeps_the_data(project):
    before = contents(project.layout.root, "arrays/**/*")
    edit(project, "text/subwords.py", "LEAST_COVERAGE = 0.9999,", "LEAST_COVERAGE = 0.98,")
    for target in ("all", "arrays"):
        stopped = project.snakemake(target, check=False)
        assert "the code that prepares their data has changed, first in `vocabulary`" in stopped
        assert not jobs(stopped)
    assert "Nothing to be done" in project.snakemake("--config", "on_code_change=keep")
    assert "would be made anew" in project.snakemake("--forceall", check=False)
    project.but(stopping={"max_updates": 13}).snakemake("results/tiny/models/baseline/seed1")
    assert "resuming after update 12" in project.layout.log("train/baseline.seed1").read_text()
    assert contents(project.layout.root, "arrays/**/*") == before


def test_a_changed_default_is_a_change_of_settings(project):
    edit(project, "config/training.py", "clip_norm: NonNegativeFloat = 0", "clip_norm: NonNegativeFloat = 0.01")
    before = project.weights()
    project.but(training={"clip_norm": 0.01}).snakemake("results/tiny/models/baseline/seed1")
    assert not same_weights(before, project.weights())


def test_only_targets_switch_an_application_on(project):
    for flags in (["--omit-from", "online"], ["--config", "description=sts"]):
        assert not {"train_online", "score_sts"} & jobs(project.snakemake("--dry-run", *flags)).keys()


def test_tables_come_after_the_other_targets(project):
    delete(project, "scores/baseline/seed1/xnli.json").snakemake("tables", "xnli")
    assert ("baseline", "xnli") in {(row["variant"], row["task"]) for row in project.metrics()}


def test_any_file_can_be_asked_for_and_its_command_run_by_hand(project):
    file = "results/tiny/translations/baseline/seed2/valid/de-fr.txt"
    planned = jobs(project.snakemake(file, "--dry-run"))
    assert (planned["train"], len(planned["translate"])) == (trainings("baseline", seed=2), 1)
    file = "results/tiny/tables/table08.csv"
    before, output = (project.folder / file).read_text(), project.snakemake(file, "--force", "--printshellcmds")
    assert jobs(output) == {"table": {"name=table08"}}
    (project.folder / file).unlink()
    command = re.search(r"python( -m interlingua step \S+)", output)[1]
    subprocess.run(sys.executable + command, shell=True, cwd=project.folder, check=True)
    assert (project.folder / file).read_text() == before
    assert "no such file" in project.snakemake("results/tiny/tables/table99.csv", check=False)


def test_a_second_run_stops_and_names_the_first(project):
    first = project.but(training={"learning_rate": 0.02})
    first.write_config()
    command = [sys.executable, "-m", "snakemake", "results/tiny/models/baseline/seed1", "--cores=1", "--nolock"]
    with subprocess.Popen(command, cwd=project.folder, env=with_faults(sleep=1), stderr=subprocess.DEVNULL) as running:
        wait_for((project.folder / "updates.txt").exists)
        for other, why in ((project, "has other settings"), (first, "is already to run train.baseline.seed1")):
            assert f"{why}: process {running.pid}" in other.snakemake("models", "--nolock", check=False)
    assert running.returncode == 0
    assert [path.name for path in project.layout.root.glob(".running/*")] in ([], ["lock"])


def test_every_step_has_its_rule(finished):
    rules = set(finished.snakemake("--list-rules").split())
    assert {step.rule() for step in finished.but(sts={"encoders": ["a"]}).experiment.graph.steps.values()} <= rules


def test_every_result_is_there(finished):
    root = finished.layout.root
    with (root / "metrics.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert tuple(rows[0]) == COLUMNS
    headlines = {(row["task"], row["metric"]) for row in rows if row["variant"] == "pos_shared" and not row["repeat"]}
    assert headlines >= {
        *(("translation", metric) for metric in ("bleu", "chrf", "bleu_tokenized")),
        *(("gender", metric) for metric in ("accuracy", "accuracy_grouped", "majority")),
        *(("pos", "accuracy"), ("pos", "majority"), ("xnli", "accuracy"), ("retrieval", "error")),
    }
    page = (root / "report.html").read_text()
    assert page.index("synthetic") < page.index("<table")
    for number in range(2, 14):
        assert f"Table {number}." in page
        assert all((root / f"tables/table{number:02}.{suffix}").stat().st_size for suffix in ("md", "tex", "csv"))
    for number in range(7, 14):
        assert f"Figure {number}." in page
        assert (root / f"figures/figure{number:02}.pdf").read_bytes().startswith(b"%PDF")
    entry = next(iter(json.loads((root / "umap/baseline.json").read_text())["content"].values()))["fr"]
    assert (list(entry), len(entry["embedding"]), len(entry["words"]["."])) == (
        ["sentence", "embedding", "words"],
        2,
        2,
    )


def test_a_run_records_what_it_used(finished):
    (record,) = (json.loads(path.read_text()) for path in finished.layout.runs.iterdir())
    assert record["config"]["stopping"]["max_updates"] == 12
    assert record["inputs"]["data/synthetic/en-fr.tsv"]["rows"] == 600
    assert all(
        (record["succeeded"], record["seconds"], record["software"]["packages"]["torch"], record["machine"]["cpu"])
    )


def test_tables_need_only_the_score_files(finished, tmp_path):
    laptop = Project(tmp_path, **finished.overrides).with_workflow()
    assert "no results" in laptop.snakemake("tables", check=False)
    shutil.copytree(finished.layout.root / "scores", laptop.layout.root / "scores")
    assert set(jobs(laptop.snakemake("tables"))) == {"tables"}
    for path in [finished.layout.metrics, *(finished.layout.root / "tables").iterdir()]:
        assert (laptop.layout.root / path.relative_to(finished.layout.root)).read_text() == path.read_text()


def test_tables_name_what_is_missing_or_stale_and_the_next_run_mends_them(project):
    delete(project, "scores/pos_shared/seed1/xnli.json")
    output = project.but(decoding={"beam": 2}).snakemake("tables")
    assert "missing: results/tiny/scores/pos_shared/seed1/xnli.json" in output
    assert re.search(
        r"stale, as the settings of translate\S+ have changed: results/tiny/scores/baseline/seed1/bleu", output
    )
    assert "Stale, and left out: baseline, seed 1." in project.layout.table("comparison", "md").read_text()
    assert "BLEU" not in project.layout.table("comparison", "csv").read_text()
    assert "translation" not in {row["task"] for row in project.metrics()}
    assert not project.layout.table("table02", "csv").exists()
    assert not project.layout.report.exists()
    assert {"name=table02", "name=comparison"} <= jobs(project.snakemake("--dry-run"))["table"]


def test_misaligned_sides_stop_the_run_and_lose_no_result(project):
    for name, text in (("a.en", "x\ny\n"), ("a.de", "x\n")):
        (project.folder / name).write_text(text)
    corpora = [corpus.model_dump(mode="json") for corpus in project.plan.config.corpora]
    output = project.but(corpora=[*corpora, {"languages": ["en", "de"], "files": ["a.en", "a.de"]}]).snakemake(
        check=False
    )
    assert "a.en has 2, a.de has 1" in output
    assert "Traceback" not in output
    assert project.weights()
    assert project.layout.report.exists()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"gender": {"file": "absent.txt"}}, "absent.txt: no such file"),
        ({"sedes": [1]}, "nearest valid one is 'seeds'"),
    ],
)
def test_a_mistake_stops_the_run_before_any_job(project, overrides, message):
    output = project.but(**overrides).snakemake(check=False)
    assert message in output
    assert "Traceback" not in output
    assert not jobs(output)


def test_no_setting_is_dropped_in_silence(project):
    (project.folder / "twice.yaml").write_text("seeds: [2]\nseeds: [3]\n")
    assert "twice.yaml, line 2: 'seeds' is already set" in project.snakemake("--configfile=twice.yaml", check=False)
    flags = ["--configfile", "configs/demo.yaml", "--configfile=configs/fast.yaml"]
    assert "several --configfile flags" in project.snakemake("-n", *flags, check=False)
    assert "several --config flags" in project.snakemake("-n", "--config", "reserve=0", "-C", "pivot=de", check=False)


def test_conda_jobs_find_the_package(tmp_path, monkeypatch):
    """A stand-in for conda, whose environment notes what path its Python is given."""
    (tools := tmp_path / "bin").mkdir()
    answer = json.dumps({"conda_prefix": str(tmp_path), "platform": "linux-64", "get": {}})
    (tools / "conda").write_text(f"#!/bin/sh\n[ $1 = --version ] && echo conda 26.0.0 || echo '{answer}'\n")
    (tools / "conda").chmod(0o755)
    (tools / "activate").write_text('python() { echo "$PYTHONPATH" > given; command python "$@"; }\n')
    monkeypatch.setenv("PATH", str(tools), prepend=os.pathsep)
    (folder := tmp_path / "my clone").mkdir()
    Project(folder).with_workflow().snakemake("data/synthetic/en-de.tsv", "--sdm=conda")
    assert (folder / "given").read_text() == f"{folder / 'workflow_scripts'}\n"


def test_the_thesis_is_planned_in_an_empty_folder(tmp_path):
    result = interlingua("run", "--dry-run", "--profile", "slurm", cwd=tmp_path)
    planned = jobs(result.stdout.decode() + result.stderr.decode())
    assert (result.returncode, planned["train"], len(planned["translate"])) == (0, trainings(*VARIANTS), 12)
    assert not (tmp_path / "data").exists()


def test_the_wheel_carries_the_workflow(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    command = [sys.executable, "-m", "interlingua", "run", "--preset", "demo", "corpus"]
    result = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")}, capture_output=True
    )
    assert result.returncode == 0, result.stderr.decode()
    assert b"site/interlingua/bundled/Snakefile" in next(tmp_path.glob(".snakemake/log/*")).read_bytes()
    assert (tmp_path / "site/snakemake_logger_plugin_interlingua").is_dir()
    assert (tmp_path / "results/demo/corpus/pairs.npz").exists()


def test_an_application_joins_the_report_and_stays(project, open_page, compile_latex):
    project = project.but(variants=["baseline"])
    assert "train" not in jobs(project.snakemake("sts", "mining", "online", "expansion"))
    tasks = {line.split("\t")[2] for line in project.layout.metrics.read_text().splitlines()}
    assert tasks >= {"translation", "sts", "mining", "extraction", "online", "expansion"}
    text = open_page(project.layout.report).inner_text("body")
    assert all(part in text for part in ("Query expansion: P@1", "The slides (published): Pearson", "pairs accepted"))
    assert compile_latex("".join(project.layout.table(name, "tex").read_text() for name in APPLICATION_TABLES))
    assert set(jobs(project.snakemake("--dry-run"))) <= {"explorer"}
    assert "nothing to run" in project.but(online={"documents": None}).snakemake("online", check=False)


def test_two_plain_files_are_enough(finished, tmp_path):
    rows = [line.split("\t") for line in (finished.folder / "data/synthetic/en-fr.tsv").read_text().splitlines()]
    for side, name in enumerate(("mes données.NO", "mes données.ca")):
        (tmp_path / name).write_text("\ufeff" + "".join(f"{row[side]}\r\n" for row in rows))
    assert interlingua("init", "mes données.NO", "mes données.ca", cwd=tmp_path).returncode == 0
    assert b"already there" in interlingua("init", "mes données.NO", "mes données.ca", cwd=tmp_path).stderr
    (tmp_path / "short.yaml").write_text(
        "\ufeffstopping: {max_updates: 3}\r\numap: {sentences: 5}\r\ndownloads: []\r\n"
    )
    result = interlingua("run", "--configfile", "experiment.yaml", "short.yaml", cwd=tmp_path)
    assert result.returncode == 0, result.stderr.decode()[-3000:]
    assert "no-ca" in (tmp_path / "results/experiment/report.html").read_text()
    assert not (tmp_path / "data").exists()


def test_the_workflows_pages_open(finished, open_page):
    assert open_page(finished.layout.report).locator("h2").first.inner_text() == "Summary"
    explorer = open_page(finished.layout.root / "explorer.html")
    explorer.wait_for_selector("[data-ready]")
    explorer.select_option("#view", "the de decoder, layer 1")
    assert explorer.locator(".sentences .status").all_inner_texts() == ["20 points in view"] * 3
    decodings = json.loads((finished.layout.root / "umap/baseline/decodings_de_layer1.json").read_text())
    assert (decodings["type"], list(decodings["content"][0])) == ("UMAP", ["ende", "frde"])


def test_the_workflows_latex_tables_compile(finished, compile_latex):
    assert compile_latex("".join(path.read_text() for path in sorted((finished.layout.root / "tables").glob("*.tex"))))
