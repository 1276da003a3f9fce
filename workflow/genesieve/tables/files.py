"""Open users' files, whatever their compression and encoding."""

import codecs
import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from bs4.dammit import UnicodeDammit
from xopen import xopen

from genesieve.errors import InputError
from genesieve.settings import file_of
from genesieve.tables import workbooks

FilePath = str | os.PathLike[str]

MAX_TABLE_BYTES = 4 * 2**30
_ENCODINGS = ("utf-8", "windows-1252", "utf-16le", "utf-16be")  # UTF-16 is known by its mark
_BLOCK_BYTES = 2**20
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


class _AsUtf8(io.RawIOBase):
    """A stream decoded in blocks of whole lines, since its first accent may come late."""

    def __init__(self, stream: IO[bytes], path: FilePath) -> None:
        self._stream, self._path, self._block = stream, path, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._block.readinto(buffer):
            return count
        lines = self._stream.read(_BLOCK_BYTES) + self._stream.readline(_LONGEST_LINE_BYTES)
        self._block = io.BytesIO(_decode(lines, self._path).encode())
        return self._block.readinto(buffer)


@contextmanager
def open_binary(path: FilePath) -> Iterator[io.BufferedReader]:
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
        yield io.BufferedReader(_Checked(stream, path), _BLOCK_BYTES)


@contextmanager
def open_text(path: FilePath) -> Iterator[IO[str]]:
    """Stream what `read_text` returns, for files too large to hold."""
    with open_binary(file_of(os.fspath(path))) as stream:
        start = stream.peek(4)
        if start.startswith(workbooks.SIGNATURES):
            yield io.StringIO(read_text(path))
        elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            try:
                yield io.TextIOWrapper(stream, "utf-16")
            except UnicodeDecodeError as error:
                raise InputError(f"{path}: the file is damaged or cut short: {error}") from error
        else:
            yield io.TextIOWrapper(io.BufferedReader(_AsUtf8(stream, path), _BLOCK_BYTES), "utf-8")


def read_text(path: FilePath) -> str:
    """Return a whole file as text, without a byte-order mark and with ``\\n`` ending each line.

    A workbook gives its only sheet, or the one named as in ``book.xlsx#Sheet 2``, with tabs.
    """
    return read_source(path)[0]


def read_source(path: FilePath) -> tuple[str, bool]:
    """Return `read_text`, and whether it came from a workbook."""
    spelt = os.fspath(path)
    file = file_of(spelt)
    content = _read_bytes(file)
    is_sheet = content.startswith(workbooks.SIGNATURES)
    if is_sheet:
        text = workbooks.sheet_text(content, file, spelt[len(file) + 1 :] or None)
    else:
        text = _decode(content, path)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, is_sheet


def is_workbook(path: FilePath) -> bool:
    """Whether a file's content is an Excel or OpenDocument workbook."""
    with open_binary(file_of(os.fspath(path))) as stream:
        return stream.read(4) in workbooks.SIGNATURES


def _read_bytes(path: FilePath) -> bytes:
    size = Path(path).stat().st_size if Path(path).is_file() else 0
    content = io.BytesIO()
    if size <= MAX_TABLE_BYTES:
        with open_binary(path) as stream:
            while content.tell() <= MAX_TABLE_BYTES and (block := stream.read(_BLOCK_BYTES)):
                content.write(block)
    if max(size, content.tell()) > MAX_TABLE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_TABLE_BYTES >> 30} GiB a table")
    return content.getvalue()


def _decode(content: bytes, path: FilePath) -> str:
    if content in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return ""  # which the library would report as a failure
    decoded = UnicodeDammit(content, user_encodings=_ENCODINGS[:2])
    text = decoded.unicode_markup or ""
    is_known = (
        decoded.original_encoding in _ENCODINGS and not decoded.contains_replacement_characters
    )
    if not is_known or "\0" in text[:4096]:
        raise InputError(f"{path}: not a text file in a known encoding; save it as UTF-8")
    return text


def _only_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not member.filename.startswith("__MACOSX/")
    ]
    if len(members) != 1:
        raise InputError(f"{archive.filename}: holds {len(members)} files; unpack it and name one")
    return members[0]
