"""A validation or test set consists of parts. Within a part, all languages have the same sentences."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel

from interlingua.config import Corpus, Dataset, Direction, find_language
from interlingua.config.data import mtdata_files
from interlingua.errors import UserError


class Part(BaseModel, frozen=True, defer_build=True):
    name: str  # that of its set; or, for one of several pairs, such as `news+de-en`
    languages: list[str]
    files: dict[str, list[Path]]  # each language's file, then its further references; empty if rows are held out
    held_out: int | None
    of_one_pair: bool
    unseen_rows: int | None
    check_alignment: bool

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(path for own in self.files.values() for path in own))

    @property
    def with_more_references(self) -> list[str]:
        """The languages that may have some. WMT's files can hold several in one."""
        return [
            lang
            for lang, own in self.files.items()
            if len(own) > 1 or not {".xml", ".sgm", ".sgml"}.isdisjoint(own[0].suffixes)
        ]


def parts_of(dataset: Dataset, languages: Sequence[str], corpora: Sequence[Corpus]) -> Iterator[Part]:
    """`languages` are the experiment's. A file's name has each code as the set itself spells it."""
    files = mtdata_files(dataset.mtdata) if dataset.mtdata else dataset.files
    by_pair = bool(dataset.pairs) or (isinstance(files, str) and "{pair}" in files)
    if not by_pair:
        groups = [dataset.languages or (list(files) if isinstance(files, dict) else list(languages))]
    elif isinstance(dataset.pairs, list) and dataset.pairs:
        groups = [list(pair.languages) for pair in dataset.pairs]
    else:
        groups = list(reversed({frozenset(one.languages): list(one.languages) for one in reversed(corpora)}.values()))
    for codes in groups:
        own = [find_language(code, languages) or code for code in codes]
        if len(set(own)) < len(own):  # such as pt and pt_BR, of which the experiment has one
            own = [find_language(code, languages, exactly=True) or code for code in codes]
        if by_pair and not set(own) <= set(languages):
            continue
        named = {}
        for lang, code in zip(own, codes, strict=True) if files else ():
            found = files.get(find_language(code, files) or "") if isinstance(files, dict) else files
            if not found:
                raise UserError(f"{dataset.name}: `files` has no entry for '{code}'")
            names = [found] if isinstance(found, str) else found
            named[lang] = [Path(name.replace("{lang}", code).replace("{pair}", "-".join(codes))) for name in names]
        yield Part(
            name=f"{dataset.name}+{Direction.of(*own)}" if by_pair else dataset.name,
            languages=own,
            files=named,
            held_out=None if files else dataset.held_out,
            of_one_pair=by_pair,
            unseen_rows=dataset.unseen_rows,
            check_alignment=dataset.check_alignment,
        )
