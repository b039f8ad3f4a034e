"""The commands that the grammar knows, by the part that they play."""

from symbolic.language.notation import FONTS
from symbolic.language.tree import RATE_FUNCTIONS

# Different commands for one sign.
SYNONYMS = {
    **dict.fromkeys((r"\leq", r"\leqslant", r"\leqq"), r"\le"),
    **dict.fromkeys((r"\geq", r"\geqslant", r"\geqq"), r"\ge"),
    **dict.fromkeys((r"\coloneqq", r"\eqqcolon", r"\triangleq", r"\equiv"), "="),
    **dict.fromkeys((r"\rightarrow", r"\longrightarrow"), r"\to"),
    **dict.fromkeys((r"\dfrac", r"\tfrac", r"\cfrac", r"\nicefrac", r"\sfrac"), r"\frac"),
    **dict.fromkeys((r"\dbinom", r"\tbinom"), r"\binom"),
    **dict.fromkeys((r"\textrm", r"\textnormal", r"\textup", r"\textit", r"\mbox"), r"\text"),
    **dict.fromkeys((r"\Rightarrow", r"\Longrightarrow"), r"\implies"),
    r"\preccurlyeq": r"\preceq",
    r"\succcurlyeq": r"\succeq",
    r"\dag": r"\dagger",
    r"\colon": ":",
    r"\neq": r"\ne",
    r"\lt": "<",
    r"\gt": ">",
    r"\ast": "*",
    r"\div": "/",
    r"\vert": "|",
    r"\Vert": r"\|",
    r"\lbrace": r"\{",
    r"\rbrace": r"\}",
    r"\lbrack": "[",
    r"\rbrack": "]",
    r"\intercal": r"\top",
    r"\searrow": r"\downarrow",
    r"\nearrow": r"\uparrow",
    r"\stackrel": r"\overset",
    r"\widehat": r"\hat",
    r"\widetilde": r"\tilde",
    r"\overline": r"\bar",
    r"\varepsilon": r"\epsilon",
    r"\land": r"\and",
    r"\lor": r"\or",
    r"\mathds": r"\mathbb",
    r"\mathbbm": r"\mathbb",
}
DIGRAPHS = {":=": "=", "=:": "=", "==": "=", "<=": r"\le", ">=": r"\ge", r"\not=": r"\ne"}

RELATIONS = {"=": "==", r"\ne": "!=", "<": "<", r"\le": "<=", ">": ">", r"\ge": ">=", r"\sim": "~"}
LOEWNER = {r"\preceq": "<=", r"\prec": "<", r"\succeq": ">=", r"\succ": ">"}
RATE_RELATIONS = {r"\lesssim": ("<=", "O"), r"\gtrsim": (">=", "Omega"), r"\asymp": ("~", "Theta")}
ARROWS = (r"\to", r"\downarrow", r"\uparrow")
ANY_RELATION = frozenset({*RELATIONS, *LOEWNER, *RATE_RELATIONS, *ARROWS, r"\in", r"\xrightarrow"})
SIGNS = ("+", "-")
TIMES = (r"\cdot", r"\times", "*")
LATTICE = {r"\wedge": "min", r"\vee": "max"}
OPERATORS = frozenset({*ANY_RELATION, *SIGNS, *TIMES, "/"})

# Words inside \text{...}, and the tokens that they become.
KEYWORDS = {
    "as": r"\as",
    "and": r"\and",
    "or": r"\or",
    **dict.fromkeys(("if", "for", "when"), r"\if"),
    **dict.fromkeys(("otherwise", "else"), r"\otherwise"),
    **dict.fromkeys(("all", "every", "each", "any"), r"\forall"),
    "implies": r"\implies",
}
ENDS_A_TERM = frozenset({*OPERATORS, *LATTICE, *KEYWORDS.values(), "", ",", "&", "\\\\", r"\over"})

# Fonts that leave a letter the same symbol, and the family that each belongs to.
TYPEFACES = {
    **dict.fromkeys((r"\mathbf", r"\boldsymbol", r"\bm", r"\pmb", r"\textbf"), "bold"),
    **dict.fromkeys((r"\mathrm", r"\text", r"\operatorname"), "upright"),
    **dict.fromkeys((r"\mathsf", r"\textsf"), "sans"),
    r"\mathit": "italic",
    r"\mathtt": "typewriter",
}
FONTS_AND_TYPEFACES = (*FONTS, *TYPEFACES)
FONT_SWITCHES = {
    r"\rm": r"\mathrm",
    r"\bf": r"\mathbf",
    r"\sf": r"\mathsf",
    r"\it": r"\mathit",
    r"\cal": r"\mathcal",
}

# Letters that are taken for a function, known or not, when a bracket follows.
UNKNOWN_FUNCTION_LETTERS = ("f", "Phi")
FUNCTION_LETTERS = (*UNKNOWN_FUNCTION_LETTERS, *RATE_FUNCTIONS, "Gamma", "zeta")

FUNCTION_COMMANDS = frozenset(
    "\\" + name
    for name in (
        *("exp", "log", "ln", "min", "max", "sin", "cos", "tan", "cot", "sec", "csc"),
        *("arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "coth", "det"),
    )
)

# Why a common command has no place in a claim, and what to write in its stead.
FIXES = {
    **dict.fromkeys(
        (r"\approx", r"\simeq", r"\propto", r"\ll", r"\gg"),
        r"It has no exact meaning: write f \sim g or f = o(g) with \text{ as } n \to \infty.",
    ),
    **dict.fromkeys(
        (r"\dots", r"\ldots", r"\cdots", r"\dotsb"), r"Write the terms with \sum or \prod."
    ),
    **dict.fromkeys((r"\pm", r"\mp"), "State one claim for each sign."),
    **dict.fromkeys((r"\forall", r"\if", r"\implies"), "Give the conditions as assumptions."),
    **dict.fromkeys((r"\sup", r"\inf", r"\arg"), r"Name the variable, as in \sup_{x \ge 0}."),
    r"\mid": "Write a conditional probability or mean as a quotient.",
    ",": r"Join conditions with \text{ and }, or give them as assumptions.",
    "%": "A comment must end with its line.",
    "&": "Align at relations, one formula to a row.",
}
