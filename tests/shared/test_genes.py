import gzip
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import genesieve
from genesieve.errors import InputError
from genesieve.genes import annotation_files
from genesieve.genes.names import human_genes, human_symbols, read_gene_names
from genesieve.genes.positions import GenePositions, read_gene_positions
from genesieve.genes.sets import read_gene_sets
from genesieve.genes.simulated import name_genes


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "genes.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def tabbed(*lines):
    return "".join(line.replace(" | ", "\t") + "\n" for line in lines)


# Names


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        *((name, "TP53") for name in ("TP53", "7157", "LFS1", " P04637", "P04637-2", "TP53|7157")),
        ("ENSG00000141510.17", "TP53"),
        ("sp|P04637|P53_HUMAN", "TP53"),
        ("ENSG00000002586.20_PAR_Y", "CD99"),
        ("9606.ENSP00000286479", "NAT2"),
        ("SEPT2", ""),  # once the symbol of SEPTIN2, but an alias of SEPTIN6 too
        ("MET", "MET"),  # and an alias of SLTM
        ("HBD", "HBD"),  # and the symbol of a bone disease
        ("MT-CO2", "MT-CO2"),
        ("TP53|672", ""),
        *((name, "") for name in ("Trp53", "Brca1", "Nrf2", "tp53", "", None)),
    ],
)
def test_human_names(name, symbol):
    assert human_genes().symbols([name]) == [symbol]


def test_every_human_gene_is_found_by_its_id():
    genes = human_genes().genes
    assert human_genes().ids(genes["id"]) == list(genes["id"])
    assert genes.set_index("symbol").loc["TP53", "papers"] == genes["papers"].max()


@pytest.mark.parametrize(
    "ids",
    [
        ["C3", "Trp53", "Brca1", "Actb", "Gapdh"],
        ["CDC42", "ACT1", "GAL4", "URA3", "HIS3"],
        [str(number) for number in range(1, 500, 2)],
        [],
    ],
)
def test_a_study_that_is_not_human_gets_no_human_symbols(ids):
    assert human_symbols(ids) == [""] * len(ids)


def test_a_human_study_gets_symbols():
    assert human_symbols(["7157", "672", "0"]) == ["TP53", "BRCA1", ""]
    assert human_symbols(["HER2", "C3", "probe"]) == ["ERBB2", "C3", ""]


def test_the_human_table_loads_from_a_zip(tmp_path):
    package = Path(genesieve.__file__).parent
    with zipfile.ZipFile(tmp_path / "library.zip", "w") as archive:
        for file in [*package.rglob("*.py"), *package.glob("genes/data/*")]:
            archive.write(file, file.relative_to(package.parent))
    program = "import genesieve.genes.names as n; print(n.__file__, n.human_genes().ids(['KRAS']))"
    output = subprocess.check_output(
        [sys.executable, "-c", program], env={"PYTHONPATH": archive.filename}, text=True
    )
    assert "library.zip" in output
    assert "3845" in output


NAME_FILES = {
    "HGNC": tabbed(
        "hgnc_id | symbol | name | location | alias_symbol | prev_symbol | ensembl_gene_id",
        'HGNC:1 | Ab1 | first gene | 1p | "Old1|Shared|Cd2" |  | ENSG00000000001',
        "HGNC:2 | Cd2 | second gene | 2p |  | Shared | ENSG00000000002",
    ),
    "HGNC's custom download": tabbed(
        "HGNC ID | Approved symbol | Alias symbols | Previous symbols | Ensembl gene ID",
        "HGNC:1 | Ab1 | Old1, Shared, Cd2 |  | ENSG00000000001",
        "HGNC:2 | Cd2 |  | Shared | ENSG00000000002",
    ),
    "gene_info": tabbed(
        "#tax_id | GeneID | Symbol | LocusTag | Synonyms | dbXrefs | chromosome | description",
        "10090 | 1 | Ab1 | - | Old1|Shared|Cd2 | MGI:MGI:7|Ensembl:ENSG00000000001 | 1p | 5' end",
        "10090 | 2 | Cd2 | - | Shared | - | 2p | second gene",
    ),
    "STRING": tabbed(
        "#string_protein_id | alias | source",
        "10090.P1 | Old1 | KEGG_NAME",
        "10090.P1 | Ab1 | UniProt_GN_Name",
        "10090.P1 | Shared | UniProt_GN_Synonyms",
        "10090.P1 | Cd2 | UniProt_GN_Synonyms",
        "10090.P1 | ENSG00000000001 | Ensembl_gene",
        "10090.P2 | Shared | KEGG_NAME_SYNONYM",
        "10090.P2 | Cd2 | Ensembl_MGI",
    ),
    "BioMart": (
        "Gene stable ID,Gene Synonym,Gene name\nENSG00000000001.2,Old1,Ab1\n"
        "ENSG00000000001.2,Shared,Ab1\nENSG00000000001.2,Cd2,Ab1\nENSG00000000002.1,Shared,Cd2\n"
    ),
    "two columns": (
        "g1 Ab1\ng1 Old1\ng2 Cd2\ng1 Shared\ng2 Shared\ng1 Cd2\ng1 ENSG00000000001\ng3 NA\n"
    ),
    "from R": (
        '"","id","symbol"\n"1","g1","Ab1"\n"2","g1","Old1"\n"3","g2","Cd2"\n'
        '"4","g1","ENSG00000000001"\n'
    ),
    "symbols first": "symbol,alias\nAb1,Old1\nAb1,ENSG00000000001\nCd2,g2\n",
}


