"""Writing a file so that it is either whole or not there."""

import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from granviz.errors import GranvizError


def sync(path: Path) -> None:
    """Returns when the file would survive a loss of power."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields an empty draft to write, which takes the place of `path` only if the block succeeds.

    The file keeps its permissions, and a symbolic link is followed. A pipe or a device is itself yielded.
    """
    try:
        if _is_replaceable(path):
            with _drafting(path.resolve()) as draft:
                yield draft
        else:
            yield path
    except BrokenPipeError:  # the reader has had enough, which is no failure
        raise
    except OSError as error:
        raise GranvizError(f"Cannot write {path.name or path}: {error.strerror or error}.") from error


def _is_replaceable(path: Path) -> bool:
    try:
        is_regular = stat.S_ISREG(path.stat().st_mode)
    except FileNotFoundError:
        return True
    # /dev/stdout may lead to a regular file, but one that the shell holds open.
    return is_regular and path.parent.resolve() not in (Path("/dev"), Path("/dev/fd").resolve())


@contextmanager
def _drafting(target: Path) -> Iterator[Path]:
    draft = target.with_name(f".granviz-{secrets.token_hex(8)}.draft")
    try:
        draft.touch(0o600 if target.exists() else 0o666, exist_ok=False)
    except PermissionError as error:
        raise GranvizError(f"Cannot write {target.name}: you may not add files to {target.parent}.") from error
    try:
        yield draft
        sync(draft)
        if target.exists():
            _copy_permissions(target, draft)
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_permissions(target: Path, draft: Path) -> None:
    if sys.platform == "win32":  # there, a file has the permissions of its folder
        return
    old = target.stat()
    for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
        with suppress(OSError):  # only a member may choose the group, and only root the owner
            os.chown(draft, owner, group)
    if draft.stat().st_gid == old.st_gid:
        shutil.copystat(target, draft)  # unlike copymode, it brings the access control list
        os.utime(draft)
    else:
        draft.chmod(stat.S_IMODE(old.st_mode) & ~stat.S_IRWXG)  # what one group might do, another may not
