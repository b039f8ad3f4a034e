"""The operators of papers: sums over sets, extrema, means, probabilities and gradients."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from symbolic.core.errors import InputError
from symbolic.documents import letters
from symbolic.documents.nodes import DIRECTIONS, MEANS, bound_by, free, kind_of, labelled
from symbolic.documents.tidying import COMPARISONS, RELATIONS, typed
from symbolic.language.latex import calculus
from symbolic.language.latex.symbols import take_glyph
from symbolic.language.latex.tokens import Token, Tokens, split
from symbolic.language.latex.vocabulary import SIGNS
from symbolic.language.tree import (
    APPLY,
    INDEX,
    Chain,
    Infix,
    Name,
    Node,
    Power,
    call,
    children,
    infix,
    join,
    transform,
    whole,
)

if TYPE_CHECKING:
    from symbolic.documents.terms import PaperCursor

_OVER_A_RANGE = {
    r"\sum": "sum",
    r"\prod": "product",
    **{rf"\{name}": name for name in ("sup", "inf", "max", "min", "limsup", "liminf")},
    **{rf"\{name}": name for name in ("argmin", "argmax")},
}
_BRACKETS = ("(", "[", r"\{")
_GIVEN = ("|", r"\mid")


def operator(reader: "PaperCursor") -> Node | None:
    """An operator with its operand. None, not moving, if none comes next."""
    start = reader.index
    if reader.accept(r"\nabla"):
        return _gradient(reader)
    if reader.accept(r"\int"):
        return _integral(reader)
    kind = _take_kind(reader)
    if kind in MEANS:
        return _of_chance(reader, kind)
    if kind and (reader.at("_", "^") or kind not in ("max", "min")):
        return _over_range(reader, kind)
    reader.index = start
    return None


def _take_kind(reader: "PaperCursor") -> str:
    if reader.accept(r"\arg"):
        return "arg" + _take_kind(reader)
    if reader.at(*_OVER_A_RANGE, r"\Pr"):
        return _OVER_A_RANGE.get(reader.take().text, "prob")
    if reader.at(r"\operatorname", r"\text", r"\mathrm"):
        word = letters.plain((reader.peek(1),)).replace("\\", "")
        if word in ("arg", "argmin", "argmax", "sup", "inf", "max", "min"):
            reader.index += 2
            return word + (_take_kind(reader) if word == "arg" else "")
    if not (glyph := take_glyph(reader)):
        return ""
    bracket = reader.peek(2 * reader.at("_"))
    has_event = any(token.text in RELATIONS for token in bracket.inside)
    is_set_apart = glyph.typeface in ("upright", "sans") or bracket.text == "["
    if glyph.name == "E_bb" or (glyph.name == "E" and is_set_apart):
        return "mean"
    if glyph.name in ("Var", "var", "V_bb"):
        return "var"
    return "prob" if glyph.name in ("P", "P_bb", "Pr", "Prob") and has_event else ""


def _variables(reader: "PaperCursor", subscript: Tokens) -> list[str]:
    r"""What a subscript binds: i in "i \in S" and in "1 \le i \le n"."""
    if subscript and subscript[0].text == r"\substack":
        subscript = subscript[-1].inside
    sides: list[list[Token]] = [[]]
    for token in split(subscript, ":")[0]:
        sides.append([]) if token.text in RELATIONS else sides[-1].append(token)
    is_between = len(sides) > 2 and all(token.text != "," for token in subscript)
    own = [t for side in (sides[1:-1] if is_between else sides[:1]) for t in side]
    found = letters.mentioned(reader, tuple(own))
    if len(sides) == 2 and not found:
        found = letters.mentioned(reader, tuple(sides[1]))
    for part in split(subscript, ",")[1:]:
        if any(token.text in RELATIONS for token in part):
            found += letters.mentioned(reader, part[:1])
    return list(dict.fromkeys(found))


def _operand(reader: "PaperCursor", variables: list[str], *, is_sum: bool = False) -> Node:
    """It runs on past + and - for as long as the next term needs a variable.

    That term may have a namesake, as in max_x f(x) - f(x), but hardly beside a sum.
    """
    formula = reader.formula
    outer = set(formula.variables)
    formula.variables += variables
    terms, signs = [reader.term()], list[str]()
    while reader.at(*SIGNS):
        start, tokens, doubts = reader.index, reader.tokens, len(formula.doubts)
        sign = reader.take().text
        with suppress(InputError):
            if _letters(following := reader.term()) & (set(variables) - outer):
                terms, signs = [*terms, following], [*signs, sign]
                formula.doubts += ["It is unclear how far an operator reaches."] * (not is_sum)
                continue
        reader.index, reader.tokens = start, tokens
        del formula.doubts[doubts:]
        break
    del formula.variables[len(formula.variables) - len(variables) :]
    return infix(terms, signs)


def _letters(node: Node) -> set[str]:
    """Its free names, but not the w of w_t."""
    return free(transform(node, lambda p: call("", *children(p)[1:]) if kind_of(p) == INDEX else p))


def _over_range(reader: "PaperCursor", kind: str) -> Node:
    r"""In \sum_i a_i \sum_i b_i, the second sum is a factor of its own."""
    below, above = reader.scripts()
    variables = _variables(reader, below or ())
    body = _operand(reader, variables, is_sum=kind == "sum")
    if isinstance(body, Infix) and body.operators[-1] == "*" and variables:
        *first, last = body.operands
        if set(variables) <= bound_by(last) and kind_of(last) == kind:
            inner = infix(first, body.operators[:-1])
            return join("*", _ranged(reader, kind, (below, above), variables, inner), last)
    return _ranged(reader, kind, (below, above), variables, body)


def _ranged(
    reader: "PaperCursor",
    kind: str,
    scripts: tuple[Tokens | None, Tokens | None],
    variables: list[str],
    body: Node,
) -> Node:
    below, above = scripts
    sides = split(below or (), "=")
    if not below:  # it may be over any of the letters in its operand
        return labelled(kind, "", body, sorted(free(body)))
    if (
        kind in ("sum", "product")
        and above
        and len(sides) == 2
        and len(sides[0]) < 2 * len(variables)
    ):
        ends = reader.anything(sides[1]), reader.anything(above)
        for variable in reversed(variables):
            body = call(kind, body, Name(variable), *ends)
        return body
    if kind in ("sum", "product") and not above and (last := _last_index(below, variables)):
        for variable in reversed(variables):
            body = call(kind, body, Name(variable), whole(1), reader.anything(last))
        return body
    label = typed(below) + (f"}}^{{{typed(above)}" if above else "")
    mentioned = letters.mentioned(reader, (*below, *(above or ())))
    node = labelled(kind, label, body, variables, mentioned)
    reader.formula.variables += variables
    condition = _event(reader, below) if kind in DIRECTIONS and not above else None
    del reader.formula.variables[len(reader.formula.variables) - len(variables) :]
    return call(node.function, *node.arguments, condition) if isinstance(condition, Chain) else node


def _last_index(subscript: Tokens, variables: list[str]) -> Tokens:
    r"""The n of "i, j \in [n]" and of "1 \le i \le n"."""
    members, between = split(subscript, r"\in"), split(subscript, r"\le")
    if len(members) == 2 and [t.text + t.closing for t in members[1]] == ["[]"]:
        is_listed = len(members[0]) == 2 * len(variables) - 1
        last = members[1][0].inside
        return last if is_listed and len(split(last, ",")) == 1 else ()
    is_from_one = len(between) == 3 and typed(between[0]) == "1" and len(between[1]) == 1
    return between[2] if is_from_one and len(split(between[2], ",")) == 1 else ()


def _integral(reader: "PaperCursor") -> Node:
    """Without both ends, it is over a set that its label names."""
    below, above = reader.scripts()
    integrand, differential = calculus.take_integrand(reader, reader.place())
    variable = calculus.variable_of(reader, differential)
    if reader.at("(") and not reader.peek().gap:
        raise InputError("It is an integral against a measure.")
    body = reader.value(integrand) if integrand else whole(1)
    if below and above:
        ends = reader.value(split(below, "=")[-1]), reader.value(above)
        return call("integrate", body, variable, *ends)
    scripts = (*(below or ()), *(above or ()))
    label = f"{typed(scripts)} d{typed(differential)}".strip()
    return labelled("integrate", label, body, [variable.name], letters.mentioned(reader, scripts))


def _of_chance(reader: "PaperCursor", kind: str) -> Node:
    below, above = reader.scripts()
    label, power = below or (), None
    if reader.at("{") and len(reader.peek().inside) == 1 and reader.peek().inside[0].closing:
        bracket = reader.take().inside[0]
    elif reader.at(*_BRACKETS):
        bracket = reader.take()
    elif kind == "mean" and not above:
        if not reader.at_factor():
            raise InputError("A mean has no operand.")
        return _mean(reader, kind, label, reader.term())
    else:
        raise InputError("It is unclear what this operator acts on.")
    inside = bracket.inside
    if kind == "mean" and bracket.text == "(" and (reader.at("^") or reader.at("(")):
        if letters.plain((reader.peek(1),)) != "2" or reader.at("("):
            raise InputError("It is unclear how far this mean reaches.")
        reader.formula.doubts.append("The square may be inside or outside the mean.")
        power = reader.value(reader.scripts()[1] or ())
    for index, token in enumerate(inside):
        if token.text in _GIVEN and kind != "prob":
            inside, label = inside[:index], (*label, *inside[index:])
            break
    body = _event(reader, inside) if kind == "prob" else reader.anything(inside)
    node = _mean(reader, kind, label, Power(body, power) if power else body)
    return reader.scripted(reader.raised(node, above))


def _event(reader: "PaperCursor", tokens: Tokens) -> Node:
    signs = [index for index, token in enumerate(tokens) if token.text in RELATIONS]
    if len(signs) == 1 and (sign := COMPARISONS.get(tokens[signs[0]].text)):
        with suppress(InputError):
            sides = reader.value(tokens[: signs[0]]), reader.value(tokens[signs[0] + 1 :])
            return Chain(sides, (sign,))
    return reader.whole_term(tokens)


def _mean(reader: "PaperCursor", kind: str, label: Tokens, body: Node) -> Node:
    has_law = any(token.text == r"\sim" for token in label)
    variables = _variables(reader, label) if has_law else []
    return labelled(kind, typed(label), body, variables, letters.mentioned(reader, label))


def _gradient(reader: "PaperCursor") -> Node:
    below, above = reader.scripts()
    glyph = take_glyph(reader)
    if glyph is None or (above and letters.plain(above) != "2"):
        raise InputError(r"It is unclear what \nabla acts on.")
    function, power = letters.named(reader, glyph)
    if power or not reader.at("("):
        raise InputError(r"It is unclear where \nabla is taken.")
    points = letters.arguments_in(reader, reader.take().inside)
    if below or above or len(points) != 1:
        kind = "hessian" if above else "grad"
        named = letters.mentioned(reader, below or ())
        label = re.sub(r"[{}]", "", letters.plain(below or ()))
        return reader.scripted(labelled(kind, label, call(APPLY, function, *points), (), named))
    return reader.scripted(call("grad", function, *points))
