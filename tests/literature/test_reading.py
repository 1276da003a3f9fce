import gzip
import zipfile

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genesieve.errors import InputError
from genesieve.literature.corpus import writer as sharding
from genesieve.literature.corpus.shards import Corpus
from genesieve.literature.corpus.writer import write_corpus
from genesieve.literature.inputs import kaggle, papers
from genesieve.literature.inputs.civic import read_civic
from genesieve.literature.inputs.sources import read_rows
from genesieve.literature.settings import LabelledRows, Rows
from genesieve.literature.study.checks import check_new_rows, check_training
from genesieve.literature.study.exploration import explore

IDS = ["007", "1e5", *map(str, range(10))]
TEXTS = [f'Paper {n // 2}, on "β-catenin"; a||b and more.' for n in range(12)]
ROWS = pd.DataFrame(
    {
        "ID": IDS,
        "Gene": ["NA", "CBL"] * 6,
        "Variation": [f"A{100 + n}T" for n in range(12)],
        "Class": ["1", "2", "2"] * 4,
    }
)
VARIANTS = ROWS.to_csv(index=False)
TEXT = "ID,Text\n" + "".join(f"{i}||{text}\n" for i, text in zip(IDS, TEXTS, strict=True))


def load(folder, **contents):
    """Write the files, read them, and give the rows with their texts, and the counts."""
    for name, content in contents.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    files = {name: str(folder / name) for name in contents}
    _, counts = write_corpus(read_rows(LabelledRows(**files)), folder / "corpus")
    corpus = Corpus.open(folder / "corpus")
    texts = {
        n: text
        for s in corpus.shards()
        for n, text in zip(*s.read("document", "text").to_pydict().values(), strict=True)
    }
    return corpus.rows.assign(text=corpus.rows["document"].map(texts)), counts


def assert_as_written(rows):
    expected = ROWS.assign(text=TEXTS).rename(columns=str.lower)
    pd.testing.assert_frame_equal(rows[expected.columns], expected)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.removeprefix("ID,Text\n"),
        TEXT.replace("ID,Text", "ID||Text"),
        "My papers\n\n" + TEXT.replace("\n", "\n\n"),
        ("\ufeff" + TEXT.removeprefix("ID,Text\n")).replace("\n", "\r\n"),
        TEXT.encode("utf-16"),
        gzip.compress(TEXT.encode(), mtime=0),
        pd.DataFrame({"id": IDS, "TEXT": TEXTS}).to_csv(index=False),
    ],
    ids=["plain", "no header", "bars", "title", "windows", "utf-16", "gzip", "csv"],
)
def test_kaggle_text_as_users_save_it(tmp_path, text):
    rows, counts = load(tmp_path, variants=VARIANTS, text=text)
    assert_as_written(rows)
    assert counts["distinct_texts"] == 6
    assert list(rows["group"]) == [n // 2 for n in range(12)]


def test_texts_that_differ_in_white_space_share_a_fold(tmp_path):
    rows, _ = load(tmp_path, variants=VARIANTS, text=TEXT.replace("007||Paper 0", "007||Paper  0"))
    assert rows["document"][0] != rows["document"][1]
    assert list(rows["held_with"]) == [n // 2 for n in range(12)]


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1, max_size=12))
def test_rows_linked_by_paper_or_by_text_share_a_fold(tmp_path_factory, links):
    groups, texts = zip(*links, strict=True)
    rows = pd.DataFrame({"gene": "CBL", "variation": "A1T", "group": groups})
    rows["id"] = rows.index.astype(str)
    lines = [(str(row), f"CBL {text}" if text else "null") for row, text in enumerate(texts)]
    corpus, _ = write_corpus(papers.Papers(rows, lines, ""), tmp_path_factory.mktemp("linked"))

    direct = np.equal.outer(groups, groups) | (np.equal.outer(texts, texts) & (np.array(texts) > 0))
    held_with = corpus.rows["held_with"].to_numpy()
    linked = np.linalg.matrix_power(direct, len(rows))
    np.testing.assert_array_equal(np.equal.outer(held_with, held_with), linked)
    assert corpus.rows["group"].nunique() == len(set(groups))


