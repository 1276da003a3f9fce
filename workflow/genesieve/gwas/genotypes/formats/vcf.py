"""VCF and BCF files, read with cyvcf2."""

import tempfile
from collections import Counter, deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cyvcf2
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesieve.accelerate import kernel
from genesieve.errors import InputError
from genesieve.gwas.genotypes.formats.haploid import DosageScale
from genesieve.gwas.genotypes.formats.records import Record, Variant, existing, sample_table
from genesieve.tables import open_binary
from genesieve.threads import ordered_map, thread_count

NO_CALL = -1
NO_COPY = -(2**31) + 1  # BCF's code for the copies beyond a sample's ploidy
BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
# Each piece repeats the header, which must stay a small part of it.
PIECE_BYTES, HEADERS_PER_PIECE = 2**22, 16
MIN_SAMPLES_FOR_THREADS = 1000  # with shorter lines, they mostly wait for the GIL

# A variant, its dosages, and whether those come from DS.
_Parsed = tuple[Variant, NDArray[np.float32], bool]

cyvcf2.cyvcf2.set_htslib_log_level(1)  # errors only: its warnings would repeat with each piece


class _Piece(NamedTuple):
    text: list[bytes]
    n_before: int  # sites


def read_samples(path: Path) -> pd.DataFrame:
    """Samples of the header line."""
    with _open(path) as reader:
        if not reader.samples:
            raise InputError(f"{path}: lists sites only, and no samples")
        return sample_table(pd.DataFrame({"iid": reader.samples}))


def read_records(path: Path, n_samples: int, counts: Counter[str]) -> Iterator[Record]:
    """Yield the dosages of each ALT allele: from GT, or from DS at sites without GT."""
    scale = DosageScale(path)
    can_cut = path.suffix.lower() == ".vcf" or (path.suffix.lower() != ".bcf" and _is_bgzf(path))
    threads_pay = n_samples >= MIN_SAMPLES_FOR_THREADS and thread_count() > 1
    parse = _parse_in_pieces if can_cut and threads_pay else _parse_file
    for variant, dosages, from_ds in parse(path, counts):
        yield variant, scale.as_diploid(variant, dosages) if from_ds else dosages
    scale.check()


def _parse_file(path: Path, counts: Counter[str]) -> Iterator[_Parsed]:
    with _open(path) as reader:
        yield from _parse_sites(path, reader, counts, n_before=0)


def _parse_in_pieces(path: Path, counts: Counter[str]) -> Iterator[_Parsed]:
    """htslib parses on one thread, but without the GIL: so each thread gets a VCF of its own."""
    threads = thread_count()
    with ordered_map(threads) as run:
        started = (run(partial(_parse_piece, path), [piece]) for piece in _pieces(path))
        ahead = deque(islice(started, threads))
        while ahead:
            ahead.extend(islice(started, 1))
            ((parsed, piece_counts),) = ahead.popleft()
            counts.update(piece_counts)
            yield from parsed


def _pieces(path: Path) -> Iterator[_Piece]:
    """Cut a VCF between lines into small ones."""
    with open_binary(path) as stream:
        lines = []
        for line in stream:
            lines.append(line)
            if line.startswith(b"#CHROM"):
                break
        header, n_before = b"".join(lines), 0
        while sites := stream.read(max(PIECE_BYTES, HEADERS_PER_PIECE * len(header))):
            yield _Piece([header, sites, stream.readline()], n_before)
            n_before += 1 + int(np.count_nonzero(np.frombuffer(sites, np.uint8) == ord("\n")))


def _parse_piece(path: Path, piece: _Piece) -> tuple[list[_Parsed], Counter[str]]:
    counts: Counter[str] = Counter()
    with tempfile.NamedTemporaryFile(prefix="genesieve-") as file:
        file.writelines(piece.text)
        file.flush()
        with cyvcf2.VCF(file.name) as reader:
            return list(_parse_sites(path, reader, counts, n_before=piece.n_before)), counts


