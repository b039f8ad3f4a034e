"""The second route to a value that Arb has certified: mpmath, on the tree as it was written."""

import sympy as sp

from numeric.direct.decimals import agrees
from numeric.direct.extrema import MAY_SEARCH
from numeric.direct.interpreter import Estimate, Interpreter, Valueless
from numeric.spectra.spectrum import Setting
from proofs_checks.studies.study import Study
from symbolic.core.errors import InputError, OutOfReach
from symbolic.extrema.nodes import Extremum
from symbolic.language.tree import Node
from symbolic.modelling.model import is_random

_SECONDS = 1.0
_SECONDS_IN_A_MODEL = 4.0


class DirectRoute:
    def __init__(self, study: Study, setting: Setting, digits: int) -> None:
        self._study, self._digits = study, digits
        self._interpreter = Interpreter(
            study.context.scope,
            {},
            digits=digits,
            objects={"spectrum": setting.spectrum, "matrices": setting.matrices, MAY_SEARCH: True},
            seconds=_SECONDS_IN_A_MODEL if study.model else _SECONDS,
        )

    def confirms(self, tree: Node, formula: sp.Expr, certified: str | None) -> bool:
        """Whether mpmath finds what Arb did: these digits, or for None that there is no value.

        False if it abstains. If it finds something else, that is a fault, and this raises.
        """
        try:
            estimate = self._estimate(tree, formula)
        except OutOfReach:
            return False
        except Valueless as reason:
            if certified is None:
                return True
            raise _fault(f"Arb finds a value, but mpmath meets {reason}") from None
        if certified is None:
            raise _fault("mpmath finds a value, but Arb finds none")
        if (is_agreed := agrees(estimate, certified, self._digits)) is False:
            if self._study.context.expression(tree)[0].has(Extremum):
                return False  # a search may miss a peak, or a value that is only approached
            raise _fault("mpmath's value lies outside the digits that Arb certifies")
        return bool(is_agreed)

    def _estimate(self, tree: Node, formula: sp.Expr) -> Estimate:
        if self._study.model is None or not is_random(self._study.context.expression(tree)[0]):
            return self._interpreter.value(tree)
        from numeric.direct.models import formula_value

        # A random expression stands for its equivalent, which exists only as a formula.
        return self._interpreter.estimate(lambda frame: formula_value(frame, formula))


def _fault(finding: str) -> InputError:
    return InputError(
        f"The two routes disagree, so no digit is printed: {finding}.",
        "This is a fault in phicurve. Please report it with this command.",
    )
