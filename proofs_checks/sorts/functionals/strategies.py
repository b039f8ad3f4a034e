"""The ways to prove a claim about sums and means that need no induction."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import sympy as sp

from proofs_checks.sorts.functionals.convexity import chords, class_bounds, jensen
from proofs_checks.sorts.functionals.events import tails
from proofs_checks.sorts.functionals.facts import Facts
from proofs_checks.sorts.functionals.moments import (
    cauchy_schwarz,
    families_in,
    hoelder,
    moment_determinants,
    products_of_assumptions,
    single_terms,
)
from symbolic.algebra.constraints import NONZERO, Constraint, brief
from symbolic.core.nodes import Abs
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.functionals.expansion import squared_vector
from symbolic.functionals.functional import (
    FUNCTIONALS,
    SUMS,
    Functional,
    distributed,
    gathered,
    outermost,
)
from symbolic.functionals.ranges import by_columns
from symbolic.matrices.declared import LeastEigenvalue, PowerNorm, has_sorts
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm, transpose
from symbolic.meaning.chance import depends_on_chance

_RULES = (
    (products_of_assumptions, cauchy_schwarz, tails, class_bounds),
    (moment_determinants, hoelder, single_terms, jensen, chords),
)


def by_linearity(goal: sp.Basic, facts: Facts) -> Step | None:
    if goal.has(*FUNCTIONALS):
        facts = facts.changed(at_length=False)
    scaled = goal.is_Relational and facts.normal(goal).has(sp.exp)
    given = [*facts.ground, *facts.instances(sp.Tuple(goal, facts.normal(goal)))] if scaled else []
    return _named(_in_any_scale(goal, [], given, facts), "linearity")


def by_the_assumptions(goal: sp.Basic, facts: Facts) -> Step | None:
    """With one more step of each recursion."""
    proof = facts.follows(goal, reach=1)
    return _named(proof, "the assumptions at the indices that occur")


def _named(proof: Step | None, method: str) -> Step | None:
    how = "By linearity, with each remaining sum, mean and term as an unknown"
    return proof and Step(Rule.SUBSTITUTE, None, how, (proof,), method)


def by_positivity(goal: sp.Basic, facts: Facts) -> Step | None:
    """Add the bounds that positivity gives, and leave the rest to the methods for numbers."""
    if not goal.has(*FUNCTIONALS):
        return None
    given = [*facts.ground, *facts.instances(sp.Tuple(goal, facts.normal(goal)))]
    families = families_in(sp.Tuple(goal, *given), facts)
    bounds: list[Step] = []
    for rules in _RULES:
        more = [step for rule in rules for family in families for step in rule(family)]
        if more and rules is _RULES[-1]:
            # A bound may bring in a total of another kind, as the mean of a squared sum does.
            reached = families_in(sp.Tuple(*(facts.normal(step.goal) for step in more)), facts)
            known = {family.functional.ends for family in families}
            new = (family for family in reached if family.functional.ends not in known)
            more += (step for family in new for step in products_of_assumptions(family))
        bounds += more

        relations = list(dict.fromkeys(step.goal for step in bounds))
        if more and (proof := _in_any_scale(goal, relations, given, facts)):
            shown = dict.fromkeys(replace(step, goal=brief(step.goal)) for step in bounds)
            how = "These bounds hold, and with linearity they give the claim"
            return Step(Rule.MONOTONE, None, how, (*shown, proof), "moment inequalities")
    return None


def _in_any_scale(
    goal: sp.Basic, bounds: list[sp.Basic], given: list[sp.Basic], facts: Facts
) -> Step | None:
    if (
        goal.is_Relational
        and facts.normal(goal).has(sp.exp)
        and (scaled := in_logarithms(goal, facts)) is not None
    ):
        logarithms = (in_logarithms(c, facts) for c in (*bounds, *given) if c.has(sp.exp))
        more = [c for c in logarithms if c is not None]
        if proof := facts.follows(scaled, *bounds, *more):
            return proof
    return facts.follows(goal, *bounds)


def in_logarithms(condition: sp.Basic, facts: Facts) -> sp.Basic | None:
    """A relation between two products of positive factors, as one between sums."""

    def logarithm(factor: sp.Expr) -> sp.Expr | None:
        if isinstance(factor, sp.exp):
            return factor.args[0]
        base, power = factor.as_base_exp()
        if not facts.knows(relation(base, ">", 0)):
            return None
        inner = logarithms(base) if base.is_Mul or isinstance(base, sp.exp) else None
        return power * (sp.log(base) if inner is None else inner)

    def logarithms(side: sp.Expr) -> sp.Expr | None:
        parts = [logarithm(factor) for factor in sp.Mul.make_args(side)]
        return None if any(part is None for part in parts) else sp.Add(*parts)

    if not (condition := facts.normal(condition)).is_Relational:
        return None
    left, right = map(logarithms, condition.args)
    return None if left is None or right is None else relation(left, condition.rel_op, right)


def term_by_term(goal: sp.Basic, facts: Facts) -> Step | None:
    """Totals of one kind are one total; what stands outside is spread evenly over it."""
    forms = (goal.has(sp.exp, sp.Product) and in_logarithms(goal, facts), goal, facts.normal(goal))
    for form in _relations(forms):
        claim = Constraint.of(form)
        for functional, body, rest in _gatherings(claim.expr) if claim.signs != NONZERO else ():
            if proof := _each_term(claim, functional, body, rest, facts):
                return proof
    return None


def _relations(forms: Iterable[object]) -> list[sp.Basic]:
    return [form for form in dict.fromkeys(forms) if isinstance(form, sp.Rel)]


def _gatherings(expression: sp.Expr) -> Iterator[tuple[Functional, sp.Expr, sp.Expr]]:
    nodes = {Functional.apart(n)[0].ends: n for n in outermost(expression, FUNCTIONALS)}
    for node in nodes.values():
        functional, body, rest = gathered(distributed(expression), node)
        if body != 0 and not functional.moves(rest):
            yield functional, body, rest


def _each_term(
    claim: Constraint, functional: Functional, body: sp.Expr, rest: sp.Expr, facts: Facts
) -> Step | None:
    is_filled = facts.knows(relation(functional.mass, ">", 0))
    options = [body + rest / functional.mass] if is_filled else []
    if (
        functional.ends
        and (is_filled or not claim.strict)
        and (rest != 0 or not is_filled)
        and facts.knows(Constraint(rest, claim.signs | {0}).relation)
    ):
        options.append(body)
    options += [tilted for each in options[:1] for tilted in _tilted(each, functional, facts)]
    shares = [*facts.values.items(), *((node, node) for node in outermost(rest, SUMS))]
    for weight, value in _alike(functional, shares) if rest != 0 else ():
        if is_filled and facts.has_value(1 / value):
            options.insert(0, body + rest * weight / value)
    inside = facts.assuming(*functional.inside)
    if not functional.ends:
        inside = inside.after("term_by_term")
    for option in options:
        each = Constraint(option, claim.signs)
        if proof := facts.work.prove(each.relation, inside):
            where = "At each index" if functional.ends else "For each outcome"
            return Step(
                Rule.MONOTONE, None, f"{where}, {each}", (proof,), "comparison term by term"
            )
    return None


def _alike(
    functional: Functional, values: Iterable[tuple[sp.Expr, sp.Expr]]
) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    """Of nodes with their values, those of this functional, as bodies."""
    for node, value in values:
        other, body = Functional.apart(node)
        if other.ends == functional.ends and body.is_commutative:
            yield functional.own(other, body), value


def _tilted(body: sp.Expr, functional: Functional, facts: Facts) -> Iterator[sp.Expr]:
    """Less its tangent in a quantity whose total is assumed. That adds nothing to the total."""
    z, names = sp.Dummy(real=True), {n: sp.Dummy(real=True) for n in outermost(body, FUNCTIONALS)}
    for quantity, value in _alike(functional, facts.values.items()):
        curve, centre = body.xreplace({**names, quantity: z}), value / functional.mass
        if curve.has(z) and not has_sorts(curve) and not functional.moves(curve):
            slope = curve.diff(z).xreplace({z: centre, **{v: n for n, v in names.items()}})
            is_plain = slope != 0 and not slope.has(sp.Derivative, sp.Subs)
            if is_plain and facts.has_value(sp.Tuple(slope, centre)):
                yield body - slope * (quantity - centre)


def by_the_triangle_inequality(goal: sp.Basic, facts: Facts) -> Step | None:
    """A norm of a total is at most the total of the norms. The least eigenvalue is concave."""
    kinds = (Abs, MatrixTrace, OperatorNorm, PowerNorm, LeastEigenvalue)
    for node in outermost(goal, kinds):
        inner = squared_vector(node) if isinstance(node, MatrixTrace) else node.args[0]
        for functional, body, rest in _gatherings(inner) if inner is not None else ():
            if rest != 0 and not facts.knows(relation(functional.mass, ">", 0)):
                continue
            each = body + rest / functional.mass if rest != 0 else body
            larger = _total_of_norms(node, functional, each)
            operator = ">=" if isinstance(node, LeastEigenvalue) else "<="
            fact = sp.Rel(node, larger, operator, evaluate=False)
            stronger = goal.xreplace({node: larger})
            if proof := through(stronger, goal, facts.assuming(fact), facts):
                how = f"By the triangle inequality, {brief(fact)}"
                return Step(Rule.MONOTONE, None, how, (proof,), "the triangle inequality")
    return None


def _total_of_norms(node: sp.Expr, functional: Functional, each: sp.Expr) -> sp.Expr:
    if not isinstance(node, MatrixTrace):
        return functional(node.func(each, *node.args[1:]))
    numbers, word = each.args_cnc()
    vector = sp.Mul(*word)
    length = sp.sqrt(MatrixTrace(transpose(vector) * vector, node.args[1]))
    return functional(Abs(sp.Mul(*numbers)) * length) ** 2


def by_a_tangent(goal: sp.Basic, facts: Facts) -> Step | None:
    """With 1 + S for exp(S), or S - 1 for log(S), the claim may be linear in its totals."""
    for node in outermost(goal, (sp.exp, sp.log)):
        if node.has(*FUNCTIONALS) and not depends_on_chance(node):
            stronger = goal.xreplace({node: node.args[0] + (1 if isinstance(node, sp.exp) else -1)})
            if proof := through(stronger, goal, facts, facts.after("by_a_tangent")):
                return proof
    return None


def by_the_other_order(goal: sp.Basic, facts: Facts) -> Step | None:
    """A double sum over a triangle, taken by columns instead of rows."""
    turned = goal.xreplace({node: by_columns(node) for node in outermost(goal, SUMS)})
    if turned == goal or isinstance(goal, sp.Eq):
        return None
    # The inner sum is now often explicit, and one for the methods for totals.
    inner = facts.changed(
        at_length=True, tried=facts.tried | {"by_the_other_order", "by_induction"}
    )
    proof = term_by_term(turned, inner)
    return proof and Step(Rule.SUBSTITUTE, None, "Exchange the two sums", (proof,), proof.method)


def through(stronger: sp.Basic, goal: sp.Basic, linking: Facts, facts: Facts) -> Step | None:
    """Prove a stronger claim, from which the goal follows by the `linking` facts."""
    if stronger == goal or stronger is sp.false or not facts.has_value(stronger):
        return None
    if (link := linking.assuming(stronger).follows(goal)) is None:
        return None
    proof = facts.work.prove(stronger, facts)
    return proof and Step(Rule.SUBSTITUTE, None, "", (proof, link), proof.method)
