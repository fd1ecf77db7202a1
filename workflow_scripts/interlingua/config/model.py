"""A model's shape, and which of its modules languages share."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from interlingua.config.languages import Lang
from interlingua.config.section import Fraction, Name, Section, require
from interlingua.files import fingerprint
from interlingua.layout import JOINT, OWN
from interlingua.model.sharing import Level, level_of

ByLayer = Annotated[tuple[Level, ...], Field(min_length=1)]


class Sharing(Section):
    """None leaves a part as the family has it, and the output layer as the embeddings."""

    embeddings: Level | None = None
    encoder: Level | ByLayer | None = None
    decoder: Level | ByLayer | None = None
    output: Level | None = None

    @property
    def uses_groups(self) -> bool:
        return any("group" in (own if isinstance(own, tuple) else [own]) for _, own in self)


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
    sharing: Sharing = Sharing()
    groups: dict[Name, list[Lang]] = Field(default_factory=dict)
    adapters: NonNegativeInt = 0
    target_tag: Literal["decoder", "source"] = "decoder"
    equal_weights: bool = False
    added: tuple[Lang, ...] = ()  # to a base model: they have subwords of their own, whatever the others share

    @property
    def vocabulary(self) -> str:
        """The name of the subwords and arrays that it trains on."""
        names = {"language": OWN, "group": f"groups-{fingerprint(self.groups)[:8]}", "all": JOINT}
        return names[level_of(self, "vocabulary")]

    @property
    def arrays(self) -> tuple[str, ...]:
        """Those of each language that its training reads."""
        return ("ids", "offsets") if self.pos_head == "none" else ("ids", "offsets", "tags")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require(self.width % self.heads == 0, f"width {self.width} is no multiple of heads {self.heads}")
        tied_apart = self.tie_output and level_of(self, "output") != level_of(self, "embeddings")
        require(not tied_apart, "with tie_output, sharing.output must be that of sharing.embeddings")
        members = [lang for own in self.groups.values() for lang in own]
        for lang in members:
            require(members.count(lang) == 1, f"groups: '{lang}' is listed twice")
        return self

    def check_sharing(self, variant: str) -> None:
        """Only for a variant that is trained: a built-in one need not suit every shape."""
        shares_a_layer = False
        for stack, layers in (("encoder", self.encoder_layers), ("decoder", self.decoder_layers)):
            if isinstance(levels := getattr(self.sharing, stack), tuple):
                listed = f"model.sharing.{stack} of {variant} lists {len(levels)} layers"
                require(len(levels) <= layers, f"{listed}, but the {stack} has {layers}")
            shares_a_layer |= any(level_of(self, stack, layer) != "language" for layer in range(layers))
        require(shares_a_layer or not self.adapters, f"model.adapters of {variant}: no layer is shared to put them on")
        has_group = any(len(own) > 1 for own in self.groups.values())
        require(has_group or not self.sharing.uses_groups, f"{variant}: no two languages are in one of model.groups")
        require(not self.added, "model.added is written by a training with a base_model; leave it out")
