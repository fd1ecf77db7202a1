"""The number that each scoring step writes, against one worked out apart from it.

The subjects are made up, so that the right score is known.
"""

import json
import zlib

import numpy as np
import pytest
from project import Project
from sacrebleu import corpus_bleu, corpus_chrf

from interlingua import load
from interlingua.config import Direction
from interlingua.corpus.lexicon import read_lexicon
from interlingua.corpus.seen import Seen
from interlingua.corpus.treebank import Token, format_treebank
from interlingua.evaluations.base import ModelStep
from interlingua.evaluations.expansion import reranker_file
from interlingua.evaluations.online import online_model
from interlingua.files import write_json, write_lines
from interlingua.inference.encoding import Encoding
from interlingua.model.folder import model_files
from interlingua.scores import read_scores
from interlingua.symbols import UPOS
from interlingua.text.arrays import save_array

NOUN, VERB = UPOS.index("NOUN"), UPOS.index("VERB")


def noise(text, width=16):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(size=width)


class Subject:
    """Words are what stands between spaces."""

    def __init__(self, sentence=noise, word=lambda words, n: noise(words[n]), tag=None, trained=None, translation=None):
        self.sentence, self.word, self.tag, self.translation = sentence, word, tag, translation
        self.seen = Seen.of(trained or {})

    def embed(self, lines, lang):
        return np.array([self.sentence(line) for line in lines], np.float32)

    def encode(self, lines, lang, layers=False):
        sentences = [line.split() for line in lines]
        states = np.array([self.word(words, n) for words in sentences for n in range(len(words))])
        tags = self.tag and np.array([self.tag(word) for words in sentences for word in words])
        return sentences, Encoding(vectors := self.embed(lines, lang), states, tags, vectors[None], states[None])

    def translate_both(self, lines, source, target, **options):
        tokens = list(map(self.translation, lines))
        return self.detokenized(tokens, target), tokens

    def tokenized(self, lines, lang):
        return [line.replace(".", " .") for line in lines]

    def detokenized(self, lines, lang):
        return [line.replace(" .", ".") for line in lines]


@pytest.fixture
def measure(tmp_path, monkeypatch):
    """Runs jobs on a subject and on sets. Returns the values of the last one's score file."""
    project = Project(tmp_path, languages=["en", "de"], tests=[{"name": "t"}], pivot="en")
    for folder in (project.layout.model("pos_shared", 1), online_model(project.layout, "pos_shared", 1)):
        for path in model_files(folder):
            write_json(path, {})

    def run(subject, *jobs, sets=None, **overrides):
        monkeypatch.setattr(ModelStep, "subject", lambda *_: subject)
        monkeypatch.setattr(ModelStep, "supervised", lambda *_: [Direction("en-de"), Direction("de-en")])
        for (name, lang), lines in (sets or {}).items():
            write_lines(project.layout.references(name, lang), lines)
        names = [job.replace("*", "pos_shared.seed1") for job in jobs]
        for name in names:
            project.but(**overrides).step(name)
        (path,) = project.but(**overrides).experiment.graph.steps[names[-1]].outputs(project.layout)
        rows = read_scores(path).rows
        return {tuple(filter(None, (row.task, *row[2:4], *row[5:8]))): row.value for row in rows}

    run.layout = project.layout
    return run


def test_bleu_leaves_out_blank_and_seen_lines_and_counts_them(measure):
    english = ["one two three four five.", "six seven eight nine.", "no reference.", "learnt by heart."]
    german = ["eins zwei drei vier fünf.", "sechs sieben acht neun.", " ", "auswendig gelernt."]
    written = ["eins zwei drei vier sechs .", "sechs sieben acht neun .", "etwas .", "auswendig gelernt ."]
    answers = dict(zip(english, written, strict=True))
    subject = Subject(translation=lambda line: answers.get(line, "x"), trained={"en": ["Learnt by heart"]})
    jobs = "translate.*.t.en", "translate.*.t.de", "score_bleu.*.t"
    values = measure(subject, *jobs, sets={("t", "en"): english, ("t", "de"): german})
    by_hand = 100 * (10 / 11 * 7 / 9 * 5 / 7 * 3 / 5) ** 0.25
    assert values["translation", "en-de", "bleu"] == pytest.approx(by_hand)
    assert values["translation", "en-de", "bleu_tokenized"] == pytest.approx(by_hand)
    hypotheses = ["eins zwei drei vier sechs.", "sechs sieben acht neun."]
    assert values["translation", "en-de", "chrf"] == pytest.approx(corpus_chrf(hypotheses, [german[:2]]).score)
    assert values["translation", "de-en", "bleu"] == 0
    assert [values["translation", "en-de", metric] for metric in ("blank_lines", "seen_lines")] == [1, 1]


