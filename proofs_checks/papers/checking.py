"""A paper from its sources to its steps, each with a status."""

import re
from contextlib import closing
from pathlib import Path

from numeric.progress import Progress
from proofs_checks.claims.claim import Run
from proofs_checks.papers.cache import Cache
from proofs_checks.papers.context.gathering import Gathering
from proofs_checks.papers.context.links import Link
from proofs_checks.papers.results import Notice, Paper, Status, Step, Use
from proofs_checks.papers.rounds import Judged, Rounds
from proofs_checks.papers.tasks import Outcome
from symbolic.documents.expansion import Expansion
from symbolic.documents.pieces import pieces
from symbolic.documents.sentences import sentences
from symbolic.documents.sources import Sources
from symbolic.documents.tidying import typed
from symbolic.language.latex.tokens import Tokens

_LAYOUT = re.compile(
    r"(?<!\\)%.*|\\\\(\[\w+\])?|(?<!\\)&|\\(label|tag\*?)\{[^{}]*\}|\\no(number|tag)"
)
_TOKEN = re.compile(r"\\[A-Za-z]+|\\?.", re.DOTALL)


class Checking:
    """The paper is read at once, and judged by `judge`."""

    def __init__(self, path: Path) -> None:
        self._sources = Sources(path)
        expansion = Expansion(self._sources)
        self._paper = Gathering(sentences(pieces(expansion)))
        self._problems = list(dict.fromkeys(sorted((*expansion.problems, *self._paper.problems))))
        self._rounds: Rounds | None = None

    @property
    def inputs(self) -> list[Path]:
        return self._sources.inputs

    def judge(self, run: Run, *, cache: bool = True, progress: Progress | None = None) -> None:
        with closing(Cache(is_used=cache)) as known:
            self._rounds = Rounds(self._paper, run, known, progress)
            self._rounds.run()

    def result(self, *, interrupted: bool = False) -> Paper:
        """What is known so far."""
        judged = dict(self._rounds.judged) if self._rounds else {}
        for link in self._rounds.tainted() if self._rounds else ():
            judged[link] = Outcome(status=Status.OPEN, detail="It rests on a step that fails."), []
        return Paper(
            main=self._sources.main,
            steps=tuple(self._step(link, judged.get(link)) for link in self._paper.links),
            problems=tuple(
                Notice(*self._sources.location(at), text) for at, text in self._problems
            ),
            interrupted=interrupted,
            inputs=tuple(self.inputs),
        )

    def _step(self, link: Link, judged: Judged | None) -> Step:
        unjudged = Outcome(
            status=link.status or Status.OPEN, detail=link.detail or "It was not reached."
        )
        outcome, facts = judged or (unjudged, [])
        place = self._sources.location(link.sign.offset)
        parts = (link.left.tokens, (link.sign,), link.right.tokens)
        uses = (Use(*self._sources.location(fact.offset), fact.read_as) for fact in facts)
        return Step(
            file=place.file,
            line=place.line,
            inline=link.inline,
            latex=" ".join(
                (self._as_typed(parts[0]), link.sign.text, self._as_typed(parts[2]))
            ).strip(),
            status=outcome.status,
            read_as=link.read_as,
            uses=tuple(sorted(set(uses), key=lambda use: (use.file, use.line, use.read_as))),
            witness=outcome.witness,
            repair=outcome.repair,
            detail=outcome.detail,
            expanded=" ".join(map(typed, parts)),
            claim=outcome.claim,
        )

    def _as_typed(self, tokens: Tokens) -> str:
        """A side in the author's own macros, if it stands in one piece in the source."""
        if not tokens:
            return ""
        first, last = min(t.offset for t in tokens), max(t.offset for t in tokens)
        file = self._sources.file_at(first)
        final = _TOKEN.match(file.text, last - file.start)
        if final is None or last - first > 40 * len(tokens):
            return typed(tokens)
        start, end = first - file.start, final.end()
        while file.text[end : end + 1] == "}" and file.text.count(
            "{", start, end
        ) > file.text.count("}", start, end):
            end += 1
        text = " ".join(_LAYOUT.sub(" ", file.text[start:end]).split())
        return text if text.count("{") == text.count("}") else typed(tokens)
