"""One file out of a gzip, bz2, xz or zip archive."""

import bz2
import gzip
import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from granviz.errors import AmbiguousFileError, GranvizError, unknown
from granviz.sources.limits import check_unpacked

STREAMS: dict[str, Callable[[Path], Any]] = {"gzip": gzip.open, "bz2": bz2.open, "xz": lzma.open}
ARCHIVES = (*STREAMS, "zip")
MOST_OFFERED = 20
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError, UnicodeError)


@contextmanager
def unpacked(path: Path, packing: str, sheet: str | None, scratch: Path | None) -> Iterator[tuple[Path, str | None]]:
    """The file inside; and its name, where `sheet` chose it from among several."""
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        inner, chosen = Path(folder) / path.name, None
        with inner.open("wb") as file:
            try:
                if packing == "zip":
                    with zipfile.ZipFile(path) as archive:
                        member = _member(archive, sheet)
                        chosen = sheet if member == sheet else None
                        _copy(archive.open(member), file)
                else:
                    _copy(STREAMS[packing](path), file)
            except DAMAGE as error:
                raise GranvizError(f"The file does not unpack as {packing}: {error}. Pack it again.") from error
        yield inner, chosen


def _member(archive: zipfile.ZipFile, chosen: str | None) -> str:
    """Folders, and the hidden files that macOS adds, do not count."""
    names = [name for name in archive.namelist() if name and not name.endswith("/")]
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    if not names:
        raise GranvizError("The archive holds no file. Choose one that holds a table.")
    if len(names) == 1:
        return names[0]
    if chosen is None:
        answers = {name: f"read {name}" for name in names[:MOST_OFFERED]}
        raise AmbiguousFileError("The archive holds several files.", "sheet", answers)
    if chosen not in names:
        raise unknown("file in the archive named", chosen, names)
    return chosen


def _copy(packed: IO[bytes], file: IO[bytes]) -> None:
    with packed:
        while block := packed.read(1 << 22):
            check_unpacked(file.tell() + len(block))
            file.write(block)
