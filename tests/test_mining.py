import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from project import interlingua

from interlingua import load
from interlingua.applications import search
from interlingua.applications.mining import Match, mine, mutual_best, rescored
from interlingua.applications.vectors import unit
from interlingua.config import Direction
from interlingua.corpus.bucc import Collections, read_bucc
from interlingua.errors import UserError
from interlingua.evaluations.mining import MiningSettings
from interlingua.evaluations.mining.extraction import balanced, best_threshold, classify
from interlingua.evaluations.mining.sets import _closed, _hide_pairs, _split
from interlingua.files import read_lines, write_lines


@given(st.integers(1, 700), st.integers(1, 700), st.integers(1, 5))
def test_the_search_is_exact(rows, columns, k):
    first, second = (np.random.default_rng(n).normal(size=(n, 6)).astype("f") for n in (rows, columns + 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(search.TILE, "cpu", 256)
        found = search.nearest(first, second, k)
    for own, products in zip(found, (first @ second.T, second @ first.T), strict=True):
        np.testing.assert_allclose(own.similarities, -np.sort(-products)[:, :k], atol=1e-5)
        np.testing.assert_allclose(np.take_along_axis(products, own.indices, 1), own.similarities, atol=1e-5)


def test_scores_are_ratio_margins_and_no_row_is_used_twice():
    rng = np.random.default_rng(0)
    first = unit(rng.normal(size=(60, 16)))
    second = unit(np.concatenate([rng.normal(size=(30, 16)), first[:20] + 0.02 * rng.normal(size=(20, 16))]))
    cosines = unit(first - first.mean(0)) @ unit(second - second.mean(0)).T
    usual = (np.sort(cosines)[:, -4:].mean(1)[:, None] + np.sort(cosines.T)[:, -4:].mean(1)) / 2
    scores, rows, columns = map(np.array, zip(*mine(first, second).matches, strict=True))
    np.testing.assert_allclose(scores, (cosines / usual)[rows, columns], rtol=1e-5)
    assert len(set(rows)) == len(set(columns)) == len(scores)
    planted = {(row, row + 30) for row in range(20)}
    assert set(zip(rows[:20], columns[:20], strict=True)) == planted <= mutual_best(first, second)


@pytest.mark.parametrize("size", [30, 300, 3000])
def test_the_default_threshold_lets_few_unrelated_rows_through(size):
    first, second = 5 + np.random.default_rng(size).normal(size=(2, size, 32))
    matches, threshold = mine(first, second)
    assert sum(match.score >= threshold for match in matches) < 0.1 * size


@pytest.mark.parametrize("width", [24, 64])
@pytest.mark.parametrize("pairs", [50, 1000])
def test_the_default_threshold_follows_the_model_and_the_share_of_pairs(width, pairs):
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 1000, width))
    second[:pairs] = first[:pairs] + 0.2 * second[:pairs]
    matches, threshold = mine(first, second)
    right = [own.first == own.second < pairs for own in matches if own.score >= threshold]
    assert sum(right) >= max(0.95 * pairs, 0.7 * len(right))


def test_the_decoders_reorder_the_pairs_and_as_many_pass_as_before(monkeypatch):
    monkeypatch.setattr("interlingua.applications.mining.FEWEST_RESCORED", 4)
    monkeypatch.setattr("interlingua.applications.mining.RESCORED_FOR_EACH_PASSING", 1)
    matches = [Match(score, row, row) for row, score in enumerate([1.4, 1.3, 1.25, 1.1, 1.0])]
    odds = {"a": -6, "b": -2, "c": -1, "d": -3}
    found = rescored(matches, 1.2, ["abcde"] * 2, lambda first, _: np.array([odds[text] for text in first]))
    assert [own.first for own in found] == [2, 1, 0, 3, 4]
    assert [own.score for own in found] == pytest.approx([1.4, 1.39, 1.25, 1.13, 0.85])


def test_a_pairs_log_probability_is_the_mean_of_both_searches_scores(model_folder):
    model = load(model_folder, threads=1)
    english = ["The cook calls the nurse.", "The baker brings a book to the school."]
    found = [own[0] for own in model.translate_nbest(english, "en", "de", 1)]
    german = [own.text for own in found]
    both = model.log_probabilities(english, german, ("en", "de"))
    assert (both > model.log_probabilities(english, german[::-1], ("en", "de")) + 1).all()
    alone = {}
    for direction in ("en-de", "de-en", "en-fr"):
        model.folder.directions = [Direction(direction)]
        alone[direction] = model.log_probabilities(english, german, ("en", "de"))
    assert alone["en-de"] == pytest.approx([own.score for own in found], abs=1e-4)
    assert both == pytest.approx((alone["en-de"] + alone["de-en"]) / 2, abs=1e-6)
    assert not alone["en-fr"].any()


def test_without_rescoring_a_score_is_the_margin(model_folder, prepared):
    model = load(model_folder, threads=1)
    texts = [list(dict.fromkeys(read_lines(prepared.layout.references("synthetic", lang)))) for lang in ("de", "en")]
    margins = mine(model.embed(texts[0], "de"), model.embed(texts[1], "en")).matches
    assert model.mine(*texts, ("de", "en"), threshold=0, rescore=False) == margins
    corrected = model.mine(*texts, ("de", "en"), threshold=0)
    assert corrected != margins
    assert {own[1:] for own in corrected} == {own[1:] for own in margins}


