"""The packed, fused update against plain PyTorch on one sentence at a time."""

from dataclasses import replace
from itertools import pairwise, permutations

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from project import CONFIGS
from torch.nn import functional

from interlingua.config import Direction
from interlingua.errors import UserError
from interlingua.experiment import load_config
from interlingua.model.kernels import dropout
from interlingua.model.positions import sinusoids
from interlingua.model.system import System
from interlingua.symbols import EOS, NO_TAG
from interlingua.training import losses
from interlingua.training.batches import Bitext, Store, update_batches
from interlingua.training.freezing import adaptive_schedule
from interlingua.training.hardware import CPU_KERNELS, Hardware, activation_bytes, tokens_that_fit
from interlingua.training.muon import Muon
from interlingua.training.statistics import TRANSLATION
from interlingua.training.update import Trainer
from interlingua.training.weights import learning_rate

LANGUAGES, VOCABULARY = ("de", "en", "fr"), 50
DIRECTIONS = [Direction.of(a, b) for a, b in permutations(LANGUAGES, 2)]
FREE = dict.fromkeys(DIRECTIONS, "n-n")


def store(lengths, seed=0):
    offsets = np.cumsum([0, *lengths])
    ids = np.random.default_rng(seed).integers(4, VOCABULARY, offsets[-1])
    ids[offsets[1:] - 1] = EOS
    return Store(ids, offsets, np.where(ids == EOS, NO_TAG, ids % 17))


def batches(update=1):
    stores = {lang: store(np.random.default_rng(i).integers(2, 14, 40), i) for i, lang in enumerate(LANGUAGES)}
    rows = np.arange(40).repeat(2).reshape(-1, 2)
    return update_batches(
        [Bitext(pair, rows, stores, 40, 1) for pair in (("de", "en"), ("de", "fr"), ("en", "fr"))], update, 2
    )


def trainer(
    dtype=torch.float32,
    pass_tokens=10_000,
    compile=False,
    model=None,
    directions=DIRECTIONS,
    kernels=CPU_KERNELS,
    **recipe,
):
    shape = {"dropout": 0, "pos_head": "shared", "tie_output": False, **(model or {})}
    settings = load_config(*CONFIGS, model=shape, training={"pos_weight": 0.5, **recipe}).variant("baseline")
    torch.manual_seed(0)
    system = System(settings.model, dict.fromkeys(LANGUAGES, VOCABULARY))
    return Trainer(
        system,
        settings.training,
        directions,
        Hardware(torch.device("cpu"), dtype, pass_tokens, compile, kernels=kernels),
        1,
    )


def gradient(one, schedule=FREE, update=1):
    one.accumulate(one.prepare(batches(update), schedule), update)
    return one.weights.gradient.clone()


def distance(first, second):
    return float((first - second).norm() / second.norm())


def plain_stack(language, stack, ids, memory=None):
    def attention(part, query, key, value, causal=False):
        heads = [x.unflatten(1, (part.heads, -1)).transpose(0, 1) for x in (query, key, value)]
        return part.exit.linear(
            functional.scaled_dot_product_attention(*heads, is_causal=causal).transpose(0, 1).flatten(1)
        )

    x = language.embedding(ids) * 32**0.5 + torch.from_numpy(sinusoids(len(ids), 32))
    for layer in stack.layers:
        x = x + attention(layer.self_attention, *layer.self_attention.entry(x).chunk(3, 1), causal=memory is not None)
        if memory is not None:
            x = x + attention(
                layer.cross_attention,
                layer.cross_attention.entry(x),
                *layer.cross_attention.key_value(memory).chunk(2, 1),
            )
        x = x + layer.feed_forward.exit.linear(layer.feed_forward.entry(x).relu())
    return stack.norm(x)


