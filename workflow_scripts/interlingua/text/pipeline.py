"""One language's way from a raw line to ids, and back."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from interlingua.config import primary
from interlingua.files import read_json
from interlingua.layout import subwords_name, truecaser_name
from interlingua.text.casing import Casing
from interlingua.text.reversible import ReversibleTokenizer
from interlingua.text.subwords import Subwords
from interlingua.text.tokenizers import Tokenizer, tokenizer_for
from interlingua.text.truecase import Truecaser, detruecase
from interlingua.text.typography import Typography

_MAY_END_A_SENTENCE = re.compile(r"[.!?…。！？؟।።။].*[^\W\d_]")
_WIDE_ENDS = tuple("。！？」』")  # no space follows them
FEWEST_CAPITALS = 4  # a shorter line in capitals is an abbreviation


class Sentence(NamedTuple):
    """What is translated on its own."""

    tokens: str  # empty if it is to be copied
    copied: str = ""
    in_capitals: bool = False


class Pipeline(ABC):
    tokenizer: Tokenizer
    truecase: Truecaser
    subwords: Subwords

    def tokens(self, line: str) -> str:
        """Tokenised and truecased: the text that the model trains on, and writes."""
        return self.truecase(self.tokenizer.tokenize(line))

    def source_tokens(self, line: str) -> str:
        """What an encoder is given."""
        return self.tokens(line)

    def ids(self, line: str) -> list[int]:
        return self.subwords.encode(self.source_tokens(line))

    def sentences(self, line: str) -> list[Sentence]:
        return [Sentence(self.source_tokens(line))]

    @abstractmethod
    def text(self, tokens: str) -> str:
        """The reverse of `tokens`."""

    def line(self, sentences: Sequence[Sentence], written: Sequence[str]) -> str:
        """One line from each sentence's translated tokens."""
        return self.text(" ".join(written))

    @abstractmethod
    def thesis_tokens(self, line: str, written: Sequence[str] | None = None) -> str:
        """Moses tokens, truecased. `written` are the decoder's own, if the line is a translation."""


class MosesPipeline(Pipeline):
    def __init__(self, subwords: Subwords, forms: list[str], rules: str) -> None:
        from interlingua.text.moses import Moses

        self.tokenizer, self.truecase, self.subwords = Moses(rules), Truecaser(forms), subwords

    def text(self, tokens: str) -> str:
        return self.tokenizer.detokenize(detruecase(tokens))

    def thesis_tokens(self, line: str, written: Sequence[str] | None = None) -> str:
        return self.tokens(line) if written is None else " ".join(written)


class ReversiblePipeline(Pipeline):
    truecase: Casing

    def __init__(self, subwords: Subwords, learnt: dict[str, Any], lang: str) -> None:
        self.tokenizer, self.subwords, self._language = ReversibleTokenizer(lang), subwords, primary(lang)
        self.truecase = Casing(learnt["forms"], learnt["capitalises"], self._language)
        self._typography = Typography(**learnt["typography"])

    def source_tokens(self, line: str) -> str:
        style = self._typography
        tokens = style.fold_tokens(self.tokenizer.tokenize(style.fold_text(line)))
        if _in_capitals(line):
            tokens = self.truecase.quietened(tokens)
        elif style.lower_case:
            tokens = self.truecase.lower(tokens)
        return self.truecase.as_source(tokens)

    def sentences(self, line: str) -> list[Sentence]:
        return [
            Sentence(self.source_tokens(text), in_capitals=_in_capitals(text))
            if any(map(str.isalpha, text))
            else Sentence("", copied=text)
            for text in self._split(self.tokenizer.normalise(line))
        ]

    def _split(self, line: str) -> list[str]:
        """A model that learnt single sentences drops all but one of several."""
        if not _MAY_END_A_SENTENCE.search(line):
            return [line]
        from sentencex import segment

        folded = self._typography.fold_text(line)
        parts = [part.strip() for part in segment(self._language, folded.encode(errors="replace").decode())]
        return (
            list(filter(None, parts)) if "".join(chain(*map(str.split, parts))) == "".join(folded.split()) else [line]
        )

    def text(self, tokens: str) -> str:
        return self.tokenizer.detokenize(self.truecase.restore(tokens))

    def line(self, sentences: Sequence[Sentence], written: Sequence[str]) -> str:
        line = ""
        for sentence, tokens in zip(sentences, written, strict=True):
            text = sentence.copied or self.text(tokens)
            if sentence.in_capitals and not self._typography.lower_case:
                text = self.truecase.upper(text)
            line += text if not line or line.endswith(_WIDE_ENDS) else f" {text}"
        return " ".join(line.split())

    def thesis_tokens(self, line: str, written: Sequence[str] | None = None) -> str:
        return Truecaser.__call__(self.truecase, self._moses.tokenize(line))

    @cached_property
    def _moses(self) -> Tokenizer:
        return tokenizer_for("moses", self._language)


def _in_capitals(text: str) -> bool:
    if not text.replace("ß", "").isupper():
        return False
    capitals = sum(map(str.isupper, text))  # a Chinese line with one Latin abbreviation is not
    return capitals >= FEWEST_CAPITALS and 2 * capitals > sum(map(str.isalpha, text))


def open_pipeline(folder: Path, lang: str) -> Pipeline:
    learnt, subwords = read_json(folder / truecaser_name(lang)), Subwords((folder / subwords_name(lang)).read_bytes())
    if isinstance(learnt, list):
        return MosesPipeline(subwords, learnt, lang)
    if learnt["text"] == "moses":
        return MosesPipeline(subwords, learnt["forms"], learnt["rules"])
    return ReversiblePipeline(subwords, learnt, lang)
