"""Folding a source's typography into that of the training corpus, so that variants of a line translate alike."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from interlingua.text.reversible import JOINER

_APOSTROPHES, _QUOTES, _DASHES, _ELLIPSES = "'’‘‚ʼ´", '"“”„‟«»', "–—―", ("...", "…")
_STOPS = "?!;:"  # French sets a space before them
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_PLAINER = str.maketrans({**dict.fromkeys("‐‑‒−", "-"), "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_TO_FOLD = re.compile(f"[{_QUOTES}{_STOPS}]")


@dataclass(frozen=True)
class Typography:
    """A corpus's commonest forms. The quotation marks and the stops are tokens, with their joiners."""

    apostrophe: str
    dash: str
    ellipsis: str
    opening: str
    closing: str
    stops: dict[str, str]
    lower_case: bool  # it has next to no capitals

    def fold_text(self, line: str) -> str:
        if not line.isascii() or not line.isprintable():
            line = re.sub(f"[{_DASHES}]", self.dash, _INVISIBLE.sub("", line).translate(_PLAINER))
        line = re.sub(f"[{_APOSTROPHES}]", self.apostrophe, line)
        return line.replace("…", "...").replace("...", self.ellipsis)

    def fold_tokens(self, tokens: str) -> str:
        if not _TO_FOLD.search(tokens):
            return tokens
        folded, is_open = [], False
        for token in tokens.split():
            left, mark, right = token.startswith(JOINER), token.strip(JOINER), token.endswith(JOINER)
            if len(mark) == 1 and mark in _QUOTES:
                is_open = right if left != right else not is_open
                usual = self.opening if is_open else self.closing
                token = JOINER + usual.strip(JOINER) + JOINER if left and right else usual
            elif not right:
                token = self.stops.get(mark, token)
            folded.append(token)
        return " ".join(folded)


def learn_typography(counts: Counter[str]) -> Typography:
    """From how often each token occurs."""
    marks = Counter[str]()
    for token, count in counts.items():
        if not token.isalnum():
            marks.update({mark: count for mark in (*_APOSTROPHES, *_DASHES, *_ELLIPSES) if mark in token})

    def commonest(forms: Iterable[str], among: Counter[str] = counts) -> str:
        return max(forms, key=among.__getitem__)  # the first, if the corpus has none

    capitals = sum(count for token, count in counts.items() if token != token.lower())
    return Typography(
        apostrophe=commonest(_APOSTROPHES, marks),
        dash=commonest(_DASHES, marks) if any(marks[dash] for dash in _DASHES) else "-",
        ellipsis=commonest(_ELLIPSES, marks),
        # French spaces its marks; a script without spaces joins them on both sides.
        opening=commonest([*(mark + JOINER for mark in _QUOTES), "«", f"{JOINER}“{JOINER}"]),
        closing=commonest([*(JOINER + mark for mark in _QUOTES), "»", f"{JOINER}”{JOINER}"]),
        stops={stop: commonest((JOINER + stop, stop)) for stop in _STOPS},
        lower_case=capitals < counts.total() / 1000,
    )
