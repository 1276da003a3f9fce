"""Fetch one public file, checked against its sha256 and written atomically."""

import shutil
from pathlib import Path
from urllib.parse import quote

import pooch
import requests
import tenacity

from genesieve.errors import InputError

ATTEMPTS = 4

_BAD_PATH = (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError)


def download(
    name: str, target: Path, *, url: str, sha256: str, mirror: str | None = None, pause: float = 1
) -> None:
    """Save ``url``, or the file ``name`` of a mirror (a folder or a URL), as ``target``.

    A failure that may pass is tried again after ``pause`` seconds, then twice that, and so on.
    """
    source = url
    if mirror:
        source = f"{mirror.rstrip('/')}/{quote(name) if '://' in mirror else name}"
    remote = "://" in source
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(lambda error: remote and _may_pass(error)),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=tenacity.wait_exponential(pause),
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


def _copy(source: str, target: str, _pooch: object) -> None:
    shutil.copyfile(Path(source).expanduser(), target)


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code >= 500 or error.response.status_code in (408, 429)
    return isinstance(error, requests.RequestException | ValueError)  # ValueError: a wrong hash
