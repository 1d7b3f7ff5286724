"""What the user said outlasts other edits, and what is shown of it is true."""

import io

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.binning.problem import Request
from granviz.cli import main
from granviz.progress import unwatched
from granviz.recipe.carrying import identities
from granviz.recipe.entry import Entry
from granviz.service import bin_edits, exports, fit_edits, recipe_edits, row_edits, samples, special_edits, table_edits
from granviz.service.session import Session
from granviz.study.columns import codes_set_apart, held_out, strength
from granviz.study.summary import Summary
from granviz.table.options import ReadOptions
from granviz.web.report.columns import report
from tests.helpers import ROOT, sample


def name(latest, column, index, text):
    bin_edits.rename_granule(latest(), column, identities(latest().entry(column).partition)[index], text)


def notice_of(latest, edit, *arguments):
    edit(session := latest(), *arguments)
    return " ".join(session.notices)


@pytest.fixture
def falling(opened):
    """The rate falls along x, and is high where x is missing or 999."""
    rng = np.random.default_rng(0)
    x = np.r_[rng.integers(100, size=3000), [np.nan] * 400, [999] * 400]
    return opened(
        pd.DataFrame({"x": x, "y": (rng.random(3800) < np.where(x < 100, 0.6 - x / 250, 0.8)) * 1}), target="y"
    )


def rates(latest):
    return Summary(latest(), "x").table["rate"][: len(latest().entry("x").partition)]


def test_a_grid_keeps_special_values(falling):
    special_edits.set_special(falling(), "x", "999, 3")
    falling().adopt("a grid", {"x": Entry(gv.Cuts([50]))})
    assert falling().entry("x").partition.labels == ["under 50", "50 and over", "exactly 999", "exactly 3", "Missing"]


def test_a_name_or_a_merge_leaves_the_method_and_its_limits(falling):
    fit_edits.refit(falling(), "x", Request("optimal", min_share=0.1, trend="monotone"))
    before = falling().entry("x")
    name(falling, "x", 1, "second")
    bin_edits.send_aside(falling(), "x", None, identities(before.partition)[0])
    after = falling().entry("x")
    assert (after.origin, after.partition.points) == (before.origin, before.partition.points)
    assert held_out(falling(), "x") > 0


@pytest.mark.parametrize("special", [None, 999])
def test_a_monotone_fit_counts_merged_rows_where_they_go(falling, special):
    bin_edits.send_aside(falling(), "x", special, identities(falling().entry("x").partition)[2])
    assert not rates(falling).is_monotonic_decreasing
    fit_edits.refit(falling(), "x", Request("optimal", trend="monotone"))
    assert rates(falling).is_monotonic_decreasing
    assert len(rates(falling)) > 1
    assert len(falling().entry("x").partition.labels) == len(rates(falling)) + 1


def test_a_merge_that_would_break_the_trend_refits_and_says_so(falling):
    fit_edits.refit(falling(), "x", Request("optimal", trend="monotone"))
    said = notice_of(falling, bin_edits.send_aside, "x", None, identities(falling().entry("x").partition)[-2])
    assert (rates(falling).is_monotonic_decreasing, "fitted again" in said) == (True, True)


def test_missing_stays_at_the_end_that_it_was_sent_to(falling):
    fit_edits.refit(falling(), "x", Request("optimal", trend="monotone"))
    bin_edits.send_aside(falling(), "x", None, identities(falling().entry("x").partition)[-1])
    for share in ("2", "10"):
        fit_edits.set_limit(falling(), "x", "min_share", share)
        cuts = falling().entry("x").partition
        assert cuts.missing_into == len(cuts) - 1 > 0


def test_a_new_name_is_no_loss(loans):
    name(loans, "age", 0, "young")
    assert notice_of(loans, bin_edits.rename_granule, "age", identities(loans().entry("age").partition)[0], "new") == ""


def test_special_values_of_all_columns_can_be_taken_back(opened):
    latest = opened(pd.DataFrame({"a": [*range(20), -999], "b": range(21)}))
    for typed, expected in [("0", [(-999, 0), (0,)]), ("1, 2", [(-999, 1, 2), (1, 2)]), ("", [(-999,), ()])]:
        special_edits.set_special_everywhere(latest(), typed)
        assert [latest().special_values(name) for name in "ab"] == expected
        assert (special_edits.shared_text(latest()), codes_set_apart(latest(), "a")) == (typed, (-999,))


def test_a_comma_in_the_special_values_of_all_columns_is_not_guessed_at(opened):
    latest = opened(pd.DataFrame({"a": range(21), "day": pd.date_range("2024-01-01", periods=21)}))
    with pytest.raises(gv.GranvizError, match="could be one cut or two"):
        special_edits.set_special_everywhere(latest(), "9,999")
    for typed, expected in [("1,5; 2024-01-03", "1.5, 2024-01-03"), ("-9,-8", "-9, -8"), ("7 8", "7, 8")]:
        special_edits.set_special_everywhere(latest(), typed)
        assert special_edits.shared_text(latest()) == expected


