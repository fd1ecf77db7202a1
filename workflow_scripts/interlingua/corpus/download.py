"""Fetching a declared file: verified, taken out of its archive, and whole or absent."""

import hashlib
import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import urlsplit

import pooch
import requests
from filelock import FileLock

from interlingua.corpus.transfer import ResumingDownloader
from interlingua.errors import UserError
from interlingua.files import atomic, check_unpacked_size, sha256, write_text

ARCHIVES = Path("data/.archives")


def download(url: str, output: Path, checksum: str | None = None, member: str | None = None) -> None:
    """Without a pinned checksum, the first download's is recorded and binds later ones."""
    name = f"{hashlib.sha256(url.encode()).hexdigest()[:12]}-{PurePosixPath(urlsplit(url).path).name}"
    recorded = ARCHIVES / f"{name}.sha256"
    ARCHIVES.mkdir(parents=True, exist_ok=True)
    with FileLock(ARCHIVES / f"{name}.lock"):  # several jobs read one archive
        checksum = checksum or (recorded.read_text().strip() if recorded.exists() else None)
        downloader = ResumingDownloader(ARCHIVES / f"{name}.part") if url.startswith("http") else None
        try:
            archive = Path(pooch.retrieve(url, checksum, name, ARCHIVES, downloader=downloader))
        except requests.RequestException as error:
            raise UserError(
                f"cannot download {url} ({error}); run again, or put the file at {output} by hand"
            ) from None
        except ValueError as error:
            raise UserError(f"{url}: {error}") from None
        try:
            with _open(archive, member) as source, atomic(output) as partial, partial.open("wb") as target:
                shutil.copyfileobj(source, target)
                if output.exists():
                    raise UserError(f"{output} was put there during the download, and stays; run again to use it")
        except KeyError:
            raise UserError(f"{url} holds no file {member}") from None
        except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
            archive.unlink()
            raise UserError(f"{url}: damaged archive ({error})") from None
        if not checksum:
            write_text(recorded, sha256(archive))


@contextmanager
def _open(archive: Path, member: str | None) -> Iterator[IO[bytes]]:
    """Members are only ever read: no name in an archive decides where anything is written."""
    if member is None:
        with archive.open("rb") as file:
            yield file
    elif zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped, zipped.open(member) as zipped_file:
            check_unpacked_size(member, zipped.getinfo(member).file_size, archive.stat().st_size)
            yield zipped_file
    else:
        with tarfile.open(archive) as tar:
            for entry in tar:  # to pass over an entry is to unpack it
                check_unpacked_size(entry.name, entry.offset_data + entry.size, archive.stat().st_size)
                if PurePosixPath(entry.name) == PurePosixPath(member) and (tar_file := tar.extractfile(entry)):
                    yield tar_file
                    return
            raise KeyError(member)
