"""Match the names that different databases and programs give to one protein."""

import re
from collections.abc import Collection, Iterable, Mapping, Set
from functools import cached_property
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from genesieve.errors import InputError
from genesieve.genes.names import GeneNames

UNKNOWN, AMBIGUOUS = -1, -2
# Below this share of matching identifiers, two files use different kinds.
FEW = 0.1

_UNIPROT_FASTA = re.compile(r"(?:sp|tr)\|([^|]+)\|(.*)")
_DATABASE_PREFIX = re.compile(
    r"^(?:uniprot(?:kb|/swiss-prot|/trembl)?:|refseq:|ensembl:|entrez gene/locuslink:"
    r"|(?:gi\|\d+\|)?(?:ref|gb|emb|dbj|lcl)\||\d{3,}\.(?=[A-Z]))",  # the last: STRING's taxon
    re.IGNORECASE,
)
# Only these carry a version or isoform: in F25B5.4 or YAL068W-A the ending is part of the name.
_UNIPROT = r"[A-Z]\d(?:[A-Z\d]{3}\d){1,2}"
_REFSEQ_OR_ENSEMBL = r"[ANWXY]P_\d+|ENS[A-Z]*\d+"
_VERSIONED = re.compile(
    rf"({_REFSEQ_OR_ENSEMBL}|AT[1-5CM]G\d{{5}})\.\d+|({_UNIPROT})-(?:\d+|PRO_\d+)"
)
_ACCESSION = re.compile(f"(?!WP_)(?:{_UNIPROT}|{_REFSEQ_OR_ENSEMBL})")  # bacteria share WP_


def spellings(identifier: str) -> list[str]:
    """Return the identifier, then its plainer forms: sp|P04637-2|P53_HUMAN is also P04637."""
    fasta = _UNIPROT_FASTA.fullmatch(identifier)
    bare = fasta[1] if fasta else _DATABASE_PREFIX.sub("", identifier).rstrip("|")
    versioned = _VERSIONED.fullmatch(bare)
    forms = [identifier, bare, versioned and (versioned[1] or versioned[2]), fasta and fasta[2]]
    return list(dict.fromkeys(filter(None, forms)))


def plainest(identifier: str) -> str:
    """Return the identifier without its database, version, isoform or chain."""
    fasta = _UNIPROT_FASTA.fullmatch(identifier)
    return spellings(fasta[1] if fasta else identifier)[-1]


def is_accession(identifier: str) -> bool:
    """Return whether UniProt, RefSeq or Ensembl gives the name to one protein of one species."""
    return bool(_ACCESSION.fullmatch(plainest(identifier)))


def is_known(identifier: str, known: Set[str]) -> bool:
    """Return whether some spelling of the identifier is among the `known` ones."""
    return not known.isdisjoint(spellings(identifier))


class Directory:
    """Finds proteins by name: exactly if it can, else by a plainer spelling, else by an alias.

    Parameters
    ----------
    names, numbers
        Each name and its protein's number; a protein may have several names.
    """

    def __init__(
        self, names: ArrayLike, numbers: ArrayLike, aliases: GeneNames | None = None
    ) -> None:
        self.names = np.asarray(names, object)
        self.numbers, self.aliases = np.asarray(numbers).tolist(), aliases
        self._exact = _index(zip(self.names, self.numbers, strict=True))

    def find(self, identifiers: ArrayLike) -> np.ndarray:
        """Return each identifier's protein number, UNKNOWN, or AMBIGUOUS if several share it."""
        names = np.asarray(identifiers, object)
        numbers = np.fromiter(map(self._exact.get, names, repeat(UNKNOWN)), np.int32)
        numbers[numbers == UNKNOWN] = list(map(self._find_loosely, names[numbers == UNKNOWN]))
        if self.aliases:
            genes = self.aliases.find(names[numbers == UNKNOWN]).tolist()
            numbers[numbers == UNKNOWN] = [self._by_gene.get(gene, UNKNOWN) for gene in genes]
        return numbers

    def _find_loosely(self, identifier: str) -> int:
        for form in spellings(identifier):
            if (number := self._exact.get(form, self._plainer.get(form))) is not None:
                return number
        return UNKNOWN

    @cached_property
    def _plainer(self) -> dict[str, int]:
        named = zip(self.names, self.numbers, strict=True)
        return _index((form, number) for name, number in named for form in spellings(name)[1:])

    @cached_property
    def _by_gene(self) -> dict[int, int]:
        genes = self.aliases.find(self.names).tolist() if self.aliases else []
        return {gene: n for gene, n in zip(genes, self.numbers, strict=False) if gene >= 0}


def mismatch(what: str, sides: Mapping[str, Iterable[str]]) -> InputError:
    """Return the error for two inputs that name proteins differently, with examples."""
    examples = "; ".join(
        f"{side}: {', '.join(map(repr, sorted(names)[:4]))}" for side, names in sides.items()
    )
    return InputError(
        f"{what}. Use the same kind of identifier in both, or give `aliases`. "
        f"Examples from {examples}"
    )


def require_networks(names: Iterable[str], species: Collection[str], place: object) -> None:
    """Refuse the name of a species that has no network."""
    if unknown := sorted(set(names) - set(species)):
        raise InputError(
            f"{place}: there is no network for {unknown[0]!r}, only for {', '.join(species)}"
        )


def _index(entries: Iterable[tuple[str, int]]) -> dict[str, int]:
    index: dict[str, int] = {}
    for name, number in entries:
        index[name] = number if index.get(name, number) == number else AMBIGUOUS
    return index
