"""What the Dependency page is looking at."""

from granviz.rough.selection import Selection
from granviz.web.kit.choices import COLUMN, Integer, Number, OneOf, Several
from granviz.web.kit.view import View

STARTING_COLUMNS = 4

KNOWN = Several("known")
TARGETS = Several("targets", scope="target")
BETA = Number("beta", 0, 0, 0.49)
SIDE = OneOf("side", {"known": "Known", "targets": "Target"})
CLASS_RANK = Integer("class")
ROW_PAGE = Integer("rows")
RULE_PAGE = Integer("rules")


def selection_of(view: View) -> Selection:
    session, names = view.session, set(view.session.table.names)
    targets = TARGETS.of(view, names) or [session.target_name or (session.names or session.table.names)[-1]]

    def first_few() -> list[str]:
        """The column that the user came from is among them."""
        free = [name for name in session.names if name not in targets]
        in_hand = COLUMN.of(view, ["", *free])
        return sorted(free, key=lambda name: name != in_hand)[:STARTING_COLUMNS]

    return Selection(session, tuple(KNOWN.of(view, names, first_few)), tuple(targets), BETA.of(view))
