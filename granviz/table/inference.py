"""Working out a column's reading from all of its cells."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from granviz.arrays import Array
from granviz.errors import GranvizError, unknown
from granviz.table.cells import (
    DATE_TYPES,
    NUMBER_TYPES,
    as_arrow,
    held_type,
    numbers_of,
    parse_spellings,
    spellings_of,
)
from granviz.table.dates import DAY
from granviz.table.numbers import CURRENCY, all_whole, look_like_codes, plain_numbers, without_blanks
from granviz.table.reading import KINDS, Kind, Reading
from granviz.words import level_text

IDENTIFIER_NAME = re.compile(r"(?i:(^|[\W_])(id|key|index)|unnamed: 0)$|[a-z](Id|ID)$")
FEWEST_IDENTIFIERS = 10
FEW_SPELLINGS = 10
STRAY_SHARE, MOST_STRAY_WORDS = 0.1, 1000
FORMATS = (
    Reading("number", decimal="."),
    Reading("number", decimal=","),
    Reading("date", date_order="ymd"),
    Reading("date", date_order="dmy"),
    Reading("date", date_order="mdy"),
)
SERIALS = Reading("date", date_order="serial")  # never inferred, since such a column also reads as numbers


@dataclass(frozen=True)
class Guess:
    """The readings that fit a text column. With two, `witness` is a cell that they read differently."""

    readings: tuple[Reading, ...]
    witness: str = ""
    telling: bool = False  # the cells rule out the other decimal mark, or the other order of day and month


def infer_typed(cells: pd.Series, kind: Kind | None = None, *, weighted: bool = False) -> Reading:
    """The reading of a DataFrame's column: by its dtype, unless `kind` says otherwise."""
    if kind is not None and kind not in KINDS:
        raise unknown("kind of column", kind, KINDS)
    held = held_type(cells)
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.cat.ordered and kind in (None, "ordered"):
        return Reading("ordered", order=tuple(map(level_text, cells.cat.categories)))
    if kind is None:
        kind = "date" if held in DATE_TYPES else "number" if held in NUMBER_TYPES else "category"
        kind = "number" if cells.dtype.kind == "m" else "date" if isinstance(cells.dtype, pd.PeriodDtype) else kind
        too_long = held == "integer" and bool((cells > 2**53).any())
        kind = "category" if too_long else kind
        if not weighted and is_identifier(cells, kind):
            return Reading("identifier")
    return with_precision(cells, Reading(kind))


def with_precision(cells: pd.Series, reading: Reading) -> Reading:
    """The reading with `whole` filled in. Raises if a cell does not fit it."""
    if not reading.is_numeric:
        return reading
    if reading.kind == "number" and pd.api.types.is_integer_dtype(cells):
        return replace(reading, whole=True)
    return replace(reading, whole=all_whole(numbers_of(cells, reading), DAY if reading.kind == "date" else 1))


def is_identifier(cells: pd.Series, kind: Kind) -> bool:
    """Text that hardly ever repeats, or numbers that never do under a name such as "customer_id"."""
    if kind == "date" or (kind == "number" and not IDENTIFIER_NAME.search(str(cells.name))):
        return False
    head = cells.iloc[:1000].dropna()
    if 2 * head.nunique() < len(head):
        return False
    present = cells.count()
    return present >= FEWEST_IDENTIFIERS and cells.nunique() >= present * (1 if kind == "number" else 0.95)


