"""Genes across analyses, on small tables whose right answer can be counted by hand."""

import pandas as pd
import pytest
from scipy.stats import fisher_exact

from genesieve.errors import InputError
from genesieve.evidence.settings import Study
from genesieve.evidence.study.join import join_studies
from genesieve.results import write_table

HUMAN = ["TP53", "KRAS", "BRCA1", "EGFR", "MYC", "PTEN"]
MOUSE = ["Trp53", "Kras", "Brca1", "Egfr", "Myc", "Pten"]


@pytest.fixture
def join(tmp_path):
    def join(tables, **settings):
        for name, table in tables.items():
            path = tmp_path / (name if name.endswith(".tsv") else f"{name}/gene_evidence.tsv")
            path.parent.mkdir(parents=True, exist_ok=True)
            write_table(table, path)
        names = [name for name in tables if not name.startswith("alignment/")]
        return join_studies(Study(**{"studies": names} | settings), tmp_path)

    return join


def measured(genes, supported, symbols="", **figures):
    is_supported = [gene in supported for gene in genes]
    return pd.DataFrame({"gene": genes, "symbol": symbols, "supported": is_supported, **figures})


def alignment(probabilities=0.9, in_modules=()):
    human, mouse = ([f"{side}{n}" for n in range(6)] for side in "hm")
    proteins = measured(human + mouse, in_modules, HUMAN + MOUSE)
    pairs = {"species_a": "human", "protein_a": human, "species_b": "mouse", "protein_b": mouse}
    pairs |= {"symbol_a": HUMAN, "symbol_b": MOUSE}
    return {
        "alignment/both": proteins.assign(species=["human"] * 6 + ["mouse"] * 6),
        "alignment/both/orthologs.tsv": pd.DataFrame(pairs | {"probability": probabilities}),
    }


def test_genes_are_ordered_by_support_and_not_measured_is_not_no_evidence(join):
    genes = join(
        {
            "expression/a": measured(HUMAN[:4], ["EGFR", "KRAS"], q_value=[0.9, 0.01, 0.5, 0.02]),
            "gwas/b": measured(HUMAN[2:], ["EGFR", "BRCA1"]),
        }
    ).genes.set_index("gene")
    assert genes["sources"].head(4).to_dict() == {"EGFR": 2, "KRAS": 1, "BRCA1": 1, "MYC": 0}
    assert list(genes.index[:3]) == ["EGFR", "KRAS", "BRCA1"]
    assert list(genes.loc["KRAS", ["expression/a", "gwas/b"]]) == ["supported", "not measured"]
    assert list(genes.loc["BRCA1", ["expression/a", "gwas/b"]]) == ["no evidence", "supported"]
    assert genes.loc["EGFR", "expression/a:q_value"] == 0.02


def test_ids_old_symbols_and_probes_of_one_gene_meet(join):
    ensembl = ["ENSG00000141510.18", "ENSG00000141736.14", "ENSG00000133703.14"]
    probes = measured(["p1", "p2", "p3", "p4"], ["p2", "p3"], ["TP53", "TP53", "HER2", "KRAS"])
    genes = join({"expression/a": measured(ensembl, ensembl[:2]), "expression/b": probes}).genes
    assert genes.set_index("gene")["sources"].to_dict() == {"ERBB2": 2, "TP53": 2, "KRAS": 0}
    assert list(genes["expression/b:id"]) == ["p3", "p2", "p4"]


