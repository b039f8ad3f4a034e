"""Rules with which `enclose` evaluates sums over a spectrum and the ridge's fixed point."""

from collections.abc import Callable
from functools import cache, reduce
from typing import Any

import sympy as sp
from flint import arb, ctx

from numeric.balls.balls import UNKNOWN
from numeric.balls.enclosure import Encloser, Rules, Undefined, Unsupported
from numeric.spectra.ball_sums import BallSpectrum
from numeric.spectra.envelopes import TailBound
from numeric.spectra.fixed_point import Balance, enclose_root
from numeric.spectra.functions import (
    BallFunction,
    compile_function,
    exact_values,
    mentions,
    outer_roots,
    real_function,
    with_roots,
)
from numeric.spectra.negative_ridge import NegativeBranch
from numeric.spectra.spectrum import INDEX, Setting
from symbolic.core.definedness import BEYOND_THE_EDGE
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.entries import Coefficient, Eigenvalue, SpectrumEntry
from symbolic.matrices.filters import Filtered, FilteredForm, FilteredTrace
from symbolic.matrices.nodes import MatrixAtom, OperatorNorm
from symbolic.matrices.reduction import as_spectral_function
from symbolic.matrices.spectral import (
    EffectiveRidge,
    SpectralSum,
    SpectralTrace,
    SpectrumEdge,
    TargetForm,
    at_eigenvalue,
)
from symbolic.spectral.power_laws.sequences import PowerSequence

# Covers the rounding in a long sum and the width of the bracket around a root.
_GUARD_BITS = 24
_MAX_VANISHING_ORDER = 4


def spectral_rules(setting: Setting) -> Rules:
    """Rules for the sums, `EffectiveRidge` and `OperatorNorm` on the setting's spectrum.

    They remember tables and roots, so reuse them for all expressions in one setting.

    >>> from numeric.balls.digits import digits
    >>> rules = spectral_rules(Setting(values={}))
    >>> digits(EffectiveRidge(1, 1, sp.oo, 1, 1), {}, 20, rules=rules)
    '1.6180339887498948482'
    """
    nodes = _SpectralNodes(setting)
    return {
        SpectralTrace: nodes.remembered(nodes.total),
        TargetForm: nodes.remembered(nodes.total),
        EffectiveRidge: nodes.remembered(nodes.root),
        SpectrumEdge: nodes.remembered(nodes.edge),
        Eigenvalue: nodes.entry,
        Coefficient: nodes.entry,
        OperatorNorm: nodes.remembered(nodes.largest),
        FilteredTrace: nodes.remembered(nodes.filtered),
        FilteredForm: nodes.remembered(nodes.filtered),
    }


