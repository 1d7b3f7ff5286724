"""The `granviz` command."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from granviz.errors import GranvizError

DEFAULT_PORT = 8050


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        _serve(options)
    except GranvizError as error:
        print(f"granviz: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("granviz", description="Start the dashboard for exploring granularity.")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table to open in a new workspace")
    parser.add_argument("--port", type=int, help=f"default: {DEFAULT_PORT}; 0 takes any free port")
    parser.add_argument("--host", default="127.0.0.1", help="any but a loopback address needs the printed token")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    reading = parser.add_argument_group("reading FILE (inferred unless given)")
    reading.add_argument("--target", help="the column to explain")
    reading.add_argument("--weights", help="a column whose value counts as that many rows")
    reading.add_argument(
        "--kind",
        action="append",
        default=[],
        metavar="COLUMN=KIND",
        help="number, date, ordered, category or identifier",
    )
    reading.add_argument("--encoding", help="such as utf-8 or cp1252")
    reading.add_argument(
        "--separator", type=lambda text: "\t" if text in ("tab", "\\t") else text, help="a character, or tab"
    )
    reading.add_argument("--header", type=int, metavar="ROW", help="the row that names the columns; 0 if none does")
    reading.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    reading.add_argument("--date-order", choices=["dmy", "mdy"])
    reading.add_argument("--ragged", choices=["pad", "drop"], help="rows with too few or too many cells")
    reading.add_argument("--odd-rows", choices=["drop", "keep"], help="totals, units, notes and repeated headers")
    reading.add_argument("--strays", choices=["missing", "keep"], help="words among numbers or dates")
    return parser


def _serve(options: argparse.Namespace) -> None:
    from granviz.web.server import serve

    workspace = None if options.file is None else _open(options)
    serve(
        options.host, DEFAULT_PORT if options.port is None else options.port, workspace, browser=not options.no_browser
    )


def _open(options: argparse.Namespace) -> str:
    from granviz.service import workspaces
    from granviz.table.options import ReadOptions

    reading = ReadOptions(**{field.name: getattr(options, field.name) for field in fields(ReadOptions)})
    kinds = {name: kind for name, _, kind in (pair.rpartition("=") for pair in options.kind)}
    try:
        with options.file.open("rb") as file:
            return workspaces.create(
                options.file.name, file, reading, kinds=kinds, weights=options.weights, target=options.target
            ).id
    except OSError as error:
        raise GranvizError(f"Cannot read {options.file}: {error.strerror}.") from error
