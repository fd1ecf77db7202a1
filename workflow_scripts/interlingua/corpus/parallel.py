"""Readers of parallel text: a file for each language, or one file with all of them."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice, zip_longest
from operator import itemgetter
from pathlib import Path

from interlingua.config import Corpus, find_language
from interlingua.corpus.formats import format_of
from interlingua.corpus.header import Row, after_header, text_columns
from interlingua.corpus.markup import Unit, read_json_lines, read_sgml, read_xml
from interlingua.errors import UserError
from interlingua.files import read_lines, squeeze

UNIT_READERS = {"xml": read_xml, "sgml": read_sgml, "jsonl": read_json_lines}
_ROLES = (("source", "target"), ("src", "tgt"), ("src", "trg"))
_UNPRINTABLE = re.compile("[\0\ud800-\udfff]")  # JSON can spell them


# Real text has quotation marks in all sorts of places; a file with only this kind has been escaped.
_CSV_QUOTED, TELLING_CELLS = re.compile(r'"(?:[^"]|"")*"'), 6


def read_bitext(corpus: Corpus) -> Iterator[tuple[str, str]]:
    """Sentence pairs in the order of `corpus.languages`, with whitespace normalised."""
    paths = [Path(file) for file in corpus.files]
    rows = read_aligned(paths, corpus.languages) if len(paths) == 2 else read_table(paths[0], corpus.languages)
    return ((squeeze(first), squeeze(second)) for first, second in rows)


def read_aligned(paths: Sequence[Path], languages: Sequence[str] = ()) -> Iterator[tuple[str, ...]]:
    """A file for each language. Blank lines at the end of one are no lines."""
    sides = list(zip_longest(paths, languages, fillvalue=""))
    for row in zip_longest(*(read_side(Path(path), str(lang)) for path, lang in sides)):
        if None not in row:
            yield row
        elif any(line and line.strip() for line in row):
            sizes = ", ".join(
                f"{path} has {sum(1 for _ in read_side(Path(path), str(lang))):,}" for path, lang in sides
            )
            raise UserError(f"these files must have the same number of lines: {sizes}")


def read_side(path: Path, lang: str) -> Iterator[str]:
    if format_of(path) in UNIT_READERS:
        return (own[0] for (own,) in read_versions(path, [lang]))
    return read_lines(path)


def read_table(path: Path, languages: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """One file with all the languages."""
    if (kind := format_of(path)) in UNIT_READERS:
        yield from (tuple(own[0] for own in row) for row in read_versions(path, languages))
        return
    named, rows = after_header(read_csv(path) if kind == "csv" else read_rows(path), languages, str(path))
    first = list(islice(rows, 0 if named else 200))
    columns = named or text_columns([cells for _, cells in first], len(languages))
    pick, needed, may_be_title = itemgetter(*columns), max(columns), not named
    for number, cells in chain(first, rows):
        if len(cells) > needed:
            may_be_title = False
            yield pick(cells)
        elif not "".join(cells).strip():
            yield ("",) * len(languages)
        elif may_be_title and sum(len(own) > needed for _, own in first) > max(1, len(first) / 2):
            may_be_title = False
        else:
            between = "a comma or a semicolon" if kind == "csv" else "a tab"
            raise UserError(f"{path}, line {number}: expected {len(languages)} sentences with {between} between them")


def read_versions(path: Path, languages: Sequence[str]) -> Iterator[list[list[str]]]:
    """Of a file with markup: for each unit and language, its text and any further references."""

    @cache
    def keys_for(codes: tuple[str, ...]) -> list[str | None]:
        roles = next((own for own in _ROLES if set(own) <= set(codes) and len(languages) == 2), None)
        found = [find_language(lang, codes) for lang in languages]
        return [""] if codes == ("",) else list(roles) if roles and not all(found) else found

    codes, whole = set[str](), False
    for unit in UNIT_READERS[format_of(path)](path):
        codes |= unit.keys()
        if len(keys := keys_for(tuple(unit))) < len(languages):
            raise UserError(f"{path} holds one language; give a file for each")
        whole |= None not in keys
        yield [_clean(unit, key) for key in keys]
    if not whole:
        raise UserError(
            f"{path} has nothing in {' and '.join(languages)}; it has {', '.join(sorted(codes)) or 'no text'}"
        )


def _clean(unit: Unit, key: str | None) -> list[str]:
    texts = [""] if key is None else unit[key]
    return [squeeze(unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text))) for text in texts]


def read_csv(path: Path) -> Iterator[Row]:
    """The separator is the one that cuts most of the first rows alike."""

    def rows(separator: str, lines: Iterable[str]) -> Iterator[Row]:
        reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator)
        return ((reader.line_num, cells or [""]) for cells in reader)

    def agreement(separator: str) -> int:
        widths = [len(cells) for _, cells in rows(separator, sample) if len(cells) > 1]
        return max(map(widths.count, widths), default=0)

    try:
        sample = list(islice(read_lines(path), 200))
        separator = max("\t;,", key=agreement)
        widths = [len(cells) for _, cells in rows(separator, sample)]
        usual = max(widths, key=widths.count, default=0)
        for number, cells in rows(separator, read_lines(path)):
            if len(cells) > usual and any(cells[usual:]):
                raise UserError(
                    f"{path}, line {number}: more cells than other rows; quote text that holds '{separator}'"
                )
            yield number, cells
    except csv.Error as error:
        raise UserError(f"{path}: damaged CSV ({error})") from None


def read_rows(path: Path | None, most: int | None = None) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and its tab-separated cells. Quotes are text."""
    with_quotes = csv_quoted = 0
    doubled = False
    for number, line in enumerate(read_lines(path, most), 1):
        cells = line.split("\t")
        if '"' in line:
            with_quotes += sum('"' in cell for cell in cells)
            csv_quoted += sum(bool(_CSV_QUOTED.fullmatch(cell)) for cell in cells)
            doubled |= any('""' in cell[1:-1] for cell in cells)
        yield number, cells
    if csv_quoted == with_quotes and (doubled or with_quotes >= TELLING_CELLS):
        raise UserError(
            f"{path or 'standard input'}: its cells are quoted as a spreadsheet does it, "
            "but quotes are read as text; save it without"
        )
