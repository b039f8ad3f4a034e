"""A paper's letters, with their indices and arguments: f_t(x) is the term `f[t](x)`."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from symbolic.core.errors import InputError
from symbolic.documents.habits import is_argument
from symbolic.documents.nodes import head
from symbolic.documents.tidying import RELATIONS, typed
from symbolic.language.latex.symbols import Glyph, take_glyph
from symbolic.language.latex.tokens import Tokens, spelling, split
from symbolic.language.notation import GREEK
from symbolic.language.source import ALIASES, is_function
from symbolic.language.tree import (
    APPLY,
    INDEX,
    Name,
    Node,
    Number,
    call,
    children,
    is_sum,
    walk,
    whole,
)

if TYPE_CHECKING:
    from symbolic.documents.terms import PaperCursor

# Superscripts that are no power.
MARKS = {
    **dict.fromkeys(("*", r"\star"), "star"),
    **dict.fromkeys((r"\dagger", r"\dag"), "dagger"),
    r"\prime": "prime",
    r"\prime\prime": "prime_prime",
    "+": "plus",
    "-": "minus",
    r"\perp": "perp",
    r"\circ": "circ",
}
_LABELS = {**MARKS, r"\infty": "oo", r"\max": "max", r"\min": "min"}
_FONT = re.compile(r"\\(?:math(?:rm|sf|it|tt)|text\w*|operatorname)\s*|[{}]")
_WORDS = re.compile(
    r"max|min|log|exp|sup|inf|diag|rank|poly|sign|sgn|gap|err|loss|opt|dist|vol|det|deg|dim|var|cov"
    r"|KL|TV|OPT|ALG|MSE|Var|Cov|Reg|Vol|[A-Z][a-z]{3,}|[A-Za-z]{6,}"
)
_RATES = ("O", "O_cal", "O_tilde", "O_cal_tilde", "o", "Omega", "Theta", "Omega_tilde")
_LOOSE = ("poly", "polylog", "negl", "omega", "Theta_tilde")
_OF_ONE_VALUE = ("tr", "det", "sign", "erf", "erfc", "exp", "log", "sqrt", "abs", "tanh")
_RATIOS = ("gamma", "rho", "eta", "lambda", "kappa", "alpha", "delta", "epsilon")
RATE = "rate"


def plain(tokens: Tokens) -> str:
    """The tokens' LaTeX without upright fonts."""
    text = typed(tokens)
    return _FONT.sub("", text) if re.search(r"\\(math(rm|sf|it)|text|oper)|^\{", text) else text


def mentioned(reader: "PaperCursor", tokens: Tokens) -> list[str]:
    """The names in the tokens, in order."""
    cursor, found = reader.over(tokens), []
    while not cursor.at(""):
        start = cursor.index
        with suppress(InputError):
            if glyph := take_glyph(cursor):
                found += [_name(reader, glyph), *sorted(glyph.indices)]
        if cursor.index == start:
            found += mentioned(reader, cursor.take().inside)
    return list(dict.fromkeys(found))


def _name(reader: "PaperCursor", glyph: Glyph) -> str:
    name = reader.formula.habits.name(glyph)
    if glyph.typeface == "bold":
        reader.formula.bold.add(name)
    return name


def is_transposed(reader: "PaperCursor", base: Node, superscript: Tokens) -> bool:
    r"""Whether ^T is a transpose, as in x^T y, and no power, as in (1 - \eta)^T."""
    if plain(superscript) not in ("T", "-T"):
        return False
    if any(token.text.startswith(("\\", "{")) for token in superscript):
        return True
    if is_sum(base) and any(isinstance(part, Number) for part in children(base)):
        return False
    habits = reader.formula.habits
    if not (habits.whole or habits).bare["T False"]:
        return not isinstance(base, Number)
    terms = [part for part in walk(base) if isinstance(part, Name)]
    if any(term.name in reader.formula.bold for term in terms):
        return True
    is_transpose = bool(terms) and reader.at_factor() and head(terms[0]) not in _RATIOS
    if not (is_transpose and (habits.transposes_by_t or typed(reader.tokens).count("^T") > 1)):
        reader.formula.doubts.append("^T may be a power or a transpose.")
    return is_transpose


