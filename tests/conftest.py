import os
import shutil
import subprocess

import pytest
import torch
from hypothesis import settings
from playwright.sync_api import sync_playwright
from project import PACK, Project

from interlingua.training.update import Trainer

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped((yield))


def _failed_if_skipped(report):
    """.ci/run installs all that the tests need, so there a skip is a test that was lost."""
    if report.skipped and os.environ.get("INTERLINGUA_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped, but INTERLINGUA_NO_SKIPS is set: {report.longrepr}"
    return report


@pytest.fixture
def updates(monkeypatch):
    """The numbers of the updates that are run."""
    numbers, real = [], Trainer.update
    monkeypatch.setattr(Trainer, "update", lambda self, *rest: numbers.append(rest[1]) or real(self, *rest))
    return numbers


@pytest.fixture(scope="session")
def _finished_pair(tmp_path_factory):
    """Two languages, two variants and a test set in files, run to its metrics table."""
    folder = tmp_path_factory.mktemp("pair")
    Project.create(folder)
    rows = [line.split("\t") for line in (folder / "data/synthetic/en-de.tsv").read_text().splitlines()]
    (folder / "corpus.tsv").write_text("".join(f"{en}\t{de}\n" for en, de in rows[:300]))
    for name, own in (("t", rows[300:320]), ("u", rows[320:330])):
        for side, lang in enumerate(("en", "de")):
            (folder / f"{name}.{lang}").write_text("".join(f"{row[side]}\n" for row in own))
    project = Project(
        folder,
        languages=["en", "de"],
        corpora=[{"languages": ["en", "de"], "files": ["corpus.tsv"]}],
        tests=[{"name": "t", "files": "t.{lang}"}],
        variants=["baseline", "aligned"],
        evaluations=["bleu"],
        decoding={"beam": 1},
        stopping={"max_updates": 8},
        compute={"precision": "fp32"},
    )
    project.run()
    return project


@pytest.fixture
def pair(_finished_pair, tmp_path):
    return _finished_pair.copy(tmp_path / "pair")


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    return Project.create(tmp_path_factory.mktemp("prepared")).prepare()


@pytest.fixture
def project(prepared, tmp_path):
    return prepared.copy(tmp_path / "project")


@pytest.fixture(scope="session")
def model_folder(prepared, tmp_path_factory):
    """A model that has learnt enough of the toy grammar to translate."""
    recipe = {
        "training": {"validate_every": 100, "warmup_updates": 30, "contrastive_weight": 0.1},
        "stopping": {"max_updates": 300},
        "model": {"dropout": 0},
    }
    return prepared.copy(tmp_path_factory.mktemp("trained")).but(**recipe).train("pos_shared")


@pytest.fixture(scope="session")
def pack():
    if not all((PACK / name).is_dir() for name in ("europarl-days", "flores")):
        pytest.skip("the two data packs are not unpacked in data/")
    return PACK


@pytest.fixture
def open_page():
    """Opens a file in headless Chromium. The test fails on a console error or a request for anything else."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on the PATH")
    complaints = []

    def opened(path, phone=False):
        size = {"width": 390, "height": 700} if phone else {"width": 1280, "height": 800}
        page = browser.new_page(viewport=size, offline=True, is_mobile=phone, has_touch=phone)
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on(
            "request",
            lambda request: not request.url.startswith(path.parent.as_uri()) and complaints.append(request.url),
        )
        page.goto(path.as_uri())
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        yield opened
        browser.close()
    assert not complaints


@pytest.fixture
def compile_latex(tmp_path):
    """Returns the log of typesetting some tables on A4, with the two packages that they ask for."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def compiled(body, engine="pdflatex"):
        preamble = r"\documentclass[a4paper]{article}\usepackage{booktabs}\usepackage[T1]{fontenc}\begin{document}"
        (tmp_path / "paper.tex").write_text(f"{preamble}\n{body}\\end{{document}}\n")
        command = [engine, "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert result.returncode == 0, result.stdout[-1500:]
        return (tmp_path / "paper.log").read_text(errors="replace")

    return compiled
