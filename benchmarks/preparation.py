"""From raw text to arrays, tagging aside: against the usual tools, and at two sizes of corpus."""

import random
import shlex
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import (
    FAIRSEQ,
    INTERLINGUA,
    LANGUAGES,
    PEER_TOOLS,
    WORK,
    Options,
    Result,
    cost,
    median_of,
    plan_of,
    run,
    run_workflow,
)
from benchmarks.memory import measured
from benchmarks.timing import Pieces, repeated, take_turns
from interlingua.experiment import Experiment
from interlingua.files import read_lines, remove, write_lines
from interlingua.training import fairseq_bridge
from interlingua.workflow.job_files import write_job_file
from interlingua.workflow.ledger import Ledger
from interlingua.workflow.plan import Plan

SACREMOSES = Path(sys.executable).with_name("sacremoses")


def _ours(plan: Plan, threads: int) -> Pieces:
    runs = repeated(partial(run_workflow, plan, threads, "arrays"))
    while True:
        remove(plan.layout.root)
        yield next(runs)


def _usual_tools(plan: Plan, threads: int) -> Pieces:
    """They are handed the clean bitexts of our last run."""
    while True:
        with tempfile.TemporaryDirectory() as folder:
            script = ["bash", "-eo", "pipefail", "-c", "\n".join(_commands(plan, Path(folder), threads))]
            work = next(repeated(partial(run, script, cwd=folder, env=fairseq_bridge.environment(threads))))
        yield work


def _commands(plan: Plan, folder: Path, threads: int) -> list[str]:
    """Writes their input into `folder`."""
    pairs = ["-".join(pair) for pair in plan.pairs]
    commands = []
    for lang in plan.languages:
        sentences, own = (
            list(read_lines(plan.layout.sentences(lang))),
            [pair for pair in pairs if lang in pair.split("-")],
        )
        for pair in own:
            rows = np.load(plan.layout.pairs)[pair][:, pair.split("-").index(lang)]
            write_lines(folder / f"{pair}.raw.{lang}", (sentences[row] for row in rows))
        moses, bpe = (
            f"{shlex.quote(str(SACREMOSES))} -q -l {lang} -j {threads}",
            shlex.quote(str(PEER_TOOLS / "subword-nmt")),
        )
        alone = moses.replace(f"-j {threads}", "-j 1")  # its truecaser is far slower in parallel
        commands += [
            *(f"{moses} normalize tokenize -a -x < {pair}.raw.{lang} > {pair}.tok.{lang}" for pair in own),
            f"cat *.tok.{lang} | {alone} train-truecase -m truecaser.{lang}",
            *(f"{alone} truecase -m truecaser.{lang} < {pair}.tok.{lang} > {pair}.true.{lang}" for pair in own),
            f"cat *.true.{lang} | {bpe} learn-bpe -s {plan.config.vocabulary} > codes.{lang}",
            *(
                f"{bpe} apply-bpe -c codes.{lang} --num-workers {threads} -i {pair}.true.{lang} -o {pair}.bpe.{lang}"
                for pair in own
            ),
            f"cat *.bpe.{lang} | {bpe} get-vocab > dictionary.{lang}",
        ]
    commands += [
        f"{shlex.quote(str(FAIRSEQ))} -m fairseq_cli.preprocess -s {a} -t {b} --trainpref {a}-{b}.bpe "
        f"--destdir {a}-{b} "
        f"--srcdict dictionary.{a} --tgtdict dictionary.{b} --workers {threads}"
        for a, b in plan.pairs
    ]
    return commands


def prepare(options: Options) -> Iterator[Result]:
    """Ours includes Snakemake, holding out and cleaning. Each run starts from nothing, so none is a warm-up."""
    plan = plan_of("prepare")
    sides = {"ours": _ours(plan, options.threads), "the usual tools": _usual_tools(plan, options.threads)}
    turns = zip(*take_turns(sides, options).values(), strict=True)
    yield median_of([cost("prepare", "Tatoeba's six bitexts, seconds", 1 / a.rate, 1 / b.rate) for a, b in turns])


def _write_corpus(lines: int) -> None:
    """Synthetic: each row joins the halves of two news rows, so nearly all differ and have Europarl's length."""
    halves = {}
    for lang in LANGUAGES:
        rows = [
            line.split()
            for year in range(2008, 2013)
            for line in read_lines(Path(f"data/newstest/newstest{year}.{lang}"))
        ]
        halves[lang] = [(" ".join(words[: len(words) // 2 + 2]), " ".join(words[len(words) // 2 :])) for words in rows]
    for lang, own in halves.items():
        choose = random.Random(1).choice
        write_lines(WORK / f"large.{lang}", (f"{choose(own)[0]} {choose(own)[1]}" for _ in range(lines)))


def scaling(threads: int) -> Iterator[Result]:
    """Three bitexts are cleaned and joined; then one language goes through its own three jobs."""
    seconds = []
    for lines in (200_000, 2_000_000):
        _write_corpus(lines)
        corpora = [
            {"languages": ["en", lang], "files": [f"{WORK}/large.en", f"{WORK}/large.{lang}"]} for lang in LANGUAGES[1:]
        ]
        news = {"name": "news", "files": "data/newstest/newstest2013.{lang}"}
        plan = plan_of("large", corpora=corpora, valid=news, tests=[news], reserve=0, vocabulary=32_000)
        jobs = {}
        ledger = Ledger(Experiment(plan.config).graph)
        for name in ("make_sets", "clean", "tokenize.de", "vocabulary.de", "binarize.own.de"):
            settings = write_job_file(ledger.graph.steps[name], ledger, plan.config)
            jobs[name] = measured([*INTERLINGUA, "step", settings, f"--threads={threads}"])
        print(f"{lines:,} lines, seconds and GB: {jobs}", file=sys.stderr)
        seconds.append(sum(elapsed for elapsed, _ in jobs.values()))
        yield cost(
            "prepare_memory",
            f"{lines} synthetic lines, GB of the largest job, against the limit",
            max(gb for _, gb in jobs.values()),
            4,
        )
        remove(plan.layout.root)
    for lang in LANGUAGES:
        remove(WORK / f"large.{lang}")
    yield cost(
        "prepare_scaling",
        "seconds for 2M synthetic lines, against ten times those for 200k",
        seconds[1],
        10 * seconds[0],
    )
