"""The one list of methods, in the order in which they run, with their shares of time."""

from collections.abc import Callable

import sympy as sp

from proofs_checks.kernel.checks import Layer
from proofs_checks.methods.inquiry import Cost, Inquiry, Method
from proofs_checks.studies.study import Study
from symbolic.core.statements import Comparison, Problem, Rate
from symbolic.extrema.nodes import Extremum, HasConstant
from symbolic.functionals.naming import has_functionals
from symbolic.language.declarations import FUNCTION_CLASSES, LAWS
from symbolic.matrices.declared import Declared, DeclaredMatrix, Entry, has_sorts
from symbolic.matrices.nodes import MatrixAtom, Mean
from symbolic.matrices.traits import MEASURES, has_matrices, measures_in
from symbolic.modelling.model import is_random

# Which problems each theory takes, and the path of its maker. It loads only when it is used.
THEORIES: tuple[tuple[Callable[[Problem, Study], bool], str], ...] = (
    (
        lambda problem, study: study.model is not None and _optimises_formulas(problem),
        "proofs_checks.sorts.extrema.theory:InFormulas.of",
    ),
    (
        lambda problem, study: study.model is not None and not has_sorts(problem.parts),
        "proofs_checks.methods.spectra.theory:ModelTheory.of",
    ),
    (
        lambda problem, _: bool(problem.parts.atoms(Declared)),
        "proofs_checks.sorts.witnesses.theory:DeclaredTheory.of",
    ),
)

_BINDERS = (sp.Limit, sp.Sum, sp.Product, sp.Integral)
_SYMBOLIC, _PRECISION, _SIMULATION = Layer


def _has_sorts(inquiry: Inquiry) -> bool:
    return has_sorts(inquiry.problem.parts)


def _has_laws(inquiry: Inquiry) -> bool:
    return any(name.is_any(*LAWS) for name in inquiry.problem.parts.atoms(Declared))


def _can_draw_laws(inquiry: Inquiry) -> bool:
    return not inquiry.problem.is_lemma and _has_laws(inquiry)


def _has_functions(inquiry: Inquiry) -> bool:
    problem = inquiry.problem
    if not (isinstance(problem.statement, Comparison) and inquiry.shared(_has_sorts)):
        return False
    return any(name.is_any(*FUNCTION_CLASSES) for name in problem.parts.atoms(Declared))


def _has_vectors(inquiry: Inquiry) -> bool:
    problem = inquiry.problem
    if not (isinstance(problem.statement, Comparison) and inquiry.shared(_has_sorts)):
        return False
    return any(1 in matrix.shape for matrix in problem.parts.atoms(DeclaredMatrix))


def _has_functionals(inquiry: Inquiry) -> bool:
    problem = inquiry.problem
    is_sorted = isinstance(problem.statement, Comparison) and inquiry.shared(_has_sorts)
    return is_sorted and has_functionals(problem.parts) and not is_random(problem.parts)


def _optimises_formulas(problem: Problem) -> bool:
    parts = problem.parts
    return parts.has(Extremum, HasConstant) and not (parts.atoms(Declared) or is_random(parts))


def _hides_a_constant(inquiry: Inquiry) -> bool:
    return inquiry.problem.statement.has(HasConstant)


def _has_extrema(inquiry: Inquiry) -> bool:
    return inquiry.problem.parts.has(Extremum) and not _hides_a_constant(inquiry)


def _has_instances(inquiry: Inquiry) -> bool:
    problem = inquiry.problem
    is_claim = isinstance(problem.statement, Comparison) and not problem.is_lemma
    return is_claim and inquiry.shared(_has_sorts) and bool(problem.parts.atoms(Declared))


def _is_about_numbers(inquiry: Inquiry) -> bool:
    return inquiry.theory is None and not inquiry.shared(_has_sorts)


def _is_unreduced(inquiry: Inquiry) -> bool:
    return _is_about_numbers(inquiry) and not inquiry.problem.is_reduced


def _assumes_totals(inquiry: Inquiry) -> bool:
    return _is_unreduced(inquiry) and sp.Tuple(*inquiry.problem.assumptions).has(*_BINDERS)


def _has_totals(inquiry: Inquiry) -> bool:
    statement = inquiry.problem.statement
    return _is_unreduced(inquiry) and (isinstance(statement, Rate) or statement.has(*_BINDERS))


def _has_totals_but_no_limit(inquiry: Inquiry) -> bool:
    statement = inquiry.problem.statement
    is_finite = isinstance(statement, Comparison) and not statement.has(sp.Limit)
    return is_finite and _has_totals(inquiry)


