"""Vectors and matrices with given entries. One with a single entry is that number."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from numeric.direct.arithmetic import HALF, ONE, ZERO, Arithmetic, Valueless
from numeric.direct.frame import SIGNS, Composite, Frame, Value
from numeric.direct.functions import apply
from numeric.direct.rounded import BIT, NOTHING, Finite, Rounded, finite, sign_of, size_of
from symbolic.core.errors import OutOfReach

Rows = Sequence[Sequence[Finite]]
_LONGEST_PRODUCT = 64


def matrix_value(rows: Rows) -> Value:
    return rows[0][0] if len(rows) == len(rows[0]) == 1 else Entries(rows)


@dataclass(frozen=True)
class Entries(Composite):
    rows: Rows

    @property
    def flat(self) -> list[Finite]:
        return [entry for row in self.rows for entry in row]

    def apply(self, frame: Frame, operation: str, operands: Sequence[Value]) -> Value:
        of, rows = frame.arithmetic, self.rows
        of.spend(len(self.flat) / 2)
        other = operands[-1] if operands[0] is self else operands[0]
        match operation:
            case "+" | "-":
                left, right = (self._beside(operand) for operand in operands)
                return Entries(_combined(left, right, 1 if operation == "+" else -1))
            case "*" if isinstance(other, Entries):
                return matrix_value(_product(of, rows, other.rows))
            case "*" | "negate" | "/" if operation == "negate" or not isinstance(other, Composite):
                factor = -ONE if operation == "negate" else finite(other)
                factor = finite(of.divide(ONE, factor)) if operation == "/" else factor
                return Entries([[_times(entry, factor) for entry in row] for row in rows])
            case "transpose":
                return Entries(_transposed(rows))
            case "tr":
                return sum((row[k] for k, row in enumerate(rows)), ZERO)
            case "dot" if isinstance(other, Entries):
                return _dot(self.flat, other.flat)
            case "norm":
                return _norm(of, self.flat, operands[1] if operands[1:] else Fraction(2))
            case "opnorm":
                squares, _ = _eigen(of, _product(of, _transposed(rows), rows))
                return of.power(squares[-1], HALF)
            case "eigmin" | "eigmax":
                return _eigen(of, rows)[0][0 if operation == "eigmin" else -1]
            case "det":
                return _eliminated(of, rows)[0]
            case "pinv":
                return Entries(_pseudo_inverse(of, rows))
            case "^" if operands[0] is self:
                return Entries(_power(of, rows, finite(other)))
        if len(operands) > 1:
            raise OutOfReach(f"{operation} of these matrices")
        return Entries(_function(of, lambda x: finite(apply(of, operation, x)), rows))

    def relation(self, frame: Frame, operator: str, left: Value, right: Value) -> bool | None:
        gap = Entries(_combined(self._beside(left), self._beside(right), -1))
        if operator in ("==", "!="):
            signs = set(map(sign_of, gap.flat))
            differs = True if signs & {-1, 1} else None if None in signs else False
            return None if differs is None else differs == (operator == "!=")
        sign = sign_of(_eigen(frame.arithmetic, gap.rows)[0][0 if ">" in operator else -1])
        return None if sign is None else sign in SIGNS[operator]

    def _beside(self, operand: Value) -> Rows:
        """A number is that multiple of the identity."""
        if isinstance(operand, Entries):
            return operand.rows
        return _scalar(finite(operand), len(self.rows), len(self.rows[0]))


def _scalar(value: Finite, rows: int, columns: int) -> list[list[Finite]]:
    return [[value if i == j else ZERO for j in range(columns)] for i in range(rows)]


def _times(left: Finite, right: Finite) -> Finite:
    return ZERO if left == 0 or right == 0 else left * right


def _dot(left: Iterable[Finite], right: Iterable[Finite]) -> Finite:
    return sum((a * b for a, b in zip(left, right, strict=True) if a != 0 and b != 0), ZERO)


def _combined(left: Rows, right: Rows, weight: Finite | int) -> Rows:
    if (len(left), len(left[0])) != (len(right), len(right[0])):
        raise OutOfReach("matrices of two shapes")
    pairs = (zip(*rows, strict=True) for rows in zip(left, right, strict=True))
    return [[a + _times(b, ONE * weight) for a, b in row] for row in pairs]


def _transposed(rows: Rows) -> Rows:
    return list(zip(*rows, strict=True))


def _product(of: Arithmetic, left: Rows, right: Rows) -> Rows:
    if len(left[0]) != len(right):
        raise OutOfReach("matrices of two shapes")
    of.spend(len(left) * len(right) * len(right[0]) / 4)
    columns = _transposed(right)
    return [[_dot(row, column) for column in columns] for row in left]


def _norm(of: Arithmetic, entries: list[Finite], power: Value) -> Value:
    sizes = [apply(of, "abs", entry) for entry in entries]
    if isinstance(power, float):
        return apply(of, "max", *sizes)
    if of.order(finite(power), ONE) == -1:
        raise Valueless("a norm with p < 1")
    total = reduce(of.add, (of.power(size, finite(power)) for size in sizes))
    return of.power(total, 1 / finite(power))


def _eliminated(of: Arithmetic, matrix: Rows) -> tuple[Finite, Rows | None]:
    """The determinant, and the inverse if there is one, by Gauss and Jordan."""
    size = len(matrix)
    of.spend(size**3 / 2)
    rows = [[*row, *unit] for row, unit in zip(matrix, _scalar(ONE, size, size), strict=True)]
    determinant: Finite = ONE
    for k in range(size):
        best = max(range(k, size), key=lambda i: size_of(rows[i][k]))
        if (pivot := rows[best][k]) == 0:
            return ZERO, None
        rows[best], rows[k] = rows[k], [_times(entry, 1 / pivot) for entry in rows[best]]
        determinant = determinant * pivot * (1 if best == k else -1)
        for i in range(size):
            if i != k:
                rows[i] = list(_combined([rows[i]], [rows[k]], -rows[i][k])[0])
    return determinant, [row[size:] for row in rows]


def _pseudo_inverse(of: Arithmetic, matrix: Rows) -> Rows:
    """Greville's recursion, a column at a time."""
    columns, found = _transposed(matrix), list[Sequence[Finite]]()
    for k, column in enumerate(columns):
        weights = [_dot(row, column) for row in found]
        new = [entry - _dot(row[:k], weights) for entry, row in zip(column, matrix, strict=True)]
        if all(entry == 0 for entry in new):
            scale = 1 + _dot(weights, weights)
            new = [_dot(weights, (row[i] for row in found)) for i in range(len(column))]
        else:
            scale = _dot(new, new)
        last = [_times(entry, 1 / scale) for entry in new]
        found = [_combined([row], [last], -w)[0] for row, w in zip(found, weights, strict=True)]
        found.append(last)
        of.spend(len(column) * len(found))
    return found


