"""Tell which of an alignment's species a study is of, and carry its genes to another."""

from dataclasses import dataclass

import pandas as pd

from genesieve.errors import InputError


@dataclass(frozen=True)
class Bridge:
    """An alignment study's `proteins` (species, gene, name) and likely pairs of `orthologs`."""

    study: str
    proteins: pd.DataFrame
    orthologs: pd.DataFrame

    def checked_species(self, species: str) -> str:
        """Return a species that a setting names, if the alignment has it."""
        known = list(self.proteins["species"].unique())
        if species not in known:
            raise InputError(f"{self.study} has no species {species!r}, only {', '.join(known)}")
        return species

    def species_of(self, study: str, names: pd.Series) -> str:
        """Return the species that has at least twice as many of these gene names as any other."""
        known = self.proteins[self.proteins["name"].isin(names)]
        counts = known.groupby("species")["name"].nunique().sort_values(ascending=False)
        if counts.empty:
            raise InputError(
                f"{study} names genes like {_example(names)}, and {self.study} like "
                f"{_example(self.proteins['name'])}: none is in both. Give the alignment "
                f"`aliases`, or name the species, as in species: {{{study}: NAME}}"
            )
        if len(counts) > 1 and counts.iloc[0] < 2 * counts.iloc[1]:
            raise InputError(
                f"the genes of {study} fit both {counts.index[0]} and {counts.index[1]}; "
                f"say which, as in species: {{{study}: {counts.index[0]}}}"
            )
        return str(counts.index[0])

    def carry(self, genes: pd.DataFrame, source: str, target: str) -> pd.DataFrame:
        """Return a row for each ortholog of each gene, under its `name` in the `target` species.

        A gene without an ortholog keeps one row, with no name.
        """
        sides = ["species_a", "protein_a", "species_b", "protein_b"]
        swapped = self.orthologs[sides[2:] + sides[:2]].set_axis(sides, axis=1)
        pairs = pd.concat([self.orthologs[sides], swapped], ignore_index=True)
        pairs = pairs[(pairs["species_a"] == source) & (pairs["species_b"] == target)]
        links = pd.DataFrame(
            {
                "name": pairs["protein_a"].map(self._names(source)),
                "ortholog": pairs["protein_b"].map(self._names(target)),
            }
        )
        carried = genes.merge(links.dropna().drop_duplicates(), how="left", on="name")
        return carried.assign(name=carried["ortholog"].fillna("")).drop(columns="ortholog")

    def _names(self, species: str) -> pd.Series:
        own = self.proteins[self.proteins["species"] == species]
        return own.drop_duplicates("gene").set_index("gene")["name"]


def proteins_of(orthologs: pd.DataFrame) -> pd.DataFrame:
    """Return the `species`, `gene` and `symbol` of each protein in a table of pairs."""
    sides = [
        orthologs[[f"species_{side}", f"protein_{side}", f"symbol_{side}"]].set_axis(
            ["species", "gene", "symbol"], axis=1
        )
        for side in "ab"
    ]
    return pd.concat(sides).drop_duplicates(ignore_index=True)


def _example(names: pd.Series) -> str:
    return ", ".join(map(repr, names.head(2)))
