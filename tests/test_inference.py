import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from project import interlingua
from sacrebleu import corpus_bleu

from interlingua import load
from interlingua.errors import UserError
from interlingua.files import read_lines
from interlingua.inference.encode import load_system
from interlingua.inference.sentences import MAX_PART_TOKENS, length_cap, split_long
from interlingua.model.packing import Packing
from interlingua.symbols import EOS

LINES = [
    "The engineer brings the red table of the doctor to the market because she is happy.",
    "The cook calls the nurse.",
    "",
    "The baker does not send a book to the school.",
]


@pytest.fixture(scope="module")
def model(model_folder):
    return load(model_folder, threads=1)


def test_the_toy_task_is_learnt(model, prepared):
    sources, references = (list(read_lines(prepared.layout.references("synthetic", lang))) for lang in ("de", "fr"))
    assert corpus_bleu(model.translate(sources, "de", "fr"), [references]).score > 50


def test_via_translates_twice_unless_the_pivot_is_an_end(model, model_folder, prepared):
    lines = [*read_lines(prepared.layout.references("synthetic", "de")), ""]
    twice, direct = model.translate(model.translate(lines, "de", "en"), "en", "fr"), model.translate(lines, "de", "fr")
    options = "translate", model_folder, "--from=de", "--to=fr"
    printed = interlingua(*options, "--via=eng", stdin="".join(f"{line}\n" for line in lines).encode())
    assert printed.stdout.decode().splitlines() == twice != direct
    assert model.translate(lines, "de", "fr", via="de") == model.translate(lines, "de", "fr", via="fr") == direct
    assert b"has no language 'ru'" in interlingua(*options, "--via=ru", stdin=b"Ja\n").stderr


def test_ctranslate2_decodes_the_model_that_torch_trained(model):
    english, german = map(load_system(model.folder, ["en", "de"], "cpu").language, ("en", "de"))
    ids, written = model.pipeline("en").subwords.encode(model.pipeline("en").tokens(LINES[0])), [EOS]
    source = Packing([np.array([len(ids)])], torch.device("cpu"))
    memory = english.encode(source.fill(np.array(ids)), source)
    while len(written) < 40 and EOS not in written[1:]:
        packing = Packing([np.array([len(written)])], torch.device("cpu"))
        states = german.decode(packing.fill(np.array(written)), packing, memory, source)
        written.append(int((german.output_weight @ states[len(written) - 1]).argmax()))
    german = model.pipeline("de")
    assert model.translate(LINES[:1], "en", "de", beam=1) == [german.text(german.subwords.decode(written))]


def test_a_translation_that_is_cut_off_pays_for_its_end(model, prepared, monkeypatch):
    sentences = model.ids(read_lines(prepared.layout.references("synthetic", "en")), "en")
    for module in ("sentences", "translate"):
        monkeypatch.setattr(f"interlingua.inference.{module}.length_cap", lambda tokens: tokens - 1)
    english, german = (model.encoder(lang).language for lang in ("en", "de"))

    def nats(ids, written):
        source, target = (Packing([np.array([n])], torch.device("cpu")) for n in (len(ids), len(written) + 1))
        memory = english.encode(source.fill(np.array(ids)), source)
        states = german.decode(target.fill(np.array([EOS, *written])), target, memory, source)[: target.tokens]
        return float(torch.nn.functional.cross_entropy(states @ german.output_weight.T, torch.tensor([*written, EOS])))

    def leader(result):
        return result.hypotheses[np.argmax(result.scores / (1 + np.array(list(map(len, result.hypotheses)))))]

    translator = model._translators("en", "de")
    unpaid = [list(map(int, leader(result))) for result in translator._likeliest(sentences, 5)]
    paid = translator.search(sentences, 5, 1.0)
    gains = [nats(ids, old) - nats(ids, new) for ids, old, new in zip(sentences, unpaid, paid, strict=True)]
    assert min(gains) > -1e-4
    assert max(gains) > 0.1