def test_retrieval_error_differs_by_direction(measure):
    angles = {"a": 0, "b": 50, "c": 100, "A": 0, "B": 20, "C": 100, "seen": 1, "SEEN": 49}
    subject = Subject(
        sentence=lambda line: (
            (1 + len(line)) * np.array([np.cos(np.radians(angles[line])), np.sin(np.radians(angles[line]))])
        ),
        trained={"de": ["seen"]},
    )
    values = measure(
        subject,
        "encode.*.t",
        "score_retrieval.*.t",
        sets={("t", "en"): ["a", "b", "c", "seen"], ("t", "de"): ["A", "B", "C", "SEEN"]},
    )
    assert (values["retrieval", "en-de", "error"], values["retrieval", "de-en", "error"]) == (0, 1 / 3)


def tagged(measure, name, lang, lines):
    """`n1` is a noun and `v1` a verb."""
    tags = [NOUN if word[0] == "n" else VERB for line in lines for word in line.split()]
    save_array(measure.layout.reference_tags(name, lang), np.array(tags, np.int8))
    return {(name, lang): lines}


def test_a_heads_accuracy_is_by_words(measure):
    sets = tagged(measure, "t", "en", ["n1 v1 n2 n3", "v2", "v2 v2 v3"]) | tagged(measure, "t", "de", ["n1", "v1", ""])
    subject = Subject(tag=lambda word: VERB if word in ("v1", "n3") else NOUN, trained={"en": ["v2 v2 v3"]})
    values = measure(subject, "encode.*.t", "score_pos.*.t", sets=sets)
    assert [values["pos", lang, "accuracy"] for lang in ("en", "de")] == [3 / 5, 1]
    assert [values["pos", lang, "majority"] for lang in ("en", "de")] == [3 / 5, 1 / 2]


def test_the_pos_probe_learns_from_the_validation_set_alone(measure):
    """A word's state shows its class, but for those that end in x, which only the test set has."""
    sets = {}
    for lang, lines in (("en", ["n1 v1 nx", "vx n2"]), ("de", ["n1 v1 n2", "nx"])):
        sets |= tagged(measure, "valid", lang, ["n1 v1 n2 v2"] * 5) | tagged(measure, "t", lang, lines)
    subject = Subject(word=lambda words, n: np.array([(words[n][0] == "n") != (words[n][-1] == "x"), 0.0]))
    values = measure(subject, "encode.*.valid", "encode.*.t", "score_pos_probe.*.t", sets=sets)
    assert [values["pos_probe", lang, "accuracy"] for lang in ("en", "de")] == [3 / 5, 3 / 4]


@pytest.mark.parametrize(("telling", "place"), [("determiner", 1), ("profession", 2)])
def test_the_gender_probe_reads_the_word_that_it_names(measure, tmp_path, telling, place):
    rows = [
        (gender, f"Day{n} the cook said {own} left")
        for n in range(60)
        for gender, own in (("male", "he"), ("female", "she"))
    ]
    write_lines(tmp_path / "winomt", (f"{gender}\t2\t{sentence}\tcook" for gender, sentence in rows))
    subject = Subject(word=lambda words, n: np.array([n == place and "she" in words, 0.0]))
    values = measure(subject, "score_gender.*", gender={"file": "winomt", "train_rows": 40})
    (other,) = {"determiner", "profession"} - {telling}
    assert values["gender", telling, "accuracy"] == values["gender", telling, "accuracy_grouped"] == 1
    assert values["gender", other, "accuracy_grouped"] == values["gender", other, "majority"] == 0.5


def test_xnli_is_each_languages_share_of_right_labels(measure, tmp_path):
    """A hypothesis's vector shows a label. A quarter of the German ones show the wrong one."""
    labels = ["entailment", "neutral", "contradiction"]

    def pairs(count, lang="en", wrong_every=10**6):
        for n in range(1, count + 1):
            shown = (n + (n % wrong_every == 0)) % 3
            yield json.dumps(dict(language=lang, gold_label=labels[n % 3], sentence1="0", sentence2=f"{shown} {n}"))

    write_lines(tmp_path / "train", pairs(900))
    write_lines(tmp_path / "test", [*pairs(12), *pairs(12, "de", 4)])
    settings = {"train": ["train"], "dev": "train", "test": "test", "test_pairs": 12, "epochs": 5}
    values = measure(Subject(sentence=lambda line: 5 * np.eye(3)[int(line[0])]), "score_xnli.*", xnli=settings)
    assert values == {("xnli", "en", "accuracy"): 1, ("xnli", "de", "accuracy"): 0.75}


def test_sts_correlates_cosines_with_the_gold_scores(measure):
    """The cosines are 0, 0.6 and 1 for the scores 0, 2 and 1."""
    vectors = {"x": [1, 0], "a": [0, 2], "b": [3, 4], "c": [5, 0]}
    subject = Subject(sentence=vectors.get)
    subject.snapshots = lambda: [
        (4, Subject(sentence=lambda line: vectors[dict(b="c", c="b").get(line, line)])),
        (8, subject),
    ]
    subject.embed_without_context = Subject(sentence=lambda line: vectors[dict(a="b", b="a").get(line, line)]).embed
    track = {"columns": ["en", "en"], "pairs": [["x", "a", 0], ["x", "b", 2], ["x", "c", 1]], "seen": 0}
    write_json(measure.layout.root / "corpus/sts.json", {"name": "n", "tracks": {"k": track}})
    values = measure(subject, "score_sts.*", sets={("valid", lang): list("abc") for lang in ("en", "de")})
    spread = (2 * (1.36 - 1.6**2 / 3)) ** 0.5
    assert values["sts", "k", "pearson"] == values["sts", "k", "pearson", "8"] == pytest.approx(0.6 / spread)
    assert values["sts", "k", "spearman"] == pytest.approx(0.5)
    assert values["sts", "k", "pearson", "4"] == pytest.approx(1 / spread)
    assert values["sts", "k", "pearson", "embeddings"] == pytest.approx(-0.6 / spread)


