"""Corpora for one direction, monolingual text, back-translation, and variants that differ in their data."""

import contextlib
from collections import Counter

import pytest
from project import Project, same_weights
from sacrebleu import corpus_bleu

from interlingua import load
from interlingua.errors import UserError
from interlingua.files import read_lines, write_lines
from interlingua.text.pipeline import open_pipeline
from interlingua.training.task import Task
from interlingua.training.updates import Updates

GERMAN, FRENCH = (
    {"languages": ["en", lang], "files": [f"data/synthetic/en-{lang}.tsv"], "name": lang} for lang in ("de", "fr")
)
EXTRA = {"languages": ["de", "en"], "files": ["extra.de", "extra.en"], "name": "extra"}
NEWS = {"language": "de", "file": "news.de", "name": "news"}
MADE = {"name": "made", "direction": "en-de", "model": "baseline", "shards": 2}
CENTRIC = ["en-de", "de-en", "en-fr", "fr-en"]


@pytest.fixture
def project(project):
    """The further files' sentences can be told by a word that the toy grammar lacks."""
    write_lines(project.folder / "extra.de", (f"Das Extra {n} singt." for n in range(40)))
    write_lines(project.folder / "extra.en", (f"The extra {n} sings." for n in range(40)))
    write_lines(project.folder / "news.de", (f"Die Nachricht {n} kommt." for n in range(30)))
    return project.but(corpora=[GERMAN, FRENCH], variants=["baseline"], evaluations=["bleu"], decoding={"beam": 1})


def task_of(project, variant):
    with contextlib.chdir(project.folder):
        plan = project.plan
    own = plan.variants[variant], plan.directions_of(variant)
    return Task(project.layout, *own, 1, None, plan.data_of(variant))


def learnt(project, variant, word):
    """For each route, the distinct target sentences with a word that 200 updates train on."""
    project.run("arrays")
    task, found = task_of(project, variant), set()
    updates, pipelines = Updates(task), {lang: open_pipeline(project.layout.text, lang) for lang in task.languages}
    for batch in (batch for update in range(1, 201) for batch in updates.batches(update)):
        for source, target in batch.routes or (tuple(batch.sides), tuple(batch.sides)[::-1]):
            side, end = batch.sides[target], 0
            for length in side.lengths if source == target or f"{source}-{target}" in task.directions else ():
                text = pipelines[target].subwords.decode(side.ids[end : (end := end + length)].tolist())
                found |= {(f"{source}-{target}", text)} if word in text.lower() else set()
    return Counter(route for route, _ in found)


def test_a_one_way_corpus_trains_one_direction_and_is_not_joined(project):
    assert learnt(project.but(corpora=[GERMAN, FRENCH, EXTRA]), "baseline", "extra") == {"de-en": 40, "en-de": 40}
    one_way = project.but(corpora=[GERMAN, FRENCH, EXTRA | {"one_way": True}])
    assert learnt(one_way, "baseline", "extra") == {"de-en": 40}
    alone = project.but(corpora=[GERMAN | {"one_way": True}, FRENCH])
    assert alone.plan.directions == ["en-de", "en-fr", "fr-en"]
    with pytest.raises(UserError, match="that of en-de is one_way"):
        _ = alone.but(directions=["de-en"]).plan


def test_a_dropped_corpus_reaches_its_variant_neither_directly_nor_through_the_pivot(project):
    write_lines(project.folder / "extra.fr", (f"Le extra {n} chante." for n in range(40)))
    french = {"languages": ["fr", "en"], "files": ["extra.fr", "extra.en"]}
    project = project.but(
        corpora=[GERMAN, FRENCH, EXTRA, french],
        variants=["baseline", "less"],
        definitions={"less": {"data": {"drop": ["extra"]}}},
    )
    found = learnt(project, "baseline", "extra")
    held_out = (line for name in ("valid", "synthetic") for line in read_lines(project.layout.references(name, "en")))
    left = 40 - sum("extra" in line for line in held_out)
    assert found == dict.fromkeys([*CENTRIC, "de-fr", "fr-de"], left)
    assert learnt(project, "less", "extra") == {"en-fr": left, "fr-en": left}


def test_variants_with_other_directions_fit_one_table_and_leave_the_baseline_alone(project, updates):
    project.run()
    before, done = project.weights(), len(updates)
    definitions = {"centric": {"data": {"directions": CENTRIC}}, "no_french": {"data": {"drop": ["fr"]}}}
    project = project.but(variants=["baseline", "centric", "no_french"], definitions=definitions)
    project.run()
    scored = Counter(row["variant"] for row in project.metrics() if (row["metric"], row["method"]) == ("bleu", ""))
    assert scored == {"baseline": 6, "centric": 6, "no_french": 2}
    assert load(project.layout.model("centric", 1)).folder.directions == CENTRIC
    assert load(project.layout.model("no_french", 1)).languages == ["de", "en"]
    assert same_weights(before, project.weights())
    assert len(updates) == 3 * done