@pytest.mark.parametrize(
    "model", [{"pos_head": "individual", "tie_output": True}, {"encoder_layers": 2, "decoder_layers": 2}]
)
def test_the_gradient_is_that_of_the_plain_loss(model, monkeypatch):
    monkeypatch.setattr(losses, "MIN_CHUNK_ROWS", 24)
    ours, system = trainer(model=model, kernels=replace(CPU_KERNELS, chunk_logits=1)), trainer(model=model).system
    translation = tagging = tokens = 0
    for batch in batches():
        for (source, read), (target, written) in permutations(batch.sides.items()):
            encoder, decoder = system.language(source), system.language(target)
            columns = [
                torch.from_numpy(v).split(side.lengths.tolist())
                for side, v in ((read, read.ids), (read, read.tags), (written, written.ids))
            ]
            for ids, tags, expected in zip(*columns, strict=True):
                memory = plain_stack(encoder, encoder.encoder, ids)
                logits = plain_stack(decoder, decoder.decoder, expected.roll(1), memory) @ decoder.output_weight.T
                smoothing = 0.1 * VOCABULARY / (VOCABULARY - 1)  # fairseq's 0.1, in torch's terms
                translation += functional.cross_entropy(logits, expected, label_smoothing=smoothing, reduction="sum")
                tagging += functional.cross_entropy(system.pos_head(source)(memory[:-1]), tags[:-1], reduction="sum")
                tokens += len(expected)
    expected = torch.autograd.grad((translation + 0.5 * tagging) / tokens, list(system.parameters()))
    assert distance(gradient(ours), torch.cat([part.to_dense().flatten() for part in expected])) < 1e-5
    assert ours.measure(batches())[TRANSLATION].sum() == pytest.approx(translation.item(), rel=1e-5)


@pytest.mark.parametrize("recipe", [{}, {"contrastive_weight": 0.3}])
def test_the_pass_size_does_not_change_the_update(recipe):
    assert distance(gradient(trainer(pass_tokens=1, **recipe)), gradient(trainer(**recipe))) < 1e-5


def test_bfloat16_is_close_to_float32():
    assert 0 < distance(gradient(trainer(torch.bfloat16)), gradient(trainer())) < 0.08


def test_a_frozen_side_gets_no_gradient_but_passes_it_on():
    frozen, free = trainer(), trainer()
    gradient(frozen, {d: "-".join("f" if lang == "de" else "n" for lang in d.split("-")) for d in DIRECTIONS})
    gradient(free)
    for (name, ours), theirs in zip(frozen.system.named_parameters(), free.system.parameters(), strict=True):
        if ".de." in name:
            assert not ours.grad.any()
        elif name.startswith("languages"):
            torch.testing.assert_close(ours.grad, theirs.grad)


def test_the_adaptive_schedule_frees_the_worst_pairs_and_freezes_each_language_once():
    worst = ({"de", "fr"}, {"en", "es"})
    codes = adaptive_schedule(
        {Direction.of(a, b): 2.0 if {a, b} in worst else 1.0 for a, b in permutations(("en", "de", "es", "fr"), 2)}
    )
    assert {d for d, code in codes.items() if code == "n-n"} == {"de-fr", "fr-de", "en-es", "es-en"}
    assert sorted(d[:2] for d, code in codes.items() if code == "f-n") == ["de", "en", "es", "fr"]
    assert all(codes[f"{d[3:]}-{d[:2]}"] == code[::-1] for d, code in codes.items())


def test_duplicates_are_no_negatives():
    vectors = torch.eye(3)[[0, 0, 1]]
    distinct, repeated = torch.tensor([[0, 1, 2], [0, 1, 2]]), torch.tensor([[0, 0, 2], [0, 1, 2]])
    assert losses.contrastive_loss(vectors, vectors, distinct, 0.01) == pytest.approx(2 / 3 * np.log(2))
    assert losses.contrastive_loss(vectors, vectors, repeated, 0.01) == pytest.approx(0)


def test_the_margin_is_taken_from_the_translations_cosine():
    vectors, sentences = torch.eye(2, requires_grad=True), torch.tensor([[0, 1], [0, 1]])
    loss = losses.contrastive_loss(vectors, vectors, sentences, 0.5, margin=0.25)
    assert loss.item() == pytest.approx(np.log(1 + np.exp(-0.75 / 0.5)))


