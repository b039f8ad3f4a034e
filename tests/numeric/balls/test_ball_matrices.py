"""Ball matrices against mpmath, with atoms that belong to no model."""

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from flint import arb, arb_mat, ctx

from numeric.balls.enclosure import enclose
from numeric.balls.linear_algebra import least_eigenvalue
from numeric.balls.matrices import MatrixEncloser, operator_norm
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse, MatrixTrace

A, B = sp.symbols("A B", commutative=False)
ROWS = {A: [[2, 1], [1, 3]], B: [[1, 1], [1, 1]]}


class Listed(MatrixEncloser):
    def atom(self, node, of):
        return arb_mat(ROWS[node])


def trace(matrix):
    return enclose(MatrixTrace(matrix, 2), {}, bits=128, rules=Listed().rules)


def test_traces_have_their_values():
    assert trace(3 * A**2 * MatrixInverse(B + 1) + 2).contains(24)
    assert trace(MatrixFunction(1 / (1 + EIGENVALUE), B) * 3).contains(4)
    square = trace(MatrixFunction(sp.sqrt(EIGENVALUE), A) ** 2)
    assert square.contains(5)
    assert square.rad() < 1e-30


def test_a_singular_matrix_has_no_inverse():
    assert not trace(MatrixInverse(B)).is_finite()


@pytest.mark.parametrize("shape", [(1, 1), (5, 1), (3, 6), (6, 6)])
@pytest.mark.parametrize("scale", [0, 1e-200, 1, 1e200])
def test_the_operator_norm_is_enclosed_tightly(shape, scale):
    rows = (scale * np.random.default_rng(0).normal(size=shape)).tolist()
    with mp.workdps(60), ctx.workprec(128):
        largest = max(mp.svd_r(mp.matrix(rows), compute_uv=False))
        ball = operator_norm(arb_mat(rows))
        assert ball.overlaps(arb(largest))
        assert ball.rad() <= 1e-12 * scale


def test_a_least_eigenvalue_in_a_cluster_is_enclosed_tightly():
    with ctx.workprec(1000):
        root = arb(2).sqrt()
        cluster = arb_mat([[root + 1, 1, 1], [1, root + 1, 1], [1, 1, root + 1]])
        least = least_eigenvalue(cluster)
        assert least.overlaps(root) and least.rel_accuracy_bits() > 900
