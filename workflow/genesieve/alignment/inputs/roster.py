"""Find the proteins that hits name, among those of all species."""

import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from genesieve.alignment.inputs.finder import Finder
from genesieve.alignment.inputs.similarity import HitTable
from genesieve.alignment.inputs.species import Species
from genesieve.alignment.settings import MAX_PROTEINS
from genesieve.errors import InputError
from genesieve.networks.identifiers import (
    AMBIGUOUS,
    FEW,
    Directory,
    mismatch,
    require_networks,
)

# Fewer identifiers than this may all miss a network by chance.
ENOUGH_TO_JUDGE = 10

Found = list[np.ndarray]  # for each of a table's two columns, the protein of each distinct name

# STRING's 9606.ENSP00000269305, and UniProt's sp|P04637|P53_HUMAN.
_ORGANISM = re.compile(r"^\d{3,}\.|(?<=\w)_[A-Z][A-Z\d]{2,4}$")


class Roster:
    """The proteins of all species, numbered in the order given."""

    def __init__(self, species: Mapping[str, Species]) -> None:
        sizes = [len(one.proteins) for one in species.values()]
        if sum(sizes) > MAX_PROTEINS:
            raise InputError(f"there are {sum(sizes):,} proteins; the limit is {MAX_PROTEINS:,}")
        self.species = species
        self.starts = dict(zip(species, np.cumsum([0, *sizes[:-1]]).tolist(), strict=True))
        self.species_of = np.repeat(np.arange(len(sizes)), sizes)
        self.proteins = np.concatenate([one.proteins for one in species.values()])
        self.names = np.concatenate([one.names for one in species.values()])
        self.protein_of = np.concatenate(
            [one.protein_of + self.starts[name] for name, one in species.items()]
        )
        self._finder = Finder(
            {
                name: Directory(one.names, one.protein_of + self.starts[name], one.aliases)
                for name, one in species.items()
            }
        )

    def find(self, table: HitTable) -> Found:
        """Return the numbers of a table's names, negative for those that are no known protein."""
        if table.species is None:
            return [self._find_anywhere(table, names) for names in table.names]
        return self._find_in_species(table, table.species)

    def check(self, tables: list[HitTable], found: list[Found]) -> None:
        """Refuse a table or a network that seems to know proteins by other names."""
        sizes = np.bincount(self.species_of)
        examples = {f"the {name} network": one.proteins for name, one in self.species.items()}
        named, strangers = np.zeros(len(self.proteins), bool), set[str]()
        for table, columns in zip(tables, found, strict=True):
            for side, (names, numbers) in enumerate(zip(table.names, columns, strict=True), 1):
                matched = numbers >= 0
                named[numbers[matched]] = True
                strangers.update(names[~matched])
                # A search of whole proteomes rightly names many proteins outside a small network.
                is_few = matched.sum() < FEW * min(len(names), sizes.min())
                if is_few and len(names) >= ENOUGH_TO_JUDGE:
                    raise mismatch(
                        f"{table.path}: only {matched.sum()} of the {len(names):,} identifiers in "
                        f"column {side} are in the networks",
                        {"this file": names[~matched]} | examples,
                    )
        for number, (name, one) in enumerate(self.species.items()):
            own = named[self.species_of == number]
            # A small network has hits to only a small part of a large one.
            largest_other = np.delete(sizes, number).max()
            if own.sum() < min(FEW * len(own), FEW * largest_other, len(strangers)):
                raise mismatch(
                    f"only {own.sum()} of the {len(own):,} proteins of {name} are in the "
                    "similarity tables",
                    {"its network": one.proteins[~own], "the tables": strangers},
                )

    def outsiders(self, tables: list[HitTable], found: list[Found]) -> dict[str, set[str]]:
        """Return, by species, the unknown names that their column or organism tag places."""
        order = list(self.species)
        claims: dict[str, set[int]] = defaultdict(set)
        for table, columns in zip(tables, found, strict=True):
            for names, numbers in zip(table.names, columns, strict=True):
                owners = set(self.species_of[numbers[numbers >= 0]].tolist())
                by_tag = defaultdict(set)
                if len(owners) > 1:
                    for name, number in zip(
                        names[numbers >= 0], numbers[numbers >= 0], strict=True
                    ):
                        by_tag[_organism(name)].add(self.species_of[number])
                for name in names[numbers < 0]:
                    candidates = by_tag[_organism(name)] if len(owners) > 1 else owners
                    claims[name] |= candidates if len(candidates) == 1 else set()
        outsiders: dict[str, set[str]] = {name: set() for name in order}
        for name, candidates in claims.items():
            if len(candidates) == 1:
                outsiders[order[min(candidates)]].add(name)
        return outsiders

    def _find_anywhere(self, table: HitTable, names: np.ndarray) -> np.ndarray:
        numbers = self._finder.anywhere(names)
        if (numbers == AMBIGUOUS).any():
            name = names[numbers == AMBIGUOUS][0]
            raise InputError(
                f"{table.path}: {name!r} names a protein in {self._finder.owners(name)}. Give one "
                "table per pair of species, as {file: ..., species: [first column's, second's]}"
            )
        return numbers

    def _find_in_species(self, table: HitTable, species: tuple[str, str]) -> Found:
        require_networks(species, self.species, table.path)
        own, other = (
            [
                self._finder.within[name].find(names)
                for name, names in zip(order, table.names, strict=True)
            ]
            for order in (species, species[::-1])
        )
        in_both = any(((a >= 0) & (b >= 0)).any() for a, b in zip(own, other, strict=True))
        first, second = (self.species[name].names for name in species)
        if not in_both and set(first).isdisjoint(second):
            # No name can be mistaken, so rows may run either way.
            return [np.maximum(*numbers) for numbers in zip(own, other, strict=True)]
        if all((a >= 0).sum() < (b >= 0).sum() for a, b in zip(own, other, strict=True)):
            raise InputError(
                f"{table.path}: the columns match the networks better the other way round; "
                f"give its species as [{species[1]}, {species[0]}]"
            )
        return own


def _organism(name: str) -> str:
    tag = _ORGANISM.search(name)
    return tag[0] if tag else ""
