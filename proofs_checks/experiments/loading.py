"""Load the model that a command line names. Nothing else ever runs a user's file."""

import runpy
import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path

from proofs_checks.models.registry import ModelKit
from symbolic.core.errors import InputError, suggest


def load_model(reference: str) -> ModelKit:
    """Run FILE of `FILE.py:NAME`, though not as the main program, and return its model NAME."""
    file, _, name = reference.rpartition(":")
    path = Path(file)
    if not path.is_file():
        raise InputError(f"There is no file {path}.", "Check the path.", "model")
    # As under `python FILE`, the file may import its neighbours, also later on.
    sys.path.append(str(path.resolve().parent))
    try:
        with redirect_stdout(sys.stderr):
            defined = runpy.run_path(str(path), run_name="phicurve_model")
    except InputError as error:
        raise error.inside(str(path)) from None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        where = f"{path}, line {lines[-1]}" if lines else str(path)
        raise InputError(f"{type(error).__name__}: {error}.", "Correct the file.", where) from None
    models = {key: value for key, value in defined.items() if isinstance(value, ModelKit)}
    if name not in models:
        fix = suggest(name, models) if models else "Make one with phicurve.define_model."
        raise InputError(f"'{name}' is not a model.", fix, str(path))
    return models[name]