def _power(of: Arithmetic, matrix: Rows, exponent: Finite) -> Rows:
    count = of.whole(exponent)
    if count is None or abs(count) > _LONGEST_PRODUCT:
        return _function(of, lambda x: finite(of.power(x, exponent)), matrix)
    factor = matrix if count >= 0 else _eliminated(of, matrix)[1]
    if factor is None:
        raise Valueless("the inverse of a singular matrix")
    factors = [factor] * abs(count) or [_scalar(ONE, len(matrix), len(matrix))]
    return reduce(lambda left, right: _product(of, left, right), factors)


def _eigen(of: Arithmetic, matrix: Rows) -> tuple[list[Finite], Rows]:
    """Increasing eigenvalues, exact if they are short fractions, and eigenvectors as columns."""
    size, mp = len(matrix), of.mp
    of.spend(10 * size**3 if size < 7 else 2 * size**3)
    entries = [of.rounded(entry) for row in matrix for entry in row]
    largest = max(map(size_of, entries))
    if largest == NOTHING or all(entry == 0 for row in matrix for entry in row):
        return [ZERO] * size, _scalar(ONE, size, size)
    middle = mp.matrix([[mp.make_mpf(of.rounded(entry).raw) for entry in row] for row in matrix])
    values, vectors = mp.eigsy(middle)
    slack = max(largest - (of.bits - 20) * BIT, *(entry.slack + 8 * BIT for entry in entries))
    is_exact = all(isinstance(entry, Fraction) for row in matrix for entry in row)
    found: list[Finite] = []
    for value in (Rounded(value._mpf_, of.bits, slack) for value in values):
        guess = value.middle.limit_denominator(1 << of.bits // 3)
        is_root = is_exact and (value - guess).sign is None
        if is_root and guess not in found:
            shifted = _combined(matrix, _scalar(guess, size, size), -1)
            is_root = _eliminated(of, shifted)[0] == 0
        found.append(guess if is_root else value)
    # Where eigenvalues nearly repeat, a function of the matrix keeps about half of the digits.
    blur = (slack - largest) // 2
    return found, [[Rounded(x._mpf_, of.bits, blur) for x in row] for row in vectors.tolist()]


def _function(of: Arithmetic, function: Callable[[Finite], Finite], matrix: Rows) -> Rows:
    values, vectors = _eigen(of, matrix)
    images = list(map(function, values))
    scaled = [list(map(_times, row, images)) for row in vectors]
    return _product(of, scaled, _transposed(vectors))
