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
    """A batch's size: its sentences times the subwords of the longest."""
    batches_per_pair: PositiveInt
    """The batches of each language pair in one update. Each is used in both directions."""
    learning_rate: PositiveFloat
    """The peak learning rate. After the warm-up it falls with the inverse square root of the update."""
    warmup_updates: PositiveInt
    """The updates over which the learning rate rises to its peak."""
    warmup_start: NonNegativeFloat
    """The learning rate at the start of the warm-up."""
    adam_betas: tuple[Fraction, Fraction]
    """Adam's two decay rates."""
    label_smoothing: Fraction
    """The share of each target's probability that is spread over the other subwords."""
    validate_every: PositiveInt
    """The updates between two validations. An epoch of Europarl is about 2,000."""
    optimizer: Literal["adam", "muon"] = "adam"
    """`adam`, or `muon`, which uses Muon for the layers' matrices with the first beta as its momentum."""
    decay_until: NonNegativeInt = 0
    """If set, the learning rate falls in a straight line to zero at this update. `stopping.max_updates` must not exceed
    it."""
    weight_decay: NonNegativeFloat = 0
    """The optimiser's weight decay."""
    clip_norm: NonNegativeFloat = 0
    """Scales the gradient down to this norm if it is larger. 0 never does."""
    pos_weight: NonNegativeFloat = 1
    """The weight of the POS loss, beside the translation loss."""
    contrastive_weight: NonNegativeFloat = 0
    """The weight of a contrastive loss, in which each sentence's vector must pick out its translation from the batch.
    The other sentences are its in-batch negatives, except repeats of either side."""
    contrastive_temperature: PositiveFloat = 0.1
    """That loss divides cosines by this. A lower value stresses the closest negatives."""
    contrastive_margin: Fraction = 0
    """The cosine by which a translation must beat the negatives."""
    freeze: tuple[FreezeCode, ...] | Literal["none", "adaptive"] = "none"
    """`none`, `adaptive`, or one of `n-n`, `n-f` and `f-n` for each of `directions`. `f` freezes that direction's
    encoder or decoder, and `n` trains it."""
    average: PositiveInt = 1
    """Checkpoint averaging: the model is the mean of this many checkpoints, those with the lowest validation loss. Set
    it before training, as only that many are kept."""
    running_average: Fraction = 0
    """With 0.1, the model is a mean of the weights over about the last tenth of the updates. It helps as a decaying
    learning rate does, but lets you train longer later. It keeps one more copy of the weights."""
    sampling: Literal["equal", "auto"] | Annotated[float, Field(ge=0.1)] | dict[Direction, PositiveFloat] = "equal"
    """Each pair's share of the batches: `equal`, a temperature, or weights such as `{de-en: 3}`. `auto` is `equal` if
    no pair has over twice the lines of another, and otherwise temperature 2."""
    pairs_per_update: Literal["all", "auto"] | PositiveInt = "all"
    """An update has batches for at most so many pairs: a number, `all`, or `auto`, which is 6."""
    denoising: NonNegativeFloat = 0
    """The batches of damaged sentences to restore, for each batch of parallel text."""
    denoising_drop: Fraction = 0.1
    """The share of a damaged sentence's subwords that are dropped."""
    denoising_shuffle: NonNegativeInt = 3
    """The most places that a subword of a damaged sentence moves."""
    self_training: Annotated[float, Field(ge=0, le=1)] = 0
    """The share of batches that the model translates into a third language, to learn directions without a corpus."""
    self_training_after: NonNegativeInt | None = None
    """The update after which self-training begins; `null` is twice the warm-up. Earlier checkpoints are never chosen,
    and do not count towards `patience`."""
    fine_tune: bool = False
    """`true` also trains the base model's weights, in a copy."""

    @property
    def self_training_start(self) -> int:
        return 2 * self.warmup_updates if self.self_training_after is None else self.self_training_after

    @model_validator(mode="after")
    def _decay_follows_warmup(self) -> Self:
        require(not 0 < self.decay_until <= self.warmup_updates, "decay_until must exceed warmup_updates")
        return self


class Stopping(Section):
    max_updates: PositiveInt
    """The most updates to train for."""
    patience: PositiveInt | None
    """Stops after so many validations without a better loss. `null` trains to `max_updates`."""
    choose_by: Literal["translation", "summed"] = "translation"
    """The loss that stops training and chooses the checkpoint: `translation`, or `summed`, which adds the POS loss as
    the thesis did. The best checkpoints by both are kept."""


class Variant(Section):
    model: Architecture
    training: Recipe
    stopping: Stopping


class OnlineRecipe(Section):
    epochs: PositiveInt = 3
    """The passes over the documents."""
    batch_tokens: PositiveInt = 1000
    """The size of a batch of accepted pairs."""
    learning_rate: PositiveFloat = 3e-5
    """A constant rate. A higher one soon undoes what the model knew."""


class Compute(Section):
    """How jobs use their machines. None of this is part of a result's identity."""

    training_threads: PositiveInt = 8
    """The CPU threads of one training."""
    cpu_processes: PositiveInt = 1
    """The data-parallel processes of a training without GPUs."""
    precision: Literal["auto", "bf16", "fp16", "fp32"] = "auto"
    """`bf16`, `fp16` or `fp32`. `auto` is bf16 where the hardware has it, fp16 on other GPUs with tensor cores, and
    otherwise fp32."""
    pass_tokens: PositiveInt | None = None
    """The subwords in one forward pass. `null` fits them to the GPU's memory."""
    compile: bool | Literal["auto"] = "auto"
    """Whether to use `torch.compile`. `auto` does so on GPUs only."""
    save_every_minutes: NonNegativeFloat = 15
    """The time between two saves of a training's state."""
    snapshots: bool = True
    """Keeps half-precision models of validations 1, 2, 4, 8 and so on, for the curve of `sts`."""
    fairseq_python: str = ".peers/fairseq/bin/python"
    """The Python of the environment that has fairseq."""
