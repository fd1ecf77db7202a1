"""The two tokenisers behind one interface."""

from collections.abc import Sequence
from typing import Protocol

from interlingua.config import primary
from interlingua.text import TextPipeline
from interlingua.text.reversible import ReversibleTokenizer, without_marks

MOSES_HYPHEN = "@-@"  # one that was split from the words on both sides


class Tokenizer(Protocol):
    def normalise(self, line: str) -> str: ...

    def tokenize(self, line: str) -> str: ...

    def detokenize(self, tokens: str) -> str: ...


def tokenizer_for(text: TextPipeline, lang: str) -> Tokenizer:
    if text == "reversible":
        return ReversibleTokenizer(lang)
    from interlingua.text.moses import Moses

    return Moses(primary(lang))


def plain(tokens: Sequence[str]) -> list[str]:
    """Either one's tokens as people write them, for taggers and for display."""
    return [
        token if token.isalnum() else "-" if token == MOSES_HYPHEN else without_marks(token) or token
        for token in tokens
    ]
