"""Named functions in LaTeX, and how far an argument without brackets reaches."""

import re
from typing import TYPE_CHECKING

from symbolic.core.errors import InputError
from symbolic.language.latex import chance, ranges
from symbolic.language.latex.symbols import Glyph, take_glyph
from symbolic.language.latex.tokens import Spacing, Token, Tokens, spelling
from symbolic.language.latex.vocabulary import FUNCTION_COMMANDS, LATTICE, SIGNS, TYPEFACES
from symbolic.language.shapes import Form, form
from symbolic.language.source import ALIASES, Place, is_function
from symbolic.language.tree import (
    APPLY,
    EXTREMA,
    INDEX,
    UNRESERVED,
    Name,
    Negate,
    Node,
    Number,
    Power,
    children,
    is_product,
    is_sum,
    join,
    names,
)
from symbolic.language.usual import is_matrix_valued

if TYPE_CHECKING:
    from symbolic.language.latex.values import ValueCursor

_BRACKETS = ("(", "[", r"\{")
# Operands that look complete on the page, so that a neighbour may or may not belong with them.
_RATIOS = ("pq", "qp", "PQ", "QP", "ab", "ba", "xy", "yx", "uv")  # \log p/q may be of their ratio
_COMPOUND = (r"\frac", r"\sqrt", r"\binom", "|", r"\|", r"\lvert", r"\lVert")
_BEFORE_ROUND_BRACKET = {
    "O": "O",
    "O_cal": "O",
    **dict.fromkeys(("O_tilde", "O_cal_tilde", "O_tilde_cal"), "Otilde"),
    "o": "o",
    "Omega": "Omega",
    "Theta": "Theta",
    "Gamma": "gamma",
    "zeta": "zeta",
}
_WHOLE = (INDEX, "abs", "norm", "opnorm", "dot")  # a power of one needs no bracket
_ENCLOSED = (APPLY, "grad", "dot", "floor", "ceil")
_MEANS = ("mean", "var", "cov")
_EXTREMA = {"max": "sup", "min": "inf", **{name: name for name in EXTREMA}}
_EXTREMA_COMMANDS = tuple("\\" + name for name in _EXTREMA)
_INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan"}


def application(reader: "ValueCursor") -> Node | None:
    """A function with its argument, if one comes next."""
    if node := chance.of_event(reader) or _extremum(reader):
        return node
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
    if subscript is not None and function == "log":
        arguments.append(reader.value(subscript))
    elif subscript is not None and function not in _MEANS:
        raise place.error(f"{function} cannot take this subscript.", "Remove it.")
    node = place.call(function, arguments)
    bracket = chance.bracket(reader.peek(-1)) if is_closed and superscript is None else None
    # The argument of a macro, whose bracket has the macro's place, is whole.
    if bracket and bracket.offset != place.offset:
        _check_reach(reader, function, bracket, arguments[0])
    if function in _MEANS:
        chance.taken_over(reader, node, subscript)
    if function in ("tr", "det"):
        _check_identity(reader, arguments[0], since)
    node = reader.raised(node, superscript)
    return reader.scripted(node) if is_closed and superscript is None else node


def _check_reach(reader: "ValueCursor", function: str, bracket: Token, inside: Node) -> None:
    r"""In \mathbb{E}(X - a)^2 and \log(n + 1)!, the bracket may be there for what follows it."""
    last = children(inside)[-1] if is_product(inside) else inside
    is_total = is_sum(inside) or getattr(last, "function", "") == "sum"
    is_whole = (
        isinstance(inside, Name | Number | Power) or getattr(inside, "function", "") in _WHOLE
    )
    is_round = bracket.text == "(" and not is_whole
    power = spelling([reader.peek(1)]).strip("{}") if reader.at("^") else ""
    goes_on = is_sum(inside) and reader.at(bracket.text)
    if function == "mean":
        goes_on |= is_sum(inside) and is_round and reader.at_factor() and not _at_mean(reader)
        is_unclear = goes_on or (reader.at("^", "_") and (is_total or is_round))
    elif function == "tr":
        is_unclear = bool(power) and (is_total or (is_round and not power.isalnum()))
    else:
        is_raised = is_total and bool(power) and not power.isdigit()
        is_unclear = function == "log" and (goes_on or is_raised or reader.at("!"))
    has_one_reading = reader.notation.model_names or function == "log"
    if is_unclear and (reader.at("!") or not has_one_reading):
        raise reader.place().error(
            f"What follows this bracket may be inside the {function} or outside it.",
            f"Bracket the whole argument, or the {function} together with its argument.",
        )
    if is_unclear and (clues := reader.notation.clues):
        clues.guesses[f"The bracket after {function}"] = "its whole argument"


def _at_mean(reader: "ValueCursor") -> bool:
    start, following = reader.index, _take_function(reader)
    reader.index = start
    return following in _MEANS or reader.at(r"\Pr")


