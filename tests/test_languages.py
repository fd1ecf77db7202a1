"""Any language code, any script, and languages with no sentences in common."""

import json
import shutil
import subprocess
import sys

import pytest
from project import Project
from test_scores import Subject

from interlingua import load
from interlingua.config import Direction, find_language
from interlingua.corpus.seen import overlap_key
from interlingua.errors import UserError
from interlingua.evaluations.base import ModelStep
from interlingua.files import read_lines, write_lines
from interlingua.report.formats import Table
from interlingua.report.published import beside_thesis
from interlingua.text.contractions import expanded
from interlingua.text.tokenizers import tokenizer_for


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("zh", "zho_Hans"),
        ("cmn", "zho_Hans"),
        ("zh-hans", "zho_Hans"),
        ("eng_Latn", "en"),
        ("PT-br", "pt_BR"),
        ("por", "pt"),
        ("it", None),
    ],
)
def test_a_code_finds_its_language(code, found):
    assert find_language(code, ["en", "zho_Hans", "zho_Hant", "pt", "pt_BR"]) == found


def test_a_direction_may_have_hyphens_in_its_codes():
    for ends in (("zh-Hans", "pt-BR"), ("en", "zh-Hant-TW"), ("es-419", "eng_Latn"), ("pt_br", "formal")):
        assert Direction.of(*ends).languages == ends


def test_moses_has_the_same_rules_under_any_code():
    assert tokenizer_for("moses", "fra_Latn").tokenize("L'été s'achève") == "L' été s' achève"


def test_a_whole_run_with_codes_as_people_type_them(tmp_path):
    """The toy grammar's files say en, de and es."""
    project = Project.create(
        tmp_path,
        languages=["eng_Latn", "de-CH", "spa"],
        corpora=[
            {"languages": ["en", "de_ch"], "files": ["data/synthetic/en-de.tsv"]},
            {"languages": ["eng", "es"], "files": ["data/synthetic/en-es.tsv"]},
        ],
        tests=[{"name": "t", "files": "t.{lang}"}],
        variants=["pos_shared"],
        evaluations=["bleu", "pos", "retrieval", "xnli", "gender", "sts", "mining", "expansion"],
        decoding={"beam": 1},
    )
    for code, own in (("eng_Latn", "en"), ("de-CH", "de"), ("spa", "es")):
        write_lines(tmp_path / f"t.{code}", list(read_lines(tmp_path / f"data/synthetic/document0.{own}"))[:9])
    project.run()
    subjects = {(row["task"], row["subject"]) for row in project.metrics()}
    assert subjects >= {("translation", "de-CH-spa"), ("xnli", "eng_Latn"), ("xnli", "de-CH"), ("gender", "profession")}
    assert subjects >= {("pos", "spa"), ("sts", "track4a.es-en"), ("mining", "de-en"), ("expansion", "de-CH-eng_Latn")}
    assert load(project.layout.model("pos_shared", 1)).tag(["The cook"], "en")[0][1][0] == "cook"


def test_an_evaluation_that_cannot_run_says_why(tmp_path):
    corpora = [{"languages": ["ca", "es"], "files": ["a"]}]
    experiment = Project(tmp_path, languages=["ca", "es"], corpora=corpora, evaluations=["bleu", "xnli"]).experiment
    assert experiment.graph.steps["page"].not_run == ["xnli does not run: it needs a trained encoder for English."]


def test_published_figures_stand_only_beside_the_thesiss_own_directions():
    def column(*directions):
        table = Table("", ["Direction"], [[own] for own in (*directions, "Mean")])
        beside_thesis(table, ["en-de", "de-en", "Mean"], [1, 2, 3], 0)
        return ["".join(row[1:]) for row in table.texts]

    assert column("deu-eng_Latn", "eng_Latn-deu") == ["2", "1", "3"]
    assert column("en-de", "en-zh") == ["1", "–", "–"]
    assert column("en-zh", "zh-en") == ["", "", ""]


