import re

import pytest
from project import CONFIGS, ROOT

from interlingua.config import load_config
from interlingua.errors import UserError
from interlingua.workflow.launch import snakemake_arguments
from interlingua.workflow.plan import Plan
from interlingua.workflow.settings import Settings


@pytest.mark.parametrize("overlay", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.name)
def test_every_overlay_is_valid(overlay):
    assert Settings(Plan(load_config(CONFIGS[0], overlay))).outline.tables


def test_the_thesis_has_all_its_tables_and_figures():
    plan = Plan(load_config(CONFIGS[0]))
    outline = Settings(plan).outline
    assert len(plan.directions) == 12
    assert list(outline.tables)[:12] == [f"table{number:02}" for number in range(2, 14)]
    assert list(outline.figures)[:7] == [f"figure{number:02}" for number in range(7, 14)]
    assert outline.thesis_data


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
        ({"seeds": [0]}, "seeds.0"),
        ({"directions": ["en-it"]}, "en-it must join two of the languages"),
        ({"languages": ["en", "de", "it"]}, "none holds de-it"),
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


def test_the_baseline_does_not_feel_the_pos_weight():
    plain, weighted = load_config(*CONFIGS), load_config(*CONFIGS, training={"pos_weight": 0.3})
    assert plain.variant("baseline") == weighted.variant("baseline")
    assert plain.variant("pos_shared") != weighted.variant("pos_shared")


def test_untrained_encoders_and_decoders_are_not_evaluated():
    plan = Plan(load_config(*CONFIGS, directions=["en-de", "fr-en"]))
    assert plan.translated("synthetic") == ["en-de", "fr-en", "fr-de"]


def test_a_preset_and_the_users_config_files_are_all_kept():
    arguments = snakemake_arguments("demo", ["--configfile", "a.yaml", "bleu", "--configfile=b.yaml", "-n"])
    assert arguments[:4] == ["--configfile", str(ROOT / "configs/demo.yaml"), "a.yaml", "b.yaml"]
    assert arguments[-2:] == ["bleu", "-n"]
