"""A condition on a column, as a chip."""

from collections.abc import Sequence

from markupsafe import Markup

from granviz.web.kit.markup import tag
from granviz.words import distinct, shorten

LONGEST_NAME = 24  # so that a column's name leaves room for its condition


def short_names(columns: Sequence[str]) -> dict[str, str]:
    return dict(zip(columns, distinct([shorten(column, LONGEST_NAME) for column in columns]), strict=True))


def condition_chip(column: str, granule: str, names: dict[str, str]) -> Markup:
    return tag("span", f"{names[column]}: {granule}", class_="chip condition", title=f"{column}: {granule}")
