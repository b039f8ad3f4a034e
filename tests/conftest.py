"""In the tests, a fault of phicurve's own is raised, in workers too, and never `undecided`."""

import os
import tempfile

from symbolic.core.errors import RAISE_FAULTS

os.environ[RAISE_FAULTS] = "1"

# No test reads or writes the user's own cache.
_CACHE = tempfile.TemporaryDirectory()
os.environ["XDG_CACHE_HOME"] = _CACHE.name