def _extremum(reader: "ValueCursor") -> Node | None:
    r"""\sup_x, \min_w or \arg\max_i, with its operand."""
    start, word = reader.index, ""
    while reader.at(r"\arg", *_EXTREMA_COMMANDS, *TYPEFACES, "{") and word in ("", "arg"):
        tokens = [reader.take()]
        tokens += [reader.take()] if tokens[0].text in TYPEFACES else []
        word += re.sub(r"\\(mathrm|text|operatorname)|[\\{}]", "", spelling(tokens))
    if word in _EXTREMA and reader.accept("_") and (below := reader.argument()):
        return ranges.extremum(reader, _EXTREMA[word], below)
    reader.index = start
    return None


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
        if glyph.name == "E_bb" or (glyph.name == "E" and _is_mean(reader, glyph)):
            return "mean"
        if glyph.name in _BEFORE_ROUND_BRACKET:
            if chance.bracket(following) and not is_user_symbol:
                return _BEFORE_ROUND_BRACKET[glyph.name]
        elif glyph.typeface in ("upright", "sans") and is_function(glyph.name):
            is_operator = reader.tokens[start].text == r"\operatorname" or chance.bracket(following)
            is_reserved = glyph.name not in (*UNRESERVED, *reader.notation.functions)
            if is_reserved or (is_operator and not is_user_symbol):
                return ALIASES.get(glyph.name, glyph.name)
        elif reader.tokens[start].text == r"\operatorname" and glyph.name != "df":
            if chance.bracket(following) and glyph.name not in reader.notation.functions:
                return glyph.name  # to be refused, with the nearest name
            if reader.notation.clues:
                reader.notation.clues.operators.add(glyph.name)
    reader.index = start
    return ""


def _is_mean(reader: "ValueCursor", letter: Glyph) -> bool:
    """A plain E is a mean before square brackets, and with a subscript if it is in a font."""
    has_subscript = reader.at("_") and (
        letter.typeface != "italic" or r"\sim" in spelling([reader.peek(1)])
    )
    return reader.peek(2 * has_subscript).text == "["


def _arguments(reader: "ValueCursor", function: str) -> tuple[list[Node], bool]:
    """The arguments, and whether they were in brackets, so that a power is the function's."""
    if bracket := chance.bracket(reader.peek()):
        reader.take()
        return reader.values(bracket.inside), True
    if reader.at("{") and reader.peek(1).text not in ("^", "_"):
        return [reader.value(reader.take().inside)], False
    return [_open_argument(reader, function)], False


def _open_argument(reader: "ValueCursor", function: str) -> Node:
    r"""In \sin 2x \cos x it runs to the next function, visible space, \cdot, / or sign."""
    is_negated = reader.accept(*SIGNS) == "-"
    if function == "mean":
        return _operand_of_mean(reader, is_negated)
    start, starts_with_fraction = reader.index, reader.at(r"\frac")
    is_compound, factors = reader.at(*_COMPOUND), [reader.factor()]
    while (
        reader.at_factor() and reader.peek().gap is not Spacing.SPACE and not _at_function(reader)
    ):
        is_coefficient = not is_compound and _is_constant(factors)
        if is_compound or reader.at(*_BRACKETS) or (reader.at(*_COMPOUND) and not is_coefficient):
            raise _unclear(reader.place(), function)
        place = reader.place()
        factors.append(last := reader.factor())
        kind = getattr(last.base if isinstance(last, Power) else last, "function", "")
        if kind in ("prob", "cases") or (kind in _ENCLOSED and not is_coefficient):
            raise _unclear(place, function)
    is_spaced = reader.peek().gap is Spacing.SPACE
    if starts_with_fraction and reader.at(r"\sum", r"\int") and not is_spaced:
        raise _unclear(reader.place(), function)  # \log \frac1n \sum may be of a mean
    # \log n / n is a quotient by habit, but \log 1/\delta and \sin \pi/2 are meant otherwise.
    is_constant = _is_constant(factors) or Name("pi") in factors
    is_halved = function != "log" and (reader.peek(1).is_digit or is_negated)
    letters = spelling(reader.tokens[start : start + 1]) + reader.peek(1).text
    ahead = reader.over(reader.tokens[reader.index + 1 :])
    if reader.at("/") and not _at_function(ahead):
        is_ratio = function == "log" and _is_ratio(
            reader.tokens[start : reader.index], ahead.tokens
        )
        if is_constant or is_halved or is_ratio or letters in _RATIOS:
            raise _unclear(reader.place(), function)
    return Negate(join("*", *factors)) if is_negated else join("*", *factors)


def _operand_of_mean(reader: "ValueCursor", is_negated: bool) -> Node:
    r"""In \mathbb{E} \|x\| \|y\| \mathbb{E} z it runs to the next mean, \cdot, / or sign."""
    factors = [reader.factor()]
    while reader.at_factor() and not _at_mean(reader):
        factors.append(reader.factor())
    if reader.at(*LATTICE) and not reader.notation.model_names:
        raise _unclear(reader.place(), "mean")
    return Negate(join("*", *factors)) if is_negated else join("*", *factors)


def _is_ratio(top: Tokens, rest: Tokens) -> bool:
    r"""As n/\delta, x_1/x_2 and p/(1 - p) are."""
    above, below = spelling(top), spelling(rest)
    is_namesake = "_" in above and below.startswith(above.partition("_")[0] + "_")
    return below.startswith((r"\delta", f"(1-{above})")) or (
        is_namesake and not below.startswith(above)
    )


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


def _check_identity(reader: "ValueCursor", operand: Node, since: int) -> None:
    """I takes its size from its neighbours. Alone in a trace, I_n would silently be I_d."""
    others = (Name(name) for name in names(operand) - {"I"})
    notation = reader.notation
    if not any(
        is_matrix_valued(o, notation) or form(o, notation) is not Form.NUMBER for o in others
    ):
        for mention in reader.formula.mentions[since:]:
            is_sized = mention.name in ("I_n", "I_p", "I_m", "I_k")
            if is_sized and "I" in names(operand) and notation.clues is None:
                raise mention.place.error(
                    f"Here nothing tells {mention.name} from I_d.", "Write its trace as a number."
                )
