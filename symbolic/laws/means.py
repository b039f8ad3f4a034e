"""The mean of an expression in independent variables with named laws."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations

import sympy as sp

from symbolic.core.errors import OutOfReach
from symbolic.core.evident import evident_signs
from symbolic.core.nodes import Max, Min, Sum, own
from symbolic.core.relations import relation
from symbolic.core.rewriting import rewrite_nodes
from symbolic.extrema.nodes import Extremum
from symbolic.language.declarations import LAWS
from symbolic.laws.closure import Holds, with_new_variables
from symbolic.laws.densities import TWO_POINTS, against_density, at_two_points
from symbolic.laws.isserlis import Gaussian, Isserlis
from symbolic.laws.normals import by_quadrants, degree, in_directions
from symbolic.laws.variables import is_tame, law_of, new_variable, signs, variables
from symbolic.matrices.declared import DeclaredMatrix, MatrixSum

_BINDERS = (sp.Product, sp.Integral, sp.Limit, Extremum, MatrixSum)
_MOST_TERMS = 12
_MOST_NESTED = 3


@dataclass
class Means:
    """It gives a value only to a mean that exists, and raises `OutOfReach` if it has none to give.

    `holds` proves a side condition. `total` takes integrals and sums against densities, and
    whether they are known to converge; if not, showing that is its task. `used` names the rules.
    """

    holds: Holds
    total: Callable[[sp.Expr, bool], sp.Expr]
    used: set[str] = field(default_factory=set)
    _known: dict[sp.Expr, sp.Expr] = field(default_factory=dict)

    def __call__(self, body: sp.Expr) -> sp.Expr:
        if not variables(body):
            return body
        if body not in self._known:
            self._known[body] = self._mean(rewrite_nodes(body, sp.Sum, _written_out))
        return self._known[body]

    def _mean(self, body: sp.Expr) -> sp.Expr:
        if not variables(body):
            return body
        if body.is_Add:
            return sp.Add(*map(self, body.args))
        if body.is_commutative and len(groups := _independent_factors(body)) > 1:
            return sp.Mul(*map(self, groups))
        if any(variables(binder) for binder in body.atoms(*_BINDERS)):
            # Inside one, a single form or entry stands for many.
            named = list(sp.ordered(variables(body)))
            if not (body.is_commutative and self._are_distinct(body, named)):
                raise OutOfReach
            value = self._of_two_points(body, named)
            return self._iterated(body, named) if value is None else value
        if (alike := with_new_variables(body, self.holds)) != body:
            self.used.add("the laws of sums of independent terms")
            return self(alike)
        if isinstance(body, sp.Sum) and is_tame(body):
            return Sum(self(body.function), *body.limits)
        named = list(sp.ordered(variables(body)))
        if not self._are_distinct(body, named):
            raise OutOfReach
        for rule in (self._of_polynomial, self._of_two_points, self._of_linear_forms):
            if (value := rule(body, named)) is not None:
                return value
        return self._iterated(body, named)

    def _are_distinct(self, body: sp.Expr, named: list[sp.Expr]) -> bool:
        """Whether each is one variable, and terms of one sequence have different indices."""
        return all(v.free_symbols <= body.free_symbols for v in named) and all(
            first.arguments and self.holds(relation(first.arguments[0], "!=", second.arguments[0]))
            for first, second in combinations(named, 2)
            if first.name == second.name
        )

    def _isserlis(self, named: list[sp.Expr]) -> Isserlis:
        return Isserlis({v: self._gaussian(v) for v in named if isinstance(v, DeclaredMatrix)})

    def _gaussian(self, variable: DeclaredMatrix) -> Gaussian:
        name, parameters = law_of(variable)
        if name == "normal":
            mean, covariance = parameters
            is_vector = variable.shape[1] == 1
            has_mean = mean == 0 or (is_vector and not mean.is_commutative)
            if has_mean and (is_vector or covariance.is_commutative):
                return Gaussian(mean, covariance, sp.S.One)
        elif all(parameter.is_commutative for parameter in parameters):
            entry = new_variable(name, *parameters)
            if sp.expand(self(entry)) == 0:  # each of these laws is then symmetric
                return Gaussian(sp.S.Zero, self(entry**2), sp.S.One, degree=3)
        raise OutOfReach

    def _of_polynomial(self, body: sp.Expr, named: list[sp.Expr]) -> sp.Expr | None:
        matrices = [v for v in named if isinstance(v, DeclaredMatrix)]
        numbers = {v: sp.Dummy(real=True) for v in named if v not in matrices}
        if matrices and is_tame(body) and degree(body.xreplace(numbers), tuple(LAWS)):
            self.used.add("Isserlis' theorem")
            return self(self._isserlis(named).mean(body))
        if not body.is_commutative:
            return self._of_matrix(body)
        if matrices or not degree(body, tuple(LAWS)) or not (len(named) > 1 or body.has(sp.Add)):
            return None
        terms = sp.Poly(body.xreplace(numbers), *numbers.values()).terms()
        moments = (
            coefficient * sp.Mul(*(self(v**k) for v, k in zip(named, powers, strict=True)))
            for powers, coefficient in terms
        )
        is_monomial = len(terms) == 1 and len(named) == 1 and body == named[0] ** terms[0][0][0]
        return None if is_monomial else sp.Add(*moments)

    def _of_matrix(self, body: sp.Expr) -> sp.Expr:
        numbers, matrices = (sp.Mul(*factors) for factors in body.args_cnc())
        if variables(matrices):
            raise OutOfReach
        return self(numbers) * matrices

    def _of_two_points(self, body: sp.Expr, named: list[sp.Expr]) -> sp.Expr | None:
        for variable in named:
            if variable.is_any(*TWO_POINTS) and variable.is_commutative:
                return sp.Add(*(p * self(there) for p, there in at_two_points(body, variable)))
        return None

    def _of_linear_forms(self, body: sp.Expr, named: list[sp.Expr]) -> sp.Expr | None:
        normals = [variable for variable in named if variable.is_any("normal")]
        if not normals or (len(normals) == 1 and normals[0].is_commutative):
            return None
        if is_tame(body) and (split := _by_differences(body)) != body:
            return self(split)
        plain, directions = in_directions(body, self._isserlis(normals).normal)
        if variables(plain) & set(normals) or len(directions) > 2:
            return None
        forms, symbols = list(directions), list(directions.values())
        means = [self(form) for form in forms]

        def covariance(i: int, j: int) -> sp.Expr:
            return sp.expand_mul(self(forms[i] * forms[j]) - means[i] * means[j])

        self.used.add("the law of linear forms in normal variables")
        if len(forms) < 2:
            new = {s: new_variable("normal", means[0], covariance(0, 0)) for s in symbols}
            return self(own(plain.xreplace(new)))
        variances = [covariance(0, 0), covariance(1, 1)]
        spread = [k for k in (0, 1) if is_tame(body) and self.holds(relation(variances[k], ">", 0))]
        if len(spread) == 2 and means == [0, 0]:
            first, second = (own(sp.sqrt(variance)) for variance in variances)
            correlation = covariance(0, 1) / (first * second)
            if (value := by_quadrants(plain, symbols, [first, second], correlation)) is not None:
                self.used.add("Stein's identity")
                return self(value)
        if not spread or (len(normals) == 2 and all(v.is_commutative for v in normals)):
            return None
        # One form is a multiple of the other, and something that is independent of that.
        i, j = spread[0], 1 - spread[0]
        slope = covariance(0, 1) / variances[i]
        z = new_variable("normal", sp.S.Zero, variances[i])
        rest = new_variable("normal", means[j], variances[j] - slope * covariance(0, 1))
        return self(own(plain.xreplace({symbols[i]: means[i] + z, symbols[j]: slope * z + rest})))

    def _iterated(self, body: sp.Expr, named: list[sp.Expr]) -> sp.Expr:
        tame = is_tame(body)
        if tame and len(named) > 1 and (expanded := _multiplied_out(body)) != body:
            return self(expanded)
        if len(named) > _MOST_NESTED or not all(variable.is_commutative for variable in named):
            raise OutOfReach
        # Only then is the convergence of the iterated totals the existence of the mean.
        is_signed = not {-1, 1} <= signs(body)
        if not (tame or is_signed or (len(named) == 1 and not _may_oscillate(body))):
            raise OutOfReach("It was not shown that a mean in the claim exists.")
        for variable in named:
            body = against_density(body, variable)
        return self.total(body, tame)


def _written_out(total: sp.Sum) -> sp.Expr:
    index, low, high = total.limits[0]
    count = high - low + 1
    if not (count.is_Integer and count <= _MOST_TERMS and variables(total)):
        return total
    return sp.Add(*(total.function.xreplace({index: low + k}) for k in range(count)))


def _independent_factors(body: sp.Expr) -> list[sp.Expr]:
    groups: dict[frozenset[str], sp.Expr] = {}
    for factor in sp.Mul.make_args(body):
        names = frozenset(variable.name for variable in variables(factor))
        for others in [others for others in groups if others & names or others == names]:
            names, factor = names | others, factor * groups.pop(others)
        groups[names] = factor
    return list(groups.values())


def _by_differences(body: sp.Expr) -> sp.Expr:
    """With max(a, b) as b + max(a - b, 0), in which one form decides."""

    def split(node: sp.Expr) -> sp.Expr:
        if len(node.args) != 2 or any(degree(part) != 1 for part in node.args):
            return node
        return node.args[1] + node.func(node.args[0] - node.args[1], 0)

    return rewrite_nodes(rewrite_nodes(body, Max, split), Min, split)


def _multiplied_out(body: sp.Expr) -> sp.Expr:
    """As a sum of products, as far as that helps to part the variables. Each term stays tame."""
    factors = []
    for factor in sp.Mul.make_args(body):
        if isinstance(factor, sp.exp) and degree(factor.args[0], tuple(LAWS)) == 1:
            factor = sp.Mul(*map(sp.exp, sp.Add.make_args(sp.expand_mul(factor.args[0]))))
        factors.append(sp.expand_multinomial(factor, deep=False))
    return sp.expand_mul(sp.Mul(*factors), deep=False)


def _may_oscillate(body: sp.Expr) -> bool:
    """Whether it may change sign without end, so that a total converges though not absolutely."""
    waves = body.atoms(sp.sin, sp.cos, sp.tan, sp.floor, sp.ceiling, sp.binomial, sp.gamma, sp.zeta)
    powers = (p.exp for p in body.atoms(sp.Pow) if -1 in evident_signs(p.base))
    others = body.atoms(sp.factorial, sp.polygamma, sp.Sum, sp.Product, sp.Integral, sp.Limit)
    return any(map(variables, (*waves, *powers, *others)))
