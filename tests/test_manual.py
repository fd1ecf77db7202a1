"""The manual's examples. Three pages are run on tiny data; the others' commands are planned or parsed."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from project import ROOT, interlingua
from typer.main import get_command

from interlingua.cli import app
from interlingua.corpus.synthetic import synthesize
from interlingua.experiment import load_config
from interlingua.files import write_lines
from interlingua.workflow.keys import keys_page

PAGES = {path.stem: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
RUN = ("tutorial", "recipes", "commands")
NEEDS_MORE = re.compile(r"^make |^source |--device cuda")
TINY = {
    "downloads": [],
    "valid": {"held_out": 20},
    "model": {"width": 32, "feed_forward": 64, "encoder_layers": 2, "decoder_layers": 1},
    "training": {"batch_tokens": 200, "warmup_updates": 2, "validate_every": 4},
    "stopping": {"max_updates": 8},
    "compute": {"training_threads": 1},
    "decoding": {"beam": 1},
    "umap": {"sentences": 10},
}


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", PAGES[page].read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    return [line for block in blocks(page, "sh") for line in block.replace("\\\n", "").splitlines()]


def follow(page, folder):
    """As a reader would, except that each run gets one more overlay."""
    (folder / "tiny.yaml").write_text(yaml.safe_dump(TINY))
    for block in blocks(page, "yaml"):
        (folder / block.split()[1]).write_text(block)
    lines = (own for own in commands(page) if not NEEDS_MORE.search(own))
    script = "\n".join(own + " tiny.yaml" * own.startswith("interlingua run") for own in lines)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shell = ["bash", "-exo", "pipefail", "-c", script]
    result = subprocess.run(shell, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]
    return result


@pytest.fixture
def folder(tmp_path):
    synthesize(tmp_path / "toy", 1200)
    pairs = {lang: (tmp_path / f"toy/en-{lang}.tsv").read_text().splitlines() for lang in ("de", "fr")}
    into = {lang: dict(line.split("\t") for line in lines) for lang, lines in pairs.items()}
    english = [own for own in into["de"] if own in into["fr"]]
    spans = {
        "corpus": (0, 500),
        "talks": (300, 700),
        "medical": (700, 950),
        "news": (950, 1000),
        "mytest": (1000, 1030),
    }
    for name, span in (spans | {"text": (0, 20), "documents/one": (20, 60)}).items():
        write_lines(tmp_path / f"{name}.en", lines := english[slice(*span)])
        for lang, own in into.items():
            write_lines(tmp_path / f"{name}.{lang}", map(own.get, lines))
    return tmp_path


def test_the_tutorial_and_the_recipes(folder):
    shown = follow("tutorial", folder)
    assert shown.stderr.count(": stopped at") == 1 + 3
    assert r"Measure & baseline & aligned \\" in shown.stdout
    assert "judged from 2 seeds" in (folder / "results/experiment/report.html").read_text()
    assert (folder / "en-de/model.bin").exists()
    follow("recipes", folder)
    assert "de-fr" in (folder / "results/three/tables/zero_shot_mytest.md").read_text()
    assert "shared/one_encoder" in (folder / "both/metrics.tsv").read_text()


def test_the_commands_and_the_python_examples(folder, model_folder, monkeypatch):
    shutil.copytree(model_folder, folder / "results/demo/models/pos_shared/seed1")
    assert "en::" in follow("commands", folder).stdout
    monkeypatch.chdir(folder)
    names = {}
    exec("".join(blocks("commands", "python") + blocks("text", "python")), names)
    assert names["model"].detokenize(names["subwords"], "en") == ["Don't, at 10:30!"]


def elsewhere(pattern):
    found = (
        re.match(rf"(?:\w+=\S* |srun \S+ )?({pattern}.*)", line)
        for page in PAGES
        if page not in RUN
        for line in commands(page)
    )
    return sorted({shlex.join(shlex.split(own[1], comments=True)) for own in found if own})


@pytest.mark.parametrize("command", elsewhere("interlingua (?!run)"))
def test_another_command_takes_its_arguments(command):
    _, name, *arguments = shlex.split(command)
    assert get_command(app).commands[name].make_context(name, arguments).args == []


@pytest.mark.parametrize("command", elsewhere("(?:snakemake|interlingua run) "))
def test_another_workflow_can_be_planned(command, folder, pack):
    for name in ("configs", "data"):
        (folder / name).symlink_to(ROOT / name)
    if "experiment.yaml" in command:
        interlingua("init", "corpus.en", "corpus.de", cwd=folder)
    planned = interlingua("run", "-n", *shlex.split(command.removeprefix("interlingua "))[1:], cwd=folder)
    text = (planned.stdout + planned.stderr).decode()
    if "add-french" in command:  # it needs the model of the command before it
        assert "small-without-french/models/baseline/seed1" in text
    else:
        assert planned.returncode == 0, text[-2000:]


@pytest.mark.parametrize("page", [page for page in PAGES if page not in (*RUN, "cluster") and blocks(page, "yaml")])
def test_its_configs_are_valid(page):
    for block in blocks(page, "yaml"):
        assert load_config(ROOT / "config.yaml", **yaml.safe_load(block))


@pytest.mark.parametrize("page", PAGES)
def test_its_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^#)]*)#?([^)]*)\)", PAGES[page].read_text()):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in headings], file


def test_the_page_of_keys_is_that_of_their_declarations():
    assert PAGES["keys"].read_text() == keys_page(), "run `make docs`"
    assert "| `stopping.patience` | `5` | Stops after" in interlingua("keys", "stopping").stdout.decode()
    assert b"no key begins with 'q'" in interlingua("keys", "q").stderr
