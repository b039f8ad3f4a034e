"""The user's macros: reading their definitions, and a bounded expansion."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from symbolic.core.errors import InputError
from symbolic.language.latex.tokens import Token, pop_argument, spelling, tokenize
from symbolic.language.limits import MAX_LENGTH, MAX_MACRO_EXPANSIONS
from symbolic.language.source import Place

# Shorthands that so many preambles define alike that they are known until redefined.
_CUSTOMARY = r"""
\def\abs#1{\lvert#1\rvert} \def\norm#1{\lVert#1\rVert}
\def\floor#1{\lfloor#1\rfloor} \def\ceil#1{\lceil#1\rceil}
\def\eps{\epsilon} \def\dd{\mathrm{d}} \def\E{\mathbb{E}} \def\R{\mathbb{R}}
\def\argmin{\arg\min} \def\argmax{\arg\max} \DeclareMathOperator{\Cov}{cov}
\DeclareMathOperator{\tr}{tr} \DeclareMathOperator{\Tr}{tr} \DeclareMathOperator{\Var}{var}
\DeclareMathOperator{\erf}{erf} \DeclareMathOperator{\erfc}{erfc}
\DeclareMathOperator{\sign}{sign} \DeclareMathOperator{\sgn}{sign}
"""
_COMMAND_DEFINERS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
_DEFINERS = (
    *_COMMAND_DEFINERS,
    *(r"\def", r"\gdef", r"\DeclareMathOperator", r"\DeclarePairedDelimiter"),
)


@dataclass(frozen=True)
class _Macro:
    """`default` is the value of an optional first argument. A `paired` delimiter may be sized."""

    arity: int
    body: Sequence[Token]
    default: Sequence[Token] | None = None
    paired: bool = False


class Macros:
    """The macros in force while one text is read."""

    def __init__(self, preamble: str) -> None:
        self._defined: dict[str, _Macro] = {}
        self._expansions = 0
        self._read_preamble(_CUSTOMARY)
        self._customary, self._defined = self._defined, {}
        if len(preamble) > MAX_LENGTH:
            raise InputError(
                f"The macros have {len(preamble):,} characters; the limit is {MAX_LENGTH:,}.",
                "Keep those that the formulas use.",
            )
        try:
            self._read_preamble(preamble + "\n")
        except InputError as error:
            raise error.inside("macros") from None

    def _read_preamble(self, preamble: str) -> None:
        """Take the definitions. All else, such as \\usepackage, has no bearing on a formula."""
        stack = list(tokenize(preamble, 0, len(preamble)))[::-1]
        while stack:
            token = stack.pop()
            if token.text in _DEFINERS:
                self._define(token.text, _Arguments(stack, token, preamble.rstrip()))

    def expand(self, tokens: Iterable[Token], text: str) -> list[Token]:
        """The tokens with definitions taken out and macros replaced."""
        stack = list(tokens)[::-1]
        done: list[Token] = []
        while stack:
            token = stack.pop()
            if token.text in _DEFINERS:
                self._define(token.text, _Arguments(stack, token, text))
            elif macro := self._defined.get(token.text) or self._customary.get(token.text):
                self._expansions += 1
                room = MAX_LENGTH - len(done) - len(stack)
                if self._expansions > MAX_MACRO_EXPANSIONS:
                    raise _endless(Place(text, token.offset))
                stack.extend(reversed(_apply(macro, _Arguments(stack, token, text), room)))
            else:
                done.append(token)
        return done

    def _define(self, definer: str, following: "_Arguments") -> None:
        following.skip("*")
        name = spelling(following.required())
        if definer in _COMMAND_DEFINERS:
            count, default = spelling(following.optional() or []) or "0", following.optional()
            if (
                len(count) != 1
                or count not in "0123456789"
                or (default is not None and count == "0")
            ):
                raise following.place.error("A macro takes 0 to 9 arguments.", "Write, say, [2].")
            macro = _Macro(int(count), following.required(), default)
        elif definer == r"\DeclareMathOperator":
            macro = _Macro(0, [*_literal(r"\operatorname{"), *following.required(), *_literal("}")])
        elif definer == r"\DeclarePairedDelimiter":
            opening = [*_literal(r"\left"), *following.required(), *_literal(r"#1\right")]
            macro = _Macro(1, [*opening, *following.required()], paired=True)
        else:
            macro = _Macro(following.parameters(), following.required())
        if definer != r"\providecommand" or name not in self._defined:
            self._defined[name] = macro


@dataclass(frozen=True)
class _Arguments:
    """What follows a command, on a stack whose top is the next token."""

    stack: list[Token]
    command: Token
    text: str

    @property
    def place(self) -> Place:
        return Place(self.text, self.command.offset)

    def skip(self, text: str) -> bool:
        found = bool(self.stack) and self.stack[-1].text == text
        if found:
            self.stack.pop()
        return found

    def required(self, opening: str = "{", closing: str = "}") -> list[Token]:
        argument = pop_argument(self.stack, opening, closing)
        if argument is None:
            raise self.place.error(
                f"{self.command.text} lacks an argument.", "Give it, and close its braces."
            )
        return argument

    def optional(self) -> list[Token] | None:
        return self.required("[", "]") if self.stack and self.stack[-1].text == "[" else None

    def parameters(self) -> int:
        count = 0
        while self.skip("#") and self.skip(str(count + 1)):
            count += 1
        if self.stack and self.stack[-1].text != "{":
            raise self.place.error(
                r"Only #1#2... may stand before the body of a \def.", r"Use \newcommand."
            )
        return count


def _literal(latex: str) -> list[Token]:
    return list(tokenize(latex, 0, len(latex)))


def _endless(place: Place) -> InputError:
    return place.error(
        f"Macros may expand {MAX_MACRO_EXPANSIONS:,} times, to {MAX_LENGTH:,} tokens.",
        "Look for a macro that is defined by itself.",
    )


def _apply(macro: _Macro, following: _Arguments, room: int) -> list[Token]:
    """The body with its arguments put in. Its own tokens take the place of the call."""

    def moved(tokens: Iterable[Token]) -> list[Token]:
        return [Token(t.text, following.command.offset, t.gap, expanded=True) for t in tokens]

    arguments = []
    if macro.paired and not following.skip("*"):
        following.optional()
    if macro.default is not None:
        given = following.optional()
        arguments.append(moved(macro.default) if given is None else given)
    arguments += [following.required() for _ in range(macro.arity - len(arguments))]
    numbered = {str(number): argument for number, argument in enumerate(arguments, start=1)}
    result: list[Token] = []
    for token in moved(macro.body):
        if token.text in numbered and result and result[-1].text == "#":
            result[-1:] = numbered[token.text]
        else:
            result.append(token)
        if len(result) > room:
            raise _endless(following.place)
    return [replace(first, gap=following.command.gap) for first in result[:1]] + result[1:]
