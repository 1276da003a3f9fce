"""Give each mention its gene: by the words around it, a vote over the paper, and the sequence."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import NamedTuple

from genesieve.literature.linking.alterations import gene_alterations, local_alterations
from genesieve.literature.linking.genes import BLANK, Tag, tag_genes
from genesieve.literature.linking.proteins import Proteins, read_proteins
from genesieve.literature.linking.scores import Scorer
from genesieve.literature.linking.synonyms import join_names
from genesieve.literature.mentions.finder import find_variants
from genesieve.literature.mentions.grammar import Mention
from genesieve.literature.mentions.sentences import sentence_bounds

RESIDUE_AGREES, RESIDUE_DIFFERS = 4.0, 0.25
"""Weights, not a filter: isoforms and mice number their residues differently."""
LEAST_SHARE = 0.5
"""Of all genes' scores, below which a variant gets no gene."""
LEAST_SHARE_IF_EXPECTED = 0.3
NO_GENE = 0.25
"""The score, for each mention, of a gene that the paper does not name or the table lacks."""

_RESIDUE = re.compile(r"([A-WY])([0-9]+)")


class LinkedMention(NamedTuple):
    """A `Mention` with its `gene`, and the `variant` of which it is one name.

    `gene` is an official symbol, two joined by ``::`` for a fusion, or None when in doubt.
    `variant` is `name`, unless the text also gives that variant's change to the protein.
    """

    start: int
    end: int
    name: str
    kind: str
    gene: str | None
    variant: str


@dataclass(frozen=True)
class Reading:
    """All that was found in one text. `sentences` are offsets, as `sentence_bounds` gives."""

    mentions: list[LinkedMention]
    genes: list[Tag]
    sentences: list[int]


def link_variants(
    text: str, proteins: Proteins | str | PathLike[str] | None = None
) -> list[LinkedMention]:
    """Return the mentions of `find_variants`, and of larger alterations, each with its gene.

    Parameters
    ----------
    text
        A whole paper or abstract, since all mentions of a variant vote on its gene.
    proteins
        A FASTA file, or sequences by gene symbol. A gene whose protein has the variant's reference
        residue at its position is preferred.

    Examples
    --------
    >>> [(each.gene, each.name) for each in link_variants("HER2 V777L, and an EML4-ALK fusion")]
    [('ERBB2', 'V777L'), ('EML4::ALK', 'fusion')]
    """
    if isinstance(proteins, str | PathLike):
        proteins = read_proteins(proteins)
    return read_text_for_variants(text, proteins).mentions


def read_text_for_variants(
    text: str,
    proteins: Proteins | None = None,
    *,
    genes: Collection[str] = (),
    known: Container[str] = frozenset(),
) -> Reading:
    """Return the linked mentions, genes and sentences of a text.

    `genes` are those that the text is said to be about, which settles a doubt;
    `known` is as in `find_variants`.
    """
    variants = find_variants(text, known=known)
    blanked = _blank(text, variants)
    tags = tag_genes(blanked, genes)
    sentences = sentence_bounds(text, paragraphs=True)
    preferred = join_names(text, variants)
    unnamed = local_alterations(blanked)
    mentions = sorted(variants + unnamed, key=lambda mention: mention.start)

    scored = list(map(Scorer(blanked, tags, sentences).score, mentions)) if mentions else []
    names = [preferred.get(mention.name, mention.name) for mention in mentions]
    winners = _vote(names, scored, proteins or {}, genes)
    needs_a_gene = set(unnamed)
    linked = [
        LinkedMention(*mention, gene, name)
        for mention, name, gene in zip(mentions, names, winners, strict=True)
        if gene or mention not in needs_a_gene
    ]
    taken = {mention.end for mention in unnamed}  # "exon 19 EGFR deletion" deletes no gene
    whole = ((it, gene) for it, gene in gene_alterations(blanked, tags) if it.end not in taken)
    linked += [LinkedMention(*it, gene, it.name) for it, gene in whole]
    return Reading(sorted(linked, key=lambda mention: mention.start), tags, sentences)


def _blank(text: str, mentions: Sequence[Mention]) -> str:
    pieces: list[str] = []
    cursor = 0
    for start, end, _, _ in mentions:
        # A phrase may hold its gene: "Cys-12 of SOD1 was mutated to serine".
        if start >= cursor and text.count(" ", start, end) < 3:
            pieces += text[cursor:start], BLANK * (end - start)
            cursor = end
    blanked = "".join([*pieces, text[cursor:]])
    return blanked.replace("\n", " ").replace("\xa0", " ").replace("\u2009", " ")


def _vote(
    names: Sequence[str],
    scored: Sequence[tuple[Mapping[str, float], str | None]],
    proteins: Proteins,
    expected: Container[str],
) -> list[str | None]:
    """All mentions of a name vote, but an attached gene wins its own mention."""
    votes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    owners: dict[str, set[str]] = defaultdict(set)
    for name, (scores, attached) in zip(names, scored, strict=True):
        for gene, score in scores.items():
            votes[name][gene] += score
        if attached:
            owners[name].add(attached)

    def winner(name: str, tally: Mapping[str, float], mentions: int) -> str | None:
        if proteins and (residue := _RESIDUE.match(name)):
            site = residue[1], int(residue[2])
            tally = {gene: it * _agreement(proteins.get(gene), *site) for gene, it in tally.items()}
        best = max(tally, key=tally.__getitem__, default=None)
        total = sum(tally.values()) + NO_GENE * mentions
        least = LEAST_SHARE_IF_EXPECTED if best in expected else LEAST_SHARE
        return best if best and tally[best] >= least * total else None

    winners = {name: winner(name, votes[name], count) for name, count in Counter(names).items()}

    def choose(name: str, scores: Mapping[str, float]) -> str | None:
        if len(owners[name]) < 2:
            return winners[name] or min(owners[name], default=None)
        # The paper has both KRAS G12D and NRAS G12D, so its vote says little of this mention.
        return winner(name, {gene: it for gene, it in scores.items() if gene in owners[name]}, 1)

    pairs = zip(names, scored, strict=True)
    return [attached or choose(name, scores) for name, (scores, attached) in pairs]


def _agreement(sequence: str | None, residue: str, position: int) -> float:
    if sequence is None:
        return 1
    if sequence[position - 1 : position] == residue:
        return RESIDUE_AGREES
    # Older papers number a protein without its first methionine.
    return 1 if sequence[position : position + 1] == residue else RESIDUE_DIFFERS
