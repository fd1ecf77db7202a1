"""`interlingua compare`: several experiments in one table and one report."""

import shutil
from collections.abc import Iterator, Sequence
from os.path import commonpath
from pathlib import Path

from interlingua.errors import UserError
from interlingua.files import remove
from interlingua.layout import Layout
from interlingua.report.assembly import Contents
from interlingua.report.items import Measure, Selection, reference_first
from interlingua.report.steps import Metrics, Table
from interlingua.standalone.showing import claim, show
from interlingua.subjects.outside import check_names
from interlingua.workflow.digests import digest
from interlingua.workflow.lineage import read_lineage

Files = dict[tuple[str, int, str], Path]  # by variant, seed and score


def compare(folders: Sequence[Path], output: Path) -> None:
    """It shows what each experiment's metrics.tsv shows. Their score files are copied, so the result stands alone."""
    files, measures, notes = Files(), dict[tuple[str, str | None, str], Measure](), list[str]()
    for name, folder in _named(folders):
        own, compared, left_out = _current(Layout(folder))
        files |= {(f"{name}/{variant}", seed, score): path for (variant, seed, score), path in own.items()}
        measures |= {(measure.score, measure.metric, measure.label): measure for measure in compared}
        notes += [f"{name}: {why}, and left out: {path}." for path, why in left_out.items()]
    variants = list(dict.fromkeys(variant for variant, _, _ in files))
    check_names(variants)
    seeds = {own: sorted({seed for variant, seed, _ in files if variant == own}) for own in variants}
    names = {own: list(dict.fromkeys(score for variant, _, score in files if variant == own)) for own in variants}
    # A score that some seeds lack would make their means differ in kind.
    whole = {own: [name for name in names[own] if all((own, n, name) in files for n in seeds[own])] for own in variants}
    notes += [
        f"Left out, as a seed lacks it: {name} of {own}."
        for own in variants
        for name in names[own]
        if name not in whole[own]
    ]
    selection = Selection(seeds=[], scores=whole, seeds_of=seeds, mixes_test_data=True)

    claim(layout := Layout(output), "compare")
    for variant in (own for own in (layout.root / "scores").glob("*") if own.name != "lineage"):
        remove(variant)
    for key, path in selection.files.items():
        (layout.root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(files[key], layout.root / path)
    contents = Contents(selection, measures=list(measures.values()), not_run=notes)
    show(layout, contents, f"A comparison of {', '.join(map(str, folders))}.")


def _named(folders: Sequence[Path]) -> Iterator[tuple[str, Path]]:
    """By their own names, or as much more of their paths as tells them apart."""
    paths = [folder.resolve() for folder in folders]
    if len(set(paths)) < len(paths):
        raise UserError("an experiment's folder is named twice")
    distinct = len({path.name for path in paths}) == len(paths)
    for path in paths:
        yield path.name if distinct else path.relative_to(commonpath(paths)).as_posix(), path


def _current(layout: Layout) -> tuple[Files, list[Measure], dict[Path, str]]:
    if not (lineage := read_lineage(layout, Metrics.rule())):
        raise UserError(f"{layout.root} has no results; give results/<experiment>, after `snakemake tables`")
    metrics, files = Metrics.model_validate(lineage.settings), Files()
    order = reference_first(list(metrics.selection.scores))
    for key, path in sorted(metrics.selection.files.items(), key=lambda entry: order.index(entry[0][0])):
        if path not in metrics.left_out:
            files[key] = file = layout.root / path
            if not file.exists() or digest(file, layout) != lineage.inputs.get(path.as_posix()):
                raise UserError(f"{file} has changed since metrics.tsv was written; run `snakemake tables` there")
    table = read_lineage(layout, "table.comparison")
    return files, Table.model_validate(table.settings).item.measures if table else [], metrics.left_out
