import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genesieve.errors import InputError
from genesieve.literature.inputs import variant_lists
from genesieve.literature.inputs.variant_lists import read_variant_list
from genesieve.literature.linking.roles import likely_effects, read_roles

VCF = "##fileformat=VCFv4.2\n{}\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
VCF += "7\t1\t{}\tA\tT\t.\t.\t{}\n"
VEP = '##INFO=<ID=CSQ,Number=.,Type=String,Description="From VEP. Format: Allele|Consequence|{}">'
SNPEFF = (
    '##INFO=<ID=ANN,Number=.,Type=String,Description="Functional annotations: '
    "'Allele | Annotation | Gene_Name | HGVS.c | HGVS.p' \">"
)


def read(folder, content, **options):
    (folder / "list").write_text(content)
    listed = read_variant_list(folder / "list", **options)
    return [" ".join([gene, *names]) for gene, names in listed[["gene", "names"]].to_numpy()]


@pytest.mark.parametrize(
    ("header", "number", "info", "expected"),
    [
        (
            VEP.format("SYMBOL|HGVSc|HGVSp|Existing_variation|CANONICAL"),
            ".",
            "DP=3;CSQ=T|missense|BRAF|E1:c.1919T>A|P1:p.Val640Glu|rs113488022&COSV1|,"
            "T|missense|BRAF|E2:c.1799T>A|P2:p.Val600Glu|rs113488022|YES,"
            "T|upstream_gene_variant|NDUFB2|||rs113488022|YES",
            "BRAF V600E c.1799T>A V640E c.1919T>A rs113488022",
        ),
        (VEP.format("SYMBOL|HGVSp"), ".", "CSQ=T|silent|TP53|P:p.Thr125%3D", "TP53 T125T"),
        (
            VEP.format("SYMBOL|Protein_position|Amino_acids"),
            ".",
            "CSQ=T|m|KRAS|12|G/D",
            "KRAS G12D",
        ),
        (SNPEFF, "rs334", "ANN=T|missense|HBB|c.20A>T|p.Glu7Val", "HBB E7V c.20A>T rs334"),
        (SNPEFF, "rs334", "DP=3", " rs334"),
    ],
)
def test_annotated_vcfs(tmp_path, header, number, info, expected):
    assert read(tmp_path, VCF.format(header, number, info)) == [expected]


def test_a_maf_gives_each_variant_once_with_all_its_names(tmp_path):
    maf = (
        "#version 2.4\nHugo_Symbol\tGene\tHGVSc\tHGVSp_Short\tdbSNP_RS\tall_effects\n"
        "MLL\tENSG1\tc.35G>A\tp.G12D\tnovel\tMLL,missense,p.Gly9Asp,T2;OTHER,missense,p.Ala1Val,T3\n"
        "MLL\tENSG1\t\tp.G12D\trs123\t\nTP53\tENSG2\tc.376-20A>G\t\t\t\n"
    )
    assert read(tmp_path, maf) == ["KMT2A G12D c.35G>A G9D rs123", "TP53 c.376-20A>G"]


def test_x_is_a_stop_unless_the_user_says_otherwise(tmp_path):
    table = "gene,variant\nNRAS,Q61X\nFLT3,D835H/Y\nVHL,A149S (c.445G>T)\n"
    assert read(tmp_path, table) == ["NRAS Q61*", "FLT3 D835H D835Y", "VHL A149S c.445G>T"]
    assert read(tmp_path, table, x_means="any")[0] == "NRAS codon 61"


def test_a_workbooks_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for sheet, gene in {"One": "KRAS", "Two": "NRAS"}.items():
            pd.DataFrame({"Gene": [gene], "Mutation": "G12D"}).to_excel(book, sheet_name=sheet)
    assert list(read_variant_list(f"{tmp_path}/a.xlsx#Two")["gene"]) == ["NRAS"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (VCF.format("##source=caller", ".", "DP=3"), "annotate it with VEP"),
        (VCF.format(SNPEFF, ".", "DP=3")[:-12], "line 4: lacks columns"),
        ("gene,sample\nBRAF,a\n", "no column 'variant' or 'HGVSp_Short'"),
        ("gene,variant\nBRAF,yes\n", "no row has a variant"),
        ("gene,variant\nBRAF,V600E\nBRAF,V600K\n", "limit"),
    ],
)
def test_faults_are_named(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(variant_lists, "MAX_ROWS", 1)
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@given(
    st.lists(st.sampled_from(["ANN=", "T", "BRAF", "p.V600E", "c.", ":", *"|,;=%/"]), max_size=20)
)
def test_any_annotation_is_read(tmp_path_factory, pieces):
    listed = read(tmp_path_factory.getbasetemp(), VCF.format(SNPEFF, "rs334", "".join(pieces)))
    assert all(each.endswith("rs334") for each in listed)


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("tcga_laml.maf.gz", "ABCA10 K960R"),
        ("vcf2maf_b38.maf.gz", "RUNX1 L429R"),
        ("vep_tp53.vcf.gz", "TP53"),
        ("snpeff_chr22.vcf.gz", "TRMT2A P629S"),
    ],
)
def test_real_lists(shared, name, first):
    listed = read_variant_list(shared / "studies/literature/data/variants" / name)
    assert (listed["gene"] + " " + listed["variant"]).str.startswith(first).any()
    assert listed["names"].map(bool).mean() > 0.9


def test_likely_effects_follow_the_kind_and_then_the_role(tmp_path):
    (tmp_path / "roles").write_text(
        "role\tgene_normalized\tcitation_count\n"
        "Oncogene\tHER2\t9\nTumor_Suppressor\tERBB2\t2\nTumor_Suppressor\tTP53\t5\n"
    )
    expected = {
        ("ERBB2", "V777L"): "gain",
        ("ERBB2", "R100*"): "loss",
        ("TP53", "R175H"): "loss",
        ("TP53", "amplification"): "gain",
        ("TP53", "T125T"): "",
        ("TP53", "rs1042522"): "",
        ("TTN", "A100T"): "",
    }
    genes, variations = map(pd.Series, zip(*expected, strict=True))
    effects = likely_effects(genes, variations, read_roles(tmp_path / "roles"))
    assert list(effects) == list(expected.values())