def test_zipped_files_are_read_without_unpacking(tmp_path):
    for name, content in {"variants": VARIANTS, "text": TEXT}.items():
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as archive:
            archive.writestr(f"../{name}", content)
    read = papers.read_kaggle(tmp_path / "variants.zip", tmp_path / "text.zip")
    assert [text.strip() for _, text in read.texts] == TEXTS
    assert sorted(path.name for path in tmp_path.iterdir()) == ["text.zip", "variants.zip"]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_one_table_gives_what_kaggles_files_give(tmp_path, separator):
    table = ROWS.assign(Text=TEXTS).rename(columns={"Variation": " variant ", "Class": "LABEL"})
    assert_as_written(load(tmp_path, table=table.to_csv(index=False, sep=separator))[0])


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n\0")), min_size=1))
def test_any_text_on_one_line_comes_back(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("lines")
    lines = "".join(f"{n}||{text}\n" for n, text in enumerate(texts))
    (folder / "text").write_text("\ufeffID,Text\n" + lines, "utf-8")
    (folder / "variants").write_text("ID,Gene,Variation\n0,CBL,A1T\n")
    read = papers.read_kaggle(folder / "variants", folder / "text", labelled=False)
    assert list(read.texts) == [(str(n), f"{text}\n") for n, text in enumerate(texts)]


def test_missing_texts_are_filled_and_everything_left_out_is_counted(tmp_path, caplog):
    lines = TEXT.splitlines()
    text = "\n".join([lines[0], "007||null", "1e5||", *lines[4:], "x||Spare.", "y||Unlabelled."])
    rows, counts = load(tmp_path, variants=VARIANTS + "y,CBL,A1T,\n", text=text)
    assert list(rows["text"][:4]) == ["NA A100T", "CBL A101T", "NA A102T", TEXTS[3]]
    assert counts["rows_without_text"] == 3
    assert "3 of 12 rows have no text" in caplog.text
    assert counts["rows_left_out_no_class"] == 1
    assert counts["texts_left_out_no_row"] == 2
    assert list(explore(rows)["missing_texts"]["id"]) == IDS[:3]


def test_a_table_of_texts_may_lack_its_last_id_unless_it_breaks_off(tmp_path):
    table = pd.DataFrame({"id": IDS, "text": ROWS["Gene"] + " paper"})[:-1].to_csv(index=False)
    assert load(tmp_path, variants=VARIANTS, text=table)[1]["rows_without_text"] == 1
    with pytest.raises(InputError, match="cut short"):
        load(tmp_path, variants=VARIANTS, text=table[:-3])


def test_a_subset_of_the_variants_may_use_the_whole_text_file(tmp_path, caplog):
    lines = [f"{i}||On {gene.lower()}.\n" for i, gene in zip(IDS, ROWS["Gene"], strict=True)]
    _, counts = load(tmp_path, variants=VARIANTS, text="".join(lines) + "a||A\nb||B\nc||C\n")
    assert counts["texts_left_out_no_row"] == 3
    assert not caplog.text


@pytest.mark.parametrize("blank", ["n/a", "NULL", "<NA>"])
def test_a_mark_for_an_empty_cell_is_not_a_class(tmp_path, blank):
    _, counts = load(tmp_path, variants=VARIANTS + f"x,CBL,A1T,{blank}\n", text=TEXT)
    assert counts["rows_left_out_no_class"] == 1


def test_documents_override_grouping_by_text(tmp_path):
    groups = pd.DataFrame({"ID": IDS, "Group": list("abc") * 4}).to_csv(index=False)
    rows, _ = load(tmp_path, variants=VARIANTS, text=TEXT, documents=groups)
    assert list(rows["group"]) == [0, 1, 2] * 4


def test_rare_classes_are_kept_and_marked(tmp_path):
    rows, _ = load(tmp_path, variants=VARIANTS, text=TEXT)
    classes = explore(rows)["classes"]
    assert classes[["class", "rows", "rare"]].to_numpy().tolist() == [["2", 8, 0], ["1", 4, 1]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"variants": ROWS.assign(Class="1").to_csv(index=False)}, "two classes are needed"),
        ({"variants": ROWS[:4].to_csv(index=False)}, "4 usable rows"),
        ({"variants": ROWS.drop(columns="Class").to_csv(index=False)}, "no column 'class'"),
        ({"variants": ROWS.drop(columns="ID").to_csv(index=False)}, "no column 'id'"),
        ({"variants": VARIANTS + "007,CBL,A1T,1\n"}, "line 14: the ID '007' is also"),
        ({"variants": VARIANTS + "x,,A1T,1\n"}, "line 14, column 'Gene': is empty"),
        ({"variants": VARIANTS + "x,G,A1T,Gain\ny,G,A1T,gain\n"}, "differ only in letter case"),
        ({"variants": VARIANTS + "x,Cbl,A1T,1\n"}, r"genes \['CBL', 'Cbl'\] differ only"),
        ({"text": TEXT + "a||One.\nb||Two.\nc||Three.\n"}, "name neither .* 3 more have no row"),
        ({"text": TEXT + "007||Again.\n"}, "'007' has two texts"),
        ({"text": TEXT + "a second paragraph\n"}, "line 14: does not start with an ID"),
        ({"text": TEXT[: len(TEXT) // 2]}, "lacks 6 of the variants' 12 IDs"),
        ({"text": TEXT[: TEXT.index("9||") - 9]}, "lacks 1 of .* first '9'. Is it cut short"),
        ({"text": TEXT.replace("\n", "\nx").removesuffix("x")}, "lacks 12 of the variants' 12"),
        ({"variants": VARIANTS[:-8]}, "line 13"),
        ({"text": gzip.compress(TEXT.encode())[:-20]}, "damaged or cut short"),
        ({"documents": "ID,Group\n007,a\n"}, "no group for 11 IDs, first '1e5'"),
    ],
)
def test_faults_are_named(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, **{"variants": VARIANTS, "text": TEXT} | change)


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (papers, "MAX_ROWS"),
        (papers, "MAX_CLASSES"),
        (papers, "MAX_TEXT_BYTES"),
        (sharding, "MAX_TEXT_BYTES"),
    ],
)
def test_limits_are_enforced(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match="limit"):
        load(tmp_path, variants=VARIANTS, text=TEXT)


