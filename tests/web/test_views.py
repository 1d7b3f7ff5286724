"""Every view of every page is drawn for awkward tables and awkward URLs. None may fail but with a message."""

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

from granviz.service import special_edits
from granviz.web.kit.controls import Waiting
from granviz.web.kit.page import PAGES, UNEXPECTED
from granviz.web.kit.view import View

VIEWS = {
    "bins": [
        "",
        "view=all",
        "axis=log&bars=density&smooth=boundary",
        "axis=quantile&bars=counts&sort=target&from=0.5&to=1e9",
    ],
    "compare": [
        "",
        "panels=recipe&panels=auto:&panels=pinned:1,2&curve=auto",
        "view=areas",
        "view=areas&units=regions",
        "view=scan",
    ],
    "dependency": ["class=3&beta=0.2", "side=targets&targets=id&targets=number&held_known=id"],
    "maps": [
        "",
        "view=multiple&extra=day&scaling=asymmetric",
        "view=focused&table=residuals&extra=many",
        "view=scales",
    ],
    "variables": [
        "view=tree&k=3",
        "view=tree&criterion=correlation",
        "view=transform&method=factor",
        "view=mixture",
        "view=mixture&mixed=number&mixed=endless",
    ],
    "fuzzy": [
        "",
        "view=rules&then=endless&tuned=1&most=3",
        "view=rules&inputs=number&inputs=constant&inputs=endless&most=2",
        "view=clusters",
        "view=clusters&clustered=endless",
        "view=tree",
        "view=summaries&about=",
    ],
    "validate": ["view=folds", "view=drift", "view=drift&by=grade", "view=drift&second=x"],
    "classing": ["", "by=mca&k=400&moves=0:1&level=1"],
}
OF_THE_WHOLE_TABLE = (
    "view=all",
    "view=areas",
    "side=",
    "view=folds",
    "view=drift",
    "view=t",
    "view=scan",
    "view=su",
    "view=r",
)
NUMBERS = [
    "k",
    "rows",
    "class",
    "rules",
    "step",
    "shift",
    "across",
    "up",
    "axes",
    "rare",
    "from",
    "to",
    "beta",
    "alpha",
    "support",
    "levels",
    "level",
    "tiles",
    "found",
    "columns",
    "most",
    "error",
    "fuzziness",
    "leaves",
    "softness",
]
LISTS = [
    "column",
    "other",
    "third",
    "panels",
    "grids",
    "trail",
    "lasso",
    "moves",
    "names",
    "known",
    "targets",
    "partners",
    "among",
    "extra",
    "picked",
    "job",
    "regions",
    "inputs",
    "then",
    "summed",
]


def awkward(n=240):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "number": np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n)),
            "constant": 7,
            "empty": None,
            "endless": rng.choice([1, 2.5, np.inf, -np.inf], n),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 400, n), "D"),
            "id": [f"row {index}" for index in range(n)],
            "many": [f"level {level}" for level in rng.integers(90, size=n)],
            "grade": rng.choice(["a", "b", "Missing", None], n),
            "two": rng.choice(["yes", "no", None], n, p=[0.6, 0.3, 0.1]),
            "w": rng.integers(0, 5, n) / 2,
        }
    )


def draw(page, session, query):
    view, drawn = View.of(PAGES[page].path, f"w={session.workspace.id}&{query}"), []
    for region in PAGES[page].parts:
        while isinstance(part := PAGES[page].drawn(region, view), Waiting):
            pass
        assert UNEXPECTED not in str(part), (page, region.__name__, query)
        drawn.append(str(part) if isinstance(part, Exception) else to_json_plotly(part))
    return "".join(drawn)


@pytest.mark.usefixtures("app")
@pytest.mark.parametrize("page", VIEWS)
@pytest.mark.parametrize(
    ("target", "weights"), [(None, None), ("two", None), ("number", "w"), ("grade", None), ("constant", None)]
)
def test_awkward_columns(opened, page, target, weights):
    latest = opened(awkward(), target=target, weights=weights, kinds={"grade": "ordered"})
    special_edits.set_special(latest(), "endless", "1")
    session = latest()
    for query in VIEWS[page]:
        for column in ["number"] if query.startswith(OF_THE_WHOLE_TABLE) else session.names[:: 1 + 2 * bool(query)]:
            assert "NaN%" not in draw(page, session, f"column={column}&{query}").replace("nan%", "NaN%")


@pytest.mark.usefixtures("app")
@pytest.mark.parametrize(("target", "weights"), [(None, None), ("two", None), ("number", "w")])
def test_awkward_pairs(opened, target, weights):
    session = opened(awkward(), target=target, weights=weights, kinds={"grade": "ordered"})()
    names = session.table.names
    for shift in (0, 1, 3):
        for column, other in zip(names, names[shift:] + names[:shift], strict=True):
            assert "mplication" in draw(
                "compare", session, f"view=two&column={column}&other={other}&third=grade&alpha=0.5"
            )


@pytest.mark.usefixtures("app")
@pytest.mark.parametrize(
    "content", [b"x\n1\n", b"x\na\nb\n", b"a,b,c\n1,2,3\n", b"id\n" + b"".join(b"r%d\n" % i for i in range(20))]
)
def test_tiny_tables(opened, content):
    session = opened(content)()
    for page, queries in {**VIEWS, "data": [""], "compare": [*VIEWS["compare"], "view=two"]}.items():
        assert all(draw(page, session, query) for query in queries)


@pytest.mark.usefixtures("app")
@pytest.mark.parametrize("value", ["-1", "1e300", "nan", "x:y", "[1]", "99x99", "tree:99999", "pinned:inf", "²"])
def test_choices_in_a_url_are_bounded(opened, value):
    session = opened("penguins", target="sex")()
    junk = "&".join(f"{key}={value}" for key in NUMBERS + LISTS)
    for page, queries in {**VIEWS, "data": [""], "compare": ["", "view=two", "view=areas"]}.items():
        assert draw(page, session, f"{junk}&{queries[0]}")
        assert draw(page, session, f"{junk}&{queries[-1]}")
