"""The languages that code is generated in."""

import builtins
import keyword
from dataclasses import replace

from symbolic.printing.programs.dialect import Dialect

_ELEMENTARY = "sqrt exp log sin cos tan asin acos atan sinh cosh tanh floor"


def _unary(prefix: str, names: str) -> dict[str, str]:
    return {name: f"{prefix}{name}({{0}})" for name in names.split()}


_MPMATH = Dialect(
    name="mpmath",
    templates={
        **_unary("mp.", f"{_ELEMENTARY} ceil sign log1p erf erfc gamma loggamma factorial zeta"),
        "abs": "abs({0})",
        "min": "min({0}, {1})",
        "max": "max({0}, {1})",
        "binomial": "mp.binomial({0}, {1})",
        "polygamma": "mp.psi({0}, {1})",
        "hurwitz_zeta": "mp.zeta({0}, {1})",
        "zeta_derivative": "mp.zeta({0}, {1}, {2})",
        "pi": "(+mp.pi)",
        "oo": "mp.inf",
        "nan": "mp.nan",
        "one": "mp.mpf(1)",
        "epsilon": "mp.eps",
        "number": 'mp.mpf("{0}")',
        "whole": "mp.mpf({0})",
        "length": "mp.mpf(len({0}))",
        "cases": "({0} if {1} else {2})",
        "integral": "mp.quad(lambda {0}: {1}, [{2}, {3}])",
    },
    operators={"^": "**"},
    reserved=frozenset({*keyword.kwlist, *dir(builtins)}),
    comment="# ",
    opening="def {name}({parameters}):",
    helper_opening="def {name}({parameters}):",
    closing="",
    block="{keyword} {condition}:",
    block_closing="",
    assignment="{0} = {1}",
    result="return {0}",
    number_conversion="{0} = mp.mpmathify({0})",
    array_conversion="{0} = [mp.mpmathify(entry) for entry in {0}]",
    spectral_sum="return mp.fsum({term} for [{elements}] in zip({arrays}, strict=True))",
    support={"mp.": "import mpmath as mp"},
)

_NUMPY = replace(
    _MPMATH,
    name="numpy",
    templates={
        **_unary("np.", f"{_ELEMENTARY} ceil sign abs log1p"),
        **{f"a{name}": f"np.arc{name}({{0}})" for name in ("sin", "cos", "tan")},
        **_unary("special.", "erf erfc gamma loggamma zeta"),
        "min": "np.minimum({0}, {1})",
        "max": "np.maximum({0}, {1})",
        "factorial": "special.gamma({0} + 1)",
        "binomial": "special.binom({0}, {1})",
        "polygamma": "special.polygamma({0}, {1})",
        "hurwitz_zeta": "special.zeta({0}, {1})",
        "pi": "np.pi",
        "oo": "np.inf",
        "nan": "np.nan",
        "one": "1.0",
        "epsilon": "np.finfo(float).eps",
        "length": "np.float64(len({0}))",
        "cases": "np.where({1}, {0}, {2})[()]",
        "and": "(({0}) & ({1}))",
        "or": "(({0}) | ({1}))",
        "integral": "integrate.quad(lambda {0}: {1}, {2}, {3})[0]",
        "trace_of_matrices": "np.trace({0})",
        "diagonal": "np.diag({0})",
        "column": "{0}[:, None]",
        "row": "{0}[None, :]",
        "matrix_product": "(({0}) @ ({1}))",
        "identity": "np.eye(len({0}))",
        "inverse": "np.linalg.inv({0})",
        "function": "(lambda {0}: {1})",
        "of_diagonal": "np.diag({0}({1}))",
        "of_matrix": "matrix_function({0}, {1})",
    },
    # np.where evaluates the branch that it does not take, which may well divide by zero.
    opening='@np.errstate(all="ignore")\ndef {name}({parameters}):',
    number_conversion="{0} = np.asarray({0}, dtype=float)[()]",
    array_conversion="{0} = np.asarray({0}, dtype=float)",
    scalar_decorator="@elementwise(arrays={0})",
    local_functions={
        "@elementwise": (
            "def elementwise(arrays):\n"
            '    """Let a function broadcast over its numbers, which follow so many arrays."""\n'
            "    def decorate(function):\n"
            "        broadcast = np.vectorize(function, otypes=[float], excluded=range(arrays))\n"
            "        def call(*arguments):\n"
            "            is_single = all(isinstance(x, float) for x in arguments[arrays:])\n"
            "            return np.float64((function if is_single else broadcast)(*arguments))\n"
            "        return call\n"
            "    return decorate"
        ),
        "matrix_function(": (
            "def matrix_function(function, matrix):\n"
            "    values, vectors = np.linalg.eigh(matrix)\n"
            "    return (vectors * function(np.maximum(values, 0))) @ vectors.T"
        ),
    },
    spectral_sum="[{elements}] = [{arrays}]\nreturn np.sum(({term}) * np.ones_like(eigenvalues))",
    support={
        "np.": "import numpy as np",
        "integrate.": "from scipy import integrate",
        "special.": "from scipy import special",
    },
)