def test_the_checks_find_faults_of_the_settings_and_of_the_rows_to_predict(tmp_path):
    load(tmp_path, variants=ROWS.assign(Gene="CBL").to_csv(index=False), text=TEXT)
    files = LabelledRows(variants=tmp_path / "variants", text=tmp_path / "text")
    check_training(files, splits=["gene", "document"], pmi_genes=["CBL"])
    with pytest.raises(InputError, match="share one gene"):
        check_training(files, splits=["gene"], pmi_genes=None)
    with pytest.raises(InputError, match=r"no row has the gene 'CB\.'"):
        check_training(files, splits=["random"], pmi_genes=["CB."])
    (tmp_path / "other").write_text("x||A paper.\n")
    with pytest.raises(InputError, match="other: lacks 12 of"):
        check_new_rows(Rows(variants=files.variants, text=tmp_path / "other"))


def test_a_corpus_of_another_format_is_refused(tmp_path):
    load(tmp_path, variants=VARIANTS, text=TEXT)
    path = tmp_path / "corpus" / "_rows.parquet"
    pq.write_table(pq.read_table(path).replace_schema_metadata({"genesieve.corpus": "0"}), path)
    with pytest.raises(InputError, match="another version"):
        Corpus.open(tmp_path / "corpus")


def test_old_and_new_civic_releases_agree(tmp_path):
    variants = ["V600E"] * 11 + ["V600E AND NRAS Q61K", "Exon 15 Mutation", "V600K"]
    old = pd.DataFrame(
        {
            "gene": "BRAF",
            "variant": variants,
            "evidence_direction": ["Does Not Support"] + ["Supports"] * 13,
            "clinical_significance": ["Resistance"] * 6 + ["Poor Outcome"] * 7 + ["N/A"],
            "evidence_statement": [f"Statement {n}." for n in range(14)],
            "pubmed_id": [n // 2 for n in range(14)],
            "evidence_id": range(14),
        }
    )
    new = old.rename(columns={"clinical_significance": "significance", "pubmed_id": "citation_id"})
    new["molecular_profile"] = new.pop("gene") + " " + new.pop("variant")
    (rows, counts), again = (
        load(tmp_path, civic=t.to_csv(sep="\t", index=False)) for t in (old, new)
    )

    pd.testing.assert_frame_equal(rows, again[0])
    assert list(rows["id"]) == [str(n) for n in [*range(1, 11), 12]]
    assert list(rows["group"]) == [0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6]
    assert rows["variation"].iloc[-1] == "Exon 15 Mutation"
    for reason in ("not_supporting", "several_variants", "no_class"):
        assert counts[f"rows_left_out_{reason}"] == 1


def test_civic_evidence_that_nobody_reviewed_is_left_out(tmp_path):
    evidence = {
        "molecular_profile": "BRAF V600E",
        "evidence_direction": "Supports",
        "significance": ["Resistance", "Poor Outcome"] * 7,
        "evidence_statement": "On BRAF.",
        "citation_id": range(14),
        "evidence_status": ["accepted"] * 10 + ["submitted"] * 4,
    }
    rows, counts = load(tmp_path, civic=pd.DataFrame(evidence).to_csv(sep="\t", index=False))
    assert (len(rows), counts["rows_left_out_not_reviewed"]) == (10, 4)


def test_real_civic_rows_match_an_independent_conversion(shared):
    read = read_civic(shared / "mirror" / "civic" / "evidence-2026-05.tsv")
    assert len(read.rows) + sum(read.left_out.values()) == 4854
    converted = pd.read_csv(
        shared / "data/literature/civic_kaggle_format/training_variants", dtype=str
    )
    both = read.rows.merge(converted, left_on="id", right_on="ID")
    assert len(both) > 0.99 * max(len(read.rows), len(converted))
    assert (both["gene"] == both["Gene"]).all()
    assert (both.groupby("class")["Class"].nunique() == 1).all()


def test_statements_that_civic_repeats_for_several_papers_share_a_fold(shared, tmp_path):
    read = read_civic(shared / "mirror" / "civic" / "evidence-2026-05.tsv")
    rows = write_corpus(read, tmp_path)[0].rows
    assert rows.groupby("document")["group"].nunique().max() > 1
    assert rows.groupby("document")["held_with"].nunique().max() == 1
    assert rows.groupby("group")["held_with"].nunique().max() == 1


def test_kaggle_download_copies_the_archives(tmp_path, monkeypatch):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "training_text.zip").write_bytes(b"archive")
    folders = {"msk-redefining-cancer-treatment": str(tmp_path / "cache")}
    monkeypatch.setattr("kagglehub.competition_download", folders.__getitem__)
    kaggle.download_competition([tmp_path / "training_text.zip"])
    assert (tmp_path / "training_text.zip").read_bytes() == b"archive"


def test_a_refused_kaggle_download_says_what_to_do(tmp_path, monkeypatch):
    def refuse(_):
        raise RuntimeError("403 Client Error")

    monkeypatch.setattr("kagglehub.competition_download", refuse)
    with pytest.raises(InputError, match=r"(?s)403.*accept the rules"):
        kaggle.download_competition([tmp_path / "training_text.zip"])
