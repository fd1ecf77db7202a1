"""Both pages in a real browser, on made-up results whose text is full of markup."""

import numpy as np
import pytest
from project import Project

from interlingua.evaluations.umap import EXPLORER, encoder_map
from interlingua.files import write_json, write_lines
from interlingua.report.formats import Table
from interlingua.report.page import TEMPLATE
from interlingua.report.style import render
from interlingua.symbols import UPOS
from interlingua.text.arrays import save_array

AWKWARD = "</script><img src=x> 50% & $_ <!-- a|b =1+1"
LANGUAGES = ["en", "de", "fr"]


@pytest.fixture
def page(tmp_path, open_page):
    """Three sentences: the first at the map's lower left, the last at its upper right."""
    project = Project(tmp_path, variants=["baseline", "pos_shared"], description=AWKWARD)
    layout, lines = project.layout, ["Café open", "tea closed", AWKWARD]
    words = [["Café", "open"], ["tea", "closed"], ["<", "%"]]
    for lang in LANGUAGES:
        write_lines(layout.references("synthetic", lang), lines)
        save_array(layout.word_tags(lang, "test.synthetic"), np.array([UPOS.index("NOUN")] + [0] * 60))
    content = {
        str(row + 1): {
            lang: {
                "sentence": line,
                "embedding": [row, row],
                "words": {word: [row, n] for n, word in enumerate(words[row])},
            }
            for lang in LANGUAGES
        }
        for row, line in enumerate(lines)
    }
    step = project.experiment.graph.steps["explorer"]
    for variant in project.plan.variants:
        write_json(encoder_map(layout, variant), {"content": content})
    step.model_copy(update={"maps": [own.model_copy(update={"directions": []}) for own in step.maps]}).run(layout, None)
    return open_page(layout.root / EXPLORER)


def shown(page, kind, what="points"):
    return [int(canvas.get_attribute(f"data-{what}")) for canvas in page.locator(f".{kind} [data-{what}]").all()]


def corners(page, kind):
    box = page.locator(f".{kind}").first.bounding_box()
    return (box["x"] + 11, box["y"] + box["height"] - 11), (box["x"] + box["width"] - 11, box["y"] + 11)


def test_hovering_links_translations_in_every_variant(page):
    page.mouse.move(*corners(page, "sentences")[1])
    assert shown(page, "sentences", "linked") == [3, 3]
    assert page.locator("#tip div").all_inner_texts() == [f"{lang}: {AWKWARD}" for lang in LANGUAGES]
    page.mouse.move(*corners(page, "words")[0])
    assert page.inner_text("#tip b") == "Café NOUN"


def test_selecting_and_searching_filter_the_words(page):
    assert shown(page, "words") == [18, 18]
    (left, bottom), (right, top) = corners(page, "sentences")
    page.mouse.move(left - 5, bottom + 5)
    page.mouse.down()
    page.mouse.move(right - 40, top + 40)
    page.mouse.up()
    assert (shown(page, "words"), page.inner_text("#count")) == ([12, 12], "2 of 3 sentences")
    page.fill("#search", "CAFE")
    assert shown(page, "words") == [6, 6]
    page.click("#reset")
    assert shown(page, "words") == [18, 18]


def test_colouring_by_tag_and_hiding(page):
    page.select_option("#colour", "tag")
    page.get_by_role("button", name="NOUN PROPN").click()
    assert shown(page, "words") == [15, 15]
    page.get_by_role("button", name="de", exact=True).click()
    assert shown(page, "sentences") == [6, 6]


def test_text_stays_text_in_the_report(tmp_path, open_page):
    section = {
        "tables": [{"name": "t", "label": "", "table": Table("t", ["Text"], [[AWKWARD]])}],
        "figures": [],
    }
    page = Project(tmp_path, description=AWKWARD).experiment.graph.steps["page"]
    (tmp_path / "report.html").write_text(render(TEMPLATE, page=page, sections={"s": section}, models={}))
    report = open_page(tmp_path / "report.html")
    assert report.inner_text("#t td") == report.inner_text(".description") == AWKWARD
