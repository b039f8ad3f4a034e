"""A model in the per-sample convention, where the estimator is (X'X/n + lam)^-1 X'y/n."""

import re
from dataclasses import replace

import sympy as sp

from symbolic.modelling.model import DerivationStep, Model
from symbolic.modelling.parameters import lam, n

_PENALTY = sp.Symbol("mu", positive=True)


def per_sample(model: Model) -> Model:
    """The same theory with n*lam in place of lam, and `p` as another name for `d`.

    >>> from proofs_checks.models.ridge.theory import ridge
    >>> per_sample(ridge()).quantities["kappa"].args[0]
    lam*n
    """

    def derivation(name: str) -> tuple[DerivationStep, ...]:
        steps = model.derivation(name) if model.derivation else ()
        first = DerivationStep(
            f"The estimator (X'X/n + lam)^-1 X'y/n is (X'X + {_PENALTY})^-1 X'y, for",
            sp.Eq(_PENALTY, n * lam, evaluate=False),
        )
        return (first, *map(_in_penalty, steps))

    return replace(
        model,
        parameters=tuple(
            replace(p, meaning="ridge, beside X'X/n", growth=0) if p.symbol == lam else p
            for p in model.parameters
        ),
        quantities={name: f.xreplace({lam: n * lam}) for name, f in model.quantities.items()},
        derivation=derivation,
        ridge_scale=n,
        synonyms={"p": "d"},
    )


def _in_penalty(step: DerivationStep) -> DerivationStep:
    result = None if step.result is None else step.result.xreplace({lam: _PENALTY})
    return replace(step, text=re.sub(r"\blam\b", _PENALTY.name, step.text), result=result)
