"""The errors and the warning that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class GranvizError(ValueError):
    """A request or a file that granviz cannot use. The message says what to do about it."""


class AmbiguousFileError(GranvizError):
    """The file reads in more than one way. `answers` gives each value of `option`, and what it would do."""

    def __init__(self, question: str, option: str, answers: dict[str, str]) -> None:
        choices = " or ".join(
            f"{option}={value if value.isdigit() else repr(value)} ({meaning})" for value, meaning in answers.items()
        )
        super().__init__(f"{question} Give {choices}.")
        self.question, self.option, self.answers = question, option, answers


class DoubtWarning(UserWarning):
    """A column was read as it stands, but perhaps not as its author meant."""


def unknown(what: str, given: object, known: Iterable[str]) -> GranvizError:
    """An error for a name that is not among the `known` ones, with the likeliest or the first few of those."""
    names = list(known)
    if close := get_close_matches(str(given), names, n=1):
        return GranvizError(f"There is no {what} “{given}”. Did you mean “{close[0]}”?")
    listed = ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
    return GranvizError(f"There is no {what} “{given}”." + (f" Choose from: {listed}." if names else ""))
