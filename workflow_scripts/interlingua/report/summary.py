"""The comparison at a glance: a few sentences, variants by measures, and a plot of the differences."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from interlingua.report.comparison import Finding, difference, enough_digits, findings
from interlingua.report.formats import Cell, Table
from interlingua.report.style import look

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from interlingua.report.items import Item
    from interlingua.report.results import Results

MOST_DESCRIBED, MOST_PLOTTED = 4, 24  # variants that get a sentence of their own; panels


def _ranked(finding: Finding) -> list[str]:
    """The best first. Nothing, unless there are several and all were scored on the same test data."""
    entries = finding.entries
    if len(entries) < 2 or sum(own.difference is None for own in entries.values()) > 1:
        return []
    return sorted(entries, key=lambda name: entries[name].value.value, reverse=finding.measure.higher_is_better)


def summary(results: Results, item: Item) -> Table:
    rows: list[list[Cell]] = []
    for finding in findings(results, item):
        values = {name: own.value for name, own in finding.entries.items()}
        top = [values[name].value for name in _ranked(finding)[:2]]
        digits = enough_digits(finding.measure, lambda n: len({round(own, n) for own in top}) == len(set(top)))  # noqa: B023
        marked = {name: replace(own, digits=digits, is_best=[own.value] == top[:1]) for name, own in values.items()}
        rows.append([f"{finding.label}{'' if finding.measure.higher_is_better else ' (lower is better)'}"])
        rows[-1] += map(marked.get, item.variants)
    header, notes = ["Measure", *item.variants], ["The best value of a row is in bold, however small its lead."]
    several = len(item.variants) > 1
    return Table("Variants by measures", header, rows or [[None] * len(header)], notes * several, is_void=not rows)


def _listed(names: Iterable[str]) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last


def sentences(results: Results, item: Item, found: list[Finding]) -> Iterator[str]:
    reference = item.variants[0]
    terms = [own.measure.term for own in {own.measure.label: own for own in found}.values()]

    def named(finding: Finding) -> str:
        """With its test set only if the measure has several."""
        measure = finding.measure
        short = finding.label.replace(measure.label, measure.term) if terms.count(measure.term) == 1 else finding.label
        name, _, rest = short.partition(", ")
        return f"{name} ({rest})" if rest else name

    clear, close = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for finding in found:
        if ranked := _ranked(finding):
            lead = difference(results, ranked[:2], finding.measure, finding.weights)
            is_clear = lead and lead.is_clear and lead.verdict(finding.measure) == "better"  # on the seeds of both
            (clear if is_clear else close)[ranked[0]].append(named(finding))
    for variant, labels in clear.items():
        yield f"{variant} is best at {_listed(labels)}, by more than noise."
    for variant, labels in close.items():
        yield f"{variant} {'also ' * (variant in clear)}leads at {_listed(labels)}, but that may be noise."
    for variant in item.variants[1:] if 2 < len(item.variants) <= MOST_DESCRIBED + 1 else ():
        verdicts = defaultdict(list)
        for finding in found:
            if (entry := finding.entries.get(variant)) and entry.difference and entry.difference.is_clear:
                verdicts[entry.difference.verdict(finding.measure)].append(named(finding))
        if verdicts:
            said = "; it is ".join(f"{word} at {_listed(labels)}" for word, labels in sorted(verdicts.items()))
            yield f"Against {reference}, {variant} is {said}."
    seeds = sorted({len(results.seeds_of(own)) for own in item.variants})
    if len(item.variants) == 1:
        yield f"Only {reference} was measured, so there is nothing to compare it with."
    elif not clear and not close:
        yield "No measure has scores of several variants on the same test data, so none is called best."
    elif seeds == [1]:
        yield "Each model was trained once. So noise means other test sentences; another seed may give other results."
    else:
        alone = " Two models are compared on the seeds that both have; one seed shows only the first kind." * (
            1 in seeds
        )
        counts = " or ".join(str(own) for own in seeds if own > 1)
        yield f"Noise means other test sentences, and training again, judged from {counts} seeds.{alone}"


def differences(axes: Axes, results: Results, item: Item) -> None:
    """A panel for each measure, since each has its own unit."""
    found = [own for own in findings(results, item) if any(entry.difference for entry in own.entries.values())]
    figure, others = axes.get_figure(root=True), item.variants[1:]
    assert figure
    axes.set_axis_off()
    if not (found := found[:MOST_PLOTTED]):
        return
    axes.remove()
    rows = math.ceil(len(found) / 2)
    figure.set_size_inches(6, 0.9 + rows * (0.62 + 0.13 * len(others)))
    panels = figure.subplots(rows, 2, squeeze=False).ravel()
    for panel, finding in zip(panels, found, strict=False):
        for place, variant in enumerate(others):
            if (entry := finding.entries.get(variant)) and (own := entry.difference):
                style = look(place + 1)
                for interval, width in ((own.over_items, 3), (own.over_seeds, 1)):
                    panel.plot(interval or [], [place] * len(interval or []), color=style["color"], linewidth=width)
                panel.plot(own.mean, place, markersize=8, markeredgecolor="white", **style)
        panel.axvline(0, color="0.3", linewidth=0.8)
        panel.set_title(finding.label.replace(", mean of", ",\nmean of"), fontsize=9, pad=3)
        panel.set_xlabel("better →" if finding.measure.higher_is_better else "← better", fontsize=7, labelpad=1)
        panel.set(yticks=[], ylim=(len(others) - 0.4, -0.6))
        panel.spines["left"].set_visible(False)
        panel.tick_params(labelsize=8)
        panel.locator_params("x", nbins=4)
    for place, variant in enumerate(others):
        panels[0].plot([], [], label=variant, **look(place + 1))
    for panel in panels[len(found) :]:
        panel.remove()
