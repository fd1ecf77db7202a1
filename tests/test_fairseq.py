"""fairseq as an engine, and as the oracle for our loss, gradients, beam search and tokenised BLEU."""

import json
import subprocess
from collections import defaultdict
from itertools import permutations

import numpy as np
import psutil
import pytest
from cluster import wait_for
from project import ROOT, Project

from benchmarks.fairseq_peer import generate
from interlingua import load
from interlingua.errors import UserError
from interlingua.evaluations.bleu.measure import Scorer
from interlingua.files import read_lines, write_lines
from interlingua.inference.sentences import length_cap
from interlingua.job import Job
from interlingua.text.moses import Moses
from interlingua.training import fairseq_bridge
from interlingua.training.building import build_trainer
from interlingua.training.statistics import POS, TOKENS, TRANSLATION
from interlingua.training.task import Task
from interlingua.training.weights import learning_rate

PYTHON = ROOT / ".peers/fairseq/bin/python"
ENGINE = {"engine": "fairseq", "compute": {"fairseq_python": str(PYTHON)}}
VARIANTS = ["baseline", "pos_individual", "pos_shared"]


@pytest.fixture(scope="module")
def real(pack, tmp_path_factory):
    """Tatoeba's shortest sentences."""
    if not PYTHON.exists():
        pytest.skip("fairseq's environment is not built: make fairseq")
    folder, corpora = tmp_path_factory.mktemp("real"), []
    for lang, name in (("de", "deu"), ("fr", "fra")):
        write_lines(folder / name, list(read_lines(pack / f"tatoeba/{name}.txt"))[:20_000])
        corpora.append({"languages": ["en", lang], "files": [name]})
    sets = {"valid": {"held_out": 100}, "tests": [{"name": "tatoeba", "held_out": 500}]}
    model = {"dropout": 0, "encoder_layers": 2, "decoder_layers": 2}
    return Project(folder, corpora=corpora, vocabulary=700, model=model, **sets, **ENGINE).prepare()


def task_of(project, variant):
    return Task(project.layout, project.plan.config.variant(variant), project.plan.directions, 1)


