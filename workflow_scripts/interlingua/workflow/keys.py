"""The manual's page of config keys. Each key's explanation is the docstring under its declaration."""

import ast
import inspect
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise
from typing import Any, NamedTuple, get_args

import yaml
from pydantic_core import to_jsonable_python

from interlingua.config import Config, Section
from interlingua.config.data import DataChanges
from interlingua.errors import UserError
from interlingua.experiment import config_type
from interlingua.workflow.launch import ROOT

LONGEST_DEFAULT = 70
PREFACE = """# Config keys

<!-- Written by `interlingua keys`, from the keys' declarations. To change it, edit those and run `make docs`. -->

`training.learning_rate` means the key `learning_rate` under `training`. The defaults are those of the thesis's
experiment, in [`config.yaml`](../config.yaml). [Configuration](configuration.md) says how to change them.
`interlingua keys training` prints one part of this page.
"""


class Key(NamedTuple):
    name: str
    default: str
    meaning: str


def _meanings(section: type[Section]) -> dict[str, str]:
    (declared,) = ast.parse(inspect.getsource(section)).body
    assert isinstance(declared, ast.ClassDef)
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(text.value).split())
        for field, text in pairwise(declared.body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }


def _section_in(annotation: Any) -> type[Section] | None:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)


def _default(value: Any) -> str:
    text = yaml.safe_dump([to_jsonable_python(value)], default_flow_style=True, sort_keys=False, width=10**6)[1:-2]
    return f"`{text}`" if len(text) <= LONGEST_DEFAULT else "see `config.yaml`"


def _keys(section: type[Section], values: Mapping[str, Any], prefix: str = "") -> Iterator[Key]:
    meanings = _meanings(section)
    assert meanings.keys() == section.model_fields.keys(), f"a key of {section.__name__} needs a docstring"
    for name, field in section.model_fields.items():
        value, inner = values.get(name, field.get_default(call_default_factory=True)), _section_in(field.annotation)
        is_plain = (name in values or not field.is_required()) and inner is not field.annotation
        yield Key(prefix + name, _default(value) if is_plain else "", meanings[name])
        if name == "definitions":
            yield from _keys(DataChanges, {}, "definitions.<variant>.data.")
        elif inner and name != "tests":  # they have the keys of `valid`
            yield from _keys(inner, value if isinstance(value, Mapping) else {}, f"{prefix}{name}.")


def keys_page(beginning: str = "") -> str:
    """Whole, or the keys whose names begin so."""
    values, whole = yaml.safe_load((ROOT / "config.yaml").read_bytes()), config_type()
    keys = list(_keys(Config, values))
    for name, field in whole.model_fields.items():
        if name not in Config.model_fields and (section := _section_in(field.annotation)):
            keys += _keys(section, values.get(name, {}), f"{name}.")
    if not (keys := [key for key in keys if key.name.startswith(beginning)]):
        raise UserError(f"no key begins with '{beginning}'; `interlingua keys` lists all")
    sections = {key.name.partition(".")[0] for key in keys if "." in key.name}

    def heading(key: Key) -> str:
        return f"`{top}`" if (top := key.name.partition(".")[0]) in sections else "General"

    parts = [PREFACE] * (not beginning)
    for title, own in groupby(sorted(keys, key=lambda key: heading(key) != "General"), heading):
        rows = "".join(f"| `{key.name}` | {key.default} | {key.meaning} |\n" for key in own)
        parts.append(f"## {title}\n\n| key | default | meaning |\n|---|---|---|\n{rows}")
    return "\n".join(parts)
