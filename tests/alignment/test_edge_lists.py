import networkx as nx
import pytest

from genesieve.errors import InputError
from genesieve.networks.reader import read_network

EDGES = [(a, b) for a in range(1, 9) for b in range(a + 1, 9)]
KNOWN = {str(protein) for protein in range(1, 9)}


def read(source, known=KNOWN):
    network = read_network(source, "x", known=known, min_confidence=0.4)
    return sorted(tuple(sorted(pair)) for pair in network.proteins[network.edges]), network.counts


def expected(name="{}"):
    return [(name.format(a), name.format(b)) for a, b in EDGES]


@pytest.fixture
def save(tmp_path):
    def write(header, template, footer=""):
        rows = [template.format(a=a, b=b, row=row) for row, (a, b) in enumerate(EDGES, start=1)]
        (tmp_path / "network").write_text("\n".join([header, *rows, footer]))
        return tmp_path / "network"

    return write


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("", "S{a}\t{a}\tS{b}\t{b}"),
        ("", "S{a}\tS{b}\t{a}\t{b}"),
        ("", '"{row}" {a} {b}'),
        ("", "{a} {b} {row}"),
        ("Bait Symbol,Bait Entrez,Prey Symbol,Prey Entrez", "S{a},{a},S{b},{b}"),
        ("SymbolA,SymbolB,GeneA,GeneB", "S{a},S{b},{a},{b}"),
    ],
)
def test_the_ends_are_the_columns_with_the_identifiers_of_the_hits(save, header, template):
    assert read(save(header, template))[0] == expected()


def test_a_systematic_name_among_the_symbols_does_not_make_them_the_ends(save):
    path = save("", "S{a}\tY{a}\tS{b}\tY{b}", "Y1\tY1\tY2\tY2")
    assert read(path, {f"Y{protein}" for protein in KNOWN})[0] == expected("Y{}")


def test_a_chain_is_not_taken_for_numbered_rows():
    chain = [(protein, protein + 1, 1) for protein in range(1, 30)]
    assert read(chain)[0] == read([edge[:2] for edge in chain])[0]


def test_a_sif_relation_is_no_protein_even_if_only_one_end_has_hits():
    assert read([("1", "pp", "X"), ("1", "pp", "Y")])[0] == [("1", "X"), ("1", "Y")]


@pytest.mark.parametrize(
    ("header", "physical", "genetic"),
    [
        (
            "Entrez.Gene.Interactor.A,Entrez.Gene.Interactor.B,Experimental.System.Type",
            "physical",
            "genetic",
        ),
        ("INTERACTOR_A,INTERACTOR_B,EXPERIMENTAL_SYSTEM", "Two-hybrid", "Dosage Rescue"),
        (
            "#ID Interactor A,ID Interactor B,Interaction Types",
            'psi-mi:"MI:0407"(direct interaction)',
            'psi-mi:"MI:0794"(synthetic genetic interaction defined by inequality)',
        ),
    ],
)
def test_genetic_interactions_are_left_out_in_every_format(save, header, physical, genetic):
    edges, counts = read(save(header, "{a},{b}," + physical, f"1,9,{genetic}"))
    assert (edges, counts["genetic interactions (ignored)"]) == (expected(), 1)


def test_string_links_without_their_header_keep_the_threshold(save):
    path = save("", "9606.E{a} 9606.E{b} 700", "9606.E1 9606.E9 150")
    assert read(path)[0] == expected("9606.E{}")


def test_a_graphs_lone_nodes_are_counted():
    graph = nx.MultiGraph(EDGES)
    graph.add_node(9)
    edges, counts = read(graph)
    assert (edges, counts["nodes without an edge (ignored)"]) == (expected(), 1)


def test_a_gene_called_nan_costs_no_rows_above_it(save):
    assert read(save("", "P{a} P{b}", "P1 nan"))[0] == sorted([*expected("P{}"), ("P1", "nan")])


@pytest.mark.parametrize(
    ("headings", "name", "ignored"),
    [
        ("Yeast network", "YAL00{}C", 1),
        ("PPI network", "GENE" + "{}", 1),
        ("Yeast 2024", "{}", 1),
        ("Table S1", "P{}", 1),
        ("Koeder Beute", "P{}", 1),
        ("Yeast network\nKoeder Beute", "P{}", 2),
        ("Yeast network\nprotein1 protein2", "P{}", 1),
        ("Protein interactors\nbait prey", "P{}", 1),
        ("Column1 Column2", "Trp{}", 0),
    ],
)
def test_headings_as_wide_as_an_edge_are_left_out_and_counted(save, headings, name, ignored):
    template = " ".join(name.format(end) for end in ("{a}", "{b}"))
    edges, counts = read(save(headings, template), {name.format(1)})
    assert edges == expected(name)
    assert counts.get("titles or unusual headers (ignored)", 0) == ignored


@pytest.mark.parametrize(
    ("first", "name"),
    [("Table S1", "Act{}"), ("Q0045 Q0050", "YAL00{}C"), ("TP1 interactors", "TP{}")],
)
def test_a_first_row_in_doubt_is_refused_until_a_header_makes_it_an_edge(save, first, name):
    template = f"{name.format('{a}')} {name.format('{b}')}"
    with pytest.raises(InputError, match=f"line 1: cannot tell whether '{first}' is a title"):
        read(save(first, template, "Actb Actg"))
    edges, _ = read(save(f"protein_a protein_b\n{first}", template, "Actb Actg"))
    assert tuple(sorted(first.split())) in edges


@pytest.mark.parametrize(("first", "name"), [("gene91 gene92", "gene{}"), ("TP53 ZNF7", "P{}")])
def test_a_lone_first_edge_that_looks_like_the_others_is_kept(save, first, name):
    edges, _ = read(save(first, f"{name.format('{a}')} {name.format('{b}')}"))
    assert edges == sorted([tuple(first.split()), *expected(name)])


def test_a_title_above_string_links_leaves_their_threshold(save):
    path = save("Human STRING links", "9606.E{a} 9606.E{b} 700", "9606.E1 9606.E9 150")
    assert read(path)[0] == expected("9606.E{}")