def test_mining_counts_lost_pairs_and_false_ones(measure):
    """Sentences with one number have one vector. Of the test's ten gold pairs two do not, and one other pair does."""
    for part, lost, unlisted in (("dev", 0, 0), ("test", 2, 1)):
        folder = measure.layout.root / "corpus/mining/de-en"
        german = [n if lost <= n < 10 + unlisted else 100 + n for n in range(40)]
        write_lines(folder / f"{part}.de", (f"de-{n}\tde {own}" for n, own in enumerate(german)))
        write_lines(folder / f"{part}.en", (f"en-{n}\ten {n}" for n in range(40)))
        write_lines(folder / f"{part}.gold", (f"de-{n}\ten-{n}" for n in range(10)))
    values = measure(Subject(sentence=lambda line: noise(line[3:], 256)), "score_mining.*")
    found = [values["mining", "de-en", metric] for metric in ("precision", "recall", "f1")]
    assert found == pytest.approx([8 / 9, 8 / 10, 16 / 19])
    for method in ("threshold", "svm"):
        assert [values["extraction", "de-en", metric, method] for metric in ("precision", "recall")] == [1, 0.8]


def test_online_scores_are_the_historys_and_bleu_before_and_after(measure):
    lines = {"en": ["a b c d e.", ""], "de": ["f g h i j.", "k"]}
    for direction, line in (("de-en", "a b c d x."), ("en-de", "x")):
        write_lines(measure.layout.translation("pos_shared", 1, "t", direction), [line, ""])
    subject = Subject(translation=lambda line: "a b c d e ." if line[:1] == "f" else "f g h i x .")
    subject.history = [{"epoch": 0, "precision": 0.25}, {"epoch": 1, "accepted": 7, "precision": 0.5, "recall": 0.1}]
    values = measure(subject, "score_online.*", sets={("t", lang): own for lang, own in lines.items()})
    partly = corpus_bleu(["a b c d x."], [["a b c d e."]]).score
    assert [values["online", "de-en", "bleu", *own] for own in (["before"], [])] == pytest.approx([partly, 100])
    assert [values["online", "en-de", "bleu", *own] for own in (["before"], [])] == pytest.approx([0, partly])
    assert [values["online", "de-en", *key] for key in (("precision", "0"), ("accepted", "1"))] == [0.25, 7]


def test_expansion_scores_what_the_command_answers(project, model_folder):
    project.layout.model("baseline", 1).parent.mkdir(parents=True)
    project.layout.model("baseline", 1).symlink_to(model_folder)
    for step in ("fit_reranker", "score_expansion"):
        project.step(f"{step}.baseline.seed1")
    rows = read_scores(project.layout.scores("baseline", 1, "expansion")).rows
    values = {(row.metric, row.method): row.value for row in rows if row.subject == "de-en"}
    lexicon = read_lexicon(project.folder / "data/synthetic/lexicon.de-en.test.txt", "de", "en")
    entries = {word: gold for word, own in lexicon.items() if (gold := {text.lower() for text in own} - {word})}
    model = load(model_folder, threads=1)
    for method, reranker in (("", reranker_file(project.layout, "baseline", 1)), ("csls_unmapped", None)):
        for metric, top in (("p1", 1), ("p5", 5)):
            answers = {word: model.expand(word, "de", top=top, reranker=reranker) for word in entries}
            right = [
                any(lang == "en" and text.lower() in entries[word] for lang, text in own)
                for word, own in answers.items()
            ]
            assert values[metric, method] == pytest.approx(np.mean(right))
    assert values["p1", "copy"] == 0 < values["p5", ""]


def test_a_taggers_accuracy_is_by_words(tmp_path, monkeypatch):
    sentence = [Token("cats", "NOUN"), Token("chase", "VERB"), Token("mice", "NOUN")]
    write_lines(tmp_path / "train", format_treebank([sentence] * 40))
    write_lines(tmp_path / "test", format_treebank([sentence, sentence[1:2]]))

    def all_nouns(sentences):
        return np.array([NOUN for words in sentences for _ in words])

    monkeypatch.setattr("interlingua.text.train_tagger.Tagger", lambda *_: all_nouns)
    project = Project(
        tmp_path, tagger={"steps": 5, "treebanks": [{"language": "en", "train": ["train"], "test": "test"}]}
    )
    project.step("train_tagger.en")
    assert read_scores(project.layout.tagger_score("en")).rows[0].value == 2 / 4
