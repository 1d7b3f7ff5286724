import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.plots.classes import HEIGHT


def noise(seed, n_rows=400, n_columns=8, rate=0.3):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({f"c{index}": rng.integers(2 + 3 * index, size=n_rows) for index in range(n_columns)})
    return frame.assign(y=rng.random(n_rows) < rate)


def test_noise_gives_no_significant_dependency():
    results = [gv.dependency(noise(seed), target="y") for seed in range(20)]
    assert [result.search for result in results] == ["nothing"] * 20
    assert min(result.p_value for result in results) > 0.05
    assert "found no set of columns" in results[0].headline


def test_a_noisy_pair_is_found_in_any_order_though_neither_tells_alone():
    frame = noise(0, 3000, rate=0.05).assign(b=lambda own: own["c1"] % 2).drop(columns="c1")
    frame["y"] ^= frame["c0"] == frame["b"]
    for table in (frame, frame.iloc[::-1, ::-1]):
        result = gv.dependency(table, target="y")
        assert ({*result.known}, result.beta, result.gamma, result.search) == ({"b", "c0"}, 0.1, 1, "confirmed")
    assert gv.dependency(frame, target="y", beta=0.3).beta == 0.3


@pytest.mark.parametrize("scale", [1, 1.01])
def test_counts_are_searched_as_rows(scale):
    frame = pd.DataFrame({"x": list("aabb"), "y": list("pqpq"), "n": np.array([96, 4, 30, 70]) * scale})
    result = gv.dependency(gv.Table(frame, weights="n", weighting="counts"), target="y")
    assert (result.known, result.search) == (("x",), "confirmed")


def test_the_classes_as_a_table_and_as_tiles():
    frame = pd.DataFrame({"rows": list("aaaaabbbcc"), "y": list("pppqqqqqpp")})
    result = gv.dependency(frame, "rows", gv.Target("y", event="q"))
    assert result.table.to_numpy().tolist() == [[5, "p", 0.6, False], [3, "q", 1, True], [2, "p", 1, True]]
    assert result.table.loc["b", "rows"].tolist() == [3]
    assert result.steps["gamma"].to_dict() == {"none": 0, "+rows": 0.5}
    (tiles,) = result.plot().data
    assert np.multiply(tiles.width, tiles.y) / max(tiles.y) == pytest.approx([0.3, 0.2, 0.5], abs=1e-4)
    assert (tiles.marker.color, tiles.x[-1]) == ((1, 0, 0.4), 0.75)


def test_thousands_of_classes_and_of_decisions_are_pooled_and_none_is_lost():
    frame = pd.DataFrame(np.random.default_rng(0).integers(2000, size=(5000, 2)), columns=["x", "y"])
    figure = gv.dependency(frame, "x", "y").plot()
    areas = np.concatenate([np.multiply(bars.width, bars.y) for bars in figure.select_traces({"type": "bar"})])
    assert len(areas) <= 318
    assert areas.sum() == pytest.approx(HEIGHT, rel=1e-3)
    assert "pool" in figure.layout.title.text


def test_results_with_nothing_to_draw_say_so():
    frame = pd.DataFrame({"x": [1, 1, 1], "y": [0, 1, 1]})
    for result in (gv.reducts(frame, target="y"), gv.best_subsets(frame, [], "y")):
        assert result.plot().layout.annotations[0].text.startswith(result.headline[:20])
