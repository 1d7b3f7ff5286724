import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score, mutual_info_score

import granviz as gv
from granviz.nominal.classing import METHODS, area_between
from granviz.nominal.ward import Tree, ward_joins
from tests.helpers import case, hidden_groups, sample, seeds

PARTNERS = ["body_style", "engine_type", "fuel_system"]


@seeds(5)
def test_ward_with_weights_equals_scipy_on_repeated_points(seed):
    rng = np.random.default_rng(seed)
    points, weights = rng.normal(size=(25, 3)), rng.integers(1, 4, 25)
    tree, theirs = Tree.of(25, ward_joins(points, weights)), hierarchy.ward(points.repeat(weights, axis=0))
    np.testing.assert_allclose(tree.costs, theirs[-24:, 2] ** 2 / 2)
    assert adjusted_rand_score(tree.clusters(6).repeat(weights), hierarchy.fcluster(theirs, 6, "maxclust")) == 1


@pytest.mark.parametrize(("method", "using"), [("simple", PARTNERS[:1]), ("focused", PARTNERS)])
def test_the_costs_sum_to_the_total_inertia(method, using):
    table = sample("automobile")
    assert gv.classing(table, "make", using, method).merges["cost"].sum() == pytest.approx(
        gv.correspondence(table, "make", using).total_inertia
    )


@pytest.mark.parametrize("method", METHODS)
def test_loss_is_the_share_of_information_that_the_groups_give_up(method):
    frame = sample("automobile").to_pandas()
    found = gv.classing(frame, "make", PARTNERS, method)
    partner = frame[found.partners[0].name]
    for k in (1, 4, 22):
        grouped = gv.Recipe({"make": found.groups(k)}).apply(frame)["make"]
        assert grouped.nunique() == k
        assert found.loss[k] == pytest.approx(
            1 - mutual_info_score(grouped, partner) / mutual_info_score(frame["make"], partner), abs=1e-9
        )


def test_focused_classing_beats_frequency_alone():
    focused, plain = (
        gv.classing(sample("automobile"), "make", PARTNERS, method).loss for method in ("focused", "frequency")
    )
    assert area_between(focused, plain) > 0.1


def test_levels_of_one_profile_merge_first_at_no_cost():
    found = gv.classing(case("ca-points-hide-each-other", weights="n"), "colour", ["grade"])
    assert found.merges["cost"][0] == pytest.approx(0, abs=1e-20)
    assert ("pink", "red") in found.groups(3).groups


@seeds(3)
@pytest.mark.parametrize("zipf", [0, 1])
def test_hidden_groups_are_recovered(seed, zipf):
    frame, truth = hidden_groups(seed, zipf)
    found = gv.classing(frame, "x")
    groups = found.groups(5).group_of
    assert adjusted_rand_score([truth[level] for level in groups], list(groups.values())) >= 0.95
    assert found.suggested == 5


def test_noise_suggests_one_group_and_is_unstable():
    frame, _ = hidden_groups(0, 0, n_levels=20, n_rows=4000)

    def steadiness(table):
        return gv.classing(table, "x", groups=5).stability().mean

    noise = gv.Table(frame.assign(x=frame["x"].sample(frac=1, random_state=0).to_numpy()))
    assert gv.classing(noise, "x").suggested == 1
    assert steadiness(noise) < 0.6
    assert steadiness(gv.Table(frame)) > 0.95


def test_an_ordered_column_joins_neighbours_and_missing_joins_its_like():
    levels = pd.Categorical(["d", "c", "b", "a", None] * 20, list("dcba"), ordered=True)
    found = gv.classing(pd.DataFrame({"x": levels, "p": list("uvvuv") * 20}), "x")
    assert found.groups(3) == gv.Groups([["d"], ["c", "b"], ["a"]], missing_into=1)


def test_a_rare_level_forms_no_group_of_its_own():
    frame, _ = hidden_groups(0, 0, n_levels=10, n_rows=20_000)
    odd = pd.concat([frame.astype(str), pd.DataFrame({"x": ["odd"] * 3, "a": "new", "b": "new", "c": "u"})])
    assert ("odd",) in gv.classing(odd, "x", min_rows=0).groups(6).groups
    groups = gv.classing(odd, "x").groups(6)
    assert len(groups.groups[groups.group_of["odd"]]) > 1
