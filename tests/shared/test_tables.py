import bz2
import gzip
import lzma
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genesieve.errors import InputError
from genesieve.tables import (
    WHITESPACE,
    are_row_numbers,
    files,
    is_workbook,
    open_text,
    read_table,
    workbooks,
)

CLEAN = "gene,note,level\n007,café,1.5\n1e5,b,-0.25\nNA,c,1200\nSEPT2,d,\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace("d,", "d,NA").replace(",", "   "),
    "decimal commas": SEMICOLONS,
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("-0.25", '"-0,25"'),
    "thousands": CLEAN.replace("1200", '"1,200"'),
    "European thousands": SEMICOLONS.replace("1200", "1.200"),
    "French thousands": SEMICOLONS.replace("1200", "1\u202f200,0"),
    "Swiss thousands": CLEAN.replace("1200", "1'200"),
    "percentages": CLEAN.replace("1.5", "1.5%").replace("25", "25 %").replace("1200", "1200%"),
    "title as wide as the table": "Levels,second batch,final\n" + CLEAN,
    "totals": CLEAN + "Total,,1201.25\n",
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": "Levels in the second batch\n\n" + CLEAN,
    "title with a comma": "Levels, second batch\n" + CLEAN,
    "padded title": "Levels;;\nExported;2024;\n;;\n" + SEMICOLONS,
    "title of three words": "My gene levels\n" + CLEAN.replace("d,", "d,NA").replace(",", " "),
    "Excel's separator line": "sep=;\n" + SEMICOLONS,
    "GEO's comments": '!Sample_title,"a,b\n' + CLEAN + "!series_matrix_table_end,,\n",
    "many comments": "#note\n" * 70 + CLEAN,
    "comments": "# made by a tool\n" + CLEAN.replace("NA,", "# more\nNA,") + "!end",
    "commented header": "#" + CLEAN,
    "spaced commented header": "# " + CLEAN,
    "header case and spaces": CLEAN.replace("gene,note,level", " Gene ,NOTE, Level"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "empty first column": "," + CLEAN.rstrip().replace("\n", "\n,"),
    "minus sign": CLEAN.replace("-", "\u2212"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(saved, form):
    table = read_table(saved(SAVED_AS[form]))
    assert len(table.names) == 3
    assert list(table.text("gene")) == ["007", "1e5", "NA", "SEPT2"]
    assert list(table.text("note")) == ["café", "b", "c", "d"]
    np.testing.assert_array_equal(table.numbers("level"), [1.5, -0.25, 1200, np.nan])


@pytest.mark.parametrize(
    "content",
    ['"s1" "s2"\n"a" 1 2\n"b" 3 4\n', "s1\ts2\na\t1\t2\nb\t3\t4\n", ",s1,s2\na,1,2\nb,3,4\n"],
)
def test_row_names_without_a_heading(saved, content):
    table = read_table(saved(content))
    assert table.names == ["", "s1", "s2"]
    assert table.matrix(["s1", "s2"]).tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("content", "first_row"),
    [
        ("sp|P1|A_HUMAN\tsp|P2|B_YEAST\t1e-5\n" * 3, ["sp|P1|A_HUMAN", "sp|P2|B_YEAST", "1e-5"]),
        ("a b\nc d\n", ["a", "b"]),
        ("a;1,5;2,5\nb;3,5;4,5\n", ["a", "1,5", "2,5"]),
        ("sample one,normal\nsample two,tumour\n", ["sample one", "normal"]),
        ("only\nnames\n", ["only"]),
        ("f1,i1,,\nf2,i2,1,2\nf3,i3,1,2\n", ["f1", "i1", "", ""]),
        ("a\tb\t\nc\td\tx\n", ["a", "b", ""]),
        ("a b\nc d\ne 12\n", ["a", "b"]),
        ("My hits\na b 1 2 3\nc d 4 5 6\n", ["a", "b", "1", "2", "3"]),
        ("My edges\na\tb\nc\td\n", ["a", "b"]),
        ("sp|P1|A sp|P2|B\nsp|P3|C sp|P4|D\n", ["sp|P1|A", "sp|P2|B"]),
        ("TP53|7157,EGFR|1956\nA|1,B|2\n", ["TP53|7157", "EGFR|1956"]),
    ],
)
def test_tables_without_a_header(saved, content, first_row):
    table = read_table(saved(content), header=False)
    assert [table.text(index)[0] for index in range(len(table.names))] == first_row


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("group\tsex\ns1\ta\tm\ns2\tb\tf\n", ",group,sex s1,a,m s2,b,f"),
        ('"group"\n"s1" "a"\n"s2" "a"\n', ",group s1,a s2,a"),
        ("id group\ns1 a\ns2 b\ns3 NA\n", "id,group s1,a s2,b s3,NA"),
        ("id,group,\ns1,a,redo\ns2,b,\n", "id,group, s1,a,redo s2,b,"),
        ("id\tgroup\ns1\ta\t\ns2\tb\t\n", "id,group s1,a s2,b"),
        ("id,age,note\ns1,7\ns2,8\ns3,9,redo\n", "id,age,note s1,7, s2,8, s3,9,redo"),
        ("id,group,note\ns1,a\ns2,b\n", "id,group,note s1,a, s2,b,"),
        ("Samples, batch 2\nid,group,sex\ns1,a,m\n", "id,group,sex s1,a,m"),
        ("Samples, May\nid,group\ns1,a\ns2,a\n", "id,group s1,a s2,a"),
        ("id, group\ns1,a\ns2,b\ns3,a\ns4,b\n", "id,group s1,a s2,b s3,a s4,b"),
        ("Liver,2024\nSample ID,group\ns1,a\ns2,b\n", "Sample ID,group s1,a s2,b"),
        ("Liver samples\nid group\ns1 a\ns2 b\n", "id,group s1,a s2,b"),
        ("kind,name\ngene,a\nprobe,b\ngene,c\n", "kind,name gene,a probe,b gene,c"),
        ("id,a\nx,1\ny,2\nsum,7\n", "id,a x,1 y,2 sum,7"),
        ("Report,\nExported,2024-05-01\nid,group\ns1,a\n", "id,group s1,a"),
        ("Project,Liver,,\nid,a,b,c\ns1,w,x,y\n", "id,a,b,c s1,w,x,y"),
        ("My gene levels\ngene\t1\t2\nx\t3\t4\n", "gene,1,2 x,3,4"),
        ("# id\tgroup\ns1\ta\ns2\ta\n", "# id,group s1,a s2,a"),
        ("FID IID y\n1\t1\t2\n2\t2\t3\n", "FID,IID,y 1,1,2 2,2,3"),
        ("# FID IID y\n1 1 2\n2 2 3\n", "FID,IID,y 1,1,2 2,2,3"),
        (",,a\nx,p,1\ny,q,2\n", ",,a x,p,1 y,q,2"),
        ("id,a\n!x,1\n#y,2\n!z,3\n", "id,a !x,1 #y,2 !z,3"),
    ],
)
def test_no_header_or_row_is_taken_for_a_title_or_comment(saved, content, rows):
    table = read_table(saved(content))
    body = zip(*(column.to_pylist() for column in table.columns), strict=True)
    assert " ".join(map(",".join, [table.names, *body])) == rows