@pytest.mark.parametrize("penalty", [0.5, 1.0, 2.0])
def test_the_length_penalty_is_ctranslate2s(model, prepared, penalty):
    english = read_lines(prepared.layout.references("synthetic", "en"))
    sentences = model.ids([" ".join(line.split()[::2]) for line in english], "en")  # broken, so that beams differ
    translator = model._translators("en", "de")
    theirs = translator._engine.translate_batch(
        [list(map(str, ids)) for ids in sentences], beam_size=5, length_penalty=penalty
    )
    ended = {index: list(map(int, result.hypotheses[0])) for index, result in enumerate(theirs)}
    ended = {index: ids for index, ids in ended.items() if len(ids) < length_cap(len(sentences[index]))}
    ours = translator.search(sentences, 5, penalty)
    assert {index: ours[index] for index in ended} == ended
    assert ours != translator.search(sentences, 5, 0)


def test_a_line_does_not_feel_its_neighbours(model):
    assert model.translate(LINES, "en", "de") == [model.translate([line], "en", "de")[0] for line in LINES]
    assert model.tag(LINES, "en") == [model.tag([line], "en")[0] for line in LINES]
    np.testing.assert_allclose(model.embed(LINES, "en"), [model.embed([line], "en")[0] for line in LINES], atol=1e-5)


def test_blank_lines_and_no_lines(model):
    assert (model.translate([" "], "en", "de"), model.tag([""], "en"), model.translate([], "en", "de")) == (
        [""],
        [[]],
        [],
    )
    assert not model.embed([""], "en").any()
    assert model.embed([], "en").shape == (0, 32)


def test_a_very_long_line_loses_no_text(model):
    long = " ".join([LINES[3]] * 150)
    first, middle, last = model.translate([LINES[1], long, LINES[3]], "en", "de")
    assert first
    assert middle == " ".join([last] * 150)
    subwords, tokens = model.pipeline("en").subwords, "book " * 700 + "x" * 600
    parts = list(split_long(tokens, subwords))
    assert max(map(len, parts)) <= MAX_PART_TOKENS
    assert [piece for part in parts for piece in part[:-1]] == subwords.encode(tokens)[:-1]


def test_the_commands_match_the_methods(model, model_folder, tmp_path):
    moved = shutil.copytree(model_folder, tmp_path / "mon modèle")
    text = ("\ufeff" + "\r\n".join(LINES)).encode()
    translated = interlingua("translate", moved, "--from", "EN", "--to", "de", stdin=text)
    assert translated.stdout.decode().split("\n")[:-1] == model.translate(LINES, "en", "de")
    tagged = interlingua("tag", moved, "--lang", "en", stdin=text).stdout.decode().split("\n")
    assert tagged[1] == " ".join(f"{word}/{tag}" for word, tag in model.tag(LINES, "en")[1])
    (tmp_path / "in.txt").write_bytes(text)
    interlingua("embed", moved, "--lang", "en", tmp_path / "in.txt", "-o", tmp_path / "out.npy")
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), model.embed(LINES, "en"), atol=1e-5)


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["--from", "it", "--to", "de"], b"", "no language 'it'"),
        (["--from", "en", "--to", "de", "absent.txt"], b"", "absent.txt: No such file"),
        (["--from", "en", "--to", "de"], b"caf\xe9\n", "UTF-8"),
    ],
)
def test_a_mistake_is_one_line(model_folder, arguments, stdin, message):
    result = interlingua("translate", model_folder, *arguments, stdin=stdin or b"a\n")
    assert (result.returncode, result.stdout, result.stderr.count(b"\n")) == (1, b"", 1)
    assert message in result.stderr.decode()


def test_translating_does_not_import_torch(model_folder):
    code = (
        "import sys, interlingua as i; i.load(sys.argv[1]).translate(['a'], 'en', 'de'); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, model_folder]) == b"False\n"


@pytest.mark.parametrize("name", ["weights.safetensors", "en.subwords.model", "de.truecase.json", "model.json"])
def test_a_damaged_folder_is_refused(model_folder, tmp_path, name):
    file = shutil.copytree(model_folder, tmp_path / "model") / name
    file.write_bytes(file.read_bytes()[:-9] + b"\1" * 9)
    with pytest.raises(UserError, match=f"{name}.*damaged"):
        load(file.parent)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(UserError, match="format 3 is newer"):
        load(tmp_path)
