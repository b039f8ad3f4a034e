"""Letters with their fonts, accents and subscripts, as names: \\hat\\beta_1 is `beta_hat_1`."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from symbolic.language.clues import Subscript
from symbolic.language.latex.cursor import Cursor, Formula, Mention
from symbolic.language.latex.tokens import Token, Tokens, spelling, split
from symbolic.language.latex.vocabulary import TYPEFACES
from symbolic.language.notation import ACCENTS, FONTS, GREEK, STANDARD, is_name
from symbolic.language.source import Place
from symbolic.language.terms import APART, term
from symbolic.language.tree import Name, Node
from symbolic.language.usual import IDENTITIES, usual_name

if TYPE_CHECKING:
    from symbolic.language.latex.values import ValueCursor

_ACCENT_COMMANDS = {"\\" + accent for accent in ACCENTS}
_IN_SUBSCRIPT = {
    "*": "star",
    r"\star": "star",
    r"\infty": "oo",
    "+": "plus",
    "-": "minus",
    r"\min": "min",
    r"\max": "max",
    "'": "_prime",
}
_INDEX = r"(?:[0-9]+|[0-9]*(?:[A-Za-z]|\\ell|\\tau))"
_INDICES = re.compile(rf"[ijkl]{{2}}|{_INDEX}(?:[-+,]{_INDEX})*")
_RAISED_MARKS = {"*": "star", r"\star": "star", r"\prime": "prime"}
# A word in a font. A letter that pdflatex cannot set is printed as its code, as in [E9].
_WORD = re.compile(r"[^\W\d_](?:[^\W_]|\\_)*")
_CODE = re.compile(r"\[([0-9A-F]{2,5})\]")


@dataclass(frozen=True)
class Glyph:
    """A letter or a word, the suffixes that make it a name of its own, and how it is set."""

    stem: str
    suffixes: tuple[str, ...] = ()
    indices: frozenset[str] = frozenset()
    typeface: str = "italic"
    subscript: Tokens = ()

    @property
    def name(self) -> str:
        return "_".join((self.stem, *self.suffixes))

    @property
    def family(self) -> str:
        """The name without its subscript: that of the sequence, if this is a term."""
        marks = (*ACCENTS, *FONTS.values(), *_RAISED_MARKS.values())
        return "_".join((self.stem, *(suffix for suffix in self.suffixes if suffix in marks)))

    def marked(self, *suffixes: str) -> "Glyph":
        return replace(self, suffixes=(*self.suffixes, *suffixes))


def take_glyph(cursor: Cursor) -> Glyph | None:
    """The letter or word that comes next, with fonts and accents. None, not moving, otherwise."""
    start, commands = cursor.index, []
    while cursor.at(*TYPEFACES, *FONTS, *_ACCENT_COMMANDS):
        commands.append(cursor.take().text)
    token, glyph = cursor.take(), None
    if token.is_letter:
        glyph = Glyph(token.text)
    elif token.text[1:] in GREEK:
        glyph = Glyph(token.text[1:])
    elif token.text == "{":
        is_word = bool(commands) and TYPEFACES.get(commands[-1], "bold") != "bold"
        glyph = (_word(token.inside) if is_word else None) or _whole_glyph(
            cursor.over(token.inside)
        )
    if glyph is None:
        cursor.index = start
        return None
    for command in reversed(commands):
        glyph = _styled(glyph, command, cursor)
    return glyph


def _word(tokens: Tokens) -> Glyph | None:
    word = _CODE.sub(lambda code: chr(int(code[1], 16)), spelling(tokens))
    return Glyph(word.replace("\\", "")) if _WORD.fullmatch(word) else None


def _whole_glyph(cursor: Cursor) -> Glyph | None:
    glyph = take_glyph(cursor)
    if glyph and cursor.accept("_"):
        glyph = with_subscript(glyph, cursor.argument(), cursor)
    return glyph if cursor.at("") else None


def _styled(glyph: Glyph, command: str, cursor: Cursor) -> Glyph:
    if command in TYPEFACES:
        return replace(glyph, typeface=TYPEFACES[command])
    if command == r"\mathcal" and glyph.stem in cursor.notation.model_names & {"R", "N", "B", "V"}:
        return replace(glyph, typeface="calligraphic")
    # \hat{\beta_1} and \hat\beta_1 are one name, so an accent goes before the subscripts.
    marks = [s for s in glyph.suffixes if s in (*ACCENTS, *FONTS.values())]
    others = [s for s in glyph.suffixes if s not in marks]
    return replace(glyph, suffixes=(*marks, FONTS.get(command, command[1:]), *others))


def with_subscript(glyph: Glyph, subscript: Tokens, cursor: Cursor) -> Glyph:
    """Commas part the suffixes: B_{R,\\lambda} is `B_R_lambda`."""
    indices = set(glyph.indices)
    for tokens in split(subscript, ","):
        part, suffix = cursor.over(tokens), ""
        while not part.at("") or not suffix:
            if part.peek().is_digit or part.at(*_IN_SUBSCRIPT):
                text = part.take().text
                suffix += _IN_SUBSCRIPT.get(text, text)
            elif part.at(*TYPEFACES) and spelling(part.peek(1).inside).isalnum():
                part.take()
                suffix += spelling(part.take().inside)
            elif inner := take_glyph(part):
                if part.accept("_"):
                    inner = with_subscript(inner, part.argument(), part)
                indices |= {inner.name, *inner.indices}
                suffix += inner.name
            else:
                raise part.place().error(
                    "A subscript is part of a name, and this cannot be.",
                    "Keep to letters, digits, commas, *, + and -.",
                )
        glyph = glyph.marked(suffix)
    below = (*glyph.subscript, replace(subscript[0], text=",", inside=(), closing=""), *subscript)
    return replace(glyph, indices=frozenset(indices), subscript=below[not glyph.subscript :])


def take_decorations(glyph: Glyph, cursor: Cursor) -> tuple[Glyph, Tokens | None]:
    """The glyph with its subscript, primes and star, and the superscript that is left over."""
    primes = _take_primes(cursor)
    subscript, superscript = cursor.scripts()
    if superscript is None and cursor.at("'"):
        primes += _take_primes(cursor)
        superscript = cursor.argument() if cursor.accept("^") else None
    if subscript:
        glyph = with_subscript(glyph, subscript, cursor)
    glyph, raised = glyph.marked(*primes), list(superscript or ())
    while raised and raised[0].text in _RAISED_MARKS:
        glyph = glyph.marked(_RAISED_MARKS[raised.pop(0).text])
    if _is_step(raised, glyph, cursor):
        return with_subscript(glyph, raised[0].inside, cursor), None
    return glyph, tuple(raised) or None


def _is_step(raised: list[Token], glyph: Glyph, cursor: Cursor) -> bool:
    """Whether this is the (t) of x^{(t)}, for a sequence or for what may turn out to be one."""
    if len(raised) != 1 or raised[0].text != "(" or raised[0].expanded or glyph.subscript:
        return False
    notation, text = cursor.notation, spelling(raised[0].inside)
    if {glyph.family, glyph.family + APART} & notation.sequences:
        return bool(_INDICES.fullmatch(text))
    if notation.clues and _INDICES.fullmatch(text) and glyph.stem not in notation.functions:
        notation.clues.steps.add(with_subscript(glyph, raised[0].inside, cursor).name)
        return True
    return False


def _take_primes(cursor: Cursor) -> tuple[str, ...]:
    count = 0
    while cursor.accept("'"):
        count += 1
    return ("prime",) * count


def indices_of(subscript: Tokens, cursor: "ValueCursor") -> tuple[Node, ...]:
    r"""The subscript as indices. There are none if it is a label, as in x_{\max}."""
    text = spelling(subscript)
    if not _INDICES.fullmatch(text):
        return ()
    parts = [(token,) for token in subscript] if text.isalpha() else split(subscript, ",")
    # An index is no use of its letter as a symbol, in this font or any other.
    apart = Formula(cursor.formula.text, STANDARD)
    return tuple(type(cursor)(part, apart, part[0].offset).value(part) for part in parts)


def meaning(glyph: Glyph, cursor: "ValueCursor", place: Place) -> Node:
    """What the symbol stands for: itself, or in a model what the usual notation means by it."""
    name, notation = glyph.name, cursor.notation
    if name != "pi" and not is_name(name):
        raise place.error(f"'{name[:20]}' cannot be a name.", "Choose another.")
    node = usual_name(name, notation)
    indices = indices_of(glyph.subscript, cursor) if node == Name(name) else ()
    found = term(name, Subscript(glyph.family, indices), notation) if indices else None
    if notation.clues and glyph.typeface == "bold":
        notation.clues.shaped.append(found or node)
    if found:
        return found
    if node == Name(name) and name not in notation.model_names:
        if cursor.formula.typefaces.setdefault(name, glyph.typeface) != glyph.typeface:
            raise place.error(
                f"{name} appears in two fonts, which would be read as one symbol.",
                "Use one font, or two letters.",
            )
        cursor.formula.mentions.append(Mention(name, glyph.indices, place))
    elif name in IDENTITIES:
        if notation.clues and glyph.subscript:
            notation.clues.identities.add(name[-1])
        cursor.formula.mentions.append(Mention(name, frozenset(), place))
    return node
