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
    """The table of subword vectors. Languages that share it also share a vocabulary."""
    encoder: Level | ByLayer | None = None
    """The encoder's layers. A list gives an owner for each layer and ends at the top, so `[language, all]` shares only
    the top layer. The final layer norm goes with the top layer."""
    decoder: Level | ByLayer | None = None
    """The decoder's layers, in the same way."""
    output: Level | None = None
    """The output layer. It follows `embeddings` unless you set it, and must do so under `tie_output`."""

    @property
    def uses_groups(self) -> bool:
        return any("group" in (own if isinstance(own, tuple) else [own]) for _, own in self)


class Architecture(Section):
    width: Annotated[int, Field(ge=8, multiple_of=4)]
    """The size of the embeddings and of every layer's states."""
    feed_forward: PositiveInt
    """The inner size of each feed-forward block."""
    heads: PositiveInt
    """The number of attention heads."""
    encoder_layers: PositiveInt
    """The number of layers in each encoder."""
    decoder_layers: PositiveInt
    """The number of layers in each decoder."""
    dropout: Fraction
    """The share of values that are zeroed in training."""
    tie_output: bool = False
    """`true` uses the embedding table as the output layer too, which helps with little data."""
    pos_head: Literal["none", "individual", "shared"] = "none"
    """A classifier that learns POS tags from the encoder: `none`, `individual` for one in each language, or
    `shared`."""
    family: Literal["specific", "universal", "rnn"] = "specific"
    """`specific` gives each language its own modules. `universal` is one Transformer for all, and `rnn` one recurrent
    model."""
    sharing: Sharing = Sharing()
    """Who owns each part: one `language`, a `group`, or `all`. `null` leaves a part as the family has it."""
    groups: dict[Name, list[Lang]] = Field(default_factory=dict)
    """The groups, such as `{north: [de, nl], south: [es, it]}`. Empty groups related languages."""
    adapters: NonNegativeInt = 0
    """Gives each language a small feed-forward block of this inner size after every shared layer."""
    target_tag: Literal["decoder", "source"] = "decoder"
    """`decoder` starts a shared decoder with the target language's tag. `source` tells the encoder too."""
    equal_weights: bool = False
    """`true` widens a model that shares modules until it has as many weights as one that does not."""
    added: tuple[Lang, ...] = ()
    """Leave it out. A training with a base model lists its new languages here, in `model.json`."""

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
