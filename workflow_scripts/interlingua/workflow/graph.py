"""An experiment's steps, linked by the files that one writes and another reads."""

from collections.abc import Iterable
from pathlib import Path

from interlingua.layout import Layout
from interlingua.workflow.step import Step


class Graph:
    def __init__(self, steps: Iterable[Step], layout: Layout) -> None:
        self.layout = layout
        self.steps: dict[str, Step] = {}
        self.makers: dict[Path, Step] = {}
        self._sources: dict[str, list[Step]] = {}
        self.add(steps)

    def add(self, steps: Iterable[Step]) -> None:
        self._sources.clear()
        for step in steps:
            self.steps[step.job_name] = step
            self.makers |= dict.fromkeys(step.outputs(self.layout), step)

    def producer(self, path: Path) -> Step | None:
        """The step that computes a file. Raw data has none, even if it can be downloaded."""
        step = self.makers.get(path)
        return None if step is None or step.provides else step

    def makers_of(self, paths: Iterable[Path]) -> list[Step]:
        """Each once."""
        return list({id(step): step for path in paths if (step := self.makers.get(path))}.values())

    def sources(self, step: Step) -> list[Step]:
        """The steps that it reads from."""
        if (name := step.job_name) not in self._sources:
            self._sources[name] = self.makers_of(step.inputs(self.layout))
        return self._sources[name]

    def behind(self, paths: Iterable[Path]) -> list[Step]:
        """Every step that leads to these files, each after those that it reads from."""
        found: dict[int, Step] = {}

        def visit(steps: list[Step]) -> None:
            for step in steps:
                if id(step) not in found:
                    visit(self.sources(step))
                    found[id(step)] = step

        visit(self.makers_of(paths))
        return list(found.values())

    def raw_inputs(self, steps: Iterable[Step]) -> list[Path]:
        return sorted({path for step in steps for path in step.inputs(self.layout) if not self.producer(path)})

    def outputs_at(self, path: Path) -> list[Path]:
        """The file itself, or the files of a folder that one step fills, such as a model's."""
        if path in self.makers:
            return [path]
        inside = [output for output in self.makers if output.parent == path]
        return inside if len({self.makers[output].job_name for output in inside}) == 1 else []
