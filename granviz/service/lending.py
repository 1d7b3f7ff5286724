"""A workspace for a table that a Python program lends to the dashboard. It outlasts the loan only if it was edited."""

from contextlib import suppress
from dataclasses import dataclass

from granviz.errors import GranvizError
from granviz.recipe.recipe import Recipe
from granviz.service import workspaces
from granviz.service.memory import STORE
from granviz.service.recipe_edits import import_recipe
from granviz.service.session import Session
from granviz.service.table_edits import set_target
from granviz.service.workspaces import Workspace
from granviz.sources.storing import as_parquet, readings_of
from granviz.table.outcome import Target, name_of
from granviz.table.table import Table

WORKSPACE_NAME = "Table from Python"


@dataclass(frozen=True)
class LentTable:
    workspace: Workspace
    first_revision: int  # any later one is the user's work

    def recipe(self) -> Recipe:
        if not self.workspace.folder.is_dir():
            raise GranvizError("The workspace was deleted, and its recipe with it. Call explore again.")
        return Session.at(self.workspace).recipe()

    def release(self) -> bool:
        """Deletes the workspace unless it was edited. Returns whether it is still there."""
        STORE.forget(self.workspace.id)
        with suppress(GranvizError, OSError):
            if self.workspace.history.head().revision == self.first_revision:
                self.workspace.delete()
        return self.workspace.folder.is_dir()


def lend(table: Table, target: Target | str | None, recipe: Recipe | None) -> tuple[LentTable, list[str]]:
    """Also returns notes on what of the recipe does not fit the table."""
    if not len(table) or not table.names:
        raise GranvizError(f"The table has no {'columns' if len(table) else 'rows'}, so there is nothing to explore.")
    readings = readings_of(table)
    # A column of a chosen kind counts as settled, and the pages would not tell of the codes that were set apart in it.
    kinds = {name: reading.kind for name, reading in readings.items() if not reading.special}
    workspace = workspaces.create(
        WORKSPACE_NAME,
        as_parquet(table, readings),
        kinds=kinds,
        readings=readings,
        weights=table.weight_name,
        weighting=table.weighting,
        target=target if recipe is None else None,
    )
    try:
        notes = [] if recipe is None else _start_from(workspace, recipe, target)
        return LentTable(workspace, workspace.history.head().revision), notes
    except BaseException:
        workspace.delete()
        raise


def _start_from(workspace: Workspace, recipe: Recipe, target: Target | str | None) -> list[str]:
    """A target overrules the recipe's, but the bare name of the same column keeps the recipe's event."""
    importing = Session.at(workspace)
    import_recipe(importing, recipe)
    imported = Session.at(workspace)
    if target is not None and target != name_of(imported.target):
        set_target(imported, target if isinstance(target, Target) else Target(target))
    return [*importing.notices, *imported.notices]
