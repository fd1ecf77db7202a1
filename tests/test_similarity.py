import numpy as np
import pytest
from scipy.stats import pearsonr

from interlingua import load
from interlingua.corpus.sts import read_sts
from interlingua.errors import UserError
from interlingua.evaluations.sts import encoder_score, pairs_file
from interlingua.files import read_json, read_lines, write_lines
from interlingua.scores import read_scores
from interlingua.subjects.outside import download_folder

TRACK = "track5.en-en"


def test_pairs_that_training_saw_are_left_out_and_counted(project):
    path = project.folder / f"data/synthetic/sts.input.{TRACK}.txt"
    project.step("sts_pairs")
    before = read_json(pairs_file(project.layout))["tracks"][TRACK]
    seen = list(read_lines(project.layout.sentences("en")))[-1].upper()
    write_lines(path, (line.replace(before["pairs"][0][0], seen) for line in list(read_lines(path))))
    project.step("sts_pairs")
    after = read_json(pairs_file(project.layout))["tracks"]
    assert (list(after), after[TRACK]["pairs"], after[TRACK]["seen"]) == (
        [TRACK],
        before["pairs"][1:],
        before["seen"] + 1,
    )


def test_a_snapshot_is_the_model_of_its_update(project, tmp_path):
    shorter = project.copy(tmp_path / "shorter").but(stopping={"max_updates": 4})
    project.train()
    project.step("sts_pairs")
    project.step("score_sts.baseline.seed1")
    scores = read_scores(project.layout.scores("baseline", 1, "sts"))
    values = {(row.method, row.step): row.value for row in scores.rows if row.metric == "pearson"}
    assert list(scores.details["maps"]) == ["4", "8", "12"]
    assert values["", ""] == values["", "12"] != values["embeddings", ""]
    first, second, gold = zip(*read_json(pairs_file(project.layout))["tracks"][TRACK]["pairs"], strict=True)
    expected = pearsonr(load(shorter.train()).similarity(first, second, ("en", "en")), gold).statistic
    assert values["", "4"] == pytest.approx(expected, abs=0.01)


def test_a_hugging_face_encoder_is_mean_pooled(project, tmp_path):
    from transformers import BertConfig, BertModel, BertTokenizer

    words = sorted({word for line in read_lines(project.layout.sentences("en")) for word in line.lower().split()})
    vocabulary = {word: number for number, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    config = BertConfig(vocab_size=len(vocabulary), hidden_size=16, num_hidden_layers=1, num_attention_heads=2)
    tokenizer, bert = BertTokenizer(vocab=vocabulary), BertModel(config).eval().requires_grad_(False)
    for part in (tokenizer, bert):
        part.save_pretrained(project.folder / download_folder("tiny/bert"))
    project.step("sts_pairs")
    project.but(sts={"encoders": ["tiny/bert"]}).step("score_encoder.tiny+bert")

    def vector(text):
        mean = bert(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0).numpy()
        return mean / np.linalg.norm(mean)

    pairs = read_json(pairs_file(project.layout))["tracks"][TRACK]["pairs"]
    expected = pearsonr([vector(a) @ vector(b) for a, b, _ in pairs], [gold for *_, gold in pairs]).statistic
    assert read_scores(encoder_score(project.layout, "tiny/bert")).rows[0].value == pytest.approx(expected, abs=1e-3)


def test_the_real_tracks(pack):
    def track(name, scored=None):
        return read_sts(pack / f"sts2017/STS.input.{name}.txt", pack / f"sts2017/STS.gs.{name}.txt", scored)

    assert len(track("track4b.es-en")) == len(track("track6.tr-en", 250)) == 250
    with pytest.raises(UserError, match=r"500 pairs, but .* 250 scores"):
        track("track6.tr-en")
