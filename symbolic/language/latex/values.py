"""The grammar of LaTeX values: sums, products written or implied, powers and numbers."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from symbolic.language.latex import atoms, calculus, calls
from symbolic.language.latex.cursor import Cursor
from symbolic.language.latex.layout import too_deep
from symbolic.language.latex.rows import unbroken
from symbolic.language.latex.symbols import indices_of
from symbolic.language.latex.tokens import Spacing, Tokens, spelling, split
from symbolic.language.latex.vocabulary import ENDS_A_TERM, LATTICE, SIGNS, TIMES
from symbolic.language.limits import MAX_LATEX_DEPTH
from symbolic.language.shapes import Form, form, form_of_product
from symbolic.language.tree import (
    INDEX,
    Name,
    Negate,
    Node,
    Number,
    Power,
    Transpose,
    call,
    free_names,
    infix,
    is_sum,
    join,
    whole,
)
from symbolic.language.usual import is_matrix_valued, may_be_matrix, usual_power

_TRANSPOSE = re.compile(r"(-?)(?:\\top|\\(?:mathsf|mathrm|text)(?:T|\{T\}|\{\\top\}))")
_POWER_OF_TEN = re.compile(r"\\times10\^(?:\{([+-]?[0-9]+)\}|([0-9]))")


class Reach(Enum):
    """How far a product runs."""

    TERM = auto()  # to the next + or -
    DOT = auto()  # as the operand of a derivative: to the next \cdot too


class ValueCursor(Cursor):
    """Reads values. Each method consumes one construct and gives its tree."""

    # The bare bar, | or \|, whose partner is awaited, and whether a pair has been closed yet.
    open_bar = ""
    has_closed_bar = False

    def value(self, tokens: Tokens) -> Node:
        """The value of some tokens that have been taken, all of which must be used."""
        for command in (r"\over", r"\choose"):
            if len(parts := split(tokens, command)) == 2:
                top, bottom = map(self.value, parts)
                return (
                    join("/", top, bottom) if command == r"\over" else call("binomial", top, bottom)
                )
        inner = self.over(unbroken(tokens))
        node = inner.sum()
        inner.finish()
        return node

    def values(self, tokens: Tokens) -> list[Node]:
        return [self.value(part) for part in split(tokens, ",")]

    def sum(self) -> Node:
        terms: list[Node] = []
        operators: list[str] = []
        released: set[str] = set()
        while True:
            place, start = self.place(), self.index
            terms.append(calculus.evaluated(self, self.term(), terms))
            if released and (escaped := released & free_names(terms[-1])):
                raise place.error(
                    f"{min(escaped)} lies outside the sum or limit over it, which ends at + or -.",
                    "Put brackets around the operand, or around the whole sum or limit.",
                )
            released |= calculus.released(self.tokens[start : self.index], terms[-1])
            if not self.at(*SIGNS):
                break
            operators.append(self.take().text)
        node = infix(terms, operators)
        return self._lattice(node, is_open=bool(released)) if self.at(*LATTICE) else node

    def _lattice(self, first: Node, *, is_open: bool) -> Node:
        r"""a \wedge b is the minimum, and a \vee b the maximum."""
        place, sign, operands = self.place(), self.peek().text, [first]
        is_bracketed = bool(self.peek(-1).closing) and self.index == 1
        while self.accept(sign):
            operands.append(self.term())
        if is_open or (is_sum(first) and not is_bracketed) or self.at(*SIGNS, *LATTICE):
            raise place.error(f"It is unclear how far {sign} reaches.", "Add brackets.")
        return call(LATTICE[sign], *operands)

    def term(self, reach: Reach = Reach.TERM) -> Node:
        negations = self._negations()
        return _negated(self._product(reach), negations)

    def operand(self) -> Node:
        """What a derivative acts on."""
        return self.term(Reach.DOT)

    def _negations(self) -> int:
        count = 0
        while sign := self.accept(*SIGNS):
            count += sign == "-"
            if count > MAX_LATEX_DEPTH:
                raise too_deep(self.place())
        return count

    def _product(self, reach: Reach) -> Node:
        factors, operators, dots = [self._scientific() or self.factor()], [], []
        while True:
            if self.at("/") or (self.at(*TIMES) and reach is Reach.TERM):
                dots += [len(factors)] if self.at(r"\cdot") else []
                operators.append("/" if self.take().text == "/" else "*")
                negations = self._negations()
                factors.append(_negated(self._after(operators[-1]), negations))
            elif self.at_factor():
                self._check_side_by_side(factors[-1], operators)
                operators.append("*")
                factors.append(self._after("*"))
            else:
                return self._with_inner_products(factors, operators, dots)

    def _with_inner_products(
        self, factors: list[Node], operators: list[str], dots: list[int]
    ) -> Node:
        r"""\cdot between two vectors joins the nearest factors that make them up."""
        forms = [form(factor, self.notation) for factor in factors] if dots else []
        for dot in reversed(dots) if Form.COLUMN in forms else ():
            start = dot - 1
            while start and forms[start - 1] is Form.MATRIX:
                start -= 1
            end = next((i + 1 for i in range(dot, len(factors)) if forms[i] is Form.COLUMN), dot)
            parts = (factors[start:dot], factors[dot:end])
            is_whole = form_of_product(factors[:dot], self.notation) is Form.COLUMN
            if is_whole and all(form_of_product(p, self.notation) is Form.COLUMN for p in parts):
                left = infix(parts[0], operators[start : dot - 1])
                right = infix(parts[1], operators[dot : end - 1])
                factors[start:end], forms[start:end] = [call("dot", left, right)], [Form.NUMBER]
                del operators[start : end - 1]
        return infix(factors, operators)

    def bound_term(self, variables: Sequence[Name]) -> Node:
        """The operand of a sum, a limit or an extremum over the variables."""
        since = len(self.formula.mentions)
        body = self.term()
        for variable in variables:
            self.check_indices(since, variable.name)
        return body

    def _after(self, operator: str) -> Node:
        place = self.place()
        number = self._scientific()
        if number and operator == "/":
            raise place.error("It is unclear how far the / reaches.", r"Use \frac, or brackets.")
        return number or self.factor()

    def at_factor(self) -> bool:
        """Whether the product goes on without a sign."""
        ends = self.peek().text in ENDS_A_TERM or self.at(self.open_bar)
        return not ends and not calculus.at_evaluation(self)

    def _check_side_by_side(self, last: Node, operators: list[str]) -> None:
        if self.at("_", "^", "!", "'", "."):
            raise self.unexpected()
        if operators[-1:] == ["/"]:
            raise self.place().error(
                "After a /, a product without a sign could be above or below the line.",
                r"Write a/(bc) or (a/b)c, or use \frac.",
            )
        if isinstance(last, Number) and self.peek(-1).is_digit:
            if self.peek().is_digit:
                raise self.place().error("Two numbers stand side by side.", r"Put \cdot between.")
            if self.at(r"\frac") and self._at_numeric_fraction():
                raise self.place().error(
                    "This could be a mixed number or a product.", r"Put + or \cdot between."
                )

    def _at_numeric_fraction(self) -> bool:
        return all(spelling([self.peek(i)]).strip("{}").isdigit() for i in (1, 2))

    def digits(self) -> str:
        r"""A decimal. Its thousands may be set off, as in 10\,000 or 10{,}000."""
        text = self.take().text
        while True:
            token = self.peek()
            if (token.is_digit and not token.gap) or ("." not in text and self._at_decimal_point()):
                text += self.take().text
            elif spelling([token]) == "{,}" and self._at_three_digits(1):
                self.take()
            elif token.gap is Spacing.SPACE and self._at_three_digits(0):
                text += self.take().text
            else:
                return text

    def _at_three_digits(self, ahead: int) -> bool:
        *group, after = (self.peek(ahead + i) for i in range(4))
        return all(t.is_digit for t in group) and not (after.is_digit and not after.gap)

    def at_number(self) -> bool:
        return self.peek().is_digit or self._at_decimal_point()

    def _at_decimal_point(self) -> bool:
        return self.at(".") and self.peek(1).is_digit and not self.peek(1).gap

    def _scientific(self) -> Number | None:
        r"""1.5 \times 10^{-3} is one number."""
        if not self.at_number():
            return None
        start, place, mantissa = self.index, self.place(), self.digits()
        if self.at(r"\times"):
            following = self.tokens[self.index : self.index + 5]
            if power := _POWER_OF_TEN.fullmatch(spelling(following)):
                self.index += 5
                return place.number(f"{mantissa}e{power[1] or power[2]}")
        self.index = start
        return None

    def factor(self) -> Node:
        self.formula.depth += 1
        if self.formula.depth > MAX_LATEX_DEPTH:
            raise too_deep(self.place())
        node = atoms.atom(self)
        if self.at("!") and self.peek().gap and self.peek(1).text == "=" and not self.peek(1).gap:
            raise self.place().error("In LaTeX, != is a factorial and then =.", r"Write \ne.")
        if self.accept("!"):
            node = call("factorial", node)
            if self.at("!"):
                raise self.place().error("The double factorial is not read.", r"Use \prod.")
            node = self.scripted(node)
        self.formula.depth -= 1
        return node

    def scripted(self, node: Node) -> Node:
        """The node with the scripts that follow it. (x)_+ is the positive part."""
        if self.at("'") and is_matrix_valued(node, self.notation):
            self.take()
            node = Transpose(node)
        if form(node, self.notation) is not Form.NUMBER:
            node = calls.indexed(self, node)
        place = self.place()
        subscript, superscript = self.scripts()
        if subscript is not None and spelling(subscript) == "+":
            node = call("max", node, whole(0))
        elif subscript is not None:
            entry = indices_of(subscript, self)
            if not entry or not (self.notation.clues or form(node, self.notation) != Form.NUMBER):
                raise place.error(
                    "Only a letter, a vector or a matrix can have this subscript.",
                    r"For a value at a point, write \left. f \right|_{x = a}.",
                )
            node = call(INDEX, node, *entry)
        return self.raised(node, superscript)

    def raised(self, base: Node, superscript: Tokens | None) -> Node:
        if superscript is None:
            return base
        text = spelling(superscript)
        # Without matrices T is a letter like any other, as in (1 - \eta)^T.
        if text in ("T", "-T") and self._has_matrix(base):
            text = text.replace("T", r"\top")
            if self.notation.clues and not self.notation.model_names:
                self.notation.clues.transposes_by_t = True
        if transposed := _TRANSPOSE.fullmatch(text):
            return Transpose(Power(base, whole(-1)) if transposed[1] else base)
        if text == r"\dagger" or (text == "+" and self._has_matrix(base)):
            return call("pinv", base)
        if re.fullmatch(r"\(([^\W\d_]|[0-9]+)\)", text) and not superscript[0].expanded:
            raise self.place(superscript[0]).error(
                f"^{{{text}}} could be a power, an index or a derivative.",
                "Write a power without brackets, or an index as a subscript.",
            )
        return usual_power(base, self.value(superscript), self.notation)

    def _has_matrix(self, node: Node) -> bool:
        if "T" in self.notation.abbreviations:
            return False
        if form(node, self.notation) is not Form.NUMBER:
            return True
        return is_matrix_valued(node, self.notation) or may_be_matrix(node, self.notation)


def _negated(node: Node, count: int) -> Node:
    for _ in range(count):
        node = Negate(node)
    return node