class _SpectralNodes:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self._spectra: dict[tuple[Any, ...], BallSpectrum] = {}
        self._values: dict[tuple[Any, ...], arb] = {}

    def remembered(self, rule: Callable[[Any, Encloser], arb]) -> Callable[[Any, Encloser], arb]:
        def recall(node: sp.Expr, of: Encloser) -> arb:
            # The index of a sum around the node does not change it.
            own = self.setting.spectrum.symbols if self.setting.spectrum else ()
            used = {s: v for s, v in of.point.items() if s in own or mentions(node, s)}
            exact = {s: v for s, v in used.items() if isinstance(v, sp.Basic)}
            key = (node, of.bits, *exact.items())
            if len(exact) < len(used) or key not in self._values:
                with ctx.workprec(of.bits + _GUARD_BITS):
                    value = rule(node, of)
                if len(exact) < len(used):
                    return value
                self._values[key] = value
            return self._values[key]

        return recall

    def spectrum(self, dimension: sp.Expr, of: Encloser) -> BallSpectrum:
        if self.setting.spectrum is None:
            raise Unsupported("a sum over a spectrum needs a spectrum")
        values = {s: v for s, v in self.setting.values.items() if s not in of.point}
        values |= exact_values(of)
        size = dimension.xreplace(values)
        if not size.is_number:
            raise Unsupported(f"the number of eigenvalues, {dimension}, must be known exactly")
        key = (size, of.bits, *(values.get(symbol) for symbol in self.setting.spectrum.symbols))
        if key not in self._spectra:
            if None in key[2:]:
                raise Unsupported("the symbols in a spectrum or a target must be known exactly")
            spectrum = self.setting.spectrum.at(values)
            self._spectra[key] = BallSpectrum(spectrum, spectrum.distinct(size))
        return self._spectra[key]

    def total(self, node: SpectralSum, of: Encloser) -> arb:
        weighted = isinstance(node, TargetForm)
        if (
            not weighted
            and not mentions(node.summand, EIGENVALUE)
            and _is_finite(node.dimension, of)
        ):
            return of.sharp(node.dimension) * of(node.summand)
        spectrum = self.spectrum(node.dimension, of)
        vanished = {root: sp.S.Zero for root in outer_roots(node.summand) if of(root).is_zero()}
        if not vanished:
            return spectrum.total(_summand(node.summand, of), weighted=weighted)
        if any(self._loses_rank(root, of) for root in vanished):
            raise Unsupported("at lam = 0, a covariance must not vanish at a positive eigenvalue")
        return _total_at_zero_ridge(node, vanished, spectrum, of)

    def entry(self, node: SpectrumEntry, of: Encloser) -> arb:
        spectrum, index = self.setting.spectrum, of.sharp(node.args[0])
        if spectrum is None or spectrum.copies != 1 or not index.is_integer():
            raise Unsupported("a single eigenvalue needs a given spectrum and an exact index")
        place = int(index.unique_fmpz())
        if not 1 <= place <= (spectrum.length or place):
            raise Undefined("an entry outside the matrix")
        spectrum = spectrum.at(self.setting.values)
        part = spectrum.eigenvalues if isinstance(node, Eigenvalue) else spectrum.target
        if isinstance(part, sp.Expr):
            return of(part.xreplace({INDEX: sp.Integer(place)}))
        return arb(float(part[place - 1]))

    def filtered(self, node: Filtered, of: Encloser) -> arb:
        from numeric.spectra.filter_enclosures import enclose_filtered

        is_flat = node.args[2] == 1
        return enclose_filtered(node, of, None if is_flat else self.spectrum(node.args[1], of))

    def largest(self, node: OperatorNorm, of: Encloser) -> arb:
        formula = as_spectral_function(node.args[0])
        if formula is None:
            raise Unsupported("an operator norm is certified only for a function of the covariance")
        spectrum = self.spectrum(node.atoms(MatrixAtom).pop().shape[0], of)
        law = PowerSequence.of(spectrum.spectrum.eigenvalues, INDEX) if spectrum.is_long else None
        falls = formula == EIGENVALUE and law and law.exact and law.decay.is_nonnegative
        values = map(
            _summand(formula, of), spectrum.eigenvalues(1, 1 if falls else spectrum.length)
        )
        sizes = [abs(value) for value in values]
        return reduce(arb.max, sizes) if all(size.is_finite() for size in sizes) else UNKNOWN

    def _loses_rank(self, root: EffectiveRidge, of: Encloser) -> bool:
        return not root.args[4].xreplace(exact_values(of)).is_positive and not (
            (self._rank(root, of) or 0) >= (self.spectrum(root.args[3], of).rank or 1)
        )

    def _rank(self, node: EffectiveRidge, of: Encloser) -> sp.Expr | None:
        dimension, shape = node.args[3:]
        if not mentions(shape, EIGENVALUE):
            return dimension if of(shape) > 0 else sp.S.Zero if of(shape).is_zero() else None
        spectrum = self.spectrum(dimension, of)
        if shape == EIGENVALUE or (
            spectrum.is_long
            and spectrum.rank == dimension.xreplace(exact_values(of))
            and _is_positive(shape, of)
        ):
            return spectrum.rank
        return spectrum.rank_of(compile_function(shape, EIGENVALUE, of))

    def root(self, node: EffectiveRidge, of: Encloser) -> arb:
        sizes = [size for size in node.args[1:3] if _is_finite(size, of)]
        lam = of.sharp(node.args[0])
        if lam < 0 and node.args[2] is sp.oo and sizes and of(sizes[0]) > 0:
            if (branch := self._negative_branch(node, of)) is None:
                raise Undefined(f"{BEYOND_THE_EDGE}, which is at 0 at the interpolation threshold")
            return branch.root(lam)
        if lam < 0 or any(of(size) <= 0 for size in sizes):
            raise Undefined("the fixed point needs lam >= 0 and positive sizes")
        if not sizes:
            return arb(0)
        # Infinitely many samples outweigh any ridge.
        lam = lam if _is_finite(node.args[1], of) else arb(0)
        gap = _difference(sizes[0], sizes[-1], of)
        rank = self._rank(node, of)
        if rank is None or not (lam > 0 or lam.is_zero()) or not (gap >= 0 or gap <= 0):
            return UNKNOWN
        limit = sizes[0] if gap <= 0 else sizes[-1]
        excess = _difference(limit, rank, of) if _is_finite(rank, of) else None
        if lam.is_zero() and excess is not None and not excess < 0:
            return arb(0) if excess >= 0 else UNKNOWN
        used, unused = self._degrees_of_freedom(node, of)
        width = of(sizes[1]) if sizes[1:] else None
        return enclose_root(
            Balance(
                lam=lam,
                limit=of(limit),
                width=width,
                gap=abs(gap),
                excess=excess,
                used=used,
                unused=unused,
            )
        )

    def edge(self, node: SpectrumEdge, of: Encloser) -> arb:
        branch = self._negative_branch(EffectiveRidge(0, node.args[0], sp.oo, *node.args[1:]), of)
        return arb(0) if branch is None else branch.edge

    def _negative_branch(self, node: EffectiveRidge, of: Encloser) -> NegativeBranch | None:
        """None at the threshold, where the spectrum reaches 0."""
        n, (dimension, formula) = node.args[1], node.args[3:]
        rank, shape = self._rank(node, of), compile_function(formula, EIGENVALUE, of)
        spare = arb(-1) if rank is sp.oo else UNKNOWN if not rank else _difference(n, rank, of)
        if spare.is_zero():
            return None
        if not (spare > 0 or spare < 0):
            raise Unsupported("a negative ridge needs the rank of the covariance")
        spectrum = self.spectrum(dimension, of) if mentions(formula, EIGENVALUE) else None

        def freedom(root: arb, power: int) -> arb:
            def share(x: Any) -> Any:
                value = shape(x)
                if isinstance(value, arb) and value.is_zero():  # the search may try the root 0
                    return value
                ratio = value * (1 / (value + root))
                return ratio if power == 1 else ratio * ratio

            return spectrum.total(share, weighted=False) if spectrum else of(dimension) * share(0)

        if spare < 0:
            return NegativeBranch(of(n), arb(0), freedom)
        values = map(shape, spectrum.eigenvalues(1, spectrum.length) if spectrum else [0])
        return NegativeBranch(of(n), -reduce(arb.min, (x for x in values if x > 0)), freedom)

    def _degrees_of_freedom(
        self, node: EffectiveRidge, of: Encloser
    ) -> tuple[BallFunction, BallFunction]:
        """df, and the rank less df, as functions of the root."""
        dimension, formula = node.args[3:]
        shape = compile_function(formula, EIGENVALUE, of)

        def total(share: BallFunction) -> arb:
            if not mentions(formula, EIGENVALUE):
                return of(dimension) * share(of(formula))
            return spectrum.total(lambda x: share(shape(x)), weighted=False)

        if mentions(formula, EIGENVALUE):
            spectrum = self.spectrum(dimension, of)
        return (
            lambda root: total(lambda x: x * (1 / (x + root))),
            lambda root: total(lambda x: x if _is_zero(x) else root / (x + root)),
        )


