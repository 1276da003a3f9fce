"""Join studies by gene. A study's ``gene_evidence.tsv`` has a row for each measured gene."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from genesieve.evidence.naming import check_one_species, name_genes
from genesieve.evidence.overlap import compare_pairs
from genesieve.evidence.settings import Study
from genesieve.evidence.species import Bridge, proteins_of
from genesieve.genes.names import read_gene_names
from genesieve.results import read_result

SUPPORTED, NO_EVIDENCE, NOT_MEASURED = "supported", "no evidence", "not measured"

_IDS = ["gene", "symbol", "species", "trait", "snp", "contrast"]
_PAIR = [f"{key}_{side}" for key in ("species", "protein", "symbol") for side in "ab"]
_PAIRED = "orthologs"  # no study's name, since it has no slash


@dataclass(frozen=True)
class Joined:
    """The tables of an evidence study."""

    genes: pd.DataFrame
    overlap: pd.DataFrame
    studies: pd.DataFrame
    unmapped: pd.DataFrame
    summary: dict[str, object]


def join_studies(study: Study, results: Path) -> Joined:
    """Join the studies in the folder `results`, most supported genes first."""
    tables = {
        name: read_result(results / name / "gene_evidence.tsv", text=_IDS) for name in study.joined
    }
    if study.bridge:
        pairs = read_result(results / study.bridge / "orthologs.tsv", text=_PAIR)
        tables[_PAIRED] = proteins_of(pairs)
    named = name_genes(tables, read_gene_names(study.aliases) if study.aliases else None)
    sources = {name: named[name] for name in study.studies}
    species, target = dict.fromkeys(sources, ""), ""
    if study.bridge:
        # An alignment measures only the proteins in its networks, but pairs others too.
        proteins = pd.concat(
            [named[key][["species", "gene", "name"]] for key in (study.bridge, _PAIRED)]
        )
        likely = pairs[pairs["probability"] >= study.min_probability]
        bridge = Bridge(study.bridge, proteins, likely)
        sources, species, target = _in_one_species(sources, bridge, study)
    check_one_species(sources)

    by_gene = {name: _best_rows(table) for name, table in sources.items()}
    genes, unmapped = _gene_table(by_gene), _unmapped(sources)
    studies = pd.DataFrame(
        {
            "study": name,
            "species": species[name],
            "measured": len(rows),
            "supported": rows["supported"].sum(),
            "unmapped_ids": (unmapped["study"] == name).sum(),
            "unmapped_supported": unmapped.loc[unmapped["study"] == name, "supported"].sum(),
        }
        for name, rows in by_gene.items()
    )
    summary = {
        "species": target,
        "genes": len(genes),
        "genes_supported": (genes["sources"] > 0).sum(),
        "genes_supported_by_several": (genes["sources"] > 1).sum(),
        "unmapped_ids": len(unmapped),
    }
    overlap = compare_pairs({name: rows["supported"] for name, rows in by_gene.items()})
    return Joined(genes, overlap, studies, unmapped, summary)


def _in_one_species(
    sources: Mapping[str, pd.DataFrame], bridge: Bridge, study: Study
) -> tuple[dict[str, pd.DataFrame], dict[str, str], str]:
    """The tables under the names of one species, each study's own species, and that one."""
    species = {name: bridge.checked_species(given) for name, given in study.species.items()}
    for name, table in sources.items():
        if name not in species and "species" not in table and len(table):
            species[name] = bridge.species_of(name, table["name"])
    votes = Counter(species[name] for name in sources if name in species)
    commonest = next(iter(votes.most_common()), (bridge.proteins["species"].iloc[0],))[0]
    target = bridge.checked_species(study.report_in or commonest)

    tables = {}
    for name, table in sources.items():
        own = species.setdefault(name, target)
        if "species" in table:  # an alignment, which has the genes of several
            Bridge(name, table, bridge.orthologs).checked_species(own)
            table = table[table["species"] == own].drop(columns="species")
        tables[name] = table if own == target else bridge.carry(table, own, target)
    return tables, species, target


def _best_rows(table: pd.DataFrame) -> pd.DataFrame:
    """One row a gene. Of several probes or orthologs, the first that is supported speaks for it."""
    ranked = table[table["name"] != ""].sort_values("supported", ascending=False, kind="stable")
    return ranked.drop_duplicates("name").set_index("name").astype({"supported": bool})


def _gene_table(by_gene: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    support = pd.DataFrame({name: rows["supported"] for name, rows in by_gene.items()})
    counts = {"sources": support.eq(True).sum(axis=1), "measured_in": support.count(axis=1)}
    states = support.map({True: SUPPORTED, False: NO_EVIDENCE}.get).fillna(NOT_MEASURED)
    figures = [
        rows.drop(columns=["supported", "symbol"])
        .rename(columns={"gene": "id"})
        .add_prefix(f"{name}:")
        for name, rows in by_gene.items()
    ]
    genes = pd.concat([pd.DataFrame(counts), states, *figures], axis=1).reset_index(names="gene")
    # Among genes with equal support, fewer studies have looked at the first ones in vain.
    order = {"sources": False, "measured_in": True, "gene": True}
    return genes.sort_values(list(order), ascending=list(order.values()), ignore_index=True)


def _unmapped(sources: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The ids that can meet no other study's genes."""
    parts = []
    for name, table in sources.items():
        elsewhere = pd.concat([other["name"] for key, other in sources.items() if key != name])
        no_ortholog = table["name"] == ""
        is_alone = (table["symbol"] == "") & ~table["name"].isin(elsewhere)
        reasons = no_ortholog.map({True: "no ortholog", False: "no symbol, and in no other study"})
        rows = table.assign(study=name, reason=reasons)[no_ortholog | is_alone]
        parts.append(rows[["study", "gene", "supported", "reason"]])
    return pd.concat(parts, ignore_index=True)
