"""A tokeniser that loses nothing, in any script. A joiner marks each place where it cut without a space.

    Don't, at 10:30!  ->  Don ￭'t ￭, at 10:30 ￭!

The joiner goes on the punctuation, so that a word is the same token wherever it stands.
"""

import re
import unicodedata
from functools import lru_cache

import regex

from interlingua.config import primary

JOINER, LOWER, _ESCAPE = "￭", "￨", "￮"  # LOWER is the truecaser's
APOSTROPHES = "'’"

# Our own marks, SentencePiece's, and all that a decoder could write by mistake. In text, each is spelt out.
_RESERVED = r"\x00-\x08\x0e-\x1b\ud800-\udfff\ufdd0\ufffd▁￭￨￮"
_TO_ESCAPE, _ESCAPED = re.compile(f"[{_RESERVED}]"), re.compile(f"{_ESCAPE}([0-9A-F]{{4}})")
_MARKS = re.compile(f" {JOINER}|{JOINER} |[{JOINER}{LOWER}]")
_LETTERS = r"[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}\u00ad\u200c\u200d]|(?<=\d)[.,:](?=\d))*"
_OTHER = r"\.{3}|.[\p{M}\u200d]*"
# As treebanks and taggers cut them: don 't; l' homme. Elsewhere an apostrophe is part of its word.
_CLITIC = rf"(?<=\p{{L}})[{APOSTROPHES}]\p{{L}}+"
_WORDS = {
    "en": _LETTERS,
    **dict.fromkeys(("fr", "it", "ca", "oc", "lb"), rf"{_LETTERS}(?:·{_LETTERS})*(?:[{APOSTROPHES}](?=\p{{L}}))?"),
}
_WHOLE_WORDS = rf"{_LETTERS}(?:[{APOSTROPHES}]{_LETTERS})*"


class ReversibleTokenizer:
    def __init__(self, lang: str) -> None:
        self.language = primary(lang)
        others = f"{_CLITIC}|{_OTHER}" if self.language == "en" else _OTHER
        self._tokens = regex.compile(f"({_WORDS.get(self.language, _WHOLE_WORDS)})|({others})", regex.DOTALL)
        self._cut = lru_cache(maxsize=2**18)(self._cut_chunk)

    def normalise(self, line: str) -> str:
        return " ".join(unicodedata.normalize("NFC", line).split())

    def tokenize(self, line: str) -> str:
        """Tokens with single spaces between them."""
        return " ".join(map(self._cut, unicodedata.normalize("NFC", line).split()))

    def _cut_chunk(self, chunk: str) -> str:
        if chunk.isalnum():
            return chunk
        tokens: list[str] = []
        for word, other in self._tokens.findall(chunk):
            if word and tokens:
                tokens[-1] += JOINER
            tokens.append(word or JOINER * bool(tokens) + _TO_ESCAPE.sub(_escaped, other))
        return " ".join(tokens)

    def detokenize(self, tokens: str) -> str:
        return without_marks(tokens)


def without_marks(tokens: str) -> str:
    text = _MARKS.sub("", tokens)
    return _ESCAPED.sub(_unescaped, text) if _ESCAPE in text else text


def _escaped(match: re.Match[str]) -> str:
    return f"{_ESCAPE}{ord(match[0]):04X}"


def _unescaped(match: re.Match[str]) -> str:
    return character if _TO_ESCAPE.fullmatch(character := chr(int(match[1], 16))) else ""
