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
    """How many hypotheses the beam search keeps, at most 1000."""
    length_penalty: NonNegativeFloat
    """A hypothesis's log-probability is divided by its length to this power. A higher value favours longer
    translations."""


class Config(Section):
    experiment: Name
    """The experiment's name. Its results go to `results/<experiment>`."""
    description: str
    """A line for the top of the report."""
    languages: Annotated[list[Lang], Field(min_length=2)]
    """The language codes, such as `zh`, `zho`, `zh-Hans`, `pt_BR` or `eng_Latn`."""
    directions: list[Direction]
    """The directions to train, such as `[en-de, de-en]`. Empty means all that have a corpus or can be derived."""
    pivot: Lang
    """A pair without a corpus is made by joining two corpora on this language. If it is not among the languages, the
    first of them is used."""
    corpora: Annotated[list[Corpus], Field(min_length=1)]
    """The parallel training texts, as a list. A pair may have several."""
    monolingual: list[Monolingual] = Field(default_factory=list)
    """Texts in one language, as a list, for denoising and back-translation."""
    back_translation: list[BackTranslation] = Field(default_factory=list)
    """Corpora that a model makes from monolingual text, as a list."""
    valid: Dataset
    """The validation set, which decides when training stops and which checkpoint is kept."""
    tests: Annotated[list[Dataset], Field(min_length=1)]
    """The test sets, as a list. Each has the keys of `valid`. The numbered tables show the first."""
    reserve: NonNegativeInt
    """How many further pivot sentences to keep out of training, with their translations. `mining` can build its sets
    from them."""
    cleaning: Cleaning
    """Which sentence pairs are dropped before training."""
    text: Literal["auto", "reversible", "moses"] = "auto"
    """How lines become tokens. `reversible` gives every line back as it was, and `moses` is the thesis's method. `auto`
    is `reversible`, unless a base model or an experiment of release 0.1 uses `moses`."""
    vocabulary: Annotated[int, Field(ge=300)]
    """The number of subwords for each language. `reversible` takes fewer for a small corpus, and more for a large
    script."""
    vocabulary_sizes: dict[Lang, Annotated[int, Field(ge=300)]] = Field(default_factory=dict)
    """Exact sizes for some languages, such as `{zh: 8000}`."""
    joint_vocabulary: Annotated[int, Field(ge=300)]
    """The number of subwords where all languages share them, as in `universal` and `rnn`."""
    tagger: Tagger
    """Where the part-of-speech (POS) tags come from."""
    engine: Literal["torch", "fairseq"]
    """The program that trains: `torch`, which is ours, or `fairseq`."""
    model: Architecture
    """The model's shape."""
    training: Recipe
    """How the model is trained."""
    stopping: Stopping
    """When training ends. You can change these later, and training goes on from its saved state."""
    base_model: str | None
    """A model folder to add languages to, or to fine-tune."""
    variants: Annotated[list[Name], Field(min_length=1)]
    """The variants to train, by their names in `definitions`."""
    definitions: dict[Name, dict[Literal["model", "training", "stopping", "data"], dict[str, Any]]]
    """Each variant's changes to `model`, `training` and `stopping`, and its `data`."""
    references: list[ReferenceOrName] = Field(default_factory=list)
    """Models that are measured beside the variants but not trained, as a list. An entry is a Hugging Face name, a
    folder, or a mapping of the keys below."""
    seeds: Annotated[list[PositiveInt], Field(min_length=1)]
    """Each variant is trained once for each of these random seeds."""
    on_code_change: Literal["ask", "retrain", "keep"]
    """What to do when new code or other test sets would change a stored training: `ask`, `retrain` or `keep`."""
    compute: Compute
    """How jobs use their machines. Changing these reruns nothing. GPUs, memory and time limits are set in
    `slurm/config.yaml`."""
    evaluations: list[str]
    """What to measure. Beside the defaults there are `erasure`, `sts`, `mining`, `online`, `expansion`, and a `.py`
    file of your own. `xnli` and `gender` need English."""
    decoding: Decoding
    """How test sets are translated."""
    example_line: PositiveInt
    """The line of the first test set whose translations the report shows. The thesis's example begins the default
    one."""
    downloads: list[Download]
    """Where to get raw files, as a list. Only those that the experiment needs and lacks are fetched."""
    rows: dict[str, PositiveInt | None]
    """The number of lines that a raw file must have, by its path. `null` lifts a check."""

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
