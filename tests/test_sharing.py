"""Modules that belong to a language, a group or all: in training, in the model folder and in decoding."""

import json
import subprocess
from collections import Counter

import numpy as np
import pytest
import torch
from project import CONFIGS, Project, contents, same_weights
from sacrebleu import corpus_bleu
from safetensors.numpy import load_file
from test_update import DIRECTIONS, FREE, LANGUAGES, VOCABULARY, distance, gradient, trainer

from interlingua import load
from interlingua.errors import UserError
from interlingua.experiment import load_config
from interlingua.files import read_lines
from interlingua.inference.beam import TorchTranslator
from interlingua.inference.translate import Translator
from interlingua.model.folder import text_files, write_model
from interlingua.model.packing import Packing, decoder_inputs
from interlingua.model.sharing import stored_name
from interlingua.model.sizing import count_weights, with_equal_weights
from interlingua.model.system import System
from interlingua.symbols import EOS
from interlingua.text.vocabulary import as_sampled

MIXED = {
    "encoder_layers": 3,
    "sharing": {"embeddings": "group", "encoder": ["language", "group", "all"], "decoder": "all"},
    "groups": {"north": ["eng", "de"]},
}
EVERYTHING = {**MIXED, "adapters": 8, "target_tag": "source"}
LEARNING = {
    "vocabulary_sizes": {"en": 700},  # which English and German share
    "training": {
        "validate_every": 350,
        "warmup_updates": 30,
        "batches_per_pair": 1,
        "batch_tokens": 200,
        "optimizer": "muon",
        "decay_until": 350,
    },
    "stopping": {"max_updates": 350},
}


def shape_of(**model):
    return load_config(*CONFIGS, model=model).variant("baseline").model


def trained(project):
    project.run(f"results/{project.layout.root.name}/models/baseline/seed1")
    return project.layout.model("baseline", 1)


@pytest.fixture(scope="module", params=[{"target_tag": "source"}, {"adapters": 8}], ids=["tagged", "adapters"])
def model(request, prepared, tmp_path_factory):
    project = prepared.copy(tmp_path_factory.mktemp("shared"))
    return load(trained(project.but(model={**MIXED, **request.param, "dropout": 0}, **LEARNING)), threads=1)


def test_each_part_has_the_owner_that_the_config_names():
    system = System(shape_of(**MIXED, tie_output=False, adapters=8), dict.fromkeys(LANGUAGES, VOCABULARY))

    def owners(part):
        return {name.split(".")[1] for name in system.weights() if name.split(".", 2)[2].startswith(part)}

    assert owners("embedding") == owners("output") == owners("encoder.layers.1") == {"group+north", "fr"}
    assert owners("encoder.layers.0") == owners("encoder.adapters.1") == owners("decoder.adapters.0") == {*LANGUAGES}
    assert owners("encoder.layers.2") == owners("encoder.norm") == owners("decoder.layers") == {"joint"}
    assert not owners("encoder.adapters.0")
    assert len(system.weights()) == len(list(system.parameters()))
    assert system.starts == {"de": 4, "en": 5, "fr": EOS}


def test_a_small_language_counts_for_more_in_its_groups_vocabulary():
    large, small = Counter(der=300, die=100), Counter(die=3, nie=1)
    assert as_sampled([large, small]) == {"der": 300, "die": 130, "nie": 10}


def test_a_shared_weights_gradient_is_the_sum_of_its_copies():
    shared = trainer(model={**MIXED, "sharing": {"encoder": ["language", "group", "all"], "decoder": "all"}})
    apart, shape = trainer(model={"encoder_layers": 3}), shared.system.shape
    names = {
        name: stored_name(shape, *name.split(".", 2)[1:]) if name.startswith("languages") else name
        for name in apart.weights.masters
    }
    apart.weights.restore({own: shared.weights.masters[name].numpy() for own, name in names.items()})
    found, _ = gradient(shared), gradient(apart)
    summed = [
        sum(apart.weights.masters[own].grad for own in names if names[own] == name) for name in shared.weights.trained
    ]
    assert distance(found, torch.cat([own.flatten() for own in summed])) < 1e-5


