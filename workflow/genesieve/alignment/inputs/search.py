"""Search one species' proteins against another's."""

import subprocess
import tempfile
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from genesieve.alignment.inputs.fasta import longest_isoforms, read_fasta
from genesieve.alignment.settings import Search, require_program
from genesieve.progress import tracked
from genesieve.threads import thread_count

COLUMNS = ["query", "subject", "evalue", "bitscore"]
# DIAMOND takes a limit of 0 for none.
SMALLEST_EVALUE = 1e-300


def search_sequences(
    first: str | PathLike[str], second: str | PathLike[str], settings: Search
) -> pd.DataFrame:
    """Return the `COLUMNS` of all hits between two FASTA files, the first file's protein first.

    Only the longest isoform of a gene is searched, and only in one direction.
    """
    require_program(settings.search)
    proteomes = [longest_isoforms(read_fasta(path)) for path in (first, second)]
    sequences = [[record.residues for record in proteome] for proteome in proteomes]
    # E-values depend on the direction, so the data choose it and not the order of the species.
    is_reversed = (len(sequences[0]), sequences[0]) > (len(sequences[1]), sequences[1])
    queries, targets = sequences[::-1] if is_reversed else sequences
    search = _diamond if settings.search == "diamond" else _phmmer
    hits = search(queries, targets, max(settings.max_evalue, SMALLEST_EVALUE))
    if is_reversed:
        hits = hits.assign(query=hits["subject"], subject=hits["query"])
    for column, proteome in zip(COLUMNS, proteomes, strict=False):
        names = np.array([record.name for record in proteome], object)
        hits[column] = names[hits[column].to_numpy(int)]
    return hits.sort_values(COLUMNS, ignore_index=True)


def _diamond(queries: list[str], targets: list[str], max_evalue: float) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as scratch:
        for name, sequences in {"queries.fa": queries, "targets.fa": targets}.items():
            records = (f">{number}\n{residues}\n" for number, residues in enumerate(sequences))
            Path(scratch, name).write_text("".join(records))
        command = (
            "diamond blastp --very-sensitive --query queries.fa --db targets.fa --out hits.tsv "
            f"--evalue {max_evalue} --max-target-seqs 0 --threads {thread_count()} --quiet "
            "--outfmt 6 qseqid sseqid evalue bitscore"
        )
        subprocess.run(command.split(), cwd=scratch, check=True)
        return pd.read_csv(Path(scratch, "hits.tsv"), sep="\t", names=COLUMNS)


def _phmmer(queries: list[str], targets: list[str], max_evalue: float) -> pd.DataFrame:
    from pyhmmer import easel, hmmer  # slow to import, and seldom needed

    amino: easel.Alphabet = easel.Alphabet.amino()
    asked, searched = (
        [
            easel.TextSequence(name=str(number).encode(), sequence=residues).digitize(amino)
            for number, residues in enumerate(sequences)
        ]
        for sequences in (queries, targets)
    )
    results = hmmer.phmmer(asked, searched, cpus=thread_count(), E=max_evalue)
    rows = [
        (query, int(hit.name), hit.evalue, round(hit.score, 1))
        for query, hits in enumerate(tracked(results, "proteins searched", len(asked)))
        for hit in hits.reported
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
