import gzip
import unicodedata
from collections import Counter
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interlingua.config import Corpus
from interlingua.corpus.bucc import read_collection
from interlingua.corpus.lexicon import read_lexicon
from interlingua.corpus.nli import read_nli
from interlingua.corpus.parallel import read_bitext
from interlingua.corpus.sts import read_pairs, read_sts
from interlingua.corpus.treebank import Token, read_treebank
from interlingua.corpus.winomt import read_winomt
from interlingua.errors import UserError
from interlingua.files import atomic, read_lines


def read_tsv(path):
    return [pair for pair in read_bitext(Corpus(languages=("en", "de"), files=[str(path)])) if any(pair)]


def read_words(path):
    return read_lexicon(path, "de", "en")


def read_scored(path):
    gold = path.with_name("gold")
    gold.write_text("\ufeffScore\r\n4.0\r\n\r\n1")
    return read_sts(path, gold)


def read_ids(path):
    return read_collection(path, with_ids=True)


def conllu(*rows):
    return "".join("\t".join([number, form, "_", tag, *"_" * 6]) + "\n" for number, form, tag in rows)


SAMPLES = {
    read_tsv: 'He said "hi.\tEr grüßte.\tCC-BY\n"Go"\t"Geh"\tCC-BY\n',
    read_nli: 'language\tgold_label\tsentence1\tsentence2\nde\tneutral\t"Ä\tb\nen\t-\tc\td\nfr\tcontradictory\té\tf\n',
    read_winomt: "male\t1\tThe café-owner left.\tcafé-owner\nneutral\t0\tSomeone left.\tsomeone\n",
    read_words: "DE\tEN\nKäse\tcheese\nkäse\tcheese\nguten Tag\tgood day\t0.9\n",
    read_scored: 'sentence1\tsentence2\n"Él\tHe\nb\tc\n',
    read_ids: 'A title\t\nid\tsentence\nde-1\t"Ä\xa0 b é\nde-2\tc\n',
    read_treebank: "# text\n"
    + conllu(
        ("1-2", "zum", "_"), ("1", "zu", "ADP"), ("2", "dem", "DET"), ("2.1", "x", "_"), ("3", "Café Wien", "NOUN")
    ),
}
SAVED_AS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "no final newline": lambda text: text.rstrip("\n"),
    "blank rows": lambda text: f"\n{text}\t\t\n\n",
}


