"""Only the user gets in."""

import hashlib
import secrets
from datetime import timedelta
from urllib.parse import quote, urlencode

from flask import Flask, jsonify, redirect, render_template_string, request
from werkzeug import Response

from granviz.locations import ROOT

SIGNED_IN_FOR = timedelta(days=365)
# Dash starts with inline scripts, and Plotly compiles code. Nothing may be loaded from, or sent to, another host.
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors {framers}; form-action 'self'"
LOCAL_PAGES = "http://localhost:* http://127.0.0.1:* https://localhost:* https://127.0.0.1:*"
PROTECTIONS = {
    "Cross-Origin-Resource-Policy": "same-origin",  # what a page on another port embeds is asked for with the cookie
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
NOT_SIGNED_IN = "You are not signed in. Open the link with the token that granviz printed when it started."


def guard(server: Flask, token: str, *, for_notebook: bool = False) -> None:
    """A request needs the token: in its query, as a bearer token, or in the cookie that the query leaves behind.

    A server `for_notebook` may be framed by pages of this machine. Its token is short-lived, and so is its cookie.
    """
    policy = POLICY.format(framers=LOCAL_PAGES if for_notebook else "'none'")
    lifetime = None if for_notebook else SIGNED_IN_FOR
    # All ports of a host share their cookies, so servers with different tokens need different names.
    cookie = f"granviz-{hashlib.sha256(token.encode()).hexdigest()[:8]}"

    def matches(given: str) -> bool:
        return secrets.compare_digest(given.encode(), token.encode())

    def check() -> Response | None:
        if request.path == "/api/health":  # it tells nothing, and a container's check has no token
            return None
        origin = request.headers.get("Origin")
        if origin is not None and origin.partition("://")[2] != request.host:
            return _refusal("Requests from other sites are refused.")
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if not any(map(matches, (request.args.get("token", ""), bearer, request.cookies.get(cookie, "")))):
            return _sign_in_page() if _opens_a_page() else _refusal(NOT_SIGNED_IN)
        if "token" in request.args and _opens_a_page():  # take it out of the address bar
            return redirect(f"{quote(request.path)}?{urlencode(_choices())}".rstrip("?"))
        return None

    server.before_request_funcs.setdefault(None, []).insert(0, check)

    @server.after_request
    def protect(response: Response) -> Response:
        response.headers.update(PROTECTIONS)
        response.headers["Content-Security-Policy"] = policy
        if not matches(request.args.get("token", "")):
            return response
        if for_notebook and request.headers.get("Sec-Fetch-Dest") == "iframe":
            # localhost and 127.0.0.1 are different sites, so the frame would get no Lax cookie. A partitioned one is
            # sent only under the site that framed the link. Browsers count this machine's addresses as secure.
            response.set_cookie(cookie, token, secure=True, httponly=True, samesite="None", partitioned=True)
        else:
            response.set_cookie(cookie, token, lifetime, secure=request.is_secure, httponly=True, samesite="Lax")
        return response


def _opens_a_page() -> bool:
    """Scripts and the page's own requests ask for data; a link to a download, when followed, asks for HTML."""
    is_for_data = request.path.startswith("/api/") and "text/html" not in request.accept_mimetypes.values()
    return request.method == "GET" and not is_for_data


def _choices() -> list[tuple[str, str]]:
    return [(name, value) for name, value in request.args.items(multi=True) if name != "token"]


def _sign_in_page() -> Response:
    """The styles are in the page, since a visitor may load nothing else."""
    template, styles = ((ROOT / "assets" / name).read_text(encoding="utf-8") for name in ("sign-in.html", "style.css"))
    page = render_template_string(template, styles=styles, choices=_choices(), wrong="token" in request.args)
    return Response(page, 403, mimetype="text/html")


def _refusal(message: str) -> Response:
    response = jsonify(error=message)
    response.status_code = 403
    return response
