"""Reading a validation or test set from its files, with any further references."""

from collections import deque
from itertools import islice, zip_longest
from pathlib import Path

from interlingua.corpus.alignment import in_step
from interlingua.corpus.formats import format_of
from interlingua.corpus.parallel import read_aligned, read_table, read_versions
from interlingua.errors import UserError
from interlingua.layout import VALID
from interlingua.workflow.parts import Part

MAX_TEST_LINES = 250_000  # a thousand resamples of them are held in memory
Versions = dict[str, list[str]]  # language -> a sentence, then its further references


def read_part(part: Part) -> list[Versions]:
    mains = [own[0] for own in part.files.values()]
    if len(set(mains)) == 1 and len(mains) > 1:
        columns = [(lang, mains[0]) for lang in part.languages]
        rows = read_table(mains[0], part.languages)
    else:
        columns = [(lang, path) for lang, own in part.files.items() for path in own]
        rows = read_aligned([path for _, path in columns], [lang for lang, _ in columns])
    if len(table := list(islice(rows, MAX_TEST_LINES + 1))) > MAX_TEST_LINES:
        raise UserError(f"{mains[0]} has over {MAX_TEST_LINES:,} lines, which is the limit of a validation or test set")
    for place, (_, path) in list(enumerate(columns))[1:] if part.check_alignment else ():
        key = "valid" if part.name.partition("+")[0] == VALID else "tests"
        deque(in_step(((row[0], row[place]) for row in table), f"{mains[0]} and {path}", key), maxlen=0)

    found: list[Versions] = [{lang: [] for lang in part.languages} for _ in table]
    for place, (lang, path) in enumerate(columns):
        for versions, row, more in zip(found, table, _further(path, lang, len(table)), strict=True):
            versions[lang] += [row[place], *more]
    if not (found := [row for row in found if any(own[0].strip() for own in row.values())]):
        raise UserError(f"{mains[0]} is empty")
    return found


def _further(path: Path, lang: str, rows: int) -> list[list[str]]:
    """The references after the first, of a file that has several."""
    more = [own[1:] for (own,) in read_versions(path, [lang])] if format_of(path) in ("xml", "sgml") else []
    return [own or [] for own, _ in zip_longest(more[:rows], range(rows))]