def term(reader: "PaperCursor") -> Node | None:
    """The letter that comes next with all that belongs to it. None, not moving, if none does."""
    start = reader.index
    if constant := _constant_vector(reader):
        return constant
    glyph = _word(reader) or take_glyph(reader)
    if glyph is None:
        return None
    habits = reader.formula.habits
    if glyph.stem in (habits.whole or habits).varying or (glyph.name in _LOOSE and reader.at("(")):
        reader.formula.doubts.append(f"{glyph.name} may change from line to line.")
    if glyph.name in habits.bounded and reader.at("(", "_"):
        reader.formula.doubts.append(f"The range of {glyph.name} was not read.")
    is_change = glyph.name == "Delta" and "Delta" not in habits.members
    if is_change and (changed := take_glyph(reader)):  # \Delta x is one name
        glyph = changed.marked("change")
    is_word = len(glyph.stem) > 1 and glyph.stem not in GREEK
    function = ALIASES.get(glyph.name, glyph.name) if is_word else ""
    if function in _OF_ONE_VALUE and reader.at("(", "[", r"\{"):
        return reader.scripted(call(function, reader.anything(reader.take().inside)))
    if (is_function(function) and function != "var") or glyph.name == "I_bb":
        reader.index = start
        return None
    if glyph.name in _RATES and (reader.at("(") or (reader.at("_") and reader.peek(2).text == "(")):
        reader.scripts()
        return call(RATE, Name(glyph.name), reader.anything(reader.take().inside))
    if _is_euler(reader, glyph):
        _, superscript = reader.scripts()
        return call("exp", reader.value(superscript) if superscript else whole(1))
    node, power = named(reader, glyph)
    is_inverse = plain(power or ()) in ("-1", r"\top", "T")
    if (arguments := _arguments(reader, glyph, is_closed=is_inverse)) is not None:
        if is_inverse:
            node, power = call(INDEX, Name(f"{head(node)}_inverse"), node), None
        return reader.scripted(reader.raised(call(APPLY, node, *arguments), power))
    if is_word and reader.tokens[start].text == r"\operatorname" and reader.at_factor():
        raise InputError(f"It is unclear what {glyph.name} acts on.")
    if node == Name("i") and "i" not in reader.formula.variables:
        reader.formula.doubts.append("i may be the imaginary unit.")
    return reader.raised(node, power)


def _constant_vector(reader: "PaperCursor") -> Node | None:
    digit = plain((reader.peek(1),)) if reader.at(r"\mathbf", r"\boldsymbol", r"\bm") else ""
    is_event = any(token.text in (*RELATIONS, r"\{") for token in reader.peek(3).inside)
    follows = reader.peek(2).text if is_event or reader.peek(2).text != "_" else reader.peek(4).text
    if digit not in ("0", "1") or (digit == "1" and follows in ("[", r"\{", "(", "_")):
        return None
    reader.index += 2
    if digit == "0":
        reader.scripts()
        return whole(0)
    reader.formula.bold.add("ones")
    subscript, superscript = reader.scripts()
    ones = call(INDEX, Name("ones"), *_indices(reader, subscript)) if subscript else Name("ones")
    return reader.raised(ones, superscript)


def _word(reader: "PaperCursor") -> Glyph | None:
    """A word that was typed without a font, as in Var(X)."""
    if reader.at(r"\mathbf", r"\textbf") and re.fullmatch(
        "{[a-zA-Z]{3,}}", typed((reader.peek(1),))
    ):
        reader.index += 2
        return Glyph(spelling(reader.peek(-1).inside), typeface="upright")
    length = int(reader.peek().is_letter)
    while length and reader.peek(length).is_letter and not reader.peek(length).gap:
        length += 1
    word = spelling(reader.tokens[reader.index : reader.index + length])
    is_call = word in ("tr", "Tr", "ln") and reader.peek(length).text == "("
    if not (is_call or _WORDS.fullmatch(word)):
        return None
    if is_function(word) and not reader.peek(length).closing:
        raise InputError(f"It is unclear what {word} acts on.")
    reader.index += length
    return Glyph(word, typeface="upright")


def _is_euler(reader: "PaperCursor", glyph: Glyph) -> bool:
    if glyph.name != "e" or glyph.typeface == "bold" or reader.at("_", "'"):
        return False
    if reader.at("(") and is_argument(reader.peek(), reader.peek(1)):
        return False
    if reader.at("^") and not (reader.peek(1).text == "2" and "e" in reader.formula.habits.members):
        exponent = plain((reader.peek(1),))
        return reader.peek(2).text != "_" and exponent not in (r"\top", "T", *MARKS)
    return "e" not in reader.formula.habits.members and "e" not in reader.formula.variables


