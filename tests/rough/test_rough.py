from collections import Counter, defaultdict
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.rough import reducts, significance
from granviz.rough.rules import induce_rules
from tests.helpers import references, repeated, sample, seeds


@references("r_roughsets", "dependency")
def test_dependency_agrees_with_r(entry):
    found, expected = gv.dependency(sample(entry["data"]), entry["columns"], entry["target"]), entry["result"]
    assert (found.settled_rows, found.n_classes) == (expected["positive_region_size"], expected["n_granules"])
    assert found.gamma == pytest.approx(expected["gamma"])
    assert found.approximations["lower"].to_dict() == expected["lower_sizes"]
    assert found.approximations["upper"].to_dict() == expected["upper_sizes"]


@references("r_roughsets", "all_reducts")
def test_reducts_agree_with_r(entry):
    found = gv.reducts(sample(entry["data"]), entry["columns"], entry["target"])
    assert found.complete
    assert sorted(found.core) == sorted(entry["result"]["core"])
    assert sorted(map(sorted, found.reducts)) == sorted(map(sorted, entry["result"]["reducts"]))


@pytest.mark.parametrize(
    ("target", "gamma", "region", "chance", "p"),
    [(["P4", "P5"], 0.6, [1, 2, 3, 7, 8, 10], 0.211667, 408 / 25200), (["P4"], 1, range(1, 11), 0.416667, 6 / 252)],
)
def test_the_ten_objects(target, gamma, region, chance, p):
    found = gv.dependency(sample("ten_objects"), ["P2", "P3"], target)
    assert (found.gamma, found.chance, found.p_value) == pytest.approx((gamma, chance, p), abs=1e-6)
    assert (found.positive_region + 1).tolist() == list(region)


