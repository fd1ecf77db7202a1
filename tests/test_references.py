"""Outside models: as subjects, in the workflow, and in `interlingua evaluate`."""

import csv
import json
import shutil

import numpy as np
import pytest
import torch
from outside_models import save_bert, save_translator
from project import interlingua, rules_of

from interlingua import load
from interlingua.errors import UserError
from interlingua.files import read_json, read_lines, write_lines
from interlingua.inference.length_cap import length_cap
from interlingua.subjects import hub
from interlingua.subjects.huggingface import HuggingFaceEncoder
from interlingua.subjects.huggingface_translator import HuggingFaceTranslator
from interlingua.subjects.outside import Outside

LINES = ["The cat's here, isn't it?", "", "Zoë said “hello” — twice.", "猫がいる。", "The cat's here, isn't it?", "a"]


def opened(folder, kind="encoder"):
    subject = HuggingFaceEncoder if kind == "encoder" else HuggingFaceTranslator
    return subject(Outside(folder=folder, kind=kind, text="reversible"), "cpu")


def texts_of(project, dataset="synthetic"):
    return {lang: list(read_lines(project.layout.references(dataset, lang))) for lang in project.plan.languages}


def values(rows, **equal):
    return {row["subject"]: float(row["value"]) for row in rows if all(row[key] == own for key, own in equal.items())}


def test_one_pass_gives_sentences_layers_and_each_words_first_subword(tmp_path):
    tokenizer, bert = save_bert(tmp_path, LINES)
    words, encoding = opened(tmp_path).encode(LINES, "en", layers=True)
    assert not encoding.sentences[1].any()
    assert words[1] == []
    by_line = np.split(encoding.word_layers, np.cumsum(list(map(len, words))), 1)
    for row, line in ((row, line) for row, line in enumerate(LINES) if line):
        read = tokenizer(line, return_tensors="pt")
        states = torch.cat(bert(**read, output_hidden_states=True).hidden_states).numpy()
        assert encoding.layers[:, row] == pytest.approx(states.mean(1), abs=1e-5)
        assert encoding.sentences[row] == pytest.approx(states[-1].mean(0), abs=1e-5)
        cursor, firsts = 0, []
        for word in words[row]:
            cursor = line.index(word, cursor) + len(word)
            firsts.append(read.char_to_token(cursor - len(word)))
        assert by_line[row] == pytest.approx(states[:, firsts], abs=1e-5)
    assert np.array_equal(encoding.words, encoding.word_layers[-1])
    assert opened(tmp_path).embed([], "en").shape == (0, 16)


def test_a_model_with_its_own_pooling_keeps_it(tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

    save_bert(tmp_path / "bert", LINES)
    theirs = SentenceTransformer(modules=[Transformer(str(tmp_path / "bert")), Pooling(16, "cls"), Dense(16, 5)])
    theirs.save(str(tmp_path / "pooled"), create_model_card=False)
    lines = list(filter(None, LINES))
    assert opened(tmp_path / "pooled").embed(lines, "en") == pytest.approx(theirs.encode(lines), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("modules.json", [{"idx": 0, "name": "0", "path": "", "type": "mine.Module"}]),
        ("config.json", {"model_type": "mine", "auto_map": {"AutoModel": "mine.Model"}}),
    ],
)
def test_a_models_own_code_is_never_run(tmp_path, name, content):
    save_bert(tmp_path, LINES)
    (tmp_path / name).write_text(json.dumps(content))
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(UserError, match="own code, which is never run"):
        opened(tmp_path).embed(LINES, "en")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("family", "source", "target"),
    [("marian", None, None), ("m2m100", "de", "__en__"), ("nllb", "deu_Latn", "eng_Latn")],
)
def test_a_translator_is_told_both_languages(prepared, tmp_path, family, source, target):
    lines = texts_of(prepared)["de"]
    tokenizer, model = save_translator(tmp_path / family, family, lines)
    subject, forced = opened(tmp_path / family, "translator"), {}
    assert (subject.translates("de", "en"), subject.translates("en", "de")) == (True, family != "marian")
    assert not subject.translates("de", "tlh")
    if source:
        tokenizer.src_lang, forced = source, {"forced_bos_token_id": tokenizer.convert_tokens_to_ids(target)}
    read = tokenizer(lines[:1], return_tensors="pt")
    written = model.generate(**read, **forced, num_beams=2, max_new_tokens=length_cap(read["input_ids"].shape[1]))
    expected = " ".join(tokenizer.decode(written[0], skip_special_tokens=True).split())
    assert expected
    assert subject.translate([lines[0], " "], "de", "en", beam=2) == [expected, ""]
    with pytest.raises(UserError, match="does not translate from 'de' into 'tlh'"):
        subject.translate(lines, "de", "tlh")


