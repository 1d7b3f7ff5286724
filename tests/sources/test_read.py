import unicodedata

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.sources.writing import csv_chunks
from tests.helpers import case, sample

CLEAN = "name,amount,day\nÅsa élève,1234.5,2025-04-03\nNA,-2.25,2025-12-31\nNone,,\n"


@pytest.fixture
def read(tmp_path):
    def read_text(content, saved_as="utf-8", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(saved_as))
        return gv.read(path, **options)

    return read_text


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Loans,,\nPrinted in May,,\n,,\n" + CLEAN,
        "Loans of 2025\n\n" + CLEAN + "\n,,\n",
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("1234.5", '"$1,234.50"').replace("-2.25", "($2.25)"),
        CLEAN.replace(",", ";").replace("1234.5", "1.234,5 €").replace("-2.25", "−2,25 €"),
        CLEAN.replace("None,,", "None,#N/A,?"),
        CLEAN.replace("2025-04-03", "03/04/2025").replace("2025-12-31", "31/12/2025"),
        CLEAN.replace("2025-04-03", "4/3/25").replace("2025-12-31", "12/31/25"),
        CLEAN.replace("2025-04-03", '"April 3, 2025"').replace("2025-12-31", "31-Dec-25"),
        CLEAN.encode("utf-16"),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, content):
    table = read(content).to_pandas()
    assert table["name"].tolist() == ["Åsa élève", "NA", "None"]
    np.testing.assert_array_equal(table["amount"], [1234.5, -2.25, np.nan])
    assert table["day"].tolist() == [pd.Timestamp("2025-04-03"), pd.Timestamp("2025-12-31"), pd.NaT]
    assert list(table) == ["name", "amount", "day"]


def test_windows_text_with_semicolons_and_decimal_commas():
    table = case("non-ascii-encoding").to_pandas()
    assert table.to_dict("list") == {"qualité": ["élevée", "médiocre"], "coût": [1.5, 2.25]}


def test_codes_keep_every_digit(read):
    assert case("leading-zeros").to_pandas()["branch"].tolist() == ["007", "07", "7", "120"]
    long = ["12345678901234567", "12345678901234568"]
    assert read("\n".join(["card", *long])).to_pandas()["card"].tolist() == long


def test_a_late_fraction_is_not_rounded(read):
    table = read("x\n" + "1\n" * 5000 + "2.6\n")
    assert table.to_pandas()["x"].iloc[-1] == 2.6
    assert not table.reading("x").whole


def test_percentages_and_times(read):
    table = read("p,t\n12%,2025-01-02 1:30 PM\n7.5%,2025-01-02T00:00:01\n").to_pandas()
    assert table["p"].tolist() == [0.12, 0.075]
    assert table["t"].tolist() == [pd.Timestamp("2025-01-02 13:30"), pd.Timestamp("2025-01-02 00:00:01")]


@pytest.mark.parametrize(
    ("content", "option", "expected"),
    [
        ("a;b\n1.234;x\n2.500;y\n", {"decimal": ","}, 1234),
        ('a,b\n"1,234",x\n"2,500",y\n', {"decimal": ","}, 1.234),
        ("a,b\n03/04/2025,x\n05/06/2025,y\n", {"date_order": "dmy"}, pd.Timestamp("2025-04-03")),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(read, content, option, expected):
    with pytest.raises(gv.GranvizError, match=f"column “a”.*{next(iter(option))}="):
        read(content)
    assert read(content, **option).to_pandas()["a"][0] == expected


def test_another_column_can_settle_the_decimal_mark(read):
    assert read("a;b\n1.234;0,5\n2.500;1,25\n").to_pandas()["a"].tolist() == [1234, 2500]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"a,b\n", "header but no rows"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)), "not a text file"),
        (",".join(f"c{i}" for i in range(2001)) + "\n" + "1," * 2000 + "1\n", "limit is 2,000"),
    ],
)
def test_what_is_not_a_table_is_refused(read, content, message):
    with pytest.raises(gv.GranvizError, match=message):
        read(content)


def test_repeated_and_missing_headers_get_names(read):
    assert read("a,a,,b\n1,2,3,4\n").names == ["a", "a (2)", "column 3", "b"]