def _is_plain(inquiry: Inquiry) -> bool:
    return _is_about_numbers(inquiry) and not _has_totals(inquiry)


def _counts(inquiry: Inquiry) -> bool:
    """Whether there is a series with a parameter, or a whole number in an exponent."""
    statement = inquiry.problem.statement
    if not _is_unreduced(inquiry) or statement.has(sp.Product, sp.Integral):
        return False
    sides = sp.Tuple(statement.left, statement.right)
    exponents = sp.Tuple(*(power.exp for power in sides.atoms(sp.Pow)))
    return any(series.free_symbols for series in sides.atoms(sp.Sum)) or any(
        symbol.is_integer for symbol in exponents.free_symbols & statement.free_symbols
    )


def _has_matrices(inquiry: Inquiry) -> bool:
    parts = inquiry.problem.parts
    is_measured = any(measures_in(parts, (*MEASURES, Entry)))
    return not _has_model(inquiry) and is_measured and has_matrices(parts)


def _has_model(inquiry: Inquiry) -> bool:
    return hasattr(inquiry.theory, "question")


def _has_model_matrices(inquiry: Inquiry) -> bool:
    statement = inquiry.problem.statement
    is_exact = isinstance(statement, Comparison) and statement.has(MatrixAtom)
    return _has_model(inquiry) and is_exact


def _is_about_draws(inquiry: Inquiry) -> bool:
    return _has_model(inquiry) and is_random(inquiry.problem.parts)


def _compares_means(inquiry: Inquiry) -> bool:
    statement = inquiry.problem.statement
    return _is_about_draws(inquiry) and isinstance(statement, Comparison) and statement.has(Mean)


def _is_about_formulas(inquiry: Inquiry) -> bool:
    return _has_model(inquiry) and not _is_about_draws(inquiry)


def _has_spectrum_left(inquiry: Inquiry) -> bool:
    """The methods for power laws have the last word on what they take."""
    return _is_about_formulas(inquiry) and all(e.method != _EXPONENTS for e in inquiry.found)


_DENSITIES = "means under named laws"
_EXPONENTS = "power-law exponents"
_SEARCH = "counterexample search"
_PROVER = "algebra, Z3, calculus and enclosures"
_SETTINGS = "enclosures in many settings"
_FIXED_POINT = "algebra in the fixed point"

