"""Taking out what only shapes the page, and matching brackets into groups."""

import re
from collections.abc import Iterator
from dataclasses import replace

from symbolic.core.errors import InputError
from symbolic.language.latex.tokens import Spacing, Token, Tokens, pop_argument, spelling
from symbolic.language.latex.vocabulary import (
    ANY_RELATION,
    DIGRAPHS,
    FONT_SWITCHES,
    KEYWORDS,
    OPERATORS,
    SYNONYMS,
)
from symbolic.language.limits import MAX_LATEX_DEPTH
from symbolic.language.source import Place

_SPACES = (r"\,", r"\;", r"\:", r"\>", r"\ ", "~", r"\quad", r"\qquad", r"\enspace", r"\thinspace")
_SILENT = (
    *(r"\!", r"\displaystyle", r"\textstyle", r"\scriptstyle", r"\limits", r"\nolimits"),
    *(r"\nonumber", r"\notag", r"\qedhere", r"\allowbreak", r"\xspace", r"\mathstrut"),
    *(r"\boxed", r"\mathop", r"\mathrel", r"\mathbin", r"\smash", r"\substack"),
)
_SILENT_WITH_ARGUMENT = (
    *(r"\label", r"\tag", r"\hspace", r"\phantom", r"\hphantom", r"\vphantom"),
    *(r"\color", r"\textcolor", r"\overset"),
)
_DISPLAY = re.compile(r"(equation|align|aligned|split|gather|gathered|multline|eqnarray)\*?")
_SIZE = re.compile(r"\\(?:[bB]igg?(?P<side>[lr]?)m?|(?P<paired>left|right))")
_IN_LAW = re.compile(r"(\\[a-z]+\{?)?([dD]|law|dist|st)\.?\}?|\\mathcal\{?L\}?")
_LEFT = {"|": r"\lvert", r"\|": r"\lVert", "<": r"\langle", ".": r"\left."}
_RIGHT = {"|": r"\rvert", r"\|": r"\rVert", ">": r"\rangle", ".": r"\right."}

# Each opening and the closings it may take. Mixed round and square ones are intervals.
_CLOSINGS = {
    "{": ("}",),
    "(": (")", "]"),
    "[": ("]", ")"),
    r"\{": (r"\}",),
    r"\lvert": (r"\rvert",),
    r"\lVert": (r"\rVert",),
    r"\langle": (r"\rangle",),
    r"\lfloor": (r"\rfloor",),
    r"\lceil": (r"\rceil",),
    r"\left.": (r"\rvert",),
    r"\begin{cases}": (r"\end{cases}",),
}
_ALL_CLOSINGS = {closing for closings in _CLOSINGS.values() for closing in closings} | {r"\right."}


def too_deep(place: Place) -> InputError:
    return place.error(
        f"The LaTeX is nested more than {MAX_LATEX_DEPTH} levels deep.",
        "Name its inner parts with let.",
    )


def arrange(tokens: list[Token], text: str) -> Tokens:
    """The tokens that carry meaning, each group as one token."""
    levels: list[list[Token]] = [[]]
    opened: list[Token] = []
    for token in _meaningful(tokens, text):
        if token.text in _CLOSINGS:
            opened.append(token)
            levels.append([])
            if len(opened) > MAX_LATEX_DEPTH:
                raise too_deep(Place(text, token.offset))
        elif opened and token.text in _CLOSINGS[opened[-1].text]:
            group = replace(opened.pop(), inside=_with_angles(levels.pop()), closing=token.text)
            _append_group(levels[-1], group)
        elif token.text == r"\rvert":
            levels[-1].append(replace(token, text="|"))  # as in f \Bigr|_{x = 0}
        elif token.text in _ALL_CLOSINGS:
            raise Place(text, token.offset).error(
                f"This '{token.text}' closes no bracket of its kind.", "Remove it, or open one."
            )
        else:
            levels[-1].append(token)
    if opened:
        raise Place(text, opened[-1].offset).error(
            f"This '{opened[-1].text}' is never closed.", "Add the closing bracket."
        )
    return _with_angles(levels[0])


