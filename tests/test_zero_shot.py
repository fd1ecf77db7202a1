"""Marks, means, pivot scores and off-target rates, of made-up models whose right scores are known."""

import gzip
from itertools import permutations

import numpy as np
import pytest
from project import Project
from sacrebleu import corpus_bleu
from sacremoses import MosesPunctNormalizer, MosesTokenizer
from test_scores import Subject

from interlingua.config import Direction
from interlingua.errors import UserError
from interlingua.evaluations.base import ModelStep
from interlingua.evaluations.bleu.measure import Scorer
from interlingua.evaluations.bleu.off_target import Identifier
from interlingua.evaluations.bleu.translation import Pivots
from interlingua.files import read_lines, write_json, write_lines
from interlingua.model.folder import model_files
from interlingua.release1.scores import marks
from interlingua.report.formats import Number, Table, to_csv
from interlingua.report.latex import to_latex
from interlingua.report.results import Results
from interlingua.report.tables import build
from interlingua.scores import Score, Scores, read_scores, write_scores
from interlingua.text.moses import Moses
from interlingua.workflow.ledger import Ledger

CENTRIC = ["en-de", "de-en", "en-fr", "fr-en"]
# Five tokens in each line. The last German reference is in English.
TEXTS = {
    "en": [
        "the children are playing outside",
        "we would like some water",
        "this house is very old",
        "she has read the book",
    ],
    "de": [
        "die Kinder spielen heute draußen",
        "wir möchten gern etwas Wasser",
        "dieses Haus ist sehr alt",
        "she finished reading the book",
    ],
    "fr": [
        "les enfants jouent toujours dehors",
        "nous voudrions boire de l'eau",
        "cette maison est très vieille",
        "elle a lu le livre",
    ],
}


