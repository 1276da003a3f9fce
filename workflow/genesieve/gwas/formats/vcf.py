"""VCF and BCF files, read with cyvcf2."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cyvcf2
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.formats.records import Record, Variant, existing, sample_table

NO_CALL, NO_COPY = -1, -2  # cyvcf2's codes for "." and for copies beyond a sample's ploidy
DOSAGE_OF_TYPE = np.array([0, 1, 2, NO_CALL], np.float32)
BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


def read_samples(path: Path) -> pd.DataFrame:
    """Samples of the header line."""
    with _open(path) as reader:
        if not reader.samples:
            raise InputError(f"{path}: lists sites only, and no samples")
        return sample_table(pd.DataFrame({"iid": reader.samples}))


def read_records(path: Path, n_samples: int, counts: Counter[str]) -> Iterator[Record]:
    """Yield the dosages of each ALT allele: from GT, or from DS at sites without GT."""
    for site in _sites(path):
        # Minimac marks the sites that were assayed "PASS;GENOTYPED".
        if "PASS" not in (site.FILTER or "PASS").split(";"):
            counts["sites_failing_vcf_filter"] += 1
            continue
        alts = site.ALT or ["."]
        counts["multiallelic_sites_split"] += len(alts) > 1
        if "GT" in site.FORMAT and len(alts) == 1 and site.ploidy <= 2:
            dosages = [DOSAGE_OF_TYPE.take(site.gt_types)]  # the common case, in one C loop
        elif "GT" in site.FORMAT:
            dosages = _count_alleles(site.genotype.array()[:, :-1], len(alts), counts)
        elif "DS" in site.FORMAT:
            dosages = list(site.format("DS").T)
        else:
            raise InputError(f"{path}, {site.CHROM}:{site.POS}: the site has neither GT nor DS")
        for alt, dosage in zip(alts, dosages, strict=False):
            yield (
                Variant(site.CHROM, site.ID or ".", site.POS, site.REF, alt, len(alts) > 1),
                dosage,
            )


def _count_alleles(
    copies: NDArray[np.int16], n_alts: int, counts: Counter[str]
) -> list[NDArray[np.float32]]:
    """Dosages of each ALT from the allele on each copy, (samples, ploidy)."""
    first = copies[:, 0]
    second = copies[:, 1] if copies.shape[1] > 1 else first
    second = np.where(second == NO_COPY, first, second)
    missing = (first < 0) | (second < 0)
    if copies.shape[1] > 2:
        polyploid = copies[:, 2] != NO_COPY
        counts["polyploid_calls_set_missing"] += int(polyploid.sum())
        missing |= polyploid
    return [
        np.where(missing, NO_CALL, np.add(first == alt, second == alt, dtype=np.float32))
        for alt in range(1, n_alts + 1)
    ]


def _open(path: Path) -> cyvcf2.VCF:
    name = str(existing(path).resolve())  # htslib would take a name like "s3:x.vcf" for a URL
    _check_complete(path)
    try:
        return cyvcf2.VCF(name, gts012=True, strict_gt=True)
    except Exception as error:  # cyvcf2 raises no narrower type
        raise InputError(
            f"{path}: the VCF header cannot be read. Either this is not a VCF, or two samples "
            "have the same name."
        ) from error


def _check_complete(path: Path) -> None:
    """htslib only warns of a missing last block, and then reads as if the sites ended there."""
    with path.open("rb") as file:
        if file.read(16)[10:] == BGZF_END[10:16]:
            file.seek(max(path.stat().st_size - len(BGZF_END), 0))
            if file.read() != BGZF_END:
                raise InputError(f"{path}: truncated; the end of its compressed data is missing")


def _sites(path: Path) -> Iterator[cyvcf2.Variant]:
    n_read = 0
    with _open(path) as reader:
        try:
            for site in reader:
                n_read += 1
                yield site
        except Exception as error:
            raise InputError(f"{path}, site {n_read + 1}: truncated or malformed") from error
