import unicodedata
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacremoses import MosesPunctNormalizer, MosesTokenizer

from interlingua.corpus.treebank import Token
from interlingua.files import read_lines, squeeze
from interlingua.symbols import EOS, NO_TAG, UNK
from interlingua.text.arrays import spread_tags
from interlingua.text.moses import Moses
from interlingua.text.pipeline import MosesPipeline
from interlingua.text.subwords import Subwords
from interlingua.text.train_tagger import retokenize
from interlingua.text.truecase import detruecase, learn_truecaser

texts = st.text(st.characters(exclude_categories=["Cs", "Cn"]), max_size=40) | st.text(
    "aB .!?'\"-@▁<>/&;|\u00a0\u200b", max_size=20
)


@pytest.fixture(scope="module")
def english(prepared):
    return MosesPipeline(Subwords(prepared.layout.subwords("en").read_bytes()), ["the"], "en")


@given(texts)
def test_subwords_lose_nothing_and_know_their_words(english, text):
    tokens = english.tokens(text)
    ids = english.subwords.encode(tokens)
    assert english.subwords.decode(ids[:-1]) == tokens
    assert ids[-1] == EOS
    assert all(piece > UNK for piece in ids[:-1])
    assert (
        english.subwords.starts_word[ids].sum() == len(tokens.split()) == len(english.tokenizer.tokenize(text).split())
    )


@pytest.mark.parametrize("text", ["foo@@ bar", "▁x a▁b", "</s>", "&amp;", "a|b", "🙂", "a @-@ b"])
def test_markers_in_raw_text_are_text(english, text):
    restored = english.text(english.subwords.decode(english.subwords.encode(english.tokens(f"The {text}"))[:-1]))
    assert restored.replace(" ", "") == f"The{text}".replace(" ", "")


@pytest.mark.parametrize(
    "line",
    [
        "L’homme âgé, l’été.",
        unicodedata.normalize("NFD", "L'homme âgé, l'été."),
        "L'hom\u00adme\u00a0âgé,\u200b l'été.",
    ],
)
def test_typography_does_not_change_the_tokens(line):
    assert Moses("fr").tokenize(line) == "L' homme âgé , l' été ."


@pytest.mark.parametrize(
    ("lang", "line"), [("ca", "L'home va col·laborar."), ("en", "It's a well-known (old) trick, Mr. Smith.")]
)
def test_a_round_trip(lang, line):
    assert Moses(lang).detokenize(Moses(lang).tokenize(line)) == line


@pytest.mark.parametrize("lang", ["en", "de", "es", "fr"])
def test_tokens_are_sacremosess(pack, lang):
    ours, normaliser, tokenizer = Moses(lang), MosesPunctNormalizer(lang), MosesTokenizer(lang)
    for line in list(read_lines(pack / f"newstest/newstest2012.{lang}"))[:500]:
        line = squeeze(line).replace("’", "'").replace("\u00ad", "").replace("\u200b", "")
        assert ours.tokenize(line).split() == tokenizer.tokenize(normaliser.normalize(line), True, escape=False)


def test_only_first_words_are_truecased():
    lines = ["The cat saw Tom and the iPhone .", "Tom saw the cat . The End"]
    truecase, counts = learn_truecaser(lines)
    assert truecase('" The cat ? Tom saw The End . Zebra') == '" the cat ? Tom saw The End . Zebra'
    assert counts == Counter(" ".join(map(truecase, lines)).split())
    assert detruecase("¿ the cat ? iPhone . the end") == "¿ The cat ? iPhone . The end"


def test_each_subword_takes_its_words_tag():
    starts_word = np.array([0, 0, 0, 0, 1, 0], dtype=bool)
    tags = spread_tags(np.array([4, 5, 5, 4, EOS, EOS, 4, EOS]), starts_word, np.array([7, 4, 1]))
    assert tags.tolist() == [7, 7, 7, 4, NO_TAG, NO_TAG, 1, NO_TAG]


def test_treebanks_are_cut_into_moses_tokens():
    sentence = [Token("I", "PRON"), Token("do", "AUX", False), Token("n't", "PART"), Token("e-mail", "VERB")]
    assert [token[:2] for token in retokenize(sentence, Moses("en"))] == [
        ("I", "PRON"), ("don", "AUX"), ("'t", "PART"), ("e", "VERB"), ("-", "VERB"), ("mail", "VERB"),
    ]  # fmt: skip


def test_no_byte_that_a_decoder_emits_breaks_a_line(english):
    assert all(english.subwords.decode([piece]).isprintable() or piece == 4 + 0x7F for piece in range(4, 260))
