"""Truecasing of tokenised text: a sentence's first word takes the case that it has elsewhere.

sacremoses's truecaser reads `<...>` and `|` as markup, so it cannot take unescaped text.
"""

import re
from collections import Counter
from collections.abc import Iterable

_FIRST_WORD = re.compile(r"((?:^| [.!?] )(?:[^\w\s]+ )*)(\w\S*)")


class Truecaser:
    def __init__(self, forms: list[str]) -> None:
        self.forms = forms  # each word in its usual case, the most frequent first
        self._usual = {form.lower(): form for form in forms}

    def usual(self, word: str) -> str:
        return self._usual.get(word.lower(), word)

    def __call__(self, tokens: str) -> str:
        return _FIRST_WORD.sub(lambda match: match[1] + self.usual(match[2]), tokens)


def usual_forms(counts: Counter[str]) -> list[str]:
    usual: dict[str, str] = {}
    for form, _ in counts.most_common():
        usual.setdefault(form.lower(), form)
    return list(usual.values())


def learn_truecaser(lines: Iterable[str]) -> tuple[Truecaser, Counter[str]]:
    """Also returns how often each word occurs in `lines` once they are truecased."""
    counts: Counter[str] = Counter()
    first: Counter[str] = Counter()
    for line in lines:
        counts.update(line.split())
        for _, word in _FIRST_WORD.findall(line):
            first[word] += 1
    counts -= first
    truecaser = Truecaser(usual_forms(counts))
    for word, count in first.items():
        counts[truecaser.usual(word)] += count
    return truecaser, counts


def detruecase(tokens: str) -> str:
    return _FIRST_WORD.sub(lambda match: match[1] + (match[2].capitalize() if match[2].islower() else match[2]), tokens)
