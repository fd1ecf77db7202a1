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
    """The address of a file or an archive."""
    sha256: Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")] | None = None
    """Its checksum. Without one, the first download's is recorded."""
    files: dict[str, str | None]
    """For each path to write, the member of the archive; or `null` for a plain file."""


class Corpus(Section):
    languages: tuple[Lang, Lang]
    """Its two languages, in the order of its files or columns."""
    files: Annotated[list[str], Field(min_length=1, max_length=2)]
    """Two line-aligned files, or one file with both languages."""
    mtdata: MtdataId | None = None
    """The id of a public corpus, in place of `files`."""
    check_alignment: bool = True
    """`false` lets a corpus pass whose two sides seem out of step."""
    name: Name | None = None
    """A name by which a variant can drop it."""
    one_way: bool = False
    """`true` trains only its first language into its second."""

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
    """The text's language."""
    file: str
    """A file with one sentence on each line."""
    name: Name | None = None
    """A name by which a variant can drop it."""


class BackTranslation(Section):
    name: Name
    """A name by which a variant can add it."""
    direction: Direction
    """The direction that it trains. The monolingual text of the target language is translated into the source
    language."""
    model: str
    """The model that translates: a variant, whose first seed is used, or a model folder."""
    beam: PositiveInt = 1
    """The beam size of that translation."""
    shards: PositiveInt = 1
    """The number of jobs that translate. A killed job loses only its own part."""


class DataChanges(Section):
    """How a variant's data differs from the experiment's."""

    directions: list[Direction] = Field(default_factory=list)
    """Takes the place of the experiment's `directions`."""
    drop: list[Name] = Field(default_factory=list)
    """Names of corpora and monolingual files to leave out, with the pairs derived from them. A direction with no text
    left is not trained."""
    add: list[Name] = Field(default_factory=list)
    """Names of back-translations to train on."""


class Dataset(Section):
    name: Name
    """The set's name in tables and file names."""
    files: str | dict[Lang, str | Annotated[list[str], Field(min_length=1)]] | None = None
    """A pattern such as `test.{lang}`; or one file with all languages; or a mapping from each language to its file, or
    to a list of references. `null` holds lines out of the corpora."""
    mtdata: MtdataId | None = None
    """The id of a public set, in place of `files`."""
    held_out: PositiveInt = 1000
    """How many lines to hold out, if there are no files."""
    languages: list[Lang] = Field(default_factory=list)
    """The languages that it has, if not all."""
    pairs: list[Direction] | Literal["all"] = Field(default_factory=list)
    """`all`, or a list such as `[en-de]`, gives each pair sentences of its own. The name in `files` then needs
    `{pair}`."""
    unseen_rows: PositiveInt | None = None
    """Cuts a test set to so many lines that no corpus holds."""
    remove_from_training: bool = True
    """`false` scores a test set without changing the corpus. Lines that a model trained on are then left out of its
    scores."""
    check_alignment: bool = True
    """`false` lets a set pass whose sides seem out of step."""

    @model_validator(mode="after")
    def _keys_fit(self) -> Self:
        given, by_pair = bool(self.files or self.mtdata), isinstance(self.files, str) and "{pair}" in self.files
        require(self.remove_from_training or given, "remove_from_training: false needs `files`")
        require(not self.unseen_rows or given, "unseen_rows needs `files`")
        require(not (self.pairs and given) or by_pair, "with `pairs`, the name in `files` needs {pair}")
        return self


class Cleaning(Section):
    max_words: PositiveInt
    """Drops a pair if a side has more words than this, or over 15 characters for each word allowed."""
    max_ratio: Annotated[float, Field(ge=1)]
    """Drops a pair if one side is over so many times as long as the other, both in words and in letters."""
    drop_copies: bool = True
    """Drops a pair whose two sides are the same."""
    drop_repeats: bool = False
    """Keeps only the first of equal pairs. Otherwise they are only counted."""
    max_dropped: Annotated[float, Field(ge=0, le=1)] = 0.5
    """The run stops if a corpus would lose more than this share."""
    min_derived: Annotated[float, Field(ge=0, le=1)] = 0.1
    """A pair that is derived through the pivot is trained only if it has this share of the larger corpus's lines, or if
    `directions` lists it."""


class Treebank(Section):
    language: Lang
    """The treebank's language."""
    train: Annotated[list[str], Field(min_length=1)]
    """The CoNLL-U files to learn from."""
    test: str
    """A CoNLL-U file on which the tagger's accuracy is measured."""


class Tagger(Section):
    package: Name
    """Stanza's pretrained tagger, for languages without a treebank."""
    treebanks: list[Treebank]
    """Treebanks from which a small tagger is trained instead, as a list."""
    steps: PositiveInt
    """The number of updates of such a training."""
    shards: PositiveInt
    """The number of tagging jobs for each language."""
