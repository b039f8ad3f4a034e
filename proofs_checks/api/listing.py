"""`list`: the catalogue and the models."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from numeric.precision_lock import sole_use_of_flint
from proofs_checks.claims.claim import Claim
from proofs_checks.claims.selection import catalogue
from proofs_checks.models.registry import BUILT_IN, model_kit


@dataclass(frozen=True, kw_only=True)
class ModelSummary:
    name: str
    summary: str
    parameters: Mapping[str, str]
    quantities: tuple[str, ...]
    matrices: tuple[str, ...]
    has_spectrum: bool


@dataclass(frozen=True, kw_only=True)
class Listing:
    """The built-in claims by subject, and the built-in models."""

    claims: Mapping[str, tuple[Claim, ...]]
    models: tuple[ModelSummary, ...]

    def as_dict(self) -> dict[str, Any]:
        claims = [
            {
                "name": claim.name,
                "subject": subject,
                "model": claim.setup.model,
                "claim": claim.text,
                "expect": claim.expect,
                "source": claim.source,
            }
            for subject, claims in self.claims.items()
            for claim in claims
        ]
        return {"claims": claims, "models": [asdict(model) for model in self.models]}


@sole_use_of_flint()
def list_catalogue() -> Listing:
    """What is built in.

    >>> list(list_catalogue().models[0].parameters)
    ['n', 'd', 'lam', 'b', 's2']
    """
    models = (model_kit(name).theory for name in BUILT_IN)
    summaries = (
        ModelSummary(
            name=model.name,
            summary=model.summary,
            parameters={parameter.name: parameter.meaning for parameter in model.parameters},
            quantities=tuple(model.quantities),
            matrices=tuple(model.matrices),
            has_spectrum=model.has_spectrum,
        )
        for model in models
    )
    return Listing(claims=dict(catalogue()), models=tuple(summaries))
