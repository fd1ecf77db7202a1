"""On-line training as an experiment: the pairs accepted, their precision where it is known, and BLEU."""

import random
from collections.abc import Iterator
from pathlib import Path

from sacrebleu import corpus_bleu

from interlingua.api import Model
from interlingua.applications.selection import select_pairs
from interlingua.config import Decoding, Online
from interlingua.corpus.parallel import read_aligned
from interlingua.corpus.sets import overlap_key, seen_in_training
from interlingua.errors import UserError
from interlingua.files import chunks, read_lines, squeeze
from interlingua.job import Job
from interlingua.layout import VALID, Layout
from interlingua.model.system import System
from interlingua.scores import Row, write_scores

KNOWN_BLOCK_ROWS = 150


def train_online(
    layout: Layout,
    job: Job,
    variant: str,
    seed: int,
    settings: Online,
    documents: list[tuple[Path, Path]],
    tests: list[str],
    code: str,
) -> None:
    model, languages = Model(layout.model(variant, seed), threads=job.threads), settings.languages
    rows = _known_rows(layout, settings)
    known = [
        (model.ids(first, languages[0]), model.ids(second, languages[1]), gold)
        for first, second, gold in _comparable(rows)
    ]

    def measure(system: System) -> dict[str, float]:
        found = [(set(select_pairs(system, languages, (first, second))), gold) for first, second, gold in known]
        hits = sum(len(accepted & gold) for accepted, gold in found)
        accepted, pairs = (sum(map(len, sets)) for sets in zip(*found, strict=True))
        return {"precision": hits / max(1, accepted), "recall": hits / pairs}

    # What is measured must not be trained on.
    measured = {overlap_key(text) for row in rows for text in row}
    measured |= {
        overlap_key(line) for test in tests for lang in languages for line in read_lines(layout.references(test, lang))
    }

    def unmeasured(path: Path) -> list[str]:
        return [line for line in read_lines(path) if overlap_key(line) not in measured]

    texts = ((unmeasured(first), unmeasured(second)) for first, second in documents)
    model.online_training(texts, languages, settings.recipe, job).run(
        layout.state(f"{variant}.online", seed),
        layout.online_model(variant, seed),
        job.device(take_idle_gpu=True),
        measure,
        [code, rows],
    )


def _known_rows(layout: Layout, settings: Online) -> list[tuple[str, ...]]:
    pattern = settings.known or str(layout.references(VALID, "{lang}"))
    paths = [Path(pattern.replace("{lang}", lang)) for lang in settings.languages]
    rows = list(dict.fromkeys(tuple(map(squeeze, row)) for row in read_aligned(paths) if all(map(squeeze, row))))
    for side, lang in enumerate(settings.languages if settings.known else ()):
        seen = seen_in_training(layout, lang, (row[side] for row in rows))
        rows = [row for row in rows if row[side] not in seen]
    if len(rows) < 3:
        raise UserError(f"online.known: {paths[0]} has only {len(rows)} rows that training did not see")
    return rows


def _comparable(rows: list[tuple[str, ...]]) -> Iterator[tuple[list[str], list[str], set[tuple[int, int]]]]:
    """Documents from blocks of rows: a third of a block is on both sides, and a third on each side alone."""
    for block in chunks(rows, KNOWN_BLOCK_ROWS):
        random.Random(0).shuffle(block)
        third = len(block) // 3
        first, second = [row[0] for row in block[: 2 * third]], [row[1] for row in block[third : 3 * third]]
        yield first, second, {(third + line, line) for line in range(third)}


def score_online(
    layout: Layout,
    job: Job,
    variant: str,
    seed: int,
    settings: Online,
    tests: list[str],
    decoding: Decoding,
    lineage: str,
) -> None:
    model, languages = Model(layout.online_model(variant, seed), threads=job.threads), settings.languages
    rows = [
        Row(
            "online",
            "documents" if metric == "accepted" else "known",
            "-".join(languages),
            metric,
            entry[metric],
            step=str(entry["epoch"]),
        )
        for entry in model.folder.training["history"]
        for metric in ("accepted", "precision", "recall")
        if metric in entry
    ]
    for test in tests:
        lines = {lang: list(read_lines(layout.references(test, lang))) for lang in languages}
        for source, target in (languages, languages[::-1]):
            direction = f"{source}-{target}"
            before = list(read_lines(layout.translation(variant, seed, test, direction)))
            after = model.translate(lines[source], source, target, **decoding.model_dump())
            for method, hypotheses in (("before", before), ("", after)):
                if len(hypotheses) != len(lines[target]):
                    raise UserError(
                        f"{layout.translation(variant, seed, test, direction)} lacks lines; delete it to remake it"
                    )
                rows.append(
                    Row("online", test, direction, "bleu", corpus_bleu(hypotheses, [lines[target]]).score, method)
                )
    write_scores(layout.scores(variant, seed, "online"), rows, lineage)
