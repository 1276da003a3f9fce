import gzip

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from genesieve.alignment import Problem, align, read_problem, simulate_networks
from genesieve.alignment.inputs.similarity import read_hits
from genesieve.errors import InputError
from genesieve.networks.identifiers import UNKNOWN, Directory
from genesieve.networks.reader import read_network

HUMAN = [("P00001", "P00002"), ("P00002", "P00003"), ("P00003", "P00004")]
YEAST = [("YAL001C", "YAL002W"), ("YAL002W", "YAL003W")]
HITS = [("P00001", "YAL001C", 1e-90), ("P00002", "YAL002W", 0.0), ("P00003", "YAL003W", 2.5e-9)]
BIOGRID = (
    "#BioGRID Interaction ID\tOfficial Symbol Interactor A\tOfficial Symbol Interactor B\t"
    "Experimental System Type\tOrganism ID Interactor A\tOrganism ID Interactor B\t"
    "SWISS-PROT Accessions Interactor A\tTREMBL Accessions Interactor A\t"
    "SWISS-PROT Accessions Interactor B\tTREMBL Accessions Interactor B\n"
)


def rows(template, table):
    return "".join(template.format(*row) + "\n" for row in table)


def biogrid(table, kind="physical", taxa="9606\t9606"):
    return rows(f"1\tG{{0}}\tG{{1}}\t{kind}\t{taxa}\tQ99999|{{0}}\t-\t-\t{{1}}", table)


def blast(table, query="{0}", bits=200):
    return rows(f"{query}\t{{1}}\t45.5\t300\t20\t0\t1\t300\t1\t300\t{{2}}\t {bits}", table)


@pytest.fixture
def save(tmp_path):
    def write(text, name="file.txt"):
        (tmp_path / name).write_bytes(
            gzip.compress(text.encode()) if name.endswith("gz") else text.encode()
        )
        return tmp_path / name

    return write


def content(human=HUMAN, hits=HITS, **options):
    problem, _ = read_problem({"human": human, "yeast": YEAST}, hits, **options)
    return (
        problem.proteins.tolist(),
        problem.adjacency.toarray().tolist(),
        problem.similarity.toarray().tolist(),
    )


@pytest.mark.parametrize(
    "text",
    [
        rows("{}\t{}", HUMAN),
        "INTERACTOR_A\tINTERACTOR_B\n"
        + rows("{}\t{}", HUMAN + HUMAN)
        + "P00002\tP00001\nP00004\tP00004\n",
        "\ufeffMy network\r\n\r\nSource;Target;Weight\r\n" + rows('"{}";"{}";0,5\r', HUMAN),
        "Bait Prey\n" + rows("{}   {}", HUMAN),
        "#left\tright\n" + rows("{}\t{}", HUMAN),
        ",0,1\n" + rows("7,{},{}", HUMAN),
        "0,1\n" + rows("{},{}", HUMAN),
        '"from" "to"\n' + rows('"7" "{}" "{}"', HUMAN),
        "id,Gene A,Name A,Gene B,Name B\n" + rows("7,{},x,{},y", HUMAN),
        rows("{}\tpp\t{}", HUMAN),
        rows("7\t{}\t{}", HUMAN),
        "protein1 protein2 combined_score\n" + rows("{} {} 400", HUMAN) + "P00001 P00004 150\n",
        "#node1\tnode2\tcombined_score\n" + rows("{}\t{}\t0.9", HUMAN),
        rows("{}\t{}", [*HUMAN, ("P00001", "#N/A")]),
    ],
)
def test_networks_as_users_save_them(save, text):
    assert content(save(text, "network.gz")) == content()


@pytest.mark.parametrize(
    "network",
    [pd.DataFrame(HUMAN, columns=["x", "y"]), np.array(HUMAN), nx.Graph(HUMAN), set(HUMAN)],
)
def test_networks_in_memory(network):
    assert content(network) == content()