_SYMPY = replace(
    _MPMATH,
    name="sympy",
    templates={
        **_unary("sp.", f"{_ELEMENTARY} sign erf erfc gamma factorial zeta"),
        "abs": "sp.Abs({0})",
        "ceil": "sp.ceiling({0})",
        "binomial": "sp.binomial({0}, {1})",
        "min": "sp.Min({0}, {1})",
        "max": "sp.Max({0}, {1})",
        "hurwitz_zeta": "sp.zeta({0}, {1})",
        "pi": "sp.pi",
        "oo": "sp.oo",
        "nan": "sp.nan",
        "one": "sp.Float(1, 30)",
        "epsilon": "sp.Float('1e-30', 30)",
        "number": 'sp.Rational("{0}")',
        "whole": "sp.S({0})",
        "length": "sp.S(len({0}))",
        "==": "sp.Eq({0}, {1})",
        "!=": "sp.Ne({0}, {1})",
        "and": "sp.And({0}, {1})",
        "or": "sp.Or({0}, {1})",
        "cases": "sp.Piecewise(({0}, {1}), ({2}, True))",
        "sum": '(lambda {0}: sp.Sum({1}, ({0}, {2}, {3})))(sp.Dummy("{0}", integer=True))',
        "product": '(lambda {0}: sp.Product({1}, ({0}, {2}, {3})))(sp.Dummy("{0}", integer=True))',
        "integral": '(lambda {0}: sp.Integral({1}, ({0}, {2}, {3})))(sp.Dummy("{0}", real=True))',
        "limit": '(lambda {0}: sp.Limit({1}, {0}, {2}))(sp.Dummy("{0}", real=True))',
        "polygamma": "sp.polygamma({0}, {1})",
        "derivative": '(lambda {0}: sp.diff({1}, {0}, {2}).subs({0}, {3}))(sp.Dummy("{0}"))',
    },
    number_parameter='{0}=sp.Symbol("{0}", real=True)',
    number_conversion="{0} = sp.sympify({0}, strict=True)",
    array_conversion="{0} = [sp.sympify(entry, strict=True) for entry in {0}]",
    spectral_sum="return sp.Add(*({term} for [{elements}] in zip({arrays}, strict=True)))",
    support={"sp.": "import sympy as sp"},
    is_symbolic=True,
)

_C_KEYWORDS = (
    "auto break case char const continue default do double else enum extern float for goto if "
    "inline int long register restrict return short signed sizeof static struct switch typedef "
    "union unsigned void volatile while asm bool true false typeof main linux unix NULL size_t"
)
_C_LIBRARY = (
    "acosh asinh atanh atan2 cbrt copysign drem exp2 exp10 expm1 fdim finite fma fmod frexp gamma "
    "hypot ilogb isfinite isinf isnan j0 j1 jn ldexp log10 log2 logb lrint lround modf nan "
    "nextafter remainder rint round scalb signbit signgam significand trunc y0 y1 yn abs div exit "
    "free index printf rand random remove signal time"
)
_C = Dialect(
    name="c",
    templates={
        **_unary("", f"{_ELEMENTARY} ceil log1p erf erfc"),
        "abs": "fabs({0})",
        "min": "fmin({0}, {1})",
        "max": "fmax({0}, {1})",
        "gamma": "tgamma({0})",
        "loggamma": "lgamma({0})",
        "factorial": "tgamma({0} + 1.0)",
        "sign": "sign({0})",
        "binomial": "binomial({0}, {1})",
        "^": "pow({0}, {1})",
        "pi": "3.14159265358979323846",
        "oo": "INFINITY",
        "nan": "NAN",
        "one": "1.0",
        "epsilon": "DBL_EPSILON",
        "length": "(double) size",
        "cases": "({1} ? {0} : {2})",
    },
    operators={"and": "&&", "or": "||"},
    reserved=frozenset(f"{_C_KEYWORDS} {_C_LIBRARY}".split()),
    comment="// ",
    opening="double {name}({parameters})\n{{",
    helper_opening="static double {name}({parameters})\n{{",
    closing="}",
    block="{keyword} ({condition}) {{",
    block_closing="}",
    assignment="{0} = {1};",
    result="return {0};",
    number_parameter="double {0}",
    array_parameter="const double *{0}",
    length_parameter=("int size", "size"),
    declaration="double {0};",
    spectral_sum=(
        "double sum = 0.0;\nfor (int entry = 0; entry < size; entry++) {{\n"
        "    double {bindings};\n    sum += {term};\n}}\nreturn sum;"
    ),
    element="{element} = {array}[entry]",
    support={"DBL_": "#include <float.h>", "": "#include <math.h>"},
    local_functions={
        "sign(": "static double sign(double x)\n{\n    return (x > 0.0) - (x < 0.0);\n}",
        "binomial(": (
            "static double binomial(double n, double k)\n{\n"
            "    double value = k >= 0.0;\n"
            "    if (k != floor(k))\n"
            "        return tgamma(n + 1.0) / tgamma(k + 1.0) / tgamma(n - k + 1.0);\n"
            "    if (n == floor(n) && n >= k)\n        k = fmin(k, n - k);\n"
            "    for (double j = 1.0; j <= k; j++)\n        value = value * (n - j + 1.0) / j;\n"
            "    return value;\n}"
        ),
    },
)

