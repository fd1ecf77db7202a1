"""A sentence's length, comparable between scripts."""

import re

_DENSE = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003134f]"
)
# What one character is worth, in words and in further letters. Scripts without spaces have no words to count.
_WORTH = (
    (re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f]"), 0.6, 2.0),  # Han
    (re.compile("[\u3040-\u30ff]"), 0.3, 0.7),  # kana
    (re.compile("[\uac00-\ud7a3]"), 0.0, 1.0),  # Hangul
    (re.compile("[\u0e00-\u109f\u1780-\u17ff]"), 0.2, 0.0),  # Thai, Lao, Tibetan, Burmese, Khmer
)


def length(sentence: str) -> tuple[float, float]:
    """In words, and in letters. Its whitespace must be single spaces."""
    words: float = sentence.count(" ") + 1
    if sentence.isascii() or not _DENSE.search(sentence):
        return words, len(sentence)
    counts = [(len(script.findall(sentence)), in_words, in_letters) for script, in_words, in_letters in _WORTH]
    return max(words, sum(n * own for n, own, _ in counts)), len(sentence) + sum(n * own for n, _, own in counts)