def test_a_non_finite_gradient_is_not_applied():
    one = trainer()
    one.weights.masters["pos_heads.shared.bias"][0] = torch.inf
    before = one.weights.masters["languages.en.embedding.weight"].clone()
    with pytest.raises(UserError, match=r"update 7: .* not finite"):
        one.update(one.prepare(batches(), FREE), 7)
    assert torch.equal(before, one.weights.masters["languages.en.embedding.weight"])


@pytest.mark.parametrize("residual", [None, torch.zeros(500, 200)])
def test_dropout_keeps_its_share_and_the_mean(residual):
    torch.manual_seed(0)
    dropped = dropout(torch.ones(500, 200), 0.3, residual)
    assert float((dropped == 0).float().mean()) == pytest.approx(0.3, abs=0.005)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.01)


def test_the_learning_rate_is_figure_5s():
    recipe = load_config(CONFIGS[0]).training
    assert [learning_rate(recipe, update) for update in (1, 4001, 16001)] == pytest.approx([1e-7, 1e-3, 5e-4])


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), min_size=1, max_size=60), st.integers(10, 100))
def test_each_epoch_holds_each_row_once_in_batches_that_fit(lengths, max_tokens):
    stores = dict(zip("ab", map(store, zip(*lengths, strict=True)), strict=True))
    bitext = Bitext(("a", "b"), np.arange(len(lengths)).repeat(2).reshape(-1, 2), stores, max_tokens, 3)
    for start, end in pairwise(range(0, 3 * len(bitext), len(bitext))):
        epoch = [bitext.batch(position) for position in range(start, end)]
        assert sorted(row for batch in epoch for row in batch.sides["a"].sentences) == list(range(len(lengths)))
        for batch in epoch:
            count = len(batch.sides["a"].lengths)
            assert count == 1 or count * batch.longest <= max_tokens
            assert np.array_equal(batch.sides["a"].sentences, batch.sides["b"].sentences)


def test_the_thesis_model_has_308m_parameters_and_fits_batches_in_12_gb():
    shape = load_config(CONFIGS[0]).model
    with torch.device("meta"):
        parameters = sum(p.numel() for p in System(shape, dict.fromkeys(("en", "de", "es", "fr"), 32_000)).parameters())
    assert round(parameters / 1e6) == 308
    assert tokens_that_fit(12 * 2**30, shape, parameters, torch.float32) >= 2 * 2000
    assert activation_bytes(shape, torch.bfloat16) * 2 == activation_bytes(shape, torch.float32)


def test_muon_steps_as_torchs_does():
    torch.manual_seed(0)
    ours = [torch.zeros(shape) for shape in ((48, 16), (48, 16), (16, 64), (16, 16))]
    theirs = [matrix.clone() for matrix in ours]
    optimizers = (
        Muon(ours, 0.8, 0.1, torch.float32, 2**18),
        torch.optim.Muon(theirs, momentum=0.8, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(3):
        for first, second in zip(ours, theirs, strict=True):
            first.grad = second.grad = torch.randn_like(first)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = 0.1
            optimizer.step()
    for first, second in zip(ours, theirs, strict=True):
        assert (first - second).norm() < 0.03 * second.norm()  # theirs works in bfloat16


def test_the_running_average_is_published_validated_and_resumed():
    averaged, plain = trainer(running_average=0.5), trainer()
    name, seen = "languages.de.embedding.weight", []
    for update in (1, 2, 3):
        for one in (averaged, plain):
            one.update(one.prepare(batches(update), FREE), update)
            one.measure(batches())
        seen.append(plain.weights.arrays()[name])
    assert np.array_equal(averaged.weights.state()[name], seen[-1])
    # With a half, update t counts t times.
    assert averaged.weights.arrays()[name] == pytest.approx(np.average(seen, 0, [1, 2, 3]), abs=1e-6)
    assert not np.allclose(averaged.weights.arrays()[name], seen[-1], atol=1e-5)
    resumed = trainer(running_average=0.5)
    resumed.weights.restore(averaged.weights.state())
    plain.weights.restore(averaged.weights.arrays())
    assert np.array_equal(resumed.measure(batches()), plain.measure(batches()))