_JULIA_KEYWORDS = (
    "baremodule begin break catch const continue do else elseif end export false finally for "
    "function global if import in isa let local macro module quote return struct true try using "
    "where while ccall Base Core Main"
)
_JULIA = Dialect(
    name="julia",
    templates={
        **_unary("", f"{_ELEMENTARY} ceil sign abs log1p"),
        **_unary("SpecialFunctions.", "erf erfc gamma loggamma zeta"),
        "min": "min({0}, {1})",
        "max": "max({0}, {1})",
        "pi": "float(pi)",
        "oo": "Inf",
        "nan": "NaN",
        "one": "1.0",
        "epsilon": "eps()",
        "length": "float(length({0}))",
        "cases": "({1} ? {0} : {2})",
        "factorial": "SpecialFunctions.gamma({0} + 1)",
        "binomial": "choose({0}, {1})",
        "hurwitz_zeta": "SpecialFunctions.zeta({0}, {1})",
        "polygamma": "SpecialFunctions.polygamma(Int({0}), {1})",
    },
    operators={"and": "&&", "or": "||"},
    reserved=frozenset(_JULIA_KEYWORDS.split()),
    comment="# ",
    opening="function {name}({parameters})",
    helper_opening="function {name}({parameters})",
    closing="end",
    block="{keyword} {condition}",
    block_closing="end",
    assignment="{0} = {1}",
    result="return {0}",
    number_conversion="{0} = float({0})",
    array_conversion="{0} = float.({0})",
    spectral_sum="return sum({term} for ({elements},) in zip({arrays}))",
    support={"SpecialFunctions.": "import SpecialFunctions"},
    local_functions={
        "choose(": (
            "function choose(n, k)\n"
            '    isinteger(k) || error("binomial(n, k) needs a whole k")\n'
            "    k = isinteger(n) && n >= k ? min(k, n - k) : k\n"
            "    return k < 0 ? 0.0 : prod([(n - j + 1) / j for j in 1:k])\nend"
        )
    },
)

_MATLAB_KEYWORDS = (
    "break case catch classdef continue do else elseif end endfor endfunction endif endwhile "
    "endswitch end_try_catch for function global if otherwise parfor persistent return spmd switch "
    "try until unwind_protect while nargin nargout varargin varargout"
)
_MATLAB = Dialect(
    name="matlab",
    templates={
        **_unary("", f"{_ELEMENTARY} ceil sign abs log1p erf erfc gamma"),
        "min": "min({0}, {1})",
        "max": "max({0}, {1})",
        "polygamma": "psi({0}, {1})",
        "loggamma": "gammaln({0})",
        "factorial": "gamma({0} + 1)",
        "pi": "pi",
        "oo": "Inf",
        "nan": "NaN",
        "one": "1.0",
        "epsilon": "eps",
        "length": "numel({0})",
        "cases": "pick({1}, {0}, {2})",
        "binomial": "arrayfun(@choose, {0} + 0 * ({1}), {1} + 0 * ({0}))",
        "integral": "integral(@({0}) {1} + 0 * {0}, {2}, {3})",
    },
    operators={"*": ".*", "/": "./", "^": ".^", "!=": "~=", "and": "&", "or": "|"},
    reserved=frozenset(_MATLAB_KEYWORDS.split()),
    comment="% ",
    opening="function result = {name}({parameters})",
    helper_opening="function result = {name}({parameters})",
    closing="end",
    block="{keyword} {condition}",
    block_closing="end",
    assignment="{0} = {1};",
    result="result = {0};",
    early_result="return",
    spectral_sum="{bindings};\nresult = sum(({term}) .* ones(numel(eigenvalues), 1));",
    element="{element} = {array}(:)",
    element_separator="; ",
    local_functions={
        "pick(": (
            "function result = pick(condition, yes, no)\n"
            "    blank = zeros(size(condition + yes + no));\n"
            "    chosen = (condition + blank) ~= 0;\n"
            "    yes = yes + blank;\n    result = no + blank;\n"
            "    result(chosen) = yes(chosen);\nend"
        ),
        "@choose": (
            "function result = choose(n, k)\n"
            "    if k ~= floor(k)\n"
            "        result = gamma(n + 1) / gamma(k + 1) / gamma(n - k + 1);\n"
            "    else\n        result = (k >= 0) * prod((n - (1:k) + 1) ./ (1:k));\n    end\nend"
        ),
    },
    has_public_first=True,
)

DIALECTS = {dialect.name: dialect for dialect in (_SYMPY, _NUMPY, _MPMATH, _C, _JULIA, _MATLAB)}
