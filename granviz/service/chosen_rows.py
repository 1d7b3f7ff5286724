"""The rows of a workspace that take part, and those that are held out."""

from collections.abc import Callable

from granviz.errors import GranvizError
from granviz.lazy import cached_property
from granviz.service.history import State
from granviz.table.choosing import Filter, filtered, hold_out
from granviz.table.table import Table


class ChosenRows:
    """`whole` has every row of the file. `second_table` gives the workspace that an id names, read as `whole` is."""

    def __init__(self, whole: Table, state: State, second_table: Callable[[str], Table]) -> None:
        self.whole, self._state, self._second_table = whole, state, second_table

    @cached_property
    def dormant(self) -> dict[Filter, str]:
        """The filters that do not fit the columns as those are now read, and why. They wait until they do."""
        reasons = {}
        for own in self._state.filters:
            try:
                for condition in own.parsed(self.whole):
                    condition.codes(self.whole.column(condition.column))
            except GranvizError as error:
                reasons[own] = str(error)
        return reasons

    @property
    def filters(self) -> list[Filter]:
        return [own for own in self._state.filters if own not in self.dormant]

    @cached_property
    def fitted(self) -> Table:
        """What every count, fit and score is of."""
        return filtered(self.sides[0], self.filters, strict=False)

    @cached_property
    def held_out(self) -> Table | None:
        """Those that pass the filter, which may be none. Raises if they are in a table that cannot be used."""
        chosen, aside = self._state.held_out, self.sides[1]
        if chosen is not None and chosen.second is not None:
            aside = self._second_table(chosen.second)
        return None if aside is None else filtered(aside, self.filters, strict=False)

    @cached_property
    def sides(self) -> tuple[Table, Table | None]:
        """Before the filter: the rows to fit on, and those of this file that are held out."""
        chosen = self._state.held_out
        if chosen is None or chosen.second is not None:
            return self.whole, None
        return hold_out(self.whole, chosen.share, where=chosen.where)
