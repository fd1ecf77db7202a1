"""Language codes, and directions between them."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BeforeValidator, StringConstraints
from pydantic_core import CoreSchema, core_schema

# YAML reads a bare `no`, which is Norwegian, as false.
Lang = Annotated[
    str,
    StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]+$", to_lower=True),
    BeforeValidator(lambda code: "no" if code is False else code),
]
Pair = tuple[str, str]  # two languages, in no direction


class Direction(str):
    """`de-en`: from German into English. It is a string, since files and scores are named after it."""

    __slots__ = ()

    @classmethod
    def of(cls, source: str, target: str) -> "Direction":
        return cls(f"{source}-{target}")

    @property
    def languages(self) -> tuple[str, str]:
        source, target = self.split("-")
        return source, target

    @property
    def source(self) -> str:
        return self.languages[0]

    @property
    def target(self) -> str:
        return self.languages[1]

    @property
    def reverse(self) -> "Direction":
        return Direction.of(self.target, self.source)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> CoreSchema:
        text = core_schema.str_schema(pattern=r"^\w+-\w+$", to_lower=True)
        return core_schema.no_info_after_validator_function(cls, text)


def languages_of(directions: Iterable[Direction]) -> list[str]:
    return sorted({lang for direction in directions for lang in direction.languages})


def pairs_of(directions: Iterable[Direction]) -> list[Pair]:
    """The unordered pairs, each with its languages in alphabetical order."""
    return sorted({(min(direction.languages), max(direction.languages)) for direction in directions})
