"""A step: one job's settings, the files that it reads and writes, and the code that it runs.

That is its whole declaration. The order of jobs, the downloads and what is out of date all follow from it.
A step's module is imported to plan every run, so `run` imports what is slow to load.
"""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_snake

from interlingua.job import Job
from interlingua.layout import Layout


class Step(BaseModel):
    """Its fields are all the settings that its result depends on. None names the experiment's folder."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    wildcards: ClassVar[str] = ""  # what tells the rule's jobs apart, such as "{variant}.seed{seed}"
    # Its outputs are raw data, which the user may also put there. They are made if missing, and never replaced.
    provides: ClassVar[bool] = False
    # People read its outputs, so they are withdrawn once the config no longer asks for them.
    is_shown: ClassVar[bool] = False
    is_training: ClassVar[bool] = False  # it puts its model in place itself

    @classmethod
    def rule(cls) -> str:
        return to_snake(cls.__name__)

    @classmethod
    def job_pattern(cls) -> str:
        return ".".join(filter(None, [cls.rule(), cls.wildcards]))

    @property
    def job_name(self) -> str:
        return self.fill(self.job_pattern())

    def fill(self, pattern: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda match: str(getattr(self, match[1])), pattern)

    def dump(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def inputs(self, layout: Layout) -> list[Path]:
        return []

    def outputs(self, layout: Layout) -> list[Path]:
        raise NotImplementedError

    def optional_files(self, layout: Layout) -> list[Path]:
        """Those of its inputs and outputs that only some models call for, so that no plan can know of them."""
        return []

    def run(self, layout: Layout, job: Job) -> None:
        raise NotImplementedError

    def check(self, job: Job) -> None:
        """Raises what would end the job, before any job starts."""

    def code(self) -> list[str]:
        """Where its code begins, as `module:name`. All that is used from there counts too."""
        return [import_path(type(self))]

    def origin_settings(self) -> dict[str, Any]:
        """The settings that a training below this step is made from. Test sets are not among them."""
        return self.dump()

    def origin_inputs(self, layout: Layout) -> list[Path]:
        """Likewise, of its inputs."""
        return self.inputs(layout)


class Bundle(Step):
    """Many small steps, its pieces, as one job. Its files are theirs.

    Each piece has a lineage too. So a job that is killed, or that runs again for one file, skips those that are made.
    """

    def pieces(self) -> list[Step]:
        raise NotImplementedError

    def pieces_for(self, files: Collection[Path], layout: Layout) -> list[Step]:
        """Those that have to run for some of its outputs."""
        return [piece for piece in self.pieces() if any(path in files for path in piece.outputs(layout))]

    def worker(self, layout: Layout, job: Job) -> Callable[[Any], None]:
        """It runs any piece, and holds what they share."""
        raise NotImplementedError


def import_path(definition: Any) -> str:
    return f"{definition.__module__}:{definition.__qualname__}"
