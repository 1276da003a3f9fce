"""What papers call the human genes: symbols and aliases in any spelling, and full names."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from genesieve.genes.names import human_genes
from genesieve.literature.linking.full_names import FullNames
from genesieve.literature.mentions.residues import CODES

FEWEST_PAPERS_IF_NONCODING = 10
FEWEST_PAPERS_IF_CAPITALISED = 150
"""A word such as "Kras" is a gene only if that gene is well known."""
MOST_PARTS = 3

# Abbreviations that are also the symbol or an alias of some gene, but seldom mean it.
ABBREVIATIONS = frozenset(
    """AA AAA AD ADP AIM AIR ALL ALS AML AMP AND ARMS ASD ATP BAC BLAST BMI BSA CAD CAG CAMP CAN
    CAP CAR CAT CDS CGH CHIP CHO CI CISH CLL CML CMML CNS CNV COS CR CRC CS CT DAPI DB DHPLC
    DMSO DNA DSB EC ECM EMS EMT ER ES EST FACS FAST FBS FCS FIG FISH FLAG FOR GAP GC GDP GEF GEO
    GFP GIST GST GTP HA HCC HD HDL HEK HGMD HIV HLA HNPCC HPV HR HRM HRP IC50 ID IGG IHC II III
    IP IR ITD IV JMML KD KI KO LD LDL LOD LOH MAF MDS MIM MPD MPN MRI MS MSI MSS MTT MUT NCBI
    NGS NHS NIH NLS NMD NMR NOT NS NSCLC OMIM OR ORF OS PAGE PBS PC PCA PCR PD PDB PFS PH PR
    RACE RCC RFLP RING RNA ROS RT RTK SCLC SD SDS SEA SEM SH2 SH3 SIFT SNP SNV SSCP TBS TCGA TKD
    TKI TM TNM USA UTR UV VAF VUS WB WES WHO WT""".split()  # noqa: SIM905
)
_ORDINARY_WORDS = frozenset(
    """ACE AGE AID APP ARM ART BAD BID CELL CLOCK END FAT HAS ICE LARGE LED MAP MASS MAX MEN
    MICE NET NEW OUT PER RAN RED REST SET SHE SPIN STAR STEP SUN TAG TEN THE TOP TWO TYPE
    WAS""".split()  # noqa: SIM905
) | {code.upper() for code in CODES} - {"MET"}
_ALSO_WORDS = ("Kit", "Met")
# Names in wide use that NCBI's table gives to no gene, or to several.
_COMMON_NAMES = {
    "ABL": "ABL1",
    "AKT": "AKT1",
    "BCATENIN": "CTNNB1",
    "COX2": "PTGS2",
    "ERA": "ESR1",
    "ETO": "RUNX1T1",
    "MLL": "KMT2A",
    "P110A": "PIK3CA",
    "P16": "CDKN2A",
    "P85A": "PIK3R1",
    "PI3KA": "PIK3CA",
    "RB": "RB1",
    "SYT": "SS18",
}
_PROTEIN_NAMES = {
    "E-cadherin": "CDH1",
    "hamartin": "TSC1",
    "neurofibromin": "NF1",
    "prothrombin": "F2",
    "tuberin": "TSC2",
}

HYPHENS = "\u2010\u2011\u2013-"  # the plain one last, for character classes

_LATIN = str.maketrans("\u03b1\u03b2\u03b3\u03b4\u03ba", "abgdk", HYPHENS)
_GREEK_NAME = re.compile("alpha|beta|gamma|delta|kappa", re.IGNORECASE)
_PART = re.compile(f"[^{HYPHENS}]+")
# Mostly residues, ions, figures, cell lines and markers, whatever the table says.
_NUMBERED_THING = re.compile(
    rf"""(?!P53) [ABDEG-Z] [0-9]{{1,4}} | PI-?3 | [0-9].*
    | (?: SNP | INT | IVS | Fig | Ca | Mg | Mn | Zn | Fe | Cu | {"|".join(map(str.title, CODES))} )
      -? [0-9]+""",
    re.VERBOSE,
)
# hMLH1, c-Kit, wtEGFR, BRAFwt
_AFFIXED = re.compile(rf"(?:(?:[chmpr]|wt|mut)[{HYPHENS}]?(?=[A-Z])|c-)?(.+?)(?:wt|WT|mut)?")


class Name(NamedTuple):
    """``word[start:end]`` may mean any of `genes`, of which the likeliest is first."""

    start: int
    end: int
    genes: tuple[str, ...]
    is_certain: bool  # no mere abbreviation is likely to be spelt so


def key_of(name: str) -> str:
    """Return what the spellings of one name share: ``B-Raf`` and ``BRAF`` give ``BRAF``."""
    name = name.replace("\u03c1", "rho")  # not shortened, or RHOA would be RA
    return _GREEK_NAME.sub(lambda letter: letter[0][0], name).translate(_LATIN).upper()


class Lexicon:
    """The genes that code for a protein, and the others that have been studied.

    Attributes
    ----------
    papers
        The number of papers on each gene, by symbol.
    full_names
        Finds names such as "androgen receptor".
    """

    def __init__(self) -> None:
        table = human_genes()
        genes = table.genes.sort_values("papers", ascending=False, kind="stable")
        is_studied = (genes["papers"] >= FEWEST_PAPERS_IF_NONCODING) & (genes["type"] != "pseudo")
        genes = genes[(genes["type"] == "protein-coding") | is_studied]
        self.papers: dict[str, int] = dict(zip(genes["symbol"], genes["papers"], strict=True))
        self._described = dict(zip(genes["symbol"], genes["name"], strict=True))
        self._symbols = {key_of(symbol): symbol for symbol in genes["symbol"][::-1]}
        aliases = genes.join(table.names.query("kind == 'alias'").set_index("gene"), rsuffix="_")
        aliases = aliases.dropna(subset="name_")
        self._aliases: dict[str, tuple[str, ...]] = {}
        keys = key_of("\n".join(aliases["name_"])).split("\n")
        for key, symbol in zip(keys, aliases["symbol"], strict=True):
            if len(key) > 2:
                self._aliases[key] = (*self._aliases.get(key, ()), symbol)
        for symbol in genes["symbol"]:  # PDGFR may be short for any of its family
            if symbol[:-1].isalpha() and symbol not in self._aliases.get(symbol[:-1], [symbol]):
                self._aliases[symbol[:-1]] += (symbol,)
        for key in [key for key in self._aliases if key.startswith("BCRABL")]:
            del self._aliases[key]  # two genes, which the table lists under each
        self._aliases |= {key: (symbol,) for key, symbol in _COMMON_NAMES.items()}
        self.full_names = FullNames(
            [*zip(genes["name"], genes["symbol"], strict=True), *_PROTEIN_NAMES.items()]
        )
        self.symbol = lru_cache(maxsize=1 << 17)(self._symbol)
        self.names_in = lru_cache(maxsize=1 << 17)(self._names_in)

    def _symbol(self, name: str) -> str:
        """Return the official symbol of a table's gene, or the name itself if it is unknown."""
        if name in self.papers:
            return name
        key = key_of(name)
        symbol = self._symbols.get(key) or human_genes().symbols([name])[0]
        return symbol or self._aliases.get(key, (name,))[0]

    def described_by(self, words: str, genes: tuple[str, ...]) -> str | None:
        """Return the one of `genes` whose full name shares most with `words`, if any shares."""
        said = _stems(words)
        shared = {gene: len(said & _stems(self._described[gene])) for gene in genes}
        return max(genes, key=shared.__getitem__) if any(shared.values()) else None

    def _names_in(self, word: str) -> tuple[Name, ...]:
        """Return the names in a word that may have hyphens: one in B-Raf, two in BCR-ABL."""
        parts = [part.span() for part in _PART.finditer(word)]
        names, first = [], 0
        while first < len(parts):
            for last in reversed(range(first, min(first + MOST_PARTS, len(parts)))):
                start, end = parts[first][0], parts[last][1]
                if meaning := self._meaning(word[start:end]):
                    names.append(Name(start, end, *meaning))
                    first = last
                    break
            first += 1
        return tuple(names)

    def _meaning(self, written: str) -> tuple[tuple[str, ...], bool] | None:
        if written.isalpha() and written.islower():
            return None
        if _NUMBERED_THING.fullmatch(written):
            return None
        bare = _AFFIXED.fullmatch(written)
        for spelling in (written, bare[1]) if bare else (written,):
            key = key_of(spelling)
            if key in ABBREVIATIONS and not _GREEK_NAME.search(spelling):
                return None
            symbol = self._symbols.get(key)
            genes = (symbol,) if symbol else self._aliases.get(key, ())
            if not genes and key[-1:] == "1" and len(key) > 4 and key[:-1] in self.papers:
                genes = (key[:-1],)  # Rheb1, for the first of a family
            is_word = spelling.islower() or (spelling.isalpha() and spelling[1:].islower())
            if not genes or (is_word and not self._is_gene_as_word(key, genes[0])):
                continue
            is_distinct = len(key) > 2 and (bool(symbol) or len(spelling) > 4 or not key.isalpha())
            is_distinct = is_distinct and spelling not in _ALSO_WORDS
            return genes, is_distinct or key in _COMMON_NAMES or written != spelling
        return None

    def _is_gene_as_word(self, key: str, gene: str) -> bool:
        is_known = self.papers[gene] >= FEWEST_PAPERS_IF_CAPITALISED
        return is_known and (len(key) > 2 or key in _COMMON_NAMES) and key not in _ORDINARY_WORDS


def _stems(words: str) -> set[str]:
    return set(re.findall(r"\b[a-z]{4,5}", words.lower()))


@cache
def lexicon() -> Lexicon:
    """Return the one lexicon of this process."""
    return Lexicon()