def test_the_caller_may_decide_about_header_and_separator(saved):
    path = saved("FID IID\tx\n1 a\t2\n")
    table = read_table(path, header=lambda cells: cells[0] == "FID", separator=WHITESPACE)
    assert table.has_header
    assert table.names == ["FID", "IID", "x"]


def test_utf8_is_preferred_to_a_likelier_reading(saved):
    table = read_table(saved("gene,level\nTP53,1.52\nBRCA1,\u22120.25\n"))
    assert table.numbers("level").tolist() == [1.52, -0.25]


def test_one_column_settles_the_decimal_mark_of_another(saved):
    table = read_table(saved("level\tcount\n0,5\t1.200\n1,5\t7\n"))
    assert table.numbers("count").tolist() == [1200, 7]


def test_a_tab_within_quotes_separates_nothing(saved):
    assert read_table(saved('id,text\n1,"a\tb"\n2,"c\td"\n')).names == ["id", "text"]


def test_quotes_that_r_escaped_are_quotes(saved):
    table = read_table(saved('"id" "text"\n1 "the \\"hot spot\\" of it"\n2 "x"\n'))
    assert list(table.text("text")) == ['the "hot spot" of it', "x"]


def test_a_wide_matrix_is_read_as_its_columns_are(saved):
    values = np.random.default_rng(1).integers(0, 99, (12, 20_000)) / 4
    rows = [[f"s{index}" for index in range(20_000)], *values.astype(str).tolist()]
    rows[3][7], rows[5][15_000] = "NA", " n/a "
    values[2, 7] = values[4, 15_000] = np.nan

    def matrix():
        table = read_table(saved("Levels\n" + "\n".join(map(",".join, rows))))
        return table.matrix(table.names)

    np.testing.assert_array_equal(matrix(), values)
    rows[9][19_000] = "inf"
    with pytest.raises(InputError, match="line 11, column 's19000': 'inf' is infinite"):
        matrix()


