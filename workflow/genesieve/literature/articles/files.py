"""List the files of papers, and tell each one's format by its content."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import AnyStr

from genesieve.errors import InputError
from genesieve.literature.articles.article import Article
from genesieve.literature.articles.markup import read_bioc_json, read_xml
from genesieve.literature.articles.plain import (
    PUBTATOR_LINE,
    read_medline,
    read_pdf,
    read_plain,
    read_pubtator,
)
from genesieve.tables import open_binary, open_text
from genesieve.tables.files import FilePath

MAX_FILES = 1_000_000
MAX_FILE_BYTES = 256 * 2**20
"""Unpacked, of any file but XML, which is streamed."""

_COMPRESSED = re.compile(r"\.(?:gz|bz2|xz|zst|zip)\Z", re.IGNORECASE)
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,7}\Z")
_TEXT_SUFFIXES = ("", ".txt", ".text", ".md")
_XML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[?!A-Za-z]|\xff\xfe<\0|\xfe\xff\0<")
_HTML = re.compile(rb"<(?:!doctype\s)?html", re.IGNORECASE)
_MEDLINE = re.compile(r"\s*PMID- ")
_HEAD = 1024
FORMATS = "JATS, PubMed XML, MEDLINE, BioC, PubTator, PDF or text (.txt)"


def list_files(paths: Sequence[str]) -> list[str]:
    """Return the files, and all those below the folders but for hidden ones, each once."""
    files: dict[str, None] = {}
    for path in paths:
        for file in _below(path) if Path(path).is_dir() else [path]:
            files[file] = None
            if len(files) > MAX_FILES:
                raise InputError(f"papers: more files than the limit of {MAX_FILES:,}")
    if not files:
        raise InputError(f"papers: no file in {', '.join(paths)}")
    return list(files)


def stem_of(path: str) -> str:
    """Return a file's name without its suffixes: ``Smith 2020.v2`` for ``Smith 2020.v2.txt.gz``."""
    return _SUFFIX.sub("", _COMPRESSED.sub("", Path(path).name))


def read_articles(path: FilePath) -> Iterator[Article]:
    """Yield the papers in a file, plain or compressed. A fault raises an `InputError`."""
    found = False
    for article in _read(os.fspath(path)):
        if article.text.strip():
            found = True
            yield article
    if not found:
        raise InputError(f"holds no text of a paper in {FORMATS}")


def _read(path: str) -> Iterator[Article]:
    with open_binary(path) as stream:
        head = stream.peek(_HEAD)[:_HEAD]
        if _HTML.search(head):
            raise InputError(f"a web page, not {FORMATS}")
        if _XML.match(head):
            yield from read_xml(stream)
            return
        if b"%PDF-" in head:
            yield read_pdf(_within_limit(stream.read(MAX_FILE_BYTES + 1)))
            return
    suffix = _COMPRESSED.sub("", Path(path).name).removeprefix(stem_of(path)).lower()
    if head.startswith((b"PK\3\4", b"\xd0\xcf")):
        raise InputError(f"an Office document or an archive, not {FORMATS}")
    with open_text(path) as file:
        text = _within_limit(file.read(MAX_FILE_BYTES + 1))
    if _MEDLINE.match(text):
        yield from read_medline(text)
    elif PUBTATOR_LINE.match(text.lstrip()):
        yield from read_pubtator(text)
    elif suffix == ".json":
        yield from read_bioc_json(text)
    elif suffix in _TEXT_SUFFIXES:
        yield read_plain(text)
    else:
        raise InputError(f"not {FORMATS}")


def _within_limit(content: AnyStr) -> AnyStr:
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB a file")
    return content


def _below(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (str(Path(parent, name)) for name in sorted(names) if not name.startswith("."))