def test_a_mouse_locus_meets_a_human_paper(join):
    joined = join(
        {
            "literature/papers": measured(["TP53", "KRAS"], ["TP53", "KRAS"]),
            "gwas/mice": measured([*MOUSE, "Gm1"], ["Trp53", "Kras", "Gm1"]),
            **alignment([0.9, 0.2, 0.9, 0.9, 0.9, 0.9], in_modules=["h0", "m2"]),
        },
        studies=["literature/papers", "gwas/mice", "alignment/both"],
    )
    genes = joined.genes.set_index("gene")
    assert (genes.loc["TP53", "sources"], genes.loc["TP53", "gwas/mice:id"]) == (3, "Trp53")
    assert genes.loc["KRAS", "gwas/mice"] == "not measured"  # its ortholog is too unlikely
    assert genes.loc["BRCA1", "sources"] == 0  # only the mouse protein is in a module
    assert list(joined.unmapped["gene"]) == ["Kras", "Gm1"]
    assert list(joined.studies["species"]) == ["human", "mouse", "human"]


def test_the_table_can_list_the_other_species(join):
    tables = {"literature/a": measured(HUMAN, HUMAN[:1]), "gwas/b": measured(MOUSE, MOUSE[:1])}
    joined = join(tables | alignment(), orthologs="alignment/both", report_in="mouse")
    assert list(joined.genes.loc[0, ["gene", "sources"]]) == ["Trp53", 2]


def test_orthologs_outside_the_networks_carry_evidence_too(join):
    tables = {
        "literature/a": measured(HUMAN, ["MYC"]),
        "gwas/b": measured(MOUSE, ["Myc"]),
    } | alignment()
    tables["alignment/both"] = tables["alignment/both"].head(2)
    assert list(join(tables, orthologs="alignment/both").genes.loc[0, ["gene", "sources"]]) == [
        "MYC",
        2,
    ]


@pytest.mark.parametrize("settings", [{}, {"orthologs": "alignment/both"}])
def test_a_study_that_found_no_gene_measured_none(join, settings):
    tables = {"literature/a": measured([], []), "gwas/b": measured(MOUSE, ["Myc"])}
    joined = join(tables | alignment(), **settings)
    assert list(joined.genes.loc[0, ["gene", "sources", "literature/a"]]) == [
        "Myc",
        1,
        "not measured",
    ]
    assert joined.overlap["p_value"].isna().all()


def test_two_species_without_orthologs_are_refused_though_a_symbol_is_shared(join):
    tables = {"literature/a": measured([*HUMAN, "C3"], []), "gwas/b": measured([*MOUSE, "C3"], [])}
    with pytest.raises(InputError, match="set `orthologs`"):
        join(tables)


def test_studies_without_a_common_gene_are_refused(join):
    with pytest.raises(InputError, match=r"no gene in common .* set `aliases`"):
        join({"expression/a": measured(HUMAN, []), "gwas/b": measured(["x1", "x2"], [])})


def test_a_species_in_doubt_must_be_named(join):
    tables = {"expression/a": measured(HUMAN, []), "gwas/b": measured(["Kras", "MYC"], ["Kras"])}
    with pytest.raises(InputError, match=r"gwas/b fit both .* species: \{gwas/b:"):
        join(tables | alignment(), orthologs="alignment/both")
    joined = join(tables | alignment(), orthologs="alignment/both", species={"gwas/b": "mouse"})
    assert joined.genes.loc[0, "gene"] == "KRAS"


def test_the_overlap_is_fishers_test_among_the_genes_that_both_measured(join):
    names = [f"gene{n}" for n in range(300)]
    overlap = join(
        {
            "expression/a": measured(names[:200], names[:10] + names[100:120]),
            "gwas/b": measured(names[100:], names[112:130] + names[250:]),
            "literature/list": measured(names[:5], names[:5]),
        }
    ).overlap
    first, against_list, apart = overlap.itertuples()
    assert (first.background, first.shared, first.expected) == (100, 8, 3.6)
    reference = fisher_exact([[8, 12], [10, 70]], alternative="greater").pvalue
    assert (first.p_value, first.adjusted_p) == pytest.approx((reference, 2 * reference))
    reference = fisher_exact([[5, 25], [0, 170]], alternative="greater").pvalue
    assert against_list.p_value == pytest.approx(reference)
    assert pd.isna(apart.p_value)
