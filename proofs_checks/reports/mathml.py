"""A paper's own LaTeX as MathML. Only elements that lay out mathematics get through."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

_ELEMENTS = re.compile(
    r"m(i|n|o|row|text|space|frac|sqrt|root|sub|sup|subsup|over|under|underover|table|tr|td|style)"
)
_ATTRIBUTES = ("stretchy", "fence", "form", "accent", "linethickness", "mathvariant", "minsize")
_LONGEST = 4_000
_RESPELLED = {r"\block": "", r"\coloneqq": ":=", r"\eqqcolon": "=:", r"\bm": r"\boldsymbol"}


def typeset(latex: str) -> str:
    """What the converter cannot take is shown as its source."""
    known = re.sub(r"\\[A-Za-z]+", lambda command: _RESPELLED.get(command[0], command[0]), latex)
    # The converter takes the name of an operator as plain text.
    known = re.sub(r"\\operatorname(?=\{\\)", "", known)
    known = re.sub(r"\\(boldsymbol|mathbf)\{\\mathit(\{[^{}]*\})\}", r"\\\1\2", known)
    try:
        if len(latex) <= _LONGEST:
            return f'<math displaystyle="true">{_markup(convert_to_element(known))}</math>'
    except Exception:  # It has no common class for its many errors.
        pass
    return f"<code>{escape(latex)}</code>"


def _markup(element: Element) -> str:
    tag = element.tag if _ELEMENTS.fullmatch(element.tag) else "mrow"
    own = {name: value for name, value in element.items() if name in _ATTRIBUTES}
    text = unescape(element.text or "")
    if text == "~":  # it takes \sim for a letter, which would lose the space around it
        tag, text = "mo", "∼"
    if tag == "mo" and text in ("(", ")", "[", "]", "|", "‖", "⟨", "⟩", "/"):
        own.setdefault("stretchy", "false")
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in own.items())
    return f"<{tag}{attributes}>{escape(text)}{''.join(map(_markup, element))}</{tag}>"
