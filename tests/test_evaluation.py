import numpy as np
import pytest
import torch
from sacrebleu import corpus_bleu, corpus_chrf

from interlingua.corpus.winomt import Mention, read_winomt
from interlingua.errors import UserError
from interlingua.evaluations.bleu.measure import Scorer
from interlingua.evaluations.gender import GenderSettings
from interlingua.evaluations.gender import measure as gender
from interlingua.evaluations.pos.measure import confusion_matrix
from interlingua.evaluations.retrieval.measure import misses
from interlingua.evaluations.umap import UmapSettings
from interlingua.evaluations.umap.measure import to_plane
from interlingua.evaluations.xnli import measure as xnli
from interlingua.text.moses import Moses


def test_scores_are_sacrebleus_on_untouched_references():
    references, hypotheses = (
        ["Ein “seltenes” Zeichen: ½ 🙂 steht hier.", "Das ist gut so."],
        ["Ein Zeichen: ½ 🙂 steht hier.", "Das ist gut."],
    )
    scorer = Scorer(references, ["a b c d", "e f g h"])
    assert scorer(hypotheses, ["a b c d", "e f g h"], "file")[0] == pytest.approx(
        {
            "bleu": corpus_bleu(hypotheses, [references]).score,
            "chrf": corpus_chrf(hypotheses, [references]).score,
            "bleu_tokenized": 100,
            "bleu_lowercased": 100,
        }
    )
    with pytest.raises(UserError, match="file has 1 lines for 2 references"):
        scorer(hypotheses[:1], ["a"], "file")


def test_retrieval_goes_by_cosine_and_forgives_identical_lines():
    candidates = np.array([[1, 0], [1, 0], [50, 50], [0, 1.0]])
    queries = np.array([[1, 0], [1, 0.1], [0, 1], [0, 1]])
    found = misses({"de": queries, "en": candidates}, dict.fromkeys(("de", "en"), "aabc"))
    assert found["de-en"]["error"].tolist() == [False, False, True, False]


def test_confusion_has_the_tagger_in_rows():
    matrix = confusion_matrix(np.array([16, 16, 0], np.int8), np.array([16, 0, 0]))
    assert (matrix[16, 0], matrix[0, 16], matrix.trace()) == (1, 0, 2)


def test_the_probe_finds_the_profession_after_tokenising():
    mention = Mention("male", 4, '"Well-known," they\'d told the (cook) today.', "cook")
    tokens = Moses("en").tokenize(mention.sentence).split()
    assert tokens[gender.token_index(mention, tokens)] == "cook"


def test_the_probe_finds_every_real_profession(pack):
    moses, moved = Moses("en"), 0
    for mention in read_winomt(pack / "winomt/en.txt"):
        tokens = moses.tokenize(mention.sentence).split()
        index = gender.token_index(mention, tokens)
        assert tokens[index].lower() == mention.profession.split()[0]
        moved += index != mention.word
    assert moved == 28


def test_splits_have_their_size_and_keep_twins_together():
    train, test = gender.split(np.arange(100), 30, 1)
    assert (len(train), len(test)) == (30, 70)
    assert not np.array_equal(train, gender.split(np.arange(100), 30, 2)[0])
    groups = np.arange(99) // 3
    train, test = gender.split(groups, 31, 1)
    assert len(train) == 33
    assert not set(groups[train]) & set(groups[test])


def test_the_nli_classifier_learns_a_relation_between_two_vectors():
    torch.manual_seed(0)
    base, other = torch.randn(2, 1500, 8)
    labels = torch.arange(1500) % 3
    vectors = torch.cat([base, torch.stack([base, other, -base])[labels, torch.arange(1500)]])
    pairs = torch.arange(3000).view(2, -1).T
    train, dev = (xnli.Encoded(vectors, pairs[part], labels[part]) for part in (slice(1200), slice(1200, None)))
    classifier, accuracy = xnli.fit(train, dev, 15, 1)
    assert accuracy == xnli.is_correct(classifier, dev).float().mean().item() > 0.85


def test_shuffled_labels_take_the_probe_down_to_chance():
    labels = np.arange(300) % 2
    vectors = np.random.default_rng(0).normal(size=(300, 20)) + 6 * labels[:, None] * np.eye(20)[0]
    settings = GenderSettings(file="", train_rows=100, repeats=5)
    real, control = (
        gender.repeat_probe(vectors, labels, np.arange(300), settings, shuffled) for shuffled in (False, True)
    )
    assert np.mean(real[0]) > 0.9 > 0.65 > np.mean(control[0])
    assert real[1].sum() / real[2].sum() == pytest.approx(np.mean(real[0]))


def test_the_same_vectors_give_the_same_map():
    vectors, settings = (
        np.random.default_rng(0).normal(size=(80, 8)),
        UmapSettings(sentences=80, neighbours=10, min_dist=0.005),
    )
    assert to_plane(vectors, settings) == to_plane(vectors.copy(), settings)
