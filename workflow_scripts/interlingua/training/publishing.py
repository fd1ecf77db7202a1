"""Putting a finished model in its place. Its predecessor stands until then, and is never lost."""

import filecmp
import logging
import shutil
from contextlib import suppress
from pathlib import Path

from interlingua.errors import UserError
from interlingua.files import remove
from interlingua.layout import Layout
from interlingua.model.folder import DESCRIPTION, ModelFolder
from interlingua.shelf import aside

log = logging.getLogger(__name__)


def publish(finished: Path, place: Path, layout: Layout) -> None:
    successor, previous = (place.with_name(f".{place.name}.{stage}") for stage in ("next", "previous"))
    if not (_whole(place) and _same(place, finished)):
        _retire(previous, place, layout)  # left by a job that was killed here
        remove(successor)
        ModelFolder(finished).copy_to(successor)
        if place.exists() or place.is_symlink():
            place.rename(previous)
        successor.rename(place)
    _retire(previous, place, layout)


def _retire(previous: Path, place: Path, layout: Layout) -> None:
    """It is deleted only if `state/` has a copy. Files that the user put into it go into its successor."""
    if not (previous.exists() or previous.is_symlink()):
        return
    model = None if previous.is_symlink() else _whole(previous)
    if model and any(_same(previous, copy) and _whole(copy) for copy in layout.states.glob("*/*/*/finished/*")):
        for path in previous.iterdir():
            if path.name in model.files:
                path.unlink()
            elif place.is_dir() and not (place / path.name).exists():
                path.rename(place / path.name)
    if previous.is_symlink() or not previous.is_dir() or any(previous.iterdir()):
        log.warning("what lay in %s is now in %s", place, shutil.move(previous, aside(place, layout)))
    else:
        previous.rmdir()


def _whole(folder: Path) -> ModelFolder | None:
    with suppress(UserError):
        (model := ModelFolder(folder)).verify()
        return model
    return None


def _same(folder: Path, other: Path) -> bool:
    return (other / DESCRIPTION).exists() and filecmp.cmp(folder / DESCRIPTION, other / DESCRIPTION, shallow=False)
