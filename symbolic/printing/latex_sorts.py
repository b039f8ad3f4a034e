"""The usual LaTeX for terms, entries, gradients, extrema and chance, where it reads back.

Any other call is set as an operator with its name.
"""

import re
from typing import TYPE_CHECKING

from symbolic.language import tree
from symbolic.language.latex.calls import may_hold_matrix
from symbolic.language.latex.ranges import variables_of
from symbolic.language.shapes import Form, form
from symbolic.language.terms import APART, plain_subscript, term
from symbolic.language.tree import Call, Chain, Name, Node
from symbolic.printing.latex_names import name_latex
from symbolic.printing.text import Level, to_text

if TYPE_CHECKING:
    from symbolic.printing.latex import Typesetter

_EXTREMA = {
    "sup": r"\sup",
    "inf": r"\inf",
    "argmin": r"\operatorname*{arg\,min}",
    "argmax": r"\operatorname*{arg\,max}",
}
_BY_A_LETTER = {"eigmax": "lambda_max", "eigmin": "lambda_min", "digamma": "psi", "Phi": "Phi"}
_SIMPLE_INDEX = re.compile(r"([0-9]+|[a-df-zA-Z])( [-+] ([0-9]+|[a-df-zA-Z]))*")


def sorted_call(setter: "Typesetter", node: Call) -> str | None:
    function, (first, *rest), notation = node.function, node.arguments, setter.notation
    match function:
        case tree.INDEX:
            return _indexed(setter, first, rest)
        case tree.APPLY:
            return setter.latex(first) + setter.listed(*rest)
        case tree.FOR_ALL:
            return _for_all(setter, node, "")
        case tree.IMPLIES:
            return rf"{setter.latex(first)} \implies {setter.latex(rest[0])}"
        case "pinv":
            return setter.base(first) + r"^{\dagger}"
        case "prob":
            return r"\Pr" + setter.listed(first)
        case "norm" if rest:
            power = to_text(rest[0])
            is_usual = power != "2" and re.fullmatch(r"[0-9]+|[pqr]|oo", power)
            bars = setter.enclosed(r"\lVert ", first, r"\rVert")
            return f"{bars}_{{{setter.latex(rest[0])}}}" if is_usual else None
        case "grad" if isinstance(first, Name) and first.name in notation.functions:
            if form(rest[0], notation) is Form.NUMBER:
                return f"{setter.latex(first)}'{setter.listed(*rest)}"
            return rf"\nabla {setter.latex(first)}{setter.listed(*rest)}"
        case "grad" if isinstance(rest[0], Name) and not notation.functions:
            return rf"\nabla_{{{setter.latex(rest[0])}}} {setter.at_least(Level.POWER, first)}"
    if function in _EXTREMA:
        operand = setter.at_least(Level.PRODUCT, first)
        return f"{_EXTREMA[function]}_{{{_range(setter, *rest)}}} {operand}"
    letter = _BY_A_LETTER.get(function)
    if letter and letter not in {*setter.used, *notation.abbreviations, *notation.model_names}:
        if not function.startswith("eig"):
            return rf"\{letter}{setter.listed(first)}"
        if may_hold_matrix(first, notation):
            return rf"\lambda_{{\{function[3:]}}}{setter.listed(first)}"
    return None


def _for_all(setter: "Typesetter", node: Node, ranges: str) -> str:
    if not (isinstance(node, Call) and node.function == tree.FOR_ALL):
        return setter.latex(node) + ranges
    statement, *rest = node.arguments
    return _for_all(setter, statement, rf"{ranges} \quad \forall {_range(setter, *rest)}")


def _range(setter: "Typesetter", variable: Node, guard: Node | None = None) -> str:
    if guard is None:
        return setter.latex(variable)
    if isinstance(guard, Chain) and variables_of(guard) == [variable]:
        return setter.latex(guard)
    return f"{setter.latex(variable)} : {setter.latex(guard)}"


def _indexed(setter: "Typesetter", base: Node, indices: list[Node]) -> str:
    notation, listed = setter.notation, ",".join(map(setter.latex, indices))
    is_simple = all(_SIMPLE_INDEX.fullmatch(to_text(index)) for index in indices)
    if is_simple and isinstance(base, Name):
        family = base.name.removesuffix(APART)
        letter = name_latex(family, notation)
        probe = family + "_i" * len(indices)
        found = term(probe, plain_subscript(probe), notation)
        is_taken = any(
            name.startswith(family + "_") and plain_subscript(name)
            for name in notation.abbreviations
        )
        is_free = not (is_taken or re.search(r"[_'^]|mathit", letter))
        if isinstance(found, Call) and found.arguments[0] == base and is_free:
            return f"{letter}_{{{listed}}}"
    return f"{setter.base(base)}[{listed}]"
