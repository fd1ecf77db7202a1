"""One language's way from a raw line to ids, and back."""

from pathlib import Path

from interlingua.files import read_json
from interlingua.layout import subwords_name, truecaser_name
from interlingua.text.moses import Moses
from interlingua.text.subwords import Subwords
from interlingua.text.truecase import Truecaser, detruecase


class Pipeline:
    def __init__(self, folder: Path, lang: str) -> None:
        self.moses = Moses(lang)
        self.truecase = Truecaser(read_json(folder / truecaser_name(lang)))
        self.subwords = Subwords((folder / subwords_name(lang)).read_bytes())

    def tokens(self, line: str) -> str:
        """Tokenised and truecased: the text that the model reads and writes."""
        return self.truecase(self.moses.tokenize(line))

    def ids(self, line: str) -> list[int]:
        return self.subwords.encode(self.tokens(line))

    def text(self, tokens: str) -> str:
        return self.moses.detokenize(detruecase(tokens))
