"""Edits to who takes part: the filters, the held-out rows and the columns in use."""

from dataclasses import replace

from granviz.errors import GranvizError, unknown
from granviz.service.actions import action
from granviz.service.history import HeldOut
from granviz.service.session import Session
from granviz.table.choosing import Filter, filtered
from granviz.words import shorten

MOST_FILTERS = 50


@action
def add_filter(session: Session, conditions: tuple[str, ...], leave_out: bool = False) -> None:
    whole = session.rows.whole
    added = Filter(tuple(own.text for own in Filter(conditions).parsed(whole)), leave_out)
    if added in session.state.filters or not conditions:
        return
    if len(session.state.filters) == MOST_FILTERS:
        raise GranvizError(f"There are {MOST_FILTERS} filters already. Remove one first.")
    filtered(whole, [added])  # names what is mistyped
    filters = (*session.state.filters, added)
    if not session.in_state(replace(session.state, filters=filters)).rows.fitted.total:
        raise GranvizError(f"No row would be left by “{shorten(added.words(whole), 80)}”, so it was not added.")
    session.edit("a filter", filters=filters)


@action
def remove_filter(session: Session, conditions: tuple[str, ...], leave_out: bool = False) -> None:
    kept = tuple(own for own in session.state.filters if own != Filter(conditions, leave_out))
    session.edit("the removal of a filter", filters=kept)


@action
def hold_out_rows(
    session: Session, share: float | None = None, where: str | None = None, second: str | None = None
) -> None:
    """With no argument, no rows are set aside, and held-out scores come from five folds alone."""
    given = HeldOut(share, where, second)
    if second == session.workspace.id:
        raise GranvizError("A table cannot be held out from itself. Choose another file.")
    held_out = None if given == HeldOut() else given
    after = session.in_state(replace(session.state, held_out=held_out))
    if not after.rows.fitted.total:
        raise GranvizError("The filter would leave no row to fit on. Remove it first.")
    after.rows.held_out  # noqa: B018  (raises if a second table cannot be used)
    session.edit("the choice of held-out rows", held_out=held_out)


@action
def leave_out_column(session: Session, column: str, value: str | None = None) -> None:
    """`value` is the reason. Without one, a reason that was given before stays."""
    if column not in session.table.names:
        raise unknown("column", column, session.table.names)
    if column == session.state.target_name:
        raise GranvizError(f"“{column}” is the target, so it cannot be left out.")
    reason = session.state.left_out.get(column, "") if value is None else shorten(value.strip(), 500)
    session.edit(f"leaving out {column}", left_out={**session.state.left_out, column: reason})


@action
def use_column(session: Session, column: str) -> None:
    session.edit(f"the use of {column}", left_out=session.state.left_out_but(column))


@action
def use_every_column(session: Session) -> None:
    session.edit("the use of every column", left_out={})
