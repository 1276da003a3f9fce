"""VCF files, plain or compressed, read in pieces of whole lines."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from genesieve.errors import InputError
from genesieve.gwas.genotypes.formats import vcf_cells as cells
from genesieve.gwas.genotypes.formats.imputed import DosageScale, Fields
from genesieve.gwas.genotypes.formats.records import VARIANT_SCHEMA, Block, existing, sample_table
from genesieve.tables import open_binary, open_text
from genesieve.threads import thread_count

BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
PIECE_BYTES, MAX_LINE_BYTES = 2**22, 2**30
MAX_ALLELES_TIMES_SAMPLES = 2**29  # in one piece
HEADER = "#CHROM"
_FIXED = ["chrom", "pos", "snp", "ref", "alt", "qual", "filter", "info", "format"]
_FAULTS = {
    cells.UNLISTED_ALLELE: "a GT names an allele that ALT does not list",
    cells.WRONG_DS_COUNT: "DS needs one value a sample for each ALT allele",
}


def read_samples(path: Path) -> pd.DataFrame:
    """Return the samples of the header line."""
    check_complete(existing(path))
    with open_text(path) as text:
        line = next((line for line in text if line.strip() and not line.startswith("##")), "")
    names = line.rstrip().split("\t")
    if names[0] != HEADER:
        raise InputError(f"{path}: not a VCF, whose header ends with {HEADER} and a tab")
    if len(names) <= cells.N_FIXED:
        raise InputError(f"{path}: lists sites only, and no samples")
    samples = pd.Series(names[cells.N_FIXED :])
    if len(repeated := samples[samples.duplicated()]):
        raise InputError(f"{path}: two samples have the same name, {repeated.iloc[0]!r}")
    return sample_table(pd.DataFrame({"iid": samples}))


def read_blocks(path: Path, n_samples: int, counts: Counter[str]) -> Iterator[Block]:
    """Yield the dosages of each ALT allele: a sample's DS if it has one, and else its GT."""
    reader = _Reader(path, n_samples, counts)
    with open_binary(path) as stream:
        if not any(HEADER.encode() in line[:10] for line in stream):
            raise InputError(f"{path}: a VCF must be UTF-8, with a line feed after each line")
        for piece in _pieces(stream):
            yield from reader.read(np.frombuffer(piece, np.uint8))
    reader.scale.check()


def check_complete(path: Path) -> None:
    """Refuse a BGZF file that lacks its last block: it reads as if the sites ended there."""
    with path.open("rb") as file:
        if file.read(16)[10:] == BGZF_END[10:16]:
            file.seek(max(path.stat().st_size - len(BGZF_END), 0))
            if file.read() != BGZF_END:
                raise InputError(f"{path}: truncated; the end of its compressed data is missing")


def _pieces(stream: IO[bytes]) -> Iterator[bytearray]:
    """Whole lines. A second thread unpacks the next piece meanwhile."""

    def read() -> bytearray:
        piece = bytearray(PIECE_BYTES)
        del piece[stream.readinto(piece) :]  # type: ignore[attr-defined]
        if piece:
            piece += stream.readline(MAX_LINE_BYTES) + b"\n"
        return piece

    if thread_count() == 1:
        yield from iter(read, b"")
        return
    with ThreadPoolExecutor(1) as helper:
        ahead = helper.submit(read)
        while piece := ahead.result():
            ahead = helper.submit(read)
            yield piece


