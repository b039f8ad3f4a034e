"""Closed forms for the extrema in an expression, innermost first."""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp

from proofs_checks.sorts.extrema.one_variable import Optimiser, Valued
from proofs_checks.sorts.extrema.premises import QUICK, Premises, joined
from proofs_checks.sorts.extrema.vectors import over_a_vector
from symbolic.algebra.candidates import tidied
from symbolic.algebra.cells import axis_of
from symbolic.algebra.constraints import brief, substituted
from symbolic.algebra.domain import Domain
from symbolic.core.definedness import inside_of
from symbolic.core.nodes import Max, Min, own
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.extrema.nodes import Extremum
from symbolic.matrices.declared import DeclaredNumber, SortNode, has_sorts
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm
from symbolic.matrices.spectral import EffectiveRidge

_MOST_TERMS = 64
_ATOMS = (DeclaredNumber, SortNode, MatrixTrace, OperatorNorm, sp.Sum, sp.Product)


class Values:
    """`known` holds the value of each extremum that was met, or itself with inner ones gone.

    A value rests only on what holds in every place where its extremum was met.
    """

    def __init__(self, leads: Sequence[sp.Expr] = ()) -> None:
        self.known: dict[sp.Basic, sp.Basic] = {}
        self.steps: list[Step] = []
        self._leads = leads
        self._rests_on: dict[sp.Basic, tuple[sp.Basic, ...]] = {}

    def of(self, part: sp.Basic, premises: Premises) -> sp.Basic:
        if not part.has(Extremum):
            return part
        if not isinstance(part, Extremum):
            if isinstance(part, sp.Sum | sp.Product | sp.Integral):
                premises = premises.where(*inside_of(part))
            elif isinstance(part, sp.Limit):
                premises = premises.where(close_to(*part.args[1:3]))
            return part.func(*(self.of(argument, premises) for argument in part.args))
        earlier = self._rests_on.get(part, premises.assumed)
        shared = tuple(fact for fact in earlier if fact in premises.assumed)
        if part not in self.known or shared != earlier:
            premises, self._rests_on[part] = replace(premises, assumed=shared), shared
            guard = self.of(part.guard, premises)
            node = part.func(self.of(part.body, premises.where(guard)), part.variable, guard)
            found = None if sp.Tuple(*node.args).has(Extremum) else self._value(node, premises)
            self.known[part] = self.of(found[0], premises) if found else node
            if found:
                words = f"The {node.word} of {brief(node.body)} is {brief(found[0])}"
                self.steps.append(Step(Rule.SUBSTITUTE, None, words, (found[1],)))
        return self.known[part]

    def _value(self, node: Extremum, premises: Premises) -> Valued | None:
        if not node.variable.is_Symbol:
            return over_a_vector(node, premises)
        if found := _enumerated(node, premises):
            return found
        roots = [root for root in node.body.atoms(EffectiveRidge) if root.has(node.variable)]
        if roots:
            return self._in_fixed_point(node, roots[0], premises)
        names = _stand_ins(sp.Tuple(node.body, node.guard), node.free_symbols, premises)
        node = node.xreplace(names)
        if has_sorts(sp.Tuple(*node.args)):
            return None
        # Facts about the atoms carry over to their stand-ins; any others are left out.
        masked = replace(premises, assumed=tuple(a.xreplace(names) for a in premises.assumed))
        masked = replace(masked, assumed=tuple(masked.plain))
        leads = (lead.xreplace(names) for lead in self._leads if lead.is_commutative)
        usable = [p for p in leads if not has_sorts(p) and p.free_symbols <= node.free_symbols]
        found = Optimiser(node, masked, usable if node.is_point else ()).solve(masked)
        back = {
            n if n.is_Symbol else n.base: a if n.is_Symbol else sp.sqrt(a) for a, n in names.items()
        }
        return found and (own(found[0].xreplace(back)), found[1])

    def _in_fixed_point(self, node: Extremum, root: sp.Expr, premises: Premises) -> Valued | None:
        """Each positive ridge belongs to one positive fixed point, and is explicit in it."""
        x, (ridge, n, width, d, eigenvalue) = node.variable, root.args
        scale = ridge / x
        if width is not sp.oo or eigenvalue != 1 or sp.Tuple(n, d, scale).has(x):
            return None
        kappa = sp.Dummy("kappa", real=True)
        explicit = kappa * (n - d / (1 + kappa)) / scale
        body, guard = (
            part.xreplace({root: kappa}).xreplace({x: explicit}) for part in node.args[::2]
        )
        signs = relation(x, ">", 0) & (n > 0) & (d > 0) & (scale > 0)
        positive = premises.where(node.guard).prove(signs, QUICK)
        found = positive and self._value(node.func(body, kappa, guard & (kappa > 0)), premises)
        if not (positive and found):
            return None

        def ridge_at(point: sp.Expr) -> sp.Expr:
            if isinstance(point, sp.Piecewise):
                return point.func(*((ridge_at(value), where) for value, where in point.args))
            exact = point if point.is_infinite else explicit.xreplace({kappa: point})
            short = tidied(exact, premises.domain)
            return short if premises.prove(relation(short, "==", exact)) else exact

        words = f"Write {x.name} = {brief(explicit)}"
        step = Step(Rule.SUBSTITUTE, None, words, (positive, found[1]))
        return ridge_at(found[0]) if node.is_point else found[0], step


