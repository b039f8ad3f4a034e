"""The variable of a function of a matrix, and the nodes that bind it."""

import sympy as sp

# The argument of a function of a matrix, and of the summand of a spectral sum.
EIGENVALUE = sp.Symbol("_x", positive=True)


class EigenvalueBinder(sp.Expr):
    """A node in whose arguments `EIGENVALUE` is bound."""

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set(sp.Tuple(*self.args).free_symbols) - {EIGENVALUE}


class EigenvalueSum(EigenvalueBinder):
    """A node whose first argument, the `summand`, is taken at every eigenvalue."""

    @property
    def summand(self) -> sp.Expr:
        return self.args[0]
