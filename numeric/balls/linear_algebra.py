"""Linear algebra that is exact on rational matrices wherever the result is rational.

Otherwise it is in balls. What cannot be told raises `ArithmeticError`.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeAlias

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat, fmpq_poly

from numeric.balls.balls import around_zero, sqrt
from numeric.balls.errors import Undefined

Number: TypeAlias = fmpq | arb
Matrix: TypeAlias = fmpq_mat | arb_mat


def matrix_of(rows: int, columns: int, entries: Sequence[Any]) -> Matrix:
    is_exact = not any(isinstance(entry, arb) for entry in entries)
    return (fmpq_mat if is_exact else arb_mat)(rows, columns, list(entries))


def alike(*parts: Any) -> list[Any]:
    """Numbers and matrices, all in balls if any is."""
    if not any(isinstance(part, arb | arb_mat) for part in parts):
        return list(parts)
    return [arb_mat(part) if isinstance(part, Matrix) else arb(part) for part in parts]


def plus(left: Any, right: Any) -> Any:
    left, right = alike(left, right)
    return left + right


def times(left: Any, right: Any) -> Any:
    left, right = alike(left, right)
    return left * right


def scalar_matrix(value: Number, size: int) -> Matrix:
    return matrix_of(size, size, [0 if k % (size + 1) else value for k in range(size * size)])


def trace(matrix: Matrix) -> Number:
    return sum((matrix[k, k] for k in range(1, matrix.nrows())), matrix[0, 0])


def inverse(matrix: Matrix) -> Matrix:
    if isinstance(matrix, fmpq_mat) and matrix.det() == 0:
        raise Undefined("the inverse of a singular matrix")
    return matrix.inv()


def pseudo_inverse(matrix: Matrix) -> Matrix:
    """From a factorisation of full rank. A matrix of balls must itself have full rank."""
    transposed = matrix.transpose()
    if isinstance(matrix, arb_mat):
        if matrix.nrows() < matrix.ncols():
            return pseudo_inverse(transposed).transpose()
        return (transposed * matrix).inv() * transposed
    echelon, rank = matrix.rref()
    if rank == 0:
        return transposed
    rows = fmpq_mat(echelon.tolist()[:rank]).transpose()
    columns = (matrix * rows).transpose()
    return rows * (columns * matrix * rows).inv() * columns


def eigenvalues(symmetric: fmpq_mat) -> list[Number]:
    """Each eigenvalue once, however often it repeats."""
    found: list[Number] = []
    for factor, _ in symmetric.charpoly().factor()[1]:
        if factor.degree() == 1:
            found.append(-factor[0] / factor[1])
        else:
            found += [root.real for root, _ in factor.complex_roots()]
    return found


def least_eigenvalue(symmetric: Matrix) -> Number:
    """By Weyl's inequality, no eigenvalue moves further than the norm of a perturbation."""
    if isinstance(symmetric, arb_mat):
        centre, radius = _centred(symmetric)
        least = arb(least_eigenvalue(centre)) if radius.is_zero() else _least_by_bisection(centre)
        return least + around_zero(radius)
    values = eigenvalues(symmetric)
    for value in values:
        if all(other is value or value < other for other in values):
            return value
    return reduce(arb.min, map(arb, values))


def _least_by_bisection(symmetric: fmpq_mat) -> arb:
    """Rounding splits a repeated eigenvalue into a cluster, which FLINT takes minutes to isolate.

    The characteristic polynomial p has only real roots, so x lies below all of them exactly if
    the coefficients of p(x - t) have one sign.
    """
    polynomial, high = symmetric.charpoly(), sum(map(abs, symmetric.entries()), fmpq(0))
    low = -2 * high
    for _ in range(ctx.prec):
        middle = (low + high) / 2
        coefficients = polynomial(fmpq_poly([middle, -1])).coeffs()
        is_below = all(c * coefficients[-1] > 0 for c in coefficients)
        low, high = (middle, high) if is_below else (low, middle)
    return arb(low).union(arb(high))


def largest_singular_value(matrix: Matrix) -> Number:
    tall = matrix if matrix.nrows() >= matrix.ncols() else matrix.transpose()
    square = -least_eigenvalue(-(tall.transpose() * tall))
    if (
        isinstance(square, fmpq)
        and (root := fmpq(square.p.isqrt(), square.q.isqrt())) ** 2 == square
    ):
        return root
    return sqrt(arb(square).nonnegative_part())


def function_of(function: Callable[[Number], Number], symmetric: Matrix) -> Matrix:
    """The polynomial that agrees with the function on the eigenvalues, in Newton's form."""
    if isinstance(symmetric, arb_mat):
        return _function_of_balls(function, symmetric)
    nodes, size = eigenvalues(symmetric), symmetric.nrows()
    differences = alike(*map(function, nodes), *nodes)[: len(nodes)]
    for order in range(1, len(nodes)):
        for k in reversed(range(order, len(nodes))):
            differences[k] = (differences[k] - differences[k - 1]) / (nodes[k] - nodes[k - order])
    total = scalar_matrix(differences[-1], size)
    for node, difference in zip(nodes[-2::-1], differences[-2::-1], strict=True):
        total = times(total, plus(symmetric, scalar_matrix(-node, size)))
        total = plus(total, scalar_matrix(difference, size))
    return total


def _function_of_balls(function: Callable[[Number], Number], symmetric: arb_mat) -> arb_mat:
    """|f(A) - f(M)|^2 is the sum of (f(a) - f(m))^2 <u, v>^2 over the eigenpairs of A and M.

    Pairs with |a - m| <= gap differ little in f. The <u, v>^2 of all others add up to at most
    (|A - M|/gap)^2, in Frobenius norms.
    """
    centre, radius = _centred(symmetric)
    if radius.is_zero():
        return arb_mat(function_of(function, centre))
    gap, size = radius.sqrt().max(radius).upper(), centre.nrows()
    images = [arb(function(value + around_zero(gap))) for value in eigenvalues(centre)]
    if not all(image.is_finite() for image in images):
        raise ArithmeticError
    near, far = max(image.rad() for image in images), reduce(arb.union, images).rad()
    error = around_zero(2 * (near * size + far * radius / gap))
    return arb_mat(function_of(function, centre)) + arb_mat(size, size, [error] * size**2)


def _centred(symmetric: arb_mat) -> tuple[fmpq_mat, arb]:
    """A symmetric rational matrix, and a bound on its Frobenius distance from the true one."""
    if not all(ball.is_finite() and abs(ball) < 2**4096 for ball in symmetric.entries()):
        raise ArithmeticError
    size = symmetric.nrows()
    balls = [symmetric[min(i, j), max(i, j)] for i in range(size) for j in range(size)]
    balls = [arb(0, ball.abs_upper()) if abs(ball) < arb(2) ** -8192 else ball for ball in balls]
    middles = [fmpq(2) ** int(e) * m for m, e in (ball.mid().man_exp() for ball in balls)]
    return fmpq_mat(size, size, middles), sum((ball.rad() for ball in balls), arb(0)).upper()