def test_three_against_two_with_a_duplicate(model_folder):
    model = load(model_folder, threads=1)
    english = ["The cook calls the nurse.", "", "The baker brings a book to the school.", "The cook calls the nurse. "]
    german = ["Der Bäcker bringt ein Buch zur Schule.", "Der Koch ruft den Pfleger."]
    assert sorted(match[1:] for match in model.mine(english, german, ("en", "de"))) == [(0, 1), (2, 0)]
    assert model.mine([], german, ("en", "de")) == []


def test_the_commands(model_folder, prepared, tmp_path):
    german, english = (list(read_lines(prepared.layout.references("synthetic", lang))) for lang in ("de", "en"))
    write_lines(tmp_path / "de", ["", *german])
    write_lines(tmp_path / "en", (line.replace(" ", "\t", 1) for line in english[::-1]))
    printed = interlingua("mine", model_folder, "--langs", "DE", "en", tmp_path / "de", tmp_path / "en").stdout
    rows = [line.split("\t") for line in printed.decode().splitlines()]
    assert all(row[3:] == [german[int(row[1]) - 2], english[-int(row[2])]] for row in rows)
    assert sum(german.index(row[3]) == english.index(row[4]) for row in rows) > max(10, 0.8 * len(rows))

    text = f"\ufeff{german[0]}\t{english[0]}\t4.0\r\n\r\n{german[0]}\t{english[1]}"
    printed = interlingua("similarity", model_folder, "--langs", "de", "en", stdin=text.encode()).stdout.decode()
    same, other = load(model_folder).similarity([german[0]] * 2, english[:2], ("de", "en"))
    assert printed == f"{same:.4f}\n\n{other:.4f}\n"
    assert same > other


def test_a_set_from_reserved_rows_has_only_the_gold_pairs():
    rows = [{"en": f"en {n}", **({"de": f"de {n}"} if n % 3 else {})} for n in range(300)]
    settings = MiningSettings(name="x", pairs=[], prefix=None, gold=10, sentences=100)
    dev, test = _hide_pairs(rows, ["de", "en"], settings)
    assert [list(map(len, part)) for part in (dev, test)] == [[50, 50, 5], [100, 100, 10]]
    numbers = [[{text[3:] for text in side.values()} for side in part[:2]] for part in (dev, test)]
    assert numbers[1][0] & numbers[1][1] == {test.first[left][3:] for left, _ in test.gold}
    assert set.union(*numbers[0]).isdisjoint(set.union(*numbers[1]))
    with pytest.raises(UserError, match="raise `reserve`"):
        _hide_pairs(rows[:150], ["de", "en"], settings)


def test_bucc_is_split_without_loss(pack):
    whole = read_bucc([pack / f"bucc/zh-en.sample.{suffix}" for suffix in ("zh", "en", "gold")])
    assert list(map(len, whole)) == [8624, 13589, 257]
    dev, test = _split(whole)
    assert Collections(dev.first | test.first, dev.second | test.second, sorted(dev.gold + test.gold)) == whole
    assert len(dev.first) + len(test.first) == len(whole.first)


def test_the_threshold_has_the_best_f1():
    assert best_threshold(np.array([1.0, 5, 4, 3, 2]), np.array([0, 1, 0, 1, 0], bool), 3) == 2.5


def test_spelling_helps_classifiers_where_vectors_say_nothing():
    rng = np.random.default_rng(0)
    dev, test = (
        balanced([(f"Paris {n}", f"París {n}") for n in rng.integers(10**6, size=50)], *rng.normal(size=(2, 50, 8)))
        for _ in range(2)
    )
    assert dev.labels.mean() == 0.5
    accuracy = {method: (verdicts == test.labels).mean() for method, verdicts in classify(dev, test.features, 1)}
    assert accuracy["ensemble"] < 0.7 < 0.95 < accuracy["ensemble+features"]


def test_the_closed_set_holds_no_translation_but_its_pairs(tmp_path):
    def row(name):
        return f"Das ist der lange Satz mit dem Namen {name}.", f"This is the long sentence with the name {name}."

    texts = {name: [row(f"{name}{n}") for n in range(30)] for name in "abc"}
    texts["b"] += [row("c3"), row("a5"), ("Danke.", "Thank you.")]  # c3's German, beside its English on the other side
    texts["c"] += [("Vielen Dank.", "Thanks.")]
    for name, rows in texts.items():
        for lang, lines in zip(("de", "en"), zip(*rows, strict=True), strict=True):
            write_lines(tmp_path / f"{name}.{lang}", lines)
    files = [tmp_path / f"{name}.{lang}" for name in "abc" for lang in ("de", "en")]
    settings = MiningSettings(name="n", pairs=[], prefix=None, gold=9, sentences=300)
    first, second, gold = _closed(files, ["de", "en"], settings)
    translations = {(a, b) for a in first for b in second if first[a].split()[-1] == second[b].split()[-1]}
    assert translations == set(gold)
    assert (len(gold), len(first), len(second)) == (12, 12 + 30, 12 + 29)
