"""A folder of Salmon's or kallisto's results, summed to genes."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.expression.inputs.ids import SYMBOL_COLUMNS
from genesieve.expression.inputs.source import Source, check_size
from genesieve.tables import read_table

_FILES = ("quant.sf", "quant.sf.gz", "abundance.tsv", "abundance.tsv.gz")
_TRANSCRIPT_COLUMNS = (
    *("transcript", "transcript id", "txname", "tx", "tx id", "target id"),
    *("ensembl transcript id", "transcript stable id", "transcript stable id version"),
)
_GENE_COLUMNS = ("gene id", "geneid", "gene", "ensembl gene id", "gene stable id")
_VERSION = re.compile(r"\.\d+$")
_MOST_READS_LOST = 0.25
NO_GENE = "__no_feature"  # one of HTSeq's totals, so it is listed among the dropped rows


def open_quantifications(folder: str, transcripts: str | None) -> Source:
    """Return the samples below `folder`, each a folder with a quant.sf or an abundance.tsv.

    Their values are tximport's `lengthScaledTPM` (Soneson, Love and Robinson 2015): counts in which
    a switch to a longer transcript does not look like more expression.
    """
    found = {path.parent.name: path for name in _FILES for path in Path(folder).glob(f"*/{name}")}
    if not found:
        raise InputError(f"{folder}: none of its folders holds a quant.sf or an abundance.tsv")
    names = sorted(found)

    def load(columns: list[int]) -> tuple[pd.DataFrame, np.ndarray]:
        files = [found[names[column]] for column in columns]
        ids = _read_sample(files[0])[0]
        check_size(folder, len(ids), 1)
        mapped = _genes_of(ids, transcripts, folder)
        codes = pd.factorize(mapped["gene"])[0]
        check_size(folder, codes.max() + 1, len(files))
        counts, rates = np.empty((2, codes.max() + 1, len(files)))
        for sample, file in enumerate(files):
            own_ids, reads, lengths = _read_sample(file)
            order = _order_of(ids, own_ids, file, files[0])
            counts[:, sample] = np.bincount(codes, reads[order])
            rates[:, sample] = np.bincount(codes, (reads / np.maximum(lengths, 1))[order])
        genes = mapped.drop_duplicates("gene").reset_index(drop=True)
        lost = counts[genes["gene"] == NO_GENE].sum() / max(counts.sum(), 1)
        if lost > _MOST_READS_LOST:
            raise InputError(
                f"{transcripts}: it lacks the transcripts of {lost:.0%} of the reads, such as "
                f"{ids[mapped['gene'] == NO_GENE].iloc[0]!r}; is it of the same annotation?"
            )
        return genes, _length_scaled(counts, rates)

    return Source(folder, names, load, holds_counts=True)


def _read_sample(path: Path) -> tuple[pd.Series, np.ndarray, np.ndarray]:
    table = read_table(path)
    columns = [table.position("NumReads", "est_counts")]
    columns.append(table.position("EffectiveLength", "eff_length"))
    reads, lengths = table.matrix(columns).T
    if (faulty := ~(reads >= 0) | np.isnan(lengths)).any():
        raise InputError(f"{table.place(int(faulty.argmax()))}: no count, or no length")
    return table.text("Name", "target_id"), reads, lengths


def _order_of(ids: pd.Series, own: pd.Series, file: Path, first: Path) -> np.ndarray | slice:
    if own.equals(ids):
        return slice(None)
    if len(own) != len(ids) or not own.is_unique or not own.isin(ids).all():
        raise InputError(f"{file}: its transcripts are not those of {first}; use one index for all")
    return pd.Index(own).get_indexer(ids)


def _genes_of(ids: pd.Series, path: str | None, folder: str) -> pd.DataFrame:
    """Return each transcript's gene and any symbol. GENCODE's long names hold both themselves."""
    parts = ids.str.split("|")
    if path is None:
        if (parts.str.len() < 6).any():
            raise InputError(f"{folder}: name a table of transcripts and genes in `transcripts`")
        return pd.DataFrame({"gene": parts.str[1], "symbol": parts.str[5]})
    names = parts.str[0]
    bare = names.str.replace(_VERSION, "", regex=True)
    known = set(bare)
    table = read_table(
        path, header=lambda cells: not any(re.search(r"\d{3}", c) or c in known for c in cells)
    ).without_row_numbers()
    if len(table.names) < 2:
        raise InputError(f"{path}: it needs a column of transcripts and one of genes")
    own = table.position(*_TRANSCRIPT_COLUMNS, 0)
    gene = table.position(*_GENE_COLUMNS, int(own == 0))
    rows = pd.DataFrame({"gene": table.text(gene).replace(["", "NA"], NO_GENE)})
    if (symbol := table.find(*SYMBOL_COLUMNS, *[2] * (not table.has_header))) not in (None, gene):
        rows["symbol"] = table.text(symbol)
    keys = table.text(own)
    exact, unversioned = (
        rows.set_axis(spelt)[~spelt.duplicated().to_numpy()].reindex(wanted).reset_index(drop=True)
        for spelt, wanted in ((keys, names), (keys.str.replace(_VERSION, "", regex=True), bare))
    )
    return exact.fillna(unversioned).fillna({"gene": NO_GENE, "symbol": ""})


def _length_scaled(counts: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Return the rates times each gene's mean length, scaled to each sample's reads."""
    is_seen = rates > 0
    lengths = np.divide(counts, rates, out=np.zeros_like(rates), where=is_seen)
    scaled = rates * (lengths.sum(axis=1) / np.maximum(is_seen.sum(axis=1), 1))[:, None]
    return scaled * counts.sum(axis=0) / np.maximum(scaled.sum(axis=0), 1e-300)
