"""What the user says of a model."""

from dataclasses import dataclass
from typing import Literal, get_args

from granviz.errors import unknown
from granviz.recipe.points import OddsScale

Form = Literal["smooth", "classic"]


@dataclass(frozen=True)
class Choices:
    """`columns` are by default all inputs in use. `pairs` are named, or True for those that the model finds.

    With `own_grains`, the model chooses the granules of each column that has no entry, instead of taking its starting
    ones. With `select`, only the columns that stepwise selection keeps take part.
    """

    form: Form = "smooth"
    columns: tuple[str, ...] | None = None
    pairs: bool | tuple[tuple[str, str], ...] = False
    own_grains: bool = False
    select: bool = False
    scale: OddsScale = OddsScale()  # noqa: RUF009

    def __post_init__(self) -> None:
        if self.form not in get_args(Form):
            raise unknown("form", self.form, get_args(Form))
