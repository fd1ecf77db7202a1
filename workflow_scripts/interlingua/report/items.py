"""How a table or a figure is declared: its name, the results that it shows, and the function that makes it."""

from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, PlainSerializer

from interlingua.layout import RELATIVE, file_name
from interlingua.workflow.step import import_path

# A function at the top of a module. A job's settings hold its name.
Function = Annotated[
    Callable[..., Any],
    BeforeValidator(lambda value: resolve_name(value) if isinstance(value, str) else value),
    PlainSerializer(import_path),
]
THESIS_VARIANTS = ("baseline", "pos_individual", "pos_shared")


class Selection(BaseModel, defer_build=True):
    """Score files. Paths are relative to the experiment."""

    seeds: list[int]
    scores: dict[str, list[str]]  # for each variant
    shared: list[Path] = []  # those that belong to no variant and no seed
    seeds_of: dict[str, list[int]] = {}  # of variants with other seeds: references, and other experiments' variants
    mixes_test_data: bool = False  # then scores on other test data are shown, though never paired

    @property
    def files(self) -> dict[tuple[str, int, str], Path]:
        each = (([own], self.seeds_of.get(own, self.seeds), names) for own, names in self.scores.items())
        keys = (key for factors in each for key in product(*factors))
        return {key: RELATIVE.scores(*key) for key in keys}


class Marks(BaseModel, defer_build=True):
    """What a score file of release 0.1 does not say of its directions. All others are zero-shot."""

    supervised: list[str]
    unknown: list[str]


class Measure(BaseModel, defer_build=True):
    """A row of the comparison: a weighted sum of one metric over a score file's subjects."""

    label: str
    score: str
    metric: str | None  # None is each one that the score files have, for a user's own evaluation
    subject: str | None = None  # this one alone, in place of the mean of all
    weigh: Function | None = None  # or else: subjects -> the weight of each
    higher_is_better: bool = True
    digits: int = 3
    meaning: str = ""  # for a reader who is new to it
    note: str = ""

    @property
    def term(self) -> str:
        """Without the test set's name."""
        return self.label.partition(",")[0] if self.score.count(".") else self.label


class Item(BaseModel, defer_build=True):
    name: str
    make: Function
    section: str  # of the page
    variants: list[str] = []
    scores: list[str] = []  # the score files that it reads of each variant and seed
    lacking: list[tuple[str, str]] = []  # a variant, and one of those that it does not have
    shared: list[Path] = []
    files: list[Path] = []  # any others
    dataset: str = ""
    subjects: list[str] = []  # its directions, languages or words
    seeds_of: dict[str, list[int]] = {}  # see Selection
    mixes_test_data: bool = False
    measures: list[Measure] = []
    notes: list[str] = []

    def selection(self, seeds: list[int]) -> Selection:
        scores = {own: [name for name in self.scores if (own, name) not in self.lacking] for own in self.variants}
        return Selection(
            seeds=seeds, scores=scores, shared=self.shared, seeds_of=self.seeds_of, mixes_test_data=self.mixes_test_data
        )

    def inputs(self, seeds: list[int]) -> list[Path]:
        return [*self.selection(seeds).files.values(), *self.shared, *self.files]


class TableItem(Item):
    """`make(results, item)` returns a Table."""

    folded: bool = False  # on the page
    # (table, item, whether the data is the thesis's) -> the tables that the page shows in its place
    with_published: Function | None = None


class FigureItem(Item):
    """`make(axes, results, item)` draws it."""

    caption: str
    explain: Function | None = None  # (results, item) -> a note that follows from the results
    marker_scale: float = 1.5
    wide: bool = False  # on the page


def thesis_name(kind: str, numbers: Sequence[int], variant: str, otherwise: str) -> str:
    """Such as `table04`. `numbers` has the thesis's number for each of its three variants."""
    if variant in THESIS_VARIANTS:
        return f"{kind}{numbers[THESIS_VARIANTS.index(variant)]:02}"
    return f"{otherwise}_{file_name(variant)}"


def reference_first(variants: Sequence[str]) -> list[str]:
    """Variants are compared with the baseline, or without it with the first."""
    return sorted(variants, key=lambda variant: variant != "baseline")
