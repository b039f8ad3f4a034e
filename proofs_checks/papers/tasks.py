"""What a worker is asked about one step, and what it answers. Neither holds a line number."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from proofs_checks.papers.results import Status
from symbolic.language.tree import Chain, Node


class Shape(StrEnum):
    NUMBER = "number"
    VECTOR = "vector"
    ROW = "row"
    MATRIX = "matrix"


@dataclass(frozen=True)
class Given:
    """A relation or a trait. It holds for every value of its `generic` names.

    One that `defines` has the new term on its left. `ranges` bound its names, and
    `sets` say in LaTeX where a name lies. One that `is_passing` was supposed within a proof. One
    with a `proviso` holds only if that does.
    """

    tree: Node
    generic: tuple[str, ...] = ()
    defines: bool = False
    ranges: tuple[Chain, ...] = ()
    sets: tuple[tuple[str, str], ...] = ()
    is_passing: bool = False
    proviso: str = ""


@dataclass(frozen=True, kw_only=True)
class Task:
    """`hints` are the shapes that the paper's notation elsewhere suggests, by `symbol_of`.

    A `doubt` says why the step may raise no alarm. In a `model`, `latex` is the claim.
    """

    tree: Chain
    givens: tuple[Given, ...] = ()
    hints: tuple[tuple[str, Shape], ...] = ()
    orders_matrices: bool = False
    doubt: str = ""
    is_complete: bool = False
    model: str | None = None
    latex: str = ""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """`used` are positions among the task's givens. `fails_at` is a witness short of an alarm.

    A step that `is_shaky` fails with nothing unknown in it, so no other may rest on it.
    """

    status: Status
    detail: str
    used: tuple[int, ...] = ()
    witness: Mapping[str, str] | None = None
    repair: str | None = None
    claim: Mapping[str, Any] | None = None
    fails_at: Mapping[str, str] | None = None
    is_shaky: bool = False
