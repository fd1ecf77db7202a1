"""The frame that every figure is drawn in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from interlingua.errors import UserError
from interlingua.files import atomic

STYLE = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a word may hold dollar signs
}
UNDATED: dict[str, dict[str, None]] = {".png": {}, ".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


@contextmanager
def saved_axes(title: str, paths: Sequence[Path], marker_scale: float = 1.5) -> Iterator[Axes]:
    if unknown := [path for path in paths if path.suffix not in UNDATED]:
        raise UserError(f"{unknown[0]}: a figure's name must end in {', '.join(UNDATED)}")
    with rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(6, 4.6), layout="constrained")
        axes = figure.subplots()
        yield axes
        # A figure of several panels has put them in the place of `axes`.
        (axes.set_title if axes in figure.axes else figure.suptitle)(title, fontsize=11)
        if labels := [label for own in figure.axes for label in own.get_legend_handles_labels()[1]]:
            columns = max(1, min(5, 64 // (max(map(len, labels)) + 6)))
            figure.legend(loc="outside lower center", ncols=columns, markerscale=marker_scale)
        for path in paths:
            with atomic(path) as partial:
                figure.savefig(partial, dpi=150, metadata=UNDATED[path.suffix])
