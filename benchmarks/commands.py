"""The commands as users call them: against their limits, against bare CTranslate2, and at ten times the size."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import ctranslate2

from benchmarks.common import FAST_MODEL, INTERLINGUA, WORK, Result, cost, needs, run
from benchmarks.memory import measured
from interlingua.api import Model
from interlingua.applications.fitting import fit
from interlingua.config import Direction
from interlingua.corpus.lexicon import read_lexicon
from interlingua.files import chunks, read_lines, write_lines
from interlingua.inference.export import export
from interlingua.inference.sentences import BATCH_SENTENCES, length_cap

USUAL_LINES, QUERIES = 3000, 300


def _seconds(command: list[Any], repeats: int = 5, **options: Any) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        run(command, **options)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def start_up(threads: int) -> Iterator[Result]:
    translate = [*INTERLINGUA, "translate", needs(FAST_MODEL), "--from=en", "--to=de", f"--threads={threads}"]
    yield cost("help", "seconds, against the limit", _seconds([*INTERLINGUA, "--help"]), 0.3)
    yield cost("one_sentence", "seconds, against the limit", _seconds(translate, input="Where is the station?"), 2)
    with tempfile.TemporaryDirectory() as empty:
        planning = _seconds([*INTERLINGUA, "run", "--dry-run"], cwd=empty)
    yield cost("thesis_plan", "seconds, against the limit", planning, 5)


def translate_overhead(threads: int) -> Iterator[Result]:
    """Bare CTranslate2 is handed the exported model and the subwords, and is timed from loading to its last result."""
    model, news = Model(needs(FAST_MODEL)), Path("data/newstest/newstest2013.de")
    sentences = [list(map(str, ids)) for ids in model.ids(read_lines(news), "de")]
    cap = length_cap(max(map(len, sentences)))
    with tempfile.TemporaryDirectory() as exported:
        export(model.folder, "de", "en", cap + 1, Path(exported))
        began = time.perf_counter()
        engine = ctranslate2.Translator(exported, compute_type="float32", inter_threads=threads, intra_threads=1)
        ordered = sorted(sentences, key=len)
        pending = [
            engine.translate_batch(
                batch, beam_size=5, max_decoding_length=length_cap(len(batch[-1])), asynchronous=True
            )
            for batch in chunks(ordered, BATCH_SENTENCES)
        ]
        for results in pending:
            results[-1].result()
        bare = time.perf_counter() - began
    command = [*INTERLINGUA, "translate", FAST_MODEL, news, "--from=de", "--to=en", f"--threads={threads}"]
    yield cost("translate_vs_ctranslate2", f"{len(sentences)} news lines, seconds", _seconds(command, 1), bare)


def scaling(threads: int) -> Iterator[Result]:
    """On Tatoeba's last rows, which are its longest."""
    rows = [line.split("\t") for line in read_lines(Path("data/tatoeba/deu.txt"))][::-1]
    english, german, pairs = WORK / "lines.en", WORK / "lines.de", WORK / "lines.tsv"
    commands: dict[str, list[Any]] = {
        "translate": [german, "--from=de", "--to=en"],
        "embed": [german, "--lang=de", f"--output={WORK}/lines.npy"],
        "similarity": [pairs, "--langs", "en", "de"],
        "mine": [english, german, "--langs", "en", "de"],
    }
    found: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for step in (10, 1):
        chosen = rows[: 10 * USUAL_LINES : step]
        for path, columns in ((english, slice(1)), (german, slice(1, 2)), (pairs, slice(2))):
            write_lines(path, ("\t".join(row[columns]) for row in chosen))
        for name, arguments in commands.items():
            found[name].append(measured([*INTERLINGUA, name, needs(FAST_MODEL), *arguments, f"--threads={threads}"]))
    for name, ((usual, usual_gb), (large, large_gb)) in found.items():
        setting = f"{name}, seconds for {10 * USUAL_LINES} lines against ten times {USUAL_LINES}"
        yield cost("command_scaling", f"{setting}; {large_gb} and {usual_gb} GB", large, 10 * usual)


def expand(threads: int) -> Iterator[Result]:
    model, reranker = Model(needs(FAST_MODEL), threads=threads), WORK / "reranker.safetensors"
    train, test = (read_lexicon(Path(f"data/muse/de-en.{part}.txt"), "de", "en") for part in ("0-5000", "5000-6500"))
    space = model.word_space()  # it stands in for the context vectors too, which take as long to search
    fit(space, space, {Direction("de-en"): train}, 3, 1).write(reranker, model.folder)
    for method, path in (("CSLS", None), ("the reranker", reranker)):
        model.expand("Haus", "de", reranker=path)
        times = []
        for word in islice(test, QUERIES):
            began = time.perf_counter()
            model.expand(word, "de", reranker=path)
            times.append(1000 * (time.perf_counter() - began))
        slow = statistics.quantiles(times, n=20)[-1]
        yield cost("expand", f"a word into 3 languages by {method}, ms (95th percentile) against the limit", slow, 50)