def _is_zero(value: Any) -> bool:
    return isinstance(value, arb) and value.is_zero()


def _is_finite(size: sp.Expr, of: Encloser) -> bool:
    return bool(size.is_Rational) or size.xreplace(exact_values(of)) is not sp.oo


def _difference(first: sp.Expr, second: sp.Expr, of: Encloser) -> arb:
    return arb(0) if first == second else of.sharp(sp.Add(first, -second, evaluate=False))


def _is_positive(shape: sp.Expr, of: Encloser) -> bool:
    """Whether `shape` is positive at every positive eigenvalue, by the signs of its parts."""

    def signed(part: sp.Expr) -> sp.Expr:
        if not mentions(part, EIGENVALUE):
            return sp.Dummy(positive=True) if of(part) > 0 else part
        return (
            part.func(*map(signed, part.args))
            if part.is_Add or part.is_Mul or part.is_Pow
            else part
        )

    return bool(signed(shape).is_positive)


def _total_at_zero_ridge(
    node: SpectralSum, vanished: dict[sp.Expr, sp.Expr], spectrum: BallSpectrum, of: Encloser
) -> arb:
    """A sum whose root is exactly 0. A zero eigenvalue gives its limit as the root falls to 0."""
    summand = with_roots(node.summand, vanished)
    at_zero = cache(lambda: of(with_roots(at_eigenvalue(node.summand, sp.S.Zero), vanished)))
    weighted = isinstance(node, TargetForm)
    if not weighted and not mentions(summand, EIGENVALUE) and spectrum.count and spectrum.rank:
        # Counting keeps df2 exact, so that n - df2 is exactly 0 at the threshold.
        zeros = spectrum.count * spectrum.spectrum.copies - int(spectrum.rank)
        return int(spectrum.rank) * of(summand) + (zeros * at_zero() if zeros else 0)
    function = _summand(summand, of)

    def limit(x: Any) -> Any:
        if _is_zero(x):
            return at_zero()
        return UNKNOWN if isinstance(x, arb) and x.contains(0) else function(x)

    return spectrum.total(limit, weighted=weighted)


