"""Where the text comes from, and how it is cleaned and tagged."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, PositiveInt, StringConstraints, model_validator

from interlingua.config.languages import Lang
from interlingua.config.section import Name, Section, require

PerLanguage = Annotated[str, StringConstraints(pattern=r"\{lang\}")]


class Download(Section):
    url: str
    sha256: Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")] | None = None
    files: dict[str, str | None]  # where it goes -> its name in the archive, if the download is one


class Corpus(Section):
    languages: tuple[Lang, Lang]
    files: Annotated[list[str], Field(min_length=1, max_length=2)]  # one TSV, or a file for each side
    check_alignment: bool = True


class Dataset(Section):
    name: Name
    files: PerLanguage | None = None
    held_out: PositiveInt = 1000  # rows, when there are no files
    languages: list[Lang] = Field(default_factory=list)
    remove_from_training: bool = True
    check_alignment: bool = True

    @model_validator(mode="after")
    def _held_out_rows_are_removed(self) -> Self:
        require(self.remove_from_training or bool(self.files), "remove_from_training: false needs `files`")
        return self

    def file(self, lang: str) -> str:
        assert self.files
        return self.files.replace("{lang}", lang)

    @property
    def paths(self) -> list[Path]:
        return [Path(self.file(lang)) for lang in self.languages] if self.files else []


class Cleaning(Section):
    max_words: PositiveInt
    max_ratio: Annotated[float, Field(ge=1)]


class Treebank(Section):
    language: Lang
    train: Annotated[list[str], Field(min_length=1)]
    test: str


class Tagger(Section):
    package: Name
    treebanks: list[Treebank]
    steps: PositiveInt
    shards: PositiveInt
