"""A workspace is a folder: the file as it was uploaded, the history, and the file's cells in a form that maps to
memory.
"""

import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa

from granviz.errors import AmbiguousFileError, GranvizError
from granviz.locations import home
from granviz.safe_files import replacing, sync
from granviz.service.history import History, Question, Source, State
from granviz.service.memory import STORE, record_digest
from granviz.sources.containers import packing_of
from granviz.sources.files import read_cells
from granviz.sources.read import infer_readings, text_frame, weight_column
from granviz.table.options import ReadOptions
from granviz.table.outcome import resolve_target
from granviz.table.reading import Kind
from granviz.table.table import Table

STALE_SECONDS = 3600
ID_SHAPE = re.compile(r"[0-9a-f]{32}")


@dataclass(frozen=True)
class Listing:
    id: str
    name: str
    n_rows: int | None  # None for one that does not open
    changed: datetime


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def history(self) -> History:
        return History(self.folder / "history.sqlite")

    @property
    def packing(self) -> str | None:
        return packing_of(self.folder / "upload")

    def source(self, options: ReadOptions, kinds: Mapping[str, Kind], weights: str | None) -> Source:
        """Reads the upload. The kinds and weights of columns that these options do not give are dropped."""
        source = Source(options, 0, {}, dict(kinds), weights)
        try:
            cells, options = read_cells(self.folder / "upload", options, self.folder)
            kinds = {name: kind for name, kind in kinds.items() if name in cells.column_names}
            weights = weight_column(cells, weights if weights in cells.column_names else None)
            source = Source(options, cells.num_rows, {}, kinds, weights)
            with _meanwhile(lambda: self._keep(cells, options)):
                readings = infer_readings(text_frame(cells), options, kinds, weighted=bool(weights))
            return replace(source, readings=readings)
        except AmbiguousFileError as error:
            return replace(source, question=Question(error.question, error.option, error.answers))

    def frame(self, options: ReadOptions) -> pd.DataFrame:
        """The cells as text. They stay on disk until they are used."""
        path = self._cells_path(options)

        def mapped() -> pd.DataFrame:
            with suppress(OSError, pa.ArrowException):
                return text_frame(pa.ipc.open_file(pa.memory_map(str(path))).read_all())
            cells, _ = read_cells(self.folder / "upload", options, self.folder)  # the copy is only a cache
            with suppress(GranvizError):
                self._keep(cells, options)
            return text_frame(cells)

        return STORE.get(self.id, path.name, mapped)

    def table(self, source: Source) -> Table:
        fingerprint = (self._cells_path(source.options).name, source.weights)

        def build() -> Table:
            return Table(
                self.frame(source.options),
                source.weights,
                source.readings,
                memo=lambda key, compute: STORE.get(self.id, (fingerprint, key), compute),
            )

        return STORE.get(self.id, ("table", source.digest), build)

    def delete(self) -> None:
        STORE.forget(self.id)
        shutil.rmtree(self.folder.rename(self.folder.with_suffix(".draft")))  # it is gone at once, or not at all

    def _cells_path(self, options: ReadOptions) -> Path:
        return self.folder / f"cells-{record_digest(options.of_cells())}.arrow"

    def _keep(self, cells: pa.Table, options: ReadOptions) -> None:
        with replacing(self._cells_path(options)) as draft, pa.ipc.new_file(str(draft), cells.schema) as writer:
            writer.write_table(cells)


def create(
    name: str,
    upload: IO[bytes],
    options: ReadOptions | None = None,
    *,
    kinds: Mapping[str, Kind] | None = None,
    weights: str | None = None,
    target: str | None = None,
    folder: Path | None = None,
) -> Workspace:
    """The workspace takes its name only when it is whole, so a failure leaves nothing that looks like one.

    One that is made in a `folder` of its own is not listed, and cannot be found by an id.
    """
    draft = Workspace(_root() / f"{secrets.token_hex(16)}.draft")
    folder = folder or draft.folder.with_suffix("")
    try:
        draft.folder.mkdir(0o700)
        with (copy := draft.folder / "upload").open("wb") as file:
            shutil.copyfileobj(upload, file, 1 << 20)
        with _meanwhile(lambda: sync(copy)):
            source = draft.source(options or ReadOptions(), kinds or {}, weights)
        chosen = None
        if source.question is None:
            table = Table(draft.frame(source.options), weights or source.weights, {**(kinds or {}), **source.readings})
            table.weights  # noqa: B018  (raises if they are not weights)
            chosen = None if target is None else resolve_target(table, target)
            del table
        draft.history.create(name, State(source, chosen))
        STORE.forget(draft.id)
        folder.parent.mkdir(0o700, exist_ok=True)
        draft.folder.rename(folder)
    except OSError as error:
        raise GranvizError(f"Cannot store the file: {error.strerror or error}. Free some disk space.") from error
    finally:
        shutil.rmtree(draft.folder, ignore_errors=True)
    return Workspace(folder)


def clear_drafts() -> None:
    """Removes what an upload or a deletion left when the server was killed.

    Another server may be at work on a new one.
    """
    for folder in _root().glob("*.draft"):
        with suppress(OSError):
            if time.time() - max(path.stat().st_mtime for path in [folder, *folder.iterdir()]) > STALE_SECONDS:
                shutil.rmtree(folder)


def find(workspace_id: str) -> Workspace:
    if not ID_SHAPE.fullmatch(workspace_id) or not (_root() / workspace_id).is_dir():
        raise GranvizError(
            "This workspace does not exist; it may have been deleted. Open another, or upload the file again."
        )
    return Workspace(_root() / workspace_id)


def listings() -> list[Listing]:
    """The most recently changed first."""
    found = []
    for path in _root().glob("*/history.sqlite"):
        if ID_SHAPE.fullmatch(path.parent.name):
            with suppress(OSError):
                listing = Listing(
                    path.parent.name, "(does not open)", None, datetime.fromtimestamp(path.stat().st_mtime)
                )
                with suppress(GranvizError):
                    head = History(path).head()
                    listing = replace(listing, name=head.name, n_rows=head.state.source.n_rows)
                found.append(listing)
    return sorted(found, key=lambda listing: listing.changed, reverse=True)


@contextmanager
def _meanwhile(write: Callable[[], None]) -> Iterator[None]:
    """Waits for the disk on another thread while the block computes. Both are done when it ends."""
    with ThreadPoolExecutor(1) as pool:
        written = pool.submit(write)
        yield
        written.result()


def _root() -> Path:
    root = home() / "workspaces"
    root.mkdir(0o700, parents=True, exist_ok=True)
    return root
