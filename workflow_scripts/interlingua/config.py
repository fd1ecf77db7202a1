"""The experiment's settings. config.yaml gives the values and explains them; unknown keys are errors.

Of the settings that shape results, only optional features have defaults, which mean "off". Trainings are
named by their settings without those, so a new option never makes a stored training look different.
"""

import difflib
from collections.abc import Iterable, Mapping
from itertools import permutations
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from interlingua.errors import UserError
from interlingua.layout import JOINT, OWN, bucc_files

Lang = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]+$", to_lower=True)]
Direction = Annotated[str, StringConstraints(pattern=r"^\w+-\w+$", to_lower=True)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
Fraction = Annotated[float, Field(ge=0, lt=1)]
FreezeCode = Literal["n-n", "n-f", "f-n"]
Application = Literal["sts", "mining", "online", "expansion"]
Evaluation = Literal["bleu", "pos", "pos_probe", "xnli", "gender", "retrieval", "umap", Application]
PerLanguage = Annotated[str, StringConstraints(pattern=r"\{lang\}")]
SectionT = TypeVar("SectionT", bound="Section")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                nearest = difflib.get_close_matches(str(key), cls.model_fields, n=1, cutoff=0)
                raise ValueError(f"unknown key '{key}'; the nearest valid one is '{nearest[0]}'")
        return values

    @field_validator("*")
    @classmethod
    def _no_repeats(cls, value: Any) -> Any:
        if isinstance(value, list):
            _require(all(value.count(item) == 1 for item in value), "an entry is listed twice")
        return value


class Download(Section):
    url: str
    sha256: Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")] | None = None
    files: dict[str, str | None]  # where it goes -> its name in the archive, if the download is one


class Corpus(Section):
    languages: tuple[Lang, Lang]
    files: Annotated[list[str], Field(min_length=1, max_length=2)]  # one TSV, or a file for each side


class Dataset(Section):
    name: Name
    files: PerLanguage | None = None
    held_out: PositiveInt = 1000  # rows, when there are no files
    languages: list[Lang] = []

    def file(self, lang: str) -> str:
        assert self.files
        return self.files.replace("{lang}", lang)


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


class Architecture(Section):
    width: Annotated[int, Field(ge=8, multiple_of=4)]
    feed_forward: PositiveInt
    heads: PositiveInt
    encoder_layers: PositiveInt
    decoder_layers: PositiveInt
    dropout: Fraction
    tie_output: bool = False
    pos_head: Literal["none", "individual", "shared"] = "none"
    family: Literal["specific", "universal", "rnn"] = "specific"

    @property
    def joint(self) -> bool:
        """Whether all languages have one encoder, one decoder and one vocabulary."""
        return self.family != "specific"

    @property
    def vocabulary(self) -> str:
        return JOINT if self.joint else OWN

    def owner(self, lang: str) -> str:
        """The name under which a language's modules are stored."""
        return JOINT if self.joint else lang

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        _require(self.width % self.heads == 0, f"width {self.width} is no multiple of heads {self.heads}")
        return self


class Recipe(Section):
    batch_tokens: PositiveInt
    batches_per_pair: PositiveInt
    learning_rate: PositiveFloat
    warmup_updates: PositiveInt
    warmup_start: NonNegativeFloat
    adam_betas: tuple[Fraction, Fraction]
    label_smoothing: Fraction
    validate_every: PositiveInt
    optimizer: Literal["adam", "muon"] = "adam"
    decay_until: NonNegativeInt = 0
    weight_decay: NonNegativeFloat = 0
    clip_norm: NonNegativeFloat = 0
    pos_weight: NonNegativeFloat = 1
    contrastive_weight: NonNegativeFloat = 0
    contrastive_temperature: PositiveFloat = 0.1
    freeze: tuple[FreezeCode, ...] | Literal["none", "adaptive"] = "none"
    average: PositiveInt = 1

    @model_validator(mode="after")
    def _decay_follows_warmup(self) -> Self:
        _require(not 0 < self.decay_until <= self.warmup_updates, "decay_until must exceed warmup_updates")
        return self


class Stopping(Section):
    max_updates: PositiveInt
    patience: PositiveInt | None
    choose_by: Literal["translation", "summed"] = "translation"


class Variant(Section):
    model: Architecture
    training: Recipe
    stopping: Stopping


class Decoding(Section):
    beam: PositiveInt
    length_penalty: NonNegativeFloat


class Xnli(Section):
    train: Annotated[list[str], Field(min_length=1)]
    train_pairs: PositiveInt | None
    dev: str
    test: str
    test_pairs: PositiveInt | None
    epochs: PositiveInt

    @property
    def train_file(self) -> str:
        """The first that is there; failing that the last, which a rule may know how to get."""
        return next((file for file in self.train if Path(file).exists()), self.train[-1])


class Gender(Section):
    file: str
    train_rows: PositiveInt
    repeats: PositiveInt


class Umap(Section):
    sentences: Annotated[int, Field(ge=3)]
    neighbours: Annotated[int, Field(ge=2)]
    min_dist: Fraction


class Track(Section):
    name: Annotated[str, StringConstraints(pattern=r"^[\w.-]+$")]
    columns: tuple[Lang, Lang]
    scored: PositiveInt | None = None  # the first so many pairs, where the others have no score


class Sts(Section):
    name: Name
    inputs: Annotated[str, StringConstraints(pattern=r"\{track\}")]
    gold: Annotated[str, StringConstraints(pattern=r"\{track\}")]
    tracks: list[Track]
    encoders: list[Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*(/\w[\w.-]*)?$")]]

    def files(self, track: Track) -> list[str]:
        return [pattern.replace("{track}", track.name) for pattern in (self.inputs, self.gold)]


class Mining(Section):
    name: Name
    pairs: list[Direction]
    prefix: Annotated[str, StringConstraints(pattern=r"\{pair\}")] | None
    gold: Annotated[int, Field(ge=4)]
    sentences: PositiveInt

    @model_validator(mode="after")
    def _gold_fits(self) -> Self:
        _require(self.gold <= self.sentences, "gold must not exceed sentences")
        return self

    def files(self, pair: str) -> list[str]:
        return bucc_files(self.prefix.replace("{pair}", pair), pair) if self.prefix else []


class OnlineRecipe(Section):
    epochs: PositiveInt = 3
    batch_tokens: PositiveInt = 1000
    learning_rate: PositiveFloat = 3e-5


class Online(Section):
    languages: tuple[Lang, Lang]
    documents: PerLanguage | None
    known: PerLanguage | None
    recipe: OnlineRecipe


class Expansion(Section):
    name: Name
    directions: list[Direction]
    train: Annotated[str, StringConstraints(pattern=r"\{direction\}")]
    test: Annotated[str, StringConstraints(pattern=r"\{direction\}")]
    random_negatives: NonNegativeInt

    def files(self, part: Literal["train", "test"]) -> dict[str, str]:
        return {direction: getattr(self, part).replace("{direction}", direction) for direction in self.directions}


class Compute(Section):
    """How jobs use their machines. None of this is part of a result's identity."""

    training_threads: PositiveInt = 8
    cpu_processes: PositiveInt = 1
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    pass_tokens: PositiveInt | None = None
    compile: bool | Literal["auto"] = "auto"
    save_every_minutes: NonNegativeFloat = 15
    snapshots: bool = True
    fairseq_python: str = ".peers/fairseq/bin/python"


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
    vocabulary: Annotated[int, Field(ge=300)]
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
    evaluations: list[Evaluation]
    decoding: Decoding
    example_line: PositiveInt
    xnli: Xnli
    gender: Gender
    umap: Umap
    sts: Sts
    mining: Mining
    online: Online
    expansion: Expansion
    downloads: list[Download]
    rows: dict[str, PositiveInt | None]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for direction in self.directions:
            source, target = direction.split("-")
            known = source != target and {source, target} <= set(self.languages)
            _require(known, f"directions: {direction} must join two of the languages {self.languages}")
        for corpus in self.corpora:
            _require(len(set(corpus.languages)) == 2, f"corpora: {corpus.files[0]} needs two different languages")
        names = ["valid", *(test.name for test in self.tests)]
        _require(len(set(names)) == len(names), "tests: each needs a name of its own, other than 'valid'")
        for name in self.variants:
            _require(
                name in self.definitions, f"variants: '{name}' is none of the definitions {list(self.definitions)}"
            )
        for name in self.definitions:
            freeze = self.variant(name).training.freeze
            if name in self.variants and isinstance(freeze, tuple):
                matches = len(freeze) == len(self.directions)
                _require(matches, f"training.freeze of {name}: list `directions`, and give one code for each")
        return self

    @property
    def trained_directions(self) -> list[str]:
        return self.directions or [f"{source}-{target}" for source, target in permutations(self.languages, 2)]

    def variant(self, name: str) -> Variant:
        """A variant's settings, with those that it cannot feel put back to their defaults."""
        base = self.model_dump(include={"model", "training", "stopping"})
        variant = validate(Variant, merge(base, self.definitions[name]), f"definitions.{name}.")
        idle = {"pos_weight": variant.model.pos_head == "none"}
        idle["contrastive_temperature"] = not variant.training.contrastive_weight
        reset = {key: Recipe.model_fields[key].default for key, is_idle in idle.items() if is_idle}
        return variant.model_copy(update={"training": variant.training.model_copy(update=reset)})


def languages_of(directions: Iterable[str]) -> list[str]:
    return sorted({lang for direction in directions for lang in direction.split("-")})


def pairs_of(directions: Iterable[str]) -> list[tuple[str, str]]:
    """The unordered pairs, each with its languages in alphabetical order."""
    return sorted({(min(ends), max(ends)) for ends in (direction.split("-") for direction in directions)})


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise ValueError(message)


def validate(section: type[SectionT], values: Mapping[str, Any], prefix: str = "") -> SectionT:
    try:
        return section.model_validate(values)
    except ValidationError as error:
        problems = []
        for problem in error.errors()[:3]:
            key = (prefix + ".".join(map(str, problem["loc"]))).rstrip(".")
            got = "" if problem["type"] in ("value_error", "missing") else f" (got {problem['input']!r})"
            problems.append(f"{key + ': ' if key else ''}{problem['msg'].removeprefix('Value error, ')}{got}")
        raise UserError("\n".join(problems)) from None


def merge(base: Mapping[str, Any], overlay: Mapping[Any, Any]) -> dict[str, Any]:
    """As Snakemake lays one config file over another: mappings merge, all else is replaced."""
    merged = dict(base)
    for key, value in overlay.items():
        both = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = merge(base[key], value) if both else value
    return merged


def load_config(*files: Path, **overrides: Any) -> Config:
    values: dict[str, Any] = {}
    for file in files:
        values = merge(values, yaml.safe_load(file.read_bytes()))
    return validate(Config, merge(values, overrides))
