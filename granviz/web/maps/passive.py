"""The controls that make levels passive."""

from collections.abc import Mapping

from dash import html
from dash.development.base_component import Component

from granviz.errors import GranvizError
from granviz.nominal.maps import NamedLevel, PassiveChoice, leaves_a_level
from granviz.service.actions import action
from granviz.web.kit.choices import Several
from granviz.web.kit.controls import button, explained, select
from granviz.web.kit.markup import intent
from granviz.web.kit.view import Changes, View
from granviz.web.maps.choices import level_text, levels_in
from granviz.words import shorten

PASSIVE, ACTIVE = Several("passive"), Several("active")
MOST_PASSIVE, MOST_OFFERED, MOST_BUTTONS = 100, 400, 6
HELP = (
    "A passive level is placed by its profile, but does not shape the axes; on a map it is hollow. Missing starts "
    "passive where it would make most of an axis."
)


def passive_choice(view: View) -> PassiveChoice:
    return PassiveChoice(levels_in(PASSIVE.of(view)), levels_in(ACTIVE.of(view)))


@action
def set_passive(view: View, levels: list[NamedLevel], on: bool) -> Changes:
    choice = passive_choice(view)
    passive, active = ([level for level in own if level not in levels] for own in (choice.passive, choice.active))
    (passive if on else active).extend(levels)
    if len(passive) > MOST_PASSIVE:
        raise GranvizError(f"At most {MOST_PASSIVE} levels can be passive. Merge them into one first.")
    for name in {name for name, _ in levels if on}:
        if not leaves_a_level(view.session, view.session.levels(name), set(passive)):
            raise GranvizError(f"That would make every level of “{name}” passive. Switch the column off instead.")
    return {PASSIVE: list(map(level_text, passive)) or None, ACTIVE: list(map(level_text, active)) or None}


@action
def pick_passive(view: View, value: str) -> Changes:
    return set_passive(view, levels_in([value]), on=True)


def passive_bar(labels: Mapping[str, list[str]], passive: Mapping[str, list[str]]) -> Component:
    """`labels` are all that could be passive, by column."""
    levels = [(name, label) for name, own in passive.items() for label in own]
    share = MOST_OFFERED // len(labels)
    offered = [(name, label) for name, own in labels.items() for label in own[: share - 1] + own[share - 1 :][-1:]]
    options = {"": "Add a level…"} | {level_text(level): _title(level) for level in offered if level not in levels}
    buttons = [
        button(
            f"{_title(level)} ×", intent(set_passive, levels=[level], on=False), label=f"Make {_title(level)} active"
        )
        for level in levels[:MOST_BUTTONS]
    ]
    if rest := levels[MOST_BUTTONS:]:
        buttons.append(
            button(
                f"{len(rest)} more ×", intent(set_passive, levels=rest, on=False), label="Make the other levels active"
            )
        )
    adding = select("Make passive", options, "", intent(pick_passive), quiet=True)
    return html.Div([explained("Passive", HELP), *buttons, adding], className="row", id="passive")


def _title(level: NamedLevel) -> str:
    return f"{shorten(level[0], 18)}: {shorten(level[1], 22)}"
