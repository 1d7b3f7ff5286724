"""Cycles, spans and the calendar: fitted, and edited by hand."""

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.cli import main
from granviz.recipe.carrying import identities
from granviz.recipe.derived import with_derived
from granviz.resolution.pair_grids import moving_stats, pair_grid
from granviz.service import bin_edits, derived_edits, fit_edits, table_edits
from granviz.study.bins import sweeps
from granviz.study.columns import held_out, on_all_rows, stats_of
from granviz.study.cut_line import axis_of, line_of

HOUR = "hour of day of t"


def planted(is_high, seed=0, n_rows=6000, days=365):
    rng = np.random.default_rng(seed)
    moments = pd.Timestamp("2013-01-01") + pd.to_timedelta(rng.integers(days * 86_400, size=n_rows), "s")
    return pd.DataFrame({"t": moments, "y": (rng.random(n_rows) < np.where(is_high(moments), 0.4, 0.1)).astype(int)})


def at_night(moments):
    return (moments.hour >= 22) | (moments.hour < 4)


def labels(session, name=HOUR):
    partition = session.entry(name).partition
    return partition.labels[: len(partition)]


@pytest.fixture
def night(opened):
    latest = opened(planted(at_night), target="y")
    derived_edits.add_cycle(latest(), "t", "hour of day")
    bin_edits.type_cuts(latest(), HOUR, "22:00, 04:00, 12:00")
    return latest


@pytest.mark.parametrize(
    ("cycle", "is_high", "expected"),
    [
        ("hour of day", at_night, ["04:00 to 22:00", "22:00 to 04:00"]),
        ("weekday", lambda at: at.day_of_week.isin([4, 5, 6, 0]), ["Tue to Thu", "Fri to Mon"]),
        ("month of year", lambda at: at.month.isin([11, 12, 1, 2]), ["Mar to Oct", "Nov to Feb"]),
    ],
)
@pytest.mark.parametrize("way", [{"method": "auto"}, {"method": "optimal", "bins": 2}, {"method": "mdlp"}], ids=str)
def test_an_effect_across_the_end_of_a_cycle_is_one_bin(cycle, is_high, expected, way):
    recipe = gv.fit(planted(is_high), "y", derived=[gv.Cycle("t", cycle, "c")], **way)
    assert recipe["c"].labels[:-2] == expected
    later = planted(is_high).assign(t=lambda frame: frame["t"] + pd.DateOffset(years=28))
    coded = gv.Recipe.from_json(recipe.to_json()).apply(later)["c"]
    assert ((coded == expected[1]) == is_high(pd.DatetimeIndex(later["t"]))).all()


def test_positions_with_no_rows_lie_in_a_bin():
    frame = planted(at_night).query("t.dt.hour not in (1, 2, 13)")
    recipe = gv.fit(frame, "y", derived=[gv.Cycle("t", "hour of day")])
    assert recipe[HOUR].labels[:-2] == ["04:00 to 22:00", "22:00 to 04:00"]


def test_the_seam_is_chosen_inside_each_fold(opened):
    scores = []
    for seed in range(4):
        latest = opened(planted(lambda at: at.year < 0, seed, 1000), target="y")
        derived_edits.add_cycle(latest(), "t", "hour of week")
        fit_edits.choose_method(latest(), "hour of week of t", "optimal")
        scores.append([score(latest(), "hour of week of t") for score in (held_out, on_all_rows)])
    assert np.mean(scores, axis=0)[0] < 0 < np.mean(scores, axis=0)[1]


def test_adding_a_cycle_twice_adds_it_once(night):
    derived_edits.add_cycle(night(), "t", "hour of day")
    assert [column.name for column in night().state.derived] == [HOUR]


def test_every_stop_of_every_cut_shows_what_moving_there_gives(night):
    session = night()
    line = line_of(session, HOUR)
    swept = sweeps(session, line, axis_of(session, line))
    assert [(sweep.stops[0], sweep.stops[-1]) for sweep in swept] == [(4, 11), (5, 21), (13, 27), (23, 28)]
    for sweep in swept:
        for index, stop in enumerate(sweep.stops):
            moved = gv.summary(session.table, HOUR, line.with_cut_moved(sweep.cut, stop), "y").stats[:, :3]
            assert sorted(moved.T.tolist()) == sorted(sweep.stats[:, index, :3].T.tolist())


