import gzip
from contextlib import chdir

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genesieve.errors import InputError
from genesieve.literature import plan
from genesieve.literature.articles import article, files
from genesieve.literature.articles.files import list_files, read_articles
from genesieve.literature.index import lookup
from genesieve.literature.index.on_spark import index_papers
from genesieve.literature.inputs.variant_lists import read_variant_list
from genesieve.literature.linking.linker import link_variants
from genesieve.literature.linking.roles import read_roles
from genesieve.literature.settings import Study
from genesieve.literature.study.papers import hints_from, look_up_variants
from genesieve.literature.study.saved import read_saved
from tests.literature.paper_folder import ABSTRACT, JATS, pdf_of, write_paper_study
from tests.literature.references import as_pairs, brute_force_pmi


def study(folder, *, listed=None, context=None, **options):
    """Index `folder/papers`, and give the tables with `mentions`, and the summary."""
    with chdir(folder):
        index = index_papers(context, list_files(["papers"]), "index", **hints_from(listed))
    tables, summary = look_up_variants(index, folder / "mentions.tsv", listed=listed, **options)
    return tables | {"mentions": read_saved(folder / "mentions.tsv")}, summary


def of_texts(folder, texts, listed=None):
    (folder / "papers").mkdir()
    for name, text in texts.items():
        (folder / "papers" / name).parent.mkdir(exist_ok=True)
        (folder / "papers" / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    if listed:
        (folder / "list.csv").write_text(f"gene,variant,rsid\n{listed}")
    return study(folder, listed=listed and read_variant_list(folder / "list.csv"))[0]


def lines(table, *columns):
    return [" ".join(map(str, row)) for row in table[list(columns)].to_numpy()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("papers")
    write_paper_study(folder)
    return folder


def test_every_format_gives_its_variants_and_none_of_its_references(folder):
    mentions = study(folder)[0]["mentions"]
    assert sorted(lines(mentions, "paper", "section", "gene", "variant")) == [
        *["101 Abstract BRAF V600E"] * 2,
        "101 Figure 1 PIK3CA H1047R",
        "101 Results BRAF V600K",
        "101 Table 1 KRAS G12D",
        "101 Table 1 NRAS Q61K",
        "102 Abstract IDH1 R132H",
        "102 Abstract NRAS G12D",
        "103 Abstract JAK2 V617F",
        "103 Abstract MPL W515L",
        "104 Results EML4::ALK fusion",
        "105 Text TP53 R213*",
        "106 Abstract BRAF c.1799T>A",
        "Smith 2020 Text BRAF V600E",
        "Smith 2020 Text BRAF V600K",
    ]
    assert all(row.sentence[row.start : row.end] == row.written for row in mentions.itertuples())
    assert lines(mentions[mentions["negated"]], "sentence") == ["BRAF V600K did not activate MEK1."]


def test_copies_count_once_and_bad_files_are_named(folder):
    tables, summary = study(folder)
    papers = tables["papers"].query("status != 'read'").set_index("file")["note"]
    assert papers["papers/melanoma copy.pdf"] == "the same as papers/melanoma.nxml.gz"
    assert papers["papers/abstracts/pubmed.xml"] == "the same as papers/melanoma.nxml.gz"
    assert papers["papers/scan.pdf"].startswith("a scanned PDF")
    assert papers["papers/cut.xml"].startswith("damaged")
    assert (summary["papers"], summary["files_left_out_unreadable"], len(papers)) == (7, 2, 4)


def test_a_list_is_looked_up_under_all_its_names_and_only_for_its_gene(folder):
    listed, roles = read_variant_list(folder / "tumour.maf"), read_roles(folder / "roles.tsv")
    tables, summary = study(folder, listed=listed, roles=roles)
    assert lines(tables["variants"], "gene", "variant", "papers", "mentions", "likely_effect") == [
        "BRAF V600E 3 4 gain",
        "BRAF V600K 2 2 gain",
        "KRAS G12D 1 1 gain",
        "TP53 R213* 1 1 loss",
        "EGFR T790M 0 0 ",
        "TET2 Splice_Site 0 0 loss",
    ]
    assert summary["listed_variants_left_out_no_name"] == 1
    documents = [{"V600E", "V600K"}, {"V600E", "V600K"}, {"V600E"}]
    expected = brute_force_pmi({"V600E", "V600K"}, documents)
    assert as_pairs(tables["pmi"]) == expected
    genes = lines(tables["gene_evidence"], "symbol", "supported", "variants", "papers")
    assert genes == ["BRAF True 2 3", "KRAS True 1 1", "TP53 True 1 1", "EGFR False 0 0"]


def test_executors_give_the_tables_of_one_process(context, folder, monkeypatch):
    expected, _ = study(folder)
    monkeypatch.setattr("genesieve.literature.index.on_spark.BATCH_FILES", 3)
    for name, table in study(folder, context=context)[0].items():
        pd.testing.assert_frame_equal(table, expected[name])


@pytest.mark.parametrize(
    ("text", "listed", "mentions"),
    [
        ("BRAF V600G (rs113488022) was seen.", "BRAF,V600E,rs113488022", 0),
        ("Carriers of rs113488022 did worse.", "BRAF,V600E,rs113488022", 1),
        ("BRAF V600E (rs113488022). V600E again.", ",,rs113488022", 3),
        ("KRAS G12D, and codon 12 mutations; not G13D.", "KRAS,G12,", 2),
        ("EML4-ALK fusions and ALK rearrangements.", "ALK,Fusions,", 2),
        ("An ALK-EML4 fusion, and an NPM1-ALK fusion.", "ALK,EML4-ALK Fusion,", 1),
        ("TP53 R213X, P72fs and R175H.", "TP53,Truncating Mutations,", 2),
        ("HER2 amplification was seen.", "NEU,Amplification,", 1),
        ("Cells with SOD1 A4V grew.", "SOD1,A4V,", 1),
        ("The rpoB S450L allele, unlike katG S315T.", "rpoB,S450L,", 1),
        ("Nothing at all.", "BRAF,V600E,", 0),
    ],
)
def test_what_a_listed_row_matches(tmp_path, text, listed, mentions):
    assert list(of_texts(tmp_path, {"a.txt": text}, listed)["variants"]["mentions"]) == [mentions]


def test_papers_that_only_look_alike_stay_apart(tmp_path):
    shared = " ".join(ABSTRACT)
    texts = {"a/x.txt": f"{shared} One.", "b/x.txt": f"{shared} Two.", "b/y.txt": f"{shared} Two."}
    texts |= {
        "1.xml": JATS.replace("tumours", "t").replace("Melanomas from", "."),
    }
    texts["2.xml"] = texts["1.xml"].replace(">101<", ">102<")
    papers = of_texts(tmp_path, texts)["papers"].query("status == 'read'")
    assert list(papers["paper"]) == ["101", "102", "papers/a/x.txt", "papers/b/x.txt"]


def test_files_that_each_number_their_papers_from_one_lose_none(tmp_path):
    texts = {"a.pubtator": "1|t|On BRAF V600E.\n", "b.pubtator": "1|t|On KRAS G12D.\n"}
    tables = of_texts(tmp_path, texts | {"c.nbib": "PMID- 1\nTI  - On BRAF V600E\n"})
    assert lines(tables["variants"], "gene", "papers") == ["BRAF 1", "KRAS 1"]


def test_the_reading_list_gives_each_paper_a_turn_within_its_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(lookup, "READING_LIST_ROWS", 6)
    texts = {f"{n}.txt": "".join(f"BRAF V600E is in {n}{k}. " for k in "abc") for n in range(4)}
    chosen = of_texts(tmp_path, texts | {"x.txt": "KRAS G12D."})["reading_list"]
    assert lines(chosen, "paper") == ["0", "0", "1", "2", "3", "x"]


def test_a_pdfs_broken_words_are_mended_and_its_late_legends_kept(tmp_path):
    text = [*ABSTRACT, "An EML4-", "ALK fu-", "sion was seen.", "References", "On KIT D816V."]
    (tmp_path / "a.pdf").write_bytes(pdf_of([*text, "Figure 1. Cells with KRAS G12D."]))
    (paper,) = read_articles(tmp_path / "a.pdf")
    genes = [mention.gene for mention in link_variants(paper.text)]
    assert (genes, paper.section_at(5)) == (["BRAF", "BRAF", "EML4::ALK", "KRAS"], "Page 1")


@pytest.mark.parametrize("name", ["ebm-251-10834", "fimmu-17-1744743"])
def test_a_real_papers_pdf_and_jats_give_the_same_variants(shared, name):
    folder = shared / "studies/literature/data/papers"
    pdf, jats = (
        {(each.gene, each.variant) for each in link_variants(next(read_articles(path)).text)}
        for path in (folder / f"{name}.pdf", folder / f"{name}.nxml.gz")
    )
    assert pdf == jats != set()


def test_xml_reads_no_other_file(tmp_path):
    (tmp_path / "other.txt").write_text("KIT D816V")
    (tmp_path / "other.dtd").write_text('<!ENTITY inner "KIT D816V">')
    (tmp_path / "a.xml").write_text(
        f'<!DOCTYPE article SYSTEM "{tmp_path}/other.dtd" '
        f'[<!ENTITY outer SYSTEM "{tmp_path}/other.txt">]>'
        "<article><body><p>Before &outer; &inner; after.</p></body></article>"
    )
    assert [paper.text for paper in read_articles(tmp_path / "a.xml")] == ["Before after."]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", b"<article><body>" + b"<p>" * 300 + b"</p>" * 300 + b"</body></article>", "deep"),
        ("a.xml", b"<data/>", "no text of a paper"),
        ("a.txt", b" \n", "no text of a paper"),
        ("a.pdf", b"<!DOCTYPE html><html>Please log in", "a web page"),
        ("a.pdf", b"%PDF-1.4 and no more", "damaged or locked"),
        ("a.json", b"[" * 100_000, "not BioC"),
        ("a.json", b'{"documents": [{"id": 1, "passages": [{"text": 2}]}]}', "not BioC"),
        ("a.docx", b"PK\3\4", "Office document"),
        ("a.csv", b"gene,variant", "not JATS"),
        ("a.xml.gz", gzip.compress(JATS.encode())[:-30], "cut short"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_file_that_is_no_paper_says_why(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(read_articles(tmp_path / name))


@pytest.mark.parametrize(
    ("module", "limit"),
    [(files, "MAX_FILE_BYTES"), (files, "MAX_FILES"), (article, "MAX_CHARACTERS")],
)
def test_limits_are_enforced(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match="limit"):
        of_texts(tmp_path, {"a.txt": "One paper.", "b.txt": "Another."})


PIECES = ["PMID- 1\n", "AB  - x\n", "      y\n", "TI", "AID - \n", "1|t|x\n", "\n", "<article>"]
PIECES += ["</article>", "<body><p>x<sup/></p></body>", "<document><passage/></document>", "{}"]


@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from([".txt", ".json"]))
def test_any_file_gives_papers_or_a_message(tmp_path_factory, pieces, suffix):
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    path.write_text("".join(pieces))
    try:
        papers = list(read_articles(path))
    except InputError:
        return
    assert all(paper.text and paper.section_at(0) for paper in papers)


def test_patterns_are_expanded_and_names_with_brackets_are_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.pdf", "b.pdf", "c [1].txt"):
        (tmp_path / name).touch()
    settings = Study(papers=["*.pdf", "c [1].txt", "*.xml"], variant_list="book.xlsx#Two")
    assert plan.inputs(settings) == ["a.pdf", "b.pdf", "c [1].txt", "*.xml", "book.xlsx"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"papers": "p", "civic": "c"}, "exactly one input"),
        ({"papers": "p", "splits": "gene"}, "splits has no use beside papers"),
        ({"civic": "c", "variant_list": "v"}, "variant_list has no use without papers"),
    ],
)
def test_settings_that_make_no_study(settings, message):
    with pytest.raises(InputError, match=message):
        plan.check(Study.checked(settings))
