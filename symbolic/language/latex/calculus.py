"""Sums, products, integrals, limits, derivatives and values at a point, in LaTeX."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from symbolic.language.latex import calls, conditions, sums
from symbolic.language.latex.cursor import Cursor
from symbolic.language.latex.symbols import take_glyph
from symbolic.language.latex.tokens import Spacing, Token, Tokens, spelling, split
from symbolic.language.latex.vocabulary import ANY_RELATION, ENDS_A_TERM, SIGNS
from symbolic.language.source import Place
from symbolic.language.tree import (
    EXTREMA,
    Call,
    Infix,
    Name,
    Negate,
    Node,
    call,
    children,
    free_names,
    is_product,
    names,
    walk,
    whole,
)

if TYPE_CHECKING:
    from symbolic.language.latex.values import ValueCursor

_OPEN_ENDED = ("sum", "product", "limit", *EXTREMA)
_OVER_A_RANGE = {r"\sum": "sum", r"\prod": "product"}


def operator(reader: "ValueCursor") -> Node | None:
    """An operator with its operand, if one comes next. The operand ends at + or -."""
    place = reader.place()
    if command := reader.accept(*_OVER_A_RANGE):
        return sums.over_range(reader, _OVER_A_RANGE[command], place)
    if reader.accept(r"\int"):
        return _integral(reader, place)
    if reader.accept(r"\lim"):
        return _limit(reader, place)
    if reader.accept(r"\partial"):
        return _partial(reader, place)
    if reader.at(r"\left."):
        return _at_point(reader, reader.value(reader.take().inside))
    return _derivative(reader) if reader.at(r"\frac") else None


def variable_of(reader: "ValueCursor", tokens: Tokens) -> Name:
    return reader.place(tokens[0] if tokens else None).variable(reader.value(tokens))


def open_variables(term: Node) -> set[str]:
    """The variables of the sums and limits with which a term ends."""
    found = set()
    while True:
        match term:
            case Negate():
                term = term.operand
            case Infix() if is_product(term):
                term = term.operands[-1]
            case Call(function, (body, Name(variable), *_)) if function in _OPEN_ENDED:
                found.add(variable)
                term = body
            case _:
                return found


def released(tokens: Tokens, term: Node) -> set[str]:
    """The variables that a reader of the page might think still bound after this term."""
    is_open = any(
        token.text in (*_OVER_A_RANGE, r"\lim", r"\sup", r"\inf", r"\min", r"\max")
        for token in tokens
    )
    return open_variables(term) if is_open else set()


def _limit(reader: "ValueCursor", place: Place) -> Node:
    below, above = reader.scripts()
    if below is None or above is not None:
        raise place.error("A limit needs its variable and its point.", r"Write \lim_{x \to a}.")
    approach = conditions.approach(reader, below)
    return approach.limit_of(reader.bound_term([approach.variable]))


def _integral(reader: "ValueCursor", place: Place) -> Node:
    below, above = reader.scripts()
    if below and above:
        ends = reader.value(below), reader.value(above)
    elif spelling(below or ()) in (r"\mathbb{R}", r"\mathbbR"):
        ends = Negate(Name("oo")), Name("oo")
    else:
        raise place.error("An integral needs both of its ends.", r"Write \int_a^b f \, dx.")
    integrand, differential = take_integrand(reader, place)
    variable, since = variable_of(reader, differential), len(reader.formula.mentions)
    body = reader.value(integrand) if integrand else whole(1)
    reader.check_indices(since, variable.name)
    after = reader.over(reader.tokens[reader.index + 1 :])
    if reader.at("/") and not after.at(*SIGNS) and variable.name in free_names(after.factor()):
        raise reader.place().error(
            f"{variable.name} lies outside the integral, which ends at its differential.",
            "Put the differential last.",
        )
    is_measure = variable.name in ("mu", "nu", "P") and names(body) and variable not in walk(body)
    if is_measure or (reader.at("(") and calls.single_operand(reader, reader.peek().inside)):
        raise place.error(
            f"{variable.name} may be a measure, and not the variable.", r"Write its density and dx."
        )
    return call("integrate", body, variable, *ends)


def _take_d(cursor: Cursor) -> str:
    r"""Take a d, \mathrm{d} or \partial, and say how it is set; the empty text if none is next."""
    if cursor.accept(r"\partial"):
        return "partial"
    start, glyph = cursor.index, take_glyph(cursor)
    if glyph and glyph.name == "d":
        return glyph.typeface
    cursor.index = start
    return ""


def _take_variable(cursor: Cursor) -> Tokens:
    start = cursor.index
    if take_glyph(cursor) and cursor.accept("_"):
        cursor.argument()
    return cursor.tokens[start : cursor.index]


def _differentials(reader: "ValueCursor", tokens: Tokens) -> list[tuple[int, int, Tokens]]:
    """Where each dx starts and ends, and its x. The d may also be a dimension, so the
    surest signs of a differential are tried first: an upright d, then a space before it."""
    cursor, found = reader.over(tokens), []
    while not cursor.at(""):
        start, gap = cursor.index, cursor.peek().gap
        is_script = cursor.peek(-1).text in ("^", "_")
        typeface = "" if is_script else _take_d(cursor)
        is_dimension = typeface == "italic" and _take_d(cursor)  # as in d \, dx
        variable = () if is_dimension or typeface in ("", "partial") else _take_variable(cursor)
        if variable and not cursor.at("^"):
            rank = 0 if typeface == "upright" else 1 if gap is Spacing.SPACE else 2
            found.append((rank, (start, cursor.index, variable)))
        else:
            cursor.index = start + 1
    wanted = 1 + sum(token.text == r"\int" for token in tokens)
    choices = ([span for rank, span in found if rank <= worst] for worst in range(3))
    return next((spans for spans in choices if len(spans) >= wanted), [s for _, s in found])


def take_integrand(reader: "ValueCursor", place: Place) -> tuple[Tokens, Tokens]:
    """The tokens of the integrand and of the variable."""
    rest = reader.tokens[reader.index :]
    stops = (i for i, token in enumerate(rest) if token.text in ANY_RELATION)
    scope = rest[: next(stops, len(rest))]
    if moved := _differential_in_numerator(reader, scope):
        reader.index += 3
        return moved
    spans = _differentials(reader, scope)
    integrals = [index for index, token in enumerate(scope) if token.text == r"\int"]
    if len(spans) > len(integrals) + 1:
        raise place.error("It is unclear which d is the differential.", r"Write \mathrm{d}x.")
    for count, (start, end, variable) in enumerate(spans):
        if count == sum(index < start for index in integrals):
            reader.index += end
            if start == 0 and reader.at_factor():
                break
            return scope[:start], variable
    raise place.error("The integrand must be followed by its differential.", r"End it with \, dx.")


def _differential_in_numerator(
    reader: "ValueCursor", scope: Tokens
) -> tuple[Tokens, Tokens] | None:
    r"""\int \frac{x \, dx}{1 + x}"""
    if [token.text for token in scope[:3]] != [r"\frac", "{", "{"]:
        return None
    if scope[3:] and (scope[3].text not in ENDS_A_TERM or _has_spare_differential(reader, scope)):
        return None
    top = scope[1].inside
    for start, end, variable in _differentials(reader, top)[-1:]:
        if end == len(top):
            numerator = replace(scope[1], inside=top[:start] or (Token("1", top[0].offset),))
            return (scope[0], numerator, scope[2]), variable
    return None


def _has_spare_differential(reader: "ValueCursor", scope: Tokens) -> bool:
    return len(_differentials(reader, scope)) > sum(token.text == r"\int" for token in scope)


def _partial(reader: "ValueCursor", place: Place) -> Node:
    below, above = reader.scripts()
    if below is None:
        raise place.error("A derivative needs its variable.", r"Write \partial_x f.")
    order = [reader.value(above)] if above else []
    return _differentiated(reader, (), [(variable_of(reader, below), *order)])


def _derivative(reader: "ValueCursor") -> Node | None:
    r"""\frac{d}{dx} f or \frac{\partial^2 f}{\partial x \partial y}; None for a plain fraction."""
    start, place = reader.index, reader.place()
    reader.take()
    top, bottom = reader.over(reader.argument()), reader.over(reader.argument())
    typeface = _take_d(top)
    total = top.argument() if typeface and top.accept("^") else None
    steps = _take_steps(bottom, typeface) if typeface and not top.at("_") else []
    numerator = top.tokens[top.index :]
    is_whole = bool(steps) and bottom.at("") and not any(t.text in ENDS_A_TERM for t in numerator)
    if is_whole:
        if len(steps) == 1 and total is None and _is_noise_variance(reader, *steps[0]):
            return _differentiated(reader, numerator, [(Name("s2"),)])
        if _orders_agree(total, [order for _, order in steps]):
            variables = [
                (variable_of(reader, variable), *([reader.value(order)] if order else []))
                for variable, order in reversed(steps)
            ]
            node = _differentiated(reader, numerator, variables)
            if typeface == "italic" and numerator and _is_plainly_constant(reader, node):
                raise place.error(
                    "This could be a derivative, or a fraction with d above and below.",
                    r"Write d \cdot n for a product, or \mathrm{d} for a derivative.",
                )
            if numerator and reader.at("(") and calls.single_operand(reader, reader.peek().inside):
                raise reader.place().error(
                    "This may be the point of the derivative, or a factor.",
                    r"Write \left. ... \right|_{x = a}, or put \cdot before it.",
                )
            return node
    if typeface in ("partial", "upright"):
        raise place.error(
            "This derivative cannot be read.", r"Write \frac{d^2 f}{dx^2} or \frac{d}{dx}(f + g)."
        )
    reader.index = start
    return None


def _is_plainly_constant(reader: "ValueCursor", derivative: Node) -> bool:
    r"""As in \frac{d \sigma^2}{d n}: a formula, not one name, that cannot hold the variable."""
    body, variable, *_ = children(derivative)
    moving = {*names(variable), *reader.notation.abbreviations, *reader.notation.model_names}
    return not isinstance(body, Name) and moving.isdisjoint(names(body))


def _take_steps(bottom: Cursor, typeface: str) -> list[tuple[Tokens, Tokens | None]]:
    steps = []
    while not bottom.at(""):
        if _take_d(bottom) != typeface or not (variable := _take_variable(bottom)):
            return []
        steps.append((variable, bottom.argument() if bottom.accept("^") else None))
    return steps


def _is_noise_variance(reader: "ValueCursor", variable: Tokens, power: Tokens | None) -> bool:
    is_square = spelling(variable) == r"\sigma" and spelling(power or ()) == "2"
    return is_square and "s2" in reader.notation.model_names


def _orders_agree(total: Tokens | None, orders: list[Tokens | None]) -> bool:
    above, *below = (spelling(order) if order else "1" for order in (total, *orders))
    if len(below) == 1:
        return above == below[0]
    are_small = all(order in tuple("123456789") for order in below)
    return are_small and above == str(sum(map(int, below)))


def _differentiated(
    reader: "ValueCursor", numerator: Tokens, steps: Sequence[Sequence[Node]]
) -> Node:
    since = len(reader.formula.mentions)
    node = reader.value(numerator) if numerator else reader.operand()
    for step in steps:
        for name in free_names(step[0]):
            reader.check_indices(since, name)
        node = call("diff", node, *step)
    return node


def at_evaluation(reader: "ValueCursor") -> bool:
    r"""Whether a bar such as \big|_{x = 0} comes next."""
    is_bar = reader.at("|") and reader.peek(1).text == "_"
    return is_bar and any(token.text == "=" for token in reader.peek(2).inside)


def evaluated(reader: "ValueCursor", term: Node, earlier: Sequence[Node]) -> Node:
    """The term, at the point that a bar after it names."""
    if not at_evaluation(reader):
        return term
    place = reader.place(reader.take())
    node = _at_point(reader, term)
    if any(free_names(node.arguments[1]) & free_names(other) for other in earlier):
        raise place.error(
            "It is unclear how many terms this bar applies to.", r"Write \left. ... \right|."
        )
    return node


def _at_point(reader: "ValueCursor", body: Node) -> Call:
    place = reader.place()
    below, above = reader.scripts()
    sides = split(below or (), "=")
    if len(sides) != 2 or above is not None:
        raise place.error("The bar needs one point.", r"Write \left. f \right|_{x = a}.")
    return call("at", body, variable_of(reader, sides[0]), reader.value(sides[1]))
