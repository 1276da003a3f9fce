import gzip

import pytest

from genesieve.alignment import read_problem, read_references
from genesieve.errors import InputError

ONTOLOGY = "format-version: 1.2\nontology: go\n" + "".join(
    f"\n[Term]\nid: {term}\nname: name of {term}\nnamespace: {space}\n{links}"
    for term, space, links in [
        ("GO:0008150", "biological_process", ""),
        ("GO:0003674", "molecular_function", ""),
        ("GO:1", "biological_process", "is_a: GO:0008150 ! root\n"),
        ("GO:2", "biological_process", "is_a: GO:0008150\n"),
        (
            "GO:3",
            "biological_process",
            "relationship: part_of GO:1\nrelationship: regulates GO:2\n",
        ),
        ("GO:4", "molecular_function", "is_a: GO:0003674\nrelationship: part_of GO:2\n"),
    ]
)


@pytest.fixture(scope="module")
def pair():
    networks = {"a": [("a1", "a2"), ("a3", "a4")], "b": [("b1", "b2")]}
    return read_problem(networks, [("a1", "b1", 0)])[0]


def line(protein, term, *, qualifier="", evidence="IDA", aspect="P", column=1):
    cells = [
        "DB",
        "X",
        "Y",
        qualifier,
        term,
        "PMID:1",
        evidence,
        "",
        aspect,
        '"odd! name',
        "Z",
        "protein",
        "taxon:1",
        "2020",
        "DB",
    ]
    cells[column] = protein
    return "\t".join(cells) + "\n"


def terms_of(problem, terms):
    return {
        (problem.proteins[p], terms.ids[t]) for p, t in zip(*terms.matrix.nonzero(), strict=True)
    }


def test_terms_rise_to_one_depth_and_negated_or_inferred_ones_are_left_out(pair, tmp_path):
    (tmp_path / "go.obo").write_text(ONTOLOGY)
    (tmp_path / "a.gaf").write_text(
        "!gaf-version: 2.2\n"
        + line("a1", "GO:3", qualifier="involved_in")
        + line("a1", "GO:4", aspect="F").replace("\n", "\t\tisoform\n")
        + line("a2", "GO:1", qualifier="NOT|involved_in")
        + line("a2", "GO:2", evidence="IEA")
        + line("a3", "GO:0008150")
        + line("a4", "GO:999")
    )
    references, counts = read_references(
        pair,
        annotations={"a": tmp_path / "a.gaf"},
        ontology=tmp_path / "go.obo",
        bp_depth=1,
        mf_depth=1,
    )
    assert terms_of(pair, references.terms["BP"]) == {("a1", "GO:1")}
    assert terms_of(pair, references.terms["MF"]) == {("a1", "GO:4")}
    assert references.terms["BP"].names.tolist() == ["name of GO:1"]
    assert terms_of(pair, references.lineages["BP"]) == {("a1", "GO:1"), ("a1", "GO:3")}
    assert sum(count for item, count in counts.items() if "left_out" in item) == 3


def test_an_annotation_to_a_merged_term_counts_for_the_term_that_took_it_in(pair, tmp_path):
    (tmp_path / "go.obo").write_text(ONTOLOGY + "alt_id: GO:44\n")
    (tmp_path / "a.gaf").write_text(line("a1", "GO:44", aspect="F"))
    references, _ = read_references(
        pair, annotations={"a": tmp_path / "a.gaf"}, ontology=tmp_path / "go.obo", mf_depth=1
    )
    assert terms_of(pair, references.terms["MF"]) == {("a1", "GO:4")}


@pytest.mark.parametrize(("column", "cell"), [(1, "a1"), (2, "a1"), (10, "alias|a1")])
def test_proteins_are_found_by_accession_symbol_or_synonym(pair, tmp_path, column, cell):
    (tmp_path / "a.gaf").write_text(line(cell, "GO:1", column=column))
    references, _ = read_references(pair, annotations={"a": tmp_path / "a.gaf"})
    assert terms_of(pair, references.terms["BP"]) == {("a1", "GO:1")}


def test_a_real_gaf_file(shared):
    name, symbol, term = "zfin_gaf22.gaf", "ctnnb1", "GO:0007155"
    problem, _ = read_problem({"a": [(symbol, "x")], "b": [("y", "z")]}, [(symbol, "y", 0)])
    references, _ = read_references(
        problem, annotations={"a": shared / "data/alignment/samples" / name}, evidence=["IC"]
    )
    assert terms_of(problem, references.terms["BP"]) == {(symbol, term)}


@pytest.mark.parametrize(
    ("gaf", "obo", "message"),
    [
        (line("Q1", "GO:1"), ONTOLOGY, "only 0 of.*'Q1'.*'a1'"),
        ("a1\tGO:1\n", ONTOLOGY, "not a GAF file"),
        (line("a1", "GO:1", evidence="IEA"), ONTOLOGY, "no annotation is usable"),
        (line("a1", "GO:1"), "<html>\n", "not an OBO file"),
        (line("a1", "GO:1") + "DB\ta2\tY\t\tGO:", ONTOLOGY, "a.gaf, line 2: the file ends"),
        (line("a1", "GO:1"), ONTOLOGY + "\n[Term]\n", "go.obo: a term has no id"),
        (line("a1", "GO:1"), ONTOLOGY + "is_a: GO:5\n", "lacks GO:5, the parent of GO:4"),
        (line("a1", "GO:1"), ONTOLOGY + "is_a: GO:4\n", "GO:4 is its own ancestor"),
    ],
    ids=lambda text: text[-20:],
)
def test_wrong_annotations_are_refused(pair, tmp_path, gaf, obo, message):
    (tmp_path / "a.gaf").write_text(gaf)
    (tmp_path / "go.obo").write_text(obo)
    with pytest.raises(InputError, match=message):
        read_references(pair, annotations={"a": tmp_path / "a.gaf"}, ontology=tmp_path / "go.obo")


