"""The SHA-256 of files and folders. A large file is read once, until its size, dates or inode change."""

import os
import time
from contextlib import suppress
from pathlib import Path

from interlingua.files import fingerprint, sha256
from interlingua.layout import Layout

SMALL_BYTES = 2**16  # hashed as quickly as its digest is looked up
# A disk's clock ticks this slowly at worst, so a file that was changed since may change again unseen.
SETTLING_SECONDS = 2


def digest(path: Path, layout: Layout) -> str:
    if path.is_dir():
        files = (file for file in path.rglob("*") if file.is_file())
        return fingerprint({file.relative_to(path).as_posix(): digest(file, layout) for file in files})
    began, status = time.time(), path.stat()
    if status.st_size <= SMALL_BYTES:
        return sha256(path)
    # No program can set ctime back, as `touch` and `cp -p` can mtime.
    entry = layout.root / ".digests" / _signature(status)
    with suppress(OSError):
        if len(known := entry.read_text()) == 64:
            return known
    found = sha256(path)
    if began - status.st_ctime > SETTLING_SECONDS and _signature(path.stat()) == entry.name:
        with suppress(OSError):  # a full or read-only disk only costs time
            entry.parent.mkdir(parents=True, exist_ok=True)
            entry.write_text(found)
    return found


def _signature(status: os.stat_result) -> str:
    return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