@pytest.mark.parametrize("first", [("A", "B"), ("gene1", "gene2"), ("0", "1")])
def test_a_first_edge_that_reads_like_a_header_is_kept(save, first):
    recurring = save(rows("{} {}", [first, (first[1], "C")]), "recurring")
    assert len(read_network(recurring, "x", known=set(), min_confidence=0).edges) == 2
    alone = save(rows("{} {}", [first, ("C", "D")]))
    assert len(read_network(alone, "x", known={first[0]}, min_confidence=0).edges) == 2


def test_biogrid_gives_physical_edges_of_one_organism_under_the_ids_of_the_hits(save):
    extra = [("P00001", "P00003")]
    path = save(
        BIOGRID + biogrid(HUMAN) + biogrid(extra, "genetic") + biogrid(extra, taxa="10090\t9606")
    )
    assert content(path) == content()
    counts = read_problem({"human": path, "yeast": YEAST}, HITS)[1]
    assert counts["human_rows_left_out_genetic"] == 1
    assert counts["human_rows_left_out_other_organism"] == 1
    by_symbol = read_network(path, "human", known={"GP00001"}, min_confidence=0)
    assert sorted(by_symbol.proteins) == ["GP00001", "GP00002", "GP00003", "GP00004"]


def test_biogrid_without_its_header_is_refused(save):
    with pytest.raises(InputError, match="37 columns but no header"):
        content(save(rows("1\t{}\t{}" + "\t-" * 34, HUMAN)))


def test_biogrid_of_all_organisms_is_refused(save):
    with pytest.raises(InputError, match="several organisms"):
        content(save(BIOGRID + biogrid(HUMAN) + biogrid(YEAST, taxa="559292\t559292")))


def test_mitab_leaves_out_negative_and_foreign_rows(save):
    header = "#ID(s) interactor A\tID(s) interactor B\t"
    header += "Taxid interactor A\tTaxid interactor B\tNegative\n"
    row = "uniprotkb:{}\tuniprotkb:{}\ttaxid:9606(human)\ttaxid:9606(Homo sapiens)\tfalse"
    extra = [("P00001", "P00003")]
    text = (
        rows(row, HUMAN)
        + rows(row.replace("false", "true"), extra)
        + rows(row.replace("9606(H", "1(H"), extra)
    )
    assert content(save(header + text))[1:] == content()[1:]


@pytest.mark.parametrize(
    ("name", "known", "proteins", "edges"),
    [
        ("biogrid_tab3.txt", "P45985", 6, 3),
        ("biogrid_tab2.txt.gz", "100135616", 4, 2),
        ("string_links.txt", "9606.ENSP00000000233", 9, 8),
    ],
)
def test_real_network_files(shared, name, known, proteins, edges):
    network = read_network(
        shared / "data/alignment/samples" / name, "x", known={known}, min_confidence=0
    )
    assert known in network.proteins
    assert len(network.edges) == edges
    assert len(network.proteins) == proteins


@pytest.mark.parametrize("name", ["blast_outfmt6.txt", "blast_outfmt7.txt"])
def test_real_blast_files(shared, name):
    table = read_hits(shared / "data/alignment/samples" / name, "x", None)
    assert len(table.scores["evalue"]) == 12
    assert (table.scores["evalue"][3], table.scores["bitscore"][3]) == (2e-67, 199)


def test_five_species_counts(five_species):
    counts = five_species[1]
    sizes = {
        name: (counts[f"{name}_proteins"], counts[f"{name}_edges"]) for name in ("human", "worm")
    }
    assert sizes == {"human": (8828, 28366), "worm": (784, 915)}
    assert counts["sequence_pairs"] == 229_944


