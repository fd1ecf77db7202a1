import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from project import Project

from interlingua.corpus.grammar import LANGUAGES, Meaning, say
from interlingua.corpus.pivot import pivot_join
from interlingua.corpus.seen import overlap_key
from interlingua.corpus.treebank import surface_text
from interlingua.errors import UserError
from interlingua.files import read_lines, write_lines

pivots = st.lists(st.integers(0, 6), max_size=30)


@given(pivots, pivots)
def test_a_join_pairs_equal_pivots_and_multiplies_nothing(first, second):
    joined = pivot_join(*(np.array([side, range(len(side))], dtype=np.int32).T for side in (first, second)))
    assert all(first[a] == second[b] for a, b in joined)
    assert len(joined) == (Counter(first) & Counter(second)).total() == len(set(joined[:, 0])) == len(set(joined[:, 1]))


def bitext(project, pair):
    sides = [list(read_lines(project.layout.sentences(lang))) for lang in pair.split("-")]
    return [(sides[0][a], sides[1][b]) for a, b in np.load(project.layout.pairs)[pair]]


def test_cleaning_counts_what_it_drops_and_derives_the_missing_pair(tmp_path):
    german = [
        "Hello\tHallo",
        "\tleer",
        "one\tein viel zu langer Satz",
        f"{'w ' * 101}\t{'v ' * 101}",
        "GO!\tLos",
        "x\tgeh.",
        "Hello\tHallo",
    ]
    write_lines(tmp_path / "de.tsv", german)
    write_lines(tmp_path / "fr.tsv", ["Hello\tBonjour", "Bye\tSalut"])
    for lang, line in (("en", "Go."), ("de", "Geh!"), ("fr", "Va !")):
        write_lines(tmp_path / f"set.{lang}", [line])
    corpora = [{"languages": ["en", lang], "files": [f"{lang}.tsv"]} for lang in ("de", "fr")]
    project = Project(
        tmp_path, corpora=corpora, valid={"files": "set.{lang}"}, tests=[{"name": "t", "files": "set.{lang}"}]
    )
    project = project.but(cleaning={"max_dropped": 1})
    project.step("make_sets")
    project.step("clean")
    counts = json.loads(project.layout.cleaning.read_text())[0]
    assert [counts[key] for key in ("read", "blank", "too_long", "length_ratio", "overlap", "kept")] == [
        7,
        1,
        1,
        1,
        2,
        2,
    ]
    assert bitext(project, "de-fr") == [("Hallo", "Bonjour")]
    assert list(read_lines(project.layout.sentences("en"))) == ["Go.", "Hello", "Bye"]

    with pytest.raises(UserError, match=r"fr\.tsv has 2 lines, not the 3"):
        project.but(rows={"fr.tsv": 3}).step("clean")


def test_held_out_sentences_are_in_no_bitext(project):
    project = project.but(reserve=50).prepare()
    held = {
        name: {
            (lang, overlap_key(line))
            for lang in project.plan.languages
            for line in read_lines(project.layout.references(name, lang))
        }
        for name in ("valid", "synthetic")
    }
    reserved = {
        (lang, overlap_key(text)) for _, lang, text in (line.split("\t") for line in read_lines(project.layout.reserve))
    }
    trained = {
        (lang, overlap_key(text))
        for pair in ("de-en", "de-fr", "en-fr")
        for row in bitext(project, pair)
        for lang, text in zip(pair.split("-"), row, strict=True)
    }
    groups = [held["valid"], held["synthetic"], reserved, trained]
    assert list(map(len, groups[:3])) == [60, 90, 150]
    assert len(set().union(*groups)) == sum(map(len, groups))


def test_too_small_a_corpus_to_hold_rows_out(project):
    with pytest.raises(UserError, match="valid: cannot hold out 5,000 rows"):
        project.but(valid={"held_out": 5000}).step("make_sets")


def test_the_grammar_agrees_declines_and_contracts():
    meaning = Meaning(
        subject=11, verb=0, object=1, personal=False, quality=0, owner=0, place=0, state=0, gender="female"
    )
    assert [surface_text(say(meaning, lang)) for lang in LANGUAGES] == [
        "The engineer brings the red table of the doctor to the market because she is happy.",
        "Die Ingenieurin bringt den roten Tisch des Arztes zum Markt, weil sie glücklich ist.",
        "La ingeniera trae la mesa roja del médico al mercado porque ella está contenta.",
        "L'ingénieure apporte la table rouge du docteur au marché parce qu'elle est heureuse.",
    ]
