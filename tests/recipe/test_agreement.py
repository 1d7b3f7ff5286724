"""One random typed table, as a frame and as each kind of file, gets the same codes from every interface."""

import io
from datetime import time
from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.cli import main
from granviz.service import exports, recipe_edits, workspaces
from granviz.service.session import Session
from tests.helpers import seeds

ROWS = 120
FORMATS = ["csv", "xlsx", "parquet"]
LEVELS = [
    "it's",
    'say "x"',
    "a,b",
    "${amount}",
    "é ü 漢",
    "NA",
    "tab\t",
    " padded",
    "back\\slash",
    "two\nlines",
    "1.10",
]
ZONES = ["Asia/Tokyo", "America/New_York", "Asia/Kolkata", "UTC"]
TRUTHS = [("yes", "no"), ("t", "f"), ("Y", "N"), ("TRUE", "FALSE")]
TYPES = {
    "n": "integer",
    "count": "bigint",
    "double": "double precision",
    "price": "decimal(7,2)",
    "single": "real",
    "flag": "boolean",
    "answer": "boolean",
    "day": "date",
    "moment": "timestamp",
    "instant": "timestamptz",
    "clock": "time",
}


@cache
def random_case(seed):
    """A frame, and a recipe that was fitted on it. Values repeat, and the cuts fall on values."""
    rng = np.random.default_rng(seed)

    def drawn(values, dtype=None):
        values = pd.Series(values, dtype=dtype)
        return values.take(rng.integers(len(values), size=ROWS)).reset_index(drop=True).mask(rng.random(ROWS) < 0.1)

    def moments(unit, span):
        return pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(span, size=15), unit=unit)

    year = 366 * 86_400
    frame = pd.DataFrame(
        {
            "n": range(ROWS),
            "count": drawn(rng.integers(-50, 5000, 15), "Int64"),
            "double": drawn(rng.normal(size=15).round(9)),
            "price": drawn([Decimal(int(cents)).scaleb(-2) for cents in rng.integers(100_000, size=15)]),
            "single": drawn(rng.random(15).round(2), "float32"),
            "flag": drawn([True, False], "boolean"),
            "answer": drawn(TRUTHS[seed % len(TRUTHS)]),
            "level": drawn(LEVELS),
            "day": drawn(moments("D", 366).date),
            "moment": drawn(moments("s", year)),
            "instant": drawn(moments("s", year).tz_localize("UTC").tz_convert(ZONES[seed % len(ZONES)])),
            "clock": drawn([time(*map(int, rng.integers([24, 60, 60]))) for _ in range(15)]),
        }
    )
    table, entries = gv.Table(frame), {}
    for name in frame.columns[1:]:
        column = table.column(name)
        values = rng.permutation(column.values).tolist()
        if column.reading.is_numeric:
            dates = column.reading.kind == "date"
            entries[name] = gv.Cuts(dates=dates, times=column.reading.times).with_edges(values[:5])
        else:
            entries[name] = gv.Groups([[level] for level in values[:9]])
    return frame, gv.Recipe(entries).learn(frame)


def written(frame, folder, suffix):
    path = folder / f"table.{suffix}"
    if suffix == "csv":
        frame.to_csv(path, index=False)
    elif suffix == "parquet":
        frame.to_parquet(path)
    else:  # a workbook has no zones and only doubles, so these hold what a person would type
        typed = {"instant": frame["instant"].astype(str), "single": frame["single"].astype(str).astype(float)}
        frame.assign(**typed, price=frame["price"].astype(float)).to_excel(path, index=False)
    return path


def assert_same_codes(found, frame, recipe):
    expected = recipe.apply(frame, "index").astype(int)
    found = found.astype(int).sort_values("n")
    assert found.to_dict("list") == expected.to_dict("list")


@seeds(4)
def test_every_bin_and_missing_are_met(seed):
    frame, recipe = random_case(seed)
    codes = recipe.apply(frame, "index")
    assert [name for name in recipe if isinstance(recipe[name], gv.Groups)] == ["flag", "answer", "level"]
    for name, partition in recipe.items():
        assert set(range(1, len(partition))) <= set(codes[name]), name
        assert (codes[name] == len(partition)).tolist() == frame[name].isna().tolist(), name


@seeds(4)
@pytest.mark.parametrize("suffix", FORMATS)
class TestEachFile:
    @pytest.fixture(autouse=True)
    def case(self, seed, suffix, tmp_path):
        self.frame, self.recipe = random_case(seed)
        self.path = written(self.frame, tmp_path, suffix)

    def test_read(self):
        assert_same_codes(self.recipe.apply(gv.read(self.path), "index"), self.frame, self.recipe)

    def test_the_command(self, tmp_path):
        self.recipe.save(saved := tmp_path / "recipe.json")
        coded = tmp_path / "coded.csv"
        assert main(["apply", str(saved), str(self.path), "--output", "index", "-o", str(coded)]) == 0
        assert_same_codes(pd.read_csv(coded), self.frame, self.recipe)

    def test_the_dashboard(self):
        workspace = workspaces.create(self.path.name, io.BytesIO(self.path.read_bytes()))
        recipe_edits.import_recipe(Session.open(workspace.id), self.recipe)
        for export, read in ((exports.binned_csv, pd.read_csv), (exports.binned_parquet, pd.read_parquet)):
            found = read(io.BytesIO(b"".join(export(Session.open(workspace.id), "index"))))
            # The page bins every column, so only the order of the rows tells them apart.
            assert_same_codes(found.assign(n=range(ROWS)), self.frame, self.recipe)


@seeds(4)
def test_sql_after_the_engines_own_loader(engine, seed, tmp_path):
    frame, recipe = random_case(seed)
    for suffix in ["csv", "parquet"] if engine.dialect == "duckdb" else ["csv"]:
        engine.load_csv(written(frame, tmp_path, suffix), "t", TYPES)
        assert_same_codes(engine.run(recipe.sql("t", engine.dialect, "index", keep=["n"])), frame, recipe)
