"""What one job of a study hands to the next."""

import json
from dataclasses import asdict
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from genesieve.expression.design import Contrast, Design
from genesieve.expression.inputs.prepare import Prepared
from genesieve.expression.inputs.samples import Samples
from genesieve.expression.inputs.scale import Scale
from genesieve.storage import Store

_REMEDY = "delete it, and it will be made again"
_PREPARED = Store("a prepared matrix", _REMEDY, version=1)
_TESTS = Store("a study's tests", _REMEDY, version=1)
_FRAMES = ("genes", "dropped", "on_off")


def save_prepared(data: Prepared, path: str) -> None:
    samples, design = data.samples, asdict(data.samples.design)
    contrasts = dict(enumerate(design.pop("contrasts")))
    notes = {
        "samples": [samples.names, samples.columns, samples.groups],
        "samples_summary": samples.summary,
        "unused": samples.unused,
        "scale": data.scale,
        "is_log": data.is_log,
        "summary": data.summary,
    }
    tree = {name: _packed(getattr(data, name)) for name in _FRAMES} | {
        "values": data.values,
        "library_sizes": data.library_sizes,
        "design": design,
        "contrasts": {str(index): contrast for index, contrast in contrasts.items()},
        "sheet": _packed(samples.sheet),
        "notes": _as_bytes(notes),
    }
    _PREPARED.save(path, tree)


def load_prepared(path: str) -> Prepared:
    tree = _PREPARED.load(path)[0]
    notes = _from_bytes(tree["notes"])
    contrasts = [
        Contrast(part["name"].item(), part["label"].item(), part["weights"], part["side"])
        for part in tree["contrasts"].values()
    ]
    names, columns, groups = notes["samples"]
    samples = Samples(
        names,
        columns,
        tuple(groups),
        Design(contrasts=contrasts, **tree["design"]),
        notes["samples_summary"],
        _unpacked(tree["sheet"]),
        notes["unused"],
    )
    return Prepared(
        values=tree["values"],
        samples=samples,
        scale=Scale(notes["scale"]),
        is_log=notes["is_log"],
        library_sizes=tree["library_sizes"],
        summary=notes["summary"],
        **{name: _unpacked(tree[name]) for name in _FRAMES},
    )


def save_tests(tables: dict[str, pd.DataFrame], summary: dict[str, object], path: str) -> None:
    packed = {name: _packed(table) for name, table in tables.items()}
    _TESTS.save(path, {"tables": packed, "summary": _as_bytes(summary)})


def load_tests(path: str) -> tuple[dict[str, pd.DataFrame], dict[str, object]]:
    tree = _TESTS.load(path)[0]
    tables = {name: _unpacked(table) for name, table in tree["tables"].items()}
    return tables, _from_bytes(tree["summary"])


def _packed(frame: pd.DataFrame) -> np.ndarray:
    return np.frombuffer(frame.to_parquet(index=False), np.uint8)


def _unpacked(array: np.ndarray) -> pd.DataFrame:
    return pd.read_parquet(BytesIO(array.tobytes()))


def _as_bytes(notes: dict[str, Any]) -> np.ndarray:
    return np.frombuffer(json.dumps(notes).encode(), np.uint8)


def _from_bytes(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())
