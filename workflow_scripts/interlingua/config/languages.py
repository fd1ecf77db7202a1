"""Language codes, what they mean, and directions between them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Annotated, Any

import langcodes
from pydantic import AfterValidator, BeforeValidator
from pydantic_core import CoreSchema, core_schema

# What follows a hyphen must not look like a language, or `pt-br-en` could be read in two ways.
_CODE = re.compile(r"[A-Za-z]\w+(-([A-Za-z]{4}|[A-Z]{2}|\d{3}|[a-z0-9]{5,8}))*", re.ASCII)
_BEFORE_A_LANGUAGE = re.compile(r"-(?=[a-z]{2,3}(?:[-_]|$))")


def spelt(code: str) -> str:
    """As typed, but for the language itself, which is in lower case: `EN` is `en`, and `pt_BR` stays."""
    if not _CODE.fullmatch(code):
        raise ValueError(f"'{code}' is no language code such as de, deu, zh-Hans, pt-BR, pt_br or eng_Latn")
    return re.sub(r"^[^-_]+", lambda match: match[0].lower(), code)


# YAML reads a bare `no`, which is Norwegian, as false.
Lang = Annotated[str, AfterValidator(spelt), BeforeValidator(lambda code: "no" if code is False else code)]
Pair = tuple[str, str]  # two languages, in no direction


@cache
def meaning(code: str) -> langcodes.Language | None:
    """None for a name of the user's own, such as `informal`."""
    with suppress(ValueError):
        if (language := langcodes.Language.get(code).prefer_macrolanguage()).is_valid() and language.language:
            return language
    return None


def primary(code: str) -> str:
    """The shortest code of the language itself: `en` for `eng_Latn`, and `zh` for `cmn_Hans`."""
    language = meaning(code) or meaning(re.split("[-_]", code)[0])
    return str(language.language) if language else code


def find_language(code: str, languages: Iterable[str], exactly: bool = False) -> str | None:
    """The one of `languages` that `code` names. Unless `exactly`, `pt` also finds `pt_BR`, if that is the only one."""
    if code in (known := list(languages)):
        return code
    for describe in (_spelling, _variety, *[primary] * (not exactly)):
        if len(found := [lang for lang in known if describe(lang) == describe(code)]) == 1:
            return found[0]
    return None


def _spelling(code: str) -> str:
    return code.lower().replace("_", "-")


def _variety(code: str) -> str:
    if not (language := meaning(code)):
        return code
    return str(language.update_dict({"script": language.maximize().script}))


class Direction(str):
    """`de-en`: from German into English. It is a string, since files and scores are named after it."""

    __slots__ = ()

    @classmethod
    def of(cls, source: str, target: str) -> "Direction":
        return cls(f"{source}-{target}")

    @property
    def languages(self) -> tuple[str, str]:
        ends = self.split("-") if self.count("-") == 1 else _BEFORE_A_LANGUAGE.split(self)
        if len(ends) != 2:
            raise ValueError(f"'{self}' is no direction such as de-en or zh-Hans-en")
        return ends[0], ends[1]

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
        return core_schema.no_info_after_validator_function(
            lambda text: cls.of(*map(spelt, cls(text).languages)), core_schema.str_schema()
        )


def languages_of(directions: Iterable[Direction]) -> list[str]:
    return sorted({lang for direction in directions for lang in direction.languages})


def pairs_of(directions: Iterable[Direction]) -> list[Pair]:
    """The unordered pairs, each with its languages in alphabetical order."""
    return sorted({(min(direction.languages), max(direction.languages)) for direction in directions})
