"""Digits that name things, as postal codes and customer numbers do, rather than measure them."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from granviz.arrays import Array
from granviz.table.numbers import all_whole
from granviz.table.reading import Reading

CODE_NAME = re.compile(
    r"(?i:(^|[\W_])(zip|zip ?code|post(al)?[\W_]?code|postal|plz|postleitzahl|cep|fips|naics|nace|icd)($|[\W_\d]))"
    r"|(?i:(^|(?<!of)[\W_])code)$|[a-z](?<!Of)Code$"
)
IDENTIFIER_NAME = re.compile(r"(?i:(^|[\W_])(id|key)|^(row[\W_]?)?index|unnamed: 0)$|[a-z](Id|ID)$")
FEWEST_IDENTIFIERS = 10
FEW_SPELLINGS = 20
HEAD = 1000


def is_named_as_code(name: object) -> bool:
    return bool(CODE_NAME.search(str(name)))


def look_like_codes(texts: pa.Array, numbers: Array) -> bool:
    """Whether reading the rows' texts as numbers would lose something: a leading zero, a digit, or a difference."""
    if all_whole(numbers):
        return _any(texts, r"^\s*(?:0\d+|\d{16,})\s*$")
    head = Counter(zip(texts[:HEAD].to_pylist(), numbers[:HEAD].tolist(), strict=True))
    spellings = {text for text, number in head if np.isfinite(number)}
    if len(spellings) > FEW_SPELLINGS and len(set(map(len, spellings))) == 1:
        return False  # measurements, padded to one width
    return _any(texts[: 20 * HEAD], r"^\s*0\d+\.\d") or (len(spellings) <= FEW_SPELLINGS and _collide(head))


def _collide(head: Counter[tuple[str, float]]) -> bool:
    """Whether 1.1 and 1.10 both occur, and too steadily for a slip of typing."""
    least = 1 if head.total() < FEWEST_IDENTIFIERS else 2
    steady = [
        number
        for (text, number), rows in head.items()
        if rows >= least and re.fullmatch(r"\d+\.\d*[1-9]0*", text or "")
    ]
    return len(set(steady)) < len(steady)


def _any(texts: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())


def is_identifier(cells: pd.Series, reading: Reading) -> bool:
    """Text that hardly ever repeats, or whole numbers that never do under a name such as "customer_id"."""
    is_number = reading.kind == "number" and reading.whole and not reading.times
    if reading.has_order and not (is_number and IDENTIFIER_NAME.search(str(cells.name))):
        return False
    head = cells.iloc[:HEAD].dropna()
    if 2 * head.nunique() < len(head):
        return False
    present = cells.count()
    return present >= FEWEST_IDENTIFIERS and cells.nunique() >= present * (1 if is_number else 0.95)
