"""Writing a file so that it is either whole or not there."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from granviz.errors import GranvizError


def sync(path: Path) -> None:
    """Returns when the file would survive a loss of power."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft to write, which takes the place of `path` only if the block succeeds."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.draft")
    try:
        yield draft
        sync(draft)
        draft.replace(path)
    except OSError as error:
        raise GranvizError(f"Cannot write {path.name}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)
