import networkx as nx
import pytest

from genesieve.errors import InputError
from genesieve.networks.identifiers import plainest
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
    assert (edges, counts["rows_left_out_genetic"]) == (expected(), 1)


def test_string_links_without_their_header_keep_the_threshold(save):
    path = save("", "9606.E{a} 9606.E{b} 700", "9606.E1 9606.E9 150")
    assert read(path)[0] == expected("9606.E{}")


def test_a_graphs_lone_nodes_are_counted():
    graph = nx.MultiGraph(EDGES)
    graph.add_node(9)
    edges, counts = read(graph)
    assert (edges, counts["nodes_left_out_without_edge"]) == (expected(), 1)


@pytest.mark.parametrize("name", ["NA", "nan", "None"])
def test_a_missing_value_is_no_protein_unless_one_of_that_name_is_known(save, name):
    path = save("", "{a} {b}", f"1 {name}\n2 {name}")
    edges, counts = read(path)
    assert (edges, counts["rows_left_out_without_identifier"]) == (expected(), 2)
    assert read(path, KNOWN | {name})[0] == sorted([*expected(), ("1", name), ("2", name)])


@pytest.mark.parametrize(
    ("headings", "template"),
    [
        ("Yeast network\nprotein1 protein2", "{a} {b}"),
        ("Protein interactors\nbait prey", "{a} {b}"),
        ("Column1 Column2", "{a} {b}"),
        ("#left right", "{a} {b}"),
        ("Koeder Beute Gewicht", "{a} {b} 0.5"),
    ],
)
def test_titles_above_a_header_and_marked_headers_are_no_edges(save, headings, template):
    assert read(save(headings, template))[0] == expected()


@pytest.mark.parametrize(
    ("header", "template"), [("protein_a protein_b", ""), ("from to combined_score", " 900")]
)
def test_the_second_header_of_joined_files_is_no_edge(save, header, template):
    path = save(header, "{a} {b}" + template, f"{header}\n1 9{template}")
    assert read(path)[0] == sorted([*expected(), ("1", "9")])


@pytest.mark.parametrize("first", ["Yeast network", "HEK293 Y2H", "Q0045 Q0050"])
def test_a_first_row_in_doubt_is_refused_until_a_header_makes_it_an_edge(save, first):
    with pytest.raises(InputError, match=f"line 1: cannot tell whether '{first}' is a title"):
        read(save(first, "P{a} P{b}"))
    edges, _ = read(save(f"protein_a protein_b\n{first}", "P{a} P{b}"))
    assert tuple(sorted(first.split())) in edges


def test_a_title_above_string_links_leaves_their_threshold(save):
    path = save("Human STRING links", "9606.E{a} 9606.E{b} 700", "9606.E1 9606.E9 150")
    assert read(path)[0] == expected("9606.E{}")


def test_the_score_of_strings_api_is_a_confidence(save):
    header = "stringId_A stringId_B preferredName_A preferredName_B ncbiTaxonId score"
    path = save(header, "9606.E{a} 9606.E{b} {a} {b} 9606 0.9", "9606.E1 9606.E9 1 9 9606 0.2")
    assert read(path)[0] == expected()


@pytest.mark.parametrize("header", ["", "gene1 gene2 score"])
def test_another_score_is_a_confidence_only_on_request(save, header):
    path = save(header, "{a} {b} 0.9", "1 9 0.2")
    assert len(read_network(path).edges) == len(EDGES) + 1
    assert len(read_network(path, any_score=True).edges) == len(EDGES)


def test_proteins_given_one_name_are_merged():
    network = read_network([("a", "c"), ("b", "c"), ("a", "b")], names={"a": "X", "b": "X"})
    assert network.proteins[network.edges].tolist() == [["X", "c"]]


@pytest.mark.parametrize(
    "template",
    [
        "DIP-{a}N|refseq:NP_{a}|uniprotkb:P0000{a}\tDIP-{b}N|uniprotkb:P0000{b}\t-\t-",
        "entrez gene/locuslink:7{a}\tentrez gene/locuslink:7{b}\t"
        "biogrid:{a}|uniprot/swiss-prot:P0000{a}\tbiogrid:{b}|uniprot/swiss-prot:P0000{b}",
        "uniprotkb:P0000{a}-PRO_0000000092\tuniprotkb:P0000{b}|intact:EBI-{b}\t-\t-",
    ],
)
def test_mitab_gives_the_known_identifier_of_each_list(save, template):
    header = "#ID(s) interactor A\tID(s) interactor B\t"
    header += "Alt. ID(s) interactor A\tAlt. ID(s) interactor B"
    edges, _ = read(save(header, template), {f"P0000{protein}" for protein in KNOWN})
    assert sorted(tuple(sorted(map(plainest, edge))) for edge in edges) == expected("P0000{}")
