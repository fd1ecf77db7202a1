"""The corpora that a list of files stands for, and their languages, from the files' names or headers."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from interlingua.config import Corpus, Direction, Pair, find_language, validate
from interlingua.config.languages import meaning
from interlingua.corpus.formats import SUFFIXES, format_of
from interlingua.corpus.header import named_languages
from interlingua.corpus.parallel import UNIT_READERS, read_csv, read_rows
from interlingua.errors import UserError
from interlingua.files import COMPRESSED

# Each is also some language's code.
_NO_LANGUAGES = {
    "txt", "tsv", "src", "tgt", "trg", "raw", "tok", "ref", "dev", "val", "all", "new", "old", "own", "bpe", "spm",
    *(suffix[1:] for suffix in (*SUFFIXES, *COMPRESSED)),
}  # fmt: skip
_CODE = r"[A-Za-z]{2,3}(?:[-_](?:[A-Z][a-z]{3}|[A-Z]{2}|\d{3}))*"


def corpora_in(files: Sequence[Path], languages: Pair | None) -> list[Corpus]:
    """Two files in a row, each in one language, are a corpus. So is one file with two."""
    if languages and len(files) > 2:
        raise UserError("--langs is for one corpus; with several, the files' names must tell their languages")
    found = [(languages, list(files))] if languages else list(_grouped(list(files)))
    spellings: list[str] = []
    corpora = []
    for codes, own in found:
        corpus = validate(Corpus, {"languages": codes, "files": list(map(str, own))})
        same = [find_language(lang, spellings, exactly=True) or lang for lang in corpus.languages]
        if same[0] == same[1]:
            raise UserError(f"{own[0]}: a corpus needs two different languages; give them with --langs")
        spellings += [lang for lang in same if lang not in spellings]
        corpora.append(corpus.model_copy(update={"languages": tuple(same)}))
    return corpora


def _grouped(files: list[Path]) -> Iterator[tuple[Sequence[str], list[Path]]]:
    while files:
        first = files.pop(0)
        if len(inside := _languages_inside(first)) == 2:
            yield inside, [first]
        elif (own := _last_language(first)) and files and not _is_table(first) and (other := _last_language(files[0])):
            yield (own, other), [first, files.pop(0)]
        elif _is_table(first) and (pair := _pair_in_name(first)):
            yield pair, [first]
        else:
            raise UserError(f"the name of {first} does not tell its languages; add them, as in --langs ca es")


def _is_table(path: Path) -> bool:
    if (kind := format_of(path)) != "text":
        return kind != "sgml"
    rows = [cells for _, cells in islice(read_rows(path), 50) if any(cells)]
    return sum(len(cells) > 1 for cells in rows) > len(rows) / 2


def _languages_inside(path: Path) -> list[str]:
    if (kind := format_of(path)) == "sgml":
        return []
    if kind in UNIT_READERS:
        return list(
            dict.fromkeys(code for unit in islice(UNIT_READERS[kind](path), 50) for code in unit if meaning(code))
        )
    rows = read_csv(path) if kind == "csv" else read_rows(path)
    return next((found for _, cells in islice(rows, 3) if len(found := named_languages(cells)) == 2), [])


def _is_language(code: str) -> bool:
    return code.lower() not in _NO_LANGUAGES and meaning(code) is not None


def _last_language(path: Path) -> str | None:
    for word in reversed(path.name.split(".")):
        for start in [0, *(match.end() for match in re.finditer("[-_ ]", word))]:
            if re.fullmatch(_CODE, code := word[start:]) and _is_language(code):
                return code
    return None


def _pair_in_name(path: Path) -> Pair | None:
    for match in re.finditer(rf"(?<![A-Za-z])(?=({_CODE}-{_CODE})(?![A-Za-z]))", path.name):
        if all(map(_is_language, pair := Direction(match[1]).languages)):
            return pair
    return None
