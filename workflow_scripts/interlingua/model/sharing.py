"""Who owns each module: one language, a group, or all. Weights are stored under their owner's name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from interlingua.layout import JOINT
from interlingua.symbols import EOS, UNK

if TYPE_CHECKING:
    from interlingua.config import Architecture

Level = Literal["language", "group", "all"]
_NARROWEST_FIRST = ("language", "group", "all")


def level_of(shape: Architecture, part: str, layer: int = 0) -> Level:
    """`part` is a key of `sharing`, or "vocabulary"."""
    if part == "vocabulary":
        return max(level_of(shape, "embeddings"), level_of(shape, "output"), key=_NARROWEST_FIRST.index)
    stated: Level | tuple[Level, ...] | None = getattr(shape.sharing, part)
    if isinstance(stated, tuple):  # it ends at the top layer, and its first entry fills the layers below
        return stated[max(0, layer + len(stated) - getattr(shape, f"{part}_layers"))]
    if part == "output":
        return stated or level_of(shape, "embeddings")
    return stated or ("language" if shape.family == "specific" else "all")


def owner(shape: Architecture, lang: str, part: str, layer: int = 0) -> str:
    level = level_of(shape, part, layer)
    if level == "language" or (lang in shape.added and part not in ("encoder", "decoder")):
        return lang
    if level == "all":
        return JOINT
    return next((f"group+{name}" for name, members in shape.groups.items() if lang in members), lang)


def stored_name(shape: Architecture, lang: str, name: str) -> str:
    """Of a module or a weight, given its name within a language, such as `encoder.layers.0`."""
    if match := re.match(r"(encoder|decoder)\.(?:layers\.(\d+)|norm)", name):
        top = getattr(shape, f"{match[1]}_layers") - 1  # the final norm goes with it
        found = owner(shape, lang, match[1], int(match[2] or top))
    else:
        part = {"embedding": "embeddings", "output": "output"}.get(name.partition(".")[0])
        found = owner(shape, lang, part) if part else lang
    return f"languages.{found}.{name}"


def sharing_a_vocabulary(shape: Architecture, languages: Iterable[str]) -> dict[str, list[str]]:
    """Each vocabulary's owner, with its languages in alphabetical order."""
    found = defaultdict(list)
    for lang in sorted(languages):
        found[owner(shape, lang, "vocabulary")].append(lang)
    return dict(found)


def start_symbols(shape: Architecture, languages: Iterable[str]) -> dict[str, int]:
    """What each language's decoding starts from. A shared vocabulary has the target tags next after UNK."""
    return {
        lang: EOS if name == lang else UNK + number
        for name, members in sharing_a_vocabulary(shape, languages).items()
        for number, lang in enumerate(members, 1)
    }
