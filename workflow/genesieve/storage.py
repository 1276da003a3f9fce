"""Versioned ``.npz`` files: nested dictionaries of arrays and CSR matrices, with no pickle."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from scipy import sparse

from genesieve.errors import InputError

_CSR_PARTS = ("data", "indices", "indptr", "shape")


@dataclass(frozen=True)
class Store:
    """One kind of stored file. Raise `version` whenever its arrays change their meaning."""

    what: str  # for messages, as in "a model"
    remedy: str
    version: int
    version_key: str = "format_version"
    compressed: bool = False

    def save(self, path: str | Path, tree: Mapping[str, Any]) -> None:
        """Write the tree. The same arrays always give the same bytes."""
        arrays: dict[str, Any] = dict(_flatten({self.version_key: self.version, **tree}))
        write = np.savez_compressed if self.compressed else np.savez
        with Path(path).open("wb") as file:
            write(file, allow_pickle=False, **arrays)

    def load(self, path: str | Path) -> tuple[dict[str, Any], int]:
        """Return the saved tree, less its empty dictionaries, and the version that wrote it.

        Text comes back as arrays of Python strings.
        """
        try:
            with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
                arrays = dict(archive)
            version = int(arrays.pop(self.version_key))
        except OSError as error:
            raise InputError(f"{path}: cannot read {self.what}: {error.strerror}") from error
        except (BadZipFile, EOFError, KeyError, ValueError, zlib.error) as error:
            raise InputError(
                f"{path}: not {self.what} that genesieve saved, or a damaged one; {self.remedy}"
            ) from error
        if version > self.version:
            raise InputError(
                f"{path}: has format {version}, and this genesieve reads up to {self.version}; "
                f"upgrade genesieve, or {self.remedy}"
            )
        return _with_matrices(_nest(arrays)), version


def _flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    for name, value in tree.items():
        if sparse.issparse(value):
            value = {part: getattr(value, part) for part in _CSR_PARTS}
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{name}/")
        else:
            array = np.asarray(value)
            yield prefix + name, array.astype(str) if array.dtype == object else array


def _nest(arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for key, array in arrays.items():
        *parents, name = key.split("/")
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[name] = array.astype(object) if array.dtype.kind == "U" else array
    return tree


def _with_matrices(branch: Any) -> Any:
    if not isinstance(branch, dict):
        return branch
    if branch.keys() == set(_CSR_PARTS):
        *parts, shape = (branch[part] for part in _CSR_PARTS)
        return sparse.csr_array(tuple(parts), shape=tuple(shape))
    return {name: _with_matrices(value) for name, value in branch.items()}
