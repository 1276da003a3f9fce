"""A VCF's DS, which programs write as 0 to 1 for a haploid sample, or as 0 to 2."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.genotypes.chromosomes import AUTOSOME, MT, Y, inheritance

SLACK = 0.1  # sums of rounded probabilities overshoot a little
# Among the sites at which a sample has the ALT allele, a female has it twice at a fifth or more.
# A male on the scale of 0 to 1 does so only in the pseudo-autosomal regions, 2% of the human X.
MIN_SHARE_ABOVE_ONE = 0.05


class Fields(NamedTuple):
    """What GT and DS say, as (variants, samples) arrays."""

    calls: NDArray[np.int8]  # negative where missing; a haploid call counts twice
    haploid: NDArray[np.bool_]
    imputed: NDArray[np.float32]  # NaN where missing


class DosageScale:
    """Puts one file's dosages on the scale of 0 to 2, and refuses those that may be on another."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # By chromosome, (2, samples) numbers of sites with the ALT allele, and with over one copy.
        self._sites: dict[str, NDArray[np.int64]] = {}

    def combine(
        self,
        fields: Fields,
        chroms: Sequence[str],
        positions: Sequence[int],
        has_gt: NDArray[np.bool_],
    ) -> NDArray[np.float32]:
        """Return each sample's DS where it has one, and else its call. Overwrites `fields`."""
        calls, haploid, imputed = fields
        highest = np.fmax.reduce(imputed, axis=1, initial=0)
        for row in np.flatnonzero(highest > 2 + SLACK).tolist():
            place = f"{self._path}, {chroms[row]}:{positions[row]}"
            raise InputError(f"{place}: a DS of {highest[row]:g} is above 2")
        for row in np.flatnonzero(haploid.any(axis=1)).tolist():
            if not (imputed[row, haploid[row]] > 1 + SLACK).any():
                imputed[row, haploid[row]] *= 2
        for row in np.flatnonzero(~has_gt).tolist():
            self._scale_without_gt(chroms[row], imputed[row], highest[row])
        np.copyto(imputed, calls, where=~(imputed >= 0))
        return np.minimum(imputed, 2, out=imputed)

    def check(self) -> None:
        """After the last site: on X, each sample must have shown that its dosages run to 2."""
        for chrom, (carrying, above_one) in self._sites.items():
            if n_unclear := np.count_nonzero(above_one < MIN_SHARE_ABOVE_ONE * carrying):
                raise InputError(
                    f"{self._path}: chromosome {chrom} has DS without GT, and {n_unclear:,} "
                    "samples hardly ever exceed 1 there, so haploid calls cannot be told from "
                    "heterozygous ones. Give a file that has GT too, or leave that chromosome out."
                )

    def _scale_without_gt(self, chrom: str, dosages: NDArray[np.float32], highest: float) -> None:
        """Double a site of Y or MT, where everybody is haploid, unless it is doubled already."""
        kind = _kind(chrom)
        # In some species, PLINK's numbers for Y and MT are autosomes.
        if kind in (Y, MT) and not chrom.lower().removeprefix("chr").isdecimal():
            dosages *= 1 if highest > 1 + SLACK else 2
        elif kind != AUTOSOME:
            sites = self._sites.setdefault(chrom, np.zeros((2, len(dosages)), np.int64))
            sites += dosages > 0.5, dosages > 1 + SLACK


@cache
def _kind(chrom: str) -> str:
    return str(inheritance(pd.Series([chrom])).item())
