"""Generated code is run for real, and compared with sums and roots computed here."""

import math
import shutil
import subprocess

import mpmath as mp
import numpy as np
import pytest
import sympy as sp

from proofs_checks.models.entropy.theory import entropy
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import InputError
from symbolic.matrices.spectral import EffectiveRidge, SpectralTrace, TargetForm
from symbolic.meaning.reading import read_expression
from symbolic.printing.code import TARGETS, to_code

PROGRAMS = {"c": "gcc", "matlab": "octave", "julia": "julia"}
EIGENVALUES, COEFFICIENTS = [2.0, 1.0, 0.5, 0.25, 0.0], [1.0, -0.5, 0.25, 2.0, 1.0]
lam, n, p, d = sp.symbols("lam n p d", positive=True)
KAPPA = EffectiveRidge(lam, n, sp.oo, d)


def run(target, cases, folder):
    """The value of each (formula, arguments), as the target's own tool computes it."""
    if target in PROGRAMS and not shutil.which(PROGRAMS[target]):
        pytest.skip(f"{PROGRAMS[target]} is not installed")
    if target not in PROGRAMS:
        return [
            float(sp.S(load(formula, target)(*arguments)).doit().evalf(50))
            for formula, arguments in cases
        ]
    formulas = {f"f{i}": formula for i, (formula, _) in enumerate(cases)}
    calls = [f"f{i}({spell(arguments, target)})" for i, (_, arguments) in enumerate(cases)]
    if target == "c":
        prints = "".join(f'printf("%.17g\\n", {call});' for call in calls)
        main = f"#include <stdio.h>\nint main(void) {{ {prints} return 0; }}\n"
        (folder / "f.c").write_text(to_code(formulas, "c") + main)
        subprocess.run(["gcc", "-std=c99", "-Werror", "f.c", "-lm"], cwd=folder, check=True)
        command = ["./a.out"]
    elif target == "julia":
        prints = "".join(f"println({call})\n" for call in calls)
        (folder / "f.jl").write_text(to_code(formulas, "julia") + prints)
        command = ["julia", "f.jl"]
    else:
        for name, formula in formulas.items():
            (folder / f"{name}.m").write_text(to_code({name: formula}, "matlab"))
        command = ["octave", "-qf", "--eval", "".join(f"printf('%.17g\\n', {c});" for c in calls)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return [float(line) for line in done.stdout.split()]


def spell(arguments, target):
    arrays = [str(a) for a in arguments if isinstance(a, list)]
    if target == "c" and arrays:
        arrays = [f"(double[]){{{a[1:-1]}}}" for a in arrays] + [str(len(arguments[0]))]
    return ", ".join(arrays + [str(a) for a in arguments if not isinstance(a, list)])


def load(formula, target):
    namespace = {}
    exec(to_code({"f": formula}, target), namespace)
    return namespace["f"]


def fixed_point(ridge, samples, width=mp.inf, eigenvalues=EIGENVALUES):
    """By bisection on the logarithm, at a precision that makes cancellation harmless."""
    with mp.workdps(80):
        low, high = mp.mpf("1e-60"), mp.mpf("1e60")
        for _ in range(250):
            root = mp.sqrt(low * high)
            df = sum(x / (x + root) for x in eigenvalues)
            is_above = df < min(samples, width) and root * (samples - df) * (1 - df / width) > ridge
            low, high = (low, root) if is_above else (root, high)
        return root


SCALARS = [
    ("1/3 + x/2 - 2^-3*x^3 + (-x)^2", [3], 1 / 3 + 1.5 - 27 / 8 + 9),
    ("x^(1/3) + 2^x^2 - -x", [0.5], 0.5 ** (1 / 3) + 2**0.25 + 0.5),
    ("(-1)^x*1e-30/7", [3], -1e-30 / 7),
    ("min(x, 1, y) + max(x, 2)*abs(y)*sign(y) + ceil(x) - floor(y)", [0.5, -1.5], -1.5),
    (
        "asin(x)*atan(x) + tanh(x)*pi",
        [0.5],
        math.pi / 6 * math.atan(0.5) + math.tanh(0.5) * math.pi,
    ),
    ("cases(1/x, x > 0 and x != 2, sqrt(-x), x < 0 or x == 5, 7)", [0], 7),
    ("cases(1/x, x > 0 and x != 2, sqrt(-x), x < 0 or x == 5, 7)", [-4], 2),
    ("log(1 + 1e-20*x)", [1], 1e-20),
    ("binomial(m, k)", [3, 7], 35),
    ("sum(sum(j*x, j, 1, k), k, 1, m)", [3, 0.5], 5),
    ("sum(k^2, k, 5, m) + product(k + 1, k, 1, m)", [2], 6),
    ("sum(x^k, k, 0, oo)", [0.5], 2),
    ("lambda + 2*gamma + 4*I + 8*end + 16*double + 32*np", [1, 2, 3, 4, 5, 6], 265),
    ("mp*sp + M_PI*NAN + pow^2 + result + exp(exp)", [2, 3, 0, 5, 7, 11, 13], 132),
]


@pytest.mark.parametrize("target", TARGETS)
def test_scalar_formulas(target, tmp_path):
    cases = [(read_expression(text), arguments) for text, arguments, _ in SCALARS]
    expected = [value for *_, value in SCALARS]
    assert run(target, cases, tmp_path) == pytest.approx(expected, rel=1e-14, abs=0)


@pytest.mark.parametrize("target", [t for t in TARGETS if t != "julia"])
def test_special_functions(target, tmp_path):
    x = sp.Symbol("x")
    formula = sp.erf(x) + sp.erfc(2 * x) + sp.gamma(x) + sp.factorial(x) + sp.zeta(3)
    expected = math.erf(0.5) + math.erfc(1) + 1.5 * math.sqrt(math.pi) + 1.2020569031595942
    assert run(target, [(formula, [0.5])], tmp_path) == pytest.approx([expected], rel=1e-14)


@pytest.mark.parametrize("target", TARGETS)
def test_fixed_points_and_spectral_sums(target, tmp_path):
    root = fixed_point(0.125, 3)
    pairs = list(zip(EIGENVALUES, COEFFICIENTS, strict=True))
    form = TargetForm(EIGENVALUE / (EIGENVALUE + KAPPA) ** 2, d) + SpectralTrace(1, d) / d
    shaped = EffectiveRidge(lam, n, sp.oo, d, EIGENVALUE**2)
    table = [
        (KAPPA, [EIGENVALUES, 0.125, 3], root),
        (KAPPA, [EIGENVALUES, 0, 3], fixed_point(0, 3)),
        (KAPPA, [EIGENVALUES, 0, 4], 0),  # the zero eigenvalue does not count
        (KAPPA, [EIGENVALUES, 1e-24, 4], fixed_point(1e-24, 4)),  # the threshold
        (KAPPA, [EIGENVALUES, 1e9, 4], fixed_point(1e9, 4)),
        (EffectiveRidge(lam, n, p, d), [EIGENVALUES, 0.125, 3, 2], fixed_point(0.125, 3, 2)),
        (EffectiveRidge(lam, n, p, d, 1), [5, 0, 3, 2], 1.5),
        (EffectiveRidge(lam, n, sp.oo, d, 1), [2, 1e-20, 4], 5e-21),
        (EffectiveRidge(lam, n, sp.oo, d, 1), [4, 0, 4], 0),
        (shaped, [EIGENVALUES, 1, 2], fixed_point(1, 2, eigenvalues=[x * x for x in EIGENVALUES])),
        (
            form,
            [EIGENVALUES, COEFFICIENTS, 0.125, 3],
            1 + sum(c * c * x / (x + root) ** 2 for x, c in pairs),
        ),
    ]
    values = run(target, [row[:2] for row in table], tmp_path)
    assert values == pytest.approx([float(row[2]) for row in table], rel=1e-13, abs=0)


@pytest.mark.parametrize("target", ["numpy", "mpmath", "c", "matlab", "julia"])
def test_the_entropy_constants(target, tmp_path):
    quantities = entropy().quantities
    with mp.workdps(30):
        tail = mp.fsum(mp.log1p(mp.mpf(j) ** -20) / j**2 for j in range(2, 100))
        d_inf = 128 * tail - 2560 * mp.diff(mp.zeta, 2) - 127 + 64 * mp.pi**2 / 3
    # At d = 100 the terms of T hold powers that overflow a float.
    (dimension,) = quantities["T"].free_symbols
    terms = quantities["T"].replace(
        sp.Sum, lambda f, r: sum(f.subs(r[0], r[1] + i) for i in range(32))
    )
    expected = [float(d_inf), float(terms.subs(dimension, 100))]
    cases = [(quantities["D_inf"], [6]), (quantities["T"], [100])]
    assert run(target, cases, tmp_path) == pytest.approx(expected, rel=1e-13)


def test_slow_series_are_extrapolated_and_divergent_ones_are_not(tmp_path):
    texts = [
        "k^-2",
        "k^-1.1",
        "1/(1 + k^2/10^6)",
        "(-1)^k/k",
        "1/k",
        "k^-0.5",
        "(-1)^k",
        "0*k + x - 1",
    ]
    cases = [(read_expression(f"sum({text}, k, 1, oo)"), [1] * ("x" in text)) for text in texts]
    expected = [math.pi**2 / 6, 10.584448464950810, 500 * math.pi - 0.5, -math.log(2)]
    values = run("c", cases, tmp_path)
    assert values[:4] == pytest.approx(expected, rel=1e-9)
    assert np.isnan(values[4:7]).all()
    assert values[7] == 0


def test_mpmath_code_is_exact_at_any_precision():
    with mp.workdps(60):
        value = load(read_expression("1/3 + 0.1*x + cases(1, x > 0, 2)/7 + 2^(-1/2)"), "mpmath")(1)
        assert abs(value - mp.mpf(121) / 210 - mp.sqrt(0.5)) < 1e-58
        assert abs(load(KAPPA, "mpmath")(EIGENVALUES, 1, 3) - fixed_point(1, 3)) < 1e-58


def test_sympy_code_gives_the_formula_back():
    formula = read_expression("sqrt(x^2 + 1/3) + exp(-y)/2")
    assert load(formula, "sympy")() == formula


def test_derivatives_of_special_functions():
    formula = read_expression("diff(zeta(x), x) + diff(gamma(x), x) + at(diff(zeta(s), s), s, 3)")
    of_gamma = mp.diff(mp.gamma, 2)
    expected = float(mp.diff(mp.zeta, 2) + of_gamma + mp.diff(mp.zeta, 3))
    assert float(load(formula, "mpmath")(2)) == pytest.approx(expected, rel=1e-14)
    # sympy has no value for the derivative of zeta, so there it stays a derivative at a point.
    symbolic = load(formula, "sympy")(2)
    unevaluated = symbolic.atoms(sp.Subs)
    assert {part.point[0] for part in unevaluated} == {2, 3}
    assert float(symbolic - sum(unevaluated)) == pytest.approx(float(of_gamma), rel=1e-14)


def test_sympy_code_keeps_a_limit():
    assert load(read_expression("limit(sin(a*x)/x, x, 0)"), "sympy")(3).doit() == 3


def test_numpy_code_broadcasts():
    ridges, samples = np.array([0.5, 2.0]), np.array([[2], [3], [6]])
    values = load(KAPPA + sp.Piecewise((n, n > 2), (0, True)), "numpy")(
        EIGENVALUES, ridges, samples
    )
    expected = [[float(fixed_point(r, m)) + m * (m > 2) for r in ridges] for m in (2, 3, 6)]
    np.testing.assert_allclose(values, expected, rtol=1e-14)


@pytest.mark.parametrize("target", ["numpy", "mpmath", "sympy", "matlab"])
def test_integrals(target, tmp_path):
    case = read_expression("integrate(exp(-a*x), x, 0, oo)"), [4]
    assert run(target, [case], tmp_path) == pytest.approx([0.25], rel=1e-9)


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("zeta(x)", "c"),
        ("diff(zeta(x), x)", "numpy"),
        ("limit(sin(a*x)/x, x, 0)", "mpmath"),
        ("integrate(exp(a*x^2), x, 0, 1)", "julia"),
        ("1e400*x", "c"),
        ("x", "fortran"),
    ],
)
def test_what_a_target_cannot_compute_is_refused(text, target):
    with pytest.raises(InputError):
        to_code({"f": read_expression(text)}, target)
