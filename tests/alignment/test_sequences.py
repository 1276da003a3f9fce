"""Studies that start from FASTA files."""

import shutil
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genesieve.alignment import find_orthologs, plan, read_problem, read_references
from genesieve.alignment.inputs.fasta import longest_isoforms, read_fasta
from genesieve.alignment.settings import Study
from genesieve.alignment.study.checks import check_files
from genesieve.errors import InputError
from genesieve.results import read_result

AMINO_ACIDS = list("ACDEFGHIKLMNPQRSTVWY")
needs_diamond = pytest.mark.skipif(not shutil.which("diamond"), reason="DIAMOND is not installed")


def mutated(generator, residues, share):
    changed = generator.random(len(residues)) < share
    return np.where(changed, generator.choice(AMINO_ACIDS, len(residues)), residues)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Six genes, of which 0 and 5 are old paralogs. Two isoforms of gene 0 of a have an edge.

    a's network has symbols, which its headers give. b's has ids that only its aliases know.
    """
    folder, generator = tmp_path_factory.mktemp("fasta"), np.random.default_rng(1)
    genes = generator.choice(AMINO_ACIDS, (6, 250))
    genes[5] = mutated(generator, genes[0], 0.5)
    a, b = (["".join(mutated(generator, gene, 0.1)) for gene in genes] for _ in "ab")
    files = {
        "a.fa": "".join(f">sp|P0000{i}|G{i}_A x GN=Gene{i}\n{x}\n" for i, x in enumerate(a))
        + f">tr|Q00000|Q00000_A x GN=Gene0\n{a[0][:200]}\n",
        "b.fa": "".join(f">b{i}\n{x}*\n" for i, x in enumerate(b)),
        "a.tsv": "bait prey\nGene0 Gene1\nQ00000 Gene2\nGene1 Gene2\n",
        "b.tsv": "bait prey\n75 71\n70 71\n71 72\n",
        "b.aliases": "id\tsymbol\tentrez\n" + "".join(f"b{i}\tB-{i}\t7{i}\n" for i in range(6)),
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return {
        "networks": {name: str(folder / f"{name}.tsv") for name in "ab"},
        "sequences": {name: str(folder / f"{name}.fa") for name in "ab"},
        "aliases": {"b": str(folder / "b.aliases")},
    }


def symbols(table):
    return sorted(zip(table["symbol_a"], table["symbol_b"], strict=True))


@pytest.mark.parametrize("search", [pytest.param("diamond", marks=needs_diamond), "phmmer"])
def test_all_genes_are_aligned_under_their_symbols(study, search):
    found = find_orthologs(**study, search=search)
    assert symbols(found.orthologs) == [(f"Gene{i}", f"B-{i}") for i in range(6)]
    assert sorted(found.orthologs["protein_b"]) == ["70", "71", "72", "75", "b3", "b4"]
    assert symbols(found.interactions) == [("B-0", "B-2"), ("Gene1", "Gene5")]


def test_a_species_without_a_network_gets_predictions(study):
    found = find_orthologs(**study | {"networks": {"a": study["networks"]["a"]}}, search="phmmer")
    assert symbols(found.interactions) == [("B-0", "B-1"), ("B-0", "B-2"), ("B-1", "B-2")]


def test_references_may_use_any_name_of_a_protein(study, tmp_path):
    problem, _ = read_problem(**study, similarity=[("P00000", "B-0", 0), ("P00003", "b3", 0)])
    (tmp_path / "pairs").write_text("Q00000 B-0\nP00003 73\n")
    references, _ = read_references(problem, orthologs=tmp_path / "pairs", aliases=study["aliases"])
    pairs = references.orthologs.pairs
    assert sorted(map(sorted, problem.symbols[pairs])) == [["B-0", "Gene0"], ["B-3", "Gene3"]]


def test_aliases_reach_a_sequence_through_the_gene_in_its_header(study, tmp_path):
    (tmp_path / "b.fa").write_text("".join(f">x{i} GN=B-{i}\nMEEPL\n" for i in range(6)))
    sequences = {"b": tmp_path / "b.fa"}
    _, counts = read_problem(**study | {"sequences": sequences}, similarity=[("Gene0", "x0", 0)])
    assert (counts["b_proteins"], counts["b_network_proteins_without_sequence"]) == (6, 0)


def test_a_network_that_names_other_proteins_is_refused_before_the_search(study):
    with pytest.raises(InputError, match=r"b\.fa: has only 0 of the 4 proteins.*`aliases`"):
        check_files(Study(**study | {"aliases": {}}))


def test_without_diamond_the_plan_gives_the_remedy(study, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"apt install diamond-aligner.*search: phmmer"):
        plan.check(Study(**study))
    plan.check(Study(**study, search="phmmer"))
    plan.check(Study(**study, similarity="hits.tsv"))


def test_the_workflow_searches_each_pair_of_species(study, run_workflow, tmp_path):
    settings = study | {"search": "phmmer", "methods": ["refined"]}
    orthologs = "results/alignment/mine/orthologs.tsv"
    run_workflow(tmp_path, {"alignment": {"mine": settings}}, orthologs)
    assert symbols(read_result(tmp_path / orthologs)) == [(f"Gene{i}", f"B-{i}") for i in range(6)]
    three = Study(**settings | {"sequences": dict.fromkeys("cab", "x")})
    assert list(plan.searches(three).values()) == [("a", "b"), ("a", "c"), ("b", "c")]


@pytest.mark.parametrize(
    "headers",
    [
        ("sp|P04637|P53_HUMAN p53", "sp|P04637-2|P53_HUMAN Isoform 2 of p53"),
        ("ENSP01.4 pep gene:ENSG09.2 transcript:ENST01", "ENSP02.1 pep gene:ENSG09.2 x"),
        (
            "NP_01.3 tumor antigen p53 isoform a [H. s.]",
            "XP_02.1 tumor antigen p53 isoform X2 [H. s.]",
        ),
        ("lcl|x_1 [gene=TP53] [protein=a]", "lcl|x_2 [gene=TP53] [protein=b]"),
        ("CE01 wormpep=CE01 gene=WBGene01", "CE02 wormpep=CE02 gene=WBGene01"),
        ("AT1G01010.1 | NAC", "AT1G01010.2 | NAC"),
    ],
)
def test_isoforms_are_known_by_their_headers(tmp_path, headers):
    (tmp_path / "fa").write_text(">{}\nMEEPQ\n>{}\nMEEPQLL\n>other\nMEEP\n".format(*headers))
    kept = longest_isoforms(read_fasta(tmp_path / "fa"))
    assert [record.residues for record in kept] == ["MEEP", "MEEPQLL"]


@given(
    sequences=st.lists(st.text(AMINO_ACIDS, max_size=30).map("MEEPL".__add__), min_size=1),
    width=st.integers(1, 20),
    ending=st.sampled_from(["\n", "\r\n", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    case=st.sampled_from([str.lower, str.upper]),
)
def test_fasta_as_users_save_it(tmp_path_factory, sequences, width, ending, encoding, case):
    records = (f">p{i} é\n{textwrap.fill(case(x) + '*', width)}\n" for i, x in enumerate(sequences))
    path = tmp_path_factory.getbasetemp() / "saved.fa"
    path.write_bytes(f"My proteins\n{''.join(records)}".replace("\n", ending).encode(encoding))
    found = [(record.name, record.residues) for record in read_fasta(path)]
    assert found == [(f"p{i}", residues) for i, residues in enumerate(sequences)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a1\ta2\n", "not a FASTA file"),
        (">a\nATGGCCATTN\n>b\nATGCCGTTAGCC\n", "holds DNA"),
        (">a x\nMEEP\n>a y\nMEEL\n", "two sequences are named 'a'"),
        (">a\nMEEP>b\nMEEL\n", "'>' in a is no amino acid"),
        (">\nMEEP\n", "no name"),
        (">a\n" + "M" * 100_001, "the limit is 100,000"),
    ],
    ids=lambda text: text[:20],
)
def test_wrong_fasta_files_are_refused(tmp_path, text, message):
    (tmp_path / "fa").write_text(text)
    with pytest.raises(InputError, match=message):
        read_fasta(tmp_path / "fa")
