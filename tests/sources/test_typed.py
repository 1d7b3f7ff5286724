"""Files that have types keep them, from reading to export."""

import bz2
import codecs
import datetime as dt
import io
import lzma
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt

import granviz as gv
from granviz.cli import main
from granviz.errors import AmbiguousFileError, DoubtWarning
from granviz.service import exports
from tests.helpers import ROOT, sample

WORKBOOKS = ROOT / "tests" / "sources" / "workbooks"
TYPED = pd.DataFrame(
    {
        "x": [1.125, 2.5, 1125.0, None],
        "wait": pd.to_timedelta([60, 120, None, 3000], "m"),
        "month": pd.period_range("2024-01", periods=4, freq="M"),
        "size": pd.Categorical(["z", "a", "m", "z"], ["z", "m", "a", "unused"], ordered=True),
        "version": ["1.1", "1.10", "1.1", None],
        "count": pd.array([1, None, 2**40, 4], "Int64"),
        "small": np.array([0.7, 1, 2, 3], np.float32),
        "at": pd.date_range("2024-01-01", periods=4, tz="Asia/Tokyo"),
        "clock": [dt.time(18, 17), None, dt.time(6), dt.time(7)],
        "day": [dt.date(2024, 1, 1)] * 3 + [None],
        "price": [Decimal("0.70"), Decimal("36.00"), None, Decimal("1.10")],
        "flag": [True, False, True, True],
    }
)


def sheet(rows, prepare=lambda book, sheet: None):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        own = book.add_worksheet()
        for at, row in enumerate(rows):
            own.write_row(at, 0, row)
        prepare(book, own)
    return content.getvalue()


