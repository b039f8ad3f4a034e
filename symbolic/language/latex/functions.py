"""Named functions in LaTeX, and how far an argument without brackets reaches."""

import re
from typing import TYPE_CHECKING

from symbolic.core.errors import InputError
from symbolic.language.latex import conditions
from symbolic.language.latex.symbols import take_glyph
from symbolic.language.latex.tokens import Spacing, Token, Tokens, spelling
from symbolic.language.latex.vocabulary import FUNCTION_COMMANDS, SIGNS, TYPEFACES
from symbolic.language.notation import FONTS
from symbolic.language.source import ALIASES, Place, is_function
from symbolic.language.tree import Name, Negate, Node, Number, call, join, names, whole
from symbolic.language.usual import is_matrix_valued

if TYPE_CHECKING:
    from symbolic.language.latex.values import ValueCursor

_BRACKETS = ("(", "[", r"\{")
# Operands that look complete on the page, so that a neighbour may or may not belong with them.
_COMPOUND = (r"\frac", r"\sqrt", r"\binom", "|", r"\|", r"\lvert", r"\lVert")
_BEFORE_ROUND_BRACKET = {
    "O": "O",
    "O_cal": "O",
    "o": "o",
    "Omega": "Omega",
    "Theta": "Theta",
    "Gamma": "gamma",
    "zeta": "zeta",
}
_INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan"}
_INDICATOR = re.compile(r"\\(mathbb|mathbf|boldsymbol|bm)(1|\{1\})|\\mathbb(I|\{I\})")


def application(reader: "ValueCursor") -> Node | None:
    """A function with its argument, if one comes next."""
    if _at_indicator(reader):
        return _indicator(reader)
    place, since = reader.place(), len(reader.formula.mentions)
    function = _take_function(reader)
    if not function:
        return None
    subscript, superscript = reader.scripts()
    arguments, is_closed = _arguments(reader, function)
    if superscript and spelling(superscript).startswith("-"):
        if function not in _INVERSES or spelling(superscript) != "-1":
            raise place.error(
                f"A negative power on {function} could mean its inverse.",
                "Put the power after the bracketed function.",
            )
        function, superscript = _INVERSES[function], None
    if subscript is not None:
        arguments += _subscript_arguments(reader, function, subscript, place)
    node = place.call(function, arguments)
    if function == "tr":
        _check_identity(reader, arguments[0], since)
    node = reader.raised(node, superscript)
    return reader.scripted(node) if is_closed and superscript is None else node


def _take_function(reader: "ValueCursor") -> str:
    """The name of the function that comes next; the empty text, not moving, if none does."""
    start = reader.index
    if reader.at(*FUNCTION_COMMANDS):
        name = reader.take().text[1:]
        return ALIASES.get(name, name)
    if reader.at("{") and len(reader.peek().inside) <= 2:  # {\rm tr}
        inner = reader.over(reader.peek().inside)
        if (name := _take_function(inner)) and inner.at(""):
            reader.take()
            return name
    if glyph := take_glyph(reader):
        following = reader.peek(2 if reader.at("^") else 0)
        is_user_symbol = glyph.name in reader.notation.abbreviations
        if glyph.name == "E_bb" or (glyph.name == "E" and reader.at("[")):
            return "mean"
        if glyph.name in _BEFORE_ROUND_BRACKET:
            if _bracket(following) and not is_user_symbol:
                return _BEFORE_ROUND_BRACKET[glyph.name]
        elif glyph.typeface in ("upright", "sans") and is_function(glyph.name):
            return ALIASES.get(glyph.name, glyph.name)
        elif (
            reader.tokens[start].text == r"\operatorname"
            and glyph.name != "df"
            and _bracket(following)
        ):
            return glyph.name  # to be refused, with the nearest name
    reader.index = start
    return ""


def _bracket(token: Token) -> Token | None:
    r"""The bracket that the token is, or holds alone, as in \log{\left(x\right)}."""
    if token.text == "{" and len(token.inside) == 1:
        token = token.inside[0]
    is_pair = token.text + token.closing not in ("(]", "[)")
    return token if token.text in _BRACKETS and is_pair else None


