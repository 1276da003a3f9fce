"""The scale of a VCF's DS without GT: programs write a haploid dosage as 0 to 1, or as 0 to 2."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.genotypes.chromosomes import AUTOSOME, MT, Y, inheritance
from genesieve.gwas.genotypes.formats.records import Variant

SLACK = 0.1  # sums of rounded probabilities overshoot a little
# Among the sites at which a sample has the ALT allele, a female has it twice at a fifth or more.
# A male on the scale of 0 to 1 does so only in the pseudo-autosomal regions, 2% of the human X.
MIN_SHARE_ABOVE_ONE = 0.05


class DosageScale:
    """Puts one file's dosages on the scale of 0 to 2, and refuses those that may be on another."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # By chromosome, (2, samples) numbers of sites with the ALT allele, and with over one copy.
        self._sites: dict[str, NDArray[np.int64]] = {}

    def as_diploid(self, variant: Variant, dosages: NDArray[np.float32]) -> NDArray[np.float32]:
        """Double a site of Y or MT, where everybody is haploid, unless it is doubled already."""
        highest, kind = np.fmax.reduce(dosages, initial=0), _kind(variant.chrom)
        if highest > 2 + SLACK:
            raise InputError(
                f"{self._path}, {variant.chrom}:{variant.pos}: a DS of {highest:g} is above 2"
            )
        # In some species, PLINK's numbers for Y and MT are autosomes.
        if kind in (Y, MT) and not variant.chrom[-1].isdecimal():
            return dosages if highest > 1 + SLACK else 2 * dosages
        if kind != AUTOSOME:
            sites = self._sites.setdefault(variant.chrom, np.zeros((2, len(dosages)), np.int64))
            sites += dosages > 0.5, dosages > 1 + SLACK
        return dosages

    def check(self) -> None:
        """After the last site: on X, each sample must have shown that its dosages run to 2."""
        for chrom, (carrying, above_one) in self._sites.items():
            if n_unclear := np.count_nonzero(above_one < MIN_SHARE_ABOVE_ONE * carrying):
                raise InputError(
                    f"{self._path}: chromosome {chrom} has DS without GT, and {n_unclear:,} "
                    "samples hardly ever exceed 1 there, so haploid calls cannot be told from "
                    "heterozygous ones. Give a file that has GT too, or leave that chromosome out."
                )


@cache
def _kind(chrom: str) -> str:
    return str(inheritance(pd.Series([chrom])).item())