@pytest.mark.parametrize("form", NAME_FILES)
def test_every_kind_of_file_gives_the_same_symbols(saved, form):
    names = read_gene_names(saved(NAME_FILES[form]))
    assert names.symbols(["Ab1", "Old1", "ENSG00000000001.5", "Cd2"]) == ["Ab1"] * 3 + ["Cd2"]
    assert names.symbols(["Shared", "AB1", "1p", "-", "NA"]) == [""] * 5


def test_strings_own_aliases(shared):
    path = shared / "studies/alignment/data/proteomes/4932.protein.aliases.v12.0.txt.gz"
    yeast = read_gene_names(path)
    assert yeast.ids(["ACT1", "P60010", "YFL039C"]) == ["4932.YFL039C"] * 3
    assert yeast.symbols(["4932.YBR160W"]) == ["CDC28"]
    assert not any(human_symbols(yeast.genes["symbol"]))


@pytest.mark.parametrize(
    ("content", "message"),
    [("TP53\nKRAS\n", "two columns"), ("tax_id,GeneID,Symbol\n1,1,A\n2,2,A\n", "2 species")],
)
def test_unusable_tables_of_names(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_gene_names(saved(content))


@given(st.lists(st.tuples(st.sampled_from("pqrs"), st.sampled_from("ABCDE")), min_size=1))
def test_names_resolve_as_the_rules_say(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "names.csv"
    path.write_text("id,alias\n" + "".join(f"{gene},{name}\n" for gene, name in pairs))
    symbols = dict(reversed(pairs))
    expected = []
    for name in "ABCDE":
        owners = {gene for gene in symbols if symbols[gene] == name}
        owners = owners or {gene for gene, alias in pairs if alias == name}
        expected.append(owners.pop() if len(owners) == 1 else "")
    assert read_gene_names(path).ids("ABCDE") == expected


# Positions

GTF = tabbed(
    "##description: two genes",
    'chr1 | x | gene | 100 | 200 | . | + | . | gene_id "g1"; havana_gene_id "no"; gene_name "A";',
    'chr1 | x | exon | 100 | 120 | . | + | . | gene_id "g1"; transcript_id "t1"; gene_name "A";',
    'chr1 | x | exon | 180 | 200 | . | + | . | gene_id "g1"; transcript_id "t1"; gene_name "A";',
    'chrM | x | gene | 5 | 9 | . | - | . | gene_id "g2"; gene_name "B,C";',
    'chrM | x | exon | 5 | 9 | . | - | . | gene_id "g2"; transcript_id "t2"; gene_name "B,C";',
)
ANNOTATIONS = {
    "GTF": GTF,
    "gzip, CRLF and a mark": gzip.compress(GTF.replace("\n", "\r\n\r\n").encode("utf-8-sig")),
    "a tenth column, and R's numbers": GTF.replace(";\n", ";\t\n").replace("100", "1e+02"),
    "no lines for genes": "".join(line for line in GTF.splitlines(True) if "\tgene\t" not in line),
    "Ensembl's GFF3": tabbed(
        "1 | x | chromosome | 1 | 999 | . | . | . | ID=chromosome:1",
        "1 | x | gene | 100 | 200 | . | + | . | ID=gene:g1;Name=A",
        "1 | x | mRNA | 100 | 200 | . | + | . | ID=transcript:t1;Parent=gene:g1;Name=A-201",
        "###",
        "MT | x | ncRNA_gene | 5 | 9 | . | - | . | ID=gene:g2;Name=B%2CC",
        "##FASTA",
        ">1",
        "ACGT",
    ),
    "NCBI's GFF3": tabbed(
        "NC_003070.9 | x | region | 1 | 999 | . | + | . | ID=a;chromosome=1;genome=chromosome",
        "NC_003070.9 | x | gene | 100 | 200 | . | + | . | ID=gene-g1;Name=A",
        "NC_012920.1 | x | pseudogene | 5 | 9 | . | - | . | ID=gene-g2;Name=B%2CC",
    ),
}


@pytest.mark.parametrize("block", [30, 2**22])
@pytest.mark.parametrize("form", ANNOTATIONS)
def test_every_kind_of_annotation_gives_the_same_genes(saved, monkeypatch, form, block):
    monkeypatch.setattr(annotation_files, "_BLOCK_CHARACTERS", block)
    positions = read_gene_positions(saved(ANNOTATIONS[form]))
    assert positions.genes[["gene", "symbol", "start", "end", "strand"]].to_numpy().tolist() == [
        ["g1", "A", 100, 200, "+"],
        ["g2", "B,C", 5, 9, "-"],
    ]
    nearest = positions.nearest([1, "Chr01", "MT", "2"], [150, 230, 1, 150])
    assert list(nearest["gene"]) == ["g1", "g1", "g2", ""]
    np.testing.assert_array_equal(nearest["distance"], [0, 30, 4, np.nan])
    assert list(positions.within("chr1", 200, 300)["gene"]) == ["g1"]
    assert positions.within("1", 201, 300).empty
    assert positions.within("2", 1, 300).empty


def test_a_gene_does_not_cover_what_lies_between_its_copies(saved):
    lines = [
        f'1 | x | exon | {at} | {at + 10} | . | + | . | gene_id "g"; transcript_id "t{at}";'
        for at in (9000, 100, 105)
    ]
    genes = read_gene_positions(saved(tabbed(*lines))).genes
    assert genes[["start", "end"]].to_numpy().tolist() == [[9000, 9010], [100, 115]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no genes"),
        ("##gff-version 3\n", "no genes"),
        ("chr1\t100\t200\tA\n", "nine columns"),
        (GTF[:-70], "nine columns"),
        (GTF.replace("100", "1,000"), "'1,000' is no position"),
        (GTF.replace('gene_id "g2"; gene_name', "note"), "neither a gene_id nor an ID"),
    ],
)
def test_unusable_annotations(saved, content, message):
    with pytest.raises(InputError, match=f"genes.txt.*{message}"):
        read_gene_positions(saved(content))


@given(st.lists(st.tuples(st.integers(1, 60), st.integers(0, 20), st.booleans()), min_size=1))
def test_the_nearest_gene_is_that_of_a_full_search(spans):
    starts, lengths, is_coding = map(np.array, zip(*spans, strict=True))
    genes = {"gene": range(len(spans)), "symbol": "", "chromosome": "1", "start": starts}
    genes |= {"end": starts + lengths, "type": np.where(is_coding, "protein_coding", "")}
    positions = np.arange(90)[::-1]
    nearest = GenePositions(pd.DataFrame(genes)).nearest(["1"] * 90, positions)
    for position, found, distance in zip(positions, nearest.gene, nearest.distance, strict=True):
        distances = np.maximum(0, np.maximum(starts - position, position - starts - lengths))
        assert distance == distances.min() == distances[int(found)]
        if distance == 0:
            ranks = np.where(distances == 0, lengths - 100 * is_coding, np.inf)
            assert ranks[int(found)] == ranks.min()


# Sets


def test_gene_sets(saved):
    content = '\ufeff# sets\r\nfirst\t\tA\tB\tA\t\t\r\n\r\n"a, b"\t5" long\t007\t NA\nempty\tna\n'
    assert read_gene_sets(saved(content)) == {
        "first": ["A", "B"],
        "a, b": ["007", "NA"],
        "empty": [],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,na,A,B\n", "line 1.*separated by tabs"),
        ("a\tna\tA\na\tna\tB\n", "line 2: a second set is named 'a'"),
        ("set\tgene\na\tA\n", "no set has a gene"),
    ],
)
def test_unusable_gene_sets(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_gene_sets(saved(content))


# Simulated names


@pytest.mark.parametrize("size", [10, 2500])
def test_planted_names_go_to_the_strongest_genes(size):
    strength = np.zeros(size)
    strength[[3, 5, 7]] = 1, -3, 2
    names = name_genes(strength, ["GENE101", "KRAS"], np.random.default_rng(1))
    assert (names[5], names[7]) == ("GENE101", "KRAS")
    assert len(set(names)) == size
    assert set(names) - {"KRAS"} <= {f"GENE{number + 1}" for number in range(max(size, 2000))}


def test_more_names_cannot_be_planted_than_genes_have_signal():
    with pytest.raises(InputError, match="2 names, but only 1"):
        name_genes([True, False], ["A", "B"], np.random.default_rng(1))