def test_the_held_out_score_is_of_the_same_bins(falling):
    for special in (None, 999):
        bin_edits.send_aside(falling(), "x", special, identities(falling().entry("x").partition)[3])
    fit_edits.refit(falling(), "x", Request("frequency", 2))
    assert held_out(falling(), "x") == pytest.approx(Summary(falling(), "x").information, abs=0.002)


def test_names_and_pins_stay_with_their_bins_or_the_page_says_what_went(loans):
    bin_edits.type_cuts(loans(), "age", "26, 35, 53")
    for index, text in enumerate(["young", "settling", "middle", "old"]):
        name(loans, "age", index, text)
    bin_edits.pin_cut(loans(), "age", 26, True)
    assert notice_of(loans, bin_edits.type_cuts, "age", "25, 36, 53") == ""
    assert (loans().entry("age").partition.names[1], loans().entry("age").origin.pinned) == ("settling", (25,))
    assert "“old”" in notice_of(loans, bin_edits.add_cuts, "age", [65])
    assert loans().entry("age").partition.names == ("young", "settling", "middle", None, None)
    assert "a pin" in notice_of(loans, bin_edits.type_cuts, "age", "36, 53")


@pytest.mark.parametrize("method", ["optimal", "width", "frequency"])
def test_a_bin_that_is_pinned_on_both_sides_stays_whole(loans, method):
    bin_edits.type_cuts(loans(), "age", "24, 45")
    name(loans, "age", 1, "core")
    for cut in (24, 45):
        bin_edits.pin_cut(loans(), "age", cut, True)
    fit_edits.refit(loans(), "age", Request(method, 8))
    cuts = loans().entry("age").partition
    assert cuts.labels[cuts.points.index(45)] == "core"
    assert len(cuts) > 3


def test_fewer_groups_made_by_hand_is_one_more_merge(loans):
    bin_edits.regroup(loans(), "purpose", ["new car", "repairs"], True)
    name(loans, "purpose", loans().entry("purpose").partition.group_of["repairs"], "mine")
    before = loans().entry("purpose").partition
    fit_edits.step_bins(loans(), "purpose", len(before) - 1)
    after = loans().entry("purpose").partition
    assert len(set(before.groups) - set(after.groups)) == 2
    assert after.names[after.group_of["repairs"]] == after.names[after.group_of["new car"]] == "mine"


def test_a_step_back_gives_the_same_cuts(loans):
    bin_edits.type_cuts(loans(), "age", "26, 60, 65")
    for to in (5, 6, 5, 4, 3, 4):
        fit_edits.step_bins(loans(), "age", to)
        assert len(loans().entry("age").partition) == to
    assert loans().entry("age").partition.points == (26, 60, 65)


def test_a_scale_outlasts_a_name_and_the_same_groups_in_another_order(loans):
    groups = gv.Groups([["own"], ["rent", "for free"]])
    loans().set_entries("a scale", {"housing": Entry(groups, scale={"own": -1.0, "rent, for free": 2.0})})
    name(loans, "housing", 1, "others")
    loans().adopt("the same groups", {"housing": Entry(gv.Groups([["for free", "rent"], ["own"]]))})
    assert loans().entry("housing").scale == {"own": -1.0, "others": 2.0}
    assert "the scale" in notice_of(loans, bin_edits.regroup, "housing", ["rent"], False)


def test_edits_follow_their_columns_and_levels_into_another_encoding(opened):
    text = "Años,región,pagó,n\n" + "".join(
        f"{20 + i},{['A Coruña', 'León', 'Ávila'][i % 3]},{'sí' if i % 4 else 'jamás'},{i % 3}\n" for i in range(40)
    )
    latest = opened(text.encode("cp1252"), options=ReadOptions(encoding="cp1251"))
    years, region, paid, _ = latest().table.names
    table_edits.choose_target(latest(), paid)
    table_edits.set_kind(latest(), "n", "category")
    bin_edits.type_cuts(latest(), years, "33")
    bin_edits.regroup(latest(), region, latest().table.column(region).labels[:2], True)
    table_edits.reread(latest(), encoding="cp1252")
    assert (latest().target.text, latest().table.kinds["n"]) == ("“pagó”, with the event “jamás”", "category")
    assert latest().entry("Años").partition.points == (33,)
    assert latest().entry("región").partition.groups == (("A Coruña", "León"), ("Ávila",))


@pytest.mark.parametrize(("option", "other", "usual"), [("header", 3, 1), ("header", 0, 1), ("separator", ";", ",")])
def test_another_layout_and_back_loses_nothing(opened, option, other, usual):
    latest = opened(
        "german_credit", target="credit_risk", weights="num_dependents", kinds={"installment_rate": "ordered"}
    )
    bin_edits.type_cuts(latest(), "age", "33")
    before = latest().recipe()
    table_edits.reread(latest(), **{option: other})
    table_edits.reread(latest(), **{option: usual})
    assert latest().recipe() == before


