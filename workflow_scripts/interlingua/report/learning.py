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

UNIT = "bits a token, smoothed"
MOST_PANELS = 100  # beyond so many pairs, all directions into one language share a panel


def _histories(results: Results, item: Item) -> Iterator[tuple[int, int, list[dict[str, Any]]]]:
    """With the variant's index and the seed."""
    for index, variant in enumerate(item.variants):
        for seed in results.seeds:
            yield index, seed, read_json(results.layout.model(variant, seed) / DESCRIPTION)["training"]["history"]


def overall(axes: Axes, results: Results, item: Item) -> None:
    for index, seed, history in _histories(results, item):
        axes.plot(
            [validation["update"] for validation in history],
            [validation["translation"] for validation in history],
            markersize=3,
            linewidth=1,
            label=item.variants[index] if seed == results.seeds[0] else "",
            **look(index),
        )
    axes.set(xlabel="update", ylabel=UNIT)


def by_pair(axes: Axes, results: Results, item: Item) -> None:
    """A panel for each pair, all on one scale. The direction in its title is solid, and the reverse is dashed."""
    curves: dict[tuple[Direction, int, int], dict[int, float]] = defaultdict(dict)
    for index, seed, history in _histories(results, item):
        for validation in history:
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
