"""Match a table's gene and variant with the mentions in a text, under any of their names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from genesieve.literature.linking.alterations import (
    AMPLIFICATION,
    DELETION,
    TANDEM_DUPLICATION,
    local_alterations,
)
from genesieve.literature.linking.fusions import FUSION
from genesieve.literature.linking.lexicon import lexicon
from genesieve.literature.linking.linker import LinkedMention
from genesieve.literature.mentions.names import normalise_variant
from genesieve.literature.mentions.residues import CODE, LETTER

TRUNCATION = "truncation"
ANY_PARTNER = ("v", "?", "")  # as in CIViC's v::ALK

_GENERAL = {
    AMPLIFICATION: r"(gene )?(amplifi(cations?|ed)|copy number gain)|amp",
    DELETION: r"((homozygous|deep|gene) )?deletions?|copy number loss|homdel",
    TANDEM_DUPLICATION: r"(\w+[- ])?(itd|internal tandem duplications?)",
    TRUNCATION: r"truncat\w+( (mutation|variant)s?)?",
}
_FUSED = re.compile(r"(?i)\b(?:fusions?|rearrangements?|translocations?)\b")
_SITE = re.compile(rf"(?:p\.)?(?:{LETTER}|{CODE}|[Cc]odon )([0-9]+)(X|Xaa)?(?i: mutations?)?")
_SUBSTITUTION = re.compile(r"[A-Z]([0-9]+)[A-Z]")
_TRUNCATING = ("protein_nonsense", "protein_frameshift")
_PROTEIN_NAME = re.compile(r"[A-Z*][0-9]")


def name_row(gene: str, variation: str, *, x_is_any: bool = False) -> tuple[str, str | None]:
    """Return the official gene and the name that `link_variants` would give to a table's variant.

    A description such as "Overexpression" has no name.

    Examples
    --------
    >>> name_row("HER2", "p.Val777Leu"), name_row("ALK", "EML4-ALK Fusion")
    (('ERBB2', 'V777L'), ('EML4::ALK', 'fusion'))
    """
    variation = variation.strip()
    partners = [lexicon().symbol(each) for each in gene.split("::") if each not in ANY_PARTNER]
    gene = "::".join(partners)
    site = _SITE.fullmatch(variation)
    if site and (x_is_any or site[2] != "X"):
        return gene, f"codon {site[1]}"
    if name := normalise_variant(variation):
        # The T315I of BCR::ABL1 is numbered in ABL1.
        return partners[-1] if partners else "", name
    if _FUSED.search(variation) or "::" in variation:
        joined = re.sub(r"\s*(::|[-?/])\s*", "-", _FUSED.sub("", variation).strip())
        named = [name.genes[0] for name in lexicon().names_in(joined)]
        if len(named) == 2:
            return "::".join(named), FUSION
        # With a partner that is not known, the row is not every fusion of its gene.
        return gene, None if "-" in joined and len(partners) < 2 else FUSION
    for name, pattern in _GENERAL.items():
        if re.fullmatch(pattern, variation.lower()):
            return gene, name
    local = local_alterations(variation.lower())
    return gene, local[0].name if len(local) == 1 else None


def row_keys(gene: str, names: Iterable[str]) -> list[str]:
    """Return the keys under which a row with these names is looked up."""
    names = list(names)
    has_protein = any(map(_PROTEIN_NAME.match, names))
    keys = []
    for name in names:
        if name.startswith("rs"):  # which needs no gene
            keys += [name] if has_protein else [name, f"{name} any allele"]
        elif name == FUSION:  # papers give the partners in either order
            keys.append(f"{'::'.join(sorted(gene.split('::')))} {name}")
        else:
            keys.append(f"{gene} {name}")
    return keys


def mention_keys(mentions: Sequence[LinkedMention]) -> list[list[str]]:
    """Return, for each mention of one text, the keys of the rows that it is about."""
    names: dict[tuple[str | None, str], dict[str, str]] = defaultdict(dict)
    for mention in mentions:
        names[mention.gene, mention.variant][mention.name] = mention.kind
    keys = {(gene, name): _keys(gene, name, kinds) for (gene, name), kinds in names.items()}
    return [keys[mention.gene, mention.variant] for mention in mentions]


def _keys(gene: str | None, variant: str, kinds: dict[str, str]) -> list[str]:
    # One rs number covers every allele at its site, so V600G (rs113488022) is not V600E.
    allele = " any allele" if _PROTEIN_NAME.match(variant) else ""
    keys = [name + allele for name in kinds if name.startswith("rs")]
    if gene is None:
        return keys
    names = [name for name in dict.fromkeys([variant, *kinds]) if not name.startswith("rs")]
    if (site := _SUBSTITUTION.fullmatch(variant)) and variant[0] != variant[-1]:
        names.append(f"codon {site[1]}")
    if any(kind in _TRUNCATING for kind in kinds.values()):
        names.append(TRUNCATION)
    partners = gene.split("::") if "::" in gene else []
    return keys + row_keys(gene, names) + [f"{partner} {FUSION}" for partner in partners]