def _summand(formula: sp.Expr, of: Encloser) -> BallFunction:
    quick = compile_function(formula, EIGENVALUE, of)
    careful = cache(lambda: real_function(formula, EIGENVALUE, of))
    vanishing = cache(lambda: _vanishing_factor(formula, of))

    def function(x: Any) -> Any:
        value = quick(x)
        if isinstance(x, arb):
            return value if value.is_finite() else careful()(x)
        cancels = isinstance(value, TailBound) and value.ball.contains(0)
        return (vanishing()(x) or value) if cancels and x.power < 0 else value

    return function


def _vanishing_factor(formula: sp.Expr, of: Encloser) -> Callable[[TailBound], TailBound | None]:
    """Taylor's form x^m f^(m)(between 0 and x)/m!, which shows that log(1 + x) falls like x."""
    order, derivative = 0, formula
    while order < _MAX_VANISHING_ORDER and at_eigenvalue(derivative, sp.S.Zero) == 0:
        order += 1
        stand_ins = {node: sp.Dummy() for node in derivative.atoms(SpectralSum, EffectiveRidge)}
        slope = derivative.xreplace(stand_ins).diff(EIGENVALUE) / order
        derivative = slope.xreplace({dummy: node for node, dummy in stand_ins.items()})
    if order == 0:
        return lambda _: None
    factor, power = (compile_function(f, EIGENVALUE, of) for f in (derivative, EIGENVALUE**order))

    def envelope(x: TailBound) -> TailBound | None:
        result: TailBound = power(x) * factor(x.bounded())
        return result if result.ball.is_finite() else None

    return envelope
