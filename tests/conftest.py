"""In the tests, a fault of phicurve's own is raised, in workers too, and never `undecided`."""

import gc
import os
import tempfile

from proofs_checks.running.worker import ALLOCATIONS_BETWEEN_COLLECTIONS
from symbolic.core.errors import RAISE_FAULTS

os.environ[RAISE_FAULTS] = "1"

# As in a worker: frequent collections of a large heap would use up a method's share of time.
gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)

# No test reads or writes the user's own cache.
_CACHE = tempfile.TemporaryDirectory()
os.environ["XDG_CACHE_HOME"] = _CACHE.name
