"""How often the searches are right, and `auto` against optbinning's defaults."""

import numpy as np
import optbinning
import pandas as pd
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

import granviz as gv
from benchmarks.measuring import line, numbers
from granviz.binning import optimal
from tests.helpers import ROOT, checkerboard, hidden_groups


def counts():
    boards = [checkerboard(seed, n_noise=20) for seed in range(1000, 1100)]
    right = sum(
        [len(cuts) for cuts in gv.joint_cut(frame, ["x", "y"], "label").values()] == shape for frame, shape in boards
    )
    yield "`joint_cut` gives a checkerboard's true bins", f"{right} of 100"
    for zipf, words in ((0, "equal"), (1, "Zipf")):
        indices = []
        for seed in range(1000, 1020):
            frame, truth = hidden_groups(seed, zipf)
            groups = gv.classing(frame, "x").groups(5).group_of
            indices.append(adjusted_rand_score([truth[level] for level in groups], list(groups.values())))
        yield f"Classing 200 levels of {words} frequencies: the least adjusted Rand index of 20", f"{min(indices):.3f}"
    frames = [gv.Table(numbers(1500 + seed, 5)) for seed in range(8)]

    def ivs():
        return np.array(
            [
                gv.summary(table, name, gv.cut(table, name, "optimal", "y", bins=6), "y").iv
                for table in frames
                for name in ("x0", "x1", "x2")
            ]
        )

    quick, limit = ivs(), optimal.EXACT_UP_TO
    optimal.EXACT_UP_TO = 10**6
    shortfall = 1 - quick / ivs()
    optimal.EXACT_UP_TO = limit
    yield (
        "`optimal` below the exact IV, 1,500 distinct values, 24 cases",
        f"{shortfall.mean():.1%} on average, {shortfall.max():.1%} at worst",
    )


def tables(folder):
    def sample(name, target, is_event):
        frame = pd.read_csv(name).dropna(subset=target)
        return name.stem, frame.drop(columns=target), is_event(frame[target]).to_numpy(int)

    data = ROOT / "data"
    yield sample(data / "german_credit.csv", "credit_risk", lambda risk: risk == "bad")
    yield sample(data / "ames_homes.csv", "sale_price", lambda price: price > price.median())
    yield sample(data / "automobile.csv", "symboling", lambda risk: risk > 0)
    yield sample(data / "penguins.csv", "sex", lambda sex: sex == "male")
    yield sample(data / "wine.csv", "cultivar", lambda cultivar: cultivar == "cultivar_2")
    yield sample(data / "iris.csv", "species", lambda species: species == "versicolor")
    if folder:
        yield sample(folder / "adult.csv", "income", lambda income: income == ">50K")
        yield sample(folder / "mushroom.csv", "class", lambda kind: kind == "poisonous")
    cancer, diabetes = datasets.load_breast_cancer(as_frame=True), datasets.load_diabetes(as_frame=True)
    yield "breast cancer", cancer.data, cancer.target.to_numpy()
    yield "diabetes", diabetes.data, (diabetes.target > 140).to_numpy(int)
    for n_rows in (300, 5000, 200_000):
        frame = numbers(n_rows, 6)
        yield "generated", frame.drop(columns="y"), frame["y"].to_numpy()


def our_bins(column, y, train):
    frame = pd.DataFrame({"x": column, "y": y})
    return gv.Recipe({"x": gv.cut(frame[train], "x", target="y")}).apply(frame, "index")["x"].to_numpy()


def their_bins(column, y, train):
    numeric = pd.api.types.is_numeric_dtype(column)
    values = column.to_numpy(float if numeric else object)
    fitted = optbinning.OptimalBinning(dtype="numerical" if numeric else "categorical").fit(values[train], y[train])
    return fitted.transform(values, metric="indices", metric_missing="empirical").astype(int) + 1


def held_out_loss(bins_of, column, y):
    """Over five folds, with 0.5 added to each count."""
    loss, folds = 0, np.random.default_rng(7).permutation(len(y)) % 5
    for fold in range(5):
        train = folds != fold
        bins = bins_of(column, y, train)
        rows, events = (np.bincount(bins[train], weights, bins.max() + 1) for weights in (None, y[train]))
        rates = np.where(rows > 0, (events + 0.5) / (rows + 1), y[train].mean())[bins[~train]]
        loss -= np.log(np.where(y[~train], rates, 1 - rates)).sum()
    return loss


def run(options):
    line("Check", "Result", head=True)
    for cells in counts():
        line(*cells)
    print("\nThe share of held-out log loss removed, as the mean over a table's columns:\n")
    line("Table", "Rows", "`auto`", "optbinning", head=True)
    for name, frame, y in tables(options.data):
        none = held_out_loss(lambda column, y, train: np.zeros(len(y), int), None, y)
        removed = [
            np.mean([1 - held_out_loss(bins_of, frame[column], y) / none for column in frame])
            for bins_of in (our_bins, their_bins)
        ]
        line(name, f"{len(y):,}", *(f"{share:.2%}" for share in removed))
