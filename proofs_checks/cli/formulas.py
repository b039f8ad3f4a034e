"""A formula may begin with a minus sign, which must not be taken for an option."""

import re
from collections.abc import Mapping, Sequence

_SHORT_OPTION = re.compile(r"-[A-Za-z]+\d*")
_CONTINUATION = re.compile(r"\s*[=<>!~≤≥≠$\\]")


def with_formulas_last(
    arguments: Sequence[str], values_taken: Mapping[str, int], *, claims: bool
) -> list[str]:
    """The options with their values, then `--`, then the formulas, each exactly as typed.

    Among `claims`, a word such as -v is an option, unless it is a side that a step continues.
    """
    options: list[str] = []
    formulas: list[str] = []
    rest = list(arguments)
    while rest:
        word = rest.pop(0)
        if word == "--":
            formulas += rest
            break
        continued = bool(rest and _CONTINUATION.match(rest[0]))
        mistaken = claims and _SHORT_OPTION.fullmatch(word) and not continued
        if not (word.startswith("--") or word == "-h" or mistaken):
            formulas.append(word)
            continue
        name, equals, _ = word.partition("=")
        count = max(0, values_taken.get(name, 0) - len(equals))
        if count > len(rest):
            return [*options, word, *rest]  # the parser says that a value is missing
        options += [word, *rest[:count]]
        del rest[:count]
    return [*options, "--", *formulas]