def named(reader: "PaperCursor", glyph: Glyph) -> tuple[Node, Tokens | None]:
    """The name with its marks and indices, and the superscript that is left over."""
    parts = [_name(reader, glyph)]
    indices: list[Node] = [Name(letter) for letter in sorted(glyph.indices)]
    while reader.accept("'"):
        parts.append("prime")
    subscript, superscript = reader.scripts()
    while superscript is None and reader.accept("'"):
        parts.append("prime")
        superscript = reader.argument() if reader.accept("^") else None
    for piece in split(subscript, ",") if subscript else ():
        if label := _label(piece):
            parts.append(label)
        else:
            indices += _indices(reader, piece)
    is_marked = superscript and superscript[0].text in ("*", r"\star", r"\prime")
    if superscript and is_marked and not _label(superscript):
        parts.append(MARKS[superscript[0].text])
        superscript = superscript[1:]
    if superscript and (label := _label(superscript)) and label != "oo":
        parts.append(label)
    elif superscript and (
        upper := _upper_indices(reader, glyph, superscript, is_indexed=bool(indices))
    ):
        parts.append("at")
        indices += upper
    else:
        return _indexed(reader, glyph, parts, indices), superscript
    return _indexed(reader, glyph, parts, indices), None


def _indexed(reader: "PaperCursor", glyph: Glyph, parts: list[str], indices: list[Node]) -> Node:
    name = "_".join(parts)
    habits = reader.formula.habits
    is_variable = bool(indices) or r"\pi" in habits.members
    if name == "pi" and (is_variable or habits.is_function(glyph) is not False):
        name = "pi_"
    if glyph.typeface == "bold":
        reader.formula.bold.add(name)
    return call(INDEX, Name(name), *indices) if indices else Name(name)


def _label(tokens: Tokens) -> str:
    """The script as part of a name, if it is a mark or a word."""
    text = plain(tokens)
    if text in _LABELS:
        return _LABELS[text]
    is_upright = text != typed(tokens) and tokens[0].text != "{" and text != "T"
    is_word = (
        _WORDS.fullmatch(text)
        or re.fullmatch("[A-Z]{3,}", text)
        or (is_upright and re.fullmatch(r"[\w.-]+", text))
    )
    return re.sub(r"\W", "", text) if is_word else ""


def _indices(reader: "PaperCursor", tokens: Tokens) -> list[Node]:
    """Letters side by side, as in A_{ij}, are as many indices."""
    if all(token.is_letter for token in tokens):
        return [Name(token.text) for token in tokens]
    doubts = len(reader.formula.doubts)
    index = reader.anything(tokens)
    del reader.formula.doubts[doubts:]
    return [index]


def _upper_indices(
    reader: "PaperCursor", glyph: Glyph, tokens: Tokens, *, is_indexed: bool
) -> list[Node]:
    if len(tokens) == 1 and tokens[0].text in ("(", "["):
        return [index for part in split(tokens[0].inside, ",") for index in _indices(reader, part)]
    if tokens[0].text == r"\pi":  # a policy
        return _indices(reader, tokens)
    is_count = re.fullmatch(r"[a-zKN]([+-][0-9])?|[01]", spelling(tokens))
    is_index = is_count and reader.formula.habits.counts_iterates(glyph)
    is_value = glyph.stem in ("Q", "V") and is_indexed  # as Q_h^k, at step h of episode k
    if (
        is_count
        and not is_index
        and (is_value or (tokens[0].is_digit and glyph.stem not in _RATIOS))
    ):
        reader.formula.doubts.append(f"^{{{spelling(tokens)}}} may be a power.")
        is_index = True
    return _indices(reader, tokens) if is_index else []


def _arguments(reader: "PaperCursor", glyph: Glyph, *, is_closed: bool) -> list[Node] | None:
    """The arguments, if a bracket follows and it is no factor."""
    bracket = reader.peek()
    if bracket.text == "{" and len(bracket.inside) == 1:
        bracket = bracket.inside[0]
    is_word = len(glyph.stem) > 1 and glyph.stem not in GREEK
    if bracket.text not in ("(", "[") and not (is_word and bracket.text == r"\{"):
        return None
    habits = reader.formula.habits
    is_function = (is_word and not habits.bare[f"{glyph.name} False"]) or habits.is_function(glyph)
    if is_closed and is_function is not True:
        return None
    if not (is_argument(bracket, reader.peek(1)) or habits.is_timed(glyph, bracket)):
        if is_function is None:
            reader.formula.doubts.append(f"{glyph.name} may be a function or a factor.")
        if is_function is False:
            return None
    reader.take()
    return arguments_in(reader, bracket.inside)


def arguments_in(reader: "PaperCursor", tokens: Tokens) -> list[Node]:
    parted = tuple(
        replace(token, text=",") if token.text in (";", r"\|") else token for token in tokens
    )
    doubts = reader.formula.doubts
    arguments = [reader.anything(part) for part in split(parted, ",")]
    doubts[:] = [doubt for doubt in doubts if "imaginary" not in doubt or len(tokens) > 3]
    return arguments