def _with_angles(level: list[Token]) -> Tokens:
    """<u, v> is an inner product where one of its signs lacks the operand of a relation."""
    found: list[Token] = []
    for token, following in zip(level, (*level[1:], None), strict=False):
        found.append(token)
        relations = (i for i in reversed(range(len(found) - 1)) if found[i].text in ANY_RELATION)
        start = next(relations, None) if token.text == ">" else None
        if start is None or found[start].text != "<":
            continue
        inside = tuple(found[start + 1 : -1])
        opens = start == 0 or found[start - 1].text in (*OPERATORS, "|", "&")
        closes = following is None or following.text in (*OPERATORS - {"-"}, "^", "|")
        if (opens or closes) and sum(part.text == "," for part in inside) == 1:
            angled = replace(found[start], text=r"\langle", inside=inside, closing=r"\rangle")
            found[start:] = [angled]
    return tuple(found)


def _meaningful(tokens: list[Token], text: str) -> Iterator[Token]:
    stack, gap = [_standard(token) for token in reversed(tokens)], Spacing.NONE
    while stack:
        token = stack.pop()
        gap = max(gap, Spacing.SPACE if token.text in _SPACES else token.gap)
        if kept := _kept(token, stack, Place(text, token.offset)):
            yield replace(token, text=kept, gap=gap)
            gap = Spacing.NONE


def _standard(token: Token) -> Token:
    return replace(token, text=SYNONYMS[token.text]) if token.text in SYNONYMS else token


def _kept(token: Token, stack: list[Token], place: Place) -> str:
    """What remains of the token, if anything. What belongs to it is taken off the stack."""
    command, following = token.text, stack[-1].text if stack else ""
    if command + following in DIGRAPHS and not (command == ">" and stack[-1].gap):
        return DIGRAPHS[command + stack.pop().text]
    if following == "*" and command in (r"\operatorname", r"\tag", r"\hspace"):
        stack.pop()
    if command in _SPACES or command in _SILENT:
        return ""
    if command in (*_SILENT_WITH_ARGUMENT, r"\ensuremath", r"\begin", r"\end"):
        return _without_argument(command, stack, place)
    if command == "\\\\" and re.match(r"\[-?[0-9.]+(pt|mm|cm|em|ex)\]", spelling(stack[:-12:-1])):
        pop_argument(stack, "[", "]")
    if size := _SIZE.fullmatch(command):
        side = {"l": _LEFT, "r": _RIGHT}.get((size["side"] or size["paired"] or "")[:1], {})
        return side[stack.pop().text] if following in side else ""
    return command


def _without_argument(command: str, stack: list[Token], place: Place) -> str:
    argument = pop_argument(stack)
    if argument is None:
        raise place.error(f"{command} lacks its argument.", "Give it, and close its braces.")
    name = spelling(argument)
    if command == r"\ensuremath":
        stack.extend(reversed(argument))
    elif command == r"\overset":
        # A remark over a relation goes, but not a mark over a letter, which is another symbol.
        if not any(token.text in ANY_RELATION for token in stack[-2:]):
            raise place.error(r"\overset is read only over a relation.", "Use an accent.")
        if _IN_LAW.fullmatch(name):
            raise place.error("A relation between laws is not read.", "Compare means instead.")
    elif command in (r"\begin", r"\end") and not _DISPLAY.fullmatch(name):
        if name not in ("cases", "dcases"):
            raise place.error(
                f"The environment '{name[:20]}' is not read.", "Use align, equation or cases."
            )
        return command + "{cases}"
    return ""


def _append_group(level: list[Token], group: Token) -> None:
    before = level[-1].text if level else ""
    first = group.inside[0] if group.inside else None
    if group.text != "{":
        level.append(group)
    elif before == r"\text" and (words := _keywords(group.inside)) is not None:
        level[-1:] = words
    elif first and first.text in FONT_SWITCHES:
        font = replace(first, text=FONT_SWITCHES[first.text])
        level.append(replace(group, inside=(font, replace(group, inside=group.inside[1:]))))
    elif first and len(group.inside) == 1 and first.text in OPERATORS and before not in ("^", "_"):
        level.append(first)
    elif first or before not in (*OPERATORS, "&", "\\\\"):
        level.append(group)


def _keywords(tokens: Tokens) -> list[Token] | None:
    r"""The tokens that \text{ as $n \to \infty$} stands for. None if it has other words."""
    found: list[Token] = []
    word, in_math = "", False
    for token, following in zip(tokens, (*tokens[1:], None), strict=False):
        if token.text == "$":
            in_math = not in_math
        elif in_math or token.text in ",.;":
            found.append(token)
        else:
            word += token.text
            if following is None or following.gap or not following.is_letter:
                if word not in KEYWORDS:
                    return None
                if KEYWORDS[word] == r"\forall" and spelling(found[-1:]) == r"\if":
                    found.pop()
                found.append(replace(token, text=KEYWORDS[word]))
                word = ""
    return found
