"""Simulated interaction networks that descend from one ancestor, with known protein families.

Each species loses some families and duplicates others, and keeps a share of the ancestral
interactions. Families of one superfamily hit each other too, so sequence alone is ambiguous.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from genesieve.alignment.clusters import membership
from genesieve.alignment.settings import MAX_HITS, MAX_PROTEINS, simulated_files, simulated_species
from genesieve.errors import InputError
from genesieve.genes.simulated import name_genes
from genesieve.results import write_table

DUPLICATED = 0.2  # of a species' proteins
SPURIOUS = 0.2  # of its interactions
ANNOTATED = 0.6  # of its proteins
MODULE_FAMILIES = 12
PLANTED_COMPLEX = 6  # families, at least
WITHIN_MODULE = 0.5  # of the ancestral interactions
DISTANT_HIT = 0.6  # the chance of a hit between families of a superfamily


@dataclass(frozen=True)
class Simulation:
    """Each species' `networks`, `truth` and `annotations`, and all `similarity` as E-values."""

    networks: dict[str, pd.DataFrame]
    similarity: pd.DataFrame
    truth: dict[str, pd.DataFrame]
    annotations: dict[str, pd.DataFrame]

    def write(self, folder: str | Path) -> None:
        """Save as the files of an ordinary study."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        files = simulated_files(len(self.networks), str(folder))
        write_table(self.similarity, files["similarity"][0], digits=3)
        for species, edges in self.networks.items():
            write_table(edges, files["networks"][species])
            write_table(self.truth[species], files["truth"][species])
            rows = "".join(
                f"simulated\t{protein}\t{protein}\t\t{term}\tsimulated\tEXP\t\t{aspect}\t\t\tprotein\t\t\t\n"
                for protein, aspect, term in self.annotations[species].itertuples(index=False)
            )
            Path(files["annotations"][species]).write_text("!gaf-version: 2.1\n" + rows)


def simulate_networks(
    *,
    proteins: Sequence[int],
    degree: float = 8,
    superfamily_size: float = 5,
    conservation: float = 0.5,
    planted: Sequence[str] = (),
    seed: int,
) -> Simulation:
    """Return one simulated network for each number in `proteins`.

    Parameters
    ----------
    degree
        About the mean number of interactions of a protein in the largest network.
    superfamily_size
        The mean number of families that resemble each other in sequence.
    conservation
        The chance that a species keeps an ancestral interaction.
    planted
        Names for the first species' proteins in complexes that are added to every network. Its
        other proteins are then named as genes too.
    """
    count = max(proteins)
    expected_hits = superfamily_size * sum(a * b for a, b in combinations(proteins, 2)) / count
    if sum(proteins) > MAX_PROTEINS or expected_hits > MAX_HITS:
        raise InputError(
            f"simulate: {sum(proteins):,} proteins with about {expected_hits:,.0f} hits; "
            f"the limits are {MAX_PROTEINS:,} and {MAX_HITS:,}"
        )
    generator = np.random.default_rng(seed)
    module = np.arange(count) // MODULE_FAMILIES
    superfamily = generator.choice(count, count, p=_sizes(generator, count, superfamily_size))
    ancestor = _ancestral_network(
        generator, count, int(count * degree / 2 / conservation * (1 - SPURIOUS))
    )

    families, names, networks, truth, annotations = {}, {}, {}, {}, {}
    for species, size in zip(simulated_species(len(proteins)), proteins, strict=True):
        kept = generator.choice(count, size - int(DUPLICATED * size), replace=False)
        family = generator.permutation(np.append(kept, generator.choice(kept, size - len(kept))))
        name = np.array([f"{species}_p{number + 1}" for number in range(size)], dtype=object)
        edges = _descend(generator, ancestor, family, conservation)
        families[species], names[species] = family, name
        networks[species] = pd.DataFrame(name[edges], columns=["protein_a", "protein_b"])
        truth[species] = pd.DataFrame({"protein": name, "family": family + 1})
        functions = [
            pd.DataFrame(
                {
                    "protein": name,
                    "aspect": aspect,
                    "term": [f"SIM:{aspect}{x}" for x in term[family]],
                }
            )
            for aspect, term in (("P", module), ("F", superfamily))
        ]
        annotations[species] = pd.concat(
            part[generator.random(size) < ANNOTATED] for part in functions
        )

    strength = generator.lognormal(np.log(60), 0.5, count)
    hits = []
    for a, b in combinations(names, 2):
        first, second, evalue = _hits(generator, families[a], families[b], superfamily, strength)
        hits.append(
            pd.DataFrame({"query": names[a][first], "subject": names[b][second], "evalue": evalue})
        )
    simulation = Simulation(networks, pd.concat(hits, ignore_index=True), truth, annotations)
    return _with_planted(simulation, planted, generator) if planted else simulation


def _with_planted(
    simulation: Simulation, planted: Sequence[str], generator: np.random.Generator
) -> Simulation:
    """Return the simulation with further complexes, whose first species' proteins are `planted`."""
    species = next(iter(simulation.networks))
    own = simulation.truth[species]
    ends = pd.concat(simulation.networks.values()).stack()
    everyone = pd.concat(simulation.truth, names=["species"]).reset_index()
    families = everyone.assign(degree=everyone["protein"].map(ends.value_counts())).groupby(
        "family"
    )
    # The clearest families: in the most species, with the fewest copies and other interactions.
    clarity = families.agg(
        spread=("species", "nunique"), copies=("species", "size"), degree=("degree", "sum")
    )
    ranked = clarity.sort_values(list(clarity), ascending=[False, True, True]).index
    chosen = ranked[ranked.isin(own["family"])][: max(len(planted), PLANTED_COMPLEX)].to_numpy()
    complexes = np.array_split(chosen, max(len(chosen) // PLANTED_COMPLEX, 1))

    def with_complexes(name: str) -> pd.DataFrame:
        family_of = simulation.truth[name].set_index("protein")["family"]
        members = (family_of.index[family_of.isin(families)] for families in complexes)
        added = [pair for proteins in members for pair in combinations(proteins, 2)]
        edges = simulation.networks[name]
        return pd.DataFrame([*edges.to_numpy(), *added], columns=edges.columns)

    simulation = replace(simulation, networks={x: with_complexes(x) for x in simulation.networks})
    names = name_genes(own["family"].isin(chosen), planted, generator)
    name_of = dict(zip(own["protein"], names, strict=True))

    def renamed(table: pd.DataFrame) -> pd.DataFrame:
        return table.map(lambda cell: name_of.get(cell, cell))

    networks, truth, annotations = (
        tables | {species: renamed(tables[species])}
        for tables in (simulation.networks, simulation.truth, simulation.annotations)
    )
    return Simulation(networks, renamed(simulation.similarity), truth, annotations)


def _sizes(generator: np.random.Generator, count: int, mean_size: float) -> np.ndarray:
    """Return the chances of joining each superfamily: a few are large, as the kinases are."""
    chances = generator.lognormal(0, 0.8, count) * (np.arange(count) < count / mean_size)
    return chances / chances.sum()


def _ancestral_network(generator: np.random.Generator, count: int, edges: int) -> sparse.csr_array:
    """Return interactions between families, with hubs and with modules of consecutive families."""
    stickiness = generator.lognormal(0, 0.9, count)
    first, anywhere = generator.choice(count, (2, edges), p=stickiness / stickiness.sum())
    nearby = first - first % MODULE_FAMILIES + generator.integers(MODULE_FAMILIES, size=edges)
    second = np.where(generator.random(edges) < WITHIN_MODULE, nearby % count, anywhere)
    return sparse.csr_array((np.ones(edges), (first, second)), shape=(count, count))


def _descend(
    generator: np.random.Generator,
    ancestor: sparse.csr_array,
    family: np.ndarray,
    conservation: float,
) -> np.ndarray:
    """Return (e, 2) edges: some inherited, some spurious, and one for each protein without any."""
    inherited = np.column_stack(ancestor[family][:, family].nonzero())
    inherited = inherited[generator.random(len(inherited)) < conservation]
    spurious = generator.integers(len(family), size=int(len(inherited) * SPURIOUS / (1 - SPURIOUS)))
    sources = np.append(spurious, np.setdiff1d(np.arange(len(family)), inherited))
    targets = generator.integers(len(family), size=len(sources))
    return generator.permutation(np.vstack([inherited, np.column_stack([sources, targets])]))


def _hits(
    generator: np.random.Generator,
    first_families: np.ndarray,
    second_families: np.ndarray,
    superfamily: np.ndarray,
    strength: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the two proteins and the E-value of each hit between two species."""
    members = membership(superfamily)
    first, second = (members[first_families] @ members[second_families].T).nonzero()
    related = first_families[first] == second_families[second]
    typical = np.sqrt(strength[first_families[first]] * strength[second_families[second]])
    exponent = typical * np.where(related, 1, 0.45) * generator.lognormal(0, 0.4, len(first))
    found = related | (generator.random(len(first)) < DISTANT_HIT)
    return first[found], second[found], 10.0 ** -exponent[found].clip(max=200)