def test_a_quoted_cell_may_span_lines(saved):
    table = read_table(saved('id,text\n1,"One, two.\n\n# Three ""four"""\n2,x\n'))
    assert list(table.text("text")) == ['One, two.\n\n# Three "four"', "x"]
    assert table.place(1).endswith("line 5")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("gene,level\n", "header but no rows"),
        ("gene,value\na,1\n", "no column 'level'; its columns are: gene, value"),
        ("gene,Level,LEVEL\na,1,2\n", "2 columns are named 'level'"),
        ("Title\ngene,level\na,1\n\nb,high\n", "line 5, column 'level': 'high' is not a number"),
        ("gene,level\na,1\nb,-Inf\n", "line 3, column 'level': '-Inf' is infinite"),
        ("gene\tlevel\na\t1,234\nb\t12\n", "line 2.*decimal mark or a thousands separator"),
        ("gene\tlevel\na\t845\nb\t1.534\n", "line 3.*decimal mark or a thousands separator"),
        ("gene,level\na,13%\nb,0\nc,0.2\n", "line 4.*no percent sign"),
        (b"gene,level\n\x81\xe9,1\n", "not a text file in a known encoding"),
        ("gene;level\na;1.234\nb;12\n", "line 2.*decimal mark or a thousands separator"),
        ("gene\tlevel\na\t1.5\nb\t2,5\n", "line 3.*decimal comma, but others have a point"),
        ("gene,x,level\na,1,2\nb,1,2\nc,1", "line 4: 2 cells, but other rows have 3"),
        ("level,x,gene\n1,2,a\n1,2,b\n1,2", "line 4: the file ends within this row"),
        ("gene,x,level\na,1,2\nb,1\nc,1,2\n", "line 3: 2 cells, but other rows have 3"),
        ("ids\tlevel\n780,5982\t7.123\n12\t8.250\n", "line 2.*decimal mark or a thousands"),
        ('level,gene\n1,a\n2,"b\n3,c\n4,d\n', "after line 2: a quote"),
        (b"PK\x03\x04\x00\x00\x81\x9d", "not a text file"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged or cut short"),
    ],
)
def test_faults_are_named_with_their_place(saved, content, message):
    with pytest.raises(InputError, match=f"table.txt.*{message}"):
        read_table(saved(content)).numbers("level")


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("place", [30, -10])
def test_a_damaged_archive_is_named(saved, compress, place):
    packed = bytearray(compress(CLEAN.encode()))
    packed[place] ^= 0xFF
    with pytest.raises(InputError, match=r"table\.txt: the file is damaged"):
        read_table(saved(bytes(packed)))


def test_a_file_that_a_browser_unpacked_may_keep_its_suffix(saved):
    assert len(read_table(saved(CLEAN, "table.csv.gz"))) == 4


def test_a_file_that_unpacks_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(files, "MAX_TABLE_BYTES", 1000)
    with pytest.raises(InputError, match="larger than the limit"):
        read_table(saved(gzip.compress(CLEAN.encode() * 100)))


def test_a_zip_is_read_in_place(tmp_path):
    path = tmp_path / "table.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("../table.csv", CLEAN)
    assert len(read_table(path)) == 4
    assert list(tmp_path.iterdir()) == [path]
    assert not (tmp_path.parent / "table.csv").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_long_text_streams_in_any_encoding(saved, encoding):
    text = "The naïve model of the café\n" * 50_000
    with open_text(saved(text.replace("\n", "\r\n").encode(encoding))) as stream:
        assert stream.read() == text


