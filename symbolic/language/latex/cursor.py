"""Walking along LaTeX tokens, with TeX's rules for arguments and scripts."""

from dataclasses import dataclass, field
from typing import Self

from symbolic.core.errors import InputError, suggest
from symbolic.language.latex.tokens import Token, Tokens
from symbolic.language.latex.vocabulary import (
    ENDS_A_TERM,
    FIXES,
    FUNCTION_COMMANDS,
    RELATIONS,
    TYPEFACES,
)
from symbolic.language.notation import ACCENTS, FONTS, GREEK, Notation
from symbolic.language.source import Place
from symbolic.language.tree import Name

_ARITY = {
    **dict.fromkeys((*TYPEFACES, *FONTS, *("\\" + accent for accent in ACCENTS), r"\sqrt"), 1),
    r"\frac": 2,
    r"\binom": 2,
}
_KNOWN = (
    *(*_ARITY, *sorted(FUNCTION_COMMANDS), *sorted("\\" + name for name in GREEK)),
    *(r"\sum", r"\prod", r"\int", r"\lim", r"\infty", r"\partial", r"\top", r"\prime", r"\star"),
    *(r"\nabla", r"\Pr", r"\dagger"),
    *sorted(command for command in ENDS_A_TERM if command.startswith("\\")),
)


@dataclass(frozen=True)
class Mention:
    """A symbol where it was met, with the letters in its subscript."""

    name: str
    indices: frozenset[str]
    place: Place


@dataclass
class Formula:
    """What all the cursors over one formula share."""

    text: str
    notation: Notation
    mentions: list[Mention] = field(default_factory=list)
    typefaces: dict[str, str] = field(default_factory=dict)
    depth: int = 0
    bound: tuple[Name, ...] = ()  # the indices of the sums that are open


class Cursor:
    """A position in the tokens of one group. `end` is where to point once they run out."""

    def __init__(self, tokens: Tokens, formula: Formula, end: int) -> None:
        self.tokens, self.formula, self.index = tokens, formula, 0
        self._end = Token("", end)

    @property
    def notation(self) -> Notation:
        return self.formula.notation

    def over(self, tokens: Tokens) -> Self:
        """A cursor over a part that has just been taken."""
        last = tokens[-1] if tokens else self.peek(-1)
        return type(self)(tokens, self.formula, last.offset)

    def peek(self, ahead: int = 0) -> Token:
        index = self.index + ahead
        return self.tokens[index] if 0 <= index < len(self.tokens) else self._end

    def at(self, *texts: str) -> bool:
        return self.peek().text in texts

    def take(self) -> Token:
        self.index += 1
        return self.peek(-1)

    def accept(self, *texts: str) -> str:
        """Take the next token if it is one of these, and give its text; else the empty text."""
        return self.take().text if self.at(*texts) else ""

    def place(self, token: Token | None = None) -> Place:
        return Place(self.formula.text, (token or self.peek()).offset)

    def finish(self) -> None:
        if self.index < len(self.tokens):
            raise self.unexpected()

    def unexpected(self) -> InputError:
        text, place = self.peek().text, self.place()
        if not text:
            return place.error("An operand is missing.", "Complete the formula.")
        if text in FIXES:
            shown = "A condition in words" if text == r"\if" else f"'{text}'"
            return place.error(f"{shown} cannot be read here.", FIXES[text])
        if text[1:].isalpha() and text not in _KNOWN:
            nearest = suggest(text, _KNOWN)
            fix = f"{nearest} " * nearest.startswith("Did") + r"Define a macro with \newcommand."
            return place.error(f"The command {text[:30]} is not known.", fix)
        hint = " Give a condition as an assumption." * (text in RELATIONS)
        return place.error(
            f"{text!r} cannot stand here.".replace("\\\\", "\\"),
            "Look for a missing operand or a doubled operator." + hint,
        )

    def argument(self) -> Tokens:
        """A group in braces, or else one token (a command with its own arguments)."""
        if self.at("{"):
            return self.take().inside
        if self.peek().closing:
            raise self.place().error(
                "An argument is one token or a group in braces.", "Put this one in braces."
            )
        start, wanted = self.index, 1
        while wanted:
            if self.at(""):
                raise self.place().error("An argument is missing.", "Give it in braces.")
            wanted += _ARITY.get(self.take().text, 0) - 1
        return self.tokens[start : self.index]

    def scripts(self) -> tuple[Tokens | None, Tokens | None]:
        """The subscript and the superscript, given in either order."""
        found: dict[str, Tokens] = {}
        while self.at("_", "^"):
            mark = self.take()
            if mark.text in found:
                raise self.place(mark).error(
                    f"A second {mark.text} follows the first.", "Show the grouping with brackets."
                )
            found[mark.text] = self.argument()
            if not found[mark.text]:
                raise self.place(mark).error(f"Nothing follows this {mark.text}.", "Remove it.")
        return found.get("_"), found.get("^")

    def check_indices(self, since: int, variable: str) -> None:
        """Refuse a_k under a sum over k: as a name it would silently be a constant."""
        clues = self.notation.clues
        for mention in self.formula.mentions[since:]:
            is_defined = mention.name in self.notation.abbreviations
            may_be_term = clues is not None and mention.name in clues.subscripts
            if variable in mention.indices and not (is_defined or may_be_term):
                raise mention.place.error(
                    f"{mention.name} is one name, so it would not vary with {variable}.",
                    f"Write it out in terms of {variable}, or declare a sequence.",
                )
