"""Why an expression has no enclosure."""


class Undefined(ArithmeticError):
    """The expression certainly has no real value, at any point of the given balls."""


class Divergent(Undefined):
    """A sum or an integral certainly diverges: to `sign` times infinity, if `sign` is not 0."""

    def __init__(self, message: str, sign: int = 0) -> None:
        super().__init__(message)
        self.sign = sign
        self.total: object = None  # the node that diverges, which may lie inside another


class Unsupported(NotImplementedError):
    """The evaluator has no rule for part of the expression."""
