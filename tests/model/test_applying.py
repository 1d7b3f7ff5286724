import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import granviz as gv
from granviz.cli import main
from tests.helpers import ROOT

TYPES = {"age": "bigint", "debt": "double precision", "asked": "timestamp", "noise": "double precision"}


@pytest.fixture(scope="module", params=["own", "number", "classic", "nothing"])
def model(request, card, frame, amounts):
    if request.param == "own":
        return card
    if request.param == "number":
        return gv.scorecard(amounts, "loss")
    if request.param == "nothing":
        return gv.scorecard(frame[["risk"]].assign(noise=0.5), "risk")
    recipe = gv.fit(frame, "risk", derived=[gv.Ratio("debt", "age")])
    return gv.scorecard(frame, recipe=recipe, form="classic", pairs=[("town", "debt per age")])


def test_executed_sql_gives_each_rows_score(model, strange, engine):
    rows = strange.assign(Points=range(len(strange)))
    engine.load_frame(rows, "loans", {**TYPES, "Points": "bigint"})
    scored = engine.run(model.sql("loans", engine.dialect))
    assert list(scored) == ["prediction", "points"]
    assert sorted(scored["points"]) == sorted(model.points(rows))
    scored = engine.run(model.sql("loans", engine.dialect, keep=["Points", "town"])).sort_values("Points (old)")
    assert list(scored) == ["Points (old)", "town", "prediction", "points"]
    assert scored["points"].tolist() == model.points(rows).tolist()
    np.testing.assert_allclose(scored["prediction"], model.predict(rows), rtol=1e-12)


def test_the_commands_give_each_rows_score(model, strange, tmp_path, capsys):
    recipe, rows, scored = (str(tmp_path / name) for name in ("model.json", "rows.csv", "scored.csv"))
    model.recipe.save(recipe)
    strange.assign(id=range(len(strange))).to_csv(rows, index=False)
    assert not main(["apply", recipe, rows, "--output", "score", "--keep", "id", "-o", scored])
    written = pd.read_csv(scored)
    assert list(written) == ["id", "prediction", "points"]
    assert written["points"].tolist() == model.points(strange).tolist()
    np.testing.assert_allclose(written["prediction"], model.predict(strange), rtol=1e-12)
    assert not main(["sql", recipe, "--table", "loans", "--output", "score"])
    assert capsys.readouterr().out == model.sql("loans") + "\n"


def test_a_saved_model_scores_any_frame(model, strange):
    loaded = gv.Recipe.from_json(model.recipe.to_json())
    assert loaded == model.recipe
    scored = loaded.apply(pl.from_pandas(strange), "score")
    assert scored.columns == [*strange, "prediction", "points"]
    assert scored["points"].to_list() == model.points(strange).tolist()
    assert not len(model.predict(strange[:0]))


def test_applying_loads_none_of_the_fitting_code(card, strange, tmp_path):
    card.recipe.save(tmp_path / "model.json")
    strange.to_parquet(tmp_path / "rows.parquet")
    script = """
import sys, pandas as pd, granviz as gv
gv.Recipe.load(sys.argv[1] + "/model.json").apply(pd.read_parquet(sys.argv[1] + "/rows.parquet"), "score")
assert not {"granviz.model", "granviz.binning", "sklearn"} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path], cwd=ROOT).returncode == 0


def test_an_unseen_level_is_neutral_and_is_reported(card, strange):
    assert card.reasons(strange, 0).table.loc["town", ["granule", "points"]].tolist() == ["Unseen", 0]
    assert card.recipe.apply(strange, "score").attrs["report"]["town"] == {"missing": 1, "unseen": 3}


def test_a_model_is_never_applied_to_other_granules(card, strange):
    cuts = card.recipe["age"]
    moved = card.recipe.with_column("age", cuts.with_edges([cuts.edges[0] - 1, *cuts.edges[1:]]))
    fewer = card.recipe.with_entries({"town": card.recipe.entries["town"]})
    for recipe in (moved, fewer, gv.Recipe.from_json(moved.to_json())):
        with pytest.raises(gv.GranvizError, match=r"out of date.*“age”"):
            recipe.apply(strange, "score")
        with pytest.raises(gv.GranvizError, match="out of date"):
            recipe.sql("loans", output="score")
    named = gv.Cuts(cuts.points, ["young", *[None] * len(cuts.points)], cuts.special)
    assert (
        card.recipe.with_column("age", named).apply(strange, "score")["points"].tolist()
        == card.points(strange).tolist()
    )


def test_a_missing_or_damaged_model_is_refused(card, strange):
    with pytest.raises(gv.GranvizError, match="holds no model"):
        gv.Recipe(card.recipe).apply(strange, "score")
    with pytest.raises(gv.GranvizError, match="“town”"):
        card.predict(strange.drop(columns="town"))
    for damage in (
        lambda model: model["columns"]["age"]["points"].pop(),
        lambda model: model["pairs"][0]["points"].pop(),
        lambda model: model["columns"].pop("town"),
        lambda model: model.update(base=10**30),
    ):
        document = json.loads(card.recipe.to_json())
        damage(document["model"])
        with pytest.raises(gv.GranvizError, match="model"):
            gv.Recipe.from_json(json.dumps(document))


def test_a_rows_reasons_add_up(card, frame):
    row = int(np.flatnonzero(frame["age"] == -999)[0])
    reasons = card.reasons(frame, row)
    assert card.model.base + reasons.table["points"].sum() == reasons.points == card.points(frame)[row]
    assert reasons.table["lost"].is_monotonic_decreasing
    assert (
        reasons.table.loc["age", "lost"] == card.importance["highest"]["age"] - reasons.table.loc["age", "points"] > 50
    )
    with pytest.raises(gv.GranvizError, match="no row"):
        card.reasons(frame, len(frame))


def test_old_scores_make_way_for_new_ones(card, strange, tmp_path):
    rows, expected = strange.assign(points="stale", prediction=7), card.points(strange).tolist()
    recipe, source, written = (str(tmp_path / name) for name in ("model.json", "rows.parquet", "scored.parquet"))
    card.recipe.save(recipe)
    rows.to_parquet(source)
    assert not main(["apply", recipe, source, "--output", "score", "--keep", "points", "-o", written])
    assert list(pd.read_parquet(written)) == ["points (old)", "prediction", "points"]
    for scored in (
        card.recipe.apply(rows, "score"),
        card.recipe.apply(rows, with_score=True),
        pd.read_parquet(written),
    ):
        assert scored["points"].tolist() == expected
        assert set(scored["points (old)"]) == {"stale"}
        np.testing.assert_allclose(scored["prediction"], card.predict(strange))
