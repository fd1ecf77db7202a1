"""`universal` and `rnn`: one encoder, one decoder and one vocabulary for all languages."""

from itertools import product

import numpy as np
import pytest
import torch
from project import same_weights
from sacrebleu import corpus_bleu

from interlingua import load
from interlingua.errors import UserError
from interlingua.files import read_lines
from interlingua.model.packing import Packing, decoder_inputs
from interlingua.symbols import EOS


@pytest.fixture(scope="module", params=["universal", "rnn"])
def model(request, prepared, tmp_path_factory):
    project = prepared.copy(tmp_path_factory.mktemp(request.param)).but(
        variants=[request.param],
        model={"dropout": 0, "pos_head": "individual"},
        training={"validate_every": 100, "warmup_updates": 30, "batches_per_pair": 1, "batch_tokens": 200},
        stopping={"max_updates": 300},
    )
    return load(project.train(request.param), threads=1)


def references(prepared, lang):
    return list(read_lines(prepared.layout.references("synthetic", lang)))


def test_the_tag_alone_chooses_the_language(model, prepared):
    assert {name.split(".")[1] for name in model.folder.weights("languages.")} == {"joint"}
    for target in ("de", "fr"):
        found = model.translate(references(prepared, "en"), "en", target)
        assert corpus_bleu(found, [references(prepared, target)]).score > 25


def test_a_tag_in_the_text_is_text(model):
    assert not set(model.ids(["<2de> x"], "en")[0]) & set(model.folder.starts.values())
    assert model.pipeline("en").subwords._processor.id_to_piece(model.folder.starts["fr"]) == "<2fr>"


def test_a_line_does_not_feel_its_neighbours(model, prepared):
    lines = references(prepared, "de")[:8]
    assert model.translate(lines, "de", "fr") == [model.translate([line], "de", "fr")[0] for line in lines]
    np.testing.assert_allclose(model.embed(lines, "de"), [model.embed([line], "de")[0] for line in lines], atol=1e-5)
    assert model.decoder_layers(lines, "de", {"de": lines})["de"].shape == (1, 8, 32)


def test_the_search_reads_the_model_that_training_sees(model, prepared):
    language, cpu = model.encoder("en").language, torch.device("cpu")
    for line in references(prepared, "en")[:5]:
        (ids,) = model.ids([line], "en")
        (written,) = model._translators("en", "de").search([ids], 1, 1.0)
        written = np.array([*written, EOS])
        source, target = Packing([np.array([len(ids)])], cpu), Packing([np.array([len(written)])], cpu)
        inputs = target.fill(decoder_inputs(written, model.folder.starts["de"]))
        states = language.decode(inputs, target, language.encode(source.fill(np.array(ids)), source), source)
        assert (states[: len(written)] @ language.output_weight.T).argmax(1).tolist() == written.tolist()


@pytest.mark.parametrize(("variant", "precision"), list(product(["universal", "rnn"], ["fp32", "bf16"])))
def test_a_continued_training_equals_an_unbroken_one(project, tmp_path, variant, precision):
    project = project.but(variants=[variant], compute={"precision": precision}, stopping={"max_updates": 4})
    other = project.copy(tmp_path / "other")
    project.train(variant)
    other.but(stopping={"max_updates": 2}).train(variant)
    other.train(variant)
    assert same_weights(project.weights(variant), other.weights(variant))


def test_fairseq_refuses_them(project):
    with pytest.raises(UserError, match=r"cannot do model\.family"):
        project.but(engine="fairseq", variants=["rnn"]).write_settings("train.rnn.seed1")
