"""The validation loss during training: of each model, and of each of its directions."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from interlingua.config import Direction, pairs_of
from interlingua.files import read_json
from interlingua.model.folder import DESCRIPTION
from interlingua.report.style import look

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from interlingua.report.items import Item
    from interlingua.report.results import Results

UNIT = "loss, in bits for each subword"
MOST_PANELS = 100  # beyond so many pairs, all directions into one language share a panel


def _trainings(results: Results, item: Item) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """With the variant's index and the seed."""
    for index, variant in enumerate(item.variants):
        for seed in results.seeds:
            yield index, seed, read_json(results.layout.model(variant, seed) / DESCRIPTION)["training"]


def why_it_stopped(training: dict[str, Any]) -> str:
    rule = training["stopping"]
    if training["history"][-1]["update"] >= rule["max_updates"]:
        return "at its limit of updates"
    return f"after {rule['patience']} validation{'s' * (rule['patience'] > 1)} without a better loss"


def outcome(training: dict[str, Any]) -> str:
    history, chosen = training["history"], training["chosen_updates"]
    loss = min(own["translation"] for own in history if own["update"] in chosen)
    kept = f"update{'s' * (len(chosen) > 1)} {', '.join(f'{own:,}' for own in chosen)}"
    return f"stopped {why_it_stopped(training)}; kept {kept} of {history[-1]['update']:,}, validation loss {loss:.2f}"


def outcomes(results: Results, item: Item) -> str:
    found, named = list(_trainings(results, item)), len(results.seeds) > 1
    said = [f"{item.variants[index]}{f', seed {seed},' * named} {outcome(own)}." for index, seed, own in found]
    if still := sum(own["history"][-1]["update"] in own["chosen_updates"] for *_, own in found):
        said.append(f"{still} of {len(found)} were best at their last validation, so more updates may help.")
    return " ".join(said)


def overall(axes: Axes, results: Results, item: Item) -> None:
    for index, seed, training in _trainings(results, item):
        losses = {validation["update"]: validation["translation"] for validation in training["history"]}
        label, chosen = item.variants[index] if seed == results.seeds[0] else "", training["chosen_updates"]
        axes.plot(list(losses), list(losses.values()), markersize=3, linewidth=1, label=label, **look(index))
        axes.scatter(chosen, [losses[own] for own in chosen], 110, "none", edgecolors=look(index)["color"])
    axes.set(xlabel="update", ylabel=UNIT)


def by_pair(axes: Axes, results: Results, item: Item) -> None:
    """A panel for each pair, all on one scale. The direction in its title is solid, and the reverse is dashed."""
    curves: dict[tuple[Direction, int, int], dict[int, float]] = defaultdict(dict)
    for index, seed, training in _trainings(results, item):
        for validation in training["history"]:
            for name, losses in validation.get("directions", {}).items():
                if (direction := Direction(name)).source != direction.target:
                    curves[direction, index, seed][validation["update"]] = losses["translation"]
    directions = {direction for direction, _, _ in curves}
    paired = len(pairs_of(directions)) <= MOST_PANELS
    titles = {own: min(own, own.reverse) if paired else f"into {own.target}" for own in directions}
    panels = _panels(axes, sorted(set(titles.values())))
    for (direction, index, _), losses in curves.items():
        style = "--" if paired and direction != titles[direction] else "-"
        size = 2 if len(losses) < 5 else 0  # a single validation makes no line
        panels[titles[direction]].plot(
            list(losses), list(losses.values()), style, linewidth=0.9, markersize=size, **look(index)
        )
    for panel in list(panels.values())[:1]:
        for index, variant in enumerate(item.variants):
            panel.plot([], [], color=look(index)["color"], label=variant)
        if paired:
            panel.plot([], [], "--", color="0.4", label="reverse direction")


def _panels(axes: Axes, titles: list[str]) -> dict[str, Axes]:
    """In the place of `axes`."""
    figure = axes.get_figure(root=True)
    assert figure
    axes.remove()
    columns = math.ceil(math.sqrt(len(titles))) or 1
    rows = math.ceil(len(titles) / columns) or 1
    figure.set_size_inches(max(6, 1.6 * columns), max(4.6, 1.2 * rows + 1.2))
    grid = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for place, panel in enumerate(grid):
        if place < len(titles):
            panel.set_title(titles[place], fontsize=9, y=1, pad=2)
            panel.tick_params(labelsize=8, labelbottom=place + columns >= len(titles))
            panel.locator_params(nbins=3)
            panel.set_xlabel("update" * (place + columns >= len(titles)), fontsize=9)
        else:
            panel.remove()
    figure.supylabel(UNIT, fontsize=10)
    return dict(zip(titles, grid, strict=False))