@pytest.mark.parametrize(
    "text",
    [
        rows("{} {} {}", HITS),
        "BLAST results\n" + rows("{} {} {}", HITS),
        rows("{1},{0},{2}", HITS) + "P00001,YAL001C,1e-20\n",
        "E-value;Query;Subject\n" + rows("{2};{0};{1}", HITS).replace(".", ","),
        "p1\tp2\tscore\n" + rows("{}\t{}\t{}", HITS),
        blast(HITS, "sp|{0}|NAME_HUMAN"),
        blast(HITS, "{0}-2"),
        "".join(f"\t{column}" for column in range(12)) + "\n" + blast(HITS, "7\t{0}"),
        "# BLASTP 2.15.0+\n# 3 hits found\n" + blast(HITS) + "# BLAST processed 3 queries\n",
        "# Fields: subject id, gap opens, evalue, query id\n" + rows("{1}\t3\t{2}\t{0}", HITS),
        rows('"{}" {} {} {}', [(2 * row + 1, *hit) for row, hit in enumerate(HITS)]),
        "X,V1,V2,V3\n" + rows("{},{},{},{}", [(2 - row, *hit) for row, hit in enumerate(HITS)]),
        "My hits\n\n QSEQID ; SSEQID;EValue\n" + rows("{};{};{}\n", HITS).replace(".", ","),
    ],
)
def test_hits_as_users_save_them(save, text):
    assert content(hits=save(text)) == content()


NUMBERED = [(0, 7157, 851, 1e-90), (1, 7157, 852, 1e-20), (2, 672, 852, 1e-50)]


@pytest.mark.parametrize(
    "text",
    [
        "id,human,yeast,evalue\n" + rows("{},{},{},{}", NUMBERED),
        rows("{}\t{}\t{}\t45.5\t300\t20\t0\t1\t300\t1\t300\t{}\t200", NUMBERED),
        rows("{} {} {} {}", NUMBERED),
    ],
)
def test_row_numbers_are_not_taken_for_entrez_identifiers(save, text):
    table = read_hits(save(text), "x", None)
    assert [names.tolist() for names in table.names] == [["7157", "672"], ["851", "852"]]
    assert table.scores["evalue"].tolist() == [1e-90, 1e-20, 1e-50]


@pytest.mark.parametrize(
    "template",
    ["{} {} 300 {}", "{} {} {} 200", "{} {} {} 45.5 300 1 300 1 300 20 2 200"],
)
def test_unnamed_columns_that_are_not_blasts_are_refused(save, template):
    with pytest.raises(InputError, match="add a header that names query, subject and evalue"):
        content(hits=save(rows(template, HITS)))


def test_all_that_is_left_out_is_counted(save):
    extra = [("P00001", "P00002", 0), ("P00001", "YZZ999W", 0), ("P00004", "YAL001C", 0.5), HITS[0]]
    empty = [save(""), save("# BLASTP\n# 0 hits found\n", "b"), save("a\tb\tevalue\n", "c")]
    assert content(hits=[pd.DataFrame(HITS + extra), *empty]) == content()
    counts = read_problem({"human": HUMAN, "yeast": YEAST}, [HITS + extra, *empty])[1]
    reasons = ("unknown_protein", "within_species", "weak", "repeated")
    assert [counts[f"hits_left_out_{reason}"] for reason in reasons] == [1, 1, 1, 1]
    assert [counts[x] for x in ("hit_rows", "sequence_pairs", "empty_similarity_tables")] == [
        7,
        3,
        3,
    ]


def test_weights_are_capped_log_evalues():
    problem, _ = read_problem({"human": HUMAN, "yeast": YEAST}, HITS)
    expected = [-np.log10(2.5e-9) / 180, 0.5, 1]
    np.testing.assert_allclose(sorted(sparse.triu(problem.similarity).data), expected, rtol=1e-6)


@pytest.mark.parametrize("better", ["P00001", "P00004"])
def test_bit_scores_decide_between_evalues_of_zero(save, better):
    both = [("P00001", "YAL001C", 0.0), ("P00004", "YAL001C", 0.0)]
    text = blast(both, bits=700) + blast([(better, "YAL001C", 0.0)], bits=1500)
    assert set(align({"human": HUMAN, "yeast": YEAST}, save(text))["protein"]) == {
        better,
        "YAL001C",
    }


