"""Signs that a CSV loader, in guessing a type, has changed a column's values. The query then stops."""

from collections.abc import Sequence

from granviz.recipe.sql.steps import FIRST_STAGE, Steps, case
from granviz.table.reading import Reading
from granviz.words import to_moment

LAST_YEAR_OF_DUCKDB = 2068  # that it takes two digits for


def checked_number(steps: Steps, typed: str, reading: Reading) -> str:
    if not (steps.dialect.guesses_types and reading.decimal == "," and reading.whole):
        return typed
    cause = "the loader took a thousands point for a decimal one"
    return case([(f"{typed} <> floor({typed})", _failure(steps, cause))], typed)


def checked_date(steps: Steps, typed: str, reading: Reading, known: Sequence[float]) -> str:
    """DuckDB tries year, day and then month first, and keeps the first order that fits all the cells it looks at."""
    if steps.dialect.name != "duckdb" or reading.date_order not in ("dmy", "mdy"):
        return typed
    day, month, year = (f"{part}(TRY_CAST({steps.cell} AS TIMESTAMP))" for part in ("day", "month", "year"))
    signs = {}
    if reading.date_order == "mdy":
        signs["the day and the month"] = f"max({day}) <= 12 AND bool_or({day} <> {month})"
    if known and (first := to_moment(min(known)).year) > 2000:
        # The dates start earlier than the recipe's, and would not if they were changed back.
        signs["the day and the year"] = (
            f"min({year}) BETWEEN 2001 AND {first - 1} AND max({year}) <= 2031 AND min({day}) >= {first - 2000}"
        )
    causes = {
        f"(SELECT {sign} FROM {FIRST_STAGE})": f"the loader may have exchanged {what}" for what, sign in signs.items()
    }
    if reading.last_year < LAST_YEAR_OF_DUCKDB:
        causes[f"{year} BETWEEN {reading.last_year + 1} AND {LAST_YEAR_OF_DUCKDB}"] = "the loader chose its century"
    is_typed = f"{steps.dialect.holds(steps.cell, 'clock')} AND {steps.cell} IS NOT NULL"
    return case([(f"{is_typed} AND {sign}", _failure(steps, cause)) for sign, cause in causes.items()], typed)


def _failure(steps: Steps, cause: str) -> str:
    return steps.failure(steps.dialect.text(steps.cell), f"but {cause}. Load the column as text.")