def guess_text(cells: pd.Series, kind: Kind | None = None, *, strays: bool = False) -> Guess:
    """The formats under which every cell of a text column parses, or else that it has levels.

    With `strays`, a few cells that do not parse are listed in the reading as spellings of missing.
    """
    if kind is not None and not Reading(kind).is_numeric:
        return Guess((infer_typed(cells, kind),))
    text = as_arrow(cells)
    if kind != "date" and (numbers := plain_numbers(text)) is not None:
        if np.isnan(numbers).all() or (kind is None and look_like_codes(text, numbers)):
            return Guess((Reading(kind or "category"),))
        if all_whole(numbers[:1000]) and not pc.any(pc.match_substring(text, ".")).as_py():
            return Guess((Reading("number", whole=all_whole(numbers)),))
        if parse_spellings(text[:1000].combine_chunks(), FORMATS[1])[1].any():
            return Guess((Reading("number", whole=all_whole(numbers)),), telling=True)
    formats = [form for form in FORMATS if kind in (None, form.kind)]
    spellings, codes = spellings_of(cells)
    if kind != "date" and (unit := _shared_unit(spellings, FEW_SPELLINGS if kind is None else 0)):
        formats = [replace(form, unit=unit) for form in formats if form.kind == "number"]
    guess = _fitting(spellings, formats, keep_codes=kind is None)
    if guess is None and kind == "date" and (serials := _fitting(spellings, [SERIALS], keep_codes=False)):
        return Guess(serials.readings)
    if guess is None and strays and (words := _stray_words(spellings, codes, formats)):
        guess = _fitting(spellings, [replace(form, missing=words) for form in formats], keep_codes=kind is None)
    if guess is None and kind is not None:
        with_precision(cells, min(formats, key=lambda form: parse_spellings(spellings[:1000], form)[1].sum()))
        raise GranvizError(f"Column “{cells.name}” cannot be read as {kind}s. Read it as a category.")
    return guess or Guess((Reading("category"),))


def _fitting(spellings: pa.Array, formats: list[Reading], *, keep_codes: bool) -> Guess | None:
    fits = []
    for form in formats:
        if parse_spellings(spellings[:20], form)[1].any():
            continue
        numbers, unread = parse_spellings(spellings, form)
        if not unread.any() and not np.isnan(numbers).all():
            fits.append((replace(form, whole=all_whole(numbers, DAY if form.kind == "date" else 1)), numbers))
            if form.kind == "date" and form.date_order == "ymd":
                break
    if not fits:
        return None
    (first, numbers), (last, other_numbers) = fits[0], fits[-1]
    if first.kind == "number" and keep_codes and (look_like_codes(spellings, numbers) or _mixes_currencies(spellings)):
        return None
    differs = np.flatnonzero((numbers != other_numbers) & ~np.isnan(numbers))
    if differs.size:
        return Guess((first, last), spellings[differs[0]].as_py())
    return Guess((first,), telling=len(fits) == 1 and not (first.kind == "date" and first.date_order == "ymd"))


def _shared_unit(spellings: pa.Array, fewest: int) -> str:
    """The "mm" of a column whose many values all read like "39.1 mm"."""
    first = re.fullmatch(r"[-+\d.,]*\d ([^\d\s]{1,8})", spellings[0].as_py()) if len(spellings) > fewest else None
    shared = first and pc.all(pc.ends_with(without_blanks(spellings), f" {first[1]}")).as_py()
    return first[1] if first and shared and not re.fullmatch(r"[€£$%]", first[1]) else ""


def _stray_words(spellings: pa.Array, codes: Array, formats: list[Reading]) -> tuple[str, ...]:
    """What keeps a column from parsing, when nearly all of it does."""
    form = min(formats, key=lambda form: parse_spellings(spellings[:40], form)[1].sum())
    if len(spellings) < FEW_SPELLINGS / 2 or parse_spellings(spellings[:40], form)[1].mean() > 0.4:
        return ()
    unread, rows = parse_spellings(spellings, form)[1], np.bincount(codes + 1, minlength=len(spellings) + 1)[1:]
    few = rows @ unread <= max(STRAY_SHARE * rows.sum(), 1) and unread.sum() <= MOST_STRAY_WORDS
    return tuple(sorted(set(spellings.filter(unread).to_pylist()))) if few else ()


def _mixes_currencies(spellings: pa.Array) -> bool:
    signs = pc.extract_regex(spellings, f"(?P<sign>{CURRENCY})").drop_null()
    return len(pc.unique(signs.field("sign"))) > 1
