"""A formula without what only shapes the page, and with one spelling for each sign."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from symbolic.core.errors import InputError
from symbolic.documents.structure import REFERENCES
from symbolic.language.latex.arguments import Arguments
from symbolic.language.latex.tokens import Spacing, Token, Tokens, spelling
from symbolic.language.latex.vocabulary import SYNONYMS

DEFINES, DEFINED_BY = r"\coloneqq", r"\eqqcolon"
IN_LAW = r"\simeq"  # any relation under a mark that changes its meaning, as "in distribution"
BLOCK = r"\block"  # before the braces that hold a matrix or an array

# Relations that a claim can state, and all that part two sides.
COMPARISONS = {
    **dict.fromkeys(("=", DEFINES, DEFINED_BY), "=="),
    **dict.fromkeys(("<", r"\prec"), "<"),
    **dict.fromkeys((">", r"\succ"), ">"),
    **dict.fromkeys((r"\le", r"\preceq"), "<="),
    **dict.fromkeys((r"\ge", r"\succeq"), ">="),
    r"\ne": "!=",
}
ORDERS_OF_MATRICES = (r"\prec", r"\succ", r"\preceq", r"\succeq")
LOOSE = (r"\approx", IN_LAW, r"\lesssim", r"\gtrsim", r"\asymp", r"\ll", r"\gg", r"\propto")
RELATIONS = frozenset(
    {*COMPARISONS, *LOOSE, r"\sim", r"\to", r"\in", r"\notin", r"\equiv", r"\cong", r"\gets"}
    | {r"\subset", r"\subseteq", r"\supset", r"\supseteq", r"\mapsto"}
)

_SPELLINGS = {
    **{old: new for old, new in SYNONYMS.items() if new != "=" and old != r"\ast"},
    **dict.fromkeys((r"\triangleq", r"\coloneq", r"\doteq", r"\defeq", r"\eqdef"), DEFINES),
    **dict.fromkeys((r"\vcentcolon", r"\colon", r"\ordinarycolon"), ":"),
    **dict.fromkeys((r"\ldots", r"\cdots", r"\dotsc", r"\dotsb", r"\hdots"), r"\dots"),
    **dict.fromkeys((r"\hbox", r"\textsc", r"\texttt", r"\emph", r"\textsl"), r"\text"),
    **dict.fromkeys((r"\Longrightarrow", r"\Rightarrow", r"\therefore"), r"\implies"),
    **dict.fromkeys((r"\Leftrightarrow", r"\Longleftrightarrow"), r"\iff"),
    **dict.fromkeys((r"\qquad", r"\hfill"), r"\quad"),
    **dict.fromkeys((r"\cr", r"\newline"), "\\\\"),
    r"\preccurlyeq": r"\preceq",
    r"\succcurlyeq": r"\succeq",
    r"\leftarrow": r"\gets",
    r"\ast": "*",
}
_PAIRS = {":=": DEFINES, "=:": DEFINED_BY, r"\not=": r"\ne", "<=": r"\le", ">=": r"\ge"}
_PAIRS |= {"==": "=", "<<": r"\ll", ">>": r"\gg", r"\not\in": r"\notin"}
_SILENT = re.compile(
    r"\\(nonumber|notag|qed|qedhere|displaybreak|allowbreak|protect|relax|xspace|hline|!|/"
    r"|(display|text|script|scriptscript)style|(no)?limits|small|tiny|(footnote|script|normal)size"
    r"|[lL]arge|math(op|rel|bin|ord|open|close|inner|strut|clap|llap|rlap)|lefteqn|MoveEqLeft"
    r"|shove(left|right)|boxed|ensuremath|smash|delimsize|normalfont|qty|numberthis|footnotemark"
    r"|(begin|end)\{(aligned|alignedat|split|gathered|multlined|subequations|small)\})"
)
_SPACES = (r"\,", r"\;", r"\:", r"\ ", "~", r"\>", r"\enspace", r"\thinspace", r"\medspace")
# Commands that go with so many arguments.
_DROPPED = {
    **dict.fromkeys((r"\label", r"\tag", r"\color", r"\textcolor", r"\footnote", r"\vspace"), 1),
    **dict.fromkeys((r"\phantom", r"\hphantom", r"\vphantom", r"\stepcounter", r"\hspace"), 1),
    r"\raisebox": 1,
    r"\addtocounter": 2,
}
_BOLD = (r"\boldsymbol", r"\bm", r"\mathbf", r"\pmb")
_BLOCK = re.compile(r"\\(begin|end)\{(\w*matrix\*?|array)\}")


def tidied(tokens: Tokens) -> Tokens:
    stack = [_respelled(token) for token in reversed(tokens)]
    kept: list[Token] = []
    gap = Spacing.NONE
    while stack:
        token = stack.pop()
        gap = max(gap, Spacing.SPACE if token.text in (*_SPACES, r"\hspace") else token.gap)
        with suppress(InputError):
            for new in _in_place_of(Arguments(stack, token, "")):
                _append(kept, new if new.gap == gap else replace(new, gap=gap))
                gap = Spacing.NONE
    return tuple(kept)


def _respelled(token: Token) -> Token:
    return replace(token, text=_SPELLINGS[token.text]) if token.text in _SPELLINGS else token


def _append(kept: list[Token], token: Token) -> None:
    last = kept[-1].text if kept else ""
    is_argument = len(kept) > 1 and kept[-2].text in ("^", "_", r"\text", r"\left", r"\right")
    if last + token.text in _PAIRS and not is_argument:
        kept[-1] = replace(kept[-1], text=_PAIRS[last + token.text])
    elif last == r"\not" and token.text in RELATIONS:
        kept[-1] = replace(token, text=r"\notin")
    elif token.text == "}" and last == "{" and not is_argument:
        kept.pop()
    elif token.text == r"\nabla" and last in _BOLD:
        kept[-1] = token
    elif token.text == "}" and _is_wrapped_sign(kept):
        del kept[-2]
        _append(kept, kept.pop())
    else:
        kept.append(token)


def _is_wrapped_sign(kept: Sequence[Token]) -> bool:
    before, opening, sign = ["", "", "", *(token.text for token in kept[-3:])][-3:]
    is_sign = sign in RELATIONS or sign in (":", r"\nabla")
    return opening == "{" and is_sign and before not in ("^", "_", r"\text")


def _in_place_of(following: Arguments) -> Iterator[Token]:
    token = following.command
    text = token.text
    if text in _DROPPED:
        following.skip("*")
        following.optional()
        for _ in range(_DROPPED[text]):
            following.required()
    elif text in (*REFERENCES, r"\cite", r"\intertext", r"\shortintertext"):
        following.optional()
        following.required()
        words = (r"\text", "{", *"by", "}") if "inter" not in text else ()
        yield from (replace(token, text=word) for word in words)
    elif text in (r"\overset", r"\underset"):
        yield from _marked(following)
    elif text in (r"\underbrace", r"\overbrace"):
        inside = following.required()
        if following.skip("_") or following.skip("^"):
            following.required()
        following.push([replace(token, text="{"), *inside, replace(token, text="}")])
    elif text == r"\xrightarrow":
        following.optional()
        following.required()
        yield replace(token, text=r"\to")
    elif block := _BLOCK.fullmatch(text):
        parts = (BLOCK, "{", text) if block[1] == "begin" else (text, "}")
        yield from (replace(token, text=part) for part in parts)
    elif text == "." and following.at(".") and following.skip(".") and following.skip("."):
        yield replace(token, text=r"\dots")
    elif text not in _SPACES and not _SILENT.fullmatch(text):
        if text in (r"\operatorname", "\\\\"):
            following.skip("*")
        if text == "\\\\" and re.match(
            r"\[-?[0-9.]+[a-z]{2}\]", spelling(following.stack[:-12:-1])
        ):
            following.optional()
        yield replace(token, text=text.replace("{dcases}", "{cases}"))


def _marked(following: Arguments) -> Iterator[Token]:
    r"""A remark over a relation goes. \underset{x}{\max} is \max_{x}."""
    token, mark, base = following.command, following.required(), tidied(tuple(following.required()))
    signs = [part for part in base if part.text in RELATIONS]
    if not signs:
        script = "_" if token.text == r"\underset" else "^"
        opening = (replace(token, text=text) for text in (script, "{"))
        following.push([*base, *opening, *mark, replace(token, text="}")])
        return
    said = re.sub(r"\\(text|math)\w*|\\mbox|\\tiny|\\rm|[{}$.]", "", " ".join(t.text for t in mark))
    said, sign = said.replace(" ", ""), signs[0]
    if sign.text == "=" and re.fullmatch(r"def|\\Delta|\\(big)?triangle(up)?|\\vartriangle", said):
        sign = replace(sign, text=DEFINES)
    elif sign.text in COMPARISONS and said in ("d", "D", "law", "?", "!", "L"):
        sign = replace(sign, text=IN_LAW)
    yield sign


def typed(tokens: Sequence[Token]) -> str:
    """The tokens as LaTeX, with a blank only where a command needs one."""
    parts: list[str] = []
    for token in tokens:
        if token.text[0].isalpha() and parts and re.search(r"\\[A-Za-z]+$", parts[-1]):
            parts.append(" ")
        inside = typed(token.inside)
        blank = " " * (inside[:1].isalpha() and token.text[1:].isalpha())
        parts.append(token.text + blank + inside + token.closing)
    return "".join(parts)
