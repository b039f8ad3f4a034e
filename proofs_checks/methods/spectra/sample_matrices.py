"""Values to try for the given matrices that have none: a claim is about all of them."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import sympy as sp

from numeric.equivalents.given import COLUMN, ROW, GivenMatrices
from numeric.spectra.spectrum import Setting
from symbolic.core.nodes import Abs
from symbolic.printing.from_sympy import expression_text

_SCALES = (sp.S.One, sp.Rational(1, 50), sp.S(3))


def with_sample_matrices(setting: Setting, names: Sequence[str]) -> Setting:
    """They are positive definite, do not commute, and vary from one setting to the next."""
    rng, shape = Random(str(setting.describe())), (1 + 3 / ROW) * (1 + 3 / COLUMN)
    formulas = {
        name: rng.choice(_SCALES) * shape / k ** Abs(ROW - COLUMN)
        for k, name in enumerate(names, start=2)
    }
    known = setting.matrices
    sources = known.sources if isinstance(known, GivenMatrices) else known
    return replace(
        setting,
        matrices=GivenMatrices({**sources, **formulas}, setting.values),
        sampled={name: expression_text(formula) for name, formula in formulas.items()},
    )
