import pandas as pd
import pytest

import granviz as gv
from granviz.table.likely_targets import likely_targets

AMOUNTS, ANSWERS = [2 * (7 * row % 40) for row in range(40)], ["yes", "no"] * 20


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Churn": ANSWERS, "price": AMOUNTS, "member": ANSWERS, "age": AMOUNTS}, ["Churn", "price", "member"]),
        ({"SalePrice": AMOUNTS, "area": AMOUNTS}, ["SalePrice", "area"]),
        ({"smoker": ANSWERS, "age": AMOUNTS}, ["smoker", "age"]),
        ({"x": AMOUNTS, "y": AMOUNTS, "depth": AMOUNTS}, ["depth"]),
        ({"y": AMOUNTS, "work_class": ["a", "b"] * 20, "age": AMOUNTS}, ["y", "age"]),
        ({"label": 1, "age": AMOUNTS}, ["age"]),
        ({"target": ANSWERS}, []),
    ],
)
def test_a_telling_name_comes_first_then_yes_and_no_then_the_last_column(columns, expected):
    table = gv.Table(pd.DataFrame(columns))
    assert likely_targets(table, table.names, 3) == expected