def test_the_targets_own_granules_survive_a_round_trip(opened):
    first, second = (opened("penguins", target="body_mass_g") for _ in "ab")
    bin_edits.type_cuts(first(), "body_mass_g", "4000")
    recipe = gv.Recipe.from_json(first().recipe().to_json())
    recipe_edits.import_recipe(second(), recipe)
    assert second().entry("body_mass_g") == first().entry("body_mass_g")
    assert recipe.apply(sample("penguins"))["body_mass_g"][0] == 3750


def test_a_noisy_category_that_was_fitted_does_not_rank_first(opened):
    frame = sample("german_credit").to_pandas()[["checking_status", "duration_months", "credit_risk"]]
    latest = opened(
        frame.assign(noise=[f"L{at}" for at in np.random.default_rng(0).integers(300, size=1000)]), target="credit_risk"
    )
    fit_edits.fit_all(latest(), Request("optimal", 6, trend="monotone"), unwatched)
    by_column = {name: strength(latest(), name) for name in latest().inputs}
    assert by_column["noise"].score > by_column["duration_months"].score
    assert by_column["noise"].worth < 0 < by_column["duration_months"].worth
    page = report(latest(), "loans", latest().inputs)
    assert page.index(">noise<") > page.index(">duration_months<")


@pytest.mark.parametrize("target", ["as it is", "empty", "no event", "absent"])
def test_an_imported_recipe_keeps_its_own_cuts_and_figures_on_new_rows(opened, target):
    frame = sample("german_credit").to_pandas()
    recipe, new = opened(frame[:500], target="credit_risk")().recipe(), frame[500:].reset_index(drop=True)
    changed = {
        "empty": new.assign(credit_risk=None),
        "no event": new.assign(credit_risk="good"),
        "absent": new.drop(columns="credit_risk"),
    }
    latest = opened(changed.get(target, new))
    said = notice_of(latest, recipe_edits.import_recipe, recipe)
    assert ("cannot be scored" in said) == (target != "as it is")
    assert latest().granules("credit_amount").labels == recipe["credit_amount"].labels[:4]

    def exported():
        return pd.read_csv(io.BytesIO(b"".join(exports.binned_csv(latest(), "woe"))))["age"]

    np.testing.assert_allclose(exported(), recipe.apply(new, "woe")["age"])
    assert "the imported recipe&#39;s own WoE of" in report(latest(), "new", ["age"])
    if target == "as it is":
        recipe_edits.relearn(latest())
        np.testing.assert_allclose(exported(), recipe.learn(new).apply(new, "woe")["age"])


def test_a_recipe_of_a_few_columns_is_exported_with_those(loans):
    recipe_edits.import_recipe(loans(), gv.fit(sample("german_credit"), "credit_risk", columns=["age", "job"]))
    assert list(loans().recipe()) == ["age", "job"]
    bin_edits.type_cuts(loans(), "duration_months", "12")
    assert list(loans().recipe()) == ["duration_months", "age", "job"]
    row_edits.use_every_column(loans())
    assert list(loans().recipe()) == loans().inputs


def test_pins_that_the_limits_cannot_keep_stop_only_their_own_column(loans):
    fit_edits.fit_all(loans(), Request("width"), unwatched)
    bin_edits.pin_cut(loans(), "age", loans().entry("age").partition.points[-1], True)
    binned = fit_edits.fit_all(loans(), Request("optimal"), unwatched)
    assert (list(binned.refused), len(binned.names)) == (["age"], len(loans().inputs) - 1)
    assert "no least share" in notice_of(loans, fit_edits.choose_method, "age", "optimal")
    assert loans().entry("age").origin.options["min_share"] == 0


@pytest.mark.parametrize(
    ("typed", "share"), [("1", 0.01), ("5%", 0.05), ("0.05", 0.05), ("0,7", 0.007), ("0.5%", 0.005)]
)
def test_a_typed_share(typed, share):
    assert fit_edits.parsed_limit("min_share", typed) == pytest.approx(share)


def test_a_sample_is_opened_anew_only_once_it_has_been_edited():
    first = samples.open_sample("iris.csv")
    assert samples.open_sample("iris.csv") == first
    table_edits.choose_target(Session.at(first), "sepal_width")
    assert samples.open_sample("iris.csv") != first


def test_the_report_command_makes_no_workspace(tmp_path, home):
    assert main(["report", str(ROOT / "data" / "iris.csv"), "--target", "species", "-o", str(tmp_path / "r.html")]) == 0
    assert ("petal_width" in (tmp_path / "r.html").read_text(), home.exists()) == (True, False)
