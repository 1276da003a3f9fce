"""Name the genes at a study's SNPs."""

import numpy as np
import pandas as pd

from genesieve.errors import InputError
from genesieve.genes.positions import GenePositions, read_gene_positions
from genesieve.gwas.genotypes.chromosomes import map_names

GENE_COLUMNS = ["gene", "gene_id", "gene_distance"]


class Annotation:
    """The genes of a GTF or GFF3 file, or none, for SNPs whose chromosomes have these `labels`."""

    def __init__(self, path: str | None, labels: pd.Series, *, autosomes: int | None) -> None:
        self._genes: GenePositions | None = None
        self._names: dict[str, str] = {}
        if path is None:
            return
        genes = read_gene_positions(path).genes
        labels = labels.drop_duplicates()
        self._names = dict(zip(labels, map_names(labels, autosomes=autosomes), strict=True))
        theirs = map_names(genes["chromosome"], autosomes=autosomes)
        if not theirs.isin(self._names.values()).any():
            raise InputError(
                f"{path}: no chromosome in common with the genotypes. They are named like "
                f"{genes['chromosome'].iloc[0]!r} here, and like {labels.iloc[0]!r} there."
            )
        self._genes = GenePositions(genes.assign(chromosome=theirs))

    def nearest(self, snps: pd.DataFrame) -> pd.DataFrame:
        """Return the `gene` (its symbol, or else its id), `gene_id` and `gene_distance` of SNPs."""
        if self._genes is None or snps.empty:
            return pd.DataFrame({"gene": "", "gene_id": "", "gene_distance": np.nan}, snps.index)
        placed = snps["chrom"].map(self._names).where(snps["pos"] > 0, "unplaced")
        found = self._genes.nearest(placed, snps["pos"]).set_axis(snps.index)
        named = _label(found), found["gene"], found["distance"]
        return pd.concat(named, axis=1, keys=GENE_COLUMNS)

    def in_regions(self, regions: pd.DataFrame) -> pd.DataFrame:
        """Return `trait set gene start end` for the genes within each region's SNPs."""
        columns, found = ["trait", "set", "gene", "start", "end"], []
        for (trait, number), snps in regions[regions["pos"] > 0].groupby(["trait", "set"]):
            if self._genes is not None:
                chromosome, positions = self._names[snps["chrom"].iloc[0]], snps["pos"]
                genes = self._genes.within(chromosome, positions.min(), positions.max())
                found.append(genes.assign(trait=trait, set=number, gene=_label(genes))[columns])
        return pd.concat(found) if found else pd.DataFrame(columns=columns)

    def evidence(self, tested: pd.DataFrame, credible_sets: pd.DataFrame) -> pd.DataFrame:
        """Return a row for each gene that is nearest to a tested SNP, the supported ones first.

        A gene is supported if a credible set names it; its `pip` sums the set's SNPs at that gene.
        """
        genes = self.nearest(tested)
        genes = genes[genes["gene_id"] != ""].drop_duplicates("gene_id")
        by_set = credible_sets.groupby(["gene_id", "trait", "set"], as_index=False, sort=False)
        best = by_set.agg(snp=("snp", "first"), pip=("pip", "sum")).sort_values("pip")
        table = genes.merge(best.drop_duplicates("gene_id", keep="last"), "left", "gene_id")
        table = table.assign(
            symbol=table["gene"].where(table["gene"] != table["gene_id"], ""),
            gene=table["gene_id"],
            supported=table["pip"].notna(),
        )
        ordered = table.sort_values("pip", ascending=False, kind="stable")
        return ordered[["gene", "symbol", "supported", "trait", "snp", "pip"]]


def _label(genes: pd.DataFrame) -> pd.Series:
    return genes["symbol"].where(genes["symbol"] != "", genes["gene"])
