"""Target tokens a second on newstest2008-2011, with dropout 0.3 and a tied output layer."""

import statistics
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import eole_peer, fairseq_peer, mammoth_peer, our_side
from benchmarks.common import LANGUAGES, WORK, Options, Result, plan_of, run_workflow, task_of
from benchmarks.timing import Pieces, compared, in_turn
from interlingua.config import Direction
from interlingua.files import read_lines, write_lines
from interlingua.symbols import NO_TAG, UPOS
from interlingua.text.arrays import save_array
from interlingua.training.task import Task
from interlingua.workflow.plan import Plan

# width -> layers, the most subwords (this corpus yields about 11,000), tokens a batch
SIZES = {256: (3, 8000, 2000), 512: (6, 32_000, 500)}
# width -> how many trainers wait in memory together; the wider take over 5 GB each
MOST_TRAINERS = {256: 4, 512: 3}

TRAINERS: dict[str, Callable[[Task, Path, int], Pieces]] = {
    "ours": our_side.train,
    "ours in fp32": partial(our_side.train, precision="fp32"),
    "ours one way": lambda task, *given: our_side.train(one_way(task), *given, precision="bf16"),
    "fairseq": lambda *given: fairseq_peer.train(*given, "--no-save"),
    "eole": lambda task, *given: eole_peer.train(one_way(task), *given),
    "MAMMOTH": mammoth_peer.train,
}
# measure -> our trainer and the peer's. Neighbours share a trainer where they can.
MEASURES = {
    "train_vs_mammoth": ("ours", "MAMMOTH"),
    "train_vs_fairseq": ("ours", "fairseq"),
    "train_fp32": ("ours in fp32", "fairseq"),
    "train_vs_eole": ("ours one way", "eole"),
}


def news_plan(width: int, threads: int) -> Plan:
    layers, vocabulary, batch_tokens = SIZES[width]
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
        model={**sizes, "dropout": 0.3, "tie_output": True},
        training={"batch_tokens": batch_tokens, "learning_rate": 0.001, "warmup_updates": 4000},
    )
    run_workflow(plan, threads, "arrays")
    return plan


def one_way(task: Task) -> Task:
    """en-de alone, on as many batches an update as all directions had together."""
    recipe = task.variant.training
    recipe = recipe.model_copy(update={"batches_per_pair": recipe.batches_per_pair * len(task.directions)})
    return replace(task, variant=task.variant.model_copy(update={"training": recipe}), asked=[Direction.of("en", "de")])


def trainers_of(measures: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(name for measure in measures for name in MEASURES[measure]))


def groups_of(measures: Sequence[str], most_trainers: int) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    for measure in measures:
        if len(trainers_of([*groups[-1], measure])) > most_trainers:
            groups.append([])
        groups[-1].append(measure)
    return groups


def training(measures: Sequence[str], options: Options) -> Iterator[Result]:
    """The measures of a group take their turns together, so a trainer that they share is timed once."""
    for width in options.widths:
        task = task_of(news_plan(width, options.threads))
        setting = f"width {width}, up to {max(task.vocabularies.values())} subwords, tokens/s"
        for group in groups_of(measures, MOST_TRAINERS[width]):
            with tempfile.TemporaryDirectory() as folder:
                trainers = {
                    name: TRAINERS[name](task, Path(tempfile.mkdtemp(dir=folder)), options.threads)
                    for name in trainers_of(group)
                }
                timings = in_turn(trainers, options)
            for measure in group:
                yield compared(measure, setting, *(timings[name] for name in MEASURES[measure]))


def pos_head(threads: int, updates: int = 8) -> Iterator[Result]:
    """Updates with and without a head take turns, on the same batches. The tags are made up."""
    plan = news_plan(256, threads)
    for lang, store in task_of(plan).data.stores.items():
        tags = (store.ids % len(UPOS)).astype("int8")
        tags[store.offsets[1:] - 1] = NO_TAG
        save_array(plan.layout.array(lang, "tags"), tags)
    tasks = [task_of(plan, variant) for variant in ("pos_individual", "baseline")]
    runs = [our_side.updates(our_side.trainer_for(task, threads), task) for task in tasks]
    seconds: list[list[float]] = [[], []]
    for update in range(updates + 1):
        for index in (0, 1) if update % 2 else (1, 0):
            seconds[index].append(next(runs[index]).seconds)
    with_head, without = (own[1:] for own in seconds)
    ratio = statistics.median(b / a for a, b in zip(with_head, without, strict=True))
    yield Result(
        "pos_head",
        "width 256, seconds an update, against ours without a head",
        statistics.mean(with_head),
        statistics.mean(without),
        ratio,
    )