def test_references_are_columns_wherever_they_can_be(project, model_folder, monkeypatch, tmp_path, open_page):
    texts = texts_of(project)
    save_bert(published := tmp_path / "0123abcd", [line for own in texts.values() for line in own])
    monkeypatch.setattr(
        hub,
        "snapshot_download",
        lambda name, **options: shutil.copytree(published, options["cache_dir"] / published.name),
    )
    save_translator(project.folder / "marian", "marian", texts["de"])
    shutil.copytree(model_folder, project.folder / "earlier")
    project = project.but(
        variants=["baseline"],
        seeds=[1, 2],
        references=["tiny/bert.v2", "marian", {"model": "earlier", "name": "last year's"}],
        evaluations=["bleu", "pos_probe", "retrieval", "layers", "xnli", "gender", "umap", "sts", "mining"],
        decoding={"beam": 1},
    )
    assert "fetch_encoder" in rules_of(project.run("download"))
    monkeypatch.setattr(hub, "snapshot_download", None)
    project.run()
    assert project.run(dry=True) == []
    rows = project.metrics()

    def tasks(variant):
        assert {row["seed"] for row in rows if row["variant"] == variant} == {""}
        return {row["task"] for row in rows if row["variant"] == variant}

    encoding = {"pos_probe", "retrieval", "layers", "xnli", "gender", "sts", "mining", "extraction"}
    assert (tasks("tiny/bert.v2"), tasks("marian")) == (encoding, {"translation"})
    assert tasks("last year's") == {*encoding, "translation"}
    assert list(values(rows, variant="marian", metric="bleu")) == ["de-en"]
    vectors = {lang: opened(published).embed(own, lang) for lang, own in texts.items()}
    nearest = (vectors["de"] @ (vectors["fr"] / np.linalg.norm(vectors["fr"], axis=1, keepdims=True)).T).argmax(1)
    error = np.mean([texts["fr"][found] != text for found, text in zip(nearest, texts["fr"], strict=True)])
    assert values(rows, variant="tiny/bert.v2", metric="error")["de-fr"] == pytest.approx(error)
    translated = project.layout.translation("last year's", 0, "synthetic", "en-fr")
    assert list(read_lines(translated)) == load(model_folder).translate(texts["en"], "en", "fr", beam=1)

    assert "tiny/bert.v2 is at revision 0123abcd" in project.layout.table("comparison", "md").read_text()
    with project.layout.table("comparison", "csv").open() as file:
        compared = {(row["Measure"], row["Variant"]): row for row in csv.DictReader(file)}
    means = [
        np.mean([float(row["value"]) for row in rows if (row["variant"], row["metric"]) == (own, "error")])
        for own in ("tiny/bert.v2", "baseline")
    ]
    difference = compared["Retrieval error, synthetic", "tiny/bert.v2"]["Difference"]
    assert float(difference) == pytest.approx(means[0] - means[1], abs=6e-4)
    assert len(read_json(project.layout.root / "umap/tiny+bert+v2.json")["content"]) == 10
    page = open_page(project.layout.root / "explorer.html")
    page.wait_for_selector("[data-ready]")
    page.select_option("#view", "the de decoder, layer 1")
    assert "no such map" in page.locator(".sentences", has_text="tiny/bert.v2").inner_text()
    assert "train" not in rules_of(project.but(references=["marian"]).run())
    assert {row["variant"] for row in project.metrics()} == {"baseline", "marian", ""}


@pytest.mark.parametrize(
    ("references", "message"),
    [
        (["no/such/folder"], "neither a folder nor a Hugging Face name"),
        (["data"], "data is no model folder"),
        ([{"model": "a/b", "name": "baseline"}], "would share their files"),
        ([{"model": "a/b", "revison": "main"}], "nearest valid one is 'revision'"),
    ],
)
def test_a_wrong_reference_is_named_before_any_job(project, references, message):
    with pytest.raises(UserError, match=message):
        project.but(references=references).run(dry=True)


def test_a_missing_extra_is_named_before_any_job(project, monkeypatch):
    monkeypatch.setattr("interlingua.subjects.outside.find_spec", lambda name: None)
    with pytest.raises(UserError, match="pip install sentence-transformers"):
        project.but(references=["a/b"]).run(jobs=0)


def test_evaluate_needs_only_models_and_files(prepared, model_folder, tmp_path):
    from sacrebleu import corpus_bleu

    texts = texts_of(prepared)
    for code, lang in (("eng", "en"), ("deu", "de"), ("bak", "de")):
        write_lines(tmp_path / f"mine.{code}", ["", *texts[lang], *[" "] * (lang == "de")])
    save_bert(tmp_path / "bert", texts["en"] + texts["de"])
    command = ["evaluate", model_folder, "bert", "--test", "mine.{lang}", "-o", "out", "--threads=1"]
    done = interlingua(*command, cwd=tmp_path)
    assert done.returncode == 0, done.stderr.decode()
    with (tmp_path / "out/metrics.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    bleu = corpus_bleu(load(model_folder).translate(texts["de"], "de", "en"), [texts["en"]]).score
    assert values(rows, metric="bleu")["deu-eng"] == pytest.approx(bleu)
    assert {row["supervision"] for row in rows if row["metric"] == "bleu"} == {"supervised"}
    assert {row["method"] for row in rows if (row["variant"], row["metric"]) == ("bert", "cka")} == {
        "encoder0",
        "encoder1",
        "encoder2",
    }
    assert "worse: test items" in next(
        line for line in done.stdout.decode().split("\n") if "xsim" in line and "| bert" in line
    )

    vectors = tmp_path / "out/vectors/bert/seed0/mine.npz"
    written = vectors.stat().st_mtime_ns
    assert interlingua(*command, cwd=tmp_path).stdout == done.stdout
    assert vectors.stat().st_mtime_ns == written


@pytest.mark.parametrize(
    ("files", "output", "message"),
    [
        ({"en": 2, "de": 3}, "out", "de has 3, en has 2"),
        ({"en": 2}, "out", "two languages are needed, and there is en"),
        ({"ja": 2, "en": 2}, "out", "has no two of the languages en, ja; it reads de, en, fr"),
        ({"en": 2, "de": 2}, ".", "holds other files"),
    ],
)
def test_evaluate_says_what_is_wrong(model_folder, tmp_path, files, output, message):
    for lang, count in files.items():
        write_lines(tmp_path / f"t.{lang}", ["a line"] * count)
    done = interlingua("evaluate", model_folder, "--test", "t.{lang}", "-o", output, cwd=tmp_path)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert message in done.stderr.decode()
    assert not (tmp_path / "out").exists()
