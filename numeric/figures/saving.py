"""Figures in one style, saved as PNG, PDF or SVG."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numeric.files import require_writable, write_atomically
from symbolic.core.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLE: Any = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 10,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "text.usetex": False,
    # Journals ask for TrueType, and a fixed salt makes an SVG the same on every run.
    "pdf.fonttype": 42,
    "svg.hashsalt": "phicurve",
}
_UNDATED: dict[str, Any] = {"png": None, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
_DOTS_PER_INCH = 200


def image_format(path: Path) -> str:
    """The format that the path's ending names. Call it early: it refuses a path that is no use."""
    ending = path.suffix.removeprefix(".").lower()
    if ending not in _UNDATED:
        raise InputError(
            f"'{path}' does not name an image format.", "End it in .png, .pdf or .svg.", "plot"
        )
    require_writable(path)
    return ending


def save_figure(draw: Callable[[], "Figure"], path: Path) -> None:
    """Call `draw` under the project's style, and write the figure that it returns."""
    import matplotlib

    ending, image = image_format(path), io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        draw().savefig(image, format=ending, dpi=_DOTS_PER_INCH, metadata=_UNDATED[ending])
    write_atomically(path, image.getvalue())
