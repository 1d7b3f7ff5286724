"""What the Dependency page is looking at, and the actions that change it."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from granviz.errors import GranvizError
from granviz.service import fit_edits
from granviz.service.actions import action
from granviz.service.rough import Selection
from granviz.study.refitting import steps_from
from granviz.web.kit.view import Changes, View

STARTING_COLUMNS = 4
MOST_STEPS = 10

Step = tuple[str, float, float]  # what was done, γ, and its chance level


def selection_of(view: View, prefix: str = "") -> Selection:
    session, names = view.session, set(view.session.table.names)
    targets = view.choices(f"{prefix}targets", names) or [
        session.target_name or (session.names or session.table.names)[-1]
    ]

    def first_few() -> list[str]:
        """The column that the user came from is among them."""
        free = [name for name in session.names if name not in targets]
        visited = [name for name in free if name == view.text("column")]
        return [*[name for name in free if name not in visited][: STARTING_COLUMNS - len(visited)], *visited]

    return Selection(
        session,
        tuple(view.choices(f"{prefix}known", names, first_few)),
        tuple(targets),
        view.number(f"{prefix}beta", 0, 0, 0.49),
    )


def trail_of(view: View) -> list[Step]:
    """The earlier steps are kept in the URL with their figures. Before any, the known columns go on one by one."""
    now = selection_of(view)
    with suppress(ValueError, TypeError, RecursionError):
        stored = [json.loads(text) for text in view.texts("trail")[-MOST_STEPS:]]
        steps = [(str(label), float(gamma), float(chance)) for label, gamma, chance in stored]
        if steps and all(0 <= figure <= 1 for _, *figures in steps for figure in figures):
            return [*steps, (view.text("did", "now"), now.headline.gamma, now.headline.chance)]
    counts = range(len(now.known) + 1)[-MOST_STEPS:]
    headlines = [replace(now, known=now.known[:count]).headline for count in counts]
    return [
        (f"+{now.known[count - 1]}" if count else "none", found.gamma, found.chance)
        for count, found in zip(counts, headlines, strict=True)
    ]


def _stepped(view: View, did: str, **changes: object) -> Changes:
    steps = [[label, round(gamma, 4), round(chance, 4)] for label, gamma, chance in trail_of(view)]
    trail = [json.dumps(step, ensure_ascii=False) for step in steps[1 - MOST_STEPS :]]
    return {
        "known": list(selection_of(view).known),
        **changes,
        "trail": trail,
        "did": did,
        "class": None,
        "rows": None,
        "rules": None,
    }


@action
def flip_column(view: View, name: str, target: bool) -> Changes:
    new = selection_of(view).flipped(name, target=target)
    if not new.targets:
        raise GranvizError("The target needs at least one column. Switch another on first.")
    if target:
        return _stepped(view, f"target {'+' if name in new.targets else '−'}{name}", targets=list(new.targets))
    return _stepped(view, f"{'+' if name in new.known else '−'}{name}", known=list(new.known))


@action
def know_columns(view: View, names: list[str], did: str) -> Changes:
    return _stepped(view, did, known=names)


@action
def tolerate(view: View, value: float) -> Changes:
    return _stepped(view, f"β {value:.0%}", beta=value)


@action
def change_grain(view: View, name: str, by: Literal[-1, 1]) -> Changes:
    changes = _stepped(view, f"{name} {'finer' if by > 0 else 'coarser'}")
    fit_edits.step_bins(view.session, name, steps_from(view.session.entry(name))[by > 0] or 1)
    return changes


@action
def hold_selection(view: View) -> Changes:
    now = selection_of(view)
    return {"held_known": list(now.known), "held_targets": list(now.targets), "held_beta": now.beta}
