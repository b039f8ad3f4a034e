"""What each way of defining a macro says, and what a macro gives for its arguments."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from symbolic.language.latex.arguments import Arguments, literal
from symbolic.language.latex.tokens import Token, spelling

# What xparse gives for an absent argument, and for a star.
NO_VALUE, STARRED = r"\NoValue", r"\BooleanTrue"

Parameter = Callable[[Arguments], Sequence[Token]]


def _moved(tokens: Iterable[Token], call: Token) -> list[Token]:
    return [Token(token.text, call.offset, token.gap, expanded=True) for token in tokens]


@dataclass(frozen=True)
class Macro:
    """Each parameter takes its own argument. A `paired` delimiter may be sized."""

    body: Sequence[Token]
    parameters: Sequence[Parameter] = ()
    paired: bool = False

    def applied(self, following: Arguments, room: int) -> list[Token] | None:
        """The body with its arguments put in, at the place of the call. None if it has no room."""
        if self.paired and not following.skip("*"):
            following.optional()
        numbered = {str(n): take(following) for n, take in enumerate(self.parameters, start=1)}
        result: list[Token] = []
        is_marked = False
        for token in _moved(self.body, following.command):
            if is_marked and token.text in numbered:
                result[-1:] = numbered[token.text]
            elif not (is_marked and token.text == "#"):  # ## is the # of an inner definition
                result.append(token)
            is_marked = token.text == "#" and not is_marked
            if len(result) > room:
                return None
        return [replace(first, gap=following.command.gap) for first in result[:1]] + result[1:]


def _optional(default: Sequence[Token]) -> Parameter:
    def take(following: Arguments) -> Sequence[Token]:
        given = following.optional()
        return _moved(default, following.command) if given is None else given

    return take


def _star(following: Arguments) -> Sequence[Token]:
    return [replace(following.command, text=STARRED if following.skip("*") else NO_VALUE)]


def _ended_by(ending: list[str]) -> Parameter:
    return (lambda following: following.until(ending)) if ending else Arguments.required


def counted_parameters(following: Arguments) -> list[Parameter]:
    """As in [2][default]."""
    count, default = spelling(following.optional() or []) or "0", following.optional()
    if not re.fullmatch("[0-9]" if default is None else "[1-9]", count):
        raise following.place.error("A macro takes 0 to 9 arguments.", "Write, say, [2].")
    first = [] if default is None else [_optional(default)]
    return [*first, *[Arguments.required] * (int(count) - len(first))]


def _command(following: Arguments) -> Macro:
    parameters = counted_parameters(following)
    return Macro(following.required(), parameters)


def _def(following: Arguments) -> Macro:
    pattern = following.until(["{"])
    body = following.until(["}"])
    opening, *endings = _between_parameters(pattern)
    parameters = [_ended_by(ending) for ending in endings]
    if not opening:
        return Macro(body, parameters)

    def first(arguments: Arguments) -> Sequence[Token]:
        arguments.until(opening)
        return parameters[0](arguments) if parameters else ()

    return Macro(body, [first, *parameters[1:]])


def _between_parameters(pattern: Sequence[Token]) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for token in pattern:
        if token.is_digit and parts[-1][-1:] == ["#"]:
            parts[-1].pop()
            parts.append([])
        else:
            parts[-1].append(token.text)
    return parts


def _document_command(following: Arguments) -> Macro:
    kinds, body = replace(following, stack=following.required()[::-1]), following.required()
    parameters: list[Parameter] = []
    while kinds.stack:
        match kinds.stack.pop().text:
            case "m":
                parameters.append(Arguments.required)
            case "s":
                parameters.append(_star)
            case "o":
                parameters.append(_optional(literal(NO_VALUE)))
            case "O":
                parameters.append(_optional(kinds.required()))
            case other if other not in "+!":
                raise following.place.error(
                    f"An argument of the kind '{other}' is not read.", "Use m, o, O or s."
                )
    return Macro(body, parameters)


def _operator(following: Arguments) -> Macro:
    return Macro([*literal(r"\operatorname{"), *following.required(), *literal("}")])


def _delimiter(following: Arguments) -> Macro:
    has_body = following.command.text.endswith("X")
    parameters = counted_parameters(following) if has_body else [Arguments.required]
    opening, closing = following.required(), following.required()
    inside = following.required() if has_body else literal("#1")
    body = [*literal(r"\left"), *opening, *inside, *literal(r"\right"), *closing]
    return Macro(body, parameters, paired=True)


# Each reads what follows the name of the new macro.
DEFINERS: dict[str, Callable[[Arguments], Macro]] = {
    **dict.fromkeys(
        (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"), _command
    ),
    **dict.fromkeys((r"\def", r"\gdef", r"\edef", r"\xdef"), _def),
    **{rf"\{how}DocumentCommand": _document_command for how in ("New", "Renew", "Declare")},
    **dict.fromkeys((r"\DeclarePairedDelimiter", r"\DeclarePairedDelimiterX"), _delimiter),
    r"\DeclareMathOperator": _operator,
}