def test_bit_scores_are_not_taken_for_evalues():
    hits = [("P00001", "YAL001C", 50), ("P00004", "YAL001C", 500)]
    assert set(align({"human": HUMAN, "yeast": YEAST}, hits)["protein"]) == {"P00004", "YAL001C"}


@pytest.mark.parametrize(
    ("hits", "score", "message"),
    [
        ([("P00001", "YAL001C", 250)], "evalue", "are bit scores, but score: evalue"),
        (pd.DataFrame(HITS, columns=["a", "b", "evalue"]), "bitscore", "are E-values, but score"),
        (
            pd.DataFrame([("P00001", "YAL001C", 70)], columns=["a", "b", "distance"]),
            "auto",
            "set score",
        ),
        ([HITS, [("P00001", "YAL001C", 250)]], "auto", "other files hold"),
        ([("P00001", "YAL001C", 0.8)], "auto", "cannot tell"),
        (
            pd.DataFrame([("P00001", "YAL001C", 250)], columns=["a", "b", "evalue"]),
            "auto",
            "which of the 3 columns holds E-values",
        ),
        ([*HITS, ("P00001", "YAL001C", -3)], "auto", "line 4.*negative"),
        ([*HITS, ("P00001", "YAL001C", None)], "auto", "line 4.*missing"),
        ([*HITS, ("P00001", "YAL001C", np.inf)], "auto", "line 4.*infinite"),
        (HUMAN, "auto", "three columns"),
        ([("P00001", "P00002", 0)], "auto", "no usable hit.*within_species"),
        ([], "auto", "no rows"),
        (None, "auto", "one or more tables"),
        ({("P00001", "YAL001C"): 0.0}, "auto", "give a file, a data frame"),
        ([(f"TP{i}", "YAL001C", 0) for i in range(20)], "auto", "0 of the 20.*'TP0'.*'P00001'"),
        ([("TP53", "YAL001C", 0)], "auto", "0 of the 4 proteins of human.*'P00001'.*'TP53'"),
        ([{"file": HITS, "specie": ["human", "yeast"]}], "auto", "keys are file and species"),
        ({("human", "fly"): HITS}, "auto", "no network for 'fly'"),
    ],
)
def test_wrong_hits_are_refused_with_the_cause(hits, score, message):
    with pytest.raises(InputError, match=message):
        content(hits=hits, score=score)


def test_a_search_of_whole_proteomes_is_accepted():
    strangers = [(f"Q{i:05}", f"YZZ{i:03}W", 1e-30) for i in range(500)]
    counts = read_problem({"human": HUMAN, "yeast": YEAST}, HITS + strangers)[1]
    assert (counts["human_network_proteins"], counts["human_proteins"]) == (4, 504)


def test_a_small_network_may_hit_little_of_a_large_one():
    rest = [(f"Q{i:05}", f"Q{i + 1:05}") for i in range(100)]
    strangers = [(f"O{i:05}", "YAL001C", 1e-30) for i in range(5)]
    assert len(content(HUMAN + rest, HITS + strangers)[0]) == 4 + 101 + 5 + 3


def test_a_species_without_hits_draws_a_warning(caplog):
    read_problem({"human": HUMAN, "yeast": YEAST, "fly": [("a", "b")]}, HITS)
    assert [message.split(" has ")[0] for message in caplog.messages] == ["No protein of fly"]


def test_shared_identifiers_need_the_species():
    networks = {"fly": [("Act1", "Tub1")], "worm": [("Act1", "unc-1")]}
    hits = [("Tub1", "Act1", 0), ("Act1", "unc-1", 0)]
    with pytest.raises(InputError, match="'Act1' names a protein in fly and worm"):
        align(networks, hits)
    clusters = align(networks, [{"file": hits, "species": ["fly", "worm"]}])
    assert sorted(clusters.groupby("cluster")["protein"].agg(tuple)) == [
        ("Act1", "unc-1"),
        ("Tub1", "Act1"),
    ]
    with pytest.raises(InputError, match=r"species as \[fly, worm\]"):
        align(networks, {("worm", "fly"): hits})