def _arguments(reader: "ValueCursor", function: str) -> tuple[list[Node], bool]:
    """The arguments, and whether they were in brackets, so that a power is the function's."""
    if bracket := _bracket(reader.peek()):
        reader.take()
        return reader.values(bracket.inside), True
    if reader.at("{") and reader.peek(1).text not in ("^", "_"):
        return [reader.value(reader.take().inside)], False
    return [_open_argument(reader, function)], False


def _open_argument(reader: "ValueCursor", function: str) -> Node:
    r"""In \sin 2x \cos x it runs to the next function, visible space, \cdot, / or sign."""
    is_negated = reader.accept(*SIGNS) == "-"
    is_compound, factors = reader.at(*_COMPOUND), [reader.factor()]
    while (
        reader.at_factor() and reader.peek().gap is not Spacing.SPACE and not _at_function(reader)
    ):
        is_coefficient = not is_compound and _is_constant(factors)
        if is_compound or reader.at(*_BRACKETS) or (reader.at(*_COMPOUND) and not is_coefficient):
            raise _unclear(reader.place(), function)
        factors.append(reader.factor())
    # \log n / n is a quotient by habit, but \log 1/\delta and \sin \pi/2 are meant otherwise.
    is_constant = _is_constant(factors) or Name("pi") in factors
    is_halved = function != "log" and reader.peek(1).is_digit
    if reader.at("/") and (is_constant or is_halved):
        ahead = reader.over(reader.tokens[reader.index + 1 :])
        if not _at_function(ahead):
            raise _unclear(reader.place(), function)
    return Negate(join("*", *factors)) if is_negated else join("*", *factors)


def _is_constant(factors: list[Node]) -> bool:
    return all(isinstance(factor, Number) or factor == Name("pi") for factor in factors)


def _unclear(place: Place, function: str) -> InputError:
    return place.error(f"It is unclear where the argument of {function} ends.", "Bracket it.")


def _at_function(reader: "ValueCursor") -> bool:
    start = reader.index
    is_exponential = reader.at("e") and reader.peek(1).text == "^"
    found = (
        is_exponential or reader.at(r"\sum", r"\prod", r"\int", r"\lim") or _take_function(reader)
    )
    reader.index = start
    return bool(found)


def _subscript_arguments(
    reader: "ValueCursor", function: str, subscript: Tokens, place: Place
) -> list[Node]:
    if function == "log":
        return [reader.value(subscript)]
    if function in ("mean", "var") and re.search(r"(?<![A-Za-z])X", spelling(subscript)):
        return []
    fixes = {
        **dict.fromkeys(("min", "max"), "State the bound for every value of the variable."),
        **dict.fromkeys(("mean", "var"), "It is over all that is random; drop the subscript."),
    }
    raise place.error(f"{function} cannot take this subscript.", fixes.get(function, "Remove it."))


def _check_identity(reader: "ValueCursor", operand: Node, since: int) -> None:
    """I takes its size from its neighbours. Alone in a trace, I_n would silently be I_d."""
    others = (Name(name) for name in names(operand) - {"I"})
    if not any(is_matrix_valued(other, reader.notation) for other in others):
        for mention in reader.formula.mentions[since:]:
            if mention.name in ("I_n", "I_p") and "I" in names(operand):
                raise mention.place.error(
                    f"Here nothing tells {mention.name} from I_d.", "Write its trace as a number."
                )


def _at_indicator(reader: "ValueCursor") -> bool:
    if not reader.at(*TYPEFACES, *FONTS):
        return False
    is_identity = "I" in reader.notation.model_names and "I" in spelling([reader.peek(1)])
    return not is_identity and bool(_INDICATOR.fullmatch(spelling([reader.peek(), reader.peek(1)])))


def _indicator(reader: "ValueCursor") -> Node:
    reader.index += 2
    inside = reader.argument() if reader.accept("_") else (reader.take(),)
    bracket = _bracket(inside[0]) if len(inside) == 1 else None
    condition = conditions.condition_of(reader, bracket.inside if bracket else inside)
    return call("cases", whole(1), condition, whole(0))
