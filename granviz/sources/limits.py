"""How large a file may be. Each limit is checked before the work that it bounds."""

from granviz.errors import GranvizError

MOST_UNPACKED_BYTES = 4 * 1024**3
MOST_BYTES = 2 * 1024**3
MOST_ROWS, MOST_COLUMNS = 20_000_000, 2000
MOST_CELL_BYTES = 100_000


def check_shape(n_rows: int, n_columns: int) -> None:
    if n_columns > MOST_COLUMNS:
        raise GranvizError(f"The file has {n_columns:,} columns, and the limit is {MOST_COLUMNS:,}. Export fewer.")
    if n_rows > MOST_ROWS:
        raise GranvizError(
            f"The file has more rows than the limit of {MOST_ROWS:,}. Export fewer, or count them by bin."
        )


def check_unpacked(size: int, limit: int | None = None) -> None:
    if size > (limit := limit or MOST_UNPACKED_BYTES):
        raise GranvizError(
            f"Unpacked, the file is over the limit of {limit / 1024**3:g} GB. Export fewer rows or columns."
        )