class Centric(Subject):
    """Right to and from English. Between the others it gets only the first line right, and copies the rest."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def translate_both(self, lines, source, target, **options):
        self.calls.append(f"{source}-{target}")
        rows = [TEXTS[source].index(line) for line in lines]
        written = [TEXTS[target if "en" in (source, target) or not row else source][row] for row in rows]
        return written, written


@pytest.fixture
def scored(tmp_path, monkeypatch):
    """Translates and scores. The plan has all six directions, but the model has learnt only four."""
    subject = Centric()
    monkeypatch.setattr(ModelStep, "subject", lambda *_: subject)
    monkeypatch.setattr(ModelStep, "supervised", lambda *_: list(map(Direction, CENTRIC)))

    def run(test, dataset="t", **overrides):
        project = Project(tmp_path, variants=["baseline"], tests=[{"name": "t", **test}], **overrides)
        for path in model_files(project.layout.model("baseline", 1)):
            write_json(path, {})
        for part in project.plan.parts[dataset]:
            for lang in part.languages:
                write_lines(project.layout.references(part.name, lang), TEXTS[lang])
        for lang in TEXTS:
            project.step(f"translate.baseline.seed1.{dataset}.{lang}")
        project.step(f"score_bleu.baseline.seed1.{dataset}")
        rows = read_scores(project.layout.scores("baseline", 1, f"bleu.{dataset}")).rows
        return project, {(row.subject, row.metric, row.method): row for row in rows}, subject.calls

    return run


def table(project, name):
    item = project.experiment.graph.steps[f"table.{name}"].item
    return build(Results(project.layout, item.selection(project.plan.config.seeds)), item)


def test_a_zero_shot_direction_gets_its_pivot_score_and_off_target_rate(scored):
    project, rows, calls = scored({})
    assert {key[0] for key, row in rows.items() if row.supervision == "zero-shot"} == {"de-fr", "fr-de"}
    assert {key[0] for key, row in rows.items() if row.supervision == "supervised"} == set(CENTRIC)
    assert {key[0] for key in rows if key[2] or "off_target" in key[1]} == {"de-fr", "fr-de"}
    # Each direction once, and a second leg for each zero-shot one.
    assert sorted(calls) == sorted([*CENTRIC, "de-fr", "fr-de", "en-fr", "en-de"])
    folder = project.layout.translation("baseline", 1, "t", "de-fr").parent / "pivot"
    assert {path.name: list(read_lines(path)) for path in folder.iterdir()} == {
        "de-fr.txt": TEXTS["fr"],
        "fr-de.txt": TEXTS["de"],
    }
    # One line in four is right, and so is a quarter of the n-grams of each order.
    assert [row[:4] + row[5:] for row in table(project, "zero_shot_t").texts] == [
        ["baseline", "de-fr", "25.00†", "100.00†", "100.00†", "en"],
        ["baseline", "fr-de", "25.00†", "100.00†", "100.00†", "en"],
        ["baseline", "Mean of 2 zero-shot", "25.00†", "100.00†", "100.00†", "–"],
    ]
    assert [row[1:] for row in table(project, "off_target_t").texts] == [
        ["de-fr", "0.750†", "0.000†"],
        ["fr-de", "0.750†", "0.250†"],
        ["Mean of 2 zero-shot", "0.750†", "0.125†"],
    ]
    assert table(project, "matrix_t_baseline").texts == [
        ["en", "–", "100.00", "100.00"],
        ["de", "100.00", "–", "25.00†"],
        ["fr", "100.00", "25.00†", "–"],
    ]
    assert [row[:3] for row in table(project.but(evaluations=["bleu"]), "comparison").texts[:2]] == [
        ["BLEU, t, mean of 4 supervised", "baseline", "100.00"],
        ["BLEU, t, mean of 2 zero-shot", "baseline", "25.00†"],
    ]


def test_a_pair_whose_sentences_lack_the_pivot_gets_a_first_leg_of_its_own(scored):
    _, rows, calls = scored({"pairs": ["en-de", "de-fr"]})
    assert sorted(calls) == sorted(["en-de", "de-en", "de-fr", "fr-de", "de-en", "en-fr", "fr-en", "en-de"])
    assert [rows[own, "bleu", "pivot"].value for own in ("de-fr", "fr-de")] == pytest.approx([100, 100])


@pytest.mark.parametrize(("choice", "tested"), [("none", []), (["deu-fr"], ["de-fr"]), ("all", ["de-fr", "fr-de"])])
def test_the_user_chooses_the_untrained_directions(scored, choice, tested):
    _, rows, _ = scored({}, directions=CENTRIC, bleu={"zero_shot": choice})
    assert {key[0] for key in rows} == {*CENTRIC, *tested}


def test_the_validation_set_is_scored_on_request(scored):
    project, rows, _ = scored({}, "valid", directions=CENTRIC, bleu={"zero_shot": "none"})
    assert rows["de-fr", "bleu", ""].value == pytest.approx(25)
    assert not [name for name in project.but(evaluations=["bleu"]).run(dry=True) if ".valid" in name]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("de-fr", r"write all, none, or a list of directions such as \[de-fr, fr-de\], not 'de-fr'"),
        (["defr"], "'defr' is no direction"),
        (["de-it"], "de-it must join two of the languages"),
        (["en-de"], "en-de is trained"),
        (["fr-de"], "fr-de cannot be tested; it needs a model that reads fr"),
    ],
)
def test_a_wrong_choice_is_named(tmp_path, choice, message):
    with pytest.raises(UserError, match=f"^bleu.zero_shot: {message}"):
        Project(tmp_path, directions=CENTRIC[:3], bleu={"zero_shot": choice}).run(dry=True)


def test_the_pivot_has_both_legs_supervised():
    trained = list(map(Direction, ["de-en", "en-fr", "de-es", "es-fr", "es-it", "it-es"]))
    assert [Pivots(trained, "en").of(Direction(own)) for own in ("de-fr", "de-it", "fr-de", "de-es")] == [
        "en",
        "es",
        None,
        None,
    ]
    assert Pivots(trained, "it").of(Direction("de-fr")) == "es"


def test_a_language_that_cannot_be_identified_gets_no_rate():
    identifier = Identifier(["eng_Latn", "nb", "informal", "pt", "pt_BR"])
    why = {
        own: identifier.why_not(Direction(own))
        for own in ("eng_Latn-nb", "pt-nb", "informal-nb", "nb-informal", "nb-pt")
    }
    assert why["eng_Latn-nb"] is why["pt-nb"] is None
    assert "does not know informal" in why["informal-nb"] == why["nb-informal"]
    assert "cannot tell pt from pt_BR" in why["nb-pt"]
    lines = ["This house is very old.", "", "Dette huset er veldig gammelt."]
    assert identifier.off_target(lines, "eng_Latn").tolist() == [False, True, True]


@pytest.fixture
def ablation(tmp_path):
    """Three variants: English-centric, with de-fr too, and without French."""
    trained = {"baseline": CENTRIC, "aligned": [*CENTRIC, "de-fr"], "pos_shared": CENTRIC[:2]}
    definitions = {variant: {"data": {"directions": own}} for variant, own in trained.items()}
    values = {
        "baseline": {"en-de": 30, "de-en": 40, "en-fr": 50, "fr-en": 60, "de-fr": 2, "fr-de": 4},
        "aligned": {"en-de": 31, "de-en": 43, "en-fr": 50, "fr-en": 58, "de-fr": 22, "fr-de": 9},
        "pos_shared": {"en-de": 20, "de-en": 30},
    }
    project = Project(
        tmp_path, variants=list(trained), definitions=definitions, tests=[{"name": "t"}], evaluations=["bleu"]
    )
    for variant, own in values.items():
        rows = [Score("translation", "t", direction, "bleu", value) for direction, value in own.items()]
        details = {
            "resamples": {"bleu": {direction: [value * 0.5, value * 1.5] * 50 for direction, value in own.items()}},
            "signatures_by_target": {},
        }
        write_scores(project.layout.scores(variant, 1, "bleu.t"), Scores(rows, details, "a").marked(trained[variant]))
    return project


def test_means_side_by_side_cover_the_same_directions(ablation):
    assert table(ablation, "translation_t").texts[6:] == [
        ["Mean of 2 supervised", "35.00", "37.00", "25.00"],
        ["Mean of 2 supervised, without pos_shared", "55.00", "54.00", "–"],
        ["Mean of 1 zero-shot, without pos_shared", "4.00†", "9.00†", "–"],
        ["Mean of 1 zero-shot for baseline, without pos_shared", "2.00†", "22.00", "–"],
    ]
    assert [row[:2] for row in table(ablation, "table02").texts[6:]] == [
        ["Mean of 4 supervised", "45.00"],
        ["Mean of 2 zero-shot", "3.00†"],
    ]


def test_so_do_the_comparisons_differences_and_intervals(ablation):
    rows = {(row[0].removeprefix("BLEU, t, mean of "), row[1]): row[2:6] for row in table(ablation, "comparison").texts}
    assert rows["2 supervised", "pos_shared"] == ["25.00", "[12.50, 37.50]", "-10.00", "[-15.00, -5.00]"]
    assert rows["1 zero-shot, without pos_shared", "aligned"] == ["9.00†", "[4.50, 13.50]", "5.00", "[2.50, 7.50]"]
    assert len(rows) == 3 + 2 + 2 + 2
    by_direction = {(row[0], row[1]): (row[2], row[-1]) for row in table(ablation, "significance_t").texts}
    assert by_direction["aligned", "de-fr"] == ("20.00", "supervised against zero-shot")
    assert by_direction["pos_shared", "en-fr"][0] == "–"


def test_a_direction_scored_on_other_lines_has_no_difference(ablation):
    path = ablation.layout.scores("aligned", 1, "bleu.t")
    scores = read_scores(path)
    write_scores(path, scores._replace(details=scores.details | {"scored_on": {"fr-de": "other lines"}}))
    differences = [row[4] for row in table(ablation, "comparison").texts if row[1] == "aligned"]
    assert differences == ["2.00", "-1.00", "–", "20.00"]


def test_variants_with_other_languages_are_scored_on_the_same_test_data(ablation):
    few, every = (ablation.experiment.graph.steps[f"score_bleu.{own}.seed1.t"] for own in ("pos_shared", "baseline"))
    assert (len(few.directions), len(every.directions)) == (2, 6)
    assert few.test_data(ablation.layout) == every.test_data(ablation.layout)


def test_scores_of_release_1_are_marked_from_the_config(tmp_path):
    project = Project(
        tmp_path, variants=["baseline"], directions=CENTRIC, tests=[{"name": "t"}], evaluations=["retrieval"]
    )
    experiment = project.experiment
    rows = [
        Score("retrieval", "t", f"{a}-{b}", "error", 0.1 if "en" in (a, b) else 0.7) for a, b in permutations(TEXTS, 2)
    ]
    write_scores(project.layout.scores("baseline", 1, "retrieval.t"), Scores(rows, {}))
    item = experiment.graph.steps["table.retrieval_t"].item
    results = Results(project.layout, item.selection([1]), marks=marks(experiment, Ledger(experiment.graph)))
    assert build(results, item).texts[6:] == [["Mean of 4 supervised", "0.100"], ["Mean of 2 zero-shot", "0.700†"]]


def test_a_mark_leaves_a_number_a_number(compile_latex):
    marked = Table("t", ["Direction", "BLEU"], [["a", Number(1, 1)], ["b", Number(2, 1, 0.5, True)], ["c", None]])
    assert to_csv(marked).splitlines() == [
        "Direction,BLEU,BLEU sd,BLEU zero-shot",
        "a,1.0,–,no",
        "b,2.0,0.5,yes",
        "c,–,–,–",
    ]
    assert r"2.0 $\pm$ 0.5$^\dagger$" in to_latex(marked, "t")
    assert compile_latex(to_latex(marked, "t"))


def test_stored_resamples_keep_every_digit(tmp_path):
    resamples = {"rounded": [29.123, 0.00001, 100.0], "not": [1 / 3, float("nan")]}
    write_scores(tmp_path / "s", Scores([], {"resamples": {"m": resamples}}))
    for subject, values in resamples.items():
        np.testing.assert_array_equal(read_scores(tmp_path / "s").resamples("m", subject), values)


def test_lowercased_bleu_is_multi30ks(pack):
    """Its recipe is lower case, then Moses's normaliser, then Moses's tokeniser with its defaults."""
    references = gzip.decompress((pack / "multi30k/test_2016_flickr.de.gz").read_bytes()).decode().splitlines()
    hypotheses = [
        " ".join(w.upper() if n % 3 else w for n, w in enumerate(line.split()) if n != 4) for line in references
    ]
    normaliser, tokenizer, ours = MosesPunctNormalizer("de"), MosesTokenizer("de"), Moses("de")
    first, second = (
        [tokenizer.tokenize(normaliser.normalize(line.lower()), return_str=True) for line in own]
        for own in (hypotheses, references)
    )
    scorer = Scorer(references, list(map(ours.tokenize, references)))
    scores, _ = scorer(hypotheses, list(map(ours.tokenize, hypotheses)), "")
    theirs = corpus_bleu(first, [second], tokenize="none", force=True).score
    assert scores["bleu_tokenized"] < 50 < scores["bleu_lowercased"] == pytest.approx(theirs, abs=0.01)
