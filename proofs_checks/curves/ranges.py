"""The text of a sweep, `name=first:last:count[:log]`, and of a list, `name=a,b,c`."""

import math
from dataclasses import dataclass

import numpy as np

from numeric.fast.searches import significant
from numeric.spectra.spectrum import Array
from symbolic.core.errors import InputError

MAX_POINTS = 1_000_000
_EXAMPLE = "Write name=first:last:count[:log], as in 'lam=1e-8:1e2:1000:log'."
# Rounding to this many digits makes 0.1 + 0.2 the 0.3 that was meant.
_GRID_DIGITS = 15


@dataclass(frozen=True, kw_only=True, eq=False)
class Range:
    name: str
    values: Array
    is_logarithmic: bool = False


def read_sweep(text: object) -> Range:
    """The values of a sweep, ends included.

    >>> read_sweep("lam=1e-2:1:3:log").values.tolist()
    [0.01, 0.1, 1.0]
    """
    name, equals, rest = (part.strip() for part in str(text).partition("="))
    fields = [field.strip() for field in rest.split(":")]
    if not (name and equals) or len(fields) < 3 or fields[3:] not in ([], ["log"]):
        raise InputError(f"'{text}' is not a sweep.", _EXAMPLE, "sweep")
    first, last, count = (_number(field, "sweep") for field in fields[:3])
    if not (count.is_integer() and 1 <= count <= MAX_POINTS):
        raise InputError(
            f"{fields[2]} is not a count of points.", f"Ask for 1 to {MAX_POINTS:,}.", "sweep"
        )
    if fields[3:] and min(first, last) <= 0:
        raise InputError(
            "A logarithmic sweep needs positive ends.", "Start above 0, or drop ':log'.", "sweep"
        )
    if fields[3:]:
        values = 10 ** np.linspace(math.log10(first), math.log10(last), int(count))
    else:
        steps, total = np.arange(count), max(count - 1, 1)
        values = (first * (total - steps) + last * steps) / total
    values = significant(values, _GRID_DIGITS)
    values[-1], values[0] = last, first
    return Range(name=name, values=values, is_logarithmic=bool(fields[3:]))


def read_list(text: object) -> Range:
    """The values of a second name, one for each curve of a family.

    >>> read_list("lam=0, 1/4, 5").values.tolist()
    [0.0, 0.25, 5.0]
    """
    name, equals, rest = (part.strip() for part in str(text).partition("="))
    if not (name and equals):
        raise InputError(f"'{text}' is not a list of values.", "Write 'lam=0.001,0.1,5'.", "each")
    values = dict.fromkeys(_number(field, "each") for field in rest.split(","))
    return Range(name=name, values=np.array(list(values)))


def _number(text: str, where: str) -> float:
    above, slash, below = text.partition("/")
    try:
        value = float(above) / float(below if slash else 1)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not math.isfinite(value):
        raise InputError(
            f"'{text.strip()}' is not a finite number.", "Write one such as 2, 1e-3 or 1/4.", where
        )
    return value