def test_a_frozen_side_leaves_a_shared_layer_to_the_other_directions():
    model, only_fr = {"sharing": {"encoder": "all"}}, {d: "n-n" if d.source == "fr" else "f-n" for d in DIRECTIONS}
    name, sizes = "languages.joint.encoder.norm.weight", []
    for schedule in (
        dict.fromkeys(DIRECTIONS, "f-n"),
        only_fr,
        {d: "f-n" if d.source == "fr" else "n-n" for d in FREE},
        FREE,
    ):
        gradient(one := trainer(model=model), schedule)
        sizes.append(one.weights.masters[name].grad)
    assert not sizes[0].any()
    assert distance(sizes[1] + sizes[2], sizes[3]) < 1e-5


def test_it_learns_and_the_right_search_decodes_it(model, prepared):
    english = list(read_lines(prepared.layout.references("synthetic", "en")))
    for target in ("de", "fr"):
        references = list(read_lines(prepared.layout.references("synthetic", target)))
        assert corpus_bleu(model.translate(english, "en", target), [references]).score > 25
    assert type(model._translators("en", "de")) is (TorchTranslator if model.folder.shape.adapters else Translator)


def test_the_search_reads_the_model_that_training_sees(model, prepared):
    reader, writer, cpu = model.encoder("de").language, model.encoder("en").language, torch.device("cpu")
    for ids in model.ids(read_lines(prepared.layout.references("synthetic", "de")), "de"):
        written = np.array([*model._translators("de", "en").search([ids], 1, 1.0)[0], EOS])
        source, target = Packing([np.array([len(ids)])], cpu), Packing([np.array([len(written)])], cpu)
        memory = reader.encode(source.fill(np.array(ids)), source, writer)
        states = writer.decode(target.fill(decoder_inputs(written, model.folder.starts["en"])), target, memory, source)
        assert (states[: len(written)] @ writer.output_weight.T).argmax(1).tolist() == written.tolist()


@pytest.mark.parametrize("beam", [1, 5])
def test_the_torch_search_agrees_with_ctranslate2(model_folder, prepared, beam):
    model = load(model_folder, threads=1)
    sentences = model.ids(list(read_lines(prepared.layout.sentences("en")))[:300], "en")
    ours = TorchTranslator(model.encoder("en").language, model.encoder("fr").language, EOS).search(sentences, beam, 1)
    theirs = model._translators("en", "fr").search(sentences, beam, 1)
    assert np.mean([one == other for one, other in zip(ours, theirs, strict=True)]) >= 0.99


def test_a_weight_that_no_search_knows_is_an_error(model_folder, tmp_path):
    folder = load(model_folder).folder
    weights = folder.weights("") | {"languages.de.decoder.gate.weight": np.ones(3, np.float32)}
    files = text_files(model_folder, folder.vocabularies)
    write_model(tmp_path / "m", folder.shape, weights, folder.vocabularies, files, folder.directions, {})
    with pytest.raises(UserError, match=r"do not fit .*decoder\.gate"):
        load(tmp_path / "m").translate(["The cook calls."], "en", "de")