def close_to(variable: sp.Symbol, point: sp.Expr) -> sp.Basic:
    """A condition that holds from some time on, as the variable approaches the point."""
    if point.is_infinite:
        return relation(sp.sign(point) * variable, ">", 3)
    return relation(variable, ">", point) & relation(variable, "<", point + sp.Rational(1, 3))


def _stand_ins(part: sp.Basic, free: set[sp.Symbol], premises: Premises) -> dict[sp.Basic, sp.Expr]:
    """Symbols for the parts of other sorts in which no bound variable stands."""
    if not isinstance(part, _ATOMS) or not part.free_symbols <= free:
        return {k: v for each in part.args for k, v in _stand_ins(each, free, premises).items()}
    if any(total.has(sp.oo, -sp.oo) for total in part.atoms(sp.Sum, sp.Product)):
        return {}
    is_square = isinstance(part, MatrixTrace) and premises.prove(relation(part, ">=", 0), QUICK)
    sign = {"nonnegative" if is_square or part.is_nonnegative else "real": True}
    name = sp.Dummy(f"({brief(sp.sqrt(part) if is_square else part)})", **sign)
    return {part: name**2 if is_square else name}


def whole_range(node: Extremum, premises: Premises) -> tuple[sp.Expr, sp.Expr, Step] | None:
    """Ends between which a whole variable stays, so that it has finitely many values."""
    x, inside = node.variable, premises.where(node.guard)
    if not (x.is_Symbol and x.is_integer):
        return None
    domain = Domain.of(inside.plain)
    axis = axis_of(x, domain.constraints, domain)
    if not (axis.lower and axis.upper):
        return None
    low, high = axis.lower[0].value, axis.upper[0].value
    step = inside.prove(relation(low, "<=", x) & relation(x, "<=", high), QUICK)
    return (low, high, step) if step else None


def _enumerated(node: Extremum, premises: Premises) -> Valued | None:
    found = None if node.is_point else whole_range(node, premises)
    if not (found and found[0].is_Rational and found[1].is_Rational):
        return None
    wholes = range(sp.ceiling(found[0]), sp.floor(found[1]) + 1)
    if found[1] - found[0] > _MOST_TERMS:
        return None
    inside = {k: substituted(node.guard, {node.variable: sp.S(k)}, sp.nan) for k in wholes}
    if not set(inside.values()) <= {sp.true, sp.false}:
        return None
    terms = [node.moved(node.body, sp.S(k)) for k, meets in inside.items() if meets]
    value = (Max if node.side > 0 else Min)(*terms) if terms else -node.side * sp.oo
    step = joined(f"The range has {len(terms)} points", [found[2]], Rule.ENUMERATE)
    return (value, step) if step else None
