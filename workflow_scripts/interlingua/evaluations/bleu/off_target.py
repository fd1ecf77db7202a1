"""Which lines are not in the language that was asked for, by py3langid among the experiment's languages."""

from collections.abc import Sequence

import numpy as np
from py3langid.langid import MODEL_FILE, RAW_FLOOR, LanguageIdentifier

from interlingua.config import Direction, primary

_ITS_NAMES = {"nb": "no"}


class Identifier:
    def __init__(self, languages: Sequence[str]) -> None:
        self._library = LanguageIdentifier.from_model_file(MODEL_FILE)
        # Of several labels with one macrolanguage, that of the macrolanguage itself comes last, and stands.
        labels = {primary(own): own for own in sorted(self._library.labels, key=lambda own: primary(own) == own)}
        found = {lang: labels.get(_ITS_NAMES.get(primary(lang), primary(lang))) for lang in languages}
        self._labels = {lang: label for lang, label in found.items() if label}
        if self._labels:
            self._library.set_languages(set(self._labels.values()))

    def why_not(self, direction: Direction) -> str | None:
        """Why it has no rate. The source counts too, since the commonest fault is a copy of the source."""
        if unknown := [lang for lang in direction.languages if lang not in self._labels]:
            return f"py3langid does not know {unknown[0]}, so directions with it have no off-target rate."
        alike = [lang for lang, label in self._labels.items() if label == self._labels[direction.target]]
        if len(alike) > 1:
            return f"py3langid cannot tell {' from '.join(alike)}, so directions into them have no off-target rate."
        return None

    def off_target(self, lines: Sequence[str], lang: str) -> np.ndarray:
        """A flag for each line. One that is in no language, such as a blank one, is off target too."""
        verdicts = map(self._library.classify, lines)
        return np.array([label != self._labels[lang] or score <= RAW_FLOOR for label, score in verdicts])
