"""The operands of a LaTeX product: numbers, symbols, brackets, fractions, roots and norms."""

import re
from typing import TYPE_CHECKING

from symbolic.language.latex import calculus, conditions, functions
from symbolic.language.latex.symbols import Glyph, meaning, take_decorations, take_glyph
from symbolic.language.latex.tokens import Token, Tokens, spelling
from symbolic.language.latex.vocabulary import ANY_RELATION, SIGNS, TIMES, UNKNOWN_FUNCTION_LETTERS
from symbolic.language.source import Place, is_function
from symbolic.language.tree import (
    RATE_FUNCTIONS,
    Call,
    Name,
    Node,
    Power,
    Transpose,
    call,
    is_product,
    join,
    whole,
)
from symbolic.language.usual import (
    FUNCTIONS_OF_RIDGE,
    at_ridge,
    euclidean_norm,
    is_matrix_valued,
    usual_name,
)

if TYPE_CHECKING:
    from symbolic.language.latex.values import ValueCursor

_ENCLOSING = {r"\lvert": "abs", r"\lfloor": "floor", r"\lceil": "ceil", r"\langle": "dot"}
_NORMS = {"F": "norm", "Fro": "norm", "HS": "norm", "op": "opnorm"}


def atom(reader: "ValueCursor") -> Node:
    """One operand with its scripts."""
    token = reader.peek()
    if node := calculus.operator(reader) or functions.application(reader):
        return node
    if reader.at_number():
        return reader.scripted(_number(reader))
    if reader.at("|", r"\|", r"\lVert"):
        return _between_bars(reader)
    _refuse_bare_function(reader)
    if glyph := _take_letters(reader):
        return _symbol(reader, glyph, reader.place(token))
    return reader.scripted(_group(reader) if token.closing else _command(reader))


def _number(reader: "ValueCursor") -> Node:
    place, digits = reader.place(), reader.digits()
    following = [reader.peek(i) for i in range(3)]
    if re.match(r"[eE][+-]?[0-9]", spelling(following)) and not any(t.gap for t in following[:2]):
        raise place.error(
            "In LaTeX this is a product with the letter e.", r"Write, say, 2 \times 10^{-3}."
        )
    return place.number(digits)


def _command(reader: "ValueCursor") -> Node:
    if reader.accept(r"\infty"):
        return Name("oo")
    if command := reader.accept(r"\frac", r"\binom"):
        top, bottom = reader.value(reader.argument()), reader.value(reader.argument())
        return join("/", top, bottom) if command == r"\frac" else call("binomial", top, bottom)
    if reader.accept(r"\sqrt"):
        degree = reader.value(reader.take().inside) if reader.at("[") else whole(2)
        radicand = reader.value(reader.argument())
        if degree == whole(2):
            return call("sqrt", radicand)
        return Power(radicand, join("/", whole(1), degree))
    if reader.accept(r"\underbrace", r"\overbrace"):
        node = reader.value(reader.argument())
        if reader.accept("_", "^"):
            reader.argument()
        return node
    if reader.at(r"\text"):
        raise reader.place().error(
            "This text is not part of the language.",
            "The words read are as, and, or, if and otherwise; give conditions as assumptions.",
        )
    raise reader.unexpected()


def _group(reader: "ValueCursor") -> Node:
    before, group = reader.peek(-1), reader.take()
    if group.text + group.closing in ("(]", "[)"):
        raise reader.place(group).error("These brackets do not match.", "Use a pair of one kind.")
    if group.text in _ENCLOSING:
        return reader.place(group).call(_ENCLOSING[group.text], reader.values(group.inside))
    if group.text == r"\begin{cases}":
        return conditions.cases(reader, group)
    node = reader.value(group.inside)
    if group.text == "{":
        _check_braces(reader, before, group, node)
    return node


def _check_braces(reader: "ValueCursor", before: Token, group: Token, node: Node) -> None:
    """Braces do not show on the page, so they may not decide the meaning: {a+b}^2 is a+b²."""
    texts = {token.text for token in group.inside}
    if len(group.inside) == 1 or texts & {r"\over", r"\choose"}:
        return
    is_fraction = len(group.inside) == 3 and group.inside[0].text == r"\frac"
    is_raised = reader.at("^", "!") and is_product(node) and not is_fraction
    is_bound = (
        before.text not in ("", "+", *ANY_RELATION) or reader.at_factor() or reader.at("/", *TIMES)
    )
    if is_raised or (texts & set(SIGNS) and is_bound):
        raise reader.place(group).error(
            "Braces are invisible, so the page does not show this grouping.", "Use brackets."
        )


def _between_bars(reader: "ValueCursor") -> Node:
    bar = reader.take()
    if bar.closing:
        return _norm(reader, reader.value(bar.inside))
    follows_operand = reader.peek(-2).text not in ("", "/", *TIMES, *SIGNS, *ANY_RELATION)
    if reader.has_closed_bar and follows_operand and reader.at(*SIGNS):
        raise reader.place(bar).error(
            "It is unclear which bars belong together.", r"Write \left| ... \right|."
        )
    is_doubled, outer, reader.open_bar = reader.at("|"), reader.open_bar, bar.text
    inside = reader.sum()
    if not reader.accept(bar.text):
        raise reader.place(bar).error(f"This '{bar.text}' is never closed.", "Add its partner.")
    reader.open_bar, reader.has_closed_bar = outer, True
    if bar.text != "|":
        return _norm(reader, inside)
    if is_doubled and isinstance(inside, Call) and inside.function == "abs":
        return _norm(reader, inside.arguments[0])  # ||x||
    return reader.scripted(call("abs", inside))


