"""The workspaces from which a second table can be chosen."""

from granviz.service import workspaces
from granviz.web.kit.choices import WORKSPACE
from granviz.web.kit.view import View

MOST_TABLES = 100


def other_tables(view: View, chosen: str) -> dict[str, str]:
    """The title of each, by its id. The `chosen` one is among them even if it has gone."""
    others = [other for other in workspaces.listings() if other.id != WORKSPACE.of(view) and other.n_rows]
    titles = {other.id: f"{other.name} ({other.changed:%Y-%m-%d %H:%M})" for other in others[:MOST_TABLES]}
    return {**titles, chosen: titles.get(chosen, "a table that does not open")} if chosen else titles
