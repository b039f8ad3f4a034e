"""From concrete values to a sample that the kernel can recheck, and to a witness."""

from collections.abc import Mapping

import sympy as sp
from flint import ctx

from numeric.balls.digits import truth
from numeric.balls.enclosure import Encloser, Rules, Undefined, Unsupported
from numeric.direct.declared import Named
from numeric.instances.enclosures import OUTCOME, AlmostSurely, InstanceEncloser, outcomes
from numeric.instances.texts import array_text, instance_texts
from numeric.instances.values import Instance
from numeric.sampling.trial import Truth, truth_at
from proofs_checks.kernel.checks import Layer
from proofs_checks.kernel.evidence import Sample, Witness
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.witnesses.everywhere import Everywhere
from symbolic.core.statements import Point, Problem
from symbolic.matrices.declared import DeclaredMatrix, ForAll, Independent
from symbolic.meaning.chance import depends_on_chance
from symbolic.meaning.values import Value

_BITS_SHOWN = 256


def sample_of(
    problem: Problem, point: Point, instance: Instance, outcome: Mapping[str, int] | None = None
) -> Sample:
    """`point` has every symbol, sizes too, and `instance` every declared name."""
    encloser = InstanceEncloser(instance, outcome)
    matrices = {atom.name for atom in problem.parts.atoms(DeclaredMatrix) if atom.args[3] != 1}
    texts = instance_texts(instance, matrices, {symbol.name for symbol in point})

    def shown(value: Value) -> str:
        with ctx.workprec(_BITS_SHOWN):
            found = encloser.value(
                value.expression, Encloser(point, bits=_BITS_SHOWN, rules=encloser.rules)
            )
            return array_text(found, is_vector=value.shape is not None and value.shape[1] == 1)

    return Sample(
        point,
        texts=texts | {f"outcome({source})": str(k) for source, k in (outcome or {}).items()},
        rules={**encloser.rules, ForAll: Everywhere(encloser)},
        objects={name: Named(value) for name, value in instance.items()},
        exactly=_almost_surely,
        shown=shown,
    )


def _almost_surely(part: sp.Basic) -> sp.Basic:
    is_condition = not isinstance(part, sp.Expr | ForAll | Independent)
    return AlmostSurely(part) if is_condition and depends_on_chance(part) else part


def holds_everywhere(problem: Problem, point: Point, instance: Instance) -> bool:
    """Whether the `for all` assumptions are shown to hold."""
    encloser = InstanceEncloser(instance)
    rules: Rules = {**encloser.rules, ForAll: Everywhere(encloser)}
    quantified = (each for each in problem.assumptions if isinstance(each, ForAll))
    return all(truth(each, point, rules=rules, max_bits=64) for each in quantified)


def judged(problem: Problem, point: Point, instance: Instance) -> tuple[Truth, Sample]:
    """What Arb finds. Where a side is itself random, the sample is at its worst outcome."""
    exact, statement = problem.map(_almost_surely), problem.statement
    sample = sample_of(problem, point, instance)
    sides = [side for side in (statement.left, statement.right) if depends_on_chance(side)]
    if not sides:
        return truth_at(exact, point, sample.rules), sample
    try:
        with ctx.workprec(64):
            of = Encloser(point, bits=64, rules=sample.rules)
            choices = [at.point[OUTCOME] for _, at, _ in outcomes(of, lambda at: [*map(at, sides)])]
    except Undefined:
        choices = [{}]
    except Unsupported:
        return Truth.UNKNOWN, sample
    for chosen in choices:
        at_outcome = sample_of(problem, point, instance, chosen)
        if (found := truth_at(exact, point, at_outcome.rules)) not in (Truth.HOLDS, Truth.TIE):
            return found, at_outcome
    return found, sample


def witness_at(inquiry: Inquiry, point: Point, instance: Instance) -> Witness | None:
    """A witness, if Arb finds that the assumptions hold there and the statement fails."""
    found, sample = judged(inquiry.problem, point, instance)
    if found is not Truth.FAILS:
        return None
    return Witness(sample, layer=Layer.PRECISION, method="enclosure at a witness")
