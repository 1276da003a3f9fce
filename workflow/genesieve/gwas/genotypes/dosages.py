"""Imputed dosages, at 16 bits each: one row per SNP, in PLINK 2's steps of 1/16384 of a copy.

A dosage counts as its two nearest calls, in the shares that give its value: 1.25 is three quarters
of a sample with one copy and a quarter of a sample with two. So allele frequencies are exact, the
additive coding is the dosage itself, and dominant and recessive codings have a meaning too.
"""

import numpy as np

from genesieve.accelerate import kernel
from genesieve.errors import InputError
from genesieve.gwas.genotypes.packed import CODES, MISSING, ONE_COPY, decode, pack

ROUNDING = 1e-3  # by which a file's dosages may stray beyond 0 and 2


def encode(dosages: np.ndarray) -> np.ndarray:
    """Return copies from 0 to 2, with NaN for missing, as uint16."""
    if ((dosages < -ROUNDING) | (dosages > 2 + ROUNDING)).any():
        raise InputError("Dosages must lie between 0 and 2, or be NaN where they are missing.")
    steps = np.rint(np.clip(dosages, 0, 2) * np.float32(ONE_COPY))
    return np.nan_to_num(steps, copy=False, nan=MISSING).astype(np.uint16, order="C")


def nearest_calls(rows: np.ndarray) -> np.ndarray:
    """Return (SNPs, samples) dosages as .bed rows."""
    copies = np.add(rows >= ONE_COPY // 2, rows > 3 * ONE_COPY // 2, dtype=np.uint8)
    return pack(CODES[copies + (rows == MISSING)])


def from_calls(packed: np.ndarray, n_samples: int) -> np.ndarray:
    """Return .bed rows as (SNPs, samples) dosages."""
    table = np.empty(4, np.float32)
    table[CODES] = 0, ONE_COPY, 2 * ONE_COPY, MISSING
    steps = np.empty((len(packed), n_samples), np.float32)
    decode(packed, np.tile(table, (len(packed), 1)), 0, steps)
    return steps.astype(np.uint16)


@kernel
def tally_dosages(rows: np.ndarray, included: np.ndarray, out: np.ndarray) -> None:
    """Fill columns 1 to 5 of ``out`` (SNPs, 6) from the samples that are 1 in ``included``.

    They are the samples with 1 copy, with 2 and with none recorded, then the variance that lies
    within dosages below 1 and above 1, had they been calls.
    """
    for snp in range(len(rows)):
        firsts = seconds = first_squares = second_squares = missing = 0
        for i in range(len(included)):
            is_missing = rows[snp, i] == MISSING
            steps = np.int64(rows[snp, i]) * included[i] * (not is_missing)
            first, second = min(steps, ONE_COPY), max(steps - ONE_COPY, 0)
            firsts += first
            seconds += second
            first_squares += first * first
            second_squares += second * second
            missing += included[i] * is_missing
        out[snp, 1], out[snp, 2] = (firsts - seconds) / ONE_COPY, seconds / ONE_COPY
        out[snp, 3] = missing
        out[snp, 4] = (firsts * ONE_COPY - first_squares) / ONE_COPY**2
        out[snp, 5] = (seconds * ONE_COPY - second_squares) / ONE_COPY**2
