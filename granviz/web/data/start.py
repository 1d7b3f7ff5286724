"""Opening a table: a file, a sample or an earlier workspace."""

from typing import Any

from dash.development.base_component import Component
from markupsafe import Markup

from granviz.service import samples, workspaces
from granviz.service.jobs import JOBS
from granviz.table.files import MOST_BYTES
from granviz.web.controls import card, file_zone, heading, hint
from granviz.web.markup import intent, link_button, markup, table, tag
from granviz.web.page import action
from granviz.web.view import View
from granviz.words import shorten


def drop_zone(*, first: bool) -> Component:
    invitation = (
        "Drop a CSV, Excel or Parquet file here, or choose one" if first else "Drop another file here, or choose one"
    )
    zone = file_zone(
        invitation, "/api/upload?", MOST_BYTES, "large" * first, "It stays on the computer that runs granviz."
    )
    title = heading("The same data tells a different story at a different grain", main=True) if first else None
    return card(
        title,
        hint("Open a table, drag its bins, and see what appears, what vanishes, and how much of it is chance.")
        if first
        else None,
        zone,
    )


def sample_card() -> Component:
    def tile(name: str, sample: samples.Sample) -> Markup:
        return tag(
            "button",
            tag("strong", sample.title),
            tag("span", sample.about, class_="muted"),
            class_="sample",
            title=name,
            data_do=intent("open_sample", name=name),
        )

    return card(
        heading("Samples"), markup((tile(*item) for item in samples.samples().items()), className="samples"), span=7
    )


def workspace_card(view: View) -> Component:
    def line(listing: workspaces.Listing) -> list[Any]:
        name = shorten(listing.name, 40)
        is_open = listing.id == view.text("w")
        warning = f"Delete the workspace of {name}, with its copy of the file and all its edits? This cannot be undone."
        return [
            tag("strong", f"{name} (open)")
            if is_open
            else link_button(name, intent("open_workspace", workspace=listing.id), listing.name),
            "" if listing.n_rows is None else f"{listing.n_rows:,}",
            f"{listing.changed:%Y-%m-%d %H:%M}",
            link_button(
                "Delete",
                intent("delete_workspace", workspace=listing.id),
                data_confirm=warning,
                aria_label=f"Delete {name}",
            ),
        ]

    found = workspaces.listings()
    listed = (
        markup(
            table(["Table", "Rows", "Changed", tag("span", "Delete", class_="unseen")], map(line, found), "workspaces")
        )
        if found
        else hint("Each table that you open is kept here, with your edits.")
    )
    return card(heading("Workspaces"), listed, span=5)


@action
def open_sample(view: View, name: str) -> str:
    return f"/?w={samples.open_sample(name).id}"


@action
def open_workspace(view: View, workspace: str) -> str:
    return f"/?w={workspaces.find(workspace).id}"


@action
def delete_workspace(view: View, workspace: str) -> str:
    JOBS.forget(workspace)
    workspaces.find(workspace).delete()
    return "/" if workspace == view.text("w") else view.url()
