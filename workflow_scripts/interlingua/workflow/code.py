"""A fingerprint of the code that a step can reach, function by function, read without importing it.

A method counts if its class is reached and any reached code looks up an attribute of its name.
So the fingerprint may cover more than a step runs, but not less.
"""

import ast
from collections.abc import Iterator
from functools import cache

from interlingua.files import fingerprint
from interlingua.workflow.source import Module, Piece, read_module

# These say where, when and how quickly a step runs, never what it computes.
PLUMBING = tuple(
    f"interlingua.{name}."
    for name in (
        "errors", "job", "layout", "machine", "provenance", "release1", "shelf", "training.allocation",
        "training.curves", "training.engines", "training.monitor", "training.processes", "training.publishing",
        "training.stored", "workflow",
    )
)  # fmt: skip
# Any other library class may call methods of ours that no code here names, as torch calls `forward`.
PASSIVE_BASES = {"pydantic.BaseModel", "typing.NamedTuple", "typing.Protocol"}
SETTINGS_BASES = {"pydantic.BaseModel", "interlingua.workflow.step.Step"}


@cache
def code_fingerprint(*roots: str) -> str:
    """Each root is a `module:name`, or a whole module."""
    pending = [target for root in roots for target in _follow(root.replace(":", "."))]
    reached: set[Piece | str] = set()
    attributes, classes = {"run"}, list[Piece]()
    while pending:
        while pending:
            if (piece := pending.pop()) in reached:
                continue
            reached.add(piece)
            if isinstance(piece, Piece):
                attributes |= piece.uses[1]
                pending += _used_by(piece)
                classes += [piece] * bool(piece.methods)
        pending = [method for owner in classes for method in _methods(owner, attributes) if method not in reached]
    pieces = [piece for piece in reached if isinstance(piece, Piece)]
    texts = {piece.text for piece in pieces if not _holds_settings(piece)}
    texts |= {template for piece in pieces for template in piece.module.templates}
    return fingerprint(sorted(texts | {name for name in reached if isinstance(name, str) and _is_library(name)}))


@cache
def _used_by(piece: Piece) -> list[Piece | str]:
    # Types lead to the classes whose methods may be called. A library's type is no part of the code.
    targets = [target for name in piece.uses[0] for target in _look_up(piece.module, name, piece.imports)]
    used = [target for target in targets if isinstance(target, Piece) or target.rpartition(".")[2] in piece.text]
    return [*(used if not _holds_settings(piece) else filter(_is_class, used)), *piece.module.effects]


def _is_class(target: Piece | str) -> bool:
    return isinstance(target, Piece) and isinstance(target.node, ast.ClassDef)


def _look_up(module: Module, name: str, local_imports: dict[str, str]) -> list[Piece | str]:
    first, dot, rest = name.partition(".")
    found: list[Piece | str] = [*module.definitions.get(first, [])]
    if origin := local_imports.get(first) or module.imports.get(first):
        found += _follow(f"{origin}{dot}{rest}")
    return found


@cache
def _follow(path: str) -> list[Piece | str]:
    """What a dotted path leads to: pieces of our code, or else the path itself."""
    parts = path.split(".")
    for cut in range(len(parts), 0, -1) if not f"{path}.".startswith(PLUMBING) else ():
        if module := read_module(".".join(parts[:cut])):
            if cut == len(parts):
                return [piece for pieces in module.definitions.values() for piece in pieces]
            return _look_up(module, ".".join(parts[cut:]), {})
    return [path]


def _is_library(path: str) -> bool:
    return not path.startswith("interlingua.")


@cache
def _outside_bases(piece: Piece) -> set[str]:
    bases = piece.node.bases if isinstance(piece.node, ast.ClassDef) else []
    found = (base for node in bases for base in _look_up(piece.module, ast.unparse(node).partition("[")[0], {}))
    return {name for base in found for name in (_outside_bases(base) if isinstance(base, Piece) else [base])}


def _holds_settings(piece: Piece) -> bool:
    """The values of such a class's fields are part of a result's identity, so their defaults and limits are not."""
    return not SETTINGS_BASES.isdisjoint(_outside_bases(piece))


def _methods(owner: Piece, attributes: set[str]) -> Iterator[Piece]:
    everything = bool(_outside_bases(owner) - PASSIVE_BASES - SETTINGS_BASES)
    for name, pieces in owner.methods.items():
        if everything or name in attributes or name.startswith("__"):
            yield from pieces
