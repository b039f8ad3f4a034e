"""In the tests, a fault of phicurve's own is raised, in workers too, and never `undecided`."""

import os

from symbolic.core.errors import RAISE_FAULTS

os.environ[RAISE_FAULTS] = "1"
