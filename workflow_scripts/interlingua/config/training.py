"""How a model is trained. Only optional features have defaults, which mean "off".

A stored training that lacks a key is read with that key's default.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from interlingua.config.languages import Direction
from interlingua.config.model import Architecture
from interlingua.config.section import Fraction, Section, require

FreezeCode = Literal["n-n", "n-f", "f-n"]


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
    contrastive_margin: Fraction = 0
    freeze: tuple[FreezeCode, ...] | Literal["none", "adaptive"] = "none"
    average: PositiveInt = 1
    running_average: Fraction = 0
    sampling: Literal["equal", "auto"] | Annotated[float, Field(ge=0.1)] | dict[Direction, PositiveFloat] = "equal"
    pairs_per_update: Literal["all", "auto"] | PositiveInt = "all"
    denoising: NonNegativeFloat = 0
    denoising_drop: Fraction = 0.1
    denoising_shuffle: NonNegativeInt = 3
    self_training: Annotated[float, Field(ge=0, le=1)] = 0
    self_training_after: NonNegativeInt | None = None
    fine_tune: bool = False

    @property
    def self_training_start(self) -> int:
        return 2 * self.warmup_updates if self.self_training_after is None else self.self_training_after

    @model_validator(mode="after")
    def _decay_follows_warmup(self) -> Self:
        require(not 0 < self.decay_until <= self.warmup_updates, "decay_until must exceed warmup_updates")
        return self


class Stopping(Section):
    max_updates: PositiveInt
    patience: PositiveInt | None
    choose_by: Literal["translation", "summed"] = "translation"


class Variant(Section):
    model: Architecture
    training: Recipe
    stopping: Stopping


class OnlineRecipe(Section):
    epochs: PositiveInt = 3
    batch_tokens: PositiveInt = 1000
    learning_rate: PositiveFloat = 3e-5


class Compute(Section):
    """How jobs use their machines. None of this is part of a result's identity."""

    training_threads: PositiveInt = 8
    cpu_processes: PositiveInt = 1
    precision: Literal["auto", "bf16", "fp16", "fp32"] = "auto"
    pass_tokens: PositiveInt | None = None
    compile: bool | Literal["auto"] = "auto"
    save_every_minutes: NonNegativeFloat = 15
    snapshots: bool = True
    fairseq_python: str = ".peers/fairseq/bin/python"