def fairseq(*arguments):
    result = subprocess.run(
        [PYTHON, *map(str, arguments)], env=fairseq_bridge.environment(1), capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr[-3000:]
    return result.stdout


@pytest.mark.fairseq
@pytest.mark.parametrize("variant", VARIANTS)
def test_loss_gradients_and_five_updates_are_fairseqs(real, tmp_path, variant):
    project = real.but(
        model={"tie_output": variant == "pos_shared"}, training={"pos_weight": 0.7}, compute={"precision": "fp32"}
    )
    task = task_of(project, variant)
    updates = [task.data.valid_batches[start::5] for start in range(5)]
    described = []
    for number, batches in enumerate(updates, 1):
        rows = {}
        for batch in batches:
            for source, target in permutations(batch.sides):
                rows.setdefault(f"{source}-{target}", []).extend(batch.sides[source].sentences.tolist())
        described.append({"rows": rows, "rate": learning_rate(task.variant.training, number)})
    assert len(described[0]["rows"]) == 6
    (tmp_path / "batches.json").write_text(json.dumps(described))
    options = fairseq_bridge.training_options(task, tmp_path)
    fairseq(ROOT / "tests/fairseq_oracle.py", tmp_path / "batches.json", tmp_path / "out.npz", *options)
    oracle = np.load(tmp_path / "out.npz")
    weights, gradients = (
        fairseq_bridge.our_names({name.split("/")[1]: oracle[name] for name in oracle if name.startswith(kind)}, task)
        for kind in ("weight/", "gradient/")
    )

    trainer = build_trainer(task, Job(1, 0, project.plan.config.compute), "cpu")
    assert weights.keys() == trainer.weights.masters.keys()
    trainer.weights.restore(weights)
    losses = []
    for number, batches in enumerate(updates, 1):
        statistics, _ = trainer.update(trainer.prepare(batches, dict.fromkeys(task.directions, "n-n")), number)
        losses.append((statistics[TRANSLATION].sum() + 0.7 * statistics[POS].sum()) / statistics[TOKENS].sum())
        if number == 1:
            theirs = np.concatenate([gradients[name].ravel() for name in trainer.weights.trained])
            assert np.linalg.norm(trainer.weights.gradient.numpy() - theirs) < 1e-4 * np.linalg.norm(theirs)
    assert losses == pytest.approx(oracle["losses"], abs=1e-4)


@pytest.mark.fairseq
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_model_from_fairseq_train_decodes_as_in_fairseq(real, tmp_path, variant):
    recipe = {"batches_per_pair": 1, "batch_tokens": 600, "warmup_updates": 100, "validate_every": 600}
    shape = {"width": 64, "feed_forward": 128, "encoder_layers": 1, "decoder_layers": 1}
    project = real.but(directions=["en-de", "de-en"], model=shape, training=recipe, stopping={"max_updates": 600})
    model = load(project.train(variant), threads=1)
    assert model.folder.training["engine"] == "fairseq"
    # fairseq does not split a line into its sentences.
    lines = read_lines(project.layout.references("tatoeba", "de"))
    sources = [line for line in lines if len(model.pipeline("de").sentences(line)) == 1]
    checkpoint = next(project.layout.state(variant, 1).rglob("600.pt"))
    # fairseq's length cap depends on the batch, so it is given ours, for the sentences of each cap in turn.
    by_cap, theirs = defaultdict(list), {}
    for line, ids in zip(sources, model.ids(sources, "de"), strict=True):
        by_cap[length_cap(len(ids))].append(line)
    for cap, lines in by_cap.items():
        (folder := tmp_path / str(cap)).mkdir()
        found, _ = generate(PYTHON, task_of(project, variant), checkpoint, model, lines, "de-en", folder, 1, cap)
        theirs |= zip(lines, map(model.pipeline("en").text, found), strict=True)
    ours = model.translate(sources, "de", "en")
    assert len(set(ours)) > 30
    assert np.mean(np.array(ours) == [theirs[line] for line in sources]) >= 0.99


@pytest.mark.fairseq
def test_tokenised_bleu_is_fairseq_scores(real, pack, tmp_path):
    """Tatoeba's second translations against its first. The text is fixed because fairseq-score compares
    n-grams by a weak hash, and on other text counts the odd match that is not there."""
    moses, translations = Moses("fr"), defaultdict(list)
    for line in list(read_lines(pack / "tatoeba/fra.txt"))[60_000:63_000]:
        english, french = line.split("\t")
        translations[english].append(moses.tokenize(french))
    references, hypotheses = zip(*(own[:2] for own in translations.values() if len(own) > 1), strict=True)
    write_lines(tmp_path / "hypotheses", hypotheses)
    write_lines(tmp_path / "references", references)
    printed = fairseq("-m", "fairseq_cli.score", "--sys", tmp_path / "hypotheses", "--ref", tmp_path / "references")
    scores, _ = Scorer(references, references)(hypotheses, hypotheses, "")
    assert f"BLEU4 = {scores['bleu_tokenized']:.2f}," in printed


@pytest.mark.fairseq
def test_the_engine_resumes_after_a_kill(real, tmp_path):
    project = real.copy(tmp_path / "killed").but(seeds=[1], stopping={"max_updates": 8})
    with pytest.raises(UserError, match="unequal corpora as many batches"):  # de-fr is far the smallest
        project.train()
    project = project.but(training={"sampling": "equal"})
    trainer = subprocess.Popen(project.train_command("pos_shared"), cwd=project.folder)
    wait_for(lambda: trainer.poll() is not None or any(project.layout.states.glob("pos_shared/*/*/fairseq/4.pt")))
    children = wait_for(lambda: psutil.Process(trainer.pid).children())  # the second leg
    for process in (trainer, *children):
        process.kill()
    trainer.wait()
    training = load(project.train("pos_shared")).folder.training
    assert [sitting["from_update"] for sitting in training["sittings"]] == [0, 4]
    assert [validation["update"] for validation in training["history"]] == [4, 8]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"training": {"optimizer": "muon"}}, "cannot do training.optimizer"),
        ({"compute": {"precision": "bf16"}, "model": {"family": "rnn"}}, "cannot do model.family, compute.precision"),
        ({"compute": {"fairseq_python": "absent/python"}}, "Run `make fairseq`"),
    ],
)
def test_what_fairseq_cannot_do_is_said_before_any_job(tmp_path, overrides, message):
    with pytest.raises(UserError, match=message):
        Project(tmp_path, **ENGINE).but(**overrides).write_settings("train.baseline.seed1")


@pytest.mark.fairseq
def test_a_training_in_fp32_goes_on_in_fp16(real, tmp_path):
    """On the CPU fairseq casts, but does not scale the loss."""
    project = real.copy(tmp_path / "half").but(seeds=[1], training={"sampling": "equal"}, stopping={"max_updates": 4})
    project.train("pos_shared")
    histories = {}
    for precision in ("fp32", "fp16"):
        longer = project.copy(tmp_path / precision).but(stopping={"max_updates": 8}, compute={"precision": precision})
        training = load(longer.train("pos_shared")).folder.training
        histories[training["sittings"][-1]["precision"]] = [own["translation"] for own in training["history"]]
        assert [sitting["from_update"] for sitting in training["sittings"]] == [0, 4]
    assert histories["float16"] != histories["float32"]
    assert histories["float16"] == pytest.approx(histories["float32"], abs=0.01)