def test_kinds():
    assert sample("zoo").kinds["animal"] == "identifier"
    assert sample("ten_objects").kinds == {"object": "identifier"} | {f"P{i}": "number" for i in range(1, 6)}
    assert case("missing-values", kinds={"score": "category"}).to_pandas()["score"].dropna().tolist() == [
        "10",
        "20",
        "40",
        "50",
    ]
    with pytest.raises(gv.GranvizError, match="“a” in row 1, which is not a number"):
        case("missing-values", kinds={"id": "number"})


def test_formulas_are_escaped_and_read_back(read):
    texts = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "'=kept", 'a "b", c', "two\nlines", "-5", "-"]
    written = b"".join(csv_chunks([pd.DataFrame({"=name": texts, "n": -np.arange(len(texts)) / 2})]))
    assert written.decode().splitlines()[:4] == ["'=name,n", "'=1+1,0", "'+SUM(A1),-0.5", "'-2+3,-1"]
    assert read(written).to_pandas()["=name"].tolist() == texts


ROWS = "".join(f"shop {i % 3},{i}.5,{i * 2}\n" for i in range(1, 13))


@pytest.mark.parametrize(
    ("content", "message", "option"),
    [
        ("a,x,n\n" + ROWS + "Total,84,156\n", "row 13: “Total, 84, 156”", {"odd_rows": "drop"}),
        ("a,x,n\n" + ROWS + ",84,156\n", "row 13", {"odd_rows": "drop"}),
        ("a,x,n\n,kg,pieces\n" + ROWS, "row 1: “kg, pieces”", {"odd_rows": "drop"}),
        ("a,x,n\n" + ROWS + "Source: our own books,,\n", "row 13", {"odd_rows": "drop"}),
        ("a,x,n\n" + ROWS + "a,x,n\n", "row 13", {"odd_rows": "drop"}),
        ("a,x,n\n" + ROWS + "the end\n", "row 13: “the end” has 1 cell", {"ragged": "drop"}),
        ("a,x,n\n" + ROWS.replace("3.5,6", "3.5"), "row 3: “shop 0,3.5” has 2 cells", {"ragged": "pad"}),
        (
            "a,x,n\n" + ROWS.replace("3.5,6", "3.5,six"),
            "“n” holds numbers, but not in row 3: “six”",
            {"strays": "missing"},
        ),
        (ROWS, "looks like data", {"header": 0}),
    ],
)
def test_nothing_is_dropped_or_retyped_silently(read, content, message, option):
    with pytest.raises(gv.GranvizError, match=f"{message}.* {next(iter(option))}="):
        read(content)
    table = read(content, **option)
    assert list(table.kinds.values()) == ["category", "number", "number"]
    assert table.to_pandas().iloc[:, 1].tolist() == [i + 0.5 for i in range(1, 13)]


@pytest.mark.parametrize(
    "rows", [ROWS.replace("3.5,6", "3.5,6,,"), ROWS.replace(".5,", ".5 mm,"), ROWS.replace("3.5", "\uff13.\uff15")]
)
def test_forms_that_leave_no_doubt(read, rows):
    assert read("a,x,n\n" + rows).to_pandas()["x"].tolist() == [i + 0.5 for i in range(1, 13)]


def test_an_open_quotation_mark_does_not_swallow_the_rest(read):
    with pytest.raises(gv.GranvizError, match="never closed"):
        read("a,x,n\n" + ROWS.replace(",6\n", ',"6\n'))


def test_accents_stored_apart_read_as_the_same_text(read):
    content = "coût,ville\n1,Orléans\n2,Nîmes\n"
    mixed = read(unicodedata.normalize("NFD", content) + "3,Orléans\n").to_pandas()
    assert mixed.to_dict("list") == {"coût": [1, 2, 3], "ville": ["Orléans", "Nîmes", "Orléans"]}


def test_day_numbers_are_dates_only_when_the_user_says_so(read):
    content = "order_date,n\n45750,1\n,2\n45751.5,3\n"
    with pytest.warns(UserWarning, match="45750 would be 2025-04-03"):
        assert read(content).kinds["order_date"] == "number"
    assert read(content.replace("order_date", "update")).kinds["update"] == "number"
    dates = read(content, kinds={"order_date": "date"}).to_pandas()["order_date"]
    assert dates.dropna().tolist() == [pd.Timestamp("2025-04-03"), pd.Timestamp("2025-04-04 12:00")]
    with pytest.raises(gv.GranvizError, match="“2019” in row 1, which is not a date"):
        read("year,n\n2019,1\n2020,2\n", kinds={"year": "date"})
