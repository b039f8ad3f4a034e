"""Write docs/catalogue.md from the claims files. With --check, fail if it is out of date."""

import re
import sys
from pathlib import Path

import phicurve

PAGE = Path(__file__).with_name("catalogue.md")
INTRODUCTION = """# Catalogue

The claims that `phicurve verify` checks. This page is generated from the files in
`proofs_checks/models/` by `python docs/make_catalogue.py`. A claim that is expected to be
`refuted` is a false variant, kept so that the checks are seen to fail. It is not an author's
error. "Talk" is the talk that the README names.
"""


def code(text: object) -> str:
    return "`" + " ".join(str(text).split()).replace("|", "\\|") + "`"


def conditions(claim) -> list[str]:
    setup = claim.setup
    stated = {"spectrum": setup.spectrum, "target": setup.target, "estimator": setup.estimator}
    return [
        *([f"model {setup.model}"] if setup.model else []),
        *([setup.convention] if setup.convention != "total" else []),
        *(code(f"{name} = {value}") for name, value in setup.let.items() if is_used(name, claim)),
        *map(code, setup.declare),
        *map(code, setup.assume),
        *(f"integer {code(name)}" for name in setup.integers),
        *(f"{key} {code(value)}" for key, value in stated.items() if value),
        *(f"{code(name)}: {code(v)}" for name, v in {**setup.designs, **setup.matrices}.items()),
        *([f"{setup.design} design"] if setup.design != "gaussian" else []),
    ]


def is_used(name: str, claim) -> bool:
    """A file's shared abbreviations are listed only with the claims that need them."""
    setup = claim.setup
    if name in PARAMETERS.get(setup.model or "ridge", ()):
        return True
    texts = [*claim.steps, *setup.assume, setup.spectrum, setup.target, setup.estimator]
    return any(mentions(text, name) for text in texts) or any(
        mentions(text, name) and is_used(other, claim) for other, text in setup.let.items()
    )


def mentions(text: object, name: str) -> bool:
    return re.search(rf"\b{re.escape(name)}\b", str(text or "")) is not None


def page() -> str:
    lines = [INTRODUCTION]
    for subject, claims in LISTING.claims.items():
        lines += [
            f"## {subject}\n",
            "| Name | Expected | Claim | Where | Source |",
            "|---" * 5 + "|",
        ]
        for claim in claims:
            cells = (
                claim.name,
                "**refuted**" if claim.expect == "refuted" else claim.expect,
                "<br>".join(map(code, claim.steps)),
                ", ".join(conditions(claim)),
                claim.source.replace("|", "\\|"),
            )
            lines.append(f"| {' | '.join(cells)} |")
        lines.append("")
    return "\n".join(lines)


LISTING = phicurve.list_catalogue()
PARAMETERS = {model.name: model.parameters for model in LISTING.models}

if __name__ == "__main__":
    if "--check" not in sys.argv:
        PAGE.write_text(page(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != page():
        sys.exit("docs/catalogue.md is out of date. Run: python docs/make_catalogue.py")
