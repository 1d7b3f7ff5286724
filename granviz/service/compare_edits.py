"""Edits that adopt what a panel of Compare shows."""

from granviz.errors import GranvizError
from granviz.resolution.pair_grids import grid_entries
from granviz.resolution.resolutions import resolution_of
from granviz.service.actions import action
from granviz.service.session import Session


@action
def adopt_resolution(session: Session, column: str, spec: str) -> None:
    if (resolution := resolution_of(session, column, spec)) is None:
        raise GranvizError("That panel no longer suits this column.")
    session.adopt(f"the choice of a resolution for {column}", {column: resolution.entry})


@action
def adopt_grid(session: Session, columns: list[str], spec: str) -> None:
    entries = dict(zip(columns, grid_entries(session, columns, spec), strict=True))
    session.adopt(f"the grid of {' and '.join(columns)}", entries)
