"""Read the variants to look up: a MAF, a VCF annotated by VEP or SnpEff, or a table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import pandas as pd

from genesieve.errors import InputError
from genesieve.literature.inputs.papers import GENE, MAX_ROWS, VARIATION
from genesieve.literature.linking.keys import name_row
from genesieve.literature.mentions.finder import find_variants
from genesieve.tables import MISSING, open_text, read_table
from genesieve.tables.files import FilePath

MAX_LINE = 16 * 2**20

# The first that a row fills gives the variant its name.
_NAME_COLUMNS = (
    *("HGVSp_Short", "HGVSp", "Protein_Change", "Amino_Acid_Change", "AAChange", "HGVS.p"),
    *VARIATION,
    *("HGVSc", "cDNA_Change", "HGVS.c"),
)
_RS_COLUMNS = ("dbSNP_RS", "Existing_variation", "rsid", "rs")
_RS_NUMBER = re.compile(r"\brs[0-9]+")
_HEADER = re.compile(r'##INFO=<ID=(\w+),.*(?:Format:|Functional annotations:) *\'?([^"\']+)')
_VCF_LINE = re.compile(r"^(?:##fileformat=VCF|##INFO=<|#CHROM\tPOS\tID\tREF)", re.MULTILINE)
_HEAD = 2**16
_NEARBY_ONLY = re.compile(r"(?:up|down)stream_gene_variant|intergenic\w+")
_SEVERAL = re.compile(r"(?:p\.)?[A-Z][0-9]+[A-Z](?:/[A-Z])+")  # D835H/Y


class Entry(NamedTuple):
    """One row of a list: its gene, and all that the file calls the variant, the best first."""

    gene: str
    cells: list[str]
    description: str = ""


@dataclass
class _Listed:
    listed_as: str
    rows: int = 0
    names: dict[str, None] = field(default_factory=dict)


def read_variant_list(path: FilePath, *, x_means: str = "stop") -> pd.DataFrame:
    """Return one row for each distinct variant, in the order of the file.

    The columns are `gene` (the official symbol, where known), `variant`, `names` (a list of all
    its names, empty if it cannot be looked up), `listed_as` (as the file has it) and `rows`.
    """
    with open_text(path) as file:
        is_vcf = _VCF_LINE.search(file.read(_HEAD)) is not None
    name_cell = lru_cache(maxsize=None)(lambda gene, cell: _names(gene, cell, x_means == "any"))
    variants: dict[tuple[str, str], _Listed] = {}
    for gene, cells, description in _vcf_entries(path) if is_vcf else _table_entries(path):
        named = [each for cell in cells if (each := name_cell(gene, cell))[1]]
        symbol, names = named[0] if named else name_cell(gene, "")
        written = next(iter(cells), description)
        key = symbol, names[0] if names and not _SEVERAL.fullmatch(written) else written
        listed = variants.setdefault(key, _Listed(f"{gene} {written}".strip()))
        listed.rows += 1
        listed.names |= dict.fromkeys(chain.from_iterable(names for _, names in named))
        if len(variants) > MAX_ROWS:
            raise InputError(f"{path}: more variants than the limit of {MAX_ROWS:,}; filter it")
    if not any(listed.names for listed in variants.values()):
        raise InputError(f"{path}: no row has a variant such as V600E, c.1799T>A or rs113488022")
    rows = [(*key, list(it.names), it.listed_as, it.rows) for key, it in variants.items()]
    return pd.DataFrame(rows, columns=["gene", "variant", "names", "listed_as", "rows"])


def _names(gene: str, cell: str, x_is_any: bool) -> tuple[str, list[str]]:
    symbol, name = name_row(gene, cell, x_is_any=x_is_any)
    names = [name] if name else []
    if (name and "(" in cell) or _SEVERAL.fullmatch(cell):  # V600E (c.1799T>A)
        names += [mention.name for mention in find_variants(cell)]
    return symbol, names


def _table_entries(path: FilePath) -> Iterator[Entry]:
    table = read_table(path)
    genes = table.text("Hugo_Symbol", "symbol", "gene name", *GENE).replace("Unknown", "")
    if table.find(*_NAME_COLUMNS, *_RS_COLUMNS) is None:
        table.position("variant", "HGVSp_Short", "Protein_Change", "HGVSc")  # raises, naming these

    def given(names: Iterable[str]) -> list[list[str]]:
        present = (name for name in names if table.find(name) is not None)
        return [table.text(name).tolist() for name in present] or [[""] * len(table)]

    columns = zip(*given(_NAME_COLUMNS), strict=True), zip(*given(_RS_COLUMNS), strict=True)
    extras = *given(["all_effects"]), *given(["Variant_Classification"])
    for gene, cells, numbers, effects, description in zip(genes, *columns, *extras, strict=True):
        # vcf2maf lists each transcript's gene, consequence and protein change.
        others = (effect.split(",") for effect in effects.split(";"))
        names = [*cells, *(other[2] for other in others if other[0] == gene and other[2:])]
        names = [name for name in names if name.lower() not in MISSING]
        yield Entry(gene, names + _RS_NUMBER.findall(" ".join(numbers)), description)


def _vcf_entries(path: FilePath) -> Iterator[Entry]:
    formats: dict[str, list[str]] = {}
    with open_text(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise InputError(f"{path}, line {number}: over the limit of {MAX_LINE >> 20} MiB")
            if line.startswith("#") or not line.strip():
                if (header := _HEADER.match(line)) and header[2].startswith("Allele"):
                    formats[header[1]] = [name.strip() for name in header[2].split("|")]
                continue
            if not formats:
                raise InputError(f"{path}: has no genes; annotate it with VEP --hgvs or SnpEff")
            cells = line.rstrip("\n").split("\t", 8)
            if len(cells) < 8:
                raise InputError(f"{path}, line {number}: lacks columns; is the file cut short?")
            info = dict(item.partition("=")[::2] for item in cells[7].split(";"))
            key = next((key for key in formats if key in info), None)
            entries = info[key].split(",") if key else []
            effects = [dict(zip(formats[key or ""], it.split("|"), strict=False)) for it in entries]
            yield from _site_entries(cells, effects)


def _site_entries(cells: list[str], effects: list[dict[str, str]]) -> Iterator[Entry]:
    """Yield an entry for each allele and gene at a site, from the effects on each transcript."""
    transcripts = defaultdict(list)
    for effect in effects:
        if not _NEARBY_ONLY.fullmatch(effect.get("Consequence") or effect.get("Annotation", "")):
            gene = effect.get("SYMBOL") or effect.get("Gene_Name") or effect.get("Gene", "")
            transcripts[effect["Allele"], gene].append(effect)
    known = " ".join([cells[2], *(effect.get("Existing_variation", "") for effect in effects)])
    numbers = list(dict.fromkeys(_RS_NUMBER.findall(known)))
    site = f"{cells[0]}:{cells[1]} {cells[3]}>{cells[4]}"
    for (_, gene), own in (transcripts or {("", ""): []}).items():
        own.sort(key=lambda it: (not _is_canonical(it), not _protein_change(it)))
        changes = [(_protein_change(it), it.get("HGVSc") or it.get("HGVS.c", "")) for it in own]
        names = (name.rpartition(":")[2] for name in chain.from_iterable(changes) if name)
        yield Entry(gene, [*dict.fromkeys(names), *numbers], site)


def _is_canonical(effect: dict[str, str]) -> bool:
    return bool(effect.get("CANONICAL", effect.get("MANE_SELECT", effect.get("PICK"))))


def _protein_change(effect: dict[str, str]) -> str:
    if written := effect.get("HGVSp") or effect.get("HGVS.p"):
        return written
    old, _, new = effect.get("Amino_acids", "").partition("/")  # from VEP without --hgvs
    position = re.split("[-/]", effect.get("Protein_position", ""))[0]
    if new.endswith("X"):
        return f"p.{old}{position}fs"
    return f"p.{old}{position}{new}" if len(old) == len(new) == 1 else ""
