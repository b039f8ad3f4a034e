"""Verify theorem statements, derive closed forms and regression-test formulas.

The public interface is what `__all__` lists. Names load on first use, to keep start-up quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from proofs_checks.api.checking import check, verify

_HOMES = {
    "proofs_checks.api.checking": ("check", "verify"),
    "proofs_checks.api.evaluation": ("evaluate",),
    "proofs_checks.api.listing": ("list_catalogue",),
    "proofs_checks.claims.results": ("Result", "Results"),
    "symbolic.errors": ("InputError",),
    "symbolic.evidence": ("Verdict",),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"phicurve has no attribute {name!r}")
