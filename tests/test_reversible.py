"""The reversible pipeline: every line comes back, and a source's typography and case do not matter."""

import unicodedata
from itertools import islice

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from interlingua import load
from interlingua.errors import UserError
from interlingua.files import read_lines, write_lines
from interlingua.layout import Layout
from interlingua.text.pipeline import open_pipeline
from interlingua.text.reversible import ReversibleTokenizer
from interlingua.text.tokenizers import plain
from interlingua.text.vocabulary import vocabulary


def tidy(line):
    return " ".join(unicodedata.normalize("NFC", line).split())


@pytest.fixture(scope="module")
def learn(tmp_path_factory):
    """A language's pipeline, learnt from lines."""

    def learnt(lang, lines, size=2000, exact=False):
        layout = Layout(tmp_path_factory.mktemp("text"))
        write_lines(layout.tokens(lang), map(ReversibleTokenizer(lang).tokenize, lines))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("interlingua.text.vocabulary.valid_count", lambda *_: 0)
            vocabulary(layout, lang, "reversible", size, exact, None)
        return open_pipeline(layout.text, lang)

    return learnt


def there_and_back(pipeline, line):
    return pipeline.text(pipeline.subwords.decode(pipeline.subwords.encode(pipeline.tokens(line))))


@pytest.fixture(scope="module")
def pipelines(learn):
    lines = ["The cat isn't in it.", "It is the cat, İlk ilk ırmak l'été.", "In «ıi» a i ß ǆ é.", "Ilık, it is."] * 9
    return [learn(lang, lines) for lang in ("en", "fr", "tr", "zh-Hans")]


AWKWARD = st.sampled_from(
    [*"￭￨￮▁\ufffd\ufdd0\0'’.,:-\"«iıIİßǅǆ1 \u00a0\u0301\u200d", "the", "The", "It", "FFED", "...", "</s>", "<0x41>"]
)


@settings(max_examples=500)
@given(st.lists(AWKWARD | st.characters(), max_size=12).map("".join))
@example("“Shut it!” he said at 10:30, see https://example.org/a_b?x=1&amp;y=2 #tag; -5 °C, 50 m².")
@example('US troops: NO PARKING. iPhone\'s "x" ," Ankara\'ya می\u200cخواهم ไม่ได้ लड़की 你好，“世界”。')
def test_any_line_comes_back(pipelines, line):
    for pipeline in pipelines:
        assert there_and_back(pipeline, line) == tidy(line)
        assert pipeline.subwords.starts_word[pipeline.subwords.encode(pipeline.tokens(line))].sum() == len(
            pipeline.tokenizer.tokenize(line).split()
        )


def test_every_line_of_flores_comes_back(learn, pack):
    paths = sorted(pack.glob("flores/*.devtest"))
    assert len(paths) == 22
    for path in paths:
        lines = list(read_lines(path))
        pipeline = learn(path.stem, lines[:300])
        assert [there_and_back(pipeline, line) for line in lines] == list(map(tidy, lines)), path


@pytest.mark.parametrize(
    ("lang", "line", "words"),
    [
        ("eng_Latn", "Don't (re-)do 4,750...", "Don 't ( re - ) do 4,750 ..."),
        ("fra", "L’été s'achève !", "L’ été s' achève !"),
        ("ca", "L'home va col·laborar.", "L' home va col·laborar ."),
        ("tr", "Ankara'ya git.", "Ankara'ya git ."),
        ("hi", "लड़की आयी।", "लड़की आयी ।"),
    ],
)
def test_words_are_cut_as_taggers_expect(lang, line, words):
    assert plain(ReversibleTokenizer(lang).tokenize(line).split()) == unicodedata.normalize("NFC", words).split()


@pytest.mark.parametrize(
    "corpus", ['He said "it isn\'t so" - fine?', "He said “it isn’t so” – fine…", "He said « it isn’t so » — fine ?"]
)
def test_typographic_variants_are_one_source_in_the_corpuss_style(learn, corpus):
    pipeline = learn("en", [corpus] * 5)
    variants = [
        '"It isn\'t co-op..." Fine?',
        "“It isn’t co‑op…” Fi\u00adne\u202f?",
        "«\u00a0It isnʼt co‐op...\u00a0» ﬁne?".replace("ﬁ", "Fi"),
    ]
    assert len({tuple(pipeline.ids(line)) for line in variants}) == 1
    assert pipeline.source_tokens(corpus) == pipeline.tokens(corpus)
    assert pipeline.source_tokens("He said „it isn‘t so“").split()[:7] == pipeline.tokens(corpus).split()[:7]
    assert len({pipeline.tokens(line) for line in variants}) == 3


def test_a_lower_cased_corpus_keeps_its_case(learn):
    pipeline = learn("en", ["a man rides a horse .", "two men in paris ."] * 5)
    assert pipeline.text("a man rides") == "a man rides"
    assert pipeline.source_tokens("A man in Paris") == pipeline.source_tokens("A MAN IN PARIS") == "a man in paris"
    assert there_and_back(pipeline, "A Man") == "A Man"


def test_a_vocabulary_suits_its_corpus_and_its_script(learn, pack):
    english, chinese = (
        list(read_lines(pack / f"tatoeba-challenge/english/eng-cmn_Hans.{own}")) for own in ("eng", "cmn_Hans")
    )
    assert len(learn("en", english[:500], 32_000).subwords) < 700 < len(learn("en", english, 32_000).subwords) < 2000
    assert len(learn("zh", chinese, 1000).subwords) > 2500
    assert len(learn("zh", chinese, 2200, exact=True).subwords) == 2200
    with pytest.raises(UserError, match=r"400 subwords cannot hold .* allow [\d,]+ or more"):
        learn("zh", chinese, 400, exact=True)


@pytest.fixture(scope="module")
def model(model_folder):
    return load(model_folder, threads=1)


@pytest.fixture(scope="module")
def english(prepared):
    return list(islice(read_lines(prepared.layout.references("synthetic", "en")), 6))


def test_the_model_tokenizes_and_detokenizes(model):
    lines = ["The cook’s 10:30 🙂", "", "the  end"]
    subwords = model.tokenize(lines, "eng_Latn")
    assert (subwords[0][:2], subwords[1]) == (["▁the", "▁cook"], [])
    assert model.detokenize(subwords, "EN") == ["The cook’s 10:30 🙂", "", "the end"]
    with pytest.raises(UserError, match="'cookery' is no subword"):
        model.detokenize([["cookery"]], "en")


def test_several_sentences_on_a_line_translate_as_they_do_apart(model, english):
    assert model.translate([" ".join(english)], "en", "de") == [" ".join(model.translate(english, "en", "de"))]


def test_capitals_and_lower_case_translate_as_the_usual_line_does(model, english):
    usual = model.translate(english, "en", "de")
    shouted = model.translate([line.upper() for line in english], "en", "de")
    assert all(map(str.isupper, shouted))
    assert [line.lower() for line in shouted] == [line.lower() for line in usual]
    assert model.translate([line.lower() for line in english], "en", "de") == usual


def test_a_line_without_letters_is_copied_and_half_a_character_is_not_written(model):
    lines = ["7", "...", "😀", "4,750 €", "?"]
    assert model.translate(lines, "en", "de") == lines
    subwords = model.pipeline("de").subwords
    assert subwords.decode(subwords.ids_of(["▁", "<0xF0>", "<0x9F>", "a"])) == "a"


def test_the_tokenised_translation_is_the_thesiss(model):
    assert (
        model.pipeline("en").thesis_tokens("The well-known cook’s at 10:30.")
        == "the well @-@ known cook 's at 10 : 30 ."
    )
