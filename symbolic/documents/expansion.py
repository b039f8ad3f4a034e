"""A whole document as one run of tokens, with its files included and its macros expanded."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from symbolic.core.errors import InputError
from symbolic.documents.conditionals import Conditionals
from symbolic.documents.scanning import scanned
from symbolic.documents.sources import File, Sources
from symbolic.documents.structure import FIXED_COMMANDS, HIDDEN, is_display, role_of
from symbolic.language.latex.arguments import Arguments
from symbolic.language.latex.definitions import Macro, counted_parameters
from symbolic.language.latex.macros import Endless, Macros, original
from symbolic.language.latex.tokens import Token, spelling

MAX_INCLUSIONS = 5_000
_MAX_TOKENS = 5_000_000
_END_OF_FILE = r"\end of file"
_INCLUDING = (r"\input", r"\include", r"\subfile", r"\import", r"\subimport")
_PACKAGES = (r"\usepackage", r"\RequirePackage")
_THEOREM_MAKERS = (r"\newtheorem", r"\declaretheorem", r"\spnewtheorem", r"\newmdtheoremenv")


class Problem(NamedTuple):
    """A fault in the sources that costs only what it touches."""

    offset: int
    text: str


class Expansion:
    r"""`\begin{name}` and `\end{name}` come out as single tokens.

    `roles` says what the paper's own environments are, such as "theorem".
    """

    def __init__(self, sources: Sources) -> None:
        self.sources, self.problems, self.roles = sources, list[Problem](), dict[str, str]()
        self._macros = Macros("", FIXED_COMMANDS)
        self._conditionals = Conditionals(self._macros)
        self._stack: list[Token] = []
        self._open: list[File] = []
        # The macro of the sources that is being expanded, and the height of the stack below it.
        self._outermost, self._floor = Token("", 0), 0

    def tokens(self) -> Iterator[Token]:
        main = self.sources.open(self.sources.main)
        if main is None:
            raise InputError("This is not a file.", "Check the path.", str(self.sources.path))
        self._enter(main)
        for _ in range(_MAX_TOKENS):
            if not self._stack:
                return
            token = self._stack.pop()
            if len(self._stack) < self._floor and not token.expanded:
                self._outermost, self._floor = token, len(self._stack)
                self._macros.expansions = self._macros.growth = self._conditionals.guesses = 0
            if token.text[0] != "\\":
                kept: Token | None = original(token)
            else:
                kept = self._guarded(Arguments(self._stack, token, ""))
            if kept and not self._in_package:
                yield kept
        raise InputError(
            f"The paper expands to more than {_MAX_TOKENS:,} tokens.", "Check it in parts."
        )

    @property
    def _in_package(self) -> bool:
        return bool(self._open) and self._open[-1].name.endswith(".sty")

    def _guarded(self, following: Arguments) -> Token | None:
        token = following.command
        if token.text in (*_INCLUDING, *_PACKAGES):
            self._include(following)
            return None
        try:
            return self._command(following)
        except Endless as error:
            name, place = self._outermost.text, self.sources.location(self._outermost.offset)
            rule = f"The macro {name} never ends."
            # Unless TeX would have stopped it by a test that is not understood here.
            if not (self._in_package or self._conditionals.guesses or "@" in token.text):
                raise InputError(f"{rule} {error.rule}", error.fix, str(place)) from None
            while self._stack and self._stack[-1].expanded:
                self._stack.pop()
            self._macros.defined.pop(token.text, None)
            self._macros.expansions = self._macros.growth = 0
            self._note(token, rule)
        except InputError as error:
            self._note(token, error.rule)
        return token

    def _note(self, token: Token, text: str) -> None:
        if not self._in_package:
            self.problems.append(Problem(token.offset, text))

    def _command(self, following: Arguments) -> Token | None:
        token, stack = following.command, self._stack
        if token.text == _END_OF_FILE:
            self._open.pop()
        elif token.text == r"\endinput":
            while stack and stack[-1].text != _END_OF_FILE:
                stack.pop()
        elif token.text in (r"\begin", r"\end"):
            return self._environment(following)
        elif token.text in (r"\newenvironment", r"\renewenvironment"):
            following.skip("*")
            name, parameters = spelling(following.required()), counted_parameters(following)
            opening, closing = following.required(), following.required()
            if not (role_of(name) or is_display(name) or name in ("document", *HIDDEN)):
                self._macros.defined[rf"\begin{{{name}}}"] = Macro(opening, parameters)
                self._macros.defined[rf"\end{{{name}}}"] = Macro(closing)
        elif token.text in _THEOREM_MAKERS:
            following.skip("*")
            following.optional()
            name = spelling(following.required())
            following.optional()
            title = spelling(following.required()) if following.at("{") else name
            self.roles[name] = role_of(title) or role_of(name) or "theorem"
        elif token.text == r"\csname":
            name = spelling(self._macros.expand(following.until([r"\endcsname"]), ""))
            stack.append(replace(token, text=f"\\{name}", expanded=True))
        elif token.text == r"\mathpalette":
            following.push([*following.required(), replace(token, text=r"\textstyle")])
        elif token.text == r"\expandafter" and len(stack) > 1:
            first, second = stack.pop(), stack.pop()
            if second.text == r"\expandafter" or self._command(replace(following, command=second)):
                stack.append(second)
            stack.append(first)
        elif not (self._macros.step(following) or self._conditionals.step(following)):
            return token
        return None

    def _environment(self, following: Arguments) -> Token | None:
        name = spelling(self._macros.expand(following.required(), ""))
        token = replace(following.command, text=f"{following.command.text}{{{name}}}")
        if macro := self._macros.defined.get(token.text):
            self._macros.apply(macro, following)
            return None
        if token.text == r"\end{document}" and len(self._open) == 1:
            self._stack.clear()
        return None if name == "document" and len(self._open) > 1 else token

    def _include(self, following: Arguments) -> None:
        token, is_package = following.command, following.command.text in _PACKAGES
        try:
            names = self._names(following)
        except InputError as error:
            return self._note(token, error.rule)
        for name in reversed(names.split(",")) if is_package else [names]:
            try:
                file = self._find(name, ".sty" if is_package else ".tex")
            except InputError as error:
                raise error.inside(str(self.sources.location(token.offset))) from None
            if file is None and not is_package:
                self._note(token, f"The file '{name}' is missing, so it was not checked.")
            elif file and not is_package and any(file.name == f.name for f in self._open):
                circle = " -> ".join([*(f.name for f in self._open), file.name])
                place = str(self.sources.location(token.offset))
                raise InputError(rf"The \input is circular: {circle}.", "Remove one.", place)
            elif file and not (
                is_package and [f.name for f in self.sources.files].count(file.name) > 1
            ):
                self._enter(file)
        return None

    def _names(self, following: Arguments) -> str:
        following.optional()
        if not following.at("{"):  # \input file
            name = following.required()
            while self._stack and not self._stack[-1].gap and len(self._stack[-1].text) == 1:
                name.append(self._stack.pop())
            return spelling(name)
        parts = [following.required() for _ in range(1 + following.command.text.endswith("import"))]
        texts = (
            "".join(" " * bool(t.gap) + t.text for t in self._macros.expand(part, ""))
            for part in parts
        )
        return posixpath.join(*(text.strip(' "') for text in texts))

    def _find(self, name: str, suffix: str) -> File | None:
        if len(self.sources.files) > MAX_INCLUSIONS:
            raise InputError(f"More than {MAX_INCLUSIONS:,} files are included.", "Include fewer.")
        name = name.strip()
        folders = map(posixpath.dirname, (self.sources.main, *(f.name for f in self._open[-1:])))
        endings = (suffix,) if suffix == ".sty" else (suffix, "")
        paths = (posixpath.join(folder, name + ending) for folder in folders for ending in endings)
        return next(filter(None, map(self.sources.open, paths)), None)

    def _enter(self, file: File) -> None:
        self._open.append(file)
        self._stack.append(Token(_END_OF_FILE, file.start))
        self._stack.extend(reversed(list(scanned(file))))
        self._floor = len(self._stack)
