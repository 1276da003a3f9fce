"""Turn the sheet's columns into a design matrix and its contrasts."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from itertools import permutations
from math import prod

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.design import ConfoundedError, Contrast, Design, numbered
from genesieve.expression.inputs.formula import Formula
from genesieve.expression.inputs.levels import control_among, spelt_as
from genesieve.expression.inputs.source import listed
from genesieve.expression.settings import Layout

MAX_CONTRASTS = 100
MAX_COLUMNS = 6000

Point = Mapping[str, float]  # a level's number, or a number's distance from its mean


@dataclass(frozen=True)
class Variable:
    """Each sample's level, from 0 for the reference; or without `levels`, its centred number."""

    values: np.ndarray
    levels: list[str]

    @classmethod
    def of(cls, cells: pd.Series, first: list[str]) -> "Variable":
        """Return numbers as they are, and text as levels with those in `first` in front."""
        if pd.api.types.is_float_dtype(cells):
            return cls((cells - cells.mean()).to_numpy(), [])
        levels = first + sorted(set(cells) - set(first))
        return cls(pd.Index(levels).get_indexer(cells), levels)

    def columns(self, values: np.ndarray) -> np.ndarray:
        return values[:, None] == np.arange(len(self.levels)) if self.levels else values[:, None]


def build_design(rows: pd.DataFrame, formula: Formula, groups: list[str], layout: Layout) -> Design:
    """Return the design of the samples in `rows`, which has text or floats for each variable.

    `groups` are the tested column's levels with the reference first, or none if it is a number.
    """
    first = {name: _reference(rows[name], layout) for name in formula.modifiers}
    first[formula.tested] = groups
    variables = {name: Variable.of(rows[name], first.get(name, [])) for name in formula.variables}
    model = _Model(formula, variables, len(rows))
    contrasts = list(model.contrasts(layout.contrasts))
    nothing = np.zeros(len(rows), int)
    design = Design(
        np.hstack([np.ones((len(rows), 1)), *map(model.term_columns, formula.terms)]),
        contrasts,
        variables[formula.tested].values if groups else nothing,
        variables[layout.pair_column].values if layout.pair_column else nothing,
        numbered(rows[layout.subject_column]) if layout.subject_column else np.arange(len(rows)),
    )
    try:
        design = design.with_columns(np.empty((len(rows), 0)))
    except ConfoundedError as error:
        raise InputError(model.explain_confounding(str(error))) from None
    if design.residual_df < 1:
        raise InputError(
            f"the model {formula} has as many coefficients as there are samples, {len(rows)}, "
            "which leaves nothing to measure the noise by; leave a column out"
        )
    return design


def _reference(cells: pd.Series, layout: Layout) -> list[str]:
    if pd.api.types.is_float_dtype(cells):
        return []
    name, levels = str(cells.name), sorted(set(cells))
    given = {key.casefold(): level for key, level in layout.references.items()}
    if name.casefold() in given:
        return [spelt_as(given[name.casefold()], levels, name)]
    if control := control_among(levels):
        return [control]
    raise InputError(
        f"which {name} is the reference: {listed(levels)}? Say so, as in "
        f"`references: {{{name}: {levels[0]}}}`"
    )