def test_identifiers_stay_text(save, tmp_path):
    networks = {"a": save("007\t7\n1e5\tNA\n", "a"), "b": pd.DataFrame([(1, 2.0), (3, None)])}
    problem, counts = read_problem(networks, save("007\t1\t1e-30\nNA\t2\t1e-30\n"))
    problem.save(tmp_path / "problem.npz")
    assert sorted(Problem.load(tmp_path / "problem.npz").proteins) == [
        "007",
        "1",
        "1e5",
        "2",
        "7",
        "NA",
    ]
    assert (counts["sequence_pairs"], counts["b_rows_left_out_without_identifier"]) == (2, 1)


def test_only_real_versions_and_prefixes_are_stripped():
    directory = Directory(
        ["9606.ENSP00000000233", "NP_000537", "F25B5.4", "P04637", "P04637-2", "YAL068W"], range(6)
    )
    names = [
        "ENSP00000000233.5",
        "gi|1|ref|NP_000537.3|",
        "F25B5.1",
        "sp|P04637-2|P53_HUMAN",
        "P04637-3",
        "YAL068W-A",
    ]
    assert directory.find(names).tolist() == [0, 1, UNKNOWN, 4, 3, UNKNOWN]


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8)), min_size=1))
def test_edges_equal_those_of_networkx(edges):
    network, graph = read_network(edges, "x", known=set(), min_confidence=0), nx.Graph(edges)
    graph.remove_edges_from(nx.selfloop_edges(graph))
    assert sorted(map(int, network.proteins)) == sorted(graph)
    assert sorted(sorted(map(int, pair)) for pair in network.proteins[network.edges]) == sorted(
        map(sorted, graph.edges)
    )


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("inputs.study.MAX_SPECIES", "2 to 1 species"),
        ("inputs.roster.MAX_PROTEINS", "7 proteins; the limit is 1"),
        ("inputs.similarity.MAX_HITS", "3 hits; the limit is 1"),
        ("fuse.model.MAX_PROTEINS", "at most 1 proteins, not 7"),
    ],
)
def test_sizes_past_the_limit_are_refused(monkeypatch, limit, message):
    monkeypatch.setattr(f"genesieve.alignment.{limit}", 1)
    with pytest.raises(InputError, match=message):
        align({"human": HUMAN, "yeast": YEAST}, HITS, "fuse")


@pytest.mark.parametrize(
    "option", [{"ranks": "auto"}, {"ranks": {"human": 0, "yeast": 2}}, {"min_confidence": 400}]
)
def test_options_out_of_range_are_refused_by_name(option):
    with pytest.raises(InputError, match=next(iter(option))):
        align({"human": HUMAN, "yeast": YEAST}, HITS, "fuse", **option)


def test_a_misspelt_option_is_refused_with_the_right_one():
    with pytest.raises(InputError, match=r"no option 'max_evalu'; did you mean max_evalue\?"):
        align({"human": HUMAN, "yeast": YEAST}, HITS, max_evalu=0.1)


@pytest.mark.parametrize("proteins", [[200_000] * 6, [15_000] * 64])
def test_a_simulation_past_the_limits_is_refused_before_it_is_made(proteins):
    with pytest.raises(InputError, match="limits are 1,000,000 and 100,000,000"):
        simulate_networks(proteins=proteins, seed=1)


def test_a_file_of_another_format_version_is_refused(tmp_path):
    np.savez(tmp_path / "old.npz", format_version=99)
    with pytest.raises(InputError, match="has format 99"):
        Problem.load(tmp_path / "old.npz")
