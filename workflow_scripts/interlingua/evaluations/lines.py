"""Which lines of a test set count: none that is blank, and none that the subject trained on."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, permutations
from typing import Any

import numpy as np

from interlingua.config import Direction
from interlingua.corpus.seen import Seen
from interlingua.errors import UserError
from interlingua.files import fingerprint
from interlingua.scores import WHY, Score, Scores

log = logging.getLogger(__name__)

UNKNOWN = "A model or its base model does not record what it trained on, so it may have seen test sentences."


class UsableLines:
    """`blank` and `seen` have a flag for each line, by language."""

    def __init__(
        self, dataset: str, blank: Mapping[str, np.ndarray], seen: Mapping[str, np.ndarray], complete: bool
    ) -> None:
        self.dataset, self.blank, self.seen, self.complete = dataset, blank, seen, complete
        self._scored_on: dict[str, str] = {}
        self._counts: dict[str, dict[str, int]] = {metric: {} for metric in WHY}

    @classmethod
    def of(cls, dataset: str, texts: Mapping[str, Sequence[str]], seen: Seen) -> "UsableLines":
        blank = {lang: np.array([not line.strip() for line in lines]) for lang, lines in texts.items()}
        return cls(dataset, blank, {lang: seen.trained_on(lines, lang) for lang, lines in texts.items()}, seen.complete)

    def for_(self, subject: str, languages: Iterable[str], how: object = None) -> np.ndarray:
        """A flag for each line that counts in all `languages`. The others are counted under `subject`.

        Two models' scores of a subject are compared only if these lines, and `how` they are scored, are the same.
        """
        blank, seen = np.any([(self.blank[lang], self.seen[lang]) for lang in languages], axis=0)
        usable = ~(blank | seen)
        self._scored_on[subject] = fingerprint([np.flatnonzero(~usable).tolist(), how])
        if not usable.any():
            raise UserError(
                f"{self.dataset}, {subject}: no line is left to score; {blank.sum():,} are blank on a side, and the "
                f"model or its base model trained on the other {(~blank).sum():,}"
            )
        for metric, flags in zip(WHY, (blank, seen & ~blank), strict=True):
            self._counts[metric] |= {subject: int(flags.sum())} if flags.any() else {}
        return usable

    def in_all(
        self, texts: Mapping[str, Sequence[str]], most: int | None = None
    ) -> tuple[np.ndarray, dict[str, list[str]]]:
        """For a search, whose directions all use the same rows: their flags among the first `most`, and their texts."""
        usable, *_ = (self.for_(Direction.of(*ends), texts)[:most] for ends in permutations(texts, 2))
        return usable, {lang: list(compress(own, usable)) for lang, own in texts.items()}

    def scores(self, task: str, rows: list[Score], notes: Sequence[str] = (), /, **details: Any) -> Scores:
        """With a row and a note for whatever was left out."""
        total = len(next(iter(self.blank.values())))
        caveats = [*notes, *[UNKNOWN] * (not self.complete)]
        for metric, counts in self._counts.items():
            rows = [*rows, *(Score(task, self.dataset, subject, metric, n) for subject, n in counts.items())]
            if counts:
                same = len(counts) == len(self._scored_on) and len(set(counts.values())) == 1
                amount = f"{'' if same else 'up to '}{max(counts.values()):,}"
                caveats.append(f"Left out of the {total:,} lines of {self.dataset}: {amount} in which {WHY[metric]}.")
        for caveat in caveats:
            log.warning("%s", caveat)
        return Scores(rows, {**details, "sizes": [total], "scored_on": self._scored_on, "caveats": caveats})
