"""plasTeX, which shares no code with the expander, must find as many displays."""

from pathlib import Path

import pytest
from plasTeX.TeX import TeX

from symbolic.documents.expansion import Expansion
from symbolic.documents.pieces import Kind, pieces
from symbolic.documents.sources import Sources

TESTS = Path(__file__).parents[2]
DISPLAYS = ("displaymath", "equation", "equation*", "align", "align*", "eqnarray")
HIDDEN_AND_SHOWN = r"""\documentclass{article}\usepackage{amsmath}
\newcommand{\eq}[1]{\begin{equation}#1\end{equation}}
\newcommand{\twice}[1]{\eq{#1}\eq{#1}}
\newcommand{\unused}{\[ a = b \]}
\begin{document}
\twice{a = b} $$ c = d $$ and $e = f$. % \[ g = h \]
\iffalse \[ i = j \] \fi
\begin{verbatim} \[ k = l \] \end{verbatim}
\begin{align*} m &= n \\ &= o \end{align*}
\end{document}
"""


@pytest.mark.parametrize(
    "text",
    [HIDDEN_AND_SHOWN, (TESTS.parent / "examples" / "descent" / "main.tex").read_text()],
    ids=["habits", "example"],
)
def test_as_many_displays_as_plastex(text, tmp_path):
    (path := tmp_path / "main.tex").write_text(text)
    found = sum(piece.kind is Kind.DISPLAY for piece in pieces(Expansion(Sources(path))))
    document = TeX().input(text).parse()
    assert found == sum(len(document.getElementsByTagName(name)) for name in DISPLAYS) > 3
