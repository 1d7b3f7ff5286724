"""Only the user gets in."""

import ipaddress
import secrets
from urllib.parse import urlencode, urlsplit

from flask import Flask, redirect, request
from werkzeug import Response

COOKIE = "granviz-token"
# Dash starts with inline scripts, and Plotly compiles code. Nothing may be loaded from, or sent to, another host.
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'; form-action 'self'"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def guard(server: Flask, token: str | None) -> None:
    """With no token, a request must name a loopback host: a site that points its own name here cannot."""

    def matches(given: str | None) -> bool:
        return token is not None and secrets.compare_digest((given or "").encode(), token.encode())

    def check() -> Response | None:
        if request.path == "/api/health":  # it tells nothing, and a container's check has no token
            return None
        origin = request.headers.get("Origin")
        if origin is not None and origin.partition("://")[2] != request.host:
            return _refusal("Requests from other sites are refused.")
        if token is None:
            return (
                None
                if is_loopback(urlsplit(f"//{request.host}").hostname or "")
                else _refusal("Open granviz at 127.0.0.1 or localhost.")
            )
        if matches(request.args.get("token")):
            rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
            response = redirect(f"{request.path}?{rest}".rstrip("?"))
            response.set_cookie(COOKIE, token, httponly=True, samesite="Lax")
            return response
        return (
            None
            if matches(request.cookies.get(COOKIE))
            else _refusal("Open the link with the token that granviz printed when it started.")
        )

    server.before_request_funcs.setdefault(None, []).insert(0, check)

    @server.after_request
    def protect(response: Response) -> Response:
        response.headers.update(
            {"Content-Security-Policy": POLICY, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}
        )
        return response


def _refusal(message: str) -> Response:
    return Response(message, 403, mimetype="text/plain")
