"""The random generator of each trial. It depends only on the seed, the sizes and the trial."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence

from numeric.spectra.spectrum import Setting
from symbolic.core.errors import InputError
from symbolic.modelling.model import Model


@dataclass(frozen=True)
class Stream:
    """A named family of independent generators, one for each trial.

    >>> Stream("a").generator(1).random() == Stream("a").generator(1).random()
    True
    """

    name: str

    @staticmethod
    def of(seed: int, model: Model, setting: Setting) -> "Stream":
        """Only the sizes count, so a point of a sweep has the draws that it would have alone."""
        if seed < 0:
            raise InputError(f"The seed {seed} is negative.", "Use 0, 1, 2, ...", "seed")
        sizes = [setting.values[p.symbol] for p in model.parameters if p.is_size]
        return Stream(f"{seed}:{sizes}")

    def branch(self, *key: int) -> "Stream":
        return Stream(f"{self.name}/{key}")

    def generator(self, trial: int) -> np.random.Generator:
        seeds: Any = _HashedSeeds(f"{self.name}#{trial}")
        return np.random.Generator(np.random.SFC64(seeds))


class _HashedSeeds(ISpawnableSeedSequence):
    """Seeds from a hash. NumPy's own sequence would add a tenth to the cheapest draws."""

    def __init__(self, name: str) -> None:
        self._name = name.encode()

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        digest = hashlib.shake_128(self._name).digest(n_words * np.dtype(dtype).itemsize)
        return np.frombuffer(digest, dtype)

    @cached_property
    def _parent(self) -> np.random.SeedSequence:
        return np.random.SeedSequence(self.generate_state(8))

    def spawn(self, n_children: int) -> Any:
        return self._parent.spawn(n_children)
