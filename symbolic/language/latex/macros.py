"""The user's macros: those in force, and a bounded expansion."""

from collections.abc import Container, Iterable
from dataclasses import replace

from symbolic.core.errors import InputError
from symbolic.language.latex.arguments import Arguments
from symbolic.language.latex.definitions import DEFINERS, Macro
from symbolic.language.latex.tokens import Token, spelling, tokenize
from symbolic.language.limits import MAX_LENGTH, MAX_MACRO_EXPANSIONS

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
# After \let\old\sqrt, \old is TeX's own \sqrt, however that is redefined. This marks it so.
_ORIGINAL = "\0"


class Endless(InputError):
    """Macros went on expanding past the limits."""


class Macros:
    """The macros in force while one text is read. No definition changes the `fixed` commands."""

    def __init__(self, preamble: str, fixed: Container[str] = ()) -> None:
        self.defined: dict[str, Macro] = {}
        self.expansions = self.growth = 0
        self._fixed = fixed
        self._read_preamble(_CUSTOMARY)
        self._customary, self.defined = self.defined, {}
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
            self._define(Arguments(stack, stack.pop(), preamble.rstrip()))

    def expand(self, tokens: Iterable[Token], text: str) -> list[Token]:
        """The tokens with definitions taken out and macros replaced."""
        stack = list(tokens)[::-1]
        done: list[Token] = []
        while stack:
            if not self.step(Arguments(stack, token := stack.pop(), text)):
                done.append(original(token))
        return done

    def step(self, following: Arguments) -> bool:
        """Take in the command's definition, or put its expansion on the stack, if it has one."""
        if self._define(following):
            return True
        name = following.command.text
        if (macro := self.defined.get(name) or self._customary.get(name)) is None:
            return False
        self.apply(macro, following)
        return True

    def apply(self, macro: Macro, following: Arguments) -> None:
        before = len(following.stack)
        self.expansions += 1
        body = macro.applied(following, MAX_LENGTH)
        self.growth += len(following.stack) + len(body or ()) - before
        if body is None or self.expansions > MAX_MACRO_EXPANSIONS or self.growth > MAX_LENGTH:
            raise Endless(
                f"Macros may expand {MAX_MACRO_EXPANSIONS:,} times, to {MAX_LENGTH:,} tokens.",
                "Look for a macro that is defined by itself.",
                str(following.place),
            )
        following.push(body)

    def _define(self, following: Arguments) -> bool:
        definer = following.command.text
        if definer not in DEFINERS and definer != r"\let":
            return False
        following.skip("*")
        name = spelling(following.required())
        macro = DEFINERS.get(definer, self._copy)(following)
        if name in self._fixed or not name.startswith("\\"):
            return True
        if definer == r"\let" and spelling(macro.body) in (r"\relax", r"\undefined"):
            self.defined.pop(name, None)
        elif definer != r"\providecommand" or name not in self.defined:
            self.defined[name] = macro
        return True

    def _copy(self, following: Arguments) -> Macro:
        following.skip("=")
        if not following.stack:
            following.required()
        token = following.stack.pop()
        is_free = token.text not in (r"\relax", r"\undefined") and token.text not in self._fixed
        mark = _ORIGINAL * (is_free and token.text[1:].isalpha())
        return self.defined.get(token.text) or Macro([replace(token, text=mark + token.text)])


def original(token: Token) -> Token:
    """The token as it leaves the expander."""
    return replace(token, text=token.text[1:]) if token.text[:2] == _ORIGINAL + "\\" else token
