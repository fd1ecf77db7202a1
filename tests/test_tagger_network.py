"""Stanza's published taggers have word vectors and further heads, which those that the workflow trains lack."""

import random

import stanza
import torch
from stanza.models import tagger
from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab

from interlingua.files import write_lines
from interlingua.text.tagger_network import TaggerNetwork
from interlingua.text.train_tagger import NETWORK


def test_such_a_tagger_gives_the_tags_of_stanzas_own_pipeline(tmp_path, monkeypatch):
    monkeypatch.setattr("interlingua.text.tagger_network.BATCH_WORDS", 40)
    rng = random.Random(0)
    words = ["".join(rng.choices("abcDEé", k=rng.randint(1, 9))) for _ in range(60)] + ["?", "?!?"]
    tags = {word: rng.choice(["NOUN", "VERB", "ADJ", "DET"]) for word in words}
    sentences = [rng.choices(words, k=rng.randint(1, 12)) for _ in range(80)]

    def conllu(own):
        for n, word in enumerate(own, 1):
            yield f"{n}\t{word}\t_\t{tags[word]}\t{tags[word][0]}\tNumber=Sing\t{n - 1}\tdep\t_\t_"
        yield ""

    write_lines(treebank := tmp_path / "a.conllu", (line for own in sentences for line in conllu(own)))
    known = PretrainedWordVocab(sorted({word.lower() for word in words[:40]}))
    table = torch.tensor([[rng.gauss(0, 9), rng.gauss(0, 9)] for _ in range(len(known))])
    Pretrain(vocab=known, emb=table).save(vectors := str(tmp_path / "vectors.pt"))
    options = f"--train_file {treebank} --eval_file {treebank} --wordvec_pretrain_file {vectors} --save_dir {tmp_path}"
    options += " --lang en --shorthand en_toy --save_name tagger.pt --max_steps 30 --eval_interval 30"
    tagger.main([*NETWORK.removeprefix("--no_pretrain").split(), *options.split()])

    (tmp_path / "resources.json").write_text("{}")
    pipeline = stanza.Pipeline(
        "en", dir=str(tmp_path), processors="tokenize,pos", pos_model_path=str(tmp_path / "tagger.pt"),
        pos_pretrain_path=vectors, tokenize_pretokenized=True, download_method=None, allow_unknown_language=True,
    )  # fmt: skip
    sentences += [[word.upper() + "x" * rng.randint(0, 1) for word in own] for own in sentences]
    expected = pipeline(sentences).get("upos")
    network = TaggerNetwork(pipeline.processors["pos"])
    assert [network.tags[own] for own in network(sentences)] == expected
    assert len(set(expected)) == 4
