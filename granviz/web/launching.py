"""Opening the user's browser at a link that other accounts must not see."""

import atexit
import html
import sys
import tempfile
import time
import webbrowser
from pathlib import Path

STARTING_SECONDS = 60  # the longest that a browser is given to read its first page


def open_browser(link: str) -> None:
    if sys.platform in ("win32", "darwin"):  # there, the link is on no command line that others can list
        webbrowser.open(link)
        return
    try:
        page = _forwarding_page(link)
    except OSError as error:
        print(f"Open that link yourself. No browser was started: {error}.", file=sys.stderr)
        return
    atexit.register(page.unlink, missing_ok=True)
    if webbrowser.open(page.as_uri()):
        time.sleep(STARTING_SECONDS)
    page.unlink(missing_ok=True)


def _forwarding_page(link: str) -> Path:
    """A private file. It is in plain sight because a snap, such as Ubuntu's Firefox, sees no hidden folder or /tmp."""
    with tempfile.NamedTemporaryFile(prefix="granviz-sign-in-", suffix=".html", dir=Path.home(), delete=False) as file:
        file.write(f'<!doctype html><meta http-equiv="refresh" content="0; url={html.escape(link)}">'.encode())
    return Path(file.name)
