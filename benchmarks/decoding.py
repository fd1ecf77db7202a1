"""Lines a second with beam 5, de-en, against fairseq-generate. Both sides use the model of `fairseq_goal`."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from sacrebleu import corpus_bleu

from benchmarks import fairseq_peer
from benchmarks.common import (
    FAIRSEQ,
    INTERLINGUA,
    THEIR_CHECKPOINT,
    THEIR_MODEL,
    Options,
    Result,
    needs,
    plan_of,
    rate,
    run,
    task_of,
)
from benchmarks.timing import Pieces, Work, compared, in_turn, repeated
from interlingua.api import Model
from interlingua.corpus.sets import read_reserve
from interlingua.files import read_lines, write_lines
from interlingua.inference.translate import Translator

# measure -> what it asks of the API and of the command
MEASURES: dict[str, dict[str, Any]] = {"decode": {}, "decode_int8": {"precision": "int8"}}
SOURCE, TARGET, BEAM = "de", "en", 5


def mean_bleu(model: Model, most_lines: int) -> float:
    """On `small`'s Tatoeba test set, over its directions."""
    plan = plan_of("small")
    lines = {lang: list(read_lines(plan.layout.references("tatoeba", lang)))[:most_lines] for lang in plan.languages}
    directions = (direction.languages for direction in plan.directions)
    return fmean(corpus_bleu(model.translate(lines[a], a, b), [lines[b]]).score for a, b in directions)


def _search(translator: Translator, sentences: Sequence[Any], last_result: list[Any]) -> None:
    last_result[:] = translator.search(sentences, BEAM, 1.0)


def _fairseq(model: Model, lines: Sequence[str], folder: Path, threads: int, last_result: list[str]) -> Pieces:
    task, direction = task_of(plan_of("small")), f"{SOURCE}-{TARGET}"
    while True:
        last_result[:], seconds = fairseq_peer.generate(
            FAIRSEQ, task, THEIR_CHECKPOINT, model, lines, direction, folder, threads
        )
        yield Work(len(lines), seconds["search"], seconds["command"] - seconds["search"])


def decode(measures: Sequence[str], options: Options) -> Iterator[Result]:
    """Each measure times the search alone and the whole command. One run of each side is its warm-up."""
    threads, model = options.threads, Model(needs(THEIR_MODEL, "fairseq_goal"), threads=options.threads)
    distinct = dict.fromkeys(row[SOURCE] for row in read_reserve(plan_of("small").layout) if SOURCE in row)
    lines = list(distinct)[: options.lines]
    sentences, sides = model.ids(lines, SOURCE), {}
    found: dict[str, list[Any]] = {name: [] for name in (*measures, "fairseq")}
    with tempfile.TemporaryDirectory() as folder:
        write_lines(raw := Path(folder, "raw"), lines)
        for measure in measures:
            translator = Translator(model.folder, SOURCE, TARGET, threads, **MEASURES[measure])
            flags = {"from": SOURCE, "to": TARGET, "threads": threads, **MEASURES[measure]}
            command = [*INTERLINGUA, "translate", THEIR_MODEL, raw, *(f"--{key}={own}" for key, own in flags.items())]
            sides[measure] = repeated(partial(_search, translator, sentences, found[measure]), len(lines))
            sides[f"{measure}_command"] = repeated(partial(run, command), len(lines))
        sides["fairseq"] = _fairseq(model, lines, Path(folder), threads, found["fairseq"])
        timings = in_turn(sides, replace(options, warm_up=0))

    theirs, setting = timings["fairseq"], f"{len(lines)} lines, lines/s"
    their_command = theirs._replace(turns=[Work(own.amount, own.seconds + own.overhead) for own in theirs.turns])
    for measure in measures:
        translations = map(model.pipeline(TARGET).subwords.decode, found[measure])
        same = fmean(a == b for a, b in zip(translations, found["fairseq"], strict=True))
        yield compared(measure, f"{setting} of search, {same:.1%} the same", timings[measure], theirs)
        whole = f"{measure}_command"
        yield compared(whole, f"{setting} of the command, where only ours tokenises", timings[whole], their_command)
    if "decode_int8" in measures:
        quantised = Model(THEIR_MODEL, threads=threads, **MEASURES["decode_int8"])
        int8, float32 = (mean_bleu(own, options.lines) for own in (quantised, model))
        yield rate("bleu_int8", f"small, mean BLEU, {int8 - float32:+.2f} against ours in float32", int8, float32)
