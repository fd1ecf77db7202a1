import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from project import interlingua

from interlingua import load
from interlingua.applications.candidates import Query, candidates
from interlingua.applications.contexts import context_units
from interlingua.applications.fitting import _negatives, split_terms
from interlingua.applications.learners import LEARNERS, fit_learner, score
from interlingua.applications.solr import or_query, query_terms
from interlingua.applications.words import Space, Units
from interlingua.config import Direction
from interlingua.errors import UserError
from interlingua.evaluations.expansion import reranker_file
from interlingua.scores import read_scores


@pytest.fixture(scope="module")
def model(model_folder):
    return load(model_folder, threads=1)


@pytest.fixture(scope="module")
def fitted(prepared, model_folder, tmp_path_factory):
    project = prepared.copy(tmp_path_factory.mktemp("reranker"))
    project.layout.model("baseline", 1).parent.mkdir(parents=True)
    project.layout.model("baseline", 1).symlink_to(model_folder)
    project.step("fit_reranker.baseline.seed1")
    project.step("score_expansion.baseline.seed1")
    return project.layout


@pytest.mark.parametrize(
    ("query", "terms"),
    [
        ("+(Kopfschmerzen)", ["Kopfschmerzen"]),
        ('+(title:Kopf^2.5 text:"dolor  de cabeza"~3)~1', ["Kopf", "dolor de cabeza"]),
        ("(+DisjunctionMaxQuery((text:a | title:b)))/no_coord", ["a", "b"]),
        ("a AND NOT b -c !d -(e title:f) -text:g h-i", ["a", "h-i"]),
        (r"c++ 12:30 a\:b year:[1 TO 2] *:* ) ?", ["c++", "12:30", "a:b"]),
    ],
)
def test_a_querys_terms(query, terms):
    assert query_terms(query) == terms


@given(st.lists(st.text('a\\"():+-*&| OR').map(lambda text: " ".join(f"x{text}".split())), unique=True))
def test_terms_stay_text_in_an_or_query(terms):
    assert query_terms(or_query(terms)) == terms


def test_a_term_is_split_into_known_parts():
    units = Units(["Kopf", "Schmerzen", "Alltag", "her", "ung"], 4, np.eye(5))
    assert [units.split(term) for term in ("kopf", "Kopfschmerzen", "Alltagskopf", "Barcelona", "2019")] == [
        [0],
        [0, 1],
        [2, 0],
        [],
        [],
    ]


def test_four_languages_give_the_slides_22_features():
    units = Units(["cat", "chat", "Katze"], 3, np.eye(3, dtype="f"))
    chosen, features = candidates(Space(dict.fromkeys(("en", "de", "es", "fr"), units)), None, Query("en", "fr", 0))
    assert (chosen[0], features.shape) == (0, (3, 22))
    assert features[0, :15].tolist() == pytest.approx([0, 0, 0, 1, 0, 0, 3, 3, 1, 0, 1, 1, 0, 0, 1])


def test_a_context_vector_is_the_centred_mean_of_a_words_sentences(monkeypatch):
    monkeypatch.setattr("interlingua.applications.contexts.ENOUGH_SENTENCES", 2)
    vectors = {"A cat": [2, 0, 0], "cat dog": [0, 1, 0], "dog": [0, 0, 1]}
    sentences = [(text, text) for text in ("A cat", "nothing known", "cat dog", "cat", "dog")]
    units = Units(["cat", "dog", "bird"], 3, np.eye(3, dtype="f"))
    found = context_units(units, sentences, lambda texts: np.array([vectors[text] for text in texts], "f"))
    np.testing.assert_allclose(found.vectors * 6**0.5, [[1, 1, -2], [-2, 1, 1], [0, 0, 0]], atol=1e-5)


def test_a_word_that_only_its_contexts_point_to_is_a_candidate():
    words = [f"{letter}{letter}" for letter in "abcdef"]
    alone = Space(dict.fromkeys(("en", "de"), Units(words, 6, np.eye(6, dtype="f"))))
    contexts = Space({"en": alone.units["en"], "de": Units(words, 6, np.eye(6, dtype="f")[::-1].copy())})
    chosen, features = candidates(alone, contexts, Query("en", "de", 0), count=1)
    assert chosen.tolist() == [0, 5]
    assert features[1, -7:].tolist() == pytest.approx([1, 0, 0, 0, np.log(6), np.log(6), 1])


