"""Target tokens a second on newstest2008-2011: 12 directions, dropout 0.3, output layer tied."""

import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path

import yaml

from benchmarks import fairseq_peer
from benchmarks.common import LANGUAGES, PEER_TOOLS, WORK, Result, plan_of, rate, run, run_workflow, task_of
from interlingua.config import Compute
from interlingua.files import read_lines, write_lines
from interlingua.job import Job
from interlingua.symbols import NO_TAG, UNK, UPOS
from interlingua.text.arrays import save_array
from interlingua.training.batches import update_batches
from interlingua.training.building import build_trainer
from interlingua.training.statistics import TOKENS
from interlingua.training.task import Task
from interlingua.workflow.plan import Plan

# width -> layers, vocabulary, tokens a batch, timed updates
SIZES = {256: (3, 8000, 2000, 2), 512: (6, 32_000, 500, 1)}
Ticks = Iterable[tuple[float, float]]  # when each update ended, and its target tokens


def news_plan(width: int, threads: int, tie_output: bool = True) -> Plan:
    layers, vocabulary, batch_tokens, _ = SIZES[width]
    for lang in LANGUAGES:
        years = (read_lines(Path(f"data/newstest/newstest{year}.{lang}")) for year in range(2008, 2012))
        write_lines(WORK / f"news.{lang}", (line for lines in years for line in lines))
    sizes = {
        "width": width,
        "feed_forward": 4 * width,
        "heads": width // 64,
        "encoder_layers": layers,
        "decoder_layers": layers,
    }
    plan = plan_of(
        f"news{width}",
        corpora=[
            {"languages": ["en", lang], "files": [f"{WORK}/news.en", f"{WORK}/news.{lang}"]} for lang in LANGUAGES[1:]
        ],
        valid={"held_out": 20},
        tests=[{"name": "news", "held_out": 20}],
        reserve=0,
        vocabulary=vocabulary,
        model={**sizes, "dropout": 0.3, "tie_output": tie_output},
        training={"batch_tokens": batch_tokens, "learning_rate": 0.001, "warmup_updates": 4000},
    )
    run_workflow(plan, threads, "arrays")
    return plan


def speed(ticks: Ticks) -> float:
    """The first update only starts the clock."""
    (began, _), *timed = ticks
    return sum(tokens for _, tokens in timed) / (timed[-1][0] - began)


def ours(task: Task, threads: int, compute: Compute) -> Iterator[tuple[float, float]]:
    trainer, bitexts = build_trainer(task, Job(threads, 0, compute), "cpu"), task.bitexts()
    for update in count(1):
        batches = update_batches(bitexts, update, task.variant.training.batches_per_pair)
        statistics_, _ = trainer.update(trainer.prepare(batches, dict.fromkeys(task.directions, "n-n")), update)
        yield time.perf_counter(), statistics_[TOKENS].sum()


def eole(task: Task, folder: Path, threads: int, updates: int) -> float:
    """It has one encoder and one decoder, so it trains en-de alone, on as many batches an update."""
    shape, recipe = task.variant.model, task.variant.training
    batches = list(next(bitext for bitext in task.bitexts() if bitext.languages == ("de", "en")))
    for lang in ("en", "de"):
        store = task.data.stores[lang]
        rows = (row for batch in batches for row in batch.sides[lang].sentences)
        write_lines(
            folder / lang,
            (" ".join(map(str, store.ids[store.offsets[row] : store.offsets[row + 1] - 1])) for row in rows),
        )
        write_lines(folder / f"vocabulary.{lang}", (f"{piece}\t1" for piece in range(UNK + 1, task.vocabularies[lang])))
    config = {
        "data": {"news": {"path_src": f"{folder}/en", "path_tgt": f"{folder}/de"}},
        "src_vocab": f"{folder}/vocabulary.en",
        "tgt_vocab": f"{folder}/vocabulary.de",
        "report_every": 1,
        "seed": 1,
        "model": {
            "architecture": "transformer",
            "layers": shape.encoder_layers,
            "hidden_size": shape.width,
            "transformer_ff": shape.feed_forward,
            "heads": shape.heads,
            "share_decoder_embeddings": True,
            "embeddings": {"word_vec_size": shape.width, "position_encoding_type": "SinusoidalConcat"},
        },
        "training": {
            "model_path": f"{folder}/model",
            "compute_dtype": "bf16",
            "train_steps": updates + 1,
            "save_checkpoint_steps": 0,
            "batch_type": "tokens",
            "batch_size": recipe.batch_tokens,
            "accum_count": [len(task.directions)],
            "num_workers": 0,
            "optim": "adam",
            "learning_rate": 1e-6,
            "max_grad_norm": 0,
            "label_smoothing": recipe.label_smoothing,
            "dropout": [shape.dropout],
            "attention_dropout": [0.0],
            "param_init_method": "xavier_uniform",
        },
    }
    (folder / "eole.yaml").write_text(yaml.safe_dump(config))
    printed = run(
        [PEER_TOOLS / "eole", "train", "-config", folder / "eole.yaml"],
        env=os.environ | {"OMP_NUM_THREADS": str(threads)},
    )
    return statistics.harmonic_mean([float(found) for found in re.findall(r"/\s*(\d+) tok/s", printed)[1:]])


def training(threads: int) -> Iterator[Result]:
    for width, (*_, updates) in SIZES.items():
        task = task_of(news_plan(width, threads))
        with tempfile.TemporaryDirectory() as folder:
            peers = {"eole": eole(task, Path(folder), threads, updates)}
            options = [f"--max-update={updates + 1}", "--no-save"]
            peers["fairseq under autocast"] = speed(
                fairseq_peer.train(task, Path(folder), threads, *options, autocast=True)
            )
            own = speed(islice(ours(task, threads, Compute()), updates + 1))
            plain = speed(fairseq_peer.train(task, Path(folder), threads, *options))
        print(f"width {width}: {peers}", file=sys.stderr)
        fastest = max(peers, key=peers.__getitem__)
        yield rate("train_vs_fairseq", f"width {width}, tokens/s", own, plain)
        yield rate("train_vs_bf16_peer", f"width {width}, tokens/s, {fastest}", own, peers[fastest])
        own = speed(islice(ours(task, threads, Compute(precision="fp32")), updates + 1))
        yield rate("train_fp32", f"width {width}, tokens/s", own, plain)


def pos_head(threads: int, updates: int = 8) -> Iterator[Result]:
    """Updates with and without a head take turns, on the same batches. The tags are made up."""
    plan = news_plan(256, threads)
    for lang, store in task_of(plan).data.stores.items():
        tags = (store.ids % len(UPOS)).astype("int8")
        tags[store.offsets[1:] - 1] = NO_TAG
        save_array(plan.layout.array(lang, "tags"), tags)
    runs = [ours(task_of(plan, variant), threads, Compute()) for variant in ("pos_individual", "baseline")]
    seconds: list[list[float]] = [[], []]
    for update in range(updates + 1):
        for index in (0, 1) if update % 2 else (1, 0):
            began = time.perf_counter()
            seconds[index].append(next(runs[index])[0] - began)
    with_head, without = (own[1:] for own in seconds)
    ratio = statistics.median(b / a for a, b in zip(with_head, without, strict=True))
    yield Result(
        "pos_head",
        "width 256, seconds an update, against ours without a head",
        statistics.mean(with_head),
        statistics.mean(without),
        ratio,
    )
