"""A saved model: nested dictionaries of plain arrays in one ``.npz`` file, with no pickle."""

import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike

from genesieve.errors import InputError

FORMAT_VERSION = 1
"""Raise it whenever the arrays, or the features that they weigh, change their meaning."""

_VERSION_KEY = "genesieve_best_format"


def write_arrays(tree: Mapping[str, Any], path: str | Path) -> None:
    """The same arrays always give the same bytes."""
    arrays: dict[str, Any] = dict(_flatten({_VERSION_KEY: FORMAT_VERSION, **tree}))
    with Path(path).open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def read_arrays(path: str | Path) -> dict[str, Any]:
    """The tree that `write_arrays` was given, without its empty dictionaries."""
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            version = archive[_VERSION_KEY].item()
            arrays = dict(archive)
    except OSError as error:
        raise InputError(f"{path}: cannot read the model: {error.strerror}") from error
    except (BadZipFile, EOFError, KeyError, ValueError, zlib.error) as error:
        raise InputError(f"{path}: not a model that genesieve saved, or a damaged one") from error
    if version != FORMAT_VERSION:
        raise InputError(
            f"{path}: the model has format {version}, and this genesieve reads format "
            f"{FORMAT_VERSION}; train it again"
        )
    tree: dict[str, Any] = {}
    for key, array in arrays.items():
        *parents, name = key.split("/")
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[name] = array
    return tree


def _flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, ArrayLike]]:
    for name, value in tree.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{name}/")
        else:
            yield prefix + name, value
