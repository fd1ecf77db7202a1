"""The config of a whole experiment. Each evaluation adds a section of its own."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from interlingua.config.data import Cleaning, Corpus, Dataset, Download, Tagger
from interlingua.config.languages import Direction, Lang, find_language
from interlingua.config.model import Architecture
from interlingua.config.section import Name, Section, merge, require, validate
from interlingua.config.training import Compute, Recipe, Stopping, Variant

MAX_BEAM = 1000


class Decoding(Section):
    beam: Annotated[int, Field(ge=1, le=MAX_BEAM)]
    length_penalty: NonNegativeFloat


class Config(Section):
    experiment: Name
    description: str
    languages: Annotated[list[Lang], Field(min_length=2)]
    directions: list[Direction]
    pivot: Lang
    corpora: Annotated[list[Corpus], Field(min_length=1)]
    valid: Dataset
    tests: Annotated[list[Dataset], Field(min_length=1)]
    reserve: NonNegativeInt
    cleaning: Cleaning
    text: Literal["auto", "reversible", "moses"] = "auto"
    vocabulary: Annotated[int, Field(ge=300)]
    vocabulary_sizes: dict[Lang, Annotated[int, Field(ge=300)]] = Field(default_factory=dict)
    joint_vocabulary: Annotated[int, Field(ge=300)]
    tagger: Tagger
    engine: Literal["torch", "fairseq"]
    model: Architecture
    training: Recipe
    stopping: Stopping
    base_model: str | None
    variants: Annotated[list[Name], Field(min_length=1)]
    definitions: dict[Name, dict[Literal["model", "training", "stopping"], dict[str, Any]]]
    seeds: Annotated[list[PositiveInt], Field(min_length=1)]
    on_code_change: Literal["ask", "retrain", "keep"]
    compute: Compute
    evaluations: list[str]
    decoding: Decoding
    example_line: PositiveInt
    downloads: list[Download]
    rows: dict[str, PositiveInt | None]

    @field_validator("directions", "pivot", "corpora", "vocabulary_sizes", "tagger")
    @classmethod
    def _spelt_as_in_languages(cls, value: Any, info: ValidationInfo) -> Any:
        """`deu` in a corpus is the `de` of `languages`. Results are named by the latter."""

        def own(code: str) -> str:
            return find_language(code, info.data.get("languages", []), exactly=info.field_name == "corpora") or code

        match info.field_name:
            case "directions":
                return [Direction.of(*map(own, direction.languages)) for direction in value]
            case "corpora":
                return [one.model_copy(update={"languages": tuple(map(own, one.languages))}) for one in value]
            case "vocabulary_sizes":
                return {own(code): size for code, size in value.items()}
            case "tagger":
                treebanks = [one.model_copy(update={"language": own(one.language)}) for one in value.treebanks]
                return value.model_copy(update={"treebanks": treebanks})
        return own(value)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for direction in self.directions:
            source, target = direction.languages
            known = source != target and {source, target} <= set(self.languages)
            require(known, f"directions: {direction} must join two of the languages {self.languages}")
        for corpus in self.corpora:
            require(len(set(corpus.languages)) == 2, f"corpora: {corpus.files[0]} needs two different languages")
        for_tests = not self.valid.remove_from_training or self.valid.unseen_rows
        require(not for_tests, "valid: remove_from_training and unseen_rows are for test sets alone")
        for lang in self.vocabulary_sizes:
            require(lang in self.languages, f"vocabulary_sizes: '{lang}' is none of the languages {self.languages}")
        names = ["valid", *(test.name for test in self.tests)]
        require(len(set(names)) == len(names), "tests: each needs a name of its own, other than 'valid'")
        for name in self.variants:
            require(name in self.definitions, f"variants: '{name}' is none of the definitions {list(self.definitions)}")
        for name in self.definitions:
            freeze = self.variant(name).training.freeze
            if name in self.variants and isinstance(freeze, tuple):
                matches = len(freeze) == len(self.directions)
                require(matches, f"training.freeze of {name}: list `directions`, and give one code for each")
        return self

    def variant(self, name: str) -> Variant:
        """A variant's settings, with those that it cannot feel put back to their defaults."""
        base = self.model_dump(include={"model", "training", "stopping"})
        variant = validate(Variant, merge(base, self.definitions[name]), f"definitions.{name}.")
        idle = {"pos_weight": variant.model.pos_head == "none"}
        idle["contrastive_temperature"] = not variant.training.contrastive_weight
        reset = {key: Recipe.model_fields[key].default for key, is_idle in idle.items() if is_idle}
        return variant.model_copy(update={"training": variant.training.model_copy(update=reset)})
