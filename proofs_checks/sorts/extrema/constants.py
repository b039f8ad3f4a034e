"""The method for `f == O(g)` on a whole domain: a constant, or a path that outgrows every one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from proofs_checks.kernel.evidence import (
    Evidence,
    Proof,
    Sample,
    Stuck,
    Witness,
    decides,
    strongest,
)
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.extrema import bounds
from proofs_checks.sorts.extrema.conclusion import concluded
from proofs_checks.sorts.extrema.paths import START, T, at_stop, grows, ratios_along
from proofs_checks.sorts.extrema.premises import QUICK, Premises, joined, quiet
from proofs_checks.sorts.extrema.theory import stated
from proofs_checks.sorts.extrema.values import Values
from symbolic.algebra.constraints import brief, by_name
from symbolic.core import definedness
from symbolic.core.budget import Budget
from symbolic.core.errors import InputError
from symbolic.core.evident import BINDERS
from symbolic.core.nodes import Abs
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.core.rewriting import rewrite_nodes
from symbolic.core.statements import Point, Problem, Rate
from symbolic.extrema.nodes import HasConstant
from symbolic.matrices.declared import DeclaredMatrix, PowerNorm, has_sorts
from symbolic.matrices.nodes import MatrixTrace
from symbolic.spectral.lowering import in_radicals

_CONSTANTS = (1, 2, 4, 10, 100, 10**4, 10**8)
_MOST_PATHS, _MOST_CONSTANTS, _SECONDS_FOR_PATHS = 4, 3, 1.2
_STARTS = (START, 1000)
_NEITHER = (
    "Neither a constant nor a path on which the ratio grows was found. Try naming the constant."
)


def by_constant(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    problem = stated(inquiry)
    premises, values = Premises(inquiry, (), budget).where(*problem.assumptions), Values()
    values.of(problem.statement.left, premises.within(0.3))
    problem = problem.map(lambda part: part.xreplace(values.known))
    problem = in_radicals(problem) or problem
    premises = replace(premises, assumed=()).where(*problem.assumptions)
    pairs = [tuple(node.args) for node in sp.ordered(problem.statement.left.atoms(HasConstant))]
    proofs, named = list(values.steps), []
    for small, large in pairs:
        least, witness = _search(problem, small, large, premises.within(0.5))
        if witness and witness.argument:
            yield replace(witness, argument=joined("", (*values.steps, witness.argument)))
            return
        if found := _constant(small, large, least, premises.within(0.9)):
            named.append(f"|{brief(small)}| <= {found[0]}*|{brief(large)}|")
            proofs.append(Step(Rule.SUBSTITUTE, None, named[-1], (found[1],)))
    if len(named) < len(pairs):
        yield Stuck(detail=_NEITHER)
        return
    done = concluded(problem, Step(Rule.SPLIT, None, "", tuple(proofs)), premises)
    detail = f"On the whole domain, {' and '.join(named)}."
    yield replace(done, detail=detail) if isinstance(done, Proof) else done


def _size(value: sp.Expr, premises: Premises) -> tuple[sp.Expr, Step]:
    for way in (1, -1):
        if step := quiet(premises.prove(relation(way * value, ">=", 0), QUICK)):
            return way * value, step
    return Abs(value), Step(Rule.SIGNS, None)


def _constant(
    small: sp.Expr, large: sp.Expr, least: float, premises: Premises
) -> tuple[int, Step] | None:
    (top, first), (bottom, second) = _size(small, premises), _size(large, premises)
    constants = [c for c in _CONSTANTS if c >= least * (1 - 1e-9)][:_MOST_CONSTANTS]
    for seconds in (QUICK, 8 * QUICK)[sp.Tuple(top, bottom).has(*BINDERS) :]:
        for constant in constants:
            share = replace(premises, budget=premises.budget.at_most(seconds))
            if step := bounds.prove(relation(top, "<=", constant * bottom), share):
                return constant, Step(Rule.SPLIT, None, "", (first, second, step))
        if seconds == QUICK and (found := _by_terms(top, bottom, premises)):
            return found[0], Step(Rule.SPLIT, None, "", (first, second, found[1]))
    return None


def _by_terms(top: sp.Expr, bottom: sp.Expr, premises: Premises) -> tuple[int, Step] | None:
    """Each term of a sum below a multiple of some term of the bound, none of which is negative."""
    terms, parts = sp.Add.make_args(top), sp.Add.make_args(bottom)
    if not (terms[1:] or parts[1:]):
        return None
    total, steps = 0, [quiet(premises.prove(relation(p, ">=", 0), QUICK)) for p in parts]
    for term in terms if all(steps) else ():
        tries = ((c, part) for c in _CONSTANTS[::2] for part in dict.fromkeys((*parts, bottom)))
        for constant, part in tries:
            if step := premises.prove(relation(term, "<=", constant * part), QUICK):
                total, steps = total + constant, [*steps, step]
                break
        else:
            return None
    return (total, whole) if (whole := joined("Term by term", steps)) else None


def _search(
    problem: Problem, small: sp.Expr, large: sp.Expr, premises: Premises
) -> tuple[float, Witness | None]:
    """The largest ratio that was seen, and a path on which it is proved to have no bound."""
    problem, texts = _on_flat_vectors(replace(problem, statement=Rate(large, small, "o", T, sp.oo)))
    if has_sorts(problem.parts) or not premises.budget.searching:
        return 0.0, None
    premises = replace(premises, assumed=()).where(*problem.assumptions)
    large, small = problem.statement.left, problem.statement.right
    quick = replace(premises, budget=premises.budget.at_most(_SECONDS_FOR_PATHS))
    least, steep = 0.0, list[Point]()
    for path, ratios in ratios_along(small, large, quick):
        least = max(least, *map(float, ratios))
        if grows(ratios) and len(steep := [*steep, path]) == _MOST_PATHS:
            break
    for path in steep:
        if witness := _outgrown(problem, path, premises, texts):
            return least, witness
    return least, None


def _outgrown(
    problem: Problem, path: Point, premises: Premises, texts: dict[str, str]
) -> Witness | None:
    if not set(problem.symbols) - {T} <= set(path):
        return None
    along = problem.map(lambda part: part.xreplace(path))
    if along.parts.has(sp.nan, sp.zoo):
        return None
    small, large = along.statement.right, along.statement.left
    whole = (definedness.is_whole(value) for x, value in path.items() if x.is_integer)
    signs = (value > 0 for x, value in path.items() if x.is_positive)
    inside = sp.And(*along.assumptions, *whole, *signs)
    needs = (*along.obligations, definedness.of_power(small, sp.S.NegativeOne))
    near = tuple(definedness.near(needed, T, sp.oo) for needed in needs)
    for start in _STARTS:
        far = replace(premises, assumed=(start <= T,))
        stays = joined(
            "", (far.defined(sp.Tuple(inside, *path.values())), far.prove(inside, QUICK))
        )
        if stays is None:
            continue
        rate = Problem(statement=along.statement, obligations=near)
        with suppress(InputError):
            found = strongest(premises.inquiry.solve(rate, premises.within(0.5).budget))
            if isinstance(found, Proof) and decides(found):
                argument = joined("", (quiet(stays), found.step))
                return _path_witness(path, start, texts, sp.Tuple(small, large), argument)
        break
    return None


def _path_witness(
    path: Point, start: int, texts: dict[str, str], sides: sp.Tuple, argument: Step | None
) -> Witness:
    taken = {x.name for x in path}
    t = sp.Symbol(next(name for name in ("t", "s", "tau", "t_path") if name not in taken))
    places = {x.name: brief(path[x].xreplace({T: t})) for x in by_name(path)}
    small, large = map(brief, sides.xreplace({T: t}))
    detail = f"No constant serves: as {t} grows, {small} outgrows every multiple of {large}."
    return Witness(
        Sample(at_stop(path, start), places | texts), argument, (None, None), detail=detail
    )


def _on_flat_vectors(problem: Problem) -> tuple[Problem, dict[str, str]]:
    """The problem where every vector has one value in its first m entries, and 0 in the others."""
    vectors = problem.parts.atoms(DeclaredMatrix)
    sizes = {max(vector.shape, key=lambda size: size != 1) for vector in vectors}
    if len(sizes) != 1 or any(v.traits or v.arguments or 1 not in v.shape for v in vectors):
        return problem, {}
    (size,) = sizes
    m = sp.Symbol("entries", integer=True)
    values = {v: sp.Symbol(f"{v.name}_1", real=True) for v in vectors}
    if {x.name for x in problem.symbols} & {x.name for x in (m, *values.values())}:
        return problem, {}

    def flat(node: sp.Expr) -> sp.Expr:
        if isinstance(node, PowerNorm):
            words, length = node.args[0], 1
        else:
            words, length = node.args[0], 2 if node.args[1] == 1 else 0
        terms = sp.Add.make_args(sp.expand(words))
        if any(len(term.args_cnc()[1]) != length for term in terms):
            return node
        entry = words.xreplace(values)
        return entry * m if length == 2 else Abs(entry) * m ** (1 / node.args[1])

    scalar = problem.map(lambda part: rewrite_nodes(part, (PowerNorm, MatrixTrace), flat))
    assumed = (*scalar.assumptions, m >= 1, m <= size)
    texts = {v.name: f"{values[v]} in each of the first {m}, then 0" for v in vectors}
    return replace(scalar, assumptions=assumed), texts
