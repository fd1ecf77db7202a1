"""Fetching over HTTP in several attempts, each of which goes on where the last one stopped."""

import logging
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import requests
from tenacity import Retrying, before_sleep_log, retry_if_exception, stop_after_attempt, wait_exponential

from interlingua.files import BLOCK_BYTES

log = logging.getLogger(__name__)

ATTEMPTS = 6
FIRST_PAUSE_SECONDS = 1.0
SILENT_SECONDS = 60


@dataclass(frozen=True)
class ResumingDownloader:
    """For pooch, whose own downloader always begins at the first byte."""

    part: Path  # what has arrived, in this run or an earlier one

    @property
    def _version(self) -> Path:
        """Holds the server's name for the version of the file that the part belongs to."""
        return self.part.with_suffix(".version")

    def __call__(self, url: str, output: str, _pooch: object) -> None:
        Retrying(
            retry=retry_if_exception(_may_pass),
            stop=stop_after_attempt(ATTEMPTS),
            wait=wait_exponential(FIRST_PAUSE_SECONDS),
            before_sleep=before_sleep_log(log, logging.INFO),
            reraise=True,
        )(self._fetch_the_rest, url)
        self.part.replace(output)
        self._version.unlink()

    def _fetch_the_rest(self, url: str) -> None:
        headers = {"Accept-Encoding": "identity"}  # a range counts the bytes as they are sent
        version = self._version.read_text() if self._version.exists() and self.part.exists() else ""
        if version:
            headers |= {"Range": f"bytes={self.part.stat().st_size}-", "If-Range": version}
        with requests.get(url, headers=headers, stream=True, timeout=SILENT_SECONDS) as response:
            resumes = response.status_code == HTTPStatus.PARTIAL_CONTENT
            # Not every server heeds If-Range.
            has_changed = resumes and _version_of(response) not in ("", version)
            if version and (has_changed or response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE):
                self.part.unlink()
                return self._fetch_the_rest(url)
            response.raise_for_status()
            with self.part.open("ab" if resumes else "wb") as file:
                if not resumes:
                    self._version.write_text(_version_of(response))
                file.writelines(response.iter_content(BLOCK_BYTES))


def _version_of(response: requests.Response) -> str:
    """Empty if the response cannot be resumed."""
    if response.headers.get("Content-Encoding", "identity") != "identity":
        return ""
    tag = response.headers.get("ETag", "")
    return tag if tag and not tag.startswith("W/") else response.headers.get("Last-Modified", "")


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        return status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in (
            HTTPStatus.REQUEST_TIMEOUT,
            HTTPStatus.TOO_MANY_REQUESTS,
        )
    return isinstance(error, requests.ConnectionError | requests.Timeout | requests.exceptions.ChunkedEncodingError)
