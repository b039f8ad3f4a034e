"""A syntax tree as LaTeX that needs only amsmath and reads back as the same tree.

Everything printed comes from the tree, so nothing of the user's own LaTeX is passed on.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from symbolic.language import tree
from symbolic.language.latex.calculus import open_variables
from symbolic.language.latex.vocabulary import FUNCTION_LETTERS, LOEWNER
from symbolic.language.notation import STANDARD, USUAL_FUNCTIONS, Notation
from symbolic.language.shapes import Form, form
from symbolic.language.tree import (
    Asymptotic,
    Call,
    Chain,
    Infix,
    Logic,
    Name,
    Negate,
    Node,
    Number,
    Power,
    Transpose,
    children,
    free_names,
    infix,
    is_product,
    is_sum,
    names,
)
from symbolic.language.usual import may_be_matrix
from symbolic.printing.latex_names import name_latex
from symbolic.printing.latex_sorts import sorted_call
from symbolic.printing.text import Level, decimal_parts, level

_RELATIONS = {"==": "=", "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "~": r"\sim"}
_LOEWNER = {sign: command for command, sign in LOEWNER.items()}
_OWN_COMMAND = ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "min", "max")
_HEADS = {
    **{name: "\\" + name for name in _OWN_COMMAND},
    "asin": r"\arcsin",
    "acos": r"\arccos",
    "atan": r"\arctan",
    "gamma": r"\Gamma",
    "zeta": r"\zeta",
    "det": r"\det",
    "cov": r"\operatorname{Cov}",
    "Otilde": r"\tilde{O}",
    "var": r"\operatorname{Var}",
    "real_root": r"\operatorname{realroot}",
    "O": "O",
    "o": "o",
    "Omega": r"\Omega",
    "Theta": r"\Theta",
}
_ENCLOSING = {
    "abs": (r"\lvert ", r"\rvert", ""),
    "floor": (r"\lfloor ", r"\rfloor", ""),
    "ceil": (r"\lceil ", r"\rceil", ""),
    "dot": (r"\langle ", r"\rangle", ""),
    "norm": (r"\lVert ", r"\rVert", ""),
    "opnorm": (r"\lVert ", r"\rVert", r"_{\mathrm{op}}"),
}
# Written in front of their operand, these would take in whatever followed them in a product.
_OPEN_ENDED = ("sum", "product", "limit", "diff", "integrate")
_CLOSED = ("binomial", "zeta", "gamma", tree.INDEX, tree.APPLY)
_OPENINGS = ("(", r"\left(", r"\bigl(", r"\Bigl(")
_STARTS_WITH_D = re.compile(r"d\b")
# A name of several letters on either side of a joint (the line break) needs a space to show.
_WORD_AT_JOINT = re.compile(r"\n\\mathit\{|\\mathit\{[^{}]*\}\n")
_BRACKET = re.compile(r"[(\[]|\\l(angle|Vert|vert)")
_TALL = (r"\frac", r"\sum", r"\prod", r"\int", r"\binom", r"\begin", r"\lim")


def to_latex(node: Node, *, notation: Notation = STANDARD) -> str:
    r"""The tree as LaTeX, without $ signs. A model's names are shown in their usual notation.

    >>> from symbolic.language.parser import parse
    >>> print(to_latex(parse("2*beta_hat^2/sqrt(n) <= 1")))
    \frac{2 \hat{\beta}^{2}}{\sqrt{n}} \le 1
    """
    return Typesetter(notation, frozenset(names(node))).latex(node)


def _is_open_ended(node: Node) -> bool:
    return isinstance(node, Call) and node.function in (*_OPEN_ENDED, *tree.EXTREMA, "grad")


def _is_fraction(node: Node) -> bool:
    """Products with one division are set as a fraction; with more they stay on the line."""
    return isinstance(node, Infix) and node.operators[-1] == "/" and node.operators.count("/") == 1


@dataclass(frozen=True)
class Typesetter:
    notation: Notation
    used: frozenset[str]
    is_displayed: bool = False

    def latex(self, node: Node) -> str:
        match node:
            case Number():
                digits, exponent = decimal_parts(node.value)
                return rf"{digits} \times 10^{{{exponent}}}" if exponent else digits
            case Name():
                return name_latex(node.name, self.notation)
            case Call():
                return sorted_call(self, node) or self._call(node)
            case Negate():
                return "-" + self.at_least(Level.PRODUCT, node.operand)
            case Transpose():
                return self.base(node.operand) + r"^{\top}"
            case Power(base, exponent) if form(base, self.notation) is Form.MATRIX and "T" in names(
                exponent
            ):
                # The second pair of braces tells it from a transpose.
                return f"{self.base(base)}^{{{{{self._script(exponent)}}}}}"
            case Power():
                return f"{self.base(node.base)}^{{{self._script(node.exponent)}}}"
            case Infix() if is_product(node):
                return self._product(node)
            case Infix() | Chain():
                return self._joined(node)
            case Logic():
                operands = (self.at_least(Level.CHAIN, operand) for operand in node.operands)
                return rf" \text{{ {node.operator} }} ".join(operands)
            case Asymptotic():
                approach = self._approach(Name(node.variable), node.point)
                return rf"{self.latex(node.relation)} \quad \text{{as }} {approach}"

    def _enclose(self, opening: str, inside: str, closing: str) -> str:
        """In a display, a bracket is also larger than those inside it."""
        if any(command in inside for command in _TALL):
            return rf"\left{opening}{inside}\right{closing}"
        if self.is_displayed and _BRACKET.search(inside):
            size = "Big" if r"\bigl" in inside else "big"
            return rf"\{size}l{opening}{inside}\{size}r{closing}"
        return f"{opening}{inside}{closing}"

    def enclosed(self, opening: str, node: Node, closing: str) -> str:
        return self._enclose(opening, self.latex(node), closing)

    def listed(self, *arguments: Node) -> str:
        return self._enclose("(", ", ".join(map(self.latex, arguments)), ")")

    def _bracketed(self, node: Node) -> str:
        return self.listed(node)

    def at_least(self, least: int, node: Node) -> str:
        return self.latex(node) if level(node) >= least else self._bracketed(node)

    def base(self, node: Node) -> str:
        """The node as something that can carry a superscript or a factorial sign."""
        text = self.latex(node)
        if isinstance(node, Call):
            is_closed = node.function in (*_ENCLOSING, *_CLOSED)
        else:
            is_closed = isinstance(node, Name | Number) and "^" not in text and "'" not in text
        return text if is_closed else self._enclose("(", text, ")")

    def _script(self, node: Node) -> str:
        """An exponent. A fraction of two short parts is set with a slash."""
        match node:
            case Negate(Infix() as inner) if is_product(inner):
                return "-" + self._script(inner)
            case Infix((Number() | Name() as top, Number() | Name() as bottom), ("/",)):
                return f"{self.latex(top)}/{self.base(bottom)}"
        return self.latex(node)

    def _joined(self, node: Infix | Chain) -> str:
        """Terms or sides. A sum over k is bracketed if a later term has a k of its own."""
        pieces: list[str] = []
        later: set[str] = set()
        is_loewner = any(form(side, self.notation) is Form.MATRIX for side in node.operands)
        signs = {**_RELATIONS, **_LOEWNER} if is_loewner else _RELATIONS
        for operator, operand in zip(node.operators[::-1], node.operands[::-1], strict=False):
            least = Level.PRODUCT if is_sum(node) else Level.SUM
            pieces += [self._term(least, operand, later), signs.get(operator, operator)]
            later |= free_names(operand) if is_sum(node) else set()
        return " ".join([self._term(Level.SUM, node.operands[0], later), *reversed(pieces)])

    def _term(self, least: Level, node: Node, later: set[str]) -> str:
        if open_variables(node) & later or getattr(node, "function", "") in ("argmin", "argmax"):
            return self._bracketed(node)
        return self.at_least(least, node)

    def _product(self, node: Infix) -> str:
        operands, operators = node.operands, node.operators
        if "/" not in operators:
            return self._factors(self._factor(operands[0]), operands)
        if operators.count("/") > 1:
            return self._on_the_line(node)
        index = operators.index("/")
        top = self.latex(infix(operands[: index + 1], operators[:index]))
        bottom = self.latex(operands[index + 1])
        if _STARTS_WITH_D.match(top):  # d x over d y would be a derivative
            bottom = re.sub(r"^d (?=[A-Za-z\\])(?!\\cdot)", r"d \\cdot ", bottom)
        return self._factors(rf"\frac{{{top}}}{{{bottom}}}", (node, *operands[index + 2 :]))

    def _on_the_line(self, node: Infix) -> str:
        text = self._factor(node.operands[0])
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            factor = self.base(operand) if isinstance(operand, Number) else self._factor(operand)
            text += (" / " if operator == "/" else r" \cdot ") + factor
        return text

    def _factor(self, node: Node, *, is_last: bool = False) -> str:
        if _is_fraction(node):
            return self.latex(node)
        if _is_open_ended(node) and not is_last:
            return self._bracketed(node)
        return self.at_least(Level.POWER, node)

    def _factors(self, text: str, operands: tuple[Node, ...]) -> str:
        """The first operand, already set as `text`, and the others beside it."""
        for index, (before, operand) in enumerate(pairwise(operands), start=2):
            factor = self._factor(operand, is_last=index == len(operands))
            gap = r" \, " if _WORD_AT_JOINT.search(f"{text}\n{factor}") else " "
            text += (r" \cdot " if _needs_dot(before, operand, factor) else gap) + factor
        return text

    def _approach(self, variable: Node, point: Node) -> str:
        return rf"{self.latex(variable)} \to {self.latex(point)}"

    def _call(self, node: Call) -> str:
        function, arguments = node.function, node.arguments
        if function in _OPEN_ENDED:
            return self._operator(function, *arguments)
        if function == "cases":
            return self._cases(arguments)
        if function == "factorial":
            return self.base(arguments[0]) + "!"
        parts = [self.latex(argument) for argument in arguments]
        if function in _ENCLOSING and (function == "dot" or len(parts) == 1):
            opening, closing, subscript = _ENCLOSING[function]
            if function == "norm" and may_be_matrix(arguments[0], self.notation):
                subscript = r"_{\mathrm{F}}"
            return self._enclose(opening, ", ".join(parts), closing) + subscript
        match function:
            case "sqrt":
                return rf"\sqrt{{{parts[0]}}}"
            case "binomial":
                return rf"\binom{{{parts[0]}}}{{{parts[1]}}}"
            case "mean":
                return r"\mathrm{E}" + self._enclose("[", parts[0], "]")
            case "at":
                return rf"\left. {parts[0]} \right|_{{{parts[1]} = {parts[2]}}}"
        head = _HEADS.get(function, rf"\operatorname{{{function}}}")
        return head + self._enclose("(", ", ".join(parts), ")")

    def _operator(self, function: str, body: Node, variable: Node, *rest: Node) -> str:
        name, ends = self.latex(variable), [self.latex(part) for part in rest]
        operand = self.at_least(Level.PRODUCT, body)
        if function == "product" and is_product(body) and not _is_fraction(body):
            operand = self._bracketed(body)
        match function:
            case "sum" | "product":
                command = r"\sum" if function == "sum" else r"\prod"
                return f"{command}_{{{name} = {ends[0]}}}^{{{ends[1]}}} {operand}"
            case "integrate":
                return rf"\int_{{{ends[0]}}}^{{{ends[1]}}} {operand} \, \mathrm{{d}} {name}"
            case "limit":
                return rf"\lim_{{{self._approach(variable, rest[0])}}} {operand}"
        order = f"^{{{ends[0]}}}" if ends else ""
        operand = self.at_least(Level.POWER, body)
        return rf"\frac{{\partial{order}}}{{\partial {name}{order}}} {operand}"

    def _cases(self, arguments: tuple[Node, ...]) -> str:
        rows = [
            rf"{self.latex(value)} & \text{{if }} {self.latex(condition)}"
            for value, condition in zip(arguments[::2], arguments[1::2], strict=False)
        ]
        if len(arguments) % 2:
            rows.append(rf"{self.latex(arguments[-1])} & \text{{otherwise}}")
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"


def _needs_dot(before: Node, node: Node, factor: str) -> bool:
    """Whether side by side the two would look like a number, a mixed number or a call."""
    if factor[0].isdigit() or (isinstance(before, Number) and re.match(r"\\frac\{\d", factor)):
        return True
    before = before.base if isinstance(before, Power) else before
    before = before.operand if isinstance(before, Transpose) else before
    is_term = isinstance(before, Call) and before.function == tree.INDEX
    if not (is_term or isinstance(before, Name)) or not factor.startswith(_OPENINGS):
        return False
    if not isinstance(before, Name):
        return True
    while isinstance(node, Power | Transpose) or (
        isinstance(node, Call) and node.function == "factorial"
    ):
        node = children(node)[0]
    is_function = (
        before.name.partition("_")[0] in FUNCTION_LETTERS or before.name in USUAL_FUNCTIONS
    )
    return not is_sum(node) or is_function
