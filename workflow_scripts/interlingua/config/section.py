"""What every part of the config shares: strict keys, and messages that name the key."""

import difflib
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator, model_validator

from interlingua.errors import UserError

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
Fraction = Annotated[float, Field(ge=0, lt=1)]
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
            require(all(value.count(item) == 1 for item in value), "an entry is listed twice")
        return value


def require(condition: bool, message: str) -> None:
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