@given(
    st.lists(st.lists(st.floats(-1e9, 1e9), min_size=3, max_size=3), min_size=1, max_size=8),
    st.sampled_from([(",", "."), ("\t", "."), ("\t", ","), (";", ","), (" ", ".")]),
)
def test_any_matrix_survives_any_dialect(tmp_path_factory, rows, dialect):
    separator, mark = dialect
    lines = [["id", "a", "b", "c"]]
    lines += [["g", *(f"{value:.17e}".replace(".", mark) for value in row)] for row in rows]
    path = tmp_path_factory.getbasetemp() / "matrix.txt"
    path.write_text("\n".join(map(separator.join, lines)))
    assert read_table(path).matrix(["a", "b", "c"]).tolist() == rows


def test_a_late_accent_is_not_replaced(saved):
    text = "plain\n" * 400_000 + "café\n"
    with open_text(saved(text.encode("cp1252"))) as stream:
        assert stream.read() == text


def column(saved, cells):
    return read_table(saved("id\tx\n" + "".join(f"s{i}\t{x}\n" for i, x in enumerate(cells))))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["7.123", "8.250", "0", "-9", "."], [7.123, 8.25, 0, -9, np.nan]),
        (["845", "1.534", "0.5"], [845, 1.534, 0.5]),
        (["845", "1.534", "2.000.100"], [845, 1534, 2_000_100]),
        (["13,4\u00a0%", "5\u00a0%"], [13.4, 5]),
    ],
)
def test_a_column_may_show_what_its_points_mean(saved, cells, values):
    np.testing.assert_array_equal(column(saved, cells).matrix(["x"])[:, 0], values)


def test_points_between_thousands_are_refused_in_a_matrix_too(saved):
    with pytest.raises(InputError, match=r"'1\.534' may hold a decimal mark"):
        column(saved, ["845", "1.534"]).matrix(["x"])


@pytest.mark.parametrize(
    "style", ["3 5{}", "3'5{}", "{}.4%", "{},5", "1.234,{}", "\u2212{}", "<0.{}", "${}", "{} kg"]
)
def test_numbers_in_any_style_are_not_categories(saved, style):
    cells = [style.format(number) for number in range(10, 30)]
    assert column(saved, [*cells, "NA", "", "l2"]).holds_numbers("x")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0", "1"] * 5 + ["O", "l", "?"], True),
        (["not done"] * 9 + ["1.5", "2.5"], True),
        (["A", "B", "3"], False),
        (["6h", "24h", "48h"], False),
        ([f"{day:02}.03.2024" for day in range(1, 29)], False),
        ([f"2024-03-{day:02}" for day in range(1, 29)], False),
        ([f"{row}{letter}" for row in range(1, 13) for letter in "ABC"], False),
        (["NA", ""], False),
    ],
)
def test_stray_cells_do_not_decide_what_a_column_holds(saved, cells, expected):
    assert column(saved, cells).holds_numbers("x") is expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (",id\n0,a\n1,b\n", True),
        ("X,id\n9,a\n2,b\n", True),
        (",gene\n900,a\n200,b\n", True),
        (",s1\n900,5\n200,6\n", False),
        (",s1\n1,5\n100287102,6\n", False),
        (",s1\n01,5\n02,6\n", False),
        ("id,s1\n1,5\n2,6\n", False),
    ],
)
def test_row_numbers_are_told_from_ids(saved, content, expected):
    table = read_table(saved(content))
    assert table.has_row_numbers("gene") is expected
    assert len(table.without_row_numbers("gene").names) == 2 - expected


def test_only_a_full_count_is_certain():
    assert are_row_numbers(["1", "2", "3"])
    assert not are_row_numbers(["1", "3", "2"])
    assert not are_row_numbers([])


@pytest.mark.parametrize(
    "paper", ["word " * 40_000, '"' + "a, b; c\td\n" * 20_000 + '"'], ids=["bare", "quoted"]
)
def test_the_first_row_may_hold_a_whole_paper(saved, paper):
    rows = [f"G{row},{paper if row == 0 else 'a text'},loss of function\n" for row in range(12)]
    table = read_table(saved("gene,text,class\n" + "".join(rows)))
    assert table.names == ["gene", "text", "class"]
    assert len(table) == 12


