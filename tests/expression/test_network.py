import networkx as nx
import numpy as np
import pandas as pd
import pytest

from genesieve.errors import InputError
from genesieve.expression.paper.claims import PAPER_COMMON_GENES
from genesieve.expression.paper.public import colon_annotation, golden_spike_tables
from genesieve.expression.plan import COLON
from genesieve.expression.settings import Network
from genesieve.expression.study.network import describe_list, read_gene_network

GRAPH = nx.powerlaw_cluster_graph(200, 3, 0.5, seed=0)


def read(links, genes, **settings):
    return read_gene_network(Network(links=links, **settings), pd.DataFrame({"gene": genes}))


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    """GRAPH in the layout of STRING's downloads, with some weak links besides."""
    folder = tmp_path_factory.mktemp("string")
    links = [(a, b, 400) for a, b in GRAPH.to_directed().edges] + [(0, b, 399) for b in range(200)]
    lines = [f"9606.ENSP{a} 9606.ENSP{b} {score}\n" for a, b, score in links]
    (folder / "links.txt").write_text("protein1 protein2 combined_score\n" + "".join(lines))
    lines = [f"9606.ENSP{node}\tG{node}\t100\tA kinase; binds 5'-ends, too.\n" for node in GRAPH]
    header = "#string_protein_id\tpreferred_name\tprotein_size\tannotation\n"
    (folder / "info.txt").write_text(header + "".join(lines))
    return read(folder / "links.txt", ["G1"], info=folder / "info.txt")


def test_statistics_match_networkx(network):
    nodes = network.nodes_of([f"g{node}" for node in range(40)] + ["G1", "unknown"])
    found = describe_list(network, nodes, np.arange(200), seed=0)
    inner = GRAPH.subgraph(range(40))
    assert (found["nodes"], found["edges"]) == (40, inner.number_of_edges())
    assert found["clustering"] == pytest.approx(nx.average_clustering(inner))
    assert found["expected_edges_array"] == pytest.approx(nx.density(GRAPH) * 40 * 39 / 2, rel=0.03)
    assert found["p_array"] == 1 / 2000


def test_a_list_is_unremarkable_among_equally_connected_genes(network):
    hubs = network.nodes_of(f"G{node}" for node in range(60))
    sample = np.random.default_rng(0).choice(hubs, 30, replace=False)
    assert describe_list(network, sample, hubs, seed=0)["p_array"] > 0.05
    assert describe_list(network, sample, np.arange(200), seed=0)["p_array"] < 0.01


@pytest.mark.parametrize("min_score", [700, 0.7])
def test_the_lowest_score_is_out_of_one_or_of_a_thousand(tmp_path, min_score):
    path = tmp_path / "links.txt"
    path.write_text("protein1 protein2 combined_score\nA B 950\nB C 700\nC D 160\nA C 155\n")
    network = read(path, ["A"], min_score=min_score)
    assert (network.adjacency.nnz // 2, network.weak_links) == (2, 2)
    found = describe_list(network, np.arange(3), np.arange(3), seed=0)
    assert (found["clustering"], found["string_clustering"]) == (0, pytest.approx(2 / 3))


def test_a_sif_files_kind_of_link_is_no_protein(tmp_path):
    (tmp_path / "links.sif").write_text("A\tpp\tB\nB\tpp\tC\n")
    assert list(read(tmp_path / "links.sif", ["A"]).names) == ["A", "B", "C"]


def test_ids_that_the_network_lacks_are_an_error(tmp_path):
    (tmp_path / "links.csv").write_text("node1,node2\nA,B\n")
    with pytest.raises(InputError, match=r"links.csv: no gene is in the network.*ENSG01"):
        read(tmp_path / "links.csv", ["ENSG01"])


def test_enrichment_matches_the_reference_on_string(shared):
    string = read(shared / "data/expression/string_v12_score800_symbols.tsv.gz", ["TP53"])
    examples = pd.read_csv(shared / "data/expression/oracles/network_examples_own.csv")
    for example in examples.itertuples():
        nodes = string.nodes_of(example.symbols.split())
        found = describe_list(string, nodes, nodes, seed=0)
        ours = [found[key] for key in ("edges", "clustering", "expected_edges_genome", "p_genome")]
        np.testing.assert_allclose(
            ours, [example.edges, example.clustering, example.expected, example.p]
        )


def test_public_data_converts_to_the_reference_tables(shared):
    matrix, sheet, truth = golden_spike_tables(shared / "mirror/golden_spike/choedata.rda")
    reference = pd.read_csv(shared / "data/expression/golden_spike.csv")
    np.testing.assert_allclose(matrix[sheet["sample"]], reference.filter(regex=r"^[CS]\d"))
    assert list(truth["changed"]) == list(reference["is_de"])
    assert list(sheet["group"]) == ["control"] * 3 + ["spiked"] * 3

    genes = colon_annotation(
        probes=COLON / "annotation.tsv",
        accessions=shared / "mirror/colon/accessions.csv",
        symbols=COLON / "symbols.tsv",
    )
    for accession, rows in PAPER_COMMON_GENES.items():
        assert list(genes["gene"][genes["accession"] == accession]) == rows
    assert genes["symbol"].equals(pd.read_csv(shared / "data/expression/colon_genes.csv")["symbol"])
