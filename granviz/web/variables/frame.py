"""The choices, the title and the rail of the Variables page."""

from typing import Any

from dash.development.base_component import Component

from granviz.service import derived_edits, variables
from granviz.service.actions import action
from granviz.web.kit import controls
from granviz.web.kit.markup import intent, link_button, markup, tag
from granviz.web.kit.rail import switch_rail
from granviz.web.kit.view import View

VIEWS = {"tree": "Agglomeration", "transform": "Transformation", "mixture": "Mixtures"}
KEYS = {"tree": "joined", "transform": "turned", "mixture": "mixed"}
MOST_COLUMNS = 100


def chosen_view(view: View) -> str:
    return view.choice("view", VIEWS)


def eligible(view: View) -> list[str]:
    session = view.session
    return [
        name for name in session.names if chosen_view(view) == "tree" or session.table.reading(name).kind == "number"
    ]


def chosen_columns(view: View) -> list[str]:
    """Derived columns are left out at first, so that adding one does not change the picture that it came from."""
    session, kind, names = view.session, chosen_view(view), eligible(view)

    def usual() -> list[str]:
        own = [name for name in names if name in session.state.source.readings]
        inputs = [name for name in own if name != session.target_name] or own
        if kind == "tree":
            return inputs[:30]
        varied = [name for name in inputs[:20] if variables.varies(session, name)]
        return varied if kind == "transform" else [view.text("column")] if view.text("column") in own else varied[:1]

    return view.choices(KEYS[kind], set(names), usual)[:MOST_COLUMNS]


def title_card(view: View, title: str, *parts: Any) -> Component:
    def chip(name: str) -> Any:
        visit = link_button(name, intent("visit", path="/bins", changes={"column": name}), "Open it on Bins")
        return tag(
            "span",
            visit,
            link_button("×", intent("remove_derived", name=name), aria_label=f"Remove {name}"),
            class_="chip",
        )

    names = [column.name for column in view.session.state.derived]
    derived = (
        markup(tag("span", "Derived columns:", class_="muted"), map(chip, names), className="chips") if names else None
    )
    return controls.title_card(title, VIEWS, chosen_view(view), *parts, below=derived)


def rail(view: View) -> Any:
    kind = chosen_view(view)
    heading = "Columns" if kind == "tree" else "Number columns"
    return switch_rail(view, heading, KEYS[kind], eligible(view), chosen_columns(view))


@action
def remove_derived(view: View, name: str) -> None:
    derived_edits.remove(view.session, name)
