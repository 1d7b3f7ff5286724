"""What the Maps page is looking at."""

import math
from dataclasses import dataclass

from granviz.errors import GranvizError
from granviz.lazy import cached_property
from granviz.measures.chance import are_whole
from granviz.nominal.axes import rare_limit
from granviz.service import maps
from granviz.service.session import Session
from granviz.web.kit.view import View

VIEWS = {"simple": "Two columns", "multiple": "Many columns", "focused": "Focused", "scales": "Scales"}
STARTING_COLUMNS = 6


def chosen_partners(view: View, subject: str) -> list[str]:
    others = {name for name in view.session.names if name != subject}
    if not others:
        raise GranvizError("Levels are placed by other columns, and the table has only one.")
    return view.choices("partners", others)[: maps.MOST_COLUMNS] or maps.best_partners(view.session, subject)


@dataclass(frozen=True)
class Choices:
    view: View

    @property
    def session(self) -> Session:
        return self.view.session

    @property
    def kind(self) -> str:
        return self.view.choice("view", VIEWS)

    @cached_property
    def subject(self) -> str:
        return self.view.column(numeric=False)

    @cached_property
    def names(self) -> list[str]:
        """The active columns, with any subject first."""
        session, subject = self.session, self.subject
        if self.kind == "focused":
            return [subject, *chosen_partners(self.view, subject)]
        if self.kind == "simple":
            others = [name for name in session.names if name != subject]
            return [
                subject,
                self.view.text("other")
                if self.view.text("other") in others
                else chosen_partners(self.view, subject)[0],
            ]
        categories_first = sorted(session.names, key=lambda name: session.table.reading(name).is_numeric)
        return self.view.choices(
            "among", set(session.names), lambda: list(dict.fromkeys([subject, *categories_first]))[:STARTING_COLUMNS]
        )[: maps.MOST_COLUMNS]

    @property
    def extra(self) -> list[str]:
        return self.view.choices("extra", set(self.session.names) - set(self.names))[:10]

    @property
    def min_rows(self) -> float:
        table = self.session.table
        limit = rare_limit(table.total)
        if table.weights is None or are_whole(table.weights):  # the same levels are rare, and the limit reads as rows
            limit = math.ceil(limit)
        return self.view.number("rare", limit, 0)
