"""A recipe as SQL. A query does not know its columns' types, so it first reads each cell as `apply` would."""

from granviz.recipe.sql.dialects import DIALECTS
from granviz.recipe.sql.points import scores
from granviz.recipe.sql.queries import counts, select

__all__ = ["DIALECTS", "counts", "scores", "select"]
