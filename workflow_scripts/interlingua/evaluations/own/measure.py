"""Running a user's file, and checking what it yields."""

import re
import runpy
import traceback
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress, permutations
from pathlib import Path
from typing import Any

import numpy as np

from interlingua.config import Direction
from interlingua.errors import UnableError, UserError
from interlingua.evaluations.bootstrap import resampled_share
from interlingua.evaluations.lines import UsableLines
from interlingua.scores import Score, Scores
from interlingua.subjects import KnowsItsData

ENTRY = "evaluate"
_NAME = re.compile(r'[^\s"]([^\t\r\n"]*[^\s"])?')


@dataclass(frozen=True)
class TestSet:
    """Line-aligned, and without the lines that are blank or that the model trained on."""

    name: str
    lines: Mapping[str, list[str]]  # by language

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Every source language with every other as its target."""
        return list(permutations(self.lines, 2))


class OwnEvaluation:
    def __init__(self, file: Path, task: str) -> None:
        self._file, self._task = file, task
        self._yielded: set[tuple[str, str]] = set()  # over all parts of a test set

    def score(self, subject: KnowsItsData, name: str, dataset: str, texts: Mapping[str, list[str]]) -> Scores:
        lines = UsableLines.of(dataset, texts, subject.seen)
        usable = UsableLines.of(dataset, texts, subject.seen).for_("all", texts)
        test = TestSet(dataset, {lang: list(compress(own, usable)) for lang, own in texts.items()})
        try:
            module = runpy.run_path(str(self._file))
            if not callable(module.get(ENTRY)):
                raise UserError(f"it needs a function {ENTRY}(model, test)")
            found = [_checked(own, int(usable.sum())) for own in module[ENTRY](subject, test) or ()]
        except UnableError as error:
            return Scores([], {"caveats": [f"{name} has no scores here: {error}."]})
        except Exception as error:
            traceback.print_exc()
            own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(self._file)]
            kind = "" if isinstance(error, UserError) else f"{type(error).__name__}: "
            raise UserError(f"{self._file}{f', line {own[-1].lineno}' if own else ''}: {kind}{error}") from None
        expected = len(self._yielded) + len(found)
        self._yielded |= {own[:2] for own in found}
        if not found or len(self._yielded) < expected:
            raise UserError(f"{self._file}: {ENTRY} must yield scores, and each subject's metric only once")
        rows, resamples = [], defaultdict[str, dict[str, list[float]]](dict)
        for about, metric, values in found:
            lines.for_(about, texts)
            rows.append(Score(self._task, dataset, about, metric, float(values.mean())))
            if values.ndim:
                resamples[metric][about] = resampled_share(values)
        lower = module.get("LOWER_IS_BETTER", ())
        return lines.scores(
            self._task, rows, resamples=resamples, lower_is_better=[lower] if isinstance(lower, str) else [*lower]
        )


def _checked(score: Any, lines: int) -> tuple[str, str, np.ndarray]:
    if not (isinstance(score, tuple) and len(score) == 3):
        raise UserError(f"yield a subject, a metric and a value, not {score!r:.60}")
    about, metric, values = score[0], score[1], np.asarray(score[2], dtype=float)
    about = Direction.of(*about) if isinstance(about, tuple) else about
    if not all(isinstance(own, str) and _NAME.fullmatch(own) for own in (about, metric)):
        raise UserError(f"{about!r} and {metric!r} must be names, without tabs, quotation marks or line breaks")
    if values.shape not in ((), (lines,)):
        raise UserError(
            f"{metric} of {about} has shape {values.shape}; give a number, or one for each of {lines} lines"
        )
    if not np.isfinite(values).all():
        raise UserError(f"{metric} of {about} is not finite")
    return about, metric, values
