"""`interlingua evaluate`: the workflow's own steps, on any models and the user's test files."""

import glob
import logging
import re
from collections.abc import Iterator, Sequence
from itertools import permutations
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from interlingua.config import Decoding, Direction, Lang
from interlingua.config.references import FloatType, Reference
from interlingua.errors import UserError
from interlingua.evaluations import layers, retrieval
from interlingua.evaluations.base import ModelStep, ScoreStep
from interlingua.evaluations.bleu import ScoreBleu, headline_measures, tables
from interlingua.evaluations.bleu.translation import Translate
from interlingua.evaluations.shared_steps import Encode
from interlingua.files import read_lines, squeeze, write_lines
from interlingua.job import Job
from interlingua.layout import Layout, file_name
from interlingua.report.assembly import Contents
from interlingua.report.items import Selection, TableItem
from interlingua.standalone.showing import claim, show
from interlingua.subjects.outside import NO_SEED, Outside, check_extra, check_names, is_on_hub, resolve
from interlingua.workflow.runner import make_unless_made

log = logging.getLogger(__name__)

LANG = "{lang}"


def evaluate(
    models: Sequence[str],
    test: str,
    languages: Sequence[str],
    output: Path,
    decoding: Decoding,
    precision: FloatType,
    job: Job,
) -> None:
    check_names(models)
    texts, layout = read_test(test, languages), Layout(output)
    dataset = file_name(Path(test.replace(LANG, "")).name.partition(".")[0]).strip("+-_") or "test"
    subjects = {name: _opened(name, precision) for name in models}
    directions = [Direction.of(*ends) for ends in permutations(texts, 2)]
    steps = [
        step
        for name, outside in subjects.items()
        for step in _steps(name, outside, dataset, list(texts), decoding, layout, job)
    ]
    claim(layout, "evaluate")
    for lang, lines in texts.items():
        write_lines(layout.references(dataset, lang), lines)
    for step in steps:
        log.info("%s: %s", step.variant, step.rule().replace("_", " "))
        make_unless_made(step, layout, job)

    scores = {name: [s.score for s in steps if isinstance(s, ScoreStep) and s.variant == name] for name in models}
    contents = Contents(Selection(seeds=[], scores=scores, seeds_of={name: [NO_SEED] for name in models}))
    if writers := [name for name in models if f"bleu.{dataset}" in scores[name]]:
        shown: dict[str, Any] = dict(variants=writers, scores=[f"bleu.{dataset}"], dataset=dataset, subjects=directions)
        table = TableItem(name=f"translation_{dataset}", make=tables.all_variants, section="Translation", **shown)
        contents.tables.append(table)
        contents.measures += headline_measures(dataset)
    if readers := [name for name in models if f"retrieval.{dataset}" in scores[name]]:
        by_layer, figure = layers.shown(dataset, readers)
        contents.tables += [*retrieval.table_items(dataset, readers, directions), by_layer]
        contents.figures.append(figure)
        contents.measures += retrieval.headline_measures(dataset)
    show(layout, contents, f"{', '.join(models)} on {test}.")


def read_test(pattern: str, languages: Sequence[str]) -> dict[str, list[str]]:
    """Without `languages`, every file whose name fits and has a language code in the place of {lang}."""
    if pattern.count(LANG) != 1:
        raise UserError(f"--test needs {LANG} once in its name, as in 'newstest2013.{LANG}'")
    before, after = pattern.split(LANG)
    fitting = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
    found = (path[len(before) : len(path) - len(after)] for path in sorted(fitting))
    codes = languages or [code for code in found if _is_language(code)]
    if len(codes) < 2:
        raise UserError(f"{pattern}: two languages are needed, and there is {' '.join(codes) or 'none'}")
    texts = {_spelt(code): list(map(squeeze, read_lines(Path(before + code + after)))) for code in codes}
    last = max((number for own in texts.values() for number, line in enumerate(own, 1) if line), default=0)
    texts = {lang: own[:last] for lang, own in texts.items()}  # editors leave blank lines at the end
    if len(sizes := {len(own) for own in texts.values()}) > 1 or sizes == {0}:
        counts = ", ".join(f"{lang} has {len(own):,}" for lang, own in texts.items())
        raise UserError(f"{pattern}: the files must have the same lines, but {counts}")
    return texts


def _spelt(code: str) -> str:
    try:
        return TypeAdapter(Lang).validate_python(code)
    except ValidationError:
        raise UserError(f"'{code}' is no language code") from None


def _is_language(code: str) -> bool:
    """Some file types are language codes too."""
    return bool(re.fullmatch(r"[a-z]{2,3}([_-]\w+)*", code)) and code not in ("tsv", "csv", "txt", "tok", "ids", "bak")


def _opened(name: str, precision: FloatType) -> Outside:
    outside = resolve(reference := Reference(model=name, precision=precision), "reversible")
    if not is_on_hub(reference):
        outside.check()
        return outside
    check_extra()
    from interlingua.subjects.hub import snapshot

    folder = snapshot(name, None)
    found = resolve(Reference(model=str(folder), precision=precision), "reversible")
    return found.model_copy(update={"revision": folder.name})


def _steps(
    name: str, outside: Outside, dataset: str, languages: list[str], decoding: Decoding, layout: Layout, job: Job
) -> Iterator[ModelStep]:
    own: dict[str, Any] = dict(variant=name, seed=NO_SEED, reference=outside, dataset=dataset)
    encode = Encode(**own, languages=list(filter(outside.reads, languages)))
    subject = None if outside.kind == "encoder" else encode.subject(layout, job)
    directions = [Direction.of(*ends) for ends in permutations(languages, 2) if subject and subject.translates(*ends)]
    if not directions and len(encode.languages) < 2:
        known = f"; it reads {', '.join(outside.sources)}" if outside.sources else ""
        raise UserError(f"{name} has no two of the languages {', '.join(languages)}{known}")
    if len(encode.languages) > 1:
        yield encode
        yield retrieval.ScoreRetrieval(**own, parts={dataset: languages})
        yield layers.ScoreLayers(**own, parts={dataset: languages}, valid_parts={})
    for source in dict.fromkeys(direction.source for direction in directions):
        parts = {direction: dataset for direction in directions if direction.source == source}
        yield Translate(**own, lang=source, parts=parts, pivot=None, decoding=decoding)
    if directions:
        sets: dict[str, Any] = dict(
            parts={dataset: directions}, tested={dataset: sorted(languages)}, more_references=[]
        )
        yield ScoreBleu(**own, **sets, example_line=1, pivot=None, languages=sorted(languages))
