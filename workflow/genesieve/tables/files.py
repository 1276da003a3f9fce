"""Open users' files, whatever their compression and encoding."""

import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import charset_normalizer
from xopen import xopen

from genesieve.errors import InputError

FilePath = str | os.PathLike[str]

MAX_TABLE_BYTES = 4 * 2**30
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_BYTES = 2**20
_LONGEST_LINE_BYTES = 2**26


class _Checked(io.RawIOBase):
    """A stream whose failures name its file. Each decompressor has error types of its own."""

    def __init__(self, stream: Any, path: FilePath) -> None:
        self._stream, self._path = stream, path

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._stream.readinto(buffer)
        except Exception as error:
            raise InputError(f"{self._path}: the file is damaged or cut short: {error}") from error


@contextmanager
def open_binary(path: FilePath) -> Iterator[IO[bytes]]:
    """Stream a plain, gzip, bzip2, xz or zstd file, or a zip of one file. Nothing is unpacked."""
    with ExitStack() as stack:
        try:
            if Path(path).suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                stream = stack.enter_context(archive.open(_only_member(archive)))
            else:
                # Unnamed, so that the content tells the format: browsers unpack and keep ".gz".
                file = stack.enter_context(os.fdopen(os.open(path, os.O_RDONLY), "rb"))
                stream = stack.enter_context(xopen(file, "rb", threads=0))
        except (OSError, zipfile.BadZipFile) as error:
            raise InputError(f"{path}: cannot be opened: {error}") from error
        yield io.BufferedReader(_Checked(stream, path), _SAMPLE_BYTES)


@contextmanager
def open_text(path: FilePath) -> Iterator[IO[str]]:
    """Stream text, without its byte-order mark and with every line ending as ``\\n``."""
    with open_binary(path) as stream:
        sample = stream.read(_SAMPLE_BYTES) + stream.readline(_LONGEST_LINE_BYTES)
    # A UTF-16 line feed is two bytes, and the sample may end between them.
    encoding = _decode(
        sample + b"\0" * (sample[:2] == b"\xff\xfe" and len(sample) % 2), path
    ).encoding
    with open_binary(path) as stream:
        yield io.TextIOWrapper(stream, encoding.replace("utf_8", "utf_8_sig"), errors="replace")


def read_text(path: FilePath) -> str:
    """Return a whole file as text, with every line ending as ``\\n``."""
    size = Path(path).stat().st_size if Path(path).is_file() else 0
    if size <= MAX_TABLE_BYTES:
        with open_binary(path) as stream:
            content = bytearray()
            while len(content) <= MAX_TABLE_BYTES and (block := stream.read(2**24)):
                content += block
        size = len(content)
    if size > MAX_TABLE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_TABLE_BYTES >> 30} GiB a table")
    text = str(_decode(content, path))
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _decode(content: bytes | bytearray, path: FilePath) -> charset_normalizer.CharsetMatch:
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False
    )
    # Valid UTF-8 is UTF-8, even where its symbols would make likelier words in Windows-1252.
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match)[:4096]:
        raise InputError(f"{path}: not a text file; save a workbook as CSV or tab-separated text")
    return match


def _only_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not member.filename.startswith("__MACOSX/")
    ]
    if len(members) != 1:
        raise InputError(f"{archive.filename}: holds {len(members)} files; unpack it and name one")
    return members[0]
