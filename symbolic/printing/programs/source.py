"""Functions as source text, under names that are safe in the target language."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from textwrap import indent

import sympy as sp

from symbolic.printing.programs.dialect import Dialect
from symbolic.printing.programs.expressions import ExpressionWriter
from symbolic.printing.programs.statements import (
    ARRAYS,
    EPSILON,
    NOT_A_NUMBER,
    ArraySymbol,
    Assign,
    Block,
    Function,
    Return,
    ReturnSpectralSum,
    Statement,
    Template,
    assigned,
)

_INDENT = "    "
# The macros of C's headers, which no declaration can hide.
_MACRO = re.compile(r"(M|FP|DBL|FLT|LDBL|HUGE|MATH|DECIMAL)_.*|MAXFLOAT|math_errhandling")


def source(functions: Sequence[Function], dialect: Dialect) -> str:
    taken = _reserved(dialect)
    public_first = sorted(functions, key=lambda function: not function.is_public)
    public = [function for function in functions if function.is_public]
    identifiers = {array: array.name for array in ARRAYS}
    taken |= set(identifiers.values())
    # What the user sees is named first, so that it keeps its name if it can.
    _name((f.symbol for f in public), identifiers, taken)
    _name((s for f in public for s in f.parameters), identifiers, taken)
    _name((f.symbol for f in functions), identifiers, taken)
    written = [
        _FunctionWriter(function, dialect, dict(identifiers), set(taken)).text()
        for function in (public_first if dialect.has_public_first else functions)
    ]
    local = [text for sign, text in dialect.local_functions.items() if _uses(written, sign)]
    written = written + local if dialect.has_public_first else local + written
    support = "\n".join(line for sign, line in dialect.support.items() if _uses(written, sign))
    return "\n\n\n".join(filter(None, [support, *written])) + "\n"


def _uses(functions: Sequence[str], sign: str) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(sign)}", text) for text in functions)


def _reserved(dialect: Dialect) -> set[str]:
    """Keywords, and every word that the dialect's own text uses at the level of variables."""
    texts = [
        *(*dialect.templates.values(), *dialect.support.values(), dialect.spectral_sum),
        *(dialect.opening, dialect.number_conversion, dialect.array_conversion),
    ]
    words = re.findall(r"(?<![.\w{])[A-Za-z]\w*", " ".join(texts))
    in_local = re.findall(r"([A-Za-z]\w*)\(", " ".join(dialect.local_functions.values()))
    return {*dialect.reserved, *words, *in_local}


def _name(symbols: Iterable[sp.Symbol], identifiers: dict[sp.Basic, str], taken: set[str]) -> None:
    for symbol in symbols:
        if symbol not in identifiers:
            wanted = re.sub(r"[^A-Za-z0-9]+", "_", symbol.name).strip("_")[:48]
            if not wanted[:1].isalpha() or _MACRO.fullmatch(wanted):
                wanted = f"v_{wanted}"
            candidates = (f"{wanted}_{i}" if i > 1 else wanted for i in count(1))
            identifiers[symbol] = next(name for name in candidates if name not in taken)
            taken.add(identifiers[symbol])


def _bound(body: Sequence[Statement]) -> Iterator[sp.Symbol]:
    """The variables of spectral sums, integrals and the like."""
    for statement in body:
        if isinstance(statement, ReturnSpectralSum):
            yield from statement.elements
        for part in vars(statement).values():
            if isinstance(part, sp.Basic):
                yield from sp.ordered(
                    s for t in part.atoms(Template) for s in t.args[1:2] if s.is_Symbol
                )
        if isinstance(statement, Block):
            yield from _bound(statement.body)


class _FunctionWriter:
    def __init__(
        self,
        function: Function,
        dialect: Dialect,
        identifiers: dict[sp.Basic, str],
        taken: set[str],
    ) -> None:
        self._function, self._dialect, self._identifiers = function, dialect, identifiers
        own = (*function.parameters, *assigned(function.body), *_bound(function.body))
        _name((s for s in own if s not in (EPSILON, NOT_A_NUMBER)), identifiers, taken)
        self._code = ExpressionWriter(dialect, identifiers).code

    def text(self) -> str:
        function, dialect = self._function, self._dialect
        arrays = [self._identifiers[s] for s in function.parameters if isinstance(s, ArraySymbol)]
        numbers = [self._identifiers[s] for s in function.parameters[len(arrays) :]]
        declared = [
            *map(dialect.array_parameter.format, arrays),
            *(dialect.length_parameter[:1] if arrays and dialect.length_parameter else ()),
            *(map(dialect.number_parameter.format, numbers)),
        ]
        opening = dialect.opening if function.is_public else dialect.helper_opening
        head = [dialect.comment + line for line in function.comment.splitlines()]
        if function.is_scalar_only:
            head.append(dialect.scalar_decorator.format(len(arrays)))
        head.append(
            opening.format(name=self._identifiers[function.symbol], parameters=", ".join(declared))
        )
        variables = dict.fromkeys(self._identifiers[s] for s in assigned(function.body))
        body = [
            *(map(dialect.array_conversion.format, arrays) if function.is_public else ()),
            *map(dialect.number_conversion.format, numbers),
            *([dialect.declaration.format(", ".join(variables))] if variables else ()),
            *self._lines(function.body, is_nested=False),
        ]
        return _joined([*head, indent(_joined(body), _INDENT), dialect.closing])

    def _lines(self, body: Sequence[Statement], *, is_nested: bool) -> Iterator[str]:
        dialect = self._dialect
        for statement in body:
            match statement:
                case Assign(variable, value):
                    yield dialect.assignment.format(self._identifiers[variable], self._code(value))
                case Return(value):
                    yield dialect.result.format(self._code(value))
                    yield dialect.early_result * is_nested
                case Block(keyword, condition, inner):
                    yield dialect.block.format(keyword=keyword, condition=self._code(condition))
                    yield indent(_joined(self._lines(inner, is_nested=True)), _INDENT)
                    yield dialect.block_closing
                case ReturnSpectralSum():
                    yield self._spectral_sum(statement)

    def _spectral_sum(self, statement: ReturnSpectralSum) -> str:
        pairs = [
            {"element": self._identifiers[element], "array": self._identifiers[array]}
            for element, array in zip(statement.elements, ARRAYS, strict=False)
        ]
        return self._dialect.spectral_sum.format(
            term=self._code(statement.term),
            elements=", ".join(pair["element"] for pair in pairs),
            arrays=", ".join(pair["array"] for pair in pairs),
            bindings=self._dialect.element_separator.join(
                self._dialect.element.format(**pair) for pair in pairs
            ),
        )


def _joined(lines: Iterable[str]) -> str:
    return "\n".join(filter(None, lines))