def test_a_name_and_a_pin_follow_a_cut_past_midnight(night):
    bin_edits.rename_granule(night(), HOUR, identities(night().entry(HOUR).partition)[2], "night")
    bin_edits.pin_cut(night(), HOUR, 22, True)
    bin_edits.move_cut(night(), HOUR, 22, 27)
    assert labels(night()) == ["night", "04:00 to 12:00", "12:00 to 03:00"]
    assert night().entry(HOUR).origin.pinned == (3,)
    bin_edits.move_cut(night(), HOUR, 3, 23)
    assert labels(night()) == ["04:00 to 12:00", "12:00 to 23:00", "night"]
    fit_edits.choose_method(night(), HOUR, "mdlp")
    assert line_of(night(), HOUR).every_cut == (4, 22, 23)


def test_splits_and_merges_go_round_the_seam(night):
    bin_edits.split_bin(night(), HOUR, identities(night().entry(HOUR).partition)[2])
    assert labels(night()) == ["01:00 to 04:00", "04:00 to 12:00", "12:00 to 22:00", "22:00 to 01:00"]
    bin_edits.merge_granules(night(), HOUR, ["01:00 to 04:00", "22:00 to 01:00"])
    assert labels(night()) == ["04:00 to 12:00", "12:00 to 22:00", "22:00 to 04:00"]
    bin_edits.remove_cut(night(), HOUR, 4)
    assert labels(night()) == ["12:00 to 22:00", "22:00 to 12:00"]
    bin_edits.remove_cut(night(), HOUR, 22)
    assert labels(night()) == ["any hour of day"]


def test_a_cycle_follows_its_date_into_another_zone(opened):
    latest = opened(b"t,y\n2013-03-10T06:30:00Z,0\n2013-03-10T07:30:00Z,1\n2013-03-10T07:30:00Z,0\n")
    derived_edits.add_cycle(latest(), "t", "hour of day")
    bin_edits.type_cuts(latest(), HOUR, "02:00, 22:00")
    table_edits.reread(latest(), zone="America/New_York")
    assert latest().table.cells(HOUR).tolist() == ["01:00", "03:00", "03:00"]
    assert stats_of(latest(), HOUR)[0, :2].tolist() == [2, 1]


def test_cuts_follow_their_date_into_another_zone(opened, tmp_path):
    text = b"t,y\n2013-01-20T02:00:00Z,0\n2013-02-01T02:00:00Z,1\n2013-02-09T02:00:00Z,0\n"
    latest = opened(text)
    bin_edits.use_span(latest(), "t", "month")
    table_edits.reread(session := latest(), zone="America/New_York")
    cuts = latest().entry("t").partition
    assert not session.notices
    assert '"UTC"' not in latest().recipe().to_json()
    (tmp_path / "t.csv").write_bytes(text)
    table = gv.read(tmp_path / "t.csv", zone="America/New_York")
    assert gv.summary(table, "t", cuts).table.rows.tolist()[:2] == stats_of(latest(), "t")[0, :2].tolist() == [2, 1]


def test_fitted_cuts_lie_on_the_calendar():
    spring = planted(lambda at: at.month.isin([3, 4, 5]))
    assert gv.cut(spring, "t", target="y").labels[:3] == [
        "before March 2013",
        "March to May 2013",
        "June 2013 and later",
    ]
    assert gv.cut(spring, "t", "frequency", bins=4).labels[1:3] == ["April to June 2013", "July to September 2013"]
    for method in ("width", "kmeans", "tree", "optimal", "chimerge"):
        assert not np.remainder(gv.cut(spring, "t", method, "y", bins=5).edges, 86_400).any()


def test_a_clear_change_is_not_moved_to_the_start_of_its_month():
    frame = planted(lambda at: at >= "2013-03-03", n_rows=60_000)
    assert gv.cut(frame, "t", target="y").labels[:2] == ["before 3 March 2013", "3 March 2013 and later"]


