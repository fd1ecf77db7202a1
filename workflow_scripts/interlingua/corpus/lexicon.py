"""The reader of bilingual lexicons: a word, a space and its translation; or, with a tab, whole phrases."""

from pathlib import Path

from interlingua.corpus.parallel import read_rows
from interlingua.errors import UserError
from interlingua.files import squeeze

Lexicon = dict[str, list[str]]  # a term in lower case -> its translations, in the file's order


def read_lexicon(path: Path, source: str, target: str) -> Lexicon:
    source, target = source.lower(), target.lower()
    headers = {(source, target), ("source", "target"), ("src", "tgt"), ("src", "trg")}
    lexicon: Lexicon = {}
    for number, cells in read_rows(path):
        if not "".join(cells).strip():
            continue
        entry = [squeeze(cell) for cell in cells[:2]] if len(cells) > 1 else cells[0].split()
        if len(entry) != 2 or not all(entry):
            raise UserError(f"{path}, line {number}: expected two words, or two phrases with a tab between them")
        term, translation = entry[0].lower(), entry[1]
        if not lexicon and (term, translation.lower()) == (target, source):
            raise UserError(
                f"{path}, line {number}: the header says {target}-{source}, but {source}-{target} is needed"
            )
        is_header = not lexicon and (term, translation.lower()) in headers
        if not is_header and translation not in lexicon.setdefault(term, []):
            lexicon[term].append(translation)
    if not lexicon:
        raise UserError(f"{path} holds no entry")
    return lexicon
