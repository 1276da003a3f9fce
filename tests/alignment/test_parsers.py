"""Random contents, written in each format, are read back as plain Python computes them."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genesieve.alignment import read_problem, read_references
from genesieve.alignment.inputs.similarity import read_hits
from tests.alignment.test_references import line, terms_of

NAMES = {"a": ["007", "7", "Na", "a(1)*"], "b": ["1e5", "nan1", "b.2", "=b"]}
ROOT_TERM = "GO:0008150"

in_a, in_b = (st.sampled_from(names) for names in NAMES.values())
savings = st.tuples(
    st.sampled_from(["\n", "\r\n", "\n\n"]), st.sampled_from(["utf-8", "utf-8-sig"]), st.booleans()
)


@pytest.fixture(scope="module")
def pair():
    networks = {species: [names[:2], names[2:]] for species, names in NAMES.items()}
    return read_problem(networks, [("007", "1e5", 0)])[0]


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parsers")

    def write(name, text, saving=("\n", "utf-8", False)):
        ending, encoding, is_compressed = saving
        content = text.replace("\n", ending).encode(encoding)
        path = folder / (name + ".gz" * is_compressed)
        path.write_bytes(gzip.compress(content) if is_compressed else content)
        return path

    return write


@given(
    hits=st.lists(st.tuples(in_a, in_b, st.integers(4, 330), st.integers(30, 999)), min_size=1),
    separator=st.sampled_from("\t,; "),
    comment=st.sampled_from(["", "# BLASTP 2.15.0+\n# Query: x\n# 1 hits found\n"]),
    saving=savings,
)
def test_blast_tables(save, hits, separator, comment, saving):
    mark = "," if separator == ";" else "."
    row = "{} {} 45.5 300 20 0 1 300 1 300 2.5e-{} {}\n".replace(".", mark).replace(" ", separator)
    text = "".join(comment + row.format(*hit) for hit in hits)
    table = read_hits(save("hits", text, saving), "x", None)
    ends = (names[codes] for names, codes in zip(table.names, table.codes, strict=True))
    found = zip(*ends, table.scores["evalue"], table.scores["bitscore"], strict=True)
    assert list(found) == [(a, b, float(f"2.5e-{power}"), bits) for a, b, power, bits in hits]


@given(
    rows=st.lists(
        st.tuples(
            in_a,
            st.sampled_from(["GO:1", "GO:2", "GO:3"]),
            st.sampled_from(["", "involved_in", "NOT", "NOT|involved_in"]),
            st.sampled_from(["IDA", "IEA"]),
            st.sampled_from("PC"),
            st.sampled_from(["\n", "\t\t\n", "\n! a remark\n", "\n\t\t\t\n"]),
        )
    ),
    saving=savings,
)
def test_gaf_files(pair, save, rows, saving):
    rows = [("007", "GO:1", "", "IDA", "P", "\n"), *rows]
    text = "!gaf-version: 2.2\n" + "".join(
        line(protein, term, qualifier=qualifier, evidence=evidence, aspect=aspect)[:-1] + ending
        for protein, term, qualifier, evidence, aspect, ending in rows
    )
    references, counts = read_references(pair, annotations={"a": save("gaf", text, saving)})
    usable = [row[:2] for row in rows if "NOT" not in row[2] and row[3:5] == ("IDA", "P")]
    assert terms_of(pair, references.terms["BP"]) == set(usable)
    assert sum(n for item, n in counts.items() if "left_out" in item) == len(rows) - len(usable)


@given(data=st.data(), size=st.integers(1, 8), saving=savings)
def test_obo_files(pair, save, data, size, saving):
    stanzas = [f"[Term]\nid: {ROOT_TERM}\nnamespace: process\n"]
    depths, ancestors = {ROOT_TERM: 0}, {ROOT_TERM: {ROOT_TERM}}
    for term in (f"GO:{number}" for number in range(size)):
        parents = data.draw(st.lists(st.sampled_from(list(depths)), min_size=1, max_size=3))
        tags = st.sampled_from(["is_a: {} ! a remark\n", "relationship: part_of {}\n"])
        links = "".join(data.draw(tags).format(parent) for parent in parents)
        stanzas.append(
            f'[Term]\nid: {term}\nnamespace: process\ndef: "is_a: GO:0" []\n{links}'
            f"relationship: regulates {ROOT_TERM}\n"
        )
        depths[term] = 1 + min(depths[parent] for parent in parents)
        ancestors[term] = {term}.union(*(ancestors[parent] for parent in parents))
    depth = data.draw(st.integers(1, depths[term]))
    text = "\n".join(["ontology: go\n", *data.draw(st.permutations(stanzas))])
    references, _ = read_references(
        pair,
        annotations={"a": save("gaf", line("Na", term))},
        ontology=save("obo", text, saving),
        bp_depth=depth,
    )
    expected = {("Na", above) for above in ancestors[term] if depths[above] == depth}
    assert terms_of(pair, references.terms["BP"]) == expected


@given(
    others=st.dictionaries(in_a | in_b, st.integers(0, 3)),
    separator=st.sampled_from("\t,; "),
    is_long=st.booleans(),
    saving=savings,
)
def test_other_programs_alignments(pair, save, others, separator, is_long, saving):
    cluster_of = others | {"007": 0, "1e5": 0}
    clusters = [[p for p in cluster_of if cluster_of[p] == c] for c in set(cluster_of.values())]
    long = [("Cluster", "Protein"), *((f"c{c}", p) for p, c in cluster_of.items())]
    text = "".join(separator.join(row) + "\n" for row in (long if is_long else clusters))
    labels = read_references(pair, compare={"x": save("peer", text, saving)})[0].peers["x"]
    found = [pair.proteins[labels == cluster] for cluster in range(labels.max() + 1)]
    assert sorted(map(sorted, found)) == sorted(map(sorted, clusters))
