"""The tables of the tour. Each is shown from a workspace that is not listed, and that nothing edits."""

import io
import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from granviz.arrays import SEED
from granviz.binning.problem import Request
from granviz.locations import ROOT, home
from granviz.progress import unwatched
from granviz.service import fit_edits, workspaces
from granviz.service.memory import STORE, digest
from granviz.service.session import Session
from granviz.service.workspaces import Workspace

_COPYING = threading.Lock()  # two clicks can arrive at once


@dataclass(frozen=True)
class DemoTable:
    """A sample, or the table that `make` gives. With a `request`, every column starts out fitted by it."""

    name: str
    target: str | None = None
    make: Callable[[], pd.DataFrame] | None = None
    request: Request | None = None

    def session(self) -> Session:
        return STORE.remember("tour", (home(), self), self._unlisted)

    def copy(self) -> Session:
        """In a workspace that the user may edit. Until they do, it is the same one each time."""
        with _COPYING:
            n_edits = 0 if self.request is None else 1
            return self._fitted(workspaces.untouched(f"tour {self.name}", self._content(), self.target, n_edits))

    def _content(self) -> bytes:
        return self.make().to_csv(index=False).encode() if self.make else (ROOT / "data" / self.name).read_bytes()

    def _unlisted(self) -> Session:
        content = self._content()
        if not (folder := home() / "tour" / digest(content.decode())).exists():
            workspaces.create(f"tour {self.name}", io.BytesIO(content), target=self.target, folder=folder)
        return self._fitted(Workspace(folder))

    def _fitted(self, workspace: Workspace) -> Session:
        if self.request:
            fit_edits.fit_all(Session.at(workspace), self.request, unwatched)
        return Session.at(workspace)


def two_blocks() -> pd.DataFrame:
    """X and Y have four values each, and the rows fill two 2×2 blocks on the diagonal."""
    return pd.DataFrame([(x, y) for block in ((1, 2), (3, 4)) for x in block for y in block] * 5, columns=["X", "Y"])


def noise(n_rows: int, n_columns: int) -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    columns = {f"noise {number}": rng.normal(size=n_rows).round(3) for number in range(1, n_columns + 1)}
    return pd.DataFrame({**columns, "coin": rng.choice(["heads", "tails"], n_rows)})


def checkerboard() -> pd.DataFrame:
    """Four squares a side, with a tenth of the labels wrong."""
    rng = np.random.default_rng(SEED)
    x, y = rng.integers(1000, size=(2, 3000)) / 10
    is_odd = (x // 25 + y // 25) % 2 != (rng.random(len(x)) < 0.1)
    return pd.DataFrame({"x": x, "y": y, "label": np.where(is_odd, "A", "B")})
