from contextlib import closing

import pytest

from tests.recipe.engines import DuckDB, PostgreSQL, Spark, SQLite

OPT_IN = [pytest.mark.opt_in, pytest.mark.filterwarnings("ignore")]
ENGINES = [DuckDB, SQLite, pytest.param(PostgreSQL, marks=OPT_IN), pytest.param(Spark, marks=OPT_IN)]


@pytest.fixture(scope="session", params=ENGINES, ids=lambda engine: engine.dialect)
def engine(request, tmp_path_factory):
    with closing(request.param(tmp_path_factory.mktemp(request.param.dialect))) as opened:
        yield opened
