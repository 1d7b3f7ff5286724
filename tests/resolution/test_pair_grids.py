import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.overview.scan import findings_of
from granviz.resolution.grain_map import map_grains
from granviz.resolution.joint_cuts import cuttings
from granviz.resolution.pair_grids import pair_grid
from granviz.resolution.resolutions import scored_resolutions
from granviz.service import bin_edits, compare_edits, fit_edits, special_edits
from granviz.study.columns import in_folds
from tests.helpers import checkerboard

SPECS = ["recipe", "joint", "alone", "2x2", "8x3"]


def coded(code, n=2000):
    """Only the code tells about the target."""
    rng = np.random.default_rng(0)
    is_code = rng.random(n) < 0.2
    income = np.where(is_code, code, np.where(rng.random(n) < 0.1, np.nan, rng.integers(0, 9000, n)))
    return pd.DataFrame({"income": income, "age": rng.integers(18, 80, n), "bad": rng.random(n) < 0.1 + 0.7 * is_code})


@pytest.fixture(params=[-999, 4500])
def with_code(request, opened):
    latest = opened(coded(request.param), target="bad")
    special_edits.set_special(latest(), "income", f"{request.param}, 77777")
    return latest, request.param


@pytest.mark.parametrize("about_target", [False, True])
def test_the_map_of_grains_equals_counting_each(opened, about_target):
    latest, pair = opened("penguins", target="sex"), ["body_mass_g", "island"]
    special_edits.set_special(latest(), "body_mass_g", "3800")
    session = latest()
    grains = map_grains(session, pair, about_target)
    for i, j in np.ndindex(grains.bits.shape):
        grid = pair_grid(session, pair, f"{grains.sizes[0][i]}x{grains.sizes[1][j]}")
        assert grains.bits[i, j] == pytest.approx(grid.target_bits if about_target else grid.shared_bits)


def test_a_checkerboard_tells_about_its_label_though_its_columns_are_independent(opened):
    session = opened(checkerboard(0)[0], target="label")()
    assert map_grains(session, ["x", "y"], True).clearest is not None
    assert map_grains(session, ["x", "y"], False).clearest is None


def test_every_grid_sets_special_values_apart(with_code):
    latest, code = with_code
    for spec in SPECS:
        grid = pair_grid(latest(), ["income", "age"], spec)
        assert grid.stats[0, grid.labels[0].index(f"exactly {code}")].sum() == (coded(code)["income"] == code).sum()
    cut = cuttings(latest(), ["income", "age"])
    assert (cut.grids["joint"].shape, cut.beats_chance) == ([1, 1], True)
    assert map_grains(latest(), ["income", "age"], True).clearest == (2, 2)


def test_the_scan_names_the_special_value(with_code):
    latest, code = with_code
    (finding,) = findings_of(latest())
    assert f"when income is exactly {code}," in finding.sentence
    special_edits.set_special(latest(), "income", "")
    assert "exactly" not in findings_of(latest())[0].sentence


def test_a_pair_tells_a_special_value_from_missing():
    frame = coded(-999999)
    frame.loc[:20, "income"] = np.inf
    frame["bad"] = (frame["age"] > 50) ^ (frame["income"] == -999999)
    finding = next(finding for finding in gv.scan(frame, "bad") if len(finding.columns) == 2)
    assert finding.recipe["income"].labels == ["other values", "exactly -999999", "Missing"]
    rows = finding.table["rows"].groupby("income").sum()
    assert (rows["exactly -999999"], rows.sum()) == ((frame["income"] < 0).sum(), len(frame))
    assert gv.joint_cut(frame, ["income", "age"], "bad")["income"] == finding.recipe["income"]


@pytest.mark.parametrize("spec", SPECS[1:])
def test_adopting_a_grid_keeps_what_was_said_and_twice_is_once(with_code, spec):
    latest, code = with_code
    bin_edits.send_aside(latest(), "income", code, "missing")
    compare_edits.adopt_grid(latest(), ["income", "age"], spec)
    revision, cuts = latest().head.revision, latest().entry("income").partition
    assert dict(zip(cuts.special, cuts.special_into, strict=True)) == {code: "missing", 77777: None}
    compare_edits.adopt_grid(latest(), ["income", "age"], spec)
    assert latest().head.revision == revision


def test_a_panel_is_scored_as_bins_scores_it_when_missing_is_merged(opened):
    frame = coded(np.nan)
    latest = opened(frame, target="bad")
    bin_edits.type_cuts(latest(), "income", "3000")
    bin_edits.send_aside(latest(), "income", None, "..3000.0")
    fit_edits.choose_method(latest(), "income", "tree")
    (scored,) = scored_resolutions(latest(), "income", ["tree:2"])
    assert scored.held_out == pytest.approx(in_folds(latest(), "income")["held_out"])
