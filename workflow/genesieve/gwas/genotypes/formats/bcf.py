"""BCF files, read with cyvcf2."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cyvcf2
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.accelerate import kernel
from genesieve.errors import InputError
from genesieve.gwas.genotypes.formats.imputed import DosageScale, Fields
from genesieve.gwas.genotypes.formats.records import (
    Block,
    Record,
    Variant,
    existing,
    in_blocks,
    sample_table,
)
from genesieve.gwas.genotypes.formats.vcf import check_complete
from genesieve.gwas.genotypes.formats.vcf_cells import N_FIXED, NO_CALL

NO_COPY = -(2**31) + 1  # BCF's code for the copies beyond a sample's ploidy

cyvcf2.cyvcf2.set_htslib_log_level(1)  # errors only


def read_samples(path: Path) -> pd.DataFrame:
    """Return the samples of the header."""
    with _open(path) as reader:
        if not reader.samples:
            raise InputError(f"{path}: lists sites only, and no samples")
        return sample_table(pd.DataFrame({"iid": reader.samples}))


def read_blocks(path: Path, n_samples: int, counts: Counter[str]) -> Iterator[Block]:
    """Yield the dosages of each ALT allele: a sample's DS if it has one, and else its GT."""
    return in_blocks(_records(path, n_samples, counts), n_samples)


def _records(path: Path, n_samples: int, counts: Counter[str]) -> Iterator[Record]:
    scale = DosageScale(path)
    for site in _sites(path):
        if "PASS" not in (site.FILTER or "PASS").split(";"):
            counts["sites_failing_vcf_filter"] += 1
            continue
        alts = site.ALT or ["."]
        counts["multiallelic_sites_split"] += len(alts) > 1
        try:
            calls, codes = _calls(site, (len(alts), n_samples))
            imputed = _imputed(site, len(alts)) if "DS" in site.FORMAT else None
        except ValueError as error:
            raise InputError(f"{path}, {site.CHROM}:{site.POS}: {error}") from None
        if codes.shape[1] > 2:
            polyploid = codes[:, 2] != NO_COPY
            counts["polyploid_calls_read_as_dosages"] += int(polyploid.sum())
            imputed = np.full(calls.shape, np.nan, np.float32) if imputed is None else imputed
            imputed[:, polyploid], calls[:, polyploid] = (
                _shares(codes[polyploid], len(alts)),
                NO_CALL,
            )
        dosages: NDArray[np.int8 | np.float32] = calls
        if imputed is not None:
            haploid = codes[:, 1] == NO_COPY if codes.shape[1] > 1 else codes.shape[1] == 1
            fields = Fields(calls, np.broadcast_to(haploid, calls.shape), imputed)
            places = [site.CHROM] * len(alts), [site.POS] * len(alts)
            dosages = scale.combine(fields, *places, np.full(len(alts), "GT" in site.FORMAT))
        for alt, row in zip(alts, dosages, strict=True):
            yield Variant(site.CHROM, site.ID or ".", site.POS, site.REF, alt, len(alts) > 1), row
    scale.check()


def _calls(
    site: cyvcf2.Variant, shape: tuple[int, int]
) -> tuple[NDArray[np.int8], NDArray[np.int32]]:
    """(ALT alleles, samples) calls from GT, and its (samples, copies) codes."""
    calls = np.full(shape, NO_CALL, np.int8)
    if "GT" not in site.FORMAT:
        if "DS" not in site.FORMAT:
            raise ValueError("the site has neither GT nor DS")
        return calls, np.empty((shape[1], 0), np.int32)
    if site.FORMAT[0] != "GT" and _lacks_every_gt(site):  # htslib would end the process
        return calls, np.empty((shape[1], 0), np.int32)
    codes = site.format("GT", int)  # five times as fast as `gt_types`
    if _count_alleles(codes.ravel(), calls) > len(calls):
        raise ValueError("a GT names an allele that ALT does not list")
    return calls, codes


def _shares(codes: NDArray[np.int32], n_alts: int) -> NDArray[np.float64]:
    """(ALT alleles, samples) twice each allele's share of the copies; NaN if one lacks a call."""
    alleles, is_copy = (codes >> 1) - 1, codes != NO_COPY
    copies = (alleles == np.arange(1, n_alts + 1)[:, None, None]).sum(axis=2)
    return np.where((alleles == NO_CALL).any(axis=1), np.nan, 2 * copies / is_copy.sum(axis=1))


def _lacks_every_gt(site: cyvcf2.Variant) -> bool:
    place, cells = site.FORMAT.index("GT"), str(site).rstrip().split("\t")[N_FIXED:]
    return all(cell.split(":")[place:][:1] in ([], [""], ["."]) for cell in cells)


@kernel
def _count_alleles(codes: NDArray[np.int32], calls: NDArray[np.int8]) -> int:
    """Fill in `calls` from each sample's first two copies, and return the highest allele.

    `codes` has the samples' copies in a row, as in BCF: 2 (allele + 1) + phased, or 0 for ".".
    """
    n_alts, n_samples = calls.shape
    ploidy = len(codes) // n_samples
    highest = 0
    for alt in range(1, n_alts + 1):
        for i in range(n_samples):
            first, second = codes[i * ploidy], codes[i * ploidy + min(ploidy - 1, 1)]
            second = first if second == NO_COPY else second
            one, other = (first >> 1) - 1, (second >> 1) - 1
            copies = (one == alt) + (other == alt)
            calls[alt - 1, i] = NO_CALL if min(one, other) < 0 else copies
            highest = max(highest, one, other)
    return highest


def _imputed(site: cyvcf2.Variant, n_alts: int) -> NDArray[np.float32]:
    """(ALT alleles, samples) dosages from DS."""
    dosages = site.format("DS")
    if not np.issubdtype(dosages.dtype, np.number):
        raise ValueError("the header does not declare DS as a FORMAT of Type=Float")
    if dosages.shape[1] != n_alts:
        if np.isnan(dosages).all():  # a lone "." stands for any number of values
            return np.full((n_alts, len(dosages)), np.nan, np.float32)
        raise ValueError("DS needs one value a sample for each ALT allele")
    return np.array(dosages.T, np.float32, order="C")


def _open(path: Path) -> cyvcf2.VCF:
    name = str(existing(path).resolve())  # htslib would take a name like "s3:x.bcf" for a URL
    check_complete(path)
    try:
        return cyvcf2.VCF(name)
    except Exception as error:  # cyvcf2 raises no narrower type
        raise InputError(
            f"{path}: the header cannot be read. Either this is not a BCF, or two samples have the "
            "same name."
        ) from error


def _sites(path: Path) -> Iterator[cyvcf2.Variant]:
    n_read = 0
    with _open(path) as reader:
        try:
            for site in reader:
                n_read += 1
                yield site
        except Exception as error:
            raise InputError(f"{path}, site {n_read + 1}: truncated or malformed") from error