def test_resuming_on_other_processes_gives_the_same_model(project, tmp_path):
    project = project.but(
        model={**EVERYTHING, "dropout": 0},
        directions=["en-de", "de-en", "en-fr", "fr-en"],
        training={"denoising": 0.5, "self_training": 0.5, "self_training_after": 2, "pairs_per_update": 1},
        compute={"precision": "fp32"},
    )
    resumed, double = project.copy(tmp_path / "resumed"), project.copy(tmp_path / "double")
    straight = json.loads((trained(project) / "model.json").read_text())["training"]["history"]
    for one in (resumed.but(stopping={"max_updates": 5}), resumed, double.but(stopping={"max_updates": 3})):
        trained(one)
    assert same_weights(project.weights(), resumed.weights())
    command = double.but(compute={"cpu_processes": 2}).train_command(threads=2)
    result = subprocess.run(command, cwd=double.folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    found = load(double.layout.model("baseline", 1)).folder.training
    assert [job["processes"] for job in found["sittings"]] == [1, 2]
    assert [v["summed"] for v in found["history"]] == pytest.approx([v["summed"] for v in straight], rel=1e-3)


@pytest.mark.parametrize("model", [EVERYTHING, {"family": "universal", "equal_weights": True}], ids=["mixed", "fair"])
def test_a_language_is_added_to_shared_modules_and_changes_none(project, model):
    old = project.but(model=model, directions=["en-de", "de-en"])
    base = trained(old)
    recipe = {"self_training": 1, "self_training_after": 4}
    new = Project(project.folder, experiment="added", directions=["en-fr", "fr-en"], base_model=str(base))
    added = trained(new := new.but(model={**model, "adapters": 8}, training=recipe))
    before, after = old.weights(), new.weights()
    assert same_weights(before, {name: after[name] for name in before})
    assert after["languages.fr.decoder.adapters.0.exit.linear.weight"].any()
    assert not any(name.startswith("languages.fr.decoder.layers") for name in after)
    lines = ["The cook calls the nurse.", "A book."]
    assert load(added).translate(lines, "en", "de", beam=1) == load(base).translate(lines, "en", "de", beam=1)
    assert load(added).folder.starts == load(base).folder.starts | {"fr": EOS}


def test_fine_tuning_starts_from_the_folder_and_leaves_it_alone(project, model_folder):
    before, stored = contents(model_folder), load_file(model_folder / "weights.safetensors")
    tuned = project.but(
        experiment="tuned",
        base_model=str(model_folder),
        directions=["en-de"],
        tests=[{"name": "synthetic", "files": "results/tiny/corpus/sets/synthetic.{lang}"}],
        model={"pos_head": "shared"},
        training={"fine_tune": True, "learning_rate": 1e-4},
    )
    after = load_file(tuned.prepare().train() / "weights.safetensors")
    moved = {name: np.abs(after[name] - weight).max() for name, weight in stored.items()}
    assert contents(model_folder) == before
    assert 0 < moved["languages.en.encoder.layers.0.feed_forward.exit.linear.weight"] < 12 * 1e-4 * 1.5
    assert not any(change for name, change in moved.items() if ".fr." in name or ".de.encoder" in name)
    assert len(load(tuned.layout.model("baseline", 1)).folder.directions) == 6


@pytest.mark.parametrize("languages", [2, 4, 12])
def test_a_fair_universal_model_has_the_baselines_number_of_weights(languages):
    shape = load_config(CONFIGS[0]).variant("universal_fair").model
    own, joint = ({f"l{n}": size for n in range(languages)} for size in (32_000, 64_000))
    wanted = count_weights(load_config(CONFIGS[0]).model, own)
    wide = with_equal_weights(shape, joint, own)
    assert count_weights(wide, joint) == pytest.approx(wanted, rel=1e-3)
    assert wide.width // wide.heads == 64
    assert 4 <= wide.feed_forward / wide.width < 5


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"sharing": {"encoder": ["language", "all"]}}, "lists 2 layers, but the encoder has 1"),
        ({"adapters": 8}, "no layer is shared"),
        ({"sharing": {"output": "all"}}, "with tie_output"),
        ({"sharing": {"decoder": "group"}, "groups": {"a": ["en", "de"], "b": ["deu"]}}, "'de' is listed twice"),
        ({"sharing": {"decoder": "group"}, "groups": {"a": ["en"]}}, "no two languages are in one"),
        ({"sharing": {"decoder": "group"}, "groups": {"a": ["en", "de", "nl"]}}, "'nl' is none of"),
    ],
)
def test_sharing_that_cannot_be_meant_is_refused(model, message):
    with pytest.raises(UserError, match=message):
        shape_of(**model)
