"""What stands between bars: absolute values, and norms with their subscripts."""

import re
from typing import TYPE_CHECKING

from symbolic.language.latex.symbols import take_glyph
from symbolic.language.latex.tokens import Tokens, spelling
from symbolic.language.latex.vocabulary import ANY_RELATION, SIGNS, TIMES
from symbolic.language.shapes import Form, form
from symbolic.language.tree import Call, Node, call, join, names
from symbolic.language.usual import euclidean_norm

if TYPE_CHECKING:
    from symbolic.language.latex.values import ValueCursor

_NORMS = {
    **dict.fromkeys(("F", "Fro", "fro", "HS"), "norm"),
    **dict.fromkeys(("op", "OP", "sp", "spec", r"2\to2"), "opnorm"),
}
# Spaces of functions, Orlicz norms, the dual or nuclear norm, and the empirical one.
_OTHER_SPACES = re.compile(r"L|\\mathcal|\\psi|\*|\\star|[A-Za-z]{2}|.*,|n$")


def between_bars(reader: "ValueCursor") -> Node:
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
    return reader.scripted(absolute(reader, inside))


def absolute(reader: "ValueCursor", inside: Node) -> Node:
    notation = reader.notation
    is_shaped = form(inside, notation) is not Form.NUMBER
    if is_shaped and not (reader.at("|") or notation.clues or notation.model_names):
        raise reader.place(reader.peek(-1)).error(
            "Single bars around a vector or a matrix could be a norm, a determinant or entries.",
            r"Write \|v\|, \det A or \operatorname{abs}(A).",
        )
    return call("abs", inside)


def _norm(reader: "ValueCursor", operand: Node) -> Node:
    place, notation = reader.place(), reader.notation
    subscript, superscript = reader.scripts()
    if subscript and subscript[0].text == r"\ell" and spelling(subscript[1:2]) in ("_", "^"):
        subscript = reader.over(subscript[2:]).argument()
    kind = re.sub(r"\\(mathrm|mathsf|text|operatorname)|[{}]", "", spelling(subscript or ()))
    if not subscript or kind == "2":
        node = euclidean_norm(operand, notation)
        if notation.clues:
            notation.clues.unnamed_norms.append((operand, not subscript))
    elif kind in _NORMS:
        node = call(_NORMS[kind], operand)
    elif _OTHER_SPACES.match(kind) or (kind[:1] == "S" and form(operand, notation) is Form.MATRIX):
        raise place.error("This norm is not read.", r"Use \|v\|_p, \|v\|_A, \|A\|_F or \|A\|_{op}.")
    else:
        node = _with_parameter(reader, operand, subscript)
    return reader.raised(node, superscript)


def _with_parameter(reader: "ValueCursor", operand: Node, subscript: Tokens) -> Node:
    parameter, glyph = reader.value(subscript), take_glyph(reader.over(subscript))
    is_weight = any(name[0].isupper() for name in names(parameter))
    if not (is_weight or (glyph and form(parameter, reader.notation) is Form.MATRIX)):
        return call("norm", operand, parameter)
    if reader.notation.clues:
        reader.notation.clues.weights.append(parameter)
    return call("sqrt", call("dot", operand, join("*", parameter, operand)))