def test_a_row_may_be_longer_than_arrows_blocks(saved, monkeypatch):
    monkeypatch.setattr("genesieve.tables.reader._BLOCK_BYTES", 100)
    assert len(read_table(saved(f"id,text\n1,{'x' * 1000}\n2,y\n"))) == 2


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()  # with an empty first sheet
        for name, rows in sheets.items():
            sheet = book.create_sheet(name.replace("_", " "))
            sheet.sheet_state = "hidden" if name == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_a_sheet_reads_as_its_text_does(workbook):
    rows = [
        ["007", 845, 'a "b"\tc'],
        [7157, 1.534, True],
        [datetime(2024, 3, 1), "#N/A", None],
        ["NA", "2.5", "#DIV/0!"],
    ]
    table = [[None, *row] for row in (["gene", "level", "note"], *rows)]
    path = workbook(levels=[[], [None, "Levels, batch 2"], [], *table], hidden=[["x"]])
    table = read_table(path, separator=WHITESPACE)
    assert table.names == ["gene", "level", "note"]
    assert list(table.text("gene")) == ["007", "7157", "2024-03-01", "NA"]
    assert list(table.text("note")) == ['a "b"\tc', "TRUE", "", "#DIV/0!"]
    np.testing.assert_array_equal(table.numbers("level"), [845, 1.534, np.nan, 2.5])
    assert table.place(1).endswith("line 6")


def test_a_workbooks_points_are_decimal_whatever_its_text_has(workbook):
    table = read_table(workbook(levels=[["dose", "level"], ["0,5", 845], ["1,5", 1.534]]))
    assert table.matrix(["dose", "level"]).tolist() == [[0.5, 845], [1.5, 1.534]]


def test_one_of_several_sheets_must_be_named(workbook):
    path = workbook(counts=[["id", "a"], ["x", 1]], My_samples=[["id", "b"], ["y", 2]])
    assert read_table(f"{path}#my samples").names == ["id", "b"]
    with open_text(f"{path}#counts") as stream:
        assert stream.read() == "id\ta\nx\t1\n"
    with pytest.raises(InputError, match=r"name one, as in '.*book\.xlsx#counts'"):
        read_table(path)
    with pytest.raises(InputError, match="no sheet 'other'; its sheets are: Sheet, counts, My"):
        read_table(f"{path}#other")


def test_the_content_tells_a_workbook(workbook, saved):
    packed = gzip.compress(workbook(counts=[["id", "a"], ["x", 1]]).read_bytes())
    assert is_workbook(saved(packed, "counts.xlsx.gz"))
    assert len(read_table(saved(packed, "counts.xlsx.gz"))) == 1
    assert not is_workbook(saved(CLEAN, "text.xls"))
    assert len(read_table(saved(CLEAN, "text.xls"))) == 4


def test_an_opendocument_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="{}" office:{}value="{}"/>'
    rows = [cell.format("string", "string-", "level"), cell.format("float", "", 1.5)]
    sheet = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{sheet}</table:table>')
    assert read_table(tmp_path / "book.ods").numbers("level").tolist() == [1.5]


def test_unusable_workbooks_are_refused(workbook, saved, monkeypatch):
    with pytest.raises(InputError, match="no visible sheet holds data"):
        read_table(workbook())
    with pytest.raises(InputError, match="Cell limit exceeded"):
        read_table(workbook(sparse=[["a"], *[[]] * 9000, {"XFD": 1}]))
    path = workbook(counts=[["id", "a"], ["x", 1]])
    with pytest.raises(InputError, match="nor a readable workbook"):
        read_table(saved(path.read_bytes()[:-100], "cut.xlsx"))
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read_table(path)


@given(
    st.lists(st.integers(-(10**7), 10**7), min_size=1, max_size=6),
    st.sampled_from([",", ".", " ", "'"]),
    st.sampled_from("\t;"),
)
def test_grouped_counts_are_read_rightly_or_refused(tmp_path_factory, counts, mark, separator):
    counts = [845, *counts]
    cells = [f"{count:,}".replace(",", mark) for count in counts]
    path = tmp_path_factory.getbasetemp() / "counts.txt"
    path.write_text(f"id{separator}x\n" + "".join(f"g{separator}{cell}\n" for cell in cells))
    table = read_table(path)
    assert table.holds_numbers("x")
    try:
        assert table.matrix(["x"])[:, 0].tolist() == counts
    except InputError as error:
        assert mark in ",." and "thousands separator" in str(error)
