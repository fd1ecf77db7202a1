import re

import pytest
from project import CONFIGS, ROOT

from interlingua.errors import UserError
from interlingua.experiment import Experiment, load_config
from interlingua.workflow.launch import snakemake_arguments
from interlingua.workflow.overlays import check_files
from interlingua.workflow.plan import Plan


@pytest.mark.parametrize("overlay", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.name)
def test_every_overlay_is_valid(overlay):
    assert Experiment(load_config(CONFIGS[0], overlay)).target("all")


def test_the_thesis_has_all_its_tables_and_figures():
    experiment = Experiment(load_config(CONFIGS[0]))
    names = {path.stem for path in experiment.target("all")}
    assert len(experiment.plan.directions) == 12
    assert names >= {*(f"table{n:02}" for n in range(2, 14)), *(f"figure{n:02}" for n in range(7, 14))}
    assert experiment.plan.on_thesis_data


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (
            {"training": {"pos_wieght": 0.3}},
            "training: unknown key 'pos_wieght'; the nearest valid one is 'pos_weight'",
        ),
        ({"definitions": {"pos_shared": {"training": {"pos_wieght": 1}}}}, "definitions.pos_shared.training: unknown"),
        ({"model": {"dropout": 1.5}}, "model.dropout: Input should be less than 1 (got 1.5)"),
        ({"model": {"heads": 5}}, "no multiple of heads 5"),
        ({"training": {"learning_rate": float("nan")}}, "training.learning_rate"),
        ({"variants": ["basline"]}, "'basline' is none of the definitions"),
        ({"seeds": [1, 1]}, "seeds: an entry is listed twice"),
        ({"evaluations": ["blue"]}, "'blue' is none of bleu, pos"),
        ({"xnli": {"epoks": 1}}, "xnli: unknown key 'epoks'"),
        ({"decoding": {"beam": 10**6}}, "decoding.beam: Input should be less than or equal to 1000"),
        ({"tests": [{"name": "t", "remove_from_training": False}]}, "needs `files`"),
        ({"seeds": [0]}, "seeds.0"),
        ({"directions": ["en-it"]}, "en-it must join two of the languages"),
        ({"languages": ["en", "de", "it"]}, "none pairs it with another"),
        ({"languages": ["en", "de", "it"], "directions": ["de-it"]}, "none holds de-it"),
        ({"languages": ["en", "pt-br"]}, "'pt-br' is no language code such as"),
        ({"vocabulary_sizes": {"it": 500}}, "'it' is none of the languages"),
        ({"training": {"freeze": ["n-n"]}}, "give one code for each"),
        ({"experiment": "../elsewhere"}, "experiment"),
    ],
)
def test_a_mistake_is_named(overrides, message):
    with pytest.raises(UserError, match=re.escape(message)):
        Plan(load_config(*CONFIGS, **overrides))


def test_values_may_be_strings_and_codes_upper_case():
    config = load_config(*CONFIGS, languages=["EN", "De"], decoding={"beam": "3"})
    assert (config.languages, config.decoding.beam) == (["en", "de"], 3)


def test_a_bare_no_is_norwegian(tmp_path):
    (tmp_path / "no.yaml").write_text("languages: [no, en]\npivot: no\ncorpora: [{languages: [no, en], files: [a]}]")
    config = load_config(*CONFIGS, tmp_path / "no.yaml")
    assert (config.languages, config.pivot, config.corpora[0].languages) == (["no", "en"], "no", ("no", "en"))


def test_the_baseline_does_not_feel_the_pos_weight():
    plain, weighted = load_config(*CONFIGS), load_config(*CONFIGS, training={"pos_weight": 0.3})
    assert plain.variant("baseline") == weighted.variant("baseline")
    assert plain.variant("pos_shared") != weighted.variant("pos_shared")


def test_untrained_encoders_and_decoders_are_not_evaluated():
    plan = Plan(load_config(*CONFIGS, directions=["en-de", "fr-en"]))
    assert list(plan.translated("synthetic")) == ["en-de", "fr-en", "fr-de"]


def test_a_preset_and_the_users_config_files_are_all_kept():
    first, second = str(ROOT / "configs/fast.yaml"), str(ROOT / "configs/freeze.yaml")
    arguments = snakemake_arguments("demo", ["--configfile", first, "bleu", f"--configfile={second}", "-n"])
    assert arguments[:4] == ["--configfile", str(ROOT / "configs/demo.yaml"), first, second]
    assert arguments[-2:] == ["bleu", "-n"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            b"training: {average: 2}\nseeds: [1]\ntraining: {clip_norm: 1}\n",
            "line 3: 'training' is already set on line 1",
        ),
        (b"model: {heads: 2, heads: 4}\n", "line 1: 'heads' is already set"),
        (b"seeds: [1]\ntraining:\n\taverage: 2\n", "line 3: found character"),
        (b"description: first: second\n", "line 1: mapping values"),
        (b"description: caf\xe9\n", "not UTF-8"),
        (b"# seeds: [1]\n", "sets nothing"),
    ],
)
def test_a_config_files_mistake_is_placed(tmp_path, content, message):
    (tmp_path / "mine.yaml").write_bytes(content)
    with pytest.raises(UserError, match=rf"mine\.yaml.*{message}"):
        snakemake_arguments(None, ["--configfile", str(tmp_path / "mine.yaml")])


def test_a_config_may_have_a_bom_crlf_and_merged_keys(tmp_path):
    text = "\ufeffdefinitions:\r\n\r\n  a: &a {model: {heads: 2}}\r\n  b: {<<: *a, model: {heads: 4}}\r\n"
    (tmp_path / "mine.yaml").write_bytes(text.encode())
    check_files([tmp_path / "mine.yaml"])
    assert load_config(*CONFIGS, tmp_path / "mine.yaml").variant("b").model.heads == 4
