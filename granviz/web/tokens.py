"""The secret that signs a browser in."""

import os
import secrets
import sys
from pathlib import Path

from granviz.errors import GranvizError
from granviz.locations import home


def access_token() -> str:
    """GRANVIZ_TOKEN, or else the one kept beside the workspaces, so that a restart signs nobody out."""
    if fixed := os.environ.get("GRANVIZ_TOKEN"):
        return fixed
    path = home() / "token"
    try:
        return _kept_token(path)
    except OSError as error:
        raise GranvizError(
            f"Cannot keep the token in {path}: {error.strerror}. Set GRANVIZ_HOME to a folder of your own."
        ) from error


def new_token() -> str:
    return secrets.token_hex(24)


def _kept_token(path: Path) -> str:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if path.exists() and not _is_private(path):  # another account may know it
        path.unlink(missing_ok=True)
    path.touch(0o600)
    if not path.read_bytes().strip():
        # Servers that start together may each append one. All of them then take the first.
        with path.open("a", encoding="ascii") as file:
            file.write(f"{new_token()}\n")
    return path.read_bytes().split()[0].decode(errors="replace")


def _is_private(path: Path) -> bool:
    if sys.platform == "win32":  # a file there has the permissions of its folder, which is in the user's profile
        return True
    status = path.stat()
    return status.st_uid == os.getuid() and not status.st_mode & 0o077
