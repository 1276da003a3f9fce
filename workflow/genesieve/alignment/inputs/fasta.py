"""A species' proteins, from a FASTA file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice
from os import PathLike

from genesieve.alignment.settings import MAX_PROTEINS
from genesieve.errors import InputError
from genesieve.networks.identifiers import plainest
from genesieve.tables import open_text

MAX_RESIDUES = 100_000  # titin has 36,000

_GENE = re.compile(r"(?:\s(?:gene[:=]|locus=)|\[(?:GeneID|locus_tag)=)([^\s\];]+)")
_SYMBOL = re.compile(r"(?:\s(?:GN=|gene_symbol:)|\[gene=)([^\s\]]+)")
_REFSEQ_ISOFORM = re.compile(r"\S+ (.+) isoform \S+(?: precursor| preproprotein)? \[.*")
_NOT_A_RESIDUE = re.compile(r"[^A-Z]")
_STOPS_AND_GAPS = str.maketrans("", "", "*.-")
_RECORDS_TO_SEE_DNA = 100


@dataclass(frozen=True)
class Record:
    """One sequence. Isoforms have the same `gene`; `symbol` is empty if the header has none."""

    name: str
    gene: str
    symbol: str
    residues: str


def read_fasta(path: str | PathLike[str]) -> list[Record]:
    """Return the records, with the genes that UniProt's, Ensembl's or NCBI's headers name."""
    records = list(islice(_records(path), MAX_PROTEINS + 1))
    if len(records) > MAX_PROTEINS:
        raise InputError(f"{path}: has more sequences than the limit of {MAX_PROTEINS:,}")
    sample = "".join(record.residues for record in records[:_RECORDS_TO_SEE_DNA])
    if not sample:
        raise InputError(f"{path}: not a FASTA file, with a >name line above each sequence")
    if set(sample) <= set("ACGTUNRYKMSW") and sum(map(sample.count, "ACGTU")) > 0.9 * len(sample):
        raise InputError(f"{path}: holds DNA or RNA; give the proteins' sequences")
    residues_of: dict[str, str] = {}
    for record in records:
        if residues_of.setdefault(record.name, record.residues) != record.residues:
            raise InputError(
                f"{path}: two sequences are named {record.name!r}; a name ends at the first space"
            )
    return records


def longest_isoforms(records: list[Record]) -> list[Record]:
    """Return one record of each gene, in an order that owes nothing to the file's."""
    shortest_first = sorted(records, key=lambda x: (len(x.residues), x.residues, x.name))
    return list({record.gene: record for record in shortest_first if record.residues}.values())


def _records(path: str | PathLike[str]) -> Iterator[Record]:
    from Bio.SeqIO.FastaIO import SimpleFastaParser  # slow to import, and only for some studies

    with open_text(path) as text:
        for header, sequence in SimpleFastaParser(dropwhile(lambda x: x[0] != ">", text)):
            if not header.strip():
                raise InputError(f"{path}: a sequence has no name after its >")
            name = header.split()[0]
            residues = "".join(sequence.split()).upper().translate(_STOPS_AND_GAPS)
            if stray := _NOT_A_RESIDUE.search(residues):
                raise InputError(f"{path}: {stray[0]!r} in {name} is no amino acid")
            if len(residues) > MAX_RESIDUES:
                raise InputError(
                    f"{path}: {name} has {len(residues):,} residues; the limit is {MAX_RESIDUES:,}"
                )
            symbol = _SYMBOL.search(header)
            gene = _GENE.search(header) or symbol or _REFSEQ_ISOFORM.fullmatch(header)
            yield Record(
                name, gene[1] if gene else plainest(name), symbol[1] if symbol else "", residues
            )
