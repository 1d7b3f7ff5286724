"""What the four views of Compare share."""

from typing import Any

from dash.development.base_component import Component

from granviz.web.kit import controls
from granviz.web.kit.markup import choose
from granviz.web.kit.view import View

VIEWS = {"one": "One column", "two": "Two columns", "areas": "Areas", "scan": "Scan the table"}
MOST_PANELS = 6
PATIENCE_SECONDS = 1.0  # the old picture stays this long before a progress bar takes its place


def chosen_view(view: View) -> str:
    return view.choice("view", VIEWS)


def title_card(view: View, title: str, *parts: Any, below: Any = None) -> Component:
    return controls.title_card(title, VIEWS, chosen_view(view), *parts, below=below)


def panel_span(n_panels: int) -> int:
    return {1: 6, 2: 6, 4: 3}.get(n_panels, 4)


def replaced(specs: list[str], index: int, spec: str | None) -> list[str]:
    return [*specs[:index], *([spec] if spec else []), *specs[index + 1 :]]


def remove_button(key: str, specs: list[str], index: int) -> Component:
    """`key` is the choice that lists the panels."""
    without = choose(**{key: replaced(specs, index, None)})
    return controls.button("×", without, label="Remove this panel", kind="quiet", disabled=len(specs) == 1)


def with_panel(specs: list[str], spec: str) -> list[str]:
    """When the panels are full, the last one makes way."""
    return specs if spec in specs else [*specs[: MOST_PANELS - 1], spec]