def test_contractions_are_expanded_for_pretrained_taggers():
    assert expanded(["Zum", "Haus", "im", "Wald"], "de") == (["Zu", "dem", "Haus", "in", "dem", "Wald"], [0, 2, 3, 5])
    assert expanded(["avec", "des", "amis", "des", "bêtes"], "fr")[0] == ["avec", "des", "amis", "de", "les", "bêtes"]
    assert expanded(["don", "’t"], "en") == (["do", "n’t"], [0, 1])


def test_only_the_test_line_goes_where_words_differ_in_their_vowel_signs():
    assert len({overlap_key(line) for line in ("लड़का आया।", "लड़की आयी।", "लड़के आये।", "लड़का आया")}) == 3


def cleaned(folder, languages, files, **overrides):
    one = {"files": {lang: f"set.{lang}" for lang in languages}}
    for lang in languages:
        write_lines(folder / f"set.{lang}", [f"not in any corpus {lang}"])
    corpora = [{"languages": languages, "files": list(map(str, files))}]
    project = Project(
        folder, languages=languages, corpora=corpora, valid=one, tests=[{"name": "t", **one}], **overrides
    )
    project.run("corpus")
    return json.loads(project.layout.cleaning.read_text())[0]


def test_cleaning_keeps_real_text_in_any_script(pack, tmp_path):
    english = sorted(pack.glob("tatoeba-challenge/english/*.eng"))
    assert len(english) == 13
    for path in english:
        (other,) = set(path.parent.glob(f"{path.stem}.*")) - {path}
        counts = cleaned(tmp_path, ["eng", other.suffix[1:]], [path, other])
        assert counts["kept"] >= 0.97 * counts["read"], other


def test_copies_go_repeats_are_counted_and_losing_half_stops_the_run(tmp_path, caplog):
    rows = ["Yes.\tJa."] * 3 + ["A laptop.\ta laptop", "Good.\tGut.", "猫\t" + "far too many words " * 2]
    write_lines(tmp_path / "c.tsv", rows)
    counts = cleaned(tmp_path, ["en", "de"], ["c.tsv"])
    assert [counts[key] for key in ("read", "copy", "length_ratio", "repeats", "kept")] == [6, 1, 1, 2, 4]
    assert "c.tsv: 2 of 6 pairs are dropped: 1 over cleaning.max_ratio, 1 untranslated" in caplog.text
    assert cleaned(tmp_path, ["en", "de"], ["c.tsv"], cleaning={"drop_repeats": True})["kept"] == 2
    write_lines(tmp_path / "c.tsv", [*rows, *["Same\tSame"] * 3])
    with pytest.raises(UserError, match="would drop 5 of its 9 pairs"):
        cleaned(tmp_path, ["en", "de"], ["c.tsv"])


@pytest.fixture
def apart(tmp_path):
    """German and French have only ten English sentences in common."""
    project = Project.create(tmp_path, variants=["pos_shared"], decoding={"beam": 1})
    for lang, rows in (("de", slice(400)), ("fr", slice(390, 540))):
        path = tmp_path / f"data/synthetic/en-{lang}.tsv"
        lines = list(read_lines(path))
        for side, own in enumerate(("en", lang)):
            write_lines(
                tmp_path / f"en-{lang}.{own}", (line.split("\t")[side] for line in [*lines[rows][:3], *lines[560:]])
            )
        write_lines(path, lines[rows])
    return project


