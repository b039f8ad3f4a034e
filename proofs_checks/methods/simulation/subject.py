"""One setting of one model, as the judge sees it."""

from dataclasses import dataclass
from typing import Protocol

from numeric.simulation.experiment import Experiment
from numeric.simulation.settings import Theory
from numeric.simulation.streams import Stream
from numeric.spectra.spectrum import Setting
from symbolic.modelling.model import Model
from symbolic.modelling.parameters import d


class Subject(Protocol):
    """Whatever is drawn: a model in a setting, or variables with named laws."""

    @property
    def seed(self) -> int: ...

    @property
    def opaque(self) -> bool:
        """Whether a user's code makes the draws."""

    @property
    def witness(self) -> dict[str, str]: ...

    @property
    def label(self) -> str: ...


@dataclass(frozen=True, kw_only=True, eq=False)
class Simulated:
    """What is simulated: `setting` is `stated` with a long spectrum truncated."""

    model: Model
    experiment: Experiment | None
    stated: Setting
    setting: Setting
    seed: int

    @property
    def stream(self) -> Stream:
        return Stream.of(self.seed, self.model, self.setting)

    @property
    def opaque(self) -> bool:
        return self.experiment is not None and self.experiment.opaque

    @property
    def truncated(self) -> bool:
        return bool(self.stated.values.get(d) != self.setting.values.get(d))

    @property
    def witness(self) -> dict[str, str]:
        design = self.setting.design
        return self.setting.describe() | ({} if design == "gaussian" else {"design": design})

    @property
    def label(self) -> str:
        parts = [f"{name} = {value}" for name, value in self.witness.items()]
        return ", ".join(parts) + (
            f" (cut from d = {self.stated.values[d]})" if self.truncated else ""
        )

    def grown(self, growth: int) -> Theory:
        return Theory(self.model, self.setting.grown(self.model, growth))