def random_table(seed, n_columns, n_rows=60, n_values=3):
    rng = np.random.default_rng(seed)
    patterns = rng.integers(n_values, size=(n_rows // 2, n_columns)).astype(float)
    patterns[rng.random(patterns.shape) < 0.1] = np.nan
    frame = pd.DataFrame(
        patterns[rng.integers(len(patterns), size=n_rows)], columns=[f"c{i}" for i in range(n_columns)]
    )
    return frame.assign(
        t=rng.choice(["a", "b", None], n_rows, p=[0.7, 0.2, 0.1]),
        u=rng.random(n_rows) < 0.1,
        w=rng.integers(0, 4, n_rows),
    )


def plain_classes(frame, given, target):
    classes = defaultdict(Counter)
    for row in frame.astype("string").fillna("Missing").to_dict("records"):
        classes[tuple(row[name] for name in given)][tuple(row[name] for name in target)] += 1
    return list(classes.values())


def plain_gamma(frame, given, target, beta=0):
    settled = (
        c.total() for c in plain_classes(frame, given, target) if c.total() - max(c.values()) <= beta * c.total()
    )
    return sum(settled) / len(frame)


@seeds(8)
@pytest.mark.parametrize(("n_columns", "n_values"), [(0, 3), (2, 3), (5, 2), (31, 3), (70, 9)])
def test_dependency_against_set_arithmetic(seed, n_columns, n_values):
    frame = random_table(seed, n_columns, n_values=n_values)
    given, target, beta = list(frame.columns[:n_columns]), ["t", "u"][: 1 + seed % 2], [0, 0, 0.25, 0.4][seed % 4]
    found, rows = gv.dependency(gv.Table(frame, weights="w"), given, target, beta), repeated(frame)
    classes = plain_classes(rows, given, target)
    assert found.gamma == pytest.approx(plain_gamma(rows, given, target, beta))
    assert sorted(found.sizes) == sorted(c.total() for c in classes)
    for label, sizes in found.approximations.iterrows():
        shares = [(c.total(), sum(n for key, n in c.items() if ", ".join(map(str, key)) == label)) for c in classes]
        assert sizes["lower"] == sum(size for size, own in shares if size - own <= beta * size)
        assert sizes["upper"] == sum(size for size, own in shares if own > beta * size)
    unweighted = gv.dependency(rows.sample(frac=1, random_state=0), given, target, beta)
    assert (found.chance, found.corrected_information) == pytest.approx(
        (unweighted.chance, unweighted.corrected_information)
    )


@pytest.mark.parametrize("beta", [0, 0.34])
def test_chance_and_p_are_those_of_all_shuffles(beta, monkeypatch):
    frame = pd.DataFrame({"x": list("aaabbbcd"), "t": list("pppqqprq")})
    gammas = np.array(
        [plain_gamma(frame.assign(t=order), ["x"], ["t"], beta) for order in set(permutations(frame["t"]))]
    )
    found = gv.dependency(frame, ["x"], ["t"], beta)
    assert (found.chance, found.p_value) == pytest.approx((gammas.mean(), (gammas >= found.gamma).mean()))
    monkeypatch.setattr(significance, "EXACT_ROWS", 0)
    assert found.permutation().shuffles > 0
    assert found.permutation().p_value == pytest.approx(found.p_value, abs=0.04)


def test_noise_is_not_flattered():
    rng = np.random.default_rng(0)
    found = gv.dependency(pd.DataFrame(rng.integers(2, size=(3000, 15))), range(14), [14])
    assert found.gamma > 0.85
    assert found.chance == pytest.approx(found.gamma, abs=0.02)
    assert found.p_value > 0.05
    assert abs(found.corrected_information) < 0.02
    assert found.held_out().accuracy == pytest.approx(0.5, abs=0.08)


def test_fractional_weights_stay_with_their_rows_in_a_shuffle():
    found = gv.dependency(
        gv.Table(pd.DataFrame({"x": [1, 1, 2], "t": list("aba"), "w": [0.5, 1, 1.5]}), weights="w"), "x", "t"
    )
    # The class of two is pure in one shuffle of three, and the other always is.
    assert (found.gamma, found.chance, found.p_value) == pytest.approx((0.5, 0.5 / 3 + 0.5, 1))


@seeds(25)
def test_reducts_against_brute_force(seed, monkeypatch):
    monkeypatch.setattr("granviz.rough.reducts.PAIRS_SAMPLED", 1 + seed % 3)  # so that the search must learn as it goes
    frame = random_table(seed, 7, n_rows=10 + 2 * seed, n_values=2 + seed % 2)
    table, names = gv.Table(frame, weights="w"), list(frame.columns[:7])
    gamma = gv.dependency(table, names, "t").gamma
    keeping = [
        set(subset)
        for size in range(8)
        for subset in combinations(names, size)
        if gv.dependency(table, subset, "t").gamma == gamma
    ]
    minimal = [subset for subset in keeping if not any(other < subset for other in keeping)]
    found = gv.reducts(table, names, "t")
    assert sorted(found.reducts) == sorted(map(sorted, minimal))
    assert set(found.core) == set.intersection(*minimal)


def test_a_search_that_runs_out_says_so_and_can_be_cancelled():
    frame = pd.DataFrame(np.random.default_rng(0).integers(3, size=(500, 201)))
    found = gv.reducts(frame, target="200", seconds=0.5)
    assert not found.complete
    assert gv.dependency(frame, found.reducts[0], "200").gamma == 1
    assert all(
        gv.dependency(frame, subset, "200").gamma < 1
        for subset in combinations(found.reducts[0], len(found.reducts[0]) - 1)
    )

    def cancel(share):
        if share > 0:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        gv.reducts(frame, target="200", seconds=3600, progress=cancel)


def test_the_best_subset_of_two_is_the_hidden_pair():
    frame = pd.DataFrame(np.random.default_rng(0).integers(2, size=(400, 6)), columns=list("abcdef"))
    subsets = gv.best_subsets(frame.assign(t=frame["b"] ^ frame["e"]), list("abcdef"), "t", seconds=60).best
    assert [(subset.gamma, subset.exhaustive) for subset in subsets] == [(0, True), (1, True)]
    assert subsets[1].columns == ("b", "e")


@seeds(6)
def test_rules_are_true_minimal_and_reach_every_row(seed):
    frame = repeated(random_table(seed, 4))
    given, text = (
        list(frame.columns[:4]),
        frame.map(lambda cell: "Missing" if pd.isna(cell) else cell if isinstance(cell, str) else f"{cell:g}"),
    )
    decisions = text.groupby(given)["t"].transform(lambda group: "|".join(set(group))).str.split("|")
    found, reached = induce_rules(gv.dependency(frame, given, "t")), pd.Series(False, frame.index)

    def meets(conditions):
        return pd.concat([text["t"] == text["t"], *(text[name] == level for name, level in conditions)], axis=1).all(
            axis=1
        )

    for rule in found.rules:
        allowed = decisions.map(
            lambda seen, rule=rule: seen == [rule.decision] if rule.certain else rule.decision in seen
        )
        rows, right = meets(rule.conditions), text["t"] == rule.decision
        assert allowed[rows].all()
        assert (rule.support, rule.confidence, rule.coverage) == pytest.approx(
            ((rows & right).sum(), right[rows].mean(), rows[right].mean())
        )
        assert not any(allowed[meets(set(rule.conditions) - {dropped})].all() for dropped in rule.conditions)
        reached |= rows & right
    assert found.complete
    assert reached.all()


def test_trying_a_part_of_the_classes_first_changes_no_reduct(monkeypatch):
    frame = pd.DataFrame(np.random.default_rng(0).integers(6, size=(300, 10))).add_prefix("c")
    whole = gv.reducts(frame, target="c0")
    monkeypatch.setattr(reducts, "QUICK_CHECK_CLASSES", 40)
    assert len(whole.reducts) > 1
    assert gv.reducts(frame, target="c0") == whole