def test_monolingual_text_is_denoised_less_its_test_sentences(project):
    test = list(read_lines(project.layout.references("synthetic", "de")))
    lines = list(read_lines(project.folder / "news.de"))
    write_lines(project.folder / "news.de", [*lines, test[0].upper(), "", lines[0]])
    project = project.but(
        monolingual=[NEWS],
        training={"denoising": 1},
        variants=["baseline", "less"],
        definitions={"less": {"data": {"drop": ["news"]}}},
    )
    assert learnt(project, "baseline", "nachricht") == {"de-de": 30}
    assert not learnt(project, "less", "nachricht")
    assert test[0].upper() not in read_lines(project.layout.sentences("de"))


def test_a_language_with_only_monolingual_text_learns_to_restore_it(project):
    spanish = [line.split("\t")[1] for line in read_lines(project.folder / "data/synthetic/en-es.tsv")]
    write_lines(project.folder / "text.es", spanish[20:])
    project = project.but(
        languages=["en", "de", "es"],
        valid={"languages": ["en", "de"]},
        tests=[{"name": "synthetic", "held_out": 30, "languages": ["en", "de"]}],
        monolingual=[{"language": "es", "file": "text.es"}],
        model={"dropout": 0},
        training={
            "denoising": 3,
            "batches_per_pair": 1,
            "validate_every": 100,
            "warmup_updates": 30,
            "batch_tokens": 200,
        },
        stopping={"max_updates": 200},
    )
    project.run("models")
    model = load(project.layout.model("baseline", 1))
    assert corpus_bleu(model.translate(spanish[:20], "es", "es"), [spanish[:20]]).score > 40


def test_back_translation_makes_a_corpus_that_another_variant_learns_from(project, model_folder):
    project = project.but(
        monolingual=[NEWS],
        back_translation=[MADE, {"name": "outside", "direction": "fr-de", "model": str(model_folder)}],
        directions=CENTRIC,
        training={"validate_every": 30},
        stopping={"max_updates": 60},
        variants=["baseline", "more"],
        definitions={"more": {"data": {"add": ["made", "outside"]}}},
    )
    project.run()
    folder, news = project.layout.root / "corpus/back_translated", list(read_lines(project.folder / "news.de"))
    assert list(read_lines(folder / "made.de")) == news
    teacher = load(project.layout.model("baseline", 1))
    assert list(read_lines(folder / "made.en")) == teacher.translate(news, "de", "en", beam=1)
    assert list(read_lines(folder / "outside.fr")) == load(model_folder).translate(news, "de", "fr", beam=1)
    written = zip(teacher.ids(read_lines(folder / "made.en"), "en"), teacher.ids(news, "de"), strict=True)
    no_loops = sum(len(source) <= 3 * len(target) for source, target in written)
    assert learnt(project, "more", "nachricht") == {"en-de": no_loops, "fr-de": 30}
    assert not learnt(project, "baseline", "nachricht")
    assert load(project.layout.model("more", 1)).folder.directions == [*CENTRIC, "fr-de"]
    assert not project.run(dry=True)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"monolingual": [NEWS]}, "nothing would use news.de"),
        ({"back_translation": [MADE]}, "`monolingual` has none"),
        ({"definitions": {"baseline": {"data": {"drop": ["gone"]}}}}, "'gone' is none of the names"),
        ({"definitions": {"baseline": {"data": {"drop": ["de", "fr"]}}}}, "none is left for baseline"),
        ({"definitions": {"baseline": {"data": {"drop": ["de"], "directions": ["de-fr"]}}}}, "but drops its text"),
        ({"monolingual": [NEWS], "back_translation": [MADE], "directions": ["en-de"]}, "does not train de-en"),
        (
            {
                "monolingual": [NEWS],
                "back_translation": [MADE],
                "definitions": {"baseline": {"data": {"add": ["made"]}}},
            },
            "would need this corpus",
        ),
        ({"directions": CENTRIC, "training": {"sampling": {"de-fr": 2}}}, "de-fr has a weight, but is not trained"),
        ({"training": {"sampling": {"de-en": 2, "en-de": 1}}}, "one weight for both directions"),
        ({"training": {"fine_tune": True}}, "needs a base_model"),
    ],
)
def test_data_that_cannot_be_meant_is_refused(tmp_path, changes, message):
    with pytest.raises(UserError, match=message):
        _ = Project(tmp_path, corpora=[GERMAN, FRENCH], variants=["baseline"], **changes).experiment
