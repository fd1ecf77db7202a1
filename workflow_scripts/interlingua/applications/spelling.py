"""How alike two texts look, whatever their languages."""

import math
import unicodedata
from collections import Counter
from functools import lru_cache


def cosine(first: Counter[str], second: Counter[str]) -> float:
    shared = sum(first[key] * second[key] for key in first.keys() & second.keys())
    return shared and shared / (math.hypot(*first.values()) * math.hypot(*second.values()))


def ngram_cosine(first: str, second: str, n: int) -> float:
    return cosine(_ngrams(first, n), _ngrams(second, n))


@lru_cache(maxsize=2**14)
def _ngrams(text: str, n: int) -> Counter[str]:
    return Counter(text[start : start + n] for start in range(len(text) - n + 1))


def plain_letters(text: str) -> str:
    """In lower case, without accents or punctuation."""
    return "".join(c for c in unicodedata.normalize("NFD", text.lower()) if c.isalnum() or c.isspace())


def pseudo_cognates(text: str) -> Counter[str]:
    """Simard's: a word's first four letters, and whole numbers. Shorter words count for nothing."""
    words = plain_letters(text).split()
    return Counter(word[:4] if word.isalpha() else word for word in words if len(word) >= 4 or not word.isalpha())
