"""Verify theorem statements, derive closed forms and regression-test formulas.

The public interface is what `__all__` lists. Names load on first use, to keep start-up quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from proofs_checks.api.auditing import Audit, audit
    from proofs_checks.api.checking import check, verify
    from proofs_checks.api.curve import curve
    from proofs_checks.api.derivation import derive
    from proofs_checks.api.entropy import entropy_bounds
    from proofs_checks.api.evaluation import Values, evaluate
    from proofs_checks.api.experiments import check_experiment
    from proofs_checks.api.fitting import Fits, fit
    from proofs_checks.api.listing import Listing, list_catalogue
    from proofs_checks.api.networks import capacity, neuron_experiment, width_experiment
    from proofs_checks.api.papers import check_paper
    from proofs_checks.api.reporting import report
    from proofs_checks.api.scaling import Scaling, scaling
    from proofs_checks.api.simulate import Simulation, simulate
    from proofs_checks.api.snapshots import SnapshotComparison, snapshot
    from proofs_checks.claims.results import Result, Results
    from proofs_checks.curves.result import Curve
    from proofs_checks.experiments.definition import define_model
    from proofs_checks.formulas.derivation import Derivation
    from proofs_checks.kernel.checks import Check, Layer, Verdict
    from proofs_checks.papers.results import Paper
    from proofs_checks.testing.accuracy import Accuracy, assert_matches
    from proofs_checks.testing.assertions import assert_holds, assert_snapshot
    from symbolic.core.errors import InputError

__all__ = [
    "Accuracy",
    "Audit",
    "Check",
    "Curve",
    "Derivation",
    "Fits",
    "InputError",
    "Layer",
    "Listing",
    "Paper",
    "Result",
    "Results",
    "Scaling",
    "Simulation",
    "SnapshotComparison",
    "Values",
    "Verdict",
    "assert_holds",
    "assert_matches",
    "assert_snapshot",
    "audit",
    "capacity",
    "check",
    "check_experiment",
    "check_paper",
    "curve",
    "define_model",
    "derive",
    "entropy_bounds",
    "evaluate",
    "fit",
    "list_catalogue",
    "neuron_experiment",
    "report",
    "scaling",
    "simulate",
    "snapshot",
    "verify",
    "width_experiment",
]

_HOMES = {
    "proofs_checks.api.auditing": ("Audit", "audit"),
    "proofs_checks.api.checking": ("check", "verify"),
    "proofs_checks.api.curve": ("curve",),
    "proofs_checks.curves.result": ("Curve",),
    "proofs_checks.api.derivation": ("derive",),
    "proofs_checks.formulas.derivation": ("Derivation",),
    "proofs_checks.api.entropy": ("entropy_bounds",),
    "proofs_checks.api.evaluation": ("Values", "evaluate"),
    "proofs_checks.api.fitting": ("Fits", "fit"),
    "proofs_checks.api.listing": ("Listing", "list_catalogue"),
    "proofs_checks.api.networks": ("capacity", "neuron_experiment", "width_experiment"),
    "proofs_checks.api.papers": ("check_paper",),
    "proofs_checks.papers.results": ("Paper",),
    "proofs_checks.api.reporting": ("report",),
    "proofs_checks.api.snapshots": ("SnapshotComparison", "snapshot"),
    "proofs_checks.testing.accuracy": ("Accuracy", "assert_matches"),
    "proofs_checks.testing.assertions": ("assert_holds", "assert_snapshot"),
    "proofs_checks.api.scaling": ("Scaling", "scaling"),
    "proofs_checks.api.simulate": ("Simulation", "simulate"),
    "proofs_checks.claims.results": ("Result", "Results"),
    "proofs_checks.api.experiments": ("check_experiment",),
    "proofs_checks.experiments.definition": ("define_model",),
    "symbolic.core.errors": ("InputError",),
    "proofs_checks.kernel.checks": ("Check", "Layer", "Verdict"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                import_module("phicurve._packages").load_packages()
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'phicurve' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