def _norm(reader: "ValueCursor", operand: Node) -> Node:
    place, notation = reader.place(), reader.notation
    subscript, superscript = reader.scripts()
    glyph = take_glyph(reader.over(subscript)) if subscript else None
    text = spelling(subscript or ())
    kind = re.sub(r"\\(mathrm|mathsf|text|operatorname)|[{}]", "", text)
    if text in ("", "2", r"\ell_2", r"\ell^2"):
        node = euclidean_norm(operand, notation)
    elif kind in _NORMS:
        node = call(_NORMS[kind], operand)
    elif subscript and glyph and glyph.stem in notation.model_names & {"Sigma", "Lambda"}:
        node = call("sqrt", call("dot", operand, join("*", reader.value(subscript), operand)))
    else:
        raise place.error(
            "This norm is not read.",
            r"Use \|v\|_2, \|A\|_F, \|A\|_{op}, or in a model \|v\|_\Sigma.",
        )
    return reader.raised(node, superscript)


def _run_of_letters(reader: "ValueCursor") -> str:
    """The letters that were typed as one word from here on, if it is a short one."""
    length = 1
    while length < 12 and reader.peek(length).is_letter and not reader.peek(length).gap:
        length += 1
    is_start = reader.peek().is_letter and (reader.peek().gap or not reader.peek(-1).is_letter)
    return spelling([reader.peek(i) for i in range(length)]) if is_start else ""


def _refuse_bare_function(reader: "ValueCursor") -> None:
    word = _run_of_letters(reader)
    is_call = is_function(word) and (len(word) > 2 or word == "ln" or word.lower() == "tr")
    if is_call and (len(word) > 2 or reader.peek(2).text == "("):
        raise reader.place().error(
            f"In LaTeX, {word} is a product of letters.",
            rf"Write \{word} or \operatorname{{{word}}}; for a product, put spaces between.",
        )


def _take_letters(reader: "ValueCursor") -> Glyph | None:
    if "df1" in reader.notation.model_names and _run_of_letters(reader) == "df":
        reader.index += 2
        return Glyph("df")
    return take_glyph(reader)


def _symbol(reader: "ValueCursor", glyph: Glyph, place: Place) -> Node:
    is_bare_e = glyph.name == "e" and (reader.peek(-2).text != r"\mathit")
    glyph, superscript = take_decorations(glyph, reader)
    notation = reader.notation
    if is_bare_e and glyph.name == "e" and "e" not in notation.abbreviations:
        return call("exp", reader.value(superscript) if superscript else whole(1))
    unprimed = usual_name(glyph.name.removesuffix("_prime"), notation)
    if glyph.suffixes[-1:] == ("prime",) and is_matrix_valued(unprimed, notation):
        return reader.raised(Transpose(unprimed), superscript)
    node = meaning(glyph, reader, place)
    if reader.at("(") and not reader.peek().expanded and superscript is None:
        return _before_bracket(reader, glyph, node, place)
    return reader.raised(node, superscript)


def _before_bracket(reader: "ValueCursor", glyph: Glyph, node: Node, place: Place) -> Node:
    r"""\eta(1 + \eta) is a product. Brackets that a product would not need mean a function."""
    inside, notation = reader.peek().inside, reader.notation
    if conditions.is_approach(inside):
        return node
    quantity = node.name if isinstance(node, Name) and node.name in notation.model_names else ""
    single = _single_operand(reader, inside)
    if (quantity in FUNCTIONS_OF_RIDGE and single) or (
        quantity in ("df1", "df2") and single in (Name("kappa"), Name("nu2"))
    ):
        reader.take()
        return reader.scripted(at_ridge(node, single) if single and quantity[:2] != "df" else node)
    texts = {token.text for token in inside}
    is_usual_function = glyph.stem in UNKNOWN_FUNCTION_LETTERS and not texts & {"f", r"\Phi"}
    is_rate = glyph.stem in RATE_FUNCTIONS
    is_unclear = quantity in (*FUNCTIONS_OF_RIDGE, "df1", "df2") and not texts & set(SIGNS)
    if single or "," in texts or is_usual_function or is_rate or is_unclear:
        raise place.error(
            f"{glyph.name}(...) looks like a function, and there is none of that name.",
            r"Write the function out; for a product, put \cdot before the bracket.",
        )
    return node


def _single_operand(reader: "ValueCursor", tokens: Tokens) -> Node | None:
    """The value of the tokens if they are just a number or a symbol."""
    inner = reader.over(tokens)
    if inner.at_number():
        inner.digits()
    elif not inner.accept(r"\infty"):
        glyph = take_glyph(inner)
        if glyph is None or take_decorations(glyph, inner)[1] is not None:
            return None
    return reader.value(tokens) if inner.at("") else None
