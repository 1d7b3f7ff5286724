"""What holds for every method."""

import re

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.binning.methods import METHODS
from tests.helpers import repeated, seeds

CUTTING = [name for name, method in METHODS.items() if method.takes != "categories"]
GROUPING = [name for name, method in METHODS.items() if method.takes != "ordered"]


def random_table(seed, n=120):
    rng = np.random.default_rng(seed)
    base = rng.normal(size=n)
    shapes = [
        base.round(1),
        np.exp(3 * base),
        np.floor(base * 9),
        np.maximum(base, 0) * 1e-7,
        1e12 + np.floor(base * 5),
        base * 1e150,
    ]
    noisy = base + rng.normal(size=n)
    targets = [noisy > 0.5, np.digitize(noisy, [-1, 0, 1]), noisy.round(2)]
    return pd.DataFrame(
        {
            "x": np.where(rng.random(n) < 0.1, np.nan, shapes[seed % 6]),
            "level": [f"L{level}" for level in np.floor(base * 3)],
            "y": pd.Series(targets[seed % 3 if seed < 6 else (seed + 1) % 3], dtype=float).where(rng.random(n) > 0.05),
            "w": rng.integers(0, 4, n),
        }
    )


def holds(label, value):
    """Reads a label as a person would."""
    if label in ("Missing", "any value"):
        return np.isnan(value) == (label == "Missing")
    ends = [float(text) for text in re.findall(r"-?\d[\d.]*(?:e[+-]?\d+)?", label)]
    if label.startswith("under"):
        return value < ends[0]
    if label.endswith(("and over", "up")):
        return value >= ends[0]
    return ends[0] <= value < ends[1] if "to under" in label else ends[0] <= value <= ends[-1]


@seeds(9)
@pytest.mark.parametrize("method", CUTTING)
def test_counts_add_up_and_each_value_lies_in_its_label(method, seed):
    frame = random_table(seed)
    cuts = gv.cut(frame, "x", method, "y", bins=2 + seed)
    table = gv.summary(frame, "x", cuts, "y").table
    assert len(cuts) <= 2 + seed
    assert table["rows"].sum() == len(frame)
    assert table["label"].is_unique
    assert len(cuts) == 2 + seed or cuts.notes
    assert all(map(holds, gv.Recipe({"x": cuts}).apply(frame)["x"], frame["x"]))


@seeds(9)
@pytest.mark.parametrize(
    ("method", "column"), [(name, "x") for name in CUTTING] + [(name, "level") for name in GROUPING]
)
def test_row_order_does_not_matter_and_weights_are_rows(method, column, seed):
    frame = random_table(seed)
    weighted = gv.cut(gv.Table(frame, weights="w"), column, method, "y", bins=4)
    assert weighted == gv.cut(repeated(frame).sample(frac=1, random_state=seed), column, method, "y", bins=4)


@pytest.mark.parametrize("method", CUTTING)
def test_pins_and_special_values_are_kept(method):
    frame = random_table(0, 400).assign(x=lambda frame: frame["x"].mask(frame.index < 40, -999))
    cuts = gv.cut(frame, "x", method, "y", bins=4, pinned=[-0.73], special=[-999])
    assert -0.73 in cuts.points
    assert len(cuts) <= 4
    assert min(cuts.points) > -5
    assert gv.summary(frame, "x", cuts).table.set_index("label")["rows"]["exactly -999"] == 40


@pytest.mark.parametrize("method", CUTTING)
@pytest.mark.parametrize(
    "values", [[np.nan] * 4, [7] * 4, [1, 2, np.inf, -np.inf], [np.inf] * 4, [0, 5e-324, 1, 1e300]]
)
def test_odd_columns_give_a_valid_result(method, values):
    frame = pd.DataFrame({"x": values, "y": list("abab"), "w": [0.5, 1, 2, 0.25]})
    for table in (gv.Table(frame), gv.Table(frame, weights="w", weighting="counts")):
        recipe = gv.fit(table, "y", method, columns=["x"])
        assert gv.summary(table, "x", recipe["x"], "y").table["rows"].sum() == table.total
        assert gv.Recipe.from_json(recipe.to_json()) == recipe


@pytest.mark.parametrize("method", CUTTING)
def test_dates_are_cut_at_midnight_and_ordered_levels_stay_neighbours(method):
    rng = np.random.default_rng(0)
    days = rng.integers(0, 900, 600)
    grades = pd.Categorical.from_codes(days // 150, list("FEDCBA"), ordered=True)
    frame = pd.DataFrame(
        {
            "day": pd.Timestamp("2022-02-10") + pd.to_timedelta(days, "D"),
            "grade": grades,
            "y": days + rng.normal(0, 99, 600) > 500,
        }
    )
    cuts, groups = (gv.cut(frame, name, method, "y", bins=4) for name in ("day", "grade"))
    assert len(cuts) > 1
    assert all(point == pd.Timestamp(point).normalize() for point in cuts.points)
    assert len(groups) > 1
    assert [level for group in groups.groups for level in group] == list("FEDCBA")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "mdlpp"}, "Did you mean “mdlp”"),
        ({"method": "tree"}, "needs a target"),
        ({"method": "width", "bins": 0}, "from 1 to"),
        ({"method": "width", "trend": "peak"}, "takes no trend"),
        ({"method": "pool"}, "does not suit"),
        ({"method": "optimal", "target": "y", "min_share": 0.7}, "least share"),
        ({"method": "optimal", "target": "y", "min_share": 0.4, "pinned": [-1.5]}, "No bins meet"),
        ({"method": "tree", "target": "x"}, "is the target"),
        ({"bins": 2, "pinned": [0, 1]}, "pinned cuts alone"),
    ],
)
def test_a_bad_request_says_what_to_do(arguments, message):
    with pytest.raises(gv.GranvizError, match=message):
        gv.cut(random_table(0), "x", **arguments)
