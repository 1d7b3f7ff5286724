"""The numbers of the Areas view."""

from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array
from granviz.resolution.areas import ACROSS, SHIFTS, Ground, Units
from granviz.service.session import Session


@dataclass(frozen=True)
class Survey:
    session: Session
    x: str
    y: str
    measure: str
    second: str

    @property
    def names(self) -> tuple[str, ...]:
        return self.x, self.y, self.measure, self.second

    @property
    def key(self) -> str:
        return self.session.value_key(("ground",), self.names)

    @property
    def ground(self) -> Ground:
        def compute() -> Ground:
            table = self.session.measured(self.names)
            x, y, measure, second = map(table.column, self.names)
            return Ground.of(x, y, measure, second, table.weights)

        return self.session.kept(self.key, compute)

    def square_figures(self) -> Array:
        """Size × placing × (spread, correlation)."""
        ground = self.ground
        return self.session.cached(
            (self.key, "squares"),
            [],
            lambda: np.array([[ground.squares(across, shift).figures for shift in range(SHIFTS)] for across in ACROSS]),
        )

    def regions(self, name: str) -> tuple[Units, Array]:
        return self.session.cached(
            (self.key, "regions"), [name], lambda: self.ground.regions(self.session.granules(name))
        )
