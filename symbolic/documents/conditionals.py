r"""TeX's conditionals, as far as preambles use them to choose a definition or hide a passage."""

import re
from dataclasses import replace

from symbolic.language.latex.arguments import Arguments
from symbolic.language.latex.definitions import NO_VALUE, STARRED
from symbolic.language.latex.macros import Macros
from symbolic.language.latex.tokens import Token, spelling

_PRIMITIVE = re.compile(r"\\if(|x|num|dim|odd|cat|case|[mvh]mode|defined|csname|pdf|.*@.*)")
_XPARSE = re.compile(r"\\If(NoValue|Value|Boolean)(TF|T|F)")


class Conditionals:
    """A condition that is not understood is taken as true, and counted in `guesses`."""

    def __init__(self, macros: Macros) -> None:
        self._macros, self._flags = macros, {r"\iftrue": True, r"\iffalse": False}
        self.guesses = 0

    def step(self, following: Arguments) -> bool:
        """Act on the command, if it belongs to a conditional."""
        name = following.command.text
        setting = re.fullmatch(r"\\(.+)(true|false)", name)
        if name == r"\newif":
            self._flags[spelling(following.required())] = False
        elif self._opens(name):
            if not self._holds(name, following):
                self._skip(following.stack, (r"\else", r"\fi"))
        elif setting and rf"\if{setting[1]}" in self._flags:
            self._flags[rf"\if{setting[1]}"] = setting[2] == "true"
        elif name == r"\else":
            self._skip(following.stack, (r"\fi",))
        elif name != r"\fi":
            return self._choose(name, following)
        return True

    def _opens(self, name: str) -> bool:
        return name in self._flags or bool(_PRIMITIVE.fullmatch(name))

    def _holds(self, name: str, following: Arguments) -> bool:
        defined = self._macros.defined
        if name in self._flags:
            return self._flags[name]
        if name == r"\ifdefined":
            return spelling(following.required()) in defined
        if name == r"\ifx" and len(following.stack) > 1:
            pair = [following.stack.pop().text for _ in range(2)]
            if not {r"\undefined", r"\@undefined"}.isdisjoint(pair):
                return defined.keys().isdisjoint(pair)
            first, second = (spelling(defined[t].body) if t in defined else t for t in pair)
            return first == second
        if name == r"\ifnum":
            left, sign = self._number(following), spelling(following.required())
            right = self._number(following)
            if left is not None and right is not None:
                return {"<": left < right, ">": left > right}.get(sign, left == right)
        self.guesses += 1
        return True

    def _number(self, following: Arguments) -> int | None:
        digits = self._text(following.required())
        while following.stack and following.stack[-1].is_digit and not following.stack[-1].gap:
            digits += following.stack.pop().text
        return int(digits) if re.fullmatch("[0-9]{1,9}", digits) else None

    def _text(self, tokens: list[Token]) -> str:
        defined = self._macros.defined
        return "".join(spelling(defined[t.text].body if t.text in defined else [t]) for t in tokens)

    def _skip(self, stack: list[Token], stops: tuple[str, ...]) -> None:
        """With no stop in sight, nothing is skipped."""
        level = 0
        for index in reversed(range(len(stack))):
            name = stack[index].text
            if not level and name in stops:
                del stack[index:]
                return
            if name.startswith((r"\if", r"\fi")):
                is_new = index + 1 < len(stack) and stack[index + 1].text == r"\newif"
                level += (self._opens(name) and not is_new) - (name == r"\fi")

    def _choose(self, name: str, following: Arguments) -> bool:
        """The conditionals of packages, which take their branches as arguments."""
        branches = "TF"
        if xparse := _XPARSE.fullmatch(name):
            given, branches = spelling(following.required()), xparse[2]
            tests = {"NoValue": given == NO_VALUE, "Value": given != NO_VALUE}
            holds = tests.get(xparse[1], given == STARRED)
        elif name in (r"\ifstrempty", r"\ifblank"):
            holds = not following.required()
        elif name == r"\@ifstar":
            holds = following.skip("*")
        elif name == r"\ifthenelse":
            test = replace(following, stack=following.required()[::-1])
            if test.skip(r"\equal"):
                holds = self._text(test.required()) == self._text(test.required())
            else:
                self.guesses += 1
                holds = not (test.skip(r"\isempty") and test.required())
        else:
            return False
        given_branches = {branch: following.required() for branch in branches}
        following.push(given_branches.get("T" if holds else "F", []))
        return True
