"""Columns, and conditions on them, as chips."""

from collections.abc import Collection, Iterable, Sequence

from markupsafe import Markup

from granviz.web.kit.markup import tag
from granviz.words import distinct, shorten

LONGEST_NAME = 24  # so that a column's name leaves room for its condition
MOST_CHIPS = 30


def short_names(columns: Sequence[str]) -> dict[str, str]:
    return dict(zip(columns, distinct([shorten(column, LONGEST_NAME) for column in columns]), strict=True))


def condition_chips(conditions: Iterable[tuple[str, str]], names: dict[str, str]) -> list[Markup]:
    return [
        tag("span", f"{names[column]}: {granule}", class_="chip condition", title=f"{column}: {granule}")
        for column, granule in conditions
    ]


def column_chips(names: Sequence[str], core: Collection[str] = ()) -> list[Markup]:
    chips = [tag("span", name, class_="chip core" if name in core else "chip") for name in names[:MOST_CHIPS]]
    if rest := names[MOST_CHIPS:]:
        chips.append(tag("span", f"and {len(rest):,} more", title=", ".join(rest)))
    return chips
