"""From formulas to functions: each sum, integral and fixed point becomes a function of its own."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import InputError
from symbolic.core.rewriting import rewrite_nodes
from symbolic.matrices.nodes import MatrixAtom, MatrixTrace, has_random_matrix
from symbolic.matrices.spectral import (
    ROOTS,
    EffectiveRidge,
    FixedPoint,
    SpectralSum,
    TargetForm,
    at_eigenvalue,
)
from symbolic.printing.programs import matrices, routines
from symbolic.printing.programs.dialect import Dialect
from symbolic.printing.programs.special import for_numbers, for_symbols
from symbolic.printing.programs.statements import (
    COEFFICIENTS,
    EIGENVALUES,
    Assign,
    Function,
    Invocation,
    Return,
    ReturnSpectralSum,
    Statement,
    template,
)

_RANGES = (sp.Sum, sp.Product, sp.Integral)
_ROUTINES = (*_RANGES, sp.Limit, SpectralSum, MatrixTrace, *ROOTS)


class Program:
    """The functions for some formulas, each listed after those that it calls."""

    def __init__(self, dialect: Dialect) -> None:
        self.functions: list[Function] = []
        self._dialect = dialect

    def define(self, name: str, formula: sp.Expr, comment: str) -> None:
        untraced = formula.xreplace(dict.fromkeys(formula.atoms(MatrixTrace), sp.Dummy()))
        if untraced.has(MatrixAtom) or has_random_matrix(formula):
            raise InputError(
                "Code is generated for formulas, and this one holds a matrix.",
                "Take a trace or an inner product; for a random one, derive its equivalent.",
            )
        formula = self._prepared(formula)
        # The number of eigenvalues is the length of their array, not a further argument.
        spectral = formula.atoms(SpectralSum, EffectiveRidge, MatrixAtom)
        lengths = {_length(node) for node in spectral} - {None}
        if len(lengths) > 1:
            raise InputError("Code takes one spectrum of one length.", "Derive each part alone.")
        symbols = {length for length in lengths if length is not None and length.is_Symbol}
        parameters = tuple(s for s in _parameters(formula) if s not in symbols)
        body = self._returning(formula)
        for length in symbols & _outside_lengths(formula):
            body.insert(0, Assign(length, template("length", EIGENVALUES)))
        self.functions.append(
            Function(
                symbol=sp.Dummy(name),
                parameters=parameters,
                body=body,
                comment=comment,
                is_public=True,
            )
        )

    def _prepared(self, formula: sp.Expr) -> sp.Expr:
        # A model's ridge is declared positive, but the code may be called with 0.
        unsigned = {s: sp.Dummy(s.name, real=True) for s in sp.ordered(formula.free_symbols)}
        formula = rewrite_nodes(formula.xreplace(unsigned), EffectiveRidge, _closed_if_possible)
        if self._dialect.is_symbolic:
            return for_symbols(formula)
        return for_numbers(formula, self._dialect)

    def _returning(self, formula: sp.Expr) -> list[Statement]:
        steps, value = self._shared(formula)
        return [*steps, Return(value)]

    def _shared(self, formula: sp.Expr) -> tuple[list[Statement], sp.Basic]:
        """Statements that compute each shared part once, and the formula in their terms."""
        steps: list[Statement] = []
        values: dict[sp.Basic, sp.Basic] = {}
        for part in _shared_parts(formula):
            current = part.xreplace(values)
            local = sp.Dummy(_label(part), real=True)
            steps.append(Assign(local, self._called(current)))
            values[part] = local
        return steps, self._called(formula.xreplace(values))

    def _called(self, formula: sp.Basic) -> sp.Basic:
        """The formula with a call in place of each of its outermost routines."""
        nodes = dict.fromkeys(_outermost(formula))
        return formula.xreplace({node: self._routine(node) for node in nodes})

    def _helper(
        self,
        name: str,
        parameters: Sequence[sp.Symbol],
        body: Sequence[Statement],
        comment: str,
        *,
        is_scalar_only: bool = True,
    ) -> Invocation:
        function = Function(
            symbol=sp.Dummy(name),
            parameters=tuple(parameters),
            body=body,
            comment=comment,
            is_scalar_only=is_scalar_only,
        )
        self.functions.append(function)
        return Invocation(function.symbol, *parameters)

    def _routine(self, node: sp.Expr) -> sp.Expr:
        if isinstance(node, SpectralSum):
            return self._spectral_sum(node)
        if isinstance(node, ROOTS):
            return self._fixed_point(node)
        if isinstance(node, MatrixTrace):
            trace = template("trace_of_matrices", matrices.lowered(node.args[0], self._called))
            return self._helper("trace_of", _parameters(node), [Return(trace)], "")
        if isinstance(node, sp.Limit):
            body, variable, point, _ = node.args
            return template("limit", variable, self._called(body), self._called(point))
        return self._range(node)

    def _spectral_sum(self, node: SpectralSum) -> sp.Expr:
        elements = (sp.Dummy("eigenvalue", nonnegative=True), sp.Dummy("coefficient", real=True))
        is_form = isinstance(node, TargetForm)
        term = at_eigenvalue(node.summand, elements[0]) * (elements[1] ** 2 if is_form else 1)
        body = [ReturnSpectralSum(self._called(term), elements[: 1 + is_form])]
        return self._helper(f"{_label(node)}_of", _parameters(node), body, "")

    def _fixed_point(self, node: sp.Expr) -> sp.Expr:
        root = sp.Dummy("root", positive=True)
        width = sp.oo if isinstance(node, FixedPoint) else node.args[2]
        plain = [self._called(part) for part in (*node.args[:2], width)]
        count, rest = routines.split_freedom(node, root)
        shared, rest = self._shared(rest)
        body = [*shared, *routines.excess(plain, root, self._called(count), rest)]
        comment = "root*(n - df)*(1 - df/p) - lam, with df split so that nothing cancels."
        excess = self._helper("excess", (*_parameters(node), root), body, comment)
        body = routines.bisection(plain, _varying(excess, root), self._called(routines.rank(node)))
        comment = "The effective ridge of numbers, by bisection. At lam = 0, its limit from above."
        return self._helper("effective_ridge", _parameters(node), body, comment)

    def _range(self, node: sp.Expr) -> sp.Expr:
        *inner, (variable, *ends) = node.limits
        operand = node.func(node.function, *inner) if inner else node.function
        first, last = map(self._called, ends)
        parameters = (*(s for s in _parameters(operand) if s != variable), variable)
        term = self._helper("term", parameters, self._returning(operand), "", is_scalar_only=False)
        if self._dialect.is_symbolic and not isinstance(node, sp.Integral) and last is not sp.oo:
            last = sp.Max(last, first - 1)  # sympy gives a backward range a meaning; ours is empty
        if self._dialect.is_symbolic:
            return template(type(node).__name__.lower(), variable, term, first, last)
        if isinstance(node, sp.Integral):
            body: list[Statement] = [Return(template("integral", variable, term, first, last))]
            return self._helper("quadrature", _parameters(node), body, "")
        is_sum, is_infinite = isinstance(node, sp.Sum), last is sp.oo
        if first.is_infinite or (is_infinite and not is_sum):
            raise InputError(
                "Code is generated for finite products, and for sums from a finite start.",
                "Split the sum at 0, or write the product as exp(sum(log(...))).",
            )
        if is_infinite:
            body = routines.series(_varying(term, variable), first)
            return self._helper("series", _parameters(node), body, routines.SERIES_COMMENT)
        body = routines.finite_range(_varying(term, variable), first, last, is_sum=is_sum)
        return self._helper("finite_range", _parameters(node), body, "")


def _varying(call: Invocation, variable: sp.Symbol) -> Callable[[sp.Expr], sp.Expr]:
    return lambda value: call.xreplace({variable: value})


def _closed_if_possible(ridge: EffectiveRidge) -> sp.Expr:
    closed = routines.closed_form(ridge)
    return ridge if closed is None else closed


def _length(node: sp.Expr) -> sp.Expr | None:
    """The length of the spectrum that a node runs over, if it runs over one."""
    if isinstance(node, EffectiveRidge):
        return node.args[3] if EIGENVALUE in node.args[4].free_symbols else None
    if isinstance(node, MatrixAtom):
        return node.args[2]
    return node.dimension if isinstance(node, SpectralSum) else None


def _outside_lengths(formula: sp.Expr) -> set[sp.Symbol]:
    """The free symbols, but for those that only say how long the spectrum is."""

    def forget_length(node: sp.Expr) -> sp.Expr:
        position = 3 if isinstance(node, EffectiveRidge) else 1
        length = node.args[position] if _length(node) is None else sp.oo
        return node.func(*node.args[:position], length, *node.args[position + 1 :])

    for kind in (SpectralSum, EffectiveRidge):
        formula = rewrite_nodes(formula, kind, forget_length)
    return set(formula.free_symbols)


def _parameters(formula: sp.Expr) -> tuple[sp.Symbol, ...]:
    nodes = formula.atoms(SpectralSum, EffectiveRidge, MatrixAtom)
    named = {matrices.array_of(atom) for atom in formula.atoms(MatrixAtom)}
    arrays = [EIGENVALUES] * any(_length(node) is not None for node in nodes)
    arrays += [COEFFICIENTS] * (formula.has(TargetForm) or COEFFICIENTS in named)
    arrays += sorted(named - {EIGENVALUES, COEFFICIENTS}, key=str)
    numbers = _outside_lengths(formula)
    return (*arrays, *sorted(numbers, key=lambda s: (s.name, sp.default_sort_key(s))))


def _outermost(formula: sp.Basic) -> Iterator[sp.Expr]:
    if isinstance(formula, _ROUTINES):
        yield formula
    else:
        for part in formula.args:
            yield from _outermost(part)


def _shared_parts(formula: sp.Expr) -> list[sp.Expr]:
    """The parts worth a name, inner ones first. Those in a branch stay there: the branch that
    is not taken may be undefined. A fixed point is defined everywhere, and costly."""
    uses: Counter[sp.Expr] = Counter()

    def visit(part: sp.Basic) -> None:
        if part not in uses and not isinstance(part, (sp.Piecewise, *_ROUTINES)):
            for argument in part.args:
                visit(argument)
        uses[part] += 1

    visit(formula)
    free = formula.free_symbols
    roots = [r for r in sp.ordered(formula.atoms(*ROOTS)) if r.free_symbols <= free]
    shared = [
        part
        for part, count in uses.items()
        if isinstance(part, _ROUTINES)
        or (count > 1 and isinstance(part, sp.Expr) and any(a.args for a in part.args))
    ]
    return [part for part in dict.fromkeys([*roots, *shared]) if part != formula]


def _label(part: sp.Basic) -> str:
    if isinstance(part, SpectralSum):
        return "form" if isinstance(part, TargetForm) else "trace"
    if isinstance(part, ROOTS):
        return "kappa" if isinstance(part, FixedPoint) or part.args[2] is sp.oo else "nu2"
    return "part"
