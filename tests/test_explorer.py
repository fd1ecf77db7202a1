"""explorer.html in a real browser, on made-up maps whose text is full of markup and of other scripts."""

import numpy as np
import pytest
from project import Project

from interlingua.evaluations.umap import EXPLORER, decoder_map, encoder_map
from interlingua.files import write_json, write_lines
from interlingua.symbols import UPOS
from interlingua.text.arrays import save_array
from interlingua.text.tokenizers import plain, tokenizer_for

AWKWARD = "</script><img src=x> 50% & $_ <!-- a|b =1+1"
LANGUAGES = ["en", "de", "fr"]
LINES = ["Café open", "He paid l'avocat", "the tired shed", "我喜欢猫", "мой कुल", AWKWARD]


@pytest.fixture(scope="module")
def explorer(tmp_path_factory):
    """The sentences lie on a diagonal, from the lower left."""
    project = Project(tmp_path_factory.mktemp("maps"), variants=["baseline", "pos_shared"], description=AWKWARD)
    layout, step = project.layout, project.experiment.graph.steps["explorer"]
    words = [plain(tokenizer_for("reversible", "en").tokenize(line).split())[:2] for line in LINES]
    for lang in LANGUAGES:
        write_lines(layout.references("synthetic", lang), LINES)
        save_array(layout.word_tags(lang, "test.synthetic"), np.array([UPOS.index("NOUN")] + [0] * 90))
    content = {
        str(row + 1): {
            lang: {"sentence": line, "embedding": [row, row], "words": {w: [row, n] for n, w in enumerate(words[row])}}
            for lang in LANGUAGES
        }
        for row, line in enumerate(LINES)
    }
    for variant in project.plan.variants:
        write_json(encoder_map(layout, variant), {"content": content})
        for target in LANGUAGES:
            rows = [{s + target: [line, [n, -n]] for s in LANGUAGES if s != target} for n, line in enumerate(LINES)]
            write_json(decoder_map(layout, variant, target, 1), {"content": rows})
    step.run(layout, None)
    layout.report.write_text("<link rel=icon href=data:,>")
    return layout.root / EXPLORER


def ready(page):
    page.wait_for_selector("[data-ready]")
    return page


@pytest.fixture
def page(explorer, open_page):
    return ready(open_page(explorer))


def each(page, kind, what="points.length"):
    return page.evaluate(f"maps.filter((map) => map.kind === '{kind}').map((map) => map.scatter.{what})")


def at(page, kind, across, up):
    """A place in the first such map, by shares of the data's extent."""
    box = page.locator(f".{kind} .map").first.bounding_box()
    return box["x"] + box["width"] * (across + 0.03) / 1.06, box["y"] + box["height"] * (1.03 - up) / 1.06


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def zoom_of(page):
    left, right, *_ = each(page, "sentences", "view")[0]
    return 1.06 * page.evaluate("data.grid") / (right - left)


def test_hovering_links_translations_and_the_panel_keeps_them(page):
    page.mouse.move(*at(page, "sentences", 1, 1))
    page.mouse.move(*at(page, "sentences", 0.8, 0.8))
    assert each(page, "sentences", "linked.length") == [3, 3]
    page.mouse.move(5, 5)
    assert page.locator("#panel bdi").all_inner_texts() == [LINES[4]] * 3
    page.mouse.click(*at(page, "words", 0, 0))
    page.mouse.move(*at(page, "sentences", 0.8, 0.8))
    assert page.inner_text("#panel b") == "Café NOUN"


@pytest.mark.parametrize(
    ("query", "whole", "in_parts"),
    [
        ("he", ["He"], 2),
        ("red", [], 1),
        ("L’AVOCAT", ["l'avocat"], 1),
        ("cafe", ["Café"], 1),
        ("喜欢", ["喜欢"], 1),
        ("мои", [], 0),
        ("कल", [], 0),
        ("<img src", ["<img src"], 1),
    ],
)
def test_a_search_finds_whole_words_in_any_script(page, query, whole, in_parts):
    page.fill("#query", query)
    assert page.locator("#matches mark").all_inner_texts() == whole
    assert page.inner_text("#count") == f"{len(whole)} of 6 sentences"
    page.check("#parts")
    assert page.locator("#matches li").count() == in_parts