class _Reader:
    """Turns one file's pieces into blocks."""

    def __init__(self, path: Path, n_samples: int, counts: Counter[str]) -> None:
        self._path, self._n_samples, self._counts = path, n_samples, counts
        self._n_before = 0  # sites
        self.scale = DosageScale(path)

    def read(self, text: NDArray[np.uint8]) -> Iterator[Block]:
        ends = np.flatnonzero(text == cells.NEWLINE)
        starts = np.append(0, ends[:-1] + 1)
        while (padded := (ends > starts) & np.isin(text[ends - 1], list(b"\r "))).any():
            ends -= padded
        starts, ends = starts[ends > starts], ends[ends > starts]
        if not len(starts):
            return
        fixed = self._fixed_columns(text, starts, ends)
        # Minimac marks the sites that were assayed "PASS;GENOTYPED".
        passes = pc.match_substring_regex(fixed["filter"], r"^\.?$|(^|;)PASS(;|$)")
        kept = np.flatnonzero(passes)
        self._counts["sites_failing_vcf_filter"] += len(starts) - len(kept)
        if len(kept):
            yield self._block(text, fixed.take(kept), starts[kept], ends[kept], numbers=kept)
        self._n_before += len(starts)

    def _fixed_columns(
        self, text: NDArray[np.uint8], starts: NDArray[np.intp], ends: NDArray[np.intp]
    ) -> pa.Table:
        content = pa.allocate_buffer(len(text))
        size = cells.copy_fixed_columns(text, starts, ends, np.frombuffer(content, np.uint8))
        if size < 0:
            self._refuse_line(-1 - size)
        types = dict.fromkeys(_FIXED, pa.string()) | {"pos": pa.int64()}
        del types["qual"], types["info"]
        try:
            return pyarrow.csv.read_csv(
                content[:size],
                pyarrow.csv.ReadOptions(column_names=_FIXED, use_threads=False, block_size=size),
                pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False),
                pyarrow.csv.ConvertOptions(
                    column_types=types, include_columns=list(types), null_values=[]
                ),
            )
        except pa.ArrowInvalid as error:
            place = f"{self._path}, after site {self._n_before}"
            raise InputError(f"{place}: truncated or malformed ({error})") from None

    def _block(
        self,
        text: NDArray[np.uint8],
        fixed: pa.Table,
        starts: NDArray[np.intp],
        ends: NDArray[np.intp],
        *,
        numbers: NDArray[np.intp],
    ) -> Block:
        alts = pc.split_pattern(fixed["alt"], ",")
        n_alts = pc.list_value_length(alts).to_numpy()
        site = np.repeat(np.arange(len(fixed)), n_alts)
        gt, ds = (_place_in_format(fixed["format"], key) for key in ("GT", "DS"))
        for empty in np.flatnonzero((gt == cells.ABSENT) & (ds == cells.ABSENT)).tolist():
            self._refuse_site(fixed, empty, "the site has neither GT nor DS")
        if len(site) * self._n_samples > MAX_ALLELES_TIMES_SAMPLES:
            self._refuse_line(numbers[(ends - starts).argmin()])

        calls = np.empty((len(site), self._n_samples), np.int8)
        layout = np.column_stack([starts, ends, n_alts, gt, ds])
        # Polyploid calls need room for fractions too, but show only once they are read.
        for has_fractions in ((ds != cells.ABSENT).any(), True):
            shape = (len(site), self._n_samples * has_fractions)
            fields = Fields(calls, np.zeros(shape, bool), np.full(shape, np.nan, np.float32))
            fault, faulty, n_polyploid = cells.read_cells(text, layout, *fields)
            if has_fractions or not n_polyploid:
                break
        if fault == cells.MALFORMED:
            self._refuse_line(numbers[faulty])
        if fault != cells.FINE:
            self._refuse_site(fixed, faulty, _FAULTS[fault])
        self._counts["multiallelic_sites_split"] += int((n_alts > 1).sum())
        self._counts["polyploid_calls_read_as_dosages"] += n_polyploid

        columns = fixed.select(["chrom", "snp", "pos", "ref"]).take(site).columns
        variants = pa.table(
            [*columns, pc.list_flatten(alts), n_alts[site] > 1], schema=VARIANT_SCHEMA
        )
        if not has_fractions:
            return Block(variants, calls)
        places = variants["chrom"].to_pylist(), variants["pos"].to_pylist()
        return Block(variants, self.scale.combine(fields, *places, gt[site] != cells.ABSENT))

    def _refuse_line(self, number: int) -> NoReturn:
        raise InputError(
            f"{self._path}, site {self._n_before + number + 1}: truncated or malformed; it should "
            f"hold a call or a dosage for each of {self._n_samples:,} samples, between tabs"
        )

    def _refuse_site(self, fixed: pa.Table, site: int, cause: str) -> NoReturn:
        raise InputError(f"{self._path}, {fixed['chrom'][site]}:{fixed['pos'][site]}: {cause}")


def _place_in_format(formats: pa.ChunkedArray, key: str) -> NDArray[np.intp]:
    distinct = formats.combine_chunks().dictionary_encode()
    keys = [text.split(":") for text in distinct.dictionary.to_pylist()]
    places = np.array([own.index(key) if key in own else cells.ABSENT for own in keys])
    return places[distinct.indices.to_numpy()]