def test_a_dragged_cut_stops_at_weeks_and_months(night):
    line = line_of(night(), "t")
    stops = pd.to_datetime(axis_of(night(), line).stops(), unit="s")
    assert ((stops == stops.normalize()) & ((stops.day == 1) | (stops.day_of_week == 0))).all()
    assert (stops.day == 1).sum() == 11


def test_a_span_stays_bounded_under_edits_by_hand_but_not_under_a_fit(night):
    later = pd.DataFrame({"t": pd.to_datetime(["2014-01-01"])})
    bin_edits.use_span(night(), "t", "6 hours")
    bin_edits.remove_cut(night(), "t", line_of(night(), "t").edges[0])
    assert labels(night(), "t")[:2] == ["1 January 2013 00:00 to 12:00", "1 January 2013 12:00 to 18:00"]
    assert night().recipe().report(later)["t"]["unseen"] == 1
    fit_edits.choose_method(night(), "t", "frequency")
    assert night().recipe().report(later)["t"]["unseen"] == 0


def test_a_joint_cut_goes_round_both_cycles():
    frame = planted(lambda at: at_night(at) & at.day_of_week.isin([5, 6, 0]), n_rows=20_000)
    table = with_derived(gv.Table(frame), [gv.Cycle("t", "hour of day", "hour"), gv.Cycle("t", "weekday", "day")])
    recipe = gv.joint_cut(table, ["hour", "day"], "y")
    assert recipe["hour"].labels[:-2] == ["04:00 to 22:00", "22:00 to 04:00"]
    assert recipe["day"].labels[:-2] == ["Tue to Fri", "Sat to Mon"]


def test_a_drag_on_a_grid_counts_the_hours_after_midnight(night):
    derived_edits.add_cycle(night(), "t", "weekday")
    session, names = night(), [HOUR, "weekday of t"]
    line = line_of(session, HOUR)
    edges, stats = moving_stats(session, pair_grid(session, names, "recipe"), 0, line, axis_of(session, line).stops())[
        1
    ]
    bin_edits.move_cut(session, HOUR, 22, 23)
    assert (stats[:, edges[:, 1].tolist().index(23)] == pair_grid(night(), names, "recipe").stats).all()


def test_auto_seldom_cuts_a_cycle_of_noise():
    cycle = gv.Cycle("t", "hour of day")
    frames = (planted(lambda at: at.year < 0, seed, 2000) for seed in range(30))
    assert sum(len(gv.fit(frame, "y", columns=[HOUR], derived=[cycle])[HOUR]) == 1 for frame in frames) >= 20


def test_the_command_applies_a_cycle_and_counts_the_dates_that_a_span_has_not_seen(night, tmp_path, capsys):
    bin_edits.use_span(night(), "t", "day")
    night().recipe().save(tmp_path / "recipe.json")
    (tmp_path / "later.csv").write_text("t,n\n2013-03-08 03:59,1\n2016-02-29 22:00,2\n")
    assert main(["apply", *(str(tmp_path / name) for name in ("recipe.json", "later.csv"))]) == 0
    written = capsys.readouterr()
    assert written.out.splitlines()[1:] == ["8 March 2013,1,22:00 to 04:00", "Unseen,2,22:00 to 04:00"]
    assert "0 missing and 1 unseen" in written.err


def test_a_recipe_made_by_hand_learns_the_zone_of_its_cycle():
    frame = pd.DataFrame({"t": pd.to_datetime(["2013-07-01 23:00"]).tz_localize("Europe/Paris")})
    hours = gv.Groups([["23:00"], [f"{hour:02}:00" for hour in range(23)]], cycle="hour of day")
    recipe = gv.Recipe({HOUR: hours}, derived=[gv.Cycle("t", "hour of day")]).learn(frame)
    assert recipe.apply(frame.assign(t=frame["t"].dt.tz_convert("UTC")))[HOUR].tolist() == ["23:00"]


@pytest.mark.parametrize(
    ("derived", "message"),
    [(gv.Cycle("y", "weekday"), "needs a date"), (gv.Ratio("y", "z"), "no column"), ("weekday", "such as gv.Ratio")],
)
def test_a_formula_that_does_not_suit_the_table_is_refused(derived, message):
    with pytest.raises(gv.GranvizError, match=message):
        gv.fit(planted(at_night, n_rows=50), derived=[derived])
