"""phicurve's other packages have plain names, which a user's own files may have too."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path


def load_packages() -> None:
    """Import them, or raise an `ImportError` that names the file in the way."""
    for name in ("symbolic", "numeric", "proofs_checks"):
        own = Path(__file__).parents[1] / name / "__init__.py"
        found = getattr(find_spec(name), "origin", None)
        if found is not None and Path(found).resolve() != own.resolve():
            raise ImportError(
                f"{found} is in the way of phicurve's own package '{name}'. Rename it.", name=name
            )
        import_module(name)