def test_each_pair_can_have_sets_of_its_own(apart, caplog):
    with pytest.raises(UserError, match="With `pairs: all`, each pair"):
        apart.run("corpus")
    tests = [{"name": "h", "held_out": 20, "pairs": "all"}, {"name": "f", "files": "{pair}.{lang}", "unseen_rows": 5}]
    project = apart.but(valid={"pairs": "all"}, tests=tests, evaluations=["bleu", "pos", "pos_probe", "retrieval"])
    project.run()
    sets = {path.name: list(read_lines(path)) for path in project.layout.root.glob("corpus/sets/*.en")}
    sizes = {"valid+en-de.en": 20, "valid+en-fr.en": 15, "h+en-de.en": 20, "h+en-fr.en": 15}
    assert {name: len(lines) for name, lines in sets.items()} == sizes | {"f+en-de.en": 5, "f+en-fr.en": 5}
    assert sets["f+en-fr.en"] == list(read_lines(apart.folder / "en-fr.en"))[3:8]

    model = load(project.layout.model("pos_shared", 1))
    trained = {"en-de", "de-en", "en-fr", "fr-en"}
    assert set(model.folder.directions) == set(model.folder.training["history"][0]["directions"]) == trained
    assert "de-fr is not trained" in caplog.text
    assert not set().union(*sets.values()) & set(list(read_lines(project.layout.sentences("en")))[35:])
    for task, wanted in (("translation", trained), ("retrieval", trained), ("pos", {"en", "de", "fr"})):
        assert {row["subject"] for row in project.metrics() if (row["task"], row["dataset"]) == (task, "h")} == wanted
    assert list(read_lines(project.layout.translation("pos_shared", 1, "h", "en-fr"))) == model.translate(
        sets["h+en-fr.en"], "en", "fr", beam=1
    )


def test_a_small_derived_pair_is_trained_if_it_is_asked_for(apart):
    own = {"held_out": 2, "pairs": ["en-de", "en-fr"]}
    project = apart.but(valid=own, tests=[{"name": "h", **own}], variants=["baseline"], directions=["de-fr", "en-de"])
    project.run("models")
    assert load(project.layout.model("baseline", 1)).folder.directions == ["de-fr", "en-de"]


@pytest.mark.parametrize(
    ("code", "short"),
    [("zho_Hans", "zh"), ("jpn_Jpan", "ja"), ("kor_Hang", "ko"), ("tha_Thai", "th"), ("arb_Arab", "ar")],
)
def test_scores_equal_the_sacrebleu_commands(pack, tmp_path, monkeypatch, code, short):
    """With two references. The second, and the translation, are the first less some of its characters."""
    english, reference = (list(read_lines(pack / f"flores/{own}.devtest"))[:40] for own in ("eng_Latn", code))
    written = {source: line[5:] + line[:2] for source, line in zip(english, reference, strict=True)}
    for name, lines in (("src", english), ("a", reference), ("b", [line[:-9] + line[:2] for line in reference])):
        write_lines(tmp_path / name, lines)
    files = {"en": "src", code: ["a", "b"]}
    corpora = [{"languages": ["en", code], "files": ["src", "a"]}]
    project = Project(
        tmp_path, languages=["en", code], corpora=corpora, valid={"files": files}, tests=[{"name": "t", "files": files}]
    )
    subject = Subject(translation=lambda line: written.get(line, "x"))
    subject.tokenized = subject.detokenized = lambda lines, lang: list(lines)
    monkeypatch.setattr(ModelStep, "subject", lambda *_: subject)
    monkeypatch.setattr(ModelStep, "subject_files", lambda *_: [])
    monkeypatch.setattr(ModelStep, "supervised", lambda *_: project.plan.directions)
    write_lines(project.layout.model("baseline", 1) / "model.json", ["{}"])
    for job in ("make_sets", "translate.*.en", f"translate.*.{code}", "score_bleu.*", "table.table02"):
        project.step(job.replace("*", "baseline.seed1.t"))

    hypotheses = shutil.copy(project.layout.translation("baseline", 1, "t", f"en-{code}"), tmp_path / "out")
    command = [
        sys.executable,
        "-m",
        "sacrebleu",
        "a",
        "b",
        "-i",
        hypotheses,
        "-l",
        f"en-{short}",
        "-m",
        "bleu",
        "chrf",
        "-w",
        "6",
    ]
    theirs = json.loads(subprocess.check_output(command, cwd=tmp_path))
    rows = json.loads(project.layout.scores("baseline", 1, "bleu.t").read_text())["rows"]
    ours = {row["metric"]: row["value"] for row in rows if row["subject"] == f"en-{code}"}
    assert [ours["bleu"], ours["chrf"]] == pytest.approx([own["score"] for own in theirs], abs=1e-5)
    assert 30 < ours["bleu"] < 100
    assert theirs[0]["signature"].replace("|", ", ") in project.layout.table("table02", "md").read_text()
