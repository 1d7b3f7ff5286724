"""The library as a user's editor and script meet it."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import granviz as gv
from granviz.service.recipe_edits import import_recipe
from granviz.validation.cross import cross_validate
from tests.helpers import ROOT
from tests.public_calls import NAMES, OTHERS, RESULTS

REVEALED = {
    "gv.fit(frame, 'y')": "Recipe",
    "gv.fit(frame, 'y').with_column('x', gv.Cuts([1])).apply(frame)": "polars.dataframe.frame.DataFrame",
    "gv.dependency(frame, 'x', gv.Target('y', event=1)).gamma": "float",
    "gv.Groups([['a'], [1]]).labels": "list[str]",
    "gv.cross_validate(frame, gv.Recipe())": "Validation",
    "gv.drift(gv.Recipe(), frame, frame)": "Drift",
}


def test_mypy_knows_the_types_of_an_installed_granviz(tmp_path):
    """On PYTHONPATH, a package counts as installed: mypy ignores it unless it has py.typed."""
    shutil.copytree(ROOT / "granviz", tmp_path / "site/granviz", ignore=shutil.ignore_patterns("__pycache__"))
    lines = ["import granviz as gv, polars as pl", "frame = pl.DataFrame()"]
    lines += ["data = frame", *(f"{name} = 'text'" for name in NAMES)]
    lines += [f"reveal_type({call})" for call in [*REVEALED, *OTHERS, *RESULTS]]
    lines += [f"reveal_type({call}.headline)" for call in RESULTS]
    lines += ["gv.fitt", "gv.cut(frame)"]
    (tmp_path / "script.py").write_text("\n".join(lines))
    said = subprocess.run(
        [sys.executable, "-m", "mypy", "script.py", "--cache-dir", ROOT / ".mypy_cache/user"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    ).stdout
    revealed = iter(re.findall('Revealed type is "(.*)"', said))
    for call, expected in (REVEALED | OTHERS).items():
        assert next(revealed).endswith(expected), call
    for call in RESULTS:
        assert re.fullmatch(r"granviz\.[\w.]+( \| granviz\.[\w.]+)*", next(revealed)), call
    assert list(revealed) == ["str"] * len(RESULTS)
    assert re.findall(r"error: .*\[(.*)\]", said) == ["attr-defined", "call-arg"]


def test_every_name_loads_late_and_without_the_dashboard():
    script = """
import sys, granviz as gv
assert "pandas" not in sys.modules
assert all(callable(getattr(gv, name)) for name in gv.__all__) and "fit" in dir(gv)
assert not {"dash", "plotly", "polars"} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    age = rng.integers(18, 70, 400)
    risk = np.where(rng.random(400) < (age - 15) / 60, "bad", "good")
    return pd.DataFrame({"age": age, "debt": rng.normal(size=400), "town": rng.choice([*"abc"], 400), "risk": risk})


@pytest.fixture(scope="module")
def recipe(frame):
    return gv.fit(frame, "risk", special=[-999])


def test_with_column_changes_one_column_of_a_copy(frame, recipe):
    before = recipe.to_json()
    changed = recipe.with_column("age", gv.Cuts([30, 50], special=[0]))
    assert changed["age"].labels == ["under 30", "30 to 49", "50 and over", "exactly -999", "exactly 0", "Missing"]
    assert changed.entries["age"].origin.method == "hand"
    assert (changed.entries["debt"], changed.target) == (recipe.entries["debt"], recipe.target)
    with pytest.raises(gv.GranvizError, match="learn"):
        changed.apply(frame, "woe")
    assert changed.learn(frame).apply(frame, "woe")["age"].nunique() == 3
    assert recipe.to_json() == before


def test_with_column_adds_a_column_or_changes_its_kind(recipe):
    changed = recipe.with_column("town", gv.Cuts([5])).with_column("new", gv.Groups([["x", "y"]]))
    coded = changed.apply(pd.DataFrame({"age": [20], "debt": [0.0], "town": [7], "new": ["y"]}), "index")
    assert coded[["town", "new"]].to_numpy().tolist() == [[1, 0]]
    with pytest.raises(gv.GranvizError, match="Cuts or Groups"):
        recipe.with_column("age", [30, 50])


@pytest.mark.parametrize(
    ("target", "call"),
    [
        ("risk", lambda data, target: gv.dependency(data, "age", target).gamma),
        ("risk", lambda data, target: gv.dependency(data, "age", [target, "town"]).gamma),
        ("risk", lambda data, target: gv.reducts(data, target=target).reducts),
        ("risk", lambda data, target: gv.rules(data, "age", target).to_csv()),
        ("debt", lambda data, target: gv.fuzzy_rules(data, "age", target).rmse),
    ],
)
def test_a_target_is_taken_wherever_its_name_is(frame, target, call):
    assert call(frame, gv.Target(target)) == call(frame, target)


def test_a_granulators_recipe_names_its_target(frame):
    def name(y):
        return gv.Granulator().fit(frame[["age"]], y).recipe_.target.column

    y = frame["risk"]
    assert [name(y), name(y.to_frame()), name(pl.from_pandas(y))] == ["risk"] * 3
    assert [name(y.to_numpy()), name(y.rename("age"))] == ["(target)"] * 2


def test_cross_validate_gives_the_numbers_of_the_page(frame, recipe, opened, monkeypatch):
    monkeypatch.setattr("granviz.validation.cross.MODELS", ["bayes"])
    edited = recipe.with_column("town", gv.Groups([["a", "b"], ["c"]]))
    result = gv.cross_validate(pl.from_pandas(frame), edited)
    latest = opened(frame)
    import_recipe(latest(), edited)
    pd.testing.assert_frame_equal(result.scores, cross_validate(latest()).scores)
    assert (result.fixed, result.imported) == (["town"], [])
    assert tuple(result.table.loc[0, ["coding", "model", "score"]]) == (*result.best, result.mean(*result.best))
    assert result.beats_chance


def test_cross_validate_says_what_it_lacks(frame, recipe):
    for data, given, message in [
        (frame, gv.Recipe(recipe), "with a target"),
        (frame.drop(columns="risk"), recipe, "“risk”"),
        (frame.drop(columns="debt"), recipe, "“debt”"),
        (frame, "risk", "Expected a Recipe"),
    ]:
        with pytest.raises(gv.GranvizError, match=message):
            gv.cross_validate(data, given)


def test_drift_compares_each_later_table_anew(frame, recipe):
    before = gv.Table(frame)
    assert gv.drift(recipe, before, frame).table["psi"].tolist() == [0, 0, 0]
    result = gv.drift(
        recipe, before, pl.from_pandas(frame.assign(age=frame["age"] + 30).drop(columns=["risk", "town"]))
    )
    assert (result.table["shifted"].to_dict(), result.absent) == ({"age": True, "debt": False}, ["town"])
    assert result.table.loc["age", "outside"] == (frame["age"] + 30 > frame["age"].max()).sum()
    shares = result.columns["age"].table
    assert shares[["rows_before", "rows_after"]].sum().tolist() == [400, 400]