def _parse_sites(
    path: Path, reader: cyvcf2.VCF, counts: Counter[str], *, n_before: int
) -> Iterator[_Parsed]:
    for site in _sites(path, reader, n_before):
        # Minimac marks the sites that were assayed "PASS;GENOTYPED".
        if "PASS" not in (site.FILTER or "PASS").split(";"):
            counts["sites_failing_vcf_filter"] += 1
            continue
        alts, from_ds = site.ALT or ["."], "GT" not in site.FORMAT
        counts["multiallelic_sites_split"] += len(alts) > 1
        try:
            dosages = _dosages(site, len(alts)) if from_ds else _calls(site, len(alts), counts)
        except ValueError as error:
            raise InputError(f"{path}, {site.CHROM}:{site.POS}: {error}") from None
        for alt, row in zip(alts, dosages, strict=True):
            variant = Variant(site.CHROM, site.ID or ".", site.POS, site.REF, alt, len(alts) > 1)
            yield variant, row, from_ds


def _calls(site: cyvcf2.Variant, n_alts: int, counts: Counter[str]) -> NDArray[np.float32]:
    """(ALT alleles, samples) dosages from GT."""
    codes = site.format("GT", int)  # five times as fast as `gt_types`
    dosages = np.empty((n_alts, len(codes)), np.float32)
    if _count_alleles(codes.ravel(), dosages) > n_alts:
        raise ValueError("a GT names an allele that ALT does not list")
    if codes.shape[1] > 2:
        polyploid = codes[:, 2] != NO_COPY
        counts["polyploid_calls_set_missing"] += int(polyploid.sum())
        dosages[:, polyploid] = NO_CALL
    return dosages


@kernel
def _count_alleles(codes: NDArray[np.int32], dosages: NDArray[np.float32]) -> int:
    """Fill in `dosages` from each sample's first two copies, and return the highest allele.

    `codes` has the samples' copies in a row, as in BCF: 2 (allele + 1) + phased, or 0 for ".".
    """
    n_alts, n_samples = dosages.shape
    ploidy = len(codes) // n_samples
    highest = 0
    for alt in range(1, n_alts + 1):
        for i in range(n_samples):
            first, second = codes[i * ploidy], codes[i * ploidy + min(ploidy - 1, 1)]
            second = first if second == NO_COPY else second
            one, other = (first >> 1) - 1, (second >> 1) - 1
            copies = (one == alt) + (other == alt)
            dosages[alt - 1, i] = NO_CALL if min(one, other) < 0 else copies
            highest = max(highest, one, other)
    return highest


def _dosages(site: cyvcf2.Variant, n_alts: int) -> NDArray[np.float32]:
    """(ALT alleles, samples) dosages from DS."""
    if "DS" not in site.FORMAT:
        raise ValueError("the site has neither GT nor DS")
    dosages = site.format("DS")
    if not np.issubdtype(dosages.dtype, np.number):
        raise ValueError("the header does not declare DS as a FORMAT of Type=Float")
    if dosages.shape[1] != n_alts:
        if np.isnan(dosages).all():  # a lone "." stands for any number of values
            return np.full((n_alts, len(dosages)), NO_CALL, np.float32)
        raise ValueError(f"DS has {dosages.shape[1]} values a sample for {n_alts} ALT alleles")
    return dosages.T.astype(np.float32, copy=False)


def _open(path: Path) -> cyvcf2.VCF:
    name = str(existing(path).resolve())  # htslib would take a name like "s3:x.vcf" for a URL
    _check_complete(path)
    try:
        return cyvcf2.VCF(name)
    except Exception as error:  # cyvcf2 raises no narrower type
        raise InputError(
            f"{path}: the VCF header cannot be read. Either this is not a VCF, or two samples "
            "have the same name."
        ) from error


def _is_bgzf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16)[10:] == BGZF_END[10:16]


def _check_complete(path: Path) -> None:
    """A file that lacks its last block reads as if the sites ended there."""
    if _is_bgzf(path):
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - len(BGZF_END), 0))
            if file.read() != BGZF_END:
                raise InputError(f"{path}: truncated; the end of its compressed data is missing")


def _sites(path: Path, reader: cyvcf2.VCF, n_read: int) -> Iterator[cyvcf2.Variant]:
    try:
        for site in reader:
            n_read += 1
            if site.CHROM:  # htslib makes a site of a blank line
                yield site
    except Exception as error:
        raise InputError(f"{path}, site {n_read + 1}: truncated or malformed") from error
