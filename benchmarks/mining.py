"""Mining 100,000 x 100,000: the search beside faiss's exact one, and the command's memory."""

import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import faiss
import numpy as np

from benchmarks.common import FAST_MODEL, INTERLINGUA, WORK, Result, cost, needs
from benchmarks.memory import measured
from interlingua.api import Model
from interlingua.applications.mining import NEIGHBOURS
from interlingua.applications.search import nearest
from interlingua.applications.vectors import unit
from interlingua.files import read_lines, write_lines

SENTENCES, LIMIT_GB = 100_000, 4


def mining(threads: int) -> Iterator[Result]:
    """On Tatoeba, with the model of `tokens_to_loss_fast`. The margin needs the neighbours in both directions."""
    model, vectors = Model(needs(FAST_MODEL), threads=threads), []
    rows = [line.split("\t") for line in read_lines(Path("data/tatoeba/deu.txt"))]
    for lang, column in (("de", 1), ("en", 0)):
        lines = list(islice(dict.fromkeys(row[column] for row in reversed(rows)), SENTENCES))
        write_lines(WORK / f"collection.{lang}", lines)
        vectors.append(unit(model.embed(lines, lang)))
    first, second = vectors

    began = time.perf_counter()
    found = nearest(first, second, NEIGHBOURS)
    ours = time.perf_counter() - began
    faiss.omp_set_num_threads(threads)
    began = time.perf_counter()
    theirs = [faiss.knn(a, b, NEIGHBOURS, faiss.METRIC_INNER_PRODUCT) for a, b in ((first, second), (second, first))]
    seconds = time.perf_counter() - began
    for own, (similarities, _) in zip(found, theirs, strict=True):
        np.testing.assert_allclose(own.similarities, similarities, atol=1e-5)
    yield cost("mine_search", f"{len(first)} x {len(second)}, width {first.shape[1]}, seconds", ours, seconds)

    files = [WORK / "collection.de", WORK / "collection.en"]
    command = [*INTERLINGUA, "mine", FAST_MODEL, "--langs", "de", "en", *files]
    seconds, peak = measured([*command, f"--threads={threads}"])
    yield cost("mine_memory", f"the command, which took {seconds:.0f} s, GB against the limit", peak, LIMIT_GB)
