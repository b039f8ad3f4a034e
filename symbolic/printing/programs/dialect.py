"""What has to be known of a language in order to write a program in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """A target language, as format strings.

    `templates` spell functions and constants, with their arguments as {0}, {1}, ...; `operators`
    spell those that differ from the claim language. `support` maps a piece of text to the import
    or definition that a program needs if it holds that text. Only `is_symbolic` targets keep
    sums and limits unevaluated; a `number` template makes a literal exact, where it has one.
    """

    name: str
    templates: Mapping[str, str]
    operators: Mapping[str, str]
    reserved: frozenset[str]
    comment: str
    opening: str
    helper_opening: str
    closing: str
    block: str
    block_closing: str
    assignment: str
    result: str
    early_result: str = ""
    number_parameter: str = "{0}"
    array_parameter: str = "{0}"
    length_parameter: tuple[str, str] | None = None  # as declared, and as passed on
    declaration: str = ""
    number_conversion: str = ""
    array_conversion: str = ""
    scalar_decorator: str = ""
    spectral_sum: str
    element: str = "{element}"
    element_separator: str = ", "
    support: Mapping[str, str] = field(default_factory=dict)
    local_functions: Mapping[str, str] = field(default_factory=dict)
    is_symbolic: bool = False
    has_public_first: bool = False
