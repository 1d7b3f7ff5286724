"""The app factory. Dash keeps pages and callbacks in globals, so a process makes one app."""

import mimetypes
import secrets

import dash
from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from granviz.locations import ROOT
from granviz.web import taking_away  # noqa: F401  (it adds its routes)
from granviz.web.guards import guard
from granviz.web.kit.controls import card, note
from granviz.web.kit.view import View
from granviz.web.routes import routes
from granviz.web.shell import header, script_dialog
from granviz.web.tokens import access_token

# Python takes these from the Windows registry, which other programs change. Browsers run no script of a wrong type.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(token: str | None = None, *, for_notebook: bool = False) -> Dash:
    """A WSGI application, which admits those who have the token: by default, the one that `granviz` prints."""
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app = Dash(
        "granviz",
        title="granviz",
        update_title=None,
        assets_folder=str(ROOT / "assets"),
        pages_folder=str(ROOT / "pages"),
        use_pages=True,
        include_pages_meta=False,
        suppress_callback_exceptions=True,
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">').replace(
        "{%favicon%}", '<link rel="icon" href="/assets/icon.svg">'
    )
    app.layout = _layout
    app.server.register_blueprint(routes)
    guard(app.server, token or access_token(), for_notebook=for_notebook)

    # Dash's own router would rebuild the page whenever a choice in the query string changed.
    @app.callback(Output("page", "children"), Input("url", "pathname"))
    def route(path: str) -> Component:
        for page in dash.page_registry.values():
            if page["path"] == path:
                return page["layout"]()
        return html.Main(card(note("There is no such page. Choose one above.")), className="page")

    @app.callback(
        Output("header", "children"), Input("url", "pathname"), Input("url", "search"), Input("revision", "data")
    )
    def draw_header(path: str, search: str, _revision: object) -> list[Component]:
        return header(View.of(path, search))

    return app


def _layout() -> list[Component]:
    return [
        dcc.Location(id="url", refresh=False),
        dcc.Store(id="revision"),
        dcc.Store(id="tab", data=secrets.token_hex(8)),
        html.Div(id="header"),
        html.Div(id="page"),
        html.Div(id="notice", role="alert"),
        script_dialog(),
    ]
