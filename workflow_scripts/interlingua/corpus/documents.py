"""Linked documents: the files of two languages that one pattern names."""

import glob
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from interlingua.errors import UserError


def linked_files(pattern: str, languages: Sequence[str], promised: Iterable[str] = ()) -> list[tuple[str, str]]:
    """Files are linked when the `*`s of a pattern such as `news/*.{lang}` stand for the same text.

    `promised` files count although they are not there yet.
    """
    if "{lang}" not in pattern:
        raise UserError(f"{pattern}: the pattern needs {{lang}} where the files' names differ by language")
    found = []
    for lang in languages:
        literals = pattern.replace("{lang}", lang).split("*")
        own, stars = "*".join(map(glob.escape, literals)), re.compile("(.*)".join(map(re.escape, literals)))
        files = {*glob.glob(own), *(file for file in promised if fnmatchcase(file, own))}  # noqa: PTH207
        found.append({match.groups(): file for file in files if (match := stars.fullmatch(file))})
    first, second = found
    if lonely := sorted((first | second)[key] for key in first.keys() ^ second.keys()):
        raise UserError(f"{lonely[0]} has no counterpart in the other language")
    if not first:
        raise UserError(f"{pattern}: no such files for {' and '.join(languages)}")
    return [(first[key], second[key]) for key in sorted(first)]
