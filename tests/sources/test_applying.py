"""`granviz apply` on a file that spells its numbers and dates in another way than the recipe's did."""

import pandas as pd
import pytest

import granviz as gv
from granviz.cli import main


@pytest.fixture
def apply(tmp_path, capsys):
    def run(text, *options):
        frame = pd.DataFrame({"x": [1000, 8000], "day": pd.to_datetime(["2021-01-01", "2021-12-01"])})
        gv.Recipe({"x": gv.Cuts([5000]), "day": gv.Cuts(["2021-04-01"])}).learn(frame).save(tmp_path / "r.json")
        (tmp_path / "t.csv").write_text(text)
        main(["apply", str(tmp_path / "r.json"), str(tmp_path / "t.csv"), "--output", "index", *options])
        printed = capsys.readouterr()
        return printed.out.split()[1:] or printed.err

    return run


def test_other_columns_show_the_decimal_mark(apply):
    assert apply("x;day;fee\n7.804;31.05.2021;12,50\n1.200;01.02.2021;3,10\n") == ["1;1;12,50", "0;0;3,10"]
    assert apply('x,day\n"7,804",2021-05-31\n1.2,2021-02-01\n') == ["1,1", "0,0"]


def test_it_asks_where_neither_the_file_nor_the_recipe_tells(apply):
    assert "--decimal ," in apply("x;day\n7,804;2021-05-31\n1,200;2021-02-01\n")
    assert "--date-order dmy" in apply("x,day\n7804,01/05/2021\n1200,01/02/2021\n")
    assert apply("x,day\n7804,01/05/2021\n1200,01/02/2021\n", "--date-order", "dmy") == ["1,1", "0,0"]