@pytest.mark.parametrize(
    "text",
    [
        "a1\tb1\na2\ta3\tb2\tstranger\n",
        "1.25 0.5 a1 b1\r\n\r\n0.75 0.5 a2 a3 b2 a1\r\n",
        "Cluster,Species,Protein\n1,a,a1\n1,b,b1\n2,a,a2\n2,a,a3\n2,b,b2\n",
        "# one protein cluster a line\na1 b1\na2 a3 b2\n",
        "#cluster\tprotein\n1\ta1\n1\tb1\n2\ta2\n2\ta3\n2\tb2\n",
        "protein cluster\na1 1\nb1 1\na2 2\na3 2\nb2 2\na4 NA\n",
    ],
)
def test_other_programs_alignments(pair, tmp_path, text):
    (tmp_path / "peer").write_text(text)
    labels = read_references(pair, compare={"peer": tmp_path / "peer"})[0].peers["peer"]
    found = sorted(sorted(pair.proteins[labels == cluster]) for cluster in (-1, 0, 1))
    assert found == [["a1", "b1"], ["a2", "a3", "b2"], ["a4"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("P1 Q1\n", r"only 0 of 2.*'P1'.*'a1'"),
        ("1 a1\n1 b1\n", "no cluster holds two"),
        ("cluster,species,protein\n1,A,a1\n1,b,b1\n1,b,b2\n", "no network for 'A'"),
    ],
)
def test_wrong_alignments_are_refused(pair, tmp_path, text, message):
    (tmp_path / "peer").write_text(text)
    with pytest.raises(InputError, match=message):
        read_references(pair, compare={"peer": tmp_path / "peer"})


def test_the_numbers_of_clusters_are_not_taken_for_entrez_identifiers(tmp_path):
    networks = {"a": [(i, 2) for i in range(100, 130)], "b": [(i, 9) for i in range(200, 230)]}
    problem, _ = read_problem(networks, [(100, 200, 0)])
    (tmp_path / "peer").write_text("".join(f"{i} {100 + i} {200 + i}\n" for i in range(30)))
    labels = read_references(problem, compare={"peer": tmp_path / "peer"})[0].peers["peer"]
    assert sorted(problem.proteins[labels < 0]) == ["2", "9"]


def test_a_protein_named_like_a_number_stays_in_its_cluster(tmp_path):
    problem, _ = read_problem({"a": [("1e5", "a2")], "b": [("b1", "b2")]}, [("1e5", "b1", 0)])
    (tmp_path / "peer").write_text("0.5 1e5 b1\n")
    labels = read_references(problem, compare={"peer": tmp_path / "peer"})[0].peers["peer"]
    assert sorted(problem.proteins[labels == 0]) == ["1e5", "b1"]


@pytest.mark.parametrize(
    "text", ["a1,7\na2,7\na3,NA\na4,\n", "OG,Protein\n7,a1\n7,a2\n-,a3\n-,a4\n"]
)
def test_proteins_without_a_true_group_form_none(pair, tmp_path, text):
    (tmp_path / "truth").write_text(text)
    references, counts = read_references(pair, truth={"a": tmp_path / "truth"})
    assert sorted(pair.proteins[references.truth == 0]) == ["a1", "a2"]
    assert (counts["truth_proteins"], counts["truth_rows_left_out_without_group"]) == (2, 2)


def test_each_truth_file_must_match_its_network(pair, tmp_path):
    (tmp_path / "a").write_text("a1\t7\na2\t7\n")
    (tmp_path / "b").write_text("Q1\t7\n")
    with pytest.raises(InputError, match=r"b: only 0 of 1.*'Q1'.*'b1'"):
        read_references(pair, truth={"a": tmp_path / "a", "b": tmp_path / "b"})
    with pytest.raises(InputError, match="truth: there is no network for 'c'"):
        read_references(pair, truth={"c": tmp_path / "a"})


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("annotations", "!gaf-version: 2.2\n" + line("a1", "GO:1") + line("a2", "GO:1")),
        ("truth", 'True families\n\n"Protein "; FAMILY\n"a1";007\n"a2";007\n'),
        ("compare", 'My alignment\n\n"Cluster "; PROTEIN\n1;"a1"\n1;"a2"\n'),
    ],
    ids=["annotations", "truth", "compare"],
)
def test_references_saved_on_windows_and_compressed(pair, tmp_path, key, text):
    content = gzip.compress(text.replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    (tmp_path / "file.gz").write_bytes(content)
    _, counts = read_references(pair, **{key: {"a": tmp_path / "file.gz"}})
    assert [count for item, count in counts.items() if "proteins" in item and count] == [2]
    assert not any(count for item, count in counts.items() if "left_out" in item)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content]
