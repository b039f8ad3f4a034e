"""One exception for bad input, and one for a method that gives up.

A false claim is a verdict, never an exception.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

# With this in the environment, as in the tests, a fault of phicurve's own is raised.
RAISE_FAULTS = "PHICURVE_TRACEBACK"


class InputError(ValueError):
    """Input that cannot be used: what rule it breaks, where, and how to fix it."""

    def __init__(self, rule: str, fix: str = "", where: str = "") -> None:
        super().__init__(rule, fix, where)
        self.rule, self.fix, self.where = rule, fix, where

    def __str__(self) -> str:
        message = f"{self.where}: {self.rule}" if self.where else self.rule
        return f"{message} {self.fix}" if self.fix else message

    def inside(self, place: str) -> "InputError":
        """The same error, located within a larger place such as a key or a file."""
        return InputError(self.rule, self.fix, f"{place}, {self.where}" if self.where else place)


class OutOfReach(Exception):
    """A method does not reach this problem. The message, if there is one, says which part."""


def contradiction() -> InputError:
    return InputError(
        "The assumptions contradict each other or the lets: no point meets them all.",
        "Correct or remove one of them.",
    )


def fault_text(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "Memory ran out. Try a smaller claim."
    return f"A method failed ({type(error).__name__}: {error}). This is a fault; please report it."


@contextmanager
def located(place: str) -> Iterator[None]:
    """Locate within `place` any `InputError` that the block raises."""
    try:
        yield
    except InputError as error:
        raise error.inside(place) from None


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The valid word that a mistyped one most likely stands for, if any is close."""
    by_folded_case = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower(), by_folded_case, n=1)
    return by_folded_case[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A fix for a mistyped word: the nearest valid one, or all of them.

    >>> suggest("asume", ["assume", "let"])
    "Did you mean 'assume'?"
    """
    valid = list(choices)
    if meant := nearest(word, valid):
        return f"Did you mean '{meant}'?"
    return f"Choose from: {', '.join(valid)}."
