"""`real_root(p, k)`: the k-th real root of a polynomial from the left, as a witness shows it."""

from typing import TYPE_CHECKING

import sympy as sp

from symbolic.core.errors import InputError
from symbolic.language.tree import Node, names
from symbolic.meaning.values import Value

if TYPE_CHECKING:
    from symbolic.meaning.reader import Reader

_HIGHEST_DEGREE = 100


def real_root(reader: "Reader", polynomial: Node, place: Node) -> Value:
    """The polynomial's one name is its own. A repeated root counts once."""
    t = sp.Dummy("t", real=True)
    inner = reader.binding(dict.fromkeys(names(polynomial), t))
    body, count = inner.scalar(polynomial), reader.scalar(place)
    terms = [term.as_coeff_exponent(t) for term in sp.Add.make_args(body)]
    is_plain = all(c.is_Rational and k.is_Integer and 0 <= k <= _HIGHEST_DEGREE for c, k in terms)
    if not (is_plain and body.has(t)) or inner.obligations or len(names(polynomial)) > 1:
        raise InputError(
            f"real_root needs a polynomial in one name, of degree up to {_HIGHEST_DEGREE}.",
            "Multiply it out, with rational coefficients: real_root(t^5 - t - 1, 1).",
        )
    roots = sp.Poly(body, t).sqf_part().real_roots()
    if not (count.is_Integer and 1 <= count <= len(roots)):
        raise InputError(f"This polynomial has {len(roots)} real roots, counted from 1.")
    return Value(roots[count - 1])
