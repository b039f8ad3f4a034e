"""Standalone code for formulas. It needs nothing from this package to run."""

from collections.abc import Mapping

import sympy as sp

from symbolic.core.errors import InputError, suggest
from symbolic.matrices.filters import Filtered
from symbolic.matrices.spectral import TargetForm
from symbolic.printing.programs.lowering import Program
from symbolic.printing.programs.source import source
from symbolic.printing.programs.targets import DIALECTS

TARGETS = tuple(DIALECTS)


def to_code(definitions: Mapping[str, sp.Expr], target: str) -> str:
    """Source text with one function for each named formula, whose quantities are expanded.

    A function's arguments are the formula's symbols in alphabetical order. If it has sums over
    a spectrum, the array of `eigenvalues` comes first, then the target's `coefficients` if it
    needs them, and in C their `size`. Given matrices, in the eigenvectors' basis, follow
    in alphabetical order. A name that the language reserves gains a suffix.

    >>> x = sp.Symbol("lambda")
    >>> print(to_code({"half": x / 2}, "julia"))
    function half(lambda)
        lambda = float(lambda)
        return lambda / 2.0
    end
    <BLANKLINE>
    """
    if target not in DIALECTS:
        raise InputError(f"There is no code for '{target}'.", suggest(target, TARGETS))
    program = Program(DIALECTS[target])
    for name, formula in definitions.items():
        formula = sp.sympify(formula, strict=True)
        if formula.has(Filtered):
            raise InputError(
                f"{name} is an integral round the spectrum of X.T*X, and has no generated code.",
                "Get its values from phicurve.evaluate or phicurve.curve.",
            )
        comment = "The coefficients are the target's, in the basis of the eigenvectors."
        program.define(name, formula, comment * formula.has(TargetForm))
    return source(program.functions, DIALECTS[target])
