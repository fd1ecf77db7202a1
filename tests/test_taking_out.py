"""What leaves the tool: exported directions, hypotheses with scores, and training curves."""

import struct

import ctranslate2
import numpy as np
import pytest
import torch
from project import interlingua
from tensorboardX.proto.event_pb2 import Event, SessionLog
from test_references import texts_of

from interlingua import load
from interlingua.errors import UserError
from interlingua.inference.beam import TorchTranslator
from interlingua.model.packing import Packing
from interlingua.symbols import EOS


def test_bare_ctranslate2_gives_our_translations(prepared, model_folder, tmp_path):
    command = ["export", model_folder, "--from", "en", "--to", "deu", "-o", tmp_path / "en-de"]
    assert interlingua(*command).returncode == 0
    model, lines = load(model_folder), texts_of(prepared)["en"]
    found = ctranslate2.Translator(str(tmp_path / "en-de")).translate_batch(model.tokenize(lines, "en"), beam_size=5)
    assert model.detokenize([own.hypotheses[0] for own in found], "de") == model.translate(lines, "en", "de")
    assert (tmp_path / "en-de/de.subwords.model").read_bytes() == (model_folder / "de.subwords.model").read_bytes()
    assert b"already there" in interlingua(*command).stderr


def test_a_gru_cannot_be_exported(project, tmp_path):
    with pytest.raises(UserError, match="no place for a GRU"):
        load(project.but(stopping={"max_updates": 4}).train("rnn")).export("en", "de", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@torch.no_grad()
def mean_log_probability(reader, writer, start, source, target):
    read, written = (Packing([np.array([count])], torch.device("cpu")) for count in (len(source), len(target) + 1))
    memory = reader.encode(read.fill(source), read, writer)
    states = writer.decode(written.fill([start, *target]), written, memory, read)[: len(target) + 1]
    return float((states @ writer.output_weight.T).log_softmax(1)[range(len(states)), [*target, EOS]].mean())


def test_both_searches_give_the_best_few_with_their_true_scores(prepared, model_folder):
    model = load(model_folder)
    parts = model.encoder("en").language, model.encoder("fr").language, model.folder.starts["fr"]
    sentences = model.ids(texts_of(prepared)["en"][:6], "en")
    for translator in (model._translators("en", "fr"), TorchTranslator(*parts)):
        found = translator.best_few(sentences, 4, 1.0, 3)
        assert [own[0].ids for own in found] == translator.search(sentences, 4, 1.0)
        for source, own in zip(sentences, found, strict=True):
            assert len({tuple(ids) for _, ids in own}) == 3
            expected = sorted((mean_log_probability(*parts, source, ids) for _, ids in own), reverse=True)
            assert [score for score, _ in own] == pytest.approx(expected, abs=1e-4)


def test_nbest_prints_numbered_rows_and_joins_sentences(prepared, model_folder):
    model, (first, second, *_) = load(model_folder), texts_of(prepared)["en"]
    lines = [first, "", f"{first} {second}"]
    printed = interlingua(
        "translate", model_folder, "--from=en", "--to=de", "--nbest=7", stdin="\n".join(lines).encode()
    )
    rows = [line.split("\t") for line in printed.stdout.decode().splitlines()]
    assert [row[0] for row in rows] == [*"1" * 7, "2", *"3" * 7]
    assert [rows[n][2] for n in (0, 7, 8)] == model.translate(lines, "en", "de", beam=7)
    a, b = model.translate_nbest([first, second], "en", "de", 7)
    means = sorted(((x.score + y.score) / 2 for x in a for y in b), reverse=True)
    assert [float(row[1]) for row in rows[8:]] == pytest.approx(means[:7], abs=2e-4)


def curve(folder, tag):
    """As TensorBoard reads it: file by file, forgetting the steps from a restart's on."""
    points = []
    for file in sorted(folder.glob("*tfevents*")):
        data = file.read_bytes()
        while data:
            (size,) = struct.unpack("<Q", data[:8])
            event, data = Event.FromString(data[12 : 12 + size]), data[16 + size :]
            if event.session_log.status == SessionLog.START:
                points = [own for own in points if own[0] < event.step]
            points += [(event.step, own.simple_value) for own in event.summary.value if own.tag == tag]
    return points


def test_curves_survive_a_resume_that_lost_updates(project):
    project.but(stopping={"max_updates": 4}).train()
    (state,) = project.layout.states.rglob("state.safetensors")
    saved = {path: path.read_bytes() for path in (state, *state.parent.glob("checkpoints/*"))}
    project.but(stopping={"max_updates": 8}).train()
    for path, content in saved.items():  # as if the job had been killed before it saved update 8
        path.write_bytes(content)
    history = load(project.train()).folder.training["history"]
    expected = [(own["update"], pytest.approx(own["directions"]["de-fr"]["translation"])) for own in history]
    assert curve(state.parent / "tensorboard", "valid_translation/de-fr") == expected
    assert [step for step, _ in curve(state.parent / "tensorboard", "train_translation/all")] == [4, 8, 12]