@pytest.fixture
def path_of(tmp_path):
    def write(content, name="table"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


def applied(recipe, path, out):
    recipe.save(path.with_name("recipe.json"))
    assert main(["apply", str(path.with_name("recipe.json")), str(path), "-o", str(path.with_name(out))]) == 0
    return path.with_name(out)


def test_parquet_reads_as_its_frame_does(path_of):
    table, frame = gv.read(path_of(TYPED.to_parquet())), gv.Table(TYPED)
    assert [table.reading(name) for name in TYPED] == [frame.reading(name) for name in TYPED]
    pd.testing.assert_frame_equal(table.to_pandas(), frame.to_pandas())
    assert table.column("wait").labels == ["01:00", "02:00", "2 days 02:00", "Missing"]
    assert (table.column("size").labels, table.column("version").labels[:2]) == (["z", "m", "a"], ["1.1", "1.10"])


def test_untouched_columns_keep_their_types_from_parquet_to_parquet(path_of):
    frame = TYPED.assign(tags=[[1], [2, 3], None, []], raw=[b"\xff", b"", None, b"a"])
    path = path_of(frame.to_parquet())
    result = pd.read_parquet(applied(gv.Recipe({"x": gv.Cuts([2])}), path, "out.parquet"))
    pd.testing.assert_frame_equal(result.drop(columns="x"), pd.read_parquet(path).drop(columns="x"))
    assert result["x"].tolist() == ["under 2", "2 and over", "2 and over", "Missing"]


def test_typed_columns_come_back_from_the_csv_that_apply_writes(path_of):
    written = applied(gv.Recipe({"x": gv.Cuts([2])}), path_of(TYPED.to_parquet()), "out.csv")
    back, frame = gv.read(written), gv.Table(TYPED)
    for name in TYPED.columns.drop(["x", "size"]):
        assert back.column(name).labels == frame.column(name).labels


@pytest.mark.parametrize("target", [name for name in TYPED if name != "x"])
def test_the_dashboard_exports_its_untouched_target_with_its_type(opened, target):
    session = opened(TYPED.to_parquet(), target=target)()
    result = pd.read_parquet(io.BytesIO(b"".join(exports.binned_parquet(session, "label"))))
    pd.testing.assert_series_equal(result[target], TYPED[target])
    assert len(pd.read_excel(io.BytesIO(exports.workbook(session, "label")), "Table", engine="openpyxl")) == 4


@pytest.mark.parametrize("cells", [[[1], [2, 3]], [{"a": 1}, {"a": 2}], [b"\xff", b"\x00"]])
def test_a_nested_column_is_named_and_the_rest_opens(path_of, cells):
    frame = pd.DataFrame({"x": [1, 2], "odd": cells})
    with pytest.warns(DoubtWarning, match="“odd”"):
        table = gv.read(path_of(frame.to_parquet()))
    assert list(gv.fit(table)) == list(gv.fit(frame)) == ["x"]


def test_empty_rows_of_one_column_are_rows(path_of):
    assert len(gv.read(path_of(pd.DataFrame({"x": [1, None, 2, None, 3]}).to_parquet()))) == 5


@pytest.mark.parametrize(
    "content", [TYPED[["x"]].to_parquet(), sheet([["x"], [1.125], ["2,5"], [1125]])], ids=lambda _: "file"
)
def test_a_recipe_of_decimal_commas_takes_typed_numbers_as_they_are(path_of, content):
    recipe = gv.Recipe({"x": gv.Cuts([2])}).learn(gv.read(path_of(b"x;y\n1,25;a\n3,5;b\n", "commas")))
    result = pd.read_parquet(applied(recipe, path_of(content), "out.parquet"))
    assert result["x"].tolist()[:3] == ["under 2", "2 and over", "2 and over"]


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_a_workbooks_text_follows_its_decimal_mark(options):
    assert 1.14 in gv.read(WORKBOOKS / "text-numbers.xlsx", **options).to_pandas().select_dtypes(float).to_numpy()


def test_text_among_a_workbooks_numbers_is_asked_about_and_leaves_them_alone(path_of):
    path = path_of(sheet([["x"], [1.125], ["1.140"], ["n/a"], [2000]]))
    with pytest.raises(AmbiguousFileError, match=r"1\.140"):
        gv.read(path)
    np.testing.assert_array_equal(gv.read(path, decimal=",").to_pandas()["x"], [1.125, 1140, np.nan, 2000])


def test_a_merged_cell_fills_its_rows(path_of):
    assert gv.read(WORKBOOKS / "merged.xlsx").to_pandas().iloc[:3, 0].tolist() == ["North"] * 3
    rows = [[], [], [None, None, "n", "place"], *([None, None, n] for n in (1, 2, 4))]
    content = sheet(rows, lambda _, own: own.merge_range("D4:D5", "Süd"))
    assert gv.read(path_of(content)).column("place").codes.tolist() == [0, 0, 1]


def test_a_workbooks_hours_are_durations(path_of):
    def hours(book, own):
        own.write_column(1, 0, [0.25, 1.5], book.add_format({"num_format": "[h]:mm"}))
        own.write_column(1, 1, [0.25, 0.75], book.add_format({"num_format": "hh:mm"}))

    table = gv.read(path_of(sheet([["worked", "left"]], hours)))
    assert [table.column(name).labels for name in table.names] == [["06:00", "1 day 12:00"], ["06:00", "18:00"]]


def test_a_workbooks_exports_suit_excel_and_say_what_is_cut(opened):
    session = opened(sheet([["x", "text"], [1, "é" * 100], [2, "b"]]))()
    assert b"".join(exports.binned_csv(session, "label")).startswith(codecs.BOM_UTF8)
    assert exports.workbook_notes(session, "label") == []
    session = opened(pd.DataFrame({"x": range(12), "text": ["a" * 40_000, *"bcdefghijkl"]}))()
    book = openpyxl.load_workbook(io.BytesIO(exports.workbook(session, "label")))
    assert "“text” are cut short" in book.worksheets[0]["A2"].value


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def as_xls(frame):
    book = xlwt.Workbook()
    own = book.add_sheet("data")
    for row, cells in enumerate([list(frame), *frame.to_numpy().tolist()]):
        for column, cell in enumerate(cells):
            own.write(row, column, None if pd.isna(cell) else cell)
    book.save(content := io.BytesIO())
    return content.getvalue()


def as_arff(frame):
    kinds = {name: "numeric" if cells.dtype.kind in "fi" else "string" for name, cells in frame.items()}
    head = "".join(f"@ATTRIBUTE {name} {kind}\n" for name, kind in kinds.items())
    return f"% a, b\n\n@RELATION r\n{head}@DATA\n{frame.to_csv(index=False, header=False, na_rep='?')}".encode()


def through(write):
    def content(frame, tmp_path):
        write(frame, str(tmp_path / "written"))
        return (tmp_path / "written").read_bytes()

    return content


PACKINGS = {
    "bz2": lambda frame, _: bz2.compress(frame.to_csv(index=False).encode()),
    "xz": lambda frame, _: lzma.compress(frame.to_csv(index=False).encode()),
    "zip": lambda frame, _: zipped({"d/": "", "d/t.csv": frame.to_csv(index=False), "__MACOSX/d/._t.csv": "x"}),
    "zipped Parquet": lambda frame, _: zipped({"t": frame.to_parquet()}),
    "xls": lambda frame, _: as_xls(frame),
    "ARFF": lambda frame, _: as_arff(frame),
    "SPSS": through(pyreadstat.write_sav),
    "Stata": through(pyreadstat.write_dta),
    "old Stata": through(lambda frame, path: frame.to_stata(path, write_index=False, version=114)),
    "SAS": through(pyreadstat.write_xport),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_each_format_reads_as_the_csv_and_a_cut_one_never_crashes(path_of, tmp_path, packing):
    content = PACKINGS[packing](pd.read_csv(ROOT / "data" / "penguins.csv"), tmp_path)
    pd.testing.assert_frame_equal(gv.read(path_of(content)).to_pandas(), sample("penguins").to_pandas())
    with pytest.raises(gv.GranvizError):
        gv.read(path_of(content[:150]))


def test_a_zip_of_several_files_asks_which(path_of):
    path = path_of(zipped({"a.csv": "x\n1\n2\n", "readme.txt": "About"}))
    with pytest.raises(AmbiguousFileError, match=r"sheet='a\.csv'"):
        gv.read(path)
    assert gv.read(path, sheet="a.csv").names == ["x"]


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels_become_levels_in_their_order(tmp_path, write):
    frame = pd.DataFrame({"grade": [3, 1, 2, -1] * 10, "ends": [1, 2, 3, 5] * 10, "age": [*range(50, 89), 99]})
    labels = {
        "grade": {-1: "Refused", 1: "Zero", 2: "Some", 3: "All"},
        "ends": {1: "Left", 5: "Right"},
        "age": {99: "Refused", 88: "88 or older"},
    }
    write(frame, str(tmp_path / "survey"), variable_value_labels=labels)
    table = gv.read(tmp_path / "survey")
    assert table.kinds == {"grade": "ordered", "ends": "ordered", "age": "number"}
    assert table.column("grade").labels == ["Zero", "Some", "All", "Refused"]
    assert (table.column("ends").labels, table.reading("age").special) == (["Left", "2", "3", "Right"], (99,))


def test_arff_keeps_its_levels_order_and_reads_dates(path_of):
    text = "@relation r\n@attribute 'a b' {z, 'm n', a}\n@attribute d date \"yyyy-MM-dd\"\n@data\na,2024-01-02\nz,?\n"
    table = gv.read(path_of(text.encode()))
    assert (table.column("a b").labels, table.kinds["d"]) == (["z", "a"], "date")
