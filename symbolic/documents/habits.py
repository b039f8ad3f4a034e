"""How a paper uses its letters, which decides what a formula means where notation is silent."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from symbolic.core.errors import InputError
from symbolic.documents.tidying import typed
from symbolic.language.latex.cursor import Cursor, Formula
from symbolic.language.latex.symbols import Glyph, take_glyph
from symbolic.language.latex.tokens import Token, Tokens, spelling
from symbolic.language.notation import STANDARD

_FUNCTION_LETTERS = re.compile(r"([fghFG]|ell|phi|varphi|psi|Phi|Psi|Pi|Gamma|[A-Za-z]{3,})(_|$)")
_DUAL_NORM = re.compile(r"\\rVert_\{?(\*|\\star)")
_ITERATE = re.compile(r"(?:^|\{)(\\?[A-Za-z]+)\}*\^\{[a-z]\+1\}$")
_TRANSPOSE = re.compile(r"\^\{?(?:(?P<letter>T\}? ?[A-Za-z(])|(?P<other>\\(top|intercal|math)))")
_COMMON = 5

# What a sentence lays down in words. Its formulas stand between dollar signs.
_LETTER = r"\$\\?([A-Za-z]+)"
_OPERATOR = re.compile(r"\$(\\mathcal)?[{ ]*([A-Z])[^$]*\$ (\w+ ){1,3}(bellman|non ?linear) ")
_BARE_NORM = re.compile(r"\\cdot ?\}?(\\right)?(\\\||\\rVert|\|\|)(?!_)")
_EUCLIDEAN = re.compile(r"euclid|hilbert|inner product|spectral|operator|[_^$]\{?2")
_LASTING = re.compile(r"\b(throughout|paper|denotes?|write|use)\b")
_BASE_TWO = re.compile(r"\blog(s|arithms?|\$) (\w+ ){,5}base (\$2\$|2|two)|binary logarithm")
_VARYING = re.compile(r"line to line|constants? .*(may|can|might) (change|vary|differ)")
_BOUNDED = re.compile(r"\$([a-zA-Z](?:,[a-zA-Z])*)(:[^$]*\\to(\[|\\\{)|\\in(\[|\\\{)[^$]*[]}]\^)")
_COUNTED = re.compile(rf"\blet {_LETTER}(_\w|_\{{[^$]*\}})?\^\{{?[a-z]\}}?(\\in[^$]*)?\$ (be|den)")
_FUNCTION = re.compile(
    rf"{_LETTER}(_\w+)?(:[^$]*\\to|\$ (be|is|denotes?) (an?|the) (\w+ ){{,3}}"
    r"(function|loss|risk|regularizer|entropy|cdf|tail|projection onto)\b(?! (value|bound|class)))"
)


def is_argument(bracket: Token, after: Token) -> bool:
    """Whether a product would not need this bracket."""
    texts = {token.text for token in bracket.inside}
    is_divergence = sum(token.text == r"\|" for token in bracket.inside) == 1
    if is_divergence or texts & {",", ";", r"\mid", "|"}:
        return True
    is_raised = after.text in ("^", "!") and len(bracket.inside) > 1
    return not (texts & {"+", "-", "/", r"\frac", r"\sum", r"\wedge", r"\vee"} or is_raised)


@dataclass
class Habits:
    """Of one section. `whole` has those of the document, which settle what a section does not."""

    whole: "Habits | None" = None
    applied: Counter[str] = field(default_factory=Counter)
    bare: Counter[str] = field(default_factory=Counter)
    bold: set[str] = field(default_factory=set)
    light: set[str] = field(default_factory=set)
    members: set[str] = field(default_factory=set)  # letters of their own, as e in "e \in E"
    updated: set[str] = field(default_factory=set)  # as x in "x^{k+1} = ..."
    counted: set[str] = field(default_factory=set)  # as x in "let x^t be"
    varying: set[str] = field(default_factory=set)  # constants that change from line to line
    bounded: set[str] = field(default_factory=set)  # whose values or entries have a stated range
    timed: set[str] = field(default_factory=set)  # "w t" for w(t)
    transposes: Counter[str] = field(default_factory=Counter)  # by their sign
    spaces: dict[str, Tokens] = field(default_factory=dict)  # what each named set lies in
    has_other_norm: bool = False  # than the Euclidean one
    keeps_other_norm: bool = False  # for the sections after
    has_base_two: bool = False
    has_gradient: bool = False

    def of_next_section(self) -> "Habits":
        keeps = self.keeps_other_norm
        return Habits(self.whole, has_other_norm=keeps, keeps_other_norm=keeps)

    def note_sentence(self, text: str) -> None:
        whole = self.whole or self
        if _BARE_NORM.search(text):
            is_other = not _EUCLIDEAN.search(text)
            self.has_other_norm |= is_other
            self.keeps_other_norm = is_other and bool(_LASTING.search(text))
        whole.has_base_two |= bool(_BASE_TWO.search(text)) and not re.search(
            r"natural|log_|\bnot\b", text
        )
        if _VARYING.search(text):
            whole.varying.update(re.findall(r"[$,]([cCK])(?![A-Za-z(])", text))
        self.bounded.update(*(found[1].split(",") for found in _BOUNDED.finditer(text)))
        self.members.update(re.findall(r"\blet \$(e|\\pi)\$ (?:be|denote)", text))
        self.applied.update(f"{m[2]}{'_cal' * bool(m[1])} False" for m in _OPERATOR.finditer(text))
        self.counted.update(found[1] for found in _COUNTED.finditer(text))
        self.applied.update(f"{found[1]} False" for found in _FUNCTION.finditer(text))

    def note_side(self, tokens: Tokens, relation: str) -> None:
        """Take in a side, and the relation that follows it or, at the end, precedes it."""
        text = typed(tokens)
        for habits in (self, self.whole or Habits()):
            habits.has_other_norm |= bool(_DUAL_NORM.search(text))
            habits.has_gradient |= r"\nabla" in text
            habits.transposes.update(found.lastgroup or "" for found in _TRANSPOSE.finditer(text))
            if relation == "=" and (iterate := _ITERATE.search(text)) and len(tokens) <= 4:
                habits.updated.add(iterate[1].lstrip("\\"))
            if re.search(r"\\Delta($|[-+^}/])", text):
                habits.members.add("Delta")
            if relation == r"\in" or "_e" in text:
                habits.members.add("e" if "_e" in text else text)
        self._note(tokens, counts=relation not in ("", r"\in", r"\to"))

    def _note(self, tokens: Tokens, *, counts: bool) -> None:
        cursor = Cursor(tokens, Formula("", STANDARD), 0)
        while not cursor.at(""):
            before, start = cursor.peek(-1).text, cursor.index
            with suppress(InputError):
                if glyph := take_glyph(cursor):
                    self._note_use(glyph, cursor, counts=counts and before != r"\nabla")
            if cursor.index == start:
                self._note(cursor.take().inside, counts=counts and before != "_")

    def _note_use(self, glyph: Glyph, cursor: Cursor, *, counts: bool) -> None:
        while cursor.accept("'"):
            pass
        _, superscript = cursor.scripts()
        self._note(superscript or (), counts=counts and spelling(superscript or ()) != "T")
        is_bracketed = cursor.at("(", "[")
        for habits in (self, self.whole or Habits()):
            (habits.bold if glyph.typeface == "bold" else habits.light).add(glyph.name)
            key = f"{glyph.name} {glyph.typeface == 'bold'}"
            habits.applied[key] += is_bracketed and is_argument(cursor.peek(), cursor.peek(1))
            habits.timed.add(f"{glyph.name} {spelling(cursor.peek().inside) * is_bracketed}")
            habits.bare[key] += counts and not is_bracketed

    def name(self, glyph: Glyph) -> str:
        """Where a letter is also set in bold, that is another name."""
        is_both = glyph.typeface == "bold" and glyph.name in (self.whole or self).light
        font = {"sans": "_sf", "typewriter": "_tt"}.get(glyph.typeface, "")
        return glyph.name + ("_bf" if is_both else font * (len(glyph.stem) == 1))

    def is_function(self, glyph: Glyph) -> bool | None:
        """None if the letter is used both as a function and as a number."""
        key = f"{glyph.name} {glyph.typeface == 'bold'}"
        applied, bare = self.applied[key], self.bare[key]
        if applied and bare:
            return None if bare < 8 * applied else False
        is_usual = bool(_FUNCTION_LETTERS.match(glyph.name)) and glyph.typeface != "bold"
        if self.whole and not (applied or bare):
            return self.whole.is_function(glyph)
        return bool(applied) or (not bare and is_usual and glyph.stem not in _SMALL_GREEK)

    def is_timed(self, glyph: Glyph, bracket: Token) -> bool:
        """Whether w(t + 1) is the next value of a w(t) that the section has."""
        shifted = re.fullmatch(r"([ijkst])[-+]1", spelling(bracket.inside))
        return shifted is not None and f"{glyph.name} {shifted[1]}" in self.timed

    @property
    def transposes_by_t(self) -> bool:
        """Whether ^T is the paper's only sign of a transpose, and a common one."""
        found = (self.whole or self).transposes
        return found["letter"] >= _COMMON and not found["other"]

    def counts_iterates(self, glyph: Glyph) -> bool:
        """Whether x^k is the k-th of a sequence."""
        whole = self.whole or self
        is_updated = glyph.stem in whole.updated
        is_updated &= whole.has_gradient or glyph.typeface == "bold"
        return is_updated or glyph.stem in self.counted


_SMALL_GREEK = ("alpha", "beta", "gamma", "delta", "epsilon", "eta", "lambda", "kappa", "theta")
