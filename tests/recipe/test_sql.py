"""The SQL is executed, and must agree with `apply` and the transformer row for row."""

from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.binning.problem import Request
from granviz.recipe.derived import Lookup
from granviz.recipe.outputs import OUTPUTS
from granviz.recipe.terms import named_terms
from granviz.service import bin_edits, fit_edits
from granviz.study.cut_line import axis_of, line_of
from granviz.validation.transformer import _feature_name
from tests.helpers import case, rows_of

ODD = 'o\'dd "na\\me" `x`'
EDGES = [-0.1, 0.1 + 0.2, 1 / 3, 7, 1e22]
LEVELS = ["it's", "back\\slash", "ends\\", 'say "x"', "two\nlines", "100% {a} :b ?", "é ü 漢", "'; DROP TABLE t; --"]
MANY = [f"level {index}" for index in range(2000)]


def awkward_rows():
    numbers = [*EDGES, *np.nextafter(EDGES, -np.inf), *np.nextafter(EDGES, np.inf), -999, -1, 0, None, 3.5, 1e300]
    days = [
        "2023-12-31 23:59:59",
        "2024-01-01",
        "2024-03-01 11:59:59",
        "2024-03-01 12:00",
        None,
        "1900-01-01",
        "2025-06-01",
    ]
    columns = {
        ODD: pd.Series(numbers, dtype=float),
        "day": pd.to_datetime(pd.Series(days), format="ISO8601"),
        "level": pd.Series([*LEVELS, MANY[0], MANY[-1], " padded ", "", None, "never seen", "IT'S"]),
        "size": pd.Series([1, 2, 3, 4, None], dtype=float),
        "flag": pd.Series([True, False]),
        "y": pd.Series([0, 1, 1, 0, 0, 0, 1, 0, 1, 1, 0]),
    }
    return pd.DataFrame({"n": range(42)} | {name: np.resize(values.to_numpy(), 42) for name, values in columns.items()})


RECIPE = gv.Recipe(
    {
        ODD: gv.Cuts(EDGES, ["l'ow\\", *[None] * 5], special=[-999, -1], special_into=[None, 3]),
        "day": gv.Cuts(["2024-01-01", "2024-03-01 12:00"], missing_into=1),
        "level": gv.Groups([LEVELS[:3], [*MANY, "padded"], LEVELS[3:]]),
        "size": gv.Groups([[1, 2], [3]], missing_into=0),
        "flag": gv.Groups([[True], [False]]),
    },
    "y",
).learn(awkward_rows())


TYPES = {ODD: "double precision", "day": "timestamp", "size": "double precision", "flag": "boolean"}


@pytest.fixture(scope="module")
def awkward(engine):
    engine.load_frame(awkward_rows(), "my t", TYPES | {"n": "bigint", "y": "bigint"})
    return engine.dialect, engine.run


@pytest.mark.parametrize("output", OUTPUTS)
def test_sql_apply_and_the_transformer_agree(awkward, output):
    (dialect, run), frame = awkward, awkward_rows()
    expected = RECIPE.apply(frame, output).drop(columns="y")
    found = run(RECIPE.sql("my t", dialect, output, keep=["n"])).sort_values("n").reset_index(drop=True)
    transformed = gv.Granulator(recipe=RECIPE, output=output).set_output(transform="pandas").fit_transform(frame)
    assert list(transformed) == list(map(_feature_name, expected))[1:]
    # PostgreSQL cuts names to 63 bytes, so columns are matched by position.
    for result, wanted in ((found, expected), (transformed, expected.iloc[:, 1:])):
        for (_, ours), (name, theirs) in zip(result.items(), wanted.items(), strict=True):
            if isinstance(theirs.dtype, pd.CategoricalDtype):
                assert ours.tolist() == theirs.tolist(), name
            elif theirs.dtype.kind == "M":
                assert pd.to_datetime(ours, format="ISO8601").tolist() == theirs.tolist(), name
            else:
                np.testing.assert_array_equal(ours.astype(float), theirs, err_msg=name)