def saved(tmp_path, content, name="file.txt"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


def test_the_clean_samples(tmp_path):
    found = {reader: reader(saved(tmp_path, text)) for reader, text in SAMPLES.items()}
    assert found[read_tsv] == [('He said "hi.', "Er grüßte."), ('"Go"', '"Geh"')]
    assert found[read_nli] == [("de", '"Ä', "b", 1), ("fr", "é", "f", 2)]
    assert [mention.word for mention in found[read_winomt]] == [1, 0]
    assert found[read_words] == {"käse": ["cheese"], "guten tag": ["good day"]}
    assert found[read_scored] == [('"Él', "He", 4), ("b", "c", 1)]
    assert found[read_ids] == {"de-1": '"Ä b é', "de-2": "c"}
    assert found[read_treebank] == [[Token("zum", "ADP"), Token("Café Wien", "NOUN")]]


@pytest.mark.parametrize("reader", SAMPLES, ids=lambda reader: reader.__name__)
class TestEveryReader:
    @pytest.mark.parametrize("style", SAVED_AS)
    def test_gives_the_clean_files_result(self, tmp_path, reader, style):
        assert reader(saved(tmp_path, SAVED_AS[style](SAMPLES[reader]))) == reader(saved(tmp_path, SAMPLES[reader]))

    def test_reads_gzip(self, tmp_path, reader):
        zipped = saved(tmp_path, gzip.compress(SAMPLES[reader].encode()), "file.gz")
        assert reader(zipped) == reader(saved(tmp_path, SAMPLES[reader]))

    @pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
    def test_refuses_other_encodings(self, tmp_path, reader, encoding):
        with pytest.raises(UserError, match=r"file\.txt.*UTF-8"):
            reader(saved(tmp_path, SAMPLES[reader].encode(encoding)))

    def test_refuses_commas_for_tabs(self, tmp_path, reader):
        with pytest.raises(UserError, match=r"file\.txt, line \d.*tab"):
            reader(saved(tmp_path, SAMPLES[reader].replace("\t", ",")))


def test_only_a_line_feed_ends_a_line(tmp_path):
    files = [saved(tmp_path, "a\rb\nc\u2028d\x85e 10\u00a0000\n", "en"), saved(tmp_path, "x\ny\n", "de")]
    assert list(read_bitext(Corpus(languages=("en", "de"), files=list(map(str, files))))) == [
        ("a b", "x"),
        ("c d e 10 000", "y"),
    ]
    assert list(read_lines(saved(tmp_path, "a\n\nb"))) == ["a", "", "b"]


def test_misaligned_sides_name_both_files_and_counts(tmp_path):
    files = [str(saved(tmp_path, "a\nb\nc\n", "one.en")), str(saved(tmp_path, "x\ny\n", "one.de"))]
    with pytest.raises(UserError, match=r"one\.en has 3, .*one\.de has 2"):
        list(read_bitext(Corpus(languages=("en", "de"), files=files)))


@pytest.mark.parametrize(
    "text",
    [
        "id\tDE\tEN\n1\tja\tyes\n",
        "English\tGerman\nyes\tja\n",
        "German\tEnglish\nja\tyes\n",
        "deu\teng\nja\tyes\n",
        "Deutsch (de)\tEnglish sentence\nja\tyes\n",
        "My corpus\n\nde\ten\nja\tyes\n",
        "My corpus\t2024\nid\tsource\ttarget\n1\tyes\tja\n",
    ],
)
def test_a_header_is_no_sentence_pair(tmp_path, text):
    assert read_tsv(saved(tmp_path, text)) == [("yes", "ja")]


@pytest.mark.parametrize("row", [("English is easy", "Deutsch ist leicht"), ("German", "Deutsch"), ("it", "es")])
def test_a_first_pair_that_names_a_language_is_no_header(tmp_path, row):
    assert read_tsv(saved(tmp_path, "\t".join(row))) == [row]


def test_pairs_to_compare_may_have_a_header(tmp_path):
    assert list(read_pairs(saved(tmp_path, "de\ten\nja\tyes\n\n"), ("en", "de"))) == [("yes", "ja"), ("", "")]
    assert list(read_pairs(saved(tmp_path, "en\ten\nyes\tyeah\n"), ("en", "en"))) == [("yes", "yeah")]


def test_blank_lines_at_the_end_of_one_side_are_no_lines(tmp_path):
    files = [str(saved(tmp_path, "a\nb\n\n \n", "one.en")), str(saved(tmp_path, "x\ny", "one.de"))]
    assert list(read_bitext(Corpus(languages=("en", "de"), files=files))) == [("a", "x"), ("b", "y")]


@given(st.text("a\r\né\u0301€ "), st.integers(1, 9))
def test_lines_do_not_depend_on_where_a_block_ends(tmp_path_factory, text, size):
    path = saved(tmp_path_factory.mktemp("blocks"), f"\ufeffa\n{text}")
    expected = [unicodedata.normalize("NFC", line.rstrip("\r")) for line in f"a\n{text}".removesuffix("\n").split("\n")]
    with mock.patch("interlingua.files.BLOCK_BYTES", size):
        assert list(read_lines(path)) == expected


@pytest.mark.parametrize(
    ("reader", "content", "message"),
    [
        (read_nli, '{"gold_label": "maybe", "sentence1": "a", "sentence2": "b"}\n', "line 1: the label 'maybe'"),
        (read_nli, '{"gold_label": "neutral", "sent', "line 1: not JSON"),
        (read_winomt, "male\t2\tThe cook left.\tcook\n", "word 2 .* is not 'cook'"),
        (read_winomt, "man\t1\tThe cook left.\tcook\n", "the gender 'man'"),
        (read_treebank, conllu(("1", "a", "NN")), "'NN' is no universal POS tag"),
        (read_tsv, "a\tb\n" + '"Say ""hi""."\t"Sag ""hallo""."\n', "quoted as a spreadsheet"),
        (read_tsv, '"a"\t"b"\n' * 3, "quoted as a spreadsheet"),
        (read_scored, "a\tb\n\tc\n", "line 2: one of the two sentences is missing"),
        (read_words, "a b\nguten Tag good day\n", "line 2: expected two words"),
        (read_words, "en\tde\na\tb\n", "the header says en-de"),
        (read_scored, "a\tb\n", "has 1 pairs, but .* has 2 scores"),
        (read_ids, "1\ta\n1\tb\n", "line 2: the id 1 is used twice"),
        (read_tsv, "French\tEnglish\noui\tyes\n", "the header says French and English, but en and de"),
        (read_winomt, "\n", "holds no sentence"),
        (read_tsv, "a\tb\rc\td\r", "CR alone"),
        (read_tsv, "a\t" + "b" * 100_000, "over 100,000 characters"),
    ],
    ids=range(16),
)
def test_a_bad_row_is_named(tmp_path, reader, content, message):
    with pytest.raises(UserError, match=message):
        reader(saved(tmp_path, content))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = saved(tmp_path, "old")
    with pytest.raises(ZeroDivisionError), atomic(path) as partial:
        partial.write_text("ne" + str(1 / 0))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_real_files(pack):
    assert len(list(read_lines(pack / "newstest/newstest2009.de"))) == 2525
    assert set(Counter(pair.language for pair in read_nli(pack / "xnli/xnli.test.tsv")).values()) == {5010}
    assert len(read_treebank(pack / "ud/fr_pud-ud-test.conllu")) == 1000
    mentions = read_winomt(pack / "winomt/en.txt")
    assert Counter(mention.gender for mention in mentions)["neutral"] == 240
    twins = Counter(mention.twin_key for mention in mentions)
    assert sum(twins[mention.twin_key] > 1 for mention in mentions) > 0.97 * len(mentions)
