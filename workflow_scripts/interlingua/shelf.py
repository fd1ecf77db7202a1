"""Moving files out of the way, where deleting them could lose something."""

import logging
import shutil
from datetime import UTC, datetime
from pathlib import Path

from interlingua.layout import Layout

log = logging.getLogger(__name__)


def aside(path: Path, layout: Layout) -> Path:
    """A new place for a file that may be the user's own work, or the only copy of a model."""
    place = layout.root / "set-aside" / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}" / layout.relative(path)
    place.parent.mkdir(parents=True, exist_ok=True)
    return place


def withdraw(path: Path, made: bool, layout: Layout) -> None:
    """Take a result that no longer holds from among those that do. `made` says that it is as we wrote it."""
    if path.exists():
        place = layout.root / "obsolete" / layout.relative(path) if made else aside(path, layout)
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, place)
        log.info("%s is not part of the current results, and was moved to %s", path, place)
