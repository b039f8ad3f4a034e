import pytest

from symbolic.language.parser import parse
from symbolic.meaning.slips import slips
from symbolic.printing.text import to_text


@pytest.mark.parametrize(
    ("kind", "variant"),
    [
        ("sign", "r == a*b^2 + c"),
        ("power", "r == a*b - c"),
        ("factor", "r == 2*a*b^2 - c"),
        ("term", "r == a*b^2"),
        ("symbol", "r == a*c^2 - c"),
    ],
)
def test_each_kind_of_slip_is_made(kind, variant):
    assert (kind, variant) in {(s.kind, to_text(s.tree)) for s in slips(parse("r == a*b^2 - c"))}


def test_variants_are_distinct_and_readable_and_keep_bound_variables():
    tree = parse("sum(x^k/k, k, 1, n) <= -log(1 - x)")
    variants = [slip.tree for slip in slips(tree)]
    assert len({tree, *variants}) == len(variants) + 1
    for text in map(to_text, variants):
        assert ", k, " in text
        assert parse(text).operators in (("<=",), (">=",))
