"""The search in torch, as a GPU runs it, on the CPU and the meta device."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from project import CONFIGS
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from interlingua.errors import UserError
from interlingua.experiment import load_config
from interlingua.inference.beam import CPU_PACE, GPU_PACE, Beams, TorchTranslator
from interlingua.inference.length_cap import length_cap
from interlingua.model.packing import Packing
from interlingua.model.system import System
from interlingua.symbols import EOS

VOCABULARY, CPU = 12, torch.device("cpu")
SHAPES = {
    "transformer": {"decoder_layers": 2},
    "adapters": {"sharing": {"decoder": "all"}, "adapters": 8, "target_tag": "source"},
    "rnn": {"family": "rnn"},
}
SENTENCES = [[*np.random.default_rng(n).integers(4, VOCABULARY, n).tolist(), EOS] for n in (3, 17, 1, 9, 6, 12, 7, 2)]


def languages(shape="transformer", device="cpu", dtype=torch.float32):
    """Untrained, so that some translations end and others run into their caps."""
    torch.manual_seed(3)
    model = load_config(*CONFIGS, model={"tie_output": False, **SHAPES[shape]}).variant("baseline").model
    system = System(model, {"de": VOCABULARY, "en": VOCABULARY}).requires_grad_(False).to(device, dtype).eval()
    return system.language("de"), system.language("en")


def plain_search(reader, writer, ids, cap, beam, penalty):
    """fairseq's rules on lists, with no cache: each prefix goes through the decoder as in training."""
    source = Packing([np.array([len(ids)])], CPU)
    memory = reader.encode(source.fill(np.array(ids)), source, writer)
    going, ended = [(0.0, [])], []
    for length in range(1, cap + 2):
        moves, target = [], Packing([np.array([length])], CPU)
        for score, pieces in going:
            state = writer.decode(target.fill(np.array([EOS, *pieces])), target, memory, source)[length - 1]
            for word, odds in enumerate((writer.output_weight @ state).log_softmax(0).tolist()):
                if length > 1 if word == EOS else length <= cap:
                    moves.append((score + odds, [*pieces, word]))
        moves.sort(reverse=True)
        ended += [(score / length**penalty, pieces[:-1]) for score, pieces in moves[:beam] if pieces[-1] == EOS]
        if len(ended) >= beam:
            break
        going = [move for move in moves if move[1][-1] != EOS][:beam]
    return max(ended)[1]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("beam", "penalty"), [(1, 1.0), (3, 1.0), (3, 2.0), (VOCABULARY + 2, 0.5)])
def test_batches_with_mixed_caps_give_the_plain_searchs_translations(shape, beam, penalty):
    reader, writer = languages(shape)
    caps = np.array([4, 9, 1, 2, 6, 3, 7, 5])
    expected = [plain_search(reader, writer, *own, beam, penalty) for own in zip(SENTENCES, caps, strict=True)]
    ids, lengths = np.concatenate(SENTENCES), np.array(list(map(len, SENTENCES)))
    for pace in (CPU_PACE, GPU_PACE):
        found = TorchTranslator(reader, writer, EOS, pace).search_batch(ids, lengths, caps, beam, penalty)
        assert [best.ids for (best,) in found] == expected


def test_each_sentence_keeps_its_place_and_its_own_cap():
    reader, writer = languages()
    expected = [plain_search(reader, writer, ids, length_cap(len(ids)), 2, 1) for ids in SENTENCES]
    assert {len(pieces) == length_cap(len(ids)) for ids, pieces in zip(SENTENCES, expected, strict=True)} == {0, 1}
    for pace in (GPU_PACE, GPU_PACE._replace(positions=250), CPU_PACE._replace(positions=1)):
        assert TorchTranslator(reader, writer, EOS, pace).search(SENTENCES, 2, 1) == expected
    assert TorchTranslator(reader, writer, EOS).search([], 2, 1) == []


class OneDevice(TorchDispatchMode):
    """The meta device holds no values, so reading one fails by itself. It is lenient about indices from the CPU."""

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        tensors = [own for own in tree_leaves((args, kwargs)) if isinstance(own, torch.Tensor) and own.dim()]
        assert len({own.device for own in tensors}) < 2, function
        return function(*args, **(kwargs or {}))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
def test_a_step_mixes_no_devices_and_reads_nothing(shape, dtype):
    reader, writer = languages(shape, "meta", dtype)
    source = Packing([np.array(list(map(len, SENTENCES)))], torch.device("meta"))
    memory = torch.empty(source.rows, reader.shape.width, dtype=dtype, device="meta")
    with OneDevice():
        if shape != "rnn":  # torch's packed sequences keep their sizes on the CPU
            memory = reader.encode(source.fill(np.concatenate(SENTENCES)), source, writer)
        beams = Beams(writer, memory, source, EOS, np.full(len(SENTENCES), 5))
        beams.advance(3, 1.0)
        beams.advance(3, 1.0)
        beams.keep(source.send(torch.tensor([1, 4])))
        beams.advance(3, 1.0)
    assert (beams.done.shape, beams.done.device.type, beams._best.shape) == ((2,), "meta", (len(SENTENCES), 1, 6))
    assert TorchTranslator(reader, writer, EOS)._pace == GPU_PACE


def test_the_host_waits_once_in_several_steps():
    class Reads(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            calls.append(function.__name__)
            return function(*args, **(kwargs or {}))

    calls, translator = [], TorchTranslator(*languages(), EOS, GPU_PACE)
    with Reads():
        translator.search(SENTENCES, 2, 1)
    steps = calls.count("log_softmax")
    reads = sum(name in ("cpu", "tolist", "item", "nonzero", "__bool__", "__int__", "__float__") for name in calls)
    assert 20 < steps <= length_cap(max(map(len, SENTENCES))) + 1
    assert reads == -(-steps // GPU_PACE.steps) + 2  # and the translations, and their scores


def test_without_memory_the_batch_is_halved_until_one_sentence_is_too_much(monkeypatch, caplog):
    reader, writer = languages()
    expected, sizes, advance = TorchTranslator(reader, writer, EOS).search(SENTENCES, 2, 1), [], Beams.advance

    def short_of_memory(self, *settings):
        advance(self, *settings)
        if len(self._best) > room:
            sizes.append(len(self._best))
            raise torch.OutOfMemoryError

    monkeypatch.setattr(Beams, "advance", short_of_memory)
    translator, room = TorchTranslator(reader, writer, EOS, GPU_PACE), 3
    assert translator.search(SENTENCES, 2, 1) == expected
    assert sizes == [8, 4, 4]  # the last is a batch of shorter sentences
    assert "out of GPU memory with 8 sentences" in caplog.text
    assert translator.search(SENTENCES, 2, 1) == expected
    assert len(sizes) == 3
    room = 0
    with pytest.raises(UserError, match="no memory left for one sentence of 18 subwords"):
        translator.search(SENTENCES, 2, 1)


def test_an_overflow_in_float16_is_an_error_and_not_a_blank_line():
    reader, writer = languages(dtype=torch.float16)
    writer.embedding.weight.mul_(60_000)
    with pytest.raises(UserError, match="not finite"):
        TorchTranslator(reader, writer, EOS).search(SENTENCES, 2, 1)


def test_it_needs_only_torch_and_numpy():
    code = (
        "import sys, numpy.random, torch._dynamo; before = set(sys.modules); import interlingua.inference.beam;"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names - before)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["interlingua"]
