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
        self.add(steps)

    def add(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self.steps[step.job_name] = step
            self.makers |= dict.fromkeys(step.outputs(self.layout), step)

    def producer(self, path: Path) -> Step | None:
        """The step that computes a file. Raw data has none, even if it can be downloaded."""
        step = self.makers.get(path)
        return None if step is None or step.provides else step

    def behind(self, paths: Iterable[Path]) -> list[Step]:
        """Every step that leads to these files, each after those that it reads from."""
        found: dict[str, Step] = {}

        def visit(path: Path) -> None:
            if (step := self.makers.get(path)) and step.job_name not in found:
                for source in step.inputs(self.layout):
                    visit(source)
                found[step.job_name] = step

        for path in paths:
            visit(path)
        return list(found.values())

    def raw_inputs(self, steps: Iterable[Step]) -> list[Path]:
        return sorted({path for step in steps for path in step.inputs(self.layout) if not self.producer(path)})

    def outputs_at(self, path: Path) -> list[Path]:
        """The file itself, or the files of a folder that one step fills, such as a model's."""
        if path in self.makers:
            return [path]
        inside = [output for output in self.makers if output.parent == path]
        return inside if len({self.makers[output].job_name for output in inside}) == 1 else []
