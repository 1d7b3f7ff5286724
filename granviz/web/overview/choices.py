"""What the Overview is looking at."""

from granviz.web.kit.choices import Integer, OneOf
from granviz.web.kit.view import View

SHOWN = OneOf("view", {"findings": "Findings", "columns": "All columns"})
MORE = Integer("more", 0, 0, 1, scope="target")
AT = OneOf("at", {"best": "At their best grain", "now": "As they are binned now"})
SORT, REVERSED = OneOf("sort"), Integer("reversed", 0, 0, 1)
COLUMNS_PAGE = Integer("columns")


def shows_all_columns(view: View) -> bool:
    return SHOWN.of(view) == "columns"


def columns_as_binned(view: View) -> list[str] | None:
    """Those to rank in their present granules. None while the best grains are shown."""
    return view.session.inputs if shows_all_columns(view) and AT.of(view) == "now" else None
