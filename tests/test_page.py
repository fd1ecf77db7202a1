"""report.html of a finished experiment, in a real browser."""

import json
import re
from urllib.parse import unquote

import numpy as np
import pytest
from project import Project

from interlingua.report.learning import outcome
from interlingua.report.results import Results
from interlingua.report.tables import build
from interlingua.scores import Scores, write_scores
from interlingua.symbols import UPOS

AWKWARD = "</script><img src=x> 50% & $_ <!-- a|b =1+1"


@pytest.fixture(scope="module")
def finished(_finished_pair, tmp_path_factory):
    project = _finished_pair.copy(tmp_path_factory.mktemp("page")).but(description=AWKWARD)
    project.run()
    return project.layout


def test_it_says_what_this_experiment_used_and_nothing_else(finished, open_page):
    text = open_page(finished.report).locator("body").text_content()
    for said in (AWKWARD, "a beam of 1 and", "Test set t: 20 lines", "corpus.tsv", "aligned: An encoder", "BLEU: How"):
        assert said in text
    assert "Each model was trained once" in text
    assert "baseline stopped at its limit of updates; kept update 8 of 8" in text
    assert not re.findall("(?i)gender|xnli|europarl", text)
    assert "europarl" not in json.dumps(json.loads(max(finished.runs.iterdir()).read_text())["config"]["rows"])


def test_every_link_leads_somewhere_and_the_index_is_whole(finished, open_page):
    page = open_page(finished.report)
    links = {unquote(own) for own in page.eval_on_selector_all("a", "all => all.map(a => a.getAttribute('href'))")}
    assert {"metrics.tsv", "tables/table02.tex", "tables/summary.csv", "figures/differences.pdf"} <= links
    assert any(own.startswith("runs/") for own in links)
    assert all(page.locator(own).count() if own[0] == "#" else (finished.root / own).is_file() for own in links)
    assert page.locator("#index + div li").count() == page.locator("figure").count()
    page.locator("#index + div").get_by_text("Table 3.").click()
    page.wait_for_selector("#table03 td")
    assert page.locator("nav").bounding_box()["y"] == 0


def test_it_fits_a_phone_and_prints_whole(finished, open_page):
    page = open_page(finished.report, phone=True)
    page.click("#comparison summary", position={"x": 5, "y": 5})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.eval_on_selector("#comparison .scroll", "box => box.scrollWidth > box.clientWidth")

    page = open_page(finished.report)
    page.set_viewport_size({"width": 718, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print")
    assert page.eval_on_selector_all("td", "all => all.every(cell => cell.checkVisibility())")
    assert page.evaluate("document.documentElement.scrollWidth") == 718


def test_why_a_training_stopped():
    history = [{"update": update, "translation": loss} for update, loss in ((10, 5), (20, 4), (30, 4.5), (40, 4.2))]
    training = {"history": history, "chosen_updates": [20], "stopping": {"max_updates": 99, "patience": 2}}
    assert (
        outcome(training)
        == "stopped after 2 validations without a better loss; kept update 20 of 40, validation loss 4.00"
    )


def test_the_rarest_confusion_is_counted(tmp_path):
    project = Project(tmp_path, variants=["pos_shared"])
    item, counts = project.experiment.graph.steps["table.confusions_synthetic"].item, 9990 * np.eye(17, dtype=int)
    counts[UPOS.index("NOUN"), UPOS.index("VERB")], counts[UPOS.index("ADJ"), UPOS.index("ADV")] = 10, 1
    details = {"confusion": {"en": counts.tolist(), "de": counts.tolist()}}
    write_scores(project.layout.scores("pos_shared", 1, "pos.synthetic"), Scores([], details, "a"))
    rows = build(Results(project.layout, item.selection([1])), item).texts
    assert rows == [["pos_shared", "NOUN", "VERB", "20", "0.10"], ["pos_shared", "ADJ", "ADV", "2", "0.01"]]
