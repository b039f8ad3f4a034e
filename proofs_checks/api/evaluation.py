"""`eval`: values in which every digit is right."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Unpack

from proofs_checks.claims.claim import Run
from proofs_checks.claims.setup import Setup, SetupOptions, texts
from proofs_checks.running.runner import run_task

_CERTIFY = "proofs_checks.formulas.values:certify"


@dataclass(frozen=True, kw_only=True)
class Values:
    """Decimal strings by expression, correctly rounded to `digits` significant digits.

    `routes` says who found each: Arb always, and mpmath unless it abstained.
    """

    values: Mapping[str, str]
    digits: int
    notes: tuple[str, ...] = ()
    routes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def mpf(self, expression: str) -> Any:
        """The value as an `mpmath.mpf` with all its digits, whatever mpmath's own precision."""
        from numeric.direct.decimals import from_decimal

        return from_decimal(self.values[expression], self.digits)

    def __getitem__(self, expression: str) -> str:
        return self.values[expression]

    def __iter__(self) -> Iterator[str]:
        return iter(self.values)


def evaluate(
    *expressions: object,
    digits: int = 30,
    seed: int = 0,
    timeout: float | None = None,
    **setup: Unpack[SetupOptions],
) -> Values:
    """Evaluate expressions, or by default all of a model's quantities.

    An expression that holds a random design stands for its deterministic equivalent.
    Raises `InputError` rather than return a digit that is not certified, or on which
    mpmath and Arb disagree.

    >>> evaluate("kappa", digits=10, model="isotropic", let={"n": 1, "d": 1, "lam": 1})["kappa"]
    '1.618033989'
    """
    run = Run.of(seed=seed, effort="thorough", timeout=timeout)
    values, routes, notes = run_task(
        _CERTIFY, texts(expressions, "expression"), Setup.of(setup), digits, seed, run=run
    )
    return Values(values=values, digits=digits, notes=notes, routes=routes)