@dataclass(frozen=True)
class _Model:
    """Every term has a column for each of its levels; the design then drops what is redundant."""

    formula: Formula
    variables: dict[str, Variable]
    samples: int

    def __post_init__(self) -> None:
        widths = (prod(len(self.variables[n].levels) or 1 for n in t) for t in self.formula.terms)
        if sum(widths) > MAX_COLUMNS:
            raise InputError(f"the model {self.formula} has over {MAX_COLUMNS:,} columns")

    def term_columns(self, term: tuple[str, ...], point: Point | None = None) -> np.ndarray:
        """Return a term's columns for all samples, or for one imagined at `point`."""
        parts = []
        for name in term:
            variable = self.variables[name]
            values = variable.values if point is None else np.array([point.get(name, 0)])
            parts.append(variable.columns(values).astype(float))
        return reduce(lambda a, b: (a[:, :, None] * b[:, None]).reshape(len(a), -1), parts)

    def contrasts(self, wanted: list[str] | None) -> Iterator[Contrast]:
        """Yield each comparison at the modifiers' references, then what other levels make of it."""
        names: set[str] = set()
        for high, low, name, label in self._comparisons(wanted):
            for contrast in self._with_modifiers(high, low, name, label):
                folder = re.sub(r"[^\w+-]+", "_", contrast.name)[:60].strip("_") or "contrast"
                if folder.casefold() in names:
                    folder += f"_{len(names) + 1}"
                names.add(folder.casefold())
                if len(names) > MAX_CONTRASTS:
                    raise InputError(f"over {MAX_CONTRASTS} contrasts; choose some in `contrasts`")
                yield replace(contrast, name=folder)

    def _comparisons(self, wanted: list[str] | None) -> list[tuple[int, int, str, str]]:
        tested = self.formula.tested
        if not (levels := self.variables[tested].levels):
            return [(1, 0, tested, f"each unit of {tested}")]
        pairs = {
            f"{levels[high]}_vs_{levels[low]}".casefold(): (high, low)
            for high, low in permutations(range(len(levels)), 2)
        }
        chosen = [(high, 0) for high in range(1, len(levels))] if wanted is None else []
        for name in wanted or ():
            if (key := name.casefold().replace(" vs ", "_vs_")) not in pairs and name not in pairs:
                raise InputError(
                    f"no contrast {name!r}; join two of {listed(levels)}, as in "
                    f"{levels[1]}_vs_{levels[0]}"
                )
            chosen.append(pairs.get(name) or pairs[key])
        return [
            (high, low, f"{levels[high]}_vs_{levels[low]}", f"{levels[high]} against {levels[low]}")
            for high, low in chosen
        ]

    def _with_modifiers(self, high: int, low: int, name: str, label: str) -> Iterator[Contrast]:
        def at(point: Point, name: str, label: str) -> Contrast:
            ends = [{**point, self.formula.tested: level} for level in (high, low)]
            rows = [
                np.hstack([self.term_columns(t, end)[0] for t in self.formula.terms])
                for end in ends
            ]
            above, below = map(self._samples_at, ends)
            has_groups = min(above.sum(), below.sum()) >= 2
            side = (above.astype(int) - below) * has_groups
            return Contrast(name, label, np.append(0, rows[0] - rows[1]), side)

        def beyond(other: Contrast, name: str, label: str) -> Contrast:
            return Contrast(name, label, other.weights - plain.weights, np.zeros(self.samples, int))

        modifiers = {key: self.variables[key].levels for key in self.formula.modifiers}
        where = [levels[0] if levels else f"the mean {key}" for key, levels in modifiers.items()]
        plain = at({}, name, f"{label} in {' and '.join(where)}" if where else label)
        yield plain
        for key, levels in modifiers.items():
            if not levels:
                slope = at({key: 1}, name, label)
                yield beyond(slope, f"{name}_by_{key}", f"{label}, for each unit of {key}")
            for number, level in enumerate(levels[1:], 1):
                yield (within := at({key: number}, f"{name}_in_{level}", f"{label} in {level}"))
                yield beyond(
                    within, f"{within.name}_vs_{levels[0]}", f"{within.label}, beyond {levels[0]}"
                )

    def _samples_at(self, point: Point) -> np.ndarray:
        if not self.variables[self.formula.tested].levels:
            return np.zeros(self.samples, bool)
        names = [self.formula.tested, *self.formula.modifiers]
        factors = [name for name in names if self.variables[name].levels]
        return np.all([self.variables[n].values == point.get(n, 0) for n in factors], axis=0)

    def explain_confounding(self, label: str) -> str:
        """Return why a contrast has no estimate, with the columns that are to blame."""
        tested = self.formula.tested
        others = [term for term in self.formula.terms if tested not in term]

        def rank(*terms: tuple[str, ...]) -> int:
            columns = [np.ones((self.samples, 1)), *map(self.term_columns, terms)]
            return int(np.linalg.matrix_rank(np.hstack(columns)))

        alone = rank((tested,)) - 1
        if not alone:
            return f"every sample has the same {tested}"
        if rank(*others, (tested,)) - rank(*others) == alone:
            return f"{label} cannot be estimated: some combination in {self.formula} has no sample"
        guilty = [term for term in others if rank(term, (tested,)) - rank(term) < alone] or others
        names = " and ".join(repr(":".join(term)) for term in guilty)
        return (
            f"{label} cannot be told from {names}, with which {tested!r} is fully confounded. If "
            "those are subjects with several samples each, name the column in `subject_column`; "
            "if they are batches, this study cannot separate the two"
        )
