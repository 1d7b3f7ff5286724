"""The rail of switches."""

from typing import Any

from dash import html
from markupsafe import Markup

from granviz.web.dependency.choices import selection_of
from granviz.web.kit.controls import Waiting, tabs
from granviz.web.kit.markup import intent, link_button, tag
from granviz.web.kit.rail import rail_list, switch
from granviz.web.kit.view import View

SIDES = {"known": "Known", "targets": "Target"}


def switches(view: View) -> Any:
    session, now, target = view.session, selection_of(view), view.choice("side", SIDES) == "targets"
    on = now.targets if target else now.known
    job = view.job(
        session.key((now.key("what if", target),), session.names),
        "what if",
        lambda job: now.what_if(target=target, progress=job.progress),
        wait=0.1,
    )
    changes = job.result if job.done else {}

    def item(name: str) -> Markup:
        grain = []
        if name in on and name in session.names:
            n = len(session.entry(name).partition)
            finest = n >= session.n_values(name)
            steps = [("−", -1, "coarser", n <= 1), ("+", 1, "finer", finest)]
            buttons = [
                link_button(
                    sign,
                    intent("change_grain", name=name, by=by),
                    f"Make {name} {word}",
                    aria_label=f"Make {name} {word}",
                    disabled="" if stop else None,
                    data_key=f"{word}:{name}",
                )
                for sign, by, word, stop in steps
            ]
            grain = [buttons[0], tag("span", n, class_="muted", title="granules"), buttons[1]]
        change = f"{changes[name]:+z.3f}" if name in changes else ""
        return switch(
            name,
            name in on,
            intent("flip_column", name=name, target=target),
            grain,
            tag("span", change, class_="muted change", title="The change in γ if this switch were flipped"),
        )

    head = html.Div(
        [tabs("side", SIDES, "targets" if target else "known"), html.Span("change in γ", className="muted")],
        className="rail-head",
    )
    parts = [head, rail_list(view, session.table.names, item)]
    return parts if job.done else Waiting(parts)
