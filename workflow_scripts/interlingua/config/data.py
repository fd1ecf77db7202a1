"""Where the text comes from, and how it is cleaned and tagged."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, StringConstraints, model_validator

from interlingua.config.languages import Direction, Lang, find_language
from interlingua.config.section import Name, Section, require

PerLanguage = Annotated[str, StringConstraints(pattern=r"\{lang\}")]
# group-name-version-language-language
MtdataId = Annotated[str, StringConstraints(pattern=r"^(\w[\w.+]*-){4}\w+$")]


def mtdata_files(name: str) -> dict[str, str]:
    """Where its two sides go, by the codes that the id ends in."""
    return {code: f"data/mtdata/{name}.{code}" for code in name.split("-")[3:]}


class Download(Section):
    url: str
    sha256: Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")] | None = None
    files: dict[str, str | None]  # where it goes -> its name in the archive, if the download is one


class Corpus(Section):
    languages: tuple[Lang, Lang]
    files: Annotated[list[str], Field(min_length=1, max_length=2)]  # a file for each side, or one with both
    mtdata: MtdataId | None = None
    check_alignment: bool = True
    name: Name | None = None
    one_way: bool = False  # only from its first language into its second

    def serves(self, direction: Direction) -> bool:
        return self.languages == direction.languages or (
            self.languages[::-1] == direction.languages and not self.one_way
        )

    @model_validator(mode="before")
    @classmethod
    def _from_mtdata(cls, values: Any) -> Any:
        if not isinstance(values, Mapping) or len(files := mtdata_files(str(values.get("mtdata")))) != 2:
            return values
        languages = values.get("languages", list(files))
        sides = [files.get(find_language("no" if lang is False else str(lang), files) or "") for lang in languages]
        require(all(sides), f"{values['mtdata']} does not hold the languages {languages}")
        require(values.get("files", sides) == sides, "give `files` or `mtdata`, not both")
        return {**values, "languages": languages, "files": sides}


class Monolingual(Section):
    language: Lang
    file: str
    name: Name | None = None


class BackTranslation(Section):
    name: Name
    direction: Direction  # that the corpus is for: its target language's monolingual text is translated back
    model: str  # a variant of the experiment, or a model folder
    beam: PositiveInt = 1
    shards: PositiveInt = 1


class DataChanges(Section):
    """How a variant's data differs from the experiment's."""

    directions: list[Direction] = Field(default_factory=list)
    drop: list[Name] = Field(default_factory=list)  # corpora and monolingual files
    add: list[Name] = Field(default_factory=list)  # back-translations


class Dataset(Section):
    name: Name
    # A pattern with {lang}; one file with all languages; or each language's file, or its several references.
    files: str | dict[Lang, str | Annotated[list[str], Field(min_length=1)]] | None = None
    mtdata: MtdataId | None = None
    held_out: PositiveInt = 1000  # rows, when there are no files
    languages: list[Lang] = Field(default_factory=list)
    pairs: list[Direction] | Literal["all"] = Field(default_factory=list)  # each gets sentences of its own
    unseen_rows: PositiveInt | None = None
    remove_from_training: bool = True
    check_alignment: bool = True

    @model_validator(mode="after")
    def _keys_fit(self) -> Self:
        given, by_pair = bool(self.files or self.mtdata), isinstance(self.files, str) and "{pair}" in self.files
        require(self.remove_from_training or given, "remove_from_training: false needs `files`")
        require(not self.unseen_rows or given, "unseen_rows needs `files`")
        require(not (self.pairs and given) or by_pair, "with `pairs`, the name in `files` needs {pair}")
        return self


class Cleaning(Section):
    max_words: PositiveInt
    max_ratio: Annotated[float, Field(ge=1)]
    drop_copies: bool = True
    drop_repeats: bool = False
    max_dropped: Annotated[float, Field(ge=0, le=1)] = 0.5
    min_derived: Annotated[float, Field(ge=0, le=1)] = 0.1


class Treebank(Section):
    language: Lang
    train: Annotated[list[str], Field(min_length=1)]
    test: str


class Tagger(Section):
    package: Name
    treebanks: list[Treebank]
    steps: PositiveInt
    shards: PositiveInt
