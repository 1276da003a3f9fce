"""Read one protein sequence for each gene from FASTA."""

import os
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import dropwhile, islice
from pathlib import Path

from Bio.SeqIO.FastaIO import SimpleFastaParser

from genesieve.errors import InputError
from genesieve.genes.names import human_genes
from genesieve.tables import open_text
from genesieve.tables.files import FilePath

Proteins = Mapping[str, str]

MAX_SEQUENCES = 1_000_000

# UniProt's, Ensembl's and NCBI's ways of giving the gene
_GENE_FIELD = re.compile(r"(?:\bGN=|\bgene_symbol:|\[gene=)([^\s\]]+)")
_OTHER_SPECIES = re.compile(r"\bOX=(?!9606\b)|ENS[A-Z]{3}P[0-9]")
_CANONICAL = re.compile(r"sp\|\w+\|")


def read_proteins(path: FilePath) -> dict[str, str]:
    """Return a sequence for each human gene, by symbol: Swiss-Prot's own, or else the longest.

    A header names its gene as UniProt, Ensembl or GENCODE do, or starts with a symbol or an id.
    """
    return _read(os.fspath(path), Path(path).exists() and Path(path).stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _read(path: str, _modified: int) -> dict[str, str]:
    with open_text(path) as file:
        lines = dropwhile(lambda line: not line.startswith(">"), file)
        records = list(islice(SimpleFastaParser(lines), MAX_SEQUENCES + 1))
    if len(records) > MAX_SEQUENCES:
        raise InputError(f"{path}: more sequences than the limit of {MAX_SEQUENCES:,}")
    if records and all(set(sequence.upper()) <= set("ACGTUN") for _, sequence in records[:100]):
        raise InputError(f"{path}: holds DNA or RNA; `proteins` needs protein sequences")
    records = [record for record in records if not _OTHER_SPECIES.search(record[0])]
    records.sort(key=lambda record: (bool(_CANONICAL.match(record[0])), len(record[1])))
    symbols = human_genes().symbols(_gene_of(title) for title, _ in records)
    pairs = zip(symbols, records, strict=True)
    proteins = {symbol: sequence.upper() for symbol, (_, sequence) in pairs if symbol}
    if not proteins:
        raise InputError(
            f"{path}: no FASTA header names a human gene; use UniProt's or Ensembl's file, or "
            "start each header with the gene's symbol"
        )
    return proteins


def _gene_of(title: str) -> str:
    field = _GENE_FIELD.search(title)
    return field[1] if field else title.strip().partition(" ")[0]
