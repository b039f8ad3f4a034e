"""Taking a command's arguments off a stack of tokens whose top is the next one."""

from collections.abc import Sequence
from dataclasses import dataclass

from symbolic.core.errors import InputError
from symbolic.language.latex.tokens import Token, tokenize
from symbolic.language.limits import MAX_LENGTH
from symbolic.language.source import Place


def literal(latex: str) -> list[Token]:
    return list(tokenize(latex, 0, len(latex)))


@dataclass(frozen=True)
class Arguments:
    """What follows a command. An argument that never closes is left on the stack."""

    stack: list[Token]
    command: Token
    text: str

    @property
    def place(self) -> Place:
        return Place(self.text, self.command.offset)

    def at(self, text: str) -> bool:
        return bool(self.stack) and self.stack[-1].text == text

    def skip(self, text: str) -> bool:
        found = self.at(text)
        if found:
            self.stack.pop()
        return found

    def required(self) -> list[Token]:
        if not self.stack or self.at("}"):
            raise self._lacking()
        return self.until(["}"], opened=1) if self.at("{") else [self.stack.pop()]

    def optional(self) -> list[Token] | None:
        return self.until(["]"], opened=1) if self.at("[") else None

    def until(self, ending: Sequence[str], opened: int = 0) -> list[Token]:
        """What stands before the `ending`, outside braces, without the first `opened` tokens."""
        stack, level, wanted = self.stack, 0, list(reversed(ending))
        for index in range(len(stack) - 1 - opened, max(-1, len(stack) - MAX_LENGTH), -1):
            text, start = stack[index].text, index + 1 - len(ending)
            is_near = not level and text == ending[0] and start >= 0
            if is_near and [token.text for token in stack[start : index + 1]] == wanted:
                taken = stack[index + 1 : len(stack) - opened][::-1]
                del stack[start:]
                return taken
            level += (text == "{") - (text == "}")
            if level < 0:
                break
        raise self._lacking()

    def push(self, tokens: Sequence[Token]) -> None:
        self.stack.extend(reversed(tokens))

    def _lacking(self) -> InputError:
        return self.place.error(
            f"{self.command.text} lacks an argument.", "Give it, and close its braces."
        )
