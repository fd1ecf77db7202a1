"""Noticing that one side of a bitext has slipped by a line or more.

A sentence and its translation have like lengths and end alike. Where a neighbouring line fits better than a line's
own, over more lines than chance explains, the sides are out of step.
"""

import logging
import math
from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from interlingua.errors import UserError

log = logging.getLogger(__name__)

SHIFTS = [shift for size in range(1, 6) for shift in (size, -size)]
FALSE_ALARMS = 1e-3  # at most, in a bitext whose lengths say nothing
# A stretch this short does a model no harm, and large corpora that were aligned by a program have some.
HARMLESS_SHARE, HARMLESS_LINES = 0.005, 1000
_ENDINGS = {**dict.fromkeys("?？؟", 1), **dict.fromkeys("!！", 2)}
ENDING_COST = 0.3


class Slip(NamedTuple):
    first: int  # lines, from 1
    last: int
    shift: int  # line n of the first side belongs with line n + shift of the second


def in_step(pairs: Iterable[tuple[str, str]], name: str, key: str) -> Iterator[tuple[str, str]]:
    """The same pairs. It raises after the last one if they are out of step; `key` names them in the config."""
    facts = array("i")
    for pair in pairs:
        first, second = pair
        facts.extend((len(first), len(second), _ENDINGS.get(first[-1:], 0), _ENDINGS.get(second[-1:], 0)))
        yield pair
    table = np.asarray(facts).reshape(-1, 4)
    if slip := find_slip(table[:, :2], table[:, 2:]):
        neighbour = f"line n{slip.shift:+} of the second side"
        where = f"from about line {slip.first:,} to {slip.last:,}, line n of the first side fits {neighbour} better"
        if slip.last - slip.first >= min(HARMLESS_LINES, HARMLESS_SHARE * len(table)):
            raise UserError(
                f"{name}: the two sides are out of step: {where} than its own. Mend the files; or, if they are right, "
                f"give that entry of `{key}` the key `check_alignment: false`"
            )
        log.warning("%s: a few lines seem out of step: %s", name, where)


def find_slip(lengths: np.ndarray, endings: np.ndarray) -> Slip | None:
    """Both are [lines, 2]."""
    if (lines := len(lengths)) <= 2 * max(SHIFTS):
        return None
    first, second = np.log(lengths.T + 3, dtype=np.float32)
    second += np.median(first - second)

    def cost(rows: slice, columns: slice) -> np.ndarray:
        by_length = np.minimum(np.abs(first[rows] - second[columns]), 1)
        return by_length + np.float32(ENDING_COST) * (endings[rows, 0] != endings[columns, 1])

    own, found = cost(slice(None), slice(None)), []
    for shift in SHIFTS:
        rows = slice(max(0, -shift), lines - max(0, shift))
        gains = own[rows] - cost(rows, slice(rows.start + shift, rows.stop + shift))
        totals = np.concatenate([[0], np.cumsum(gains, dtype=np.float64)])
        end = int((totals - np.minimum.accumulate(totals)).argmax())
        start = end - int(totals[end::-1].argmin())
        # The best of all stretches has more chances to look good by luck than the whole file has.
        for stretch, chances in ((gains[start:end], lines), (gains, 1)):
            bar = math.sqrt(2 * math.log(chances * len(SHIFTS) / FALSE_ALARMS))
            if stretch.sum() > bar * np.linalg.norm(stretch) and _holds_without_repeats(stretch, bar):
                found.append((totals[end] - totals[start], Slip(rows.start + start + 1, rows.start + end, shift)))
    return max(found)[1] if found else None


def _holds_without_repeats(gains: np.ndarray, bar: float) -> bool:
    """Lines made from templates repeat one piece of luck: equal runs of two gains count as one trial."""
    runs, counts = np.unique(gains[:-1] + 1j * gains[1:], return_counts=True)
    return bool(gains.sum() > bar * np.linalg.norm(runs.real * counts))
