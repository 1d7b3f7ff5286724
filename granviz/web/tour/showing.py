"""Showing a demonstration, and handing it over to the workbench."""

from dataclasses import dataclass
from typing import Any, Literal

from dash import html
from dash.development.base_component import Component

from granviz.service.actions import action
from granviz.service.session import Session
from granviz.web.kit.controls import awaited, button, card, heading, hint, row, sentence, tabs
from granviz.web.kit.markup import choose, intent, markup, tag
from granviz.web.kit.view import Changes, View
from granviz.web.tour.demos import DEMOS, Demo
from granviz.web.tour.scenes import Scene

PATIENCE_SECONDS = 2


@dataclass(frozen=True)
class _StagedView(View):
    staged: Session | None = None

    @property
    def session(self) -> Session:
        assert self.staged is not None
        return self.staged


def _chosen(view: View) -> tuple[str, Demo, str]:
    """The demonstration's key, itself, and the step of its control."""
    key = view.choice("demo", DEMOS)
    return key, DEMOS[key], view.choice("at", DEMOS[key].steps)


def contents(view: View) -> Component:
    items = (
        tag(
            "button",
            tag("span", number, class_="muted"),
            demo.title,
            class_="item",
            aria_current="true" if key == _chosen(view)[0] else None,
            data_do=choose(demo=key, at=None),
            data_key=f"demo:{key}",
        )
        for number, (key, demo) in enumerate(DEMOS.items(), start=1)
    )
    return card(heading("Tour"), markup(items, className="contents"), span=3)


def demonstration(view: View) -> Any:
    key, demo, step = _chosen(view)
    back = button("‹ Back", intent("turn_slide", by=-1), keys="ArrowLeft PageUp")
    onward = button("Next ›", intent("turn_slide", by=1), keys="ArrowRight PageDown")

    def framed(story: Component, *picture: Any) -> Component:
        return card(
            heading(demo.title, None, back, onward, main=True),
            html.Div(story, className="claim", role="status"),
            row(html.Span(demo.control, className="muted"), tabs("at", {own: own for own in demo.steps}, step)),
            html.Div(list(picture), className="stage grow"),
            row(button("Open this in the workbench", intent("open_demo"), kind="primary"), hint(demo.gloss)),
            span=9,
            id="demo",
        )

    def work(job: Any) -> Scene:  # LEGACY: a job with a key by hand
        path, _, search = View.back(demo.opens).url(demo.steps[step]).partition("?")
        return demo.scene(_StagedView.of(path, search, staged=demo.stage.session()), job.progress)

    job = _StagedView("/tour", tab=view.tab, staged=demo.stage.session()).job(
        f"{key} {step}", "tour", work, PATIENCE_SECONDS
    )
    return awaited(
        job, "Working it out", lambda scene: framed(sentence(scene.sentence), *scene.picture), lambda bar: [framed(bar)]
    )


@action
def turn_slide(view: View, by: Literal[-1, 1]) -> Changes:
    """Through the steps of a demonstration, and on to the next one."""
    slides, (key, _, step) = [(key, step) for key, demo in DEMOS.items() for step in demo.steps], _chosen(view)
    key, step = slides[(slides.index((key, step)) + by) % len(slides)]
    return {"demo": key, "at": step}


@action
def open_demo(view: View) -> str:
    key, demo, step = _chosen(view)
    return View.back(demo.opens).url({**demo.steps[step], "demo": key, "w": demo.stage.copy().workspace.id})
