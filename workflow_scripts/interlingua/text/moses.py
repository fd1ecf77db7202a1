"""Moses punctuation normalisation and tokenisation, without XML escapes."""

import re
import unicodedata

from sacremoses import MosesDetokenizer, MosesPunctNormalizer, MosesTokenizer

from interlingua.files import squeeze

_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff\x00-\x08\x0e-\x1b]")
_CATALAN_WORD = re.compile(r"\b\w+(?:·\w+)+")


class _Tokenizer(MosesTokenizer):
    """sacremoses rebuilds these two character sets at every abbreviation that it meets."""

    _lower, _alphabetic = frozenset(MosesTokenizer.IsLower), frozenset(MosesTokenizer.IsAlpha)

    def islower(self, text: str) -> bool:
        return self._lower.issuperset(text)

    def isanyalpha(self, text: str) -> bool:
        return not self._alphabetic.isdisjoint(text)


class Moses:
    def __init__(self, lang: str) -> None:
        self._catalan = lang == "ca"
        rules = "fr" if self._catalan else lang  # the Catalan rules break elisions
        self._tokenizer, self._detokenizer = _Tokenizer(rules), MosesDetokenizer(rules)
        self._punctuation = [
            (re.compile(pattern), replacement) for pattern, replacement in MosesPunctNormalizer(rules).substitutions
        ]

    def normalise(self, line: str) -> str:
        line = squeeze(unicodedata.normalize("NFC", _INVISIBLE.sub("", line))).replace("’", "'")
        for pattern, replacement in self._punctuation:
            if pattern.search(line):  # far cheaper than a substitution that finds nothing
                line = pattern.sub(replacement, line)
        return line.strip()

    def tokenize(self, line: str) -> str:
        """Tokens with single spaces between them."""
        protected = [_CATALAN_WORD.pattern] if self._catalan and "·" in line else None
        tokens = self._tokenizer.tokenize(
            self.normalise(line), aggressive_dash_splits=True, escape=False, protected_patterns=protected
        )
        return " ".join(tokens)

    def detokenize(self, tokens: str) -> str:
        return str(self._detokenizer.detokenize(tokens.split(), unescape=False))
