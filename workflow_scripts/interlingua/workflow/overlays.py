"""Mistakes in config files and flags that Snakemake would pass over, or report without their place."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import yaml

from interlingua.errors import UserError
from interlingua.files import read_lines

SPELLINGS = {"--configfile": ("--configfile", "--configfiles"), "--config": ("--config", "-C")}


class _UniqueKeys(yaml.SafeLoader):
    """YAML readers keep the last of two equal keys, so a second `training:` would undo the first."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, lines = super().compose_mapping_node(anchor), dict[str, int]()
        for key, _ in node.value:
            if (name := str(key.value)) in lines:
                problem = f"'{name}' is already set on line {lines[name]}; join the two"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            lines[name] = key.start_mark.line + 1
        return node


def check_files(files: Iterable[str | Path]) -> None:
    for path in (Path(file) for file in files if not str(file).endswith(".json")):
        try:
            top = yaml.compose("\n".join(read_lines(path)), _UniqueKeys)
        except yaml.MarkedYAMLError as error:
            line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
            raise UserError(f"{path}{line}: {error.problem}") from None
        except yaml.YAMLError as error:
            raise UserError(f"{path}: {error}") from None
        if not isinstance(top, yaml.MappingNode):
            raise UserError(f"{path} sets nothing; a config has lines such as `seeds: [1, 2]`")


def check_flags(arguments: Sequence[str]) -> None:
    for flag, spellings in SPELLINGS.items():
        if sum(word.partition("=")[0] in spellings for word in arguments) > 1:
            raise UserError(f"Snakemake keeps only the last of several {flag} flags; give all the values after one")
