"""Find the genes that a text names."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from genesieve.literature.linking.lexicon import HYPHENS, Name, lexicon
from genesieve.literature.mentions.sentences import fold

BLANK = "\x1a"
"""Stands for each character of a variant, so that BRAFV600E leaves BRAF."""

_LETTERS = r"A-Za-z0-9\u03b1-\u03c9"
# A word from its first capital, digit or Greek letter, or from the hyphen of c-kit. The engine
# skips to those characters far faster than it would try every word.
_WORD = re.compile(
    rf"""[-0-9A-Z\u03b1-\u03c9]
    (?: (?<![-0-9]) (?<![0-9].) (?<!Ba/.) | (?<=[a-z][0-9]) | (?<=\b[a-z]-) | (?<=beta-) )
    [{_LETTERS}]*+ (?: [{HYPHENS}] [{_LETTERS}]++ ){{0,5}}""",
    re.VERBOSE,
)
_LONGEST_WORD = 40
_RECEPTOR = " receptor"
_DEFINITION = 60
"""Characters before "(ABBR)" that may spell it out."""
_CALLED_A_GENE = re.compile(r"\)? (?:gene|mutation|mutant|variant|protein|polymorphism)")
_NOT_THE_GENE = re.compile(
    r"""[- ] (?: inhibit | cells?\b | antibod | pathway | signal | TKI | tag | like | binding
    | phosphorylation | mutant\s(?:cell|tumo|cancer|melanoma) | mutation\scarrier
    | (?i: wild-?type ) | Cre\b )""",
    re.VERBOSE,
)
_MUTATED = re.compile(
    r"\)?\s(?:gene\s)?(?:missense\s)?(?:mutation|mutants|variant|polymorphism|substitution)"
    r"(?! carrier)"
    rf"|\)?[\s(:-]{{0,2}}{BLANK}"
)
_MUTATED_BEFORE = (
    *(f"{BLANK}{link}" for link in (" ", "-", " in ", " of ")),
    *(
        f"{noun} {link} "
        for noun in ("utation", "utations", "utants", "ariants", "olymorphisms")
        for link in ("in", "of", "in the", "of the")
    ),
)


class Tag(NamedTuple):
    """``text[start:end]`` names a gene."""

    start: int
    end: int
    gene: str
    is_certain: bool


def tag_genes(text: str, expected: Collection[str] = ()) -> list[Tag]:
    """Return the genes of a text, in order, by official symbol.

    The `expected` genes are also found if the table lacks them, and in a lower-cased text.
    """
    folded = fold(text)
    known = lexicon()
    names = list(_short_names(text))
    for start, end, gene in known.full_names.find(folded):
        names.append(Name(start, end, (gene,), b" " in folded[start:end]))
    sought = [gene for gene in expected if gene not in known.papers or text.islower()]
    names = _longest(_spelt_out(folded, sought) + names)

    # A shared alias goes to the gene that the paper most often names for certain.
    certain = Counter(name.genes[0] for name in names if name.is_certain and len(name.genes) == 1)
    called = {text[start:end] for start, end, _, _ in names if _CALLED_A_GENE.match(text, end)}
    defined = dict(_definitions(text, names, certain))
    tags = []
    for start, end, genes, is_certain in names:
        written = text[start:end]
        gene = genes[0] if len(genes) == 1 else max(genes, key=certain.__getitem__)
        if written not in defined:
            is_certain = is_certain or gene in certain or (written in called and end - start > 2)
            tags.append(Tag(start, end, gene, is_certain))
        elif meant := defined[written]:
            tags.append(Tag(start, end, meant, True))
    return tags


def is_incidental(text: str, tag: Tag) -> bool:
    """Return whether the name is part of something else, as in "BRAF inhibitors"."""
    return _NOT_THE_GENE.match(text, tag.end) is not None


def is_mutated(text: str, tag: Tag) -> bool:
    """Return whether the text speaks of the gene's variants here, as in "mutations in BRAF"."""
    return bool(_MUTATED.match(text, tag.end)) or text.endswith(_MUTATED_BEFORE, 0, tag.start)


def _short_names(text: str) -> Iterator[Name]:
    names_in = lexicon().names_in
    for match in _WORD.finditer(text):
        first, last = match.span()
        while first and "a" <= text[first - 1] <= "z" and last - first < _LONGEST_WORD:
            first -= 1
        word = text[first:last][:_LONGEST_WORD]
        for start, end, genes, is_certain in names_in(word):
            yield Name(first + start, first + end, genes, is_certain)
        if text.startswith(_RECEPTOR, last):  # the EGF receptor is EGFR
            whole = (name for name in names_in(f"{word}R") if name[:2] == (0, len(word) + 1))
            yield from (Name(first, last + len(_RECEPTOR), *name[2:]) for name in whole)


def _spelt_out(folded: bytes, genes: list[str]) -> list[Name]:
    """Find genes of one word, in any letter case."""
    if not genes:
        return []
    gene_of = {fold(gene): gene for gene in genes}
    return [
        Name(*match.span(), (gene_of[word],), True)
        for word in gene_of.keys() & folded.split()
        for match in re.finditer(rb"%b(?<!\w%b)\b" % (word, word), folded)
    ]


def _longest(names: list[Name]) -> list[Name]:
    """Of names that overlap, keep the one that starts first, and then the longest."""
    kept: list[Name] = []
    for name in sorted(names, key=lambda name: (name.start, -name.end)):
        if not kept or name.start >= kept[-1].end:
            kept.append(name)
    return kept


def _definitions(
    text: str, names: list[Name], certain: Counter[str]
) -> Iterator[tuple[str, str | None]]:
    """Yield each doubtful abbreviation that the text spells out, with its gene if it is one.

    "Resistance-associated mutations (RAM)" is no gene, whatever the table says of RAM.
    """
    for start, end, genes, is_certain in names:
        if not is_certain and text[start - 1 : start] == "(" and text[end : end + 1] in ");,":
            words = text[max(start - _DEFINITION, 0) : start]
            if gene := lexicon().described_by(words, genes):
                yield text[start:end], gene
            elif certain.keys().isdisjoint(genes) and not text.startswith(") gene", end):
                yield text[start:end], None
