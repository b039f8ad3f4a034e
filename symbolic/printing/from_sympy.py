"""sympy expressions as syntax trees. What the language cannot say is refused."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from types import MappingProxyType

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import InputError
from symbolic.core.infinities import InfiniteSign
from symbolic.core.nodes import with_nodes
from symbolic.extrema.nodes import Extremum, Transposed
from symbolic.language.notation import is_name
from symbolic.language.tree import (
    APPLY,
    FOR_ALL,
    INDEX,
    Chain,
    Logic,
    Name,
    Negate,
    Node,
    Number,
    Power,
    Transpose,
    call,
    infix,
    join,
    names,
    whole,
)
from symbolic.matrices.declared import (
    GRADIENT,
    Declared,
    Determinant,
    Entry,
    Expectation,
    ForAll,
    Independent,
    LeastEigenvalue,
    MatrixExpectation,
    MatrixSum,
    PowerNorm,
    PseudoInverse,
)
from symbolic.matrices.nodes import (
    MatrixInverse,
    Mean,
    OperatorNorm,
    transpose,
)
from symbolic.modelling.model import Model
from symbolic.printing.from_models import model_part
from symbolic.printing.pieces import cannot_say, fresh_name, is_matrix
from symbolic.printing.rewriting import in_known_functions
from symbolic.printing.text import to_text

_SAME_NAME = "exp log sign floor sin cos tan asin acos atan sinh cosh tanh erf erfc gamma zeta"
_FUNCTIONS = with_nodes(
    {
        **{getattr(sp, name): name for name in _SAME_NAME.split()},
        sp.Abs: "abs",
        sp.ceiling: "ceil",
        sp.Min: "min",
        sp.Max: "max",
        sp.factorial: "factorial",
        sp.binomial: "binomial",
        Mean: "mean",
        OperatorNorm: "opnorm",
    }
)
_CONSTANTS: dict[sp.Basic, Node] = {
    sp.pi: Name("pi"),
    sp.oo: Name("oo"),
    -sp.oo: Negate(Name("oo")),
    sp.E: call("exp", whole(1)),
    sp.true: Chain((whole(0), whole(0)), ("==",)),
    sp.false: Chain((whole(0), whole(1)), ("==",)),
}
_RANGES = with_nodes({sp.Sum: "sum", sp.Product: "product", sp.Integral: "integrate"})
_NO_NAMES: Mapping[sp.Basic, str] = MappingProxyType({})


@dataclass(frozen=True, kw_only=True)
class Style:
    """If `is_tidy`, a completed square leads its sum.

    If `is_typeset`, a number that is added to a matrix has its I, and in a product small letters
    come before capitals, and the symbols in `last` come last.
    """

    is_tidy: bool = False
    is_typeset: bool = False
    last: frozenset[sp.Basic] = frozenset()

    def term_order(self, term: sp.Expr) -> tuple[bool, bool]:
        is_square = self.is_tidy and term.is_Pow and term.base.is_Add and term.exp == 2
        return not is_matrix(term), not is_square

    def factor_order(self, factor: sp.Expr) -> tuple[bool, int]:
        base = factor.base if factor.is_Pow else factor
        if not self.is_typeset or is_matrix(factor) or factor.is_Rational:
            return is_matrix(factor), 0
        if base in self.last or not (base.is_Atom or base.is_Add):
            return False, 4
        return False, 3 if base.is_Add else 2 if str(base)[0].isupper() else 1


_PLAIN = Style()


def to_tree(
    expression: sp.Basic,
    *,
    model: Model | None = None,
    named: Mapping[sp.Basic, str] = _NO_NAMES,
    covariance: str = "Sigma",
    target: str = "beta",
    style: Style = _PLAIN,
) -> Node:
    """The tree of a sympy expression or condition.

    `named` parts are replaced by their names. Spectral sums are written with the `covariance`
    and the `target`. A model's quantity is written by name; given the `model`, also with the
    values that its parameters have been moved to, as in `at(R, lam, 0)`.
    """
    expression = sp.sympify(expression, strict=True)
    known: dict[sp.Basic, Node] = {part: Name(name) for part, name in named.items()}
    taken = {s.name for s in expression.atoms(sp.Symbol) if not s.is_Dummy} | {*named.values()}
    for dummy in sp.ordered(s for s in expression.free_symbols - known.keys() if s.is_Dummy):
        known[dummy] = fresh = fresh_name(dummy.name, taken)
        taken.add(fresh.name)
    known[EIGENVALUE] = Name(covariance)
    return Writer(known, Name(covariance), Name(target), model, style).tree(expression)


def expression_text(
    expression: sp.Basic,
    *,
    model: Model | None = None,
    named: Mapping[sp.Basic, str] = _NO_NAMES,
    covariance: str = "Sigma",
    target: str = "beta",
) -> str:
    """The expression in the claim language. The options are those of `to_tree`.

    >>> x, y = sp.symbols("x y")
    >>> expression_text(sp.Le(y - x**2 / 2, 1 / sp.sqrt(x)))
    'y - x^2/2 <= 1/sqrt(x)'
    """
    return to_text(
        to_tree(expression, model=model, named=named, covariance=covariance, target=target)
    )


def _is_negated(term: sp.Expr) -> bool:
    return bool(term.as_coeff_Mul()[0].is_extended_negative)


@dataclass(frozen=True)
class Writer:
    """Writes trees within one scope, in which the parts in `known` have a tree already."""

    known: Mapping[sp.Basic, Node]
    covariance: Name
    target: Name
    model: Model | None
    style: Style

    def tree(self, part: sp.Basic) -> Node:
        if part in self.known or part in _CONSTANTS:
            return self.known.get(part) or _CONSTANTS[part]
        if part.func in _FUNCTIONS:
            return call(_FUNCTIONS[part.func], *map(self.tree, part.args))
        if found := self._sympys_matrices(part):
            return found
        match part:
            case sp.Symbol():
                if not is_name(part.name):
                    raise InputError(f"'{part.name}' is not a name for a symbol.", "Rename it.")
                return Name(part.name)
            case sp.Integer():
                return whole(int(part))
            case sp.Float():
                # The shortest decimal that gives the float is what was typed: 0.1 is 1/10.
                value = Fraction(repr(float(part)) if part == float(part) else str(part))
                return Negate(Number(-value)) if value < 0 else Number(value)
            case sp.Add():
                return self._sum(part)
            case sp.Mul() | sp.Rational() | sp.Pow():
                return self._product(part)
            case sp.Rel():
                return Chain((self.tree(part.lhs), self.tree(part.rhs)), (part.rel_op,))
            case sp.And() | sp.Or():
                return Logic(type(part).__name__.lower(), tuple(map(self.tree, part.args)))
            case sp.polygamma() if part.args[0] == 0:
                return call("digamma", self.tree(part.args[1]))
            case sp.CRootOf():
                polynomial = part.poly.as_expr(sp.Symbol("t"))
                return call("real_root", self.tree(polynomial), whole(part.index + 1))
            case InfiniteSign():
                return self.tree(part.as_cases())
            case sp.Piecewise():
                parts = [p for piece in part.args for p in piece if p is not sp.true]
                return call("cases", *map(self.tree, parts))
        found = self._declared(part) or self._analysis(part) or model_part(self, part)
        return found or self._rewritten(part)

    def _sympys_matrices(self, part: sp.Basic) -> Node | None:
        """A user's own matrix expressions and indexed terms. sympy counts entries from 0."""
        match part:
            case sp.MatrixSymbol():
                return self.tree(sp.Symbol(part.name))
            case sp.Indexed():
                return call(INDEX, self.tree(part.base.label), *map(self.tree, part.indices))
            case MatrixElement():
                return call(INDEX, *map(self.tree, (part.parent, part.i + 1, part.j + 1)))
            case sp.Identity() | sp.ZeroMatrix():
                return Name("I") if isinstance(part, sp.Identity) else whole(0)
            case sp.Transpose():
                return Transpose(self.tree(part.arg))
            case sp.MatPow():
                return Power(self.tree(part.base), self.tree(part.exp))
            case sp.MatMul() | sp.MatAdd():
                return join("*" if isinstance(part, sp.MatMul) else "+", *map(self.tree, part.args))
            case sp.Trace() | sp.Determinant() if part.has(sp.MatrixSymbol):
                return call("tr" if isinstance(part, sp.Trace) else "det", self.tree(part.arg))
        return None

    def _declared(self, part: sp.Basic) -> Node | None:
        match part:
            case Declared():
                name, arguments = (
                    Name(part.name.partition(".")[0]),
                    [self.tree(a) for a in part.arguments],
                )
                is_term = part.is_any("sequence", "iid")
                form = "grad" if part.is_any(GRADIENT) else INDEX if is_term else APPLY
                value = call(form, name, *arguments) if arguments else name
                return Transpose(value) if getattr(part, "transposed", False) else value
            case Entry():
                matrix, row, column = map(self.tree, part.args)
                is_vector = getattr(part.args[0], "shape", (0, 0))[1] == 1
                return call(INDEX, matrix, row, *([] if is_vector else [column]))
            case Determinant() | Expectation() | MatrixExpectation() | PseudoInverse():
                name_of = {Determinant: "det", PseudoInverse: "pinv"}
                return call(name_of.get(type(part), "mean"), self.tree(part.args[0]))
            case MatrixSum():
                variable, *ends = part.args[1]
                return call("sum", *self._bind(part.args[0], variable), *map(self.tree, ends))
            case LeastEigenvalue() | PowerNorm() | Independent():
                names = {LeastEigenvalue: "eigmin", PowerNorm: "norm", Independent: "independent"}
                return call(names[type(part)], *map(self.tree, part.args))
            case Extremum():
                return self._extremum(part)
            case Transposed():
                return Transpose(self.tree(part.args[0]))
            case ForAll():
                variable, guard, condition = part.args
                statement, name = self._bind(condition, variable)
                inner = replace(self, known={**self.known, variable: name})
                return call(
                    FOR_ALL, statement, name, *([] if guard is sp.true else [inner.tree(guard)])
                )
        return None

    def _extremum(self, node: Extremum) -> Node:
        variable = node.variable
        taken = {n for s in node.free_symbols for n in names(self.tree(s))}
        name = fresh_name(variable.name.partition(".")[0], taken)
        own: dict[sp.Basic, Node] = {transpose(variable): Transpose(name), variable: name}
        inner = replace(self, known={**self.known, **own})
        guard = [] if node.guard is sp.true else [inner.tree(node.guard)]
        return call(node.word, inner.tree(node.body), name, *guard)

    def _rewritten(self, part: sp.Basic) -> Node:
        rewritten = in_known_functions(part)
        if rewritten is None:
            raise cannot_say(f"sympy's {type(part).__name__}")
        return self.tree(rewritten)

    def _sum(self, total: sp.Add) -> Node:
        terms = sorted(total.as_ordered_terms(), key=self.style.term_order)
        leading = next((i for i, term in enumerate(terms) if not _is_negated(term)), 0)
        first = terms.pop(leading)

        def written(term: sp.Expr) -> Node:
            if not (self.style.is_typeset and is_matrix(total)) or is_matrix(term):
                return self.tree(term)
            return Name("I") if term == 1 else join("*", self.tree(term), Name("I"))

        return infix(
            [written(first), *(written(-t if _is_negated(t) else t) for t in terms)],
            ["-" if _is_negated(term) else "+" for term in terms],
        )

    def _product(self, product: sp.Expr) -> Node:
        if _is_negated(product):
            return Negate(self.tree(-product))
        above: list[Node] = []
        below: list[Node] = []
        for factor in sorted(product.as_ordered_factors(), key=self.style.factor_order):
            if factor in self.known or not (factor.is_Pow or factor.is_Rational):
                above.append(self.tree(factor))
            elif factor.is_Rational:
                above += [whole(factor.p)] * (factor.p != 1)
                below += [whole(factor.q)] * (factor.q != 1)
            # 0^x is defined for x > 0 and 1/0^x is not, so a symbolic exponent keeps its sign.
            elif factor.exp.is_Number and factor.exp < 0 and not is_matrix(factor):
                below.append(self._power(factor.base, -factor.exp))
            else:
                above.append(self._power(factor.base, factor.exp))
        numerator = join("*", *above or [whole(1)])
        return join("/", numerator, join("*", *below)) if below else numerator

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Node:
        if exponent == 1:
            return self.tree(base)
        if exponent == sp.S.Half:
            return call("sqrt", self.tree(base))
        if isinstance(base, MatrixInverse) and exponent.is_Integer and base not in self.known:
            return self._power(base.args[0], -exponent)
        return Power(self.tree(base), self.tree(exponent))

    def _bind(self, body: sp.Basic, variable: sp.Symbol) -> tuple[Node, Name]:
        """The body and its bound variable, under a name that captures nothing."""
        taken = {n for s in body.free_symbols - {variable} for n in names(self.tree(s))}
        taken |= {n for part, tree in self.known.items() if not part.is_Symbol for n in names(tree)}
        name = fresh_name(variable.name, taken)
        return replace(self, known={**self.known, variable: name}).tree(body), name

    def _analysis(self, part: sp.Basic) -> Node | None:
        match part:
            case sp.Sum() | sp.Product() | sp.Integral():
                *inner, (variable, *ends) = part.limits
                if len(ends) != 2:
                    raise cannot_say("an integral without both of its ends")
                body = part.func(part.function, *inner) if inner else part.function
                return call(_RANGES[part.func], *self._bind(body, variable), *map(self.tree, ends))
            case sp.Limit():
                body, variable, point, side = part.args
                if not point.is_infinite and str(side) == "+-":
                    raise cannot_say("a limit from both sides at once")
                if not point.is_infinite and str(side) == "-":
                    body, point = body.subs(variable, -variable), -point
                return call("limit", *self._bind(body, variable), self.tree(point))
            case sp.Derivative() if all(v.is_Symbol for v, _ in part.variable_count):
                return self.derivative(self.tree(part.expr), part.variable_count)
            case sp.Subs() if len(part.variables) == 1:
                return call("at", *self._bind(part.expr, *part.variables), self.tree(*part.point))
        return None

    def derivative(self, node: Node, orders: Iterable[tuple[sp.Expr, sp.Expr | int]]) -> Node:
        for variable, order in orders:
            if order != 0:
                repeats = [] if order == 1 else [self.tree(sp.S(order))]
                node = call("diff", node, self.tree(variable), *repeats)
        return node