@pytest.mark.parametrize("name", LEARNERS)
def test_stored_arrays_score_as_scikit_learn_does(name):
    features = np.random.default_rng(0).normal(size=(200, 5)).astype("f")
    arrays, estimator = fit_learner(name, features, features[:, 0] * features[:, 1] + features[:, 2] > 0, 1)
    theirs = (
        np.log(np.divide(*estimator.predict_proba(features).T[::-1]))
        if name == "mlp"
        else estimator.decision_function(features)
    )
    assert np.ptp(score(name, arrays, features) - theirs) < 1e-2


def test_the_map_and_the_learners_share_no_entry():
    lexicons = {"de-en": {f"d{n}": [f"e{n}"] for n in range(200)}, "en-de": {f"e{n}": [f"d{n}"] for n in range(200)}}
    folds = {
        fold: {term.text[1:] for term in terms}
        for fold, terms in split_terms({Direction(key): own for key, own in lexicons.items()}).items()
    }
    assert all(folds.values())
    assert folds["map"].isdisjoint(folds["learn"] | folds["choose"])


def test_the_slides_negative_is_a_neighbour_in_rank():
    rng = random.Random(0)
    assert _negatives(0, [1, 2, 3], 0, rng) == [1]
    drawn = [_negatives(2, [0, 1, 3, 4], 0, rng)[0] for _ in range(600)]
    assert (set(drawn), drawn.count(1)) == ({1, 3}, pytest.approx(500, abs=30))


def test_neighbours_need_no_lexicon_and_the_unknown_is_copied(model):
    found = model.expand("+(Buch Lampe) Xyzzy", "de", top=5)
    assert {("en", "book"), ("fr", "lampe"), ("cp", "Xyzzy")} <= set(found)
    assert [lang for lang, _ in model.expand("Buch?", "de")] == ["en", "fr"]
    assert [lang for lang, _ in model.expand("Buchlampe", "de")][-1] == "cp"
    assert model.expand(" ", "de") == []
    assert model.expand("Teachar", "de")[0] == ("en", "teacher")


def test_the_lexicon_comes_first_whole_and_then_word_by_word(model, tmp_path):
    (tmp_path / "en.txt").write_text("rotes buch\tred tome\nlampe lantern\n")
    english = [
        [str(term) for term in model.expand(query, "de", lexicons={"EN": tmp_path / "en.txt"}) if term.lang == "en"]
        for query in ("rotes Buch", '"rotes Buch" Lampe', '"Lampe, Xyzzy"')
    ]
    assert english == [['en::"red tome"'], ['en::"red tome"', "en::lantern"], ["en::lantern"]]


def test_the_command_with_a_reranker(model, model_folder, fitted, tmp_path):
    reranker = reranker_file(fitted, "baseline", 1)
    command = ["expand", model_folder, "--lang", "de", "--reranker", reranker]
    expected = model.expand("Buch", "de", top=2, reranker=reranker)
    assert (
        interlingua(*command, "--top", 2, "Buch", "--map", tmp_path / "map.png").stdout.decode()
        == " ".join(map(str, expected)) + "\n"
    )
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    assert interlingua(*command, "--solr", stdin=b'\nx\\"y\n').stdout == b'\n"x\\"y"\n'


def test_the_scores(fitted):
    rows = read_scores(fitted.scores("baseline", 1, "expansion")).rows
    values = {(row.method, row.metric): row.value for row in rows if row.subject == "de-en"}
    assert values["copy", "p5"] == 0 < values["", "p1"] <= values["", "p5"] <= values["", "coverage"]
    assert {"edit", "cosine", "csls", *LEARNERS} < {method for method, _ in values}


def test_a_damaged_or_foreign_reranker_is_refused(model, fitted, project, tmp_path):
    (tmp_path / "cut").write_bytes(reranker_file(fitted, "baseline", 1).read_bytes()[:-9])
    with pytest.raises(UserError, match="cut is no reranker"):
        model.expand("Buch", "de", reranker=tmp_path / "cut")
    with pytest.raises(UserError, match="fitted for another model"):
        load(project.train()).expand("Buch", "de", reranker=reranker_file(fitted, "baseline", 1))
