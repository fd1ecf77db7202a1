"""The config of a whole experiment. Each evaluation adds a section of its own."""

from collections.abc import Iterable
from itertools import chain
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

from interlingua.config.data import (
    BackTranslation,
    Cleaning,
    Corpus,
    DataChanges,
    Dataset,
    Download,
    Monolingual,
    Tagger,
)
from interlingua.config.groups import groups_among
from interlingua.config.languages import Direction, Lang, find_language, pairs_of
from interlingua.config.model import Architecture
from interlingua.config.references import ReferenceOrName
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
    monolingual: list[Monolingual] = Field(default_factory=list)
    back_translation: list[BackTranslation] = Field(default_factory=list)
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
    definitions: dict[Name, dict[Literal["model", "training", "stopping", "data"], dict[str, Any]]]
    references: list[ReferenceOrName] = Field(default_factory=list)
    seeds: Annotated[list[PositiveInt], Field(min_length=1)]
    on_code_change: Literal["ask", "retrain", "keep"]
    compute: Compute
    evaluations: list[str]
    decoding: Decoding
    example_line: PositiveInt
    downloads: list[Download]
    rows: dict[str, PositiveInt | None]

    @field_validator("directions", "pivot", "corpora", "monolingual", "back_translation", "vocabulary_sizes", "tagger")
    @classmethod
    def _spelt_as_in_languages(cls, value: Any, info: ValidationInfo) -> Any:
        """`deu` in a corpus is the `de` of `languages`. Results are named by the latter."""

        def own(code: str) -> str:
            return find_language(code, info.data.get("languages", []), exactly=exactly) or code

        exactly = info.field_name in ("corpora", "monolingual")
        match info.field_name:
            case "directions":
                return [Direction.of(*map(own, direction.languages)) for direction in value]
            case "corpora":
                return [one.model_copy(update={"languages": tuple(map(own, one.languages))}) for one in value]
            case "monolingual":
                return [one.model_copy(update={"language": own(one.language)}) for one in value]
            case "back_translation":
                return [
                    one.model_copy(update={"direction": Direction.of(*map(own, one.direction.languages))})
                    for one in value
                ]
            case "vocabulary_sizes":
                return {own(code): size for code, size in value.items()}
            case "tagger":
                treebanks = [one.model_copy(update={"language": own(one.language)}) for one in value.treebanks]
                return value.model_copy(update={"treebanks": treebanks})
        return own(value)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self._spelt(self.directions, "directions")
        self._spelt([own.direction for own in self.back_translation], "back_translation")
        made = [own.name for own in self.back_translation]
        require(len(set(made)) == len(made), "back_translation: each needs a name of its own")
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
            variant = self.variant(name)
            if name in self.variants:
                variant.model.check_sharing(name)
                self._check_data(name, variant)
        return self

    def _spelt(self, directions: Iterable[Direction], key: str) -> list[Direction]:
        found = []
        for direction in directions:
            source, target = (find_language(code, self.languages) for code in direction.languages)
            if not source or not target or source == target:
                raise ValueError(f"{key}: {direction} must join two of the languages {self.languages}")
            found.append(Direction.of(source, target))
        return found

    def _check_data(self, name: str, variant: Variant) -> None:
        data, recipe = self.data_changes(name), variant.training
        texts = sorted({own.name for listed in (self.corpora, self.monolingual) for own in listed if own.name})
        for key, known in (("drop", texts), ("add", [own.name for own in self.back_translation])):
            for listed in getattr(data, key):
                require(listed in known, f"definitions.{name}.data.{key}: '{listed}' is none of the names {known}")
        if isinstance(recipe.freeze, tuple):
            matches = len(recipe.freeze) == len(data.directions or self.directions)
            require(matches, f"training.freeze of {name}: list `directions`, and give one code for each")
        require(bool(self.base_model) or not recipe.fine_tune, f"training.fine_tune of {name} needs a base_model")

    def data_changes(self, name: str) -> DataChanges:
        data = validate(DataChanges, self.definitions[name].get("data", {}), f"definitions.{name}.data.")
        return data.model_copy(
            update={"directions": self._spelt(data.directions, f"definitions.{name}.data.directions")}
        )

    def variant(self, name: str) -> Variant:
        """A variant's settings, with those that it cannot feel put back to their defaults."""
        base = self.model_dump(include=set(Variant.model_fields))
        changes = {key: own for key, own in self.definitions[name].items() if key in base}
        variant = validate(Variant, merge(base, changes), f"definitions.{name}.")
        model, recipe = variant.model, variant.training
        idle = {
            "pos_weight": model.pos_head == "none",
            "contrastive_temperature": not recipe.contrastive_weight,
            "contrastive_margin": not recipe.contrastive_weight,
            "denoising_drop": not recipe.denoising,
            "denoising_shuffle": not recipe.denoising,
            "self_training_after": not recipe.self_training,
        }
        reset = {key: Recipe.model_fields[key].default for key, is_idle in idle.items() if is_idle}
        if isinstance(recipe.sampling, dict) and name in self.variants:
            pairs = self._spelt(recipe.sampling, "training.sampling")
            require(len(pairs_of(pairs)) == len(pairs), "training.sampling: a pair has one weight for both directions")
            reset["sampling"] = dict(zip(pairs, recipe.sampling.values(), strict=True))
        for code in chain(*model.groups.values()) if name in self.variants else ():
            require(bool(find_language(code, self.languages)), f"model.groups: '{code}' is none of {self.languages}")
        groups = groups_among(model.groups, self.languages) if model.sharing.uses_groups else {}
        model = validate(Architecture, model.model_dump() | {"groups": groups}, f"definitions.{name}.model.")
        return Variant(model=model, training=recipe.model_copy(update=reset), stopping=variant.stopping)