# fmt: off
METHODS = (
    # Declared sorts: a first search for a witness.
    Method(_SEARCH, _PRECISION, Cost(0.25), _has_instances,
           "sorts.witnesses.methods:first_instances", searches=True),

    # Extrema and hidden constants.
    Method("hidden constant", _SYMBOLIC, Cost(0.8, 12), _hides_a_constant,
           "sorts.extrema.constants:by_constant", last_word=True),
    Method("extrema", _SYMBOLIC, Cost(0.9, 20), _has_extrema,
           "sorts.extrema.methods:by_values", last_word=True),

    # Random variables with laws.
    Method("Chernoff's bound", _SYMBOLIC, Cost(0.3, 3), _has_laws,
           "sorts.laws.chernoff:by_chernoff"),
    Method(_DENSITIES, _SYMBOLIC, Cost(0.8), _has_laws,
           "sorts.laws.methods:in_closed_form"),
    Method("two moments", _SYMBOLIC, Cost(0.2, 2.5), _has_laws,
           "sorts.laws.methods:by_two_moments"),

    # Sums, means and recursions.
    Method("sums and means", _SYMBOLIC, Cost(0.6, 8), _has_functionals,
           "sorts.recursions.methods:by_functionals"),

    # Unknown functions.
    Method("interpolation inequalities", _SYMBOLIC, Cost(0.6, 8), _has_functions,
           "sorts.functions.methods:by_interpolation"),

    # Identities and order of matrices.
    Method("normal form of matrices", _SYMBOLIC, Cost(0.4, 3), _has_matrices,
           "sorts.matrices.methods:by_normal_form"),
    Method("the Loewner order", _SYMBOLIC, Cost(0.4, 3), _has_matrices,
           "sorts.matrices.methods:by_order"),

    # Vectors.
    Method("Gram matrix", _SYMBOLIC, Cost(0.5, 4), _has_vectors,
           "sorts.vectors.methods:by_gram_matrix"),

    # Norms, traces and determinants of matrices.
    Method("inequalities of norms and traces", _SYMBOLIC, Cost(0.5, 5), _has_matrices,
           "sorts.matrices.methods:by_facts"),

    # Declared sorts: a longer search.
    Method(_SEARCH, _PRECISION, Cost(0.8, 2.5), _has_instances,
           "sorts.witnesses.methods:further_instances", searches=True),

    # Random variables with laws: what has no closed form.
    Method(_DENSITIES, _SYMBOLIC, Cost(0.6, 4), _has_laws,
           "sorts.laws.methods:as_totals"),
    Method("sampling", _SIMULATION, Cost(0.5, 6), _can_draw_laws,
           "sorts.laws.sampling:by_sampling", searches=True, cross_check=True),

    # Real numbers.
    Method("convergence test", _SYMBOLIC, Cost(0.9), _assumes_totals,
           "methods.totals.assumptions:restate"),
    Method("enclosures and a tail expansion", _PRECISION, Cost(0.5, 12), _counts,
           "methods.integers.methods:certificates"),
    Method(_SEARCH, _PRECISION, Cost(0.25, 0.4), _has_totals_but_no_limit,
           "methods.totals.methods:first_points", searches=True),
    Method("expansions and closed forms", _SYMBOLIC, Cost(1), _has_totals,
           "methods.totals.methods:by_cases"),
    Method(_SEARCH, _PRECISION, Cost(1, 2.4), _has_totals_but_no_limit,
           "methods.totals.methods:further_points", searches=True),
    Method(_SEARCH, _PRECISION, Cost(0.25, 1.5), _is_plain,
           "methods.comparisons.methods:first_points", searches=True),
    Method("exact algebra", _SYMBOLIC, Cost(0.65, 5), _is_plain,
           "methods.comparisons.methods:by_algebra"),
    Method(_SEARCH, _PRECISION, Cost(0.4, 0.3), _is_plain,
           "methods.comparisons.methods:further_points", searches=True),
    Method(_PROVER, _SYMBOLIC, Cost(0.65, 1.5), _is_plain,
           "methods.comparisons.methods:by_tactics"),
    Method(_SEARCH, _PRECISION, Cost(0.4, 1.5), _is_plain,
           "methods.comparisons.methods:further_points", searches=True),
    Method(_PROVER, _SYMBOLIC, Cost(0.65, 5), _is_plain,
           "methods.comparisons.methods:by_tactics"),
    Method(_SEARCH, _PRECISION, Cost(0.4, 1), _is_plain,
           "methods.comparisons.methods:further_points", searches=True),
    Method("proof of the opposite", _SYMBOLIC, Cost(0.5, 1.5), _is_plain,
           "methods.comparisons.methods:the_opposite", searches=True),
    Method("definedness", _PRECISION, Cost(1), _is_plain,
           "methods.comparisons.methods:doubts", searches=True),
    # A model's matrices, whatever their values.
    Method("resolvent algebra", _SYMBOLIC, Cost(0.2, 3), _has_model_matrices,
           "sorts.matrices.models:by_matrices"),
    # A model's formulas.
    Method("closed formulas", _SYMBOLIC, Cost(0.5), _is_about_formulas,
           "methods.spectra.methods:without_a_spectrum"),
    Method(_EXPONENTS, _SYMBOLIC, Cost(0.5), _is_about_formulas,
           "methods.power_laws.methods:by_exponents"),
    Method(_SETTINGS, _PRECISION, Cost(0.5), _has_spectrum_left,
           "methods.spectra.methods:first_settings", searches=True),
    Method(_FIXED_POINT, _SYMBOLIC, Cost(0.25), _has_spectrum_left,
           "methods.spectra.methods:by_algebra"),
    Method(_SETTINGS, _PRECISION, Cost(0.5), _has_spectrum_left,
           "methods.spectra.methods:further_settings", searches=True),
    Method(_FIXED_POINT, _SYMBOLIC, Cost(0.25), _has_spectrum_left,
           "methods.spectra.methods:by_algebra_at_length"),
    Method("closed formulas", _SYMBOLIC, Cost(0.5), _has_spectrum_left,
           "methods.spectra.methods:in_closed_form", cross_check=True),
    Method("equal eigenvalues", _PRECISION, Cost(0.5, 2), _has_spectrum_left,
           "methods.spectra.methods:on_equal_eigenvalues", searches=True),
    # A model's random matrices.
    Method("definedness", _SYMBOLIC, Cost(0.25), _is_about_draws,
           "methods.spectra.methods:undefined_points"),
    Method("Isserlis' theorem", _SYMBOLIC, Cost(0.5), _compares_means,
           "sorts.laws.designs:by_isserlis"),
    Method("calculus of equivalents", _SYMBOLIC, Cost(0.5), _is_about_draws,
           "methods.equivalents.methods:by_calculus"),
    Method("simulation", _SIMULATION, Cost(1), _has_model,
           "methods.simulation.methods:by_simulation", searches=True, cross_check=True),
)
# fmt: on
