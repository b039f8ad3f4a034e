"""LaTeX commands that TOML swallows: in "double quotes", \nu is a new line and a u."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from symbolic.core.errors import InputError

_ESCAPE = re.compile(r"\\(?:\\|([befnrt])(?=[A-Za-z]))")
_MARKED = re.compile(r"\0([A-Za-z]+)")
_COMMAND = re.compile(
    r"[bef].+"
    r"|n(?:u|eq?|i|abla|eg|ot(?:in|ag)?|orm|onumber|olimits|ew(?:command|line|theorem)|icefrac"
    r"|[lg]eq(?:slant)?|less|gtr|mid|sim|cong|exists|subseteq|atural|[ew]arrow|eg[a-z]+space)"
    r"|r(?:m|ho|ight[a-z]*|angle|ceil|floor|[vV]ert|brace|brack|enewcommand|ank|ef)"
    r"|t(?:[ort]|heta|au|imes|op|ext[a-z]*|ilde|frac|binom|anh?|ag|riangle[a-z]*|hinspace)"
)
_PROSE = ("name", "source", "note")


def with_escapes_marked(text: str) -> dict[str, Any] | None:
    """The document again, with a NUL and its letter for each escape that a letter follows.

    Only so can it be told from a typed line break or tab. None if there is no such escape.
    """
    marked = _ESCAPE.sub(lambda found: rf"\u0000{found[1]}" if found[1] else found[0], text)
    return None if marked == text else tomllib.loads(marked)


def require_no_lost_command(key: str, marked: object, macros: str = "") -> None:
    """Refuse a marked value in which an escape spells a command, LaTeX's or one of `macros`."""
    for text in _strings(marked):
        for found in _MARKED.finditer(text):
            word = found[1]
            if key in _PROSE and word[0] == "n" and text.count("$", 0, found.start()) % 2 == 0:
                continue
            if _COMMAND.fullmatch(word) or re.search(rf"\\{word}(?![A-Za-z])", macros):
                raise InputError(
                    f'Inside "double quotes" TOML has turned the \\{word[0]} of \\{word} into a'
                    " control character.",
                    "Put LaTeX in 'single quotes'.",
                    key,
                )


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
