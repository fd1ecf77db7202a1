"""Taking tables, figures and pages that no longer hold from among those that do. Other files are left alone."""

from collections.abc import Callable

from interlingua.layout import Layout
from interlingua.release1.names import shown_files
from interlingua.shelf import withdraw
from interlingua.workflow.lineage import read_lineage, withdraw_outputs


def withdraw_shown(is_obsolete: Callable[[str], bool], layout: Layout) -> None:
    """`is_obsolete` is asked of each job's name."""
    for path in sorted(layout.lineage("*").parent.glob("[!.]*.json")):
        if is_obsolete(path.stem) and (lineage := read_lineage(layout, path.stem)) and lineage.is_shown:
            withdraw_outputs(lineage, lineage.outputs, layout)
            path.unlink()
    for name, files in shown_files(layout):
        for file in files if is_obsolete(name) else ():
            withdraw(file, True, layout)
