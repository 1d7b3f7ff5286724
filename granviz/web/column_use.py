"""The tick that puts a column in use, or leaves it out."""

from markupsafe import Markup

from granviz.service import row_edits
from granviz.service.session import Session
from granviz.web.kit.markup import intent, tag


def use_tick(session: Session, name: str) -> Markup:
    is_out = name in session.state.left_out
    do = intent(row_edits.use_column if is_out else row_edits.leave_out_column, column=name)
    state = {"aria_checked": str(not is_out).lower(), "data_key": f"use:{name}", "aria_label": f"Use {name}"}
    return tag("button", class_="check", role="checkbox", data_do=do, **state)
