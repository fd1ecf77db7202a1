"""Which batches an update has, and what it does with languages that have none."""

from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from project import CONFIGS
from test_update import FREE, batches, distance, store, trainer

from interlingua.config import Direction
from interlingua.experiment import load_config
from interlingua.inference.beam import TorchTranslator
from interlingua.inference.hypotheses import Found
from interlingua.symbols import EOS
from interlingua.training.batches import Batch, Bitext, update_batches
from interlingua.training.denoising import with_noise
from interlingua.training.sampling import Sampler, batches_per_update, drawn_so_far, shares
from interlingua.training.self_training import SelfTraining, translate_third_sides

CENTRIC = [Direction(own) for own in ("de-en", "en-de", "en-fr", "fr-en")]


def bitexts(*sizes):
    stores, pairs = store([3]), [(f"l{n}", "en") for n in range(len(sizes))]
    return [
        Bitext(pair, np.zeros((size, 2), int), dict.fromkeys(pair, stores), 30, 1)
        for pair, size in zip(pairs, sizes, strict=True)
    ]


@pytest.mark.parametrize(
    ("sizes", "sampling", "expected"),
    [
        ((400, 19_600), "auto", (1 / 8, 7 / 8)),
        ((1920, 1965, 2007, 1700), "auto", (1 / 4,) * 4),
        ((400, 19_600), "equal", (1 / 2, 1 / 2)),
        ((100, 300), 1, (1 / 4, 3 / 4)),
        ((100, 3200), 5, (1 / 3, 2 / 3)),
        ((100, 300, 5), {"en-l0": 2, "l2-en": 0.5}, (4 / 7, 2 / 7, 1 / 7)),
    ],
)
def test_each_pair_gets_its_share_of_the_batches(sizes, sampling, expected):
    assert shares(bitexts(*sizes), sampling) == pytest.approx(expected)
    sampler = Sampler(bitexts(*sizes), sampling, 3)
    drawn = Counter(next(iter(batch.sides)) for update in range(1, 57) for batch in sampler.batches(update))
    assert [drawn[f"l{n}"] for n in range(len(sizes))] == pytest.approx([168 * own for own in expected])


@given(st.lists(st.floats(0.01, 100), min_size=1, max_size=12), st.integers(0, 10**7))
def test_one_more_draw_never_takes_one_back(weights, draws):
    own = [weight / sum(weights) for weight in weights]
    before, after = drawn_so_far(own, draws), drawn_so_far(own, draws + 1)
    assert sum(before) == draws
    assert sorted(np.subtract(after, before)) == [0] * (len(own) - 1) + [1]


def test_the_thesis_gets_the_batches_that_it_always_had():
    recipe, stores = load_config(CONFIGS[0]).training, dict.fromkeys("abcd", store(np.arange(300) % 9 + 2))
    pairs = [pair for pair in permutations("abcd", 2) if pair[0] < pair[1]]
    own = [Bitext(pair, np.arange(200 + 9 * n).repeat(2).reshape(-1, 2), stores, 30, 1) for n, pair in enumerate(pairs)]
    sampler = Sampler(own, recipe.sampling, batches_per_update(recipe, 6))
    for update in (1, 2, 1234):
        ours, theirs = (
            [[side.sentences.tolist() for side in batch.sides.values()] for batch in drawn]
            for drawn in (sampler.batches(update), update_batches(own, update, 16))
        )
        assert ours == theirs
    assert [batches_per_update(recipe, pairs) for pairs in (1, 6, 49, 1225)] == [16, 96, 96, 96]


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
def test_a_language_without_a_batch_stands_still(optimizer):
    selecting, plain = (trainer(optimizer=optimizer, model={"sharing": {"decoder": "all"}}) for _ in range(2))
    german = [batch for batch in batches(2) if "fr" not in batch.sides]
    for one in (selecting, plain):
        one.update(one.prepare(batches(), FREE), 1)
    before = {name: weight.clone() for name, weight in selecting.weights.masters.items()}
    selecting.weights.select(["de", "en"])
    for one in (selecting, plain):
        one.update(one.prepare(german, FREE), 2)
    for name, weight in selecting.weights.masters.items():
        assert torch.equal(weight, before[name] if ".fr." in name else plain.weights.masters[name])
    assert not torch.equal(before[name := "languages.fr.embedding.weight"], plain.weights.masters[name])


def test_noise_drops_its_share_and_moves_no_subword_far():
    lengths = np.full(400, 21)
    side = store(lengths).take(np.arange(400))
    side = replace(side, ids=np.tile([*range(4, 24), EOS], 400))
    dropped = with_noise(Batch({"de": side}), 0.25, 0, np.random.default_rng(1)).noised
    assert len(dropped.ids) == pytest.approx(400 + 0.75 * 8000, rel=0.02)
    assert np.array_equal(np.flatnonzero(dropped.ids == EOS) + 1, np.cumsum(dropped.lengths))
    shuffled = with_noise(Batch({"de": side}), 0, 3, np.random.default_rng(1)).noised
    assert np.abs(shuffled.ids - side.ids).max() == 3
    assert np.array_equal(np.sort(shuffled.ids.reshape(400, 21)), np.sort(side.ids.reshape(400, 21)))


def test_self_training_translates_along_trained_directions_into_untrained_ones():
    assert SelfTraining(CENTRIC, [], 1, 1).choices(("de", "en")) == [(("en", "fr"), (("de", "fr"), ("fr", "de")))]
    assert SelfTraining(CENTRIC[:3], [], 1, 1).choices(("de", "en")) == [(("en", "fr"), (("de", "fr"),))]
    assert not SelfTraining(CENTRIC, ["de", "en", "fr"], 1, 1).choices(("de", "en"))
    assert not SelfTraining(list(FREE), [], 1, 1).choices(("de", "en"))


def test_a_third_side_trains_as_a_corpus_of_the_models_translations_would_less_its_loops(monkeypatch):
    def search(self, ids, lengths, cap):
        sound = [list(range(4, 4 + length)) for length in lengths[3:]]
        return [[Found(0, ids)] for ids in ([7, 5, 5, 5], [9, 4, 5, 4, 5], list(range(4, 4 + cap)), *sound)]

    monkeypatch.setattr(TorchTranslator, "search_batch", search)
    ours, plain = trainer(model={"pos_head": "none"}, directions=CENTRIC), trainer(model={"pos_head": "none"})
    real = [own for own in batches() if "en" in own.sides]
    extended = translate_third_sides(SelfTraining(CENTRIC, [], 1, 1).choose(real, 1), ours.system)
    ours.accumulate(ours.lay_out(extended, dict.fromkeys(CENTRIC, "n-n")), 1)
    made = [Batch({lang: own.sides[lang] for lang in own.made[0]}) for own in extended if own.made]
    plain.accumulate(plain.prepare([*real, *made], FREE), 1)
    assert sum(len(own.sides["en"].lengths) for own in extended if not own.made) == 2 * 3
    assert sum(len(own.sides["de"].lengths) for own in made) == sum(len(own.sides["en"].lengths) for own in real) - 6
    assert distance(ours.weights.gradient, plain.weights.gradient) < 1e-5