def test_only_matches_answer_the_pointer_and_a_selection_keeps_its_words(page):
    page.fill("#query", "paid")
    page.mouse.move(*at(page, "sentences", 0.2, 0.2))
    page.mouse.move(*at(page, "sentences", 0.6, 0.6))
    assert page.locator("#panel bdi").first.inner_text() == LINES[1]
    assert each(page, "words") == [6, 6]
    page.click("#reset")
    page.select_option("#drag", "select")
    drag(page, at(page, "sentences", 0.1, 0.1), at(page, "sentences", 0.5, 0.5))
    assert (each(page, "words"), page.inner_text("#count")) == ([12, 12], "2 of 6 sentences")


def test_each_map_names_its_space_and_has_its_own_legend(page):
    page.select_option("#view", "the de decoder, layer 1")
    page.select_option("#colour", "tag")
    assert page.locator("h2 span").all_inner_texts()[:2] == [
        "sentences in the de decoder, layer 1",
        "words in the encoders",
    ]
    assert page.locator(".sentences .legend").first.locator("button").all_inner_texts() == ["en", "fr"]
    before = each(page, "words")[0]
    page.get_by_role("button", name="NOUN PROPN").first.click()
    assert each(page, "words") == [before - 3] * 2
    assert page.evaluate("new Set([...LANGUAGE_COLOURS, ...Object.values(TAG_CLASSES)]).size") == 12 + 8


def test_a_trackpad_zooms_gently_and_the_view_holds(page):
    page.mouse.move(*(middle := at(page, "sentences", 0.5, 0.5)))
    page.keyboard.down("Control")
    for _ in range(20):
        page.mouse.wheel(0, -4)
    page.keyboard.up("Control")
    page.wait_for_timeout(200)
    assert 1.1 < zoom_of(page) < 2
    zoomed = each(page, "sentences", "view")[0]
    drag(page, middle, (middle[0] - 40, middle[1]))
    page.wait_for_timeout(500)
    moved = each(page, "sentences", "view")[0]
    assert moved[0] > zoomed[0]
    page.set_viewport_size({"width": 1000, "height": 700})
    page.select_option("#view", "the de decoder, layer 1")
    assert zoom_of(page) == pytest.approx(1)
    page.fill("#query", "cafe")
    page.get_by_role("link", name="Report").click()
    page.go_back()
    assert (ready(page).input_value("#view"), page.input_value("#query")) == ("the de decoder, layer 1", "cafe")
    assert (each(page, "sentences"), page.inner_text("#count")) == ([12, 12], "1 of 6 sentences")
    page.select_option("#view", "the encoders")
    assert each(page, "sentences", "view")[0] == pytest.approx(moved)


def test_every_word_gets_its_own_label_inside_the_map(page):
    labels, box = each(page, "words", "labels")[0], page.locator(".words .map").first.bounding_box()
    assert len(labels) == each(page, "words")[0]
    boxes = [own["box"] for own in labels]
    assert all(0 < own["left"] < own["right"] < box["width"] and 0 < own["top"] < box["height"] - 12 for own in boxes)
    for a, b in ((a, b) for n, a in enumerate(boxes) for b in boxes[:n]):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or abs(a["top"] - b["top"]) >= 12


def test_on_a_phone(explorer, open_page):
    page = ready(open_page(explorer, phone=True))
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("header").bounding_box()["height"] < 120
    page.fill("#query", "paid")
    page.touchscreen.tap(*at(page, "sentences", 0.2, 0.2))
    assert page.locator("#panel bdi").first.inner_text() == LINES[1]

    session, (x, y) = page.context.new_cdp_session(page), at(page, "sentences", 0.5, 0.5)

    def touch(*path):
        for kind, fingers in zip(["touchStart", *["touchMove"] * (len(path) - 1)], path, strict=True):
            points = [{"x": a, "y": b, "id": n} for n, (a, b) in enumerate(fingers)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    touch(*([(x - gap, y), (x + gap, y)] for gap in range(30, 91, 20)))
    assert zoom_of(page) == pytest.approx(3, rel=0.05)
    touch(*([(x, y - moved)] for moved in range(0, 121, 30)))
    page.wait_for_function("scrollY > 50")
    assert (page.input_value("#query"), page.inner_text("#count")) == ("paid", "1 of 6 sentences")
