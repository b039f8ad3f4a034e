"""The operands of a LaTeX product: numbers, symbols, brackets, fractions, roots and norms."""

import re
from typing import TYPE_CHECKING

from symbolic.language.latex import calculus, calls, conditions, functions, norms
from symbolic.language.latex.symbols import Glyph, meaning, take_decorations, take_glyph
from symbolic.language.latex.tokens import Token, spelling
from symbolic.language.latex.vocabulary import ANY_RELATION, SIGNS, TIMES, TYPEFACES
from symbolic.language.source import Place, is_function
from symbolic.language.tree import (
    UNRESERVED,
    Name,
    Node,
    Power,
    Transpose,
    call,
    is_product,
    join,
    names,
    whole,
)
from symbolic.language.usual import (
    OBSERVED,
    is_matrix_valued,
    is_models_label,
    usual_name,
)

if TYPE_CHECKING:
    from symbolic.language.latex.values import ValueCursor

_ENCLOSING = {r"\lfloor": "floor", r"\lceil": "ceil", r"\langle": "dot"}


def atom(reader: "ValueCursor") -> Node:
    """One operand with its scripts."""
    token = reader.peek()
    if node := calculus.operator(reader) or functions.application(reader):
        return node
    if reader.at(r"\nabla"):
        return calls.gradient(reader)
    if reader.at(*TYPEFACES) and spelling([reader.peek(1)]) in ("0", "{0}"):
        reader.index += 2
        if reader.accept("_"):
            reader.argument()
        return reader.scripted(whole(0))
    if reader.at_number():
        return reader.scripted(_number(reader))
    if reader.at("|", r"\|", r"\lVert"):
        return norms.between_bars(reader)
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
    if group.text == r"\lvert":
        return norms.absolute(reader, reader.value(group.inside))
    if group.text in _ENCLOSING:
        return reader.place(group).call(_ENCLOSING[group.text], reader.values(group.inside))
    if group.text == r"\begin{cases}":
        return conditions.cases(reader, group)
    node = reader.value(group.inside)
    if group.text == "{":
        _check_braces(reader, before, group, node)
    elif (
        group.text != "(" and isinstance(node, Name) and not (group.expanded or reader.at("_", "^"))
    ):
        raise reader.place(group).error(
            "Around one symbol, these brackets may mean its whole or its fractional part.",
            r"Write that with \lfloor and \rfloor, or drop them.",
        )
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
    if word[1:] and word in reader.notation.abbreviations and word != "df":
        raise reader.place().error(
            f"In LaTeX, {word} is a product of letters, and not the name {word}.",
            rf"Write \mathrm{{{word}}}; for a product, put spaces between.",
        )
    if is_call and (
        (len(word) > 2 and word not in UNRESERVED) or reader.peek(len(word)).text == "("
    ):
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
    node, notation = _decorated(reader, glyph, place), reader.notation
    observed = names(node) & notation.model_names & set(OBSERVED)
    if glyph.stem not in ("R", "N", "B", "V") or not observed:
        return node
    is_calligraphic = glyph.typeface == "calligraphic" or "cal" in glyph.suffixes
    if notation.clues:
        notation.clues.fonts.setdefault(min(observed), set()).add(is_calligraphic)
    return call("measured", node) if is_calligraphic and notation.calligraphic_is_measured else node


def _decorated(reader: "ValueCursor", glyph: Glyph, place: Place) -> Node:
    is_bare_e = (
        glyph.name == "e" and reader.peek(-2).text != r"\mathit" and glyph.typeface != "bold"
    )
    glyph, superscript = take_decorations(glyph, reader)
    notation = reader.notation
    if is_bare_e and glyph.name == "e" and "e" not in notation.abbreviations:
        return call("exp", reader.value(superscript) if superscript else whole(1))
    unprimed = usual_name(glyph.name.removesuffix("_prime"), notation)
    if glyph.suffixes[-1:] == ("prime",) and is_matrix_valued(unprimed, notation):
        return reader.raised(Transpose(unprimed), superscript)
    label = re.sub(r"\\[a-z]+|[{}]", "", spelling(superscript or ()))
    superscript = None if is_models_label(label, glyph.name, notation) else superscript
    if value := calls.applied(reader, glyph):
        if superscript and spelling(superscript) != "2":
            raise place.error(
                "This mark on a function could be a power, an inverse or a derivative.",
                "Put a power after the bracket.",
            )
        return reader.raised(value, superscript) if superscript else reader.scripted(value)
    node = meaning(glyph, reader, place)
    if superscript is None and calls.at_index(reader, node):
        return reader.scripted(calls.indexed(reader, node))
    is_before_bracket = reader.at("(", "[") and superscript is None
    if notation.clues and node == Name(glyph.name):
        (notation.clues.before_brackets if is_before_bracket else notation.clues.bare).add(
            glyph.name
        )
    if is_before_bracket and reader.at("(") and not reader.peek().expanded:
        return calls.before_bracket(reader, glyph, node, place)
    return reader.raised(node, superscript)
