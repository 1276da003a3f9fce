"""Fetch one public file, checked against its sha256 and written atomically."""

import os
import shutil
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

import pooch
import requests
import tenacity
import urllib3

from genesieve.errors import InputError

ATTEMPTS = 4
LONGEST_PAUSE_SECONDS = 300

_BAD_PATH = (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError)


def download(
    name: str, target: Path, *, url: str, sha256: str, mirror: str | None = None, pause: float = 1
) -> None:
    """Save ``url``, or the file ``name`` of a mirror (a folder or a URL), as ``target``.

    A failure that may pass is tried again after ``pause`` seconds, then twice that, and so on, or
    after as long as the server asks.
    """
    source = url
    if mirror and mirror.startswith("file:"):
        mirror = url2pathname(urlsplit(mirror).path)
    if mirror:
        source = f"{mirror.rstrip('/')}/{quote(name) if '://' in mirror else name}"
    remote = "://" in source
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(lambda error: remote and _may_pass(error)),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=lambda state: max(tenacity.wait_exponential(pause)(state), _pause_asked(state)),
        reraise=True,
    )
    downloader = pooch.HTTPDownloader(progressbar=True, chunk_size=2**16) if remote else _copy
    try:
        retrying(pooch.retrieve, source, sha256, target.name, target.parent, downloader=downloader)
    except (requests.RequestException, ValueError, *_BAD_PATH) as error:
        raise InputError(
            f"Could not get {name} from {source}: {error}\n"
            f"To supply it by hand, save {url} (sha256 {sha256}) as FOLDER/{name}, "
            "and run again with --config mirror=FOLDER. Files already fetched are kept."
        ) from error
    target.chmod(0o666 & ~_umask())  # pooch leaves its files private


def _umask() -> int:
    mask = os.umask(0o077)  # it can only be read by setting it
    os.umask(mask)
    return mask


def _pause_asked(state: tenacity.RetryCallState) -> float:
    """Return the seconds that the server's last ``Retry-After`` asked for, or 0."""
    response = getattr(state.outcome and state.outcome.exception(), "response", None)
    if response is None:
        return 0
    try:
        seconds = urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except urllib3.exceptions.InvalidHeader:
        return 0
    return min(seconds, LONGEST_PAUSE_SECONDS)


def _copy(source: str, target: str, _pooch: object) -> None:
    shutil.copyfile(Path(source).expanduser(), target)


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code >= 500 or error.response.status_code in (408, 429)
    return isinstance(error, requests.RequestException | ValueError)  # ValueError: a wrong hash
