"""The files that one rule hands to the next: NumPy archives with a format version, no pickle."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from genesieve.errors import InputError

FORMAT_VERSION = 1
_CSR_PARTS = ("data", "indices", "indptr", "shape")


def save_arrays(path: str | Path, **arrays: Any) -> None:
    """Save dense arrays, arrays of text and CSR matrices by name."""
    flat: dict[str, Any] = {"format_version": FORMAT_VERSION}
    for name, array in arrays.items():
        if sparse.issparse(array):
            flat |= {f"{name}/{part}": getattr(array, part) for part in _CSR_PARTS}
        else:
            array = np.asarray(array)
            flat[name] = array.astype(str) if array.dtype == object else array
    np.savez(path, **flat)


def load_arrays(path: str | Path) -> dict[str, Any]:
    """Read what `save_arrays` wrote."""
    with np.load(path) as archive:
        flat = dict(archive)
    if flat.pop("format_version", None) != FORMAT_VERSION:
        raise InputError(
            f"{path}: written by another version of genesieve; delete it and run again"
        )
    arrays = {}
    for key, array in flat.items():
        name, _, part = key.partition("/")
        if not part:
            arrays[name] = array.astype(object) if array.dtype.kind == "U" else array
        elif part == "shape":
            parts = tuple(flat[f"{name}/{part}"] for part in _CSR_PARTS[:3])
            arrays[name] = sparse.csr_array(parts, shape=tuple(array))
    return arrays