@pytest.mark.parametrize("peaks", [[0.0], [-0.1, 1 / 3, 7.0]])
def test_sql_gives_the_same_degrees(awkward, peaks):
    (dialect, run), entry = awkward, replace(RECIPE.entries[ODD], terms=named_terms(peaks))
    recipe = gv.Recipe({ODD: entry})
    expected = recipe.apply(awkward_rows()[["n", ODD]], "membership")
    found = run(recipe.sql("my t", dialect, "membership", keep=["n"])).sort_values("n")
    np.testing.assert_allclose(found.to_numpy(float), expected, atol=1e-12)
    assert expected.iloc[:, 1].isna().tolist() == (awkward_rows()[ODD].fillna(-1).isin([-999, -1])).tolist()


def test_the_counting_query_runs_and_adds_up(awkward):
    dialect, run = awkward
    counts = run(RECIPE.counts_sql("my t", dialect))
    again = gv.Table(counts.astype({ODD: float}), weights="granviz_rows")
    np.testing.assert_array_equal(
        gv.summary(again, ODD, RECIPE[ODD], "y").stats, gv.summary(awkward_rows(), ODD, RECIPE[ODD], "y").stats
    )


def test_the_counts_of_times_open_as_times(tmp_path):
    query = gv.Recipe({"x": gv.Cuts(["06:00", "18:00"])}).counts_sql("t")
    rows = "t(x) AS (VALUES (TIME '05:00'), ('06:00'), ('07:00'), ('23:00'))"
    duckdb.sql(f"WITH {rows} {query}").df().to_csv(tmp_path / "counts.csv", index=False)
    assert rows_of(gv.read(tmp_path / "counts.csv"), "x", gv.Cuts(["18:00"]))[:2] == [3, 1]


def test_nan_is_missing():
    query = gv.Recipe({"x": gv.Cuts([1])}).sql("t")
    assert duckdb.sql(f"WITH t AS (SELECT 'nan'::DOUBLE x) {query}").fetchall() == [("Missing",)]
    query = gv.Recipe({"x": gv.Groups([[1]])}).sql("t")
    assert duckdb.sql(f"WITH t AS (SELECT 'nan'::DOUBLE x) {query}").fetchall() == [("Missing",)]


def test_long_lists_apostrophes_and_commas_survive():
    trades = case("exported-code-is-wrong").to_pandas().astype(str)
    recipe = gv.Recipe({"trade": gv.Groups([trades["trade"][:7], trades["trade"][7:]], ["A", "B"])})
    assert duckdb.sql(recipe.sql("trades")).df()["trade"].tolist() == ["A"] * 7 + ["B"]


def test_cuts_made_on_the_counts_are_true_of_the_rows(opened):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"x": (x := rng.lognormal(size=20_000)), "y": rng.random(20_000) < x / 5})
    fine = gv.fit(rows, "y", "frequency", bins=100)
    latest = opened(duckdb.sql(fine.counts_sql("rows")).df(), target="y")
    assert len(latest().table) <= 200
    assert set(axis_of(latest(), line_of(latest(), "x")).stops()) == set(fine["x"].points)
    for method in ("optimal", "width"):
        fit_edits.refit(latest(), "x", Request(method, 6))
        cuts = latest().entry("x").partition
        np.testing.assert_array_equal(
            gv.summary(latest().table, "x", cuts, "y").stats, gv.summary(rows, "x", cuts, "y").stats
        )
    with pytest.raises(gv.GranvizError, match="not one of their edges"):
        bin_edits.type_cuts(latest(), "x", "1.23456789")


def test_what_sql_cannot_express_is_refused():
    with pytest.raises(gv.GranvizError, match="derived column “d”"):
        gv.Recipe({"d": gv.Cuts([1])}, derived=[Lookup("d", {ODD: RECIPE.entries[ODD]}, {"a": ((0,),)})]).sql("t")
    with pytest.raises(gv.GranvizError, match="no SQL dialect"):
        RECIPE.sql("t", "cobol")


def test_a_level_matches_however_its_accent_is_stored():
    query = gv.Recipe({"x": gv.Groups([["e\u0301"]])}).sql("t")
    assert duckdb.sql(f"WITH t(x) AS (VALUES ('\u00e9'), ('e\u0301')) {query}").fetchall() == [("\u00e9",)] * 2
