"""Results as a notebook shows them."""

from proofs_checks.claims.results import Result, Results
from proofs_checks.reports import as_html, contents


def result_html(result: Result) -> str:
    return as_html.fragment(contents.one_result(result))


def results_html(results: Results) -> str:
    return as_html.fragment(contents.summary(results, linked=False))
