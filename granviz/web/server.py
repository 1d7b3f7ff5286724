"""Serving the app."""

import logging
import os
import threading
from importlib import import_module
from urllib.parse import urlencode

import waitress

from granviz.errors import GranvizError
from granviz.service.jobs import JOBS
from granviz.service.workspaces import clear_drafts
from granviz.sources.limits import MOST_BYTES
from granviz.web.app import create_app
from granviz.web.launching import open_browser
from granviz.web.tokens import access_token

THREADS = 16
RECEIVED_BYTES = 1 << 18  # at a time; the default of 8 kB makes an upload several times slower


def serve(host: str, port: int, workspace: str | None, *, browser: bool) -> None:
    os.umask(0o077)  # workspaces are private to their owner
    token = access_token()
    clear_drafts()
    app = create_app(token)
    try:
        server = waitress.create_server(
            app.server,
            host=host,
            port=port,
            threads=THREADS,
            max_request_body_size=MOST_BYTES + 1,
            recv_bytes=RECEIVED_BYTES,
        )
    except (OSError, ValueError, OverflowError) as error:
        raise GranvizError(f"Cannot listen on {host}, port {port}: {error}. Choose another with --port.") from error
    port = server.effective_listen[0][1] if hasattr(server, "effective_listen") else server.effective_port
    shown = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    query = urlencode({name: value for name, value in {"w": workspace, "token": token}.items() if value})
    url = f"http://{shown}:{port}/?{query}"
    print(f"granviz is at {url}", flush=True)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    threading.Thread(target=import_module, args=("prince",), daemon=True).start()  # spares the first map its wait
    if browser:
        threading.Thread(target=open_browser, args=(url,), daemon=True).start()
    try:
        server.run()
    finally:
        JOBS.stop_all()  # the interpreter waits for their threads
