"""Reversible truecasing. In a corpus whose lines begin with a capital, that capital carries nothing.

So a line's first word takes its usual case, and decoding capitalises it again. A line that really begins
in lower case gets a mark. In any other corpus nothing is changed.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from interlingua.files import chunks
from interlingua.text.reversible import JOINER, LOWER
from interlingua.text.truecase import Truecaser, usual_forms

_FIRST_WORD = re.compile(rf"^((?:[^\w\s]+ )*)({LOWER}?)([^\W\d_]\S*)", re.MULTILINE)
_AFTER_A_STOP = re.compile(r"[.!?] (?:[^\w\s]+ )*([^\W\d_]\S*)")
_DOTTED_I = {"tr", "az"}
_UPPER_I, _LOWER_I = str.maketrans("iı", "İI"), str.maketrans("İI", "iı")


class Casing(Truecaser):
    def __init__(self, forms: list[str], capitalises: bool, language: str) -> None:
        super().__init__(forms)
        self.capitalises, self._dotted = capitalises, language in _DOTTED_I
        self.first_word = lru_cache(maxsize=2**16)(self._first_word)

    def lower(self, text: str) -> str:
        return (text.translate(_LOWER_I) if self._dotted else text).lower()

    def upper(self, text: str) -> str:
        return (text.translate(_UPPER_I) if self._dotted else text).replace("ß", "ẞ").upper()

    def _capitalised(self, word: str) -> str:
        first = (word[0].translate(_UPPER_I) if self._dotted else word[0]).title()
        return first + word[1:] if len(first) == 1 else word

    def _first_word(self, word: str) -> str:
        if not self.capitalises:
            return word
        if self._capitalised(word) != word:
            return LOWER + word
        lowered = self.lower(word[0]) + word[1:]
        return lowered if self._usual.get(lowered.lower()) == lowered and self._capitalised(lowered) == word else word

    def __call__(self, tokens: str) -> str:
        if not (match := _FIRST_WORD.match(tokens)):
            return tokens
        return match[1] + self.first_word(match[3]) + tokens[match.end() :]

    def restore(self, tokens: str) -> str:
        if not self.capitalises or not (match := _FIRST_WORD.match(tokens)) or match[2]:
            return tokens
        return match[1] + self._capitalised(match[3]) + tokens[match.end() :]

    def as_source(self, tokens: str) -> str:
        """A first word that was typed in lower case is read as any other."""
        return self(self.restore(tokens))

    def quietened(self, tokens: str) -> str:
        """A line in capitals, with each word in its usual case. An unknown word is probably a name."""
        return " ".join(
            self._usual.get(low) or (self._capitalised(low) if self.capitalises and JOINER not in low else low)
            for low in map(self.lower, tokens.split())
        )


def learn_casing(lines: Iterable[str], language: str) -> tuple[Casing, Counter[str]]:
    """Also returns how often each word occurs in `lines` once they are truecased."""
    counts, first, after_stop = Counter[str](), Counter[str](), Counter[str]()
    for block in map("\n".join, chunks(lines, 20_000)):
        counts.update(block.split())
        first.update(word for _, _, word in _FIRST_WORD.findall(block))
        after_stop.update(_AFTER_A_STOP.findall(block))
    counts -= first
    capitals, small = (sum(n for word, n in first.items() if test(word[0])) for test in (str.isupper, str.islower))
    casing = Casing(
        usual_forms(counts - after_stop if capitals > small else counts + first), capitals > small, language
    )
    for word, count in first.items():
        counts[casing.first_word(word)] += count
    return casing, counts
