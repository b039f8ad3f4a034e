r"""A symbol before a bracket: a product, a function's value, an entry, or an eigenvalue."""

from typing import TYPE_CHECKING

from symbolic.language.latex import conditions
from symbolic.language.latex.symbols import Glyph, take_decorations, take_glyph
from symbolic.language.latex.tokens import Tokens
from symbolic.language.latex.vocabulary import SIGNS, UNKNOWN_FUNCTION_LETTERS
from symbolic.language.notation import USUAL_FUNCTIONS, Notation
from symbolic.language.shapes import Form, form, symbol_of
from symbolic.language.source import Place
from symbolic.language.tree import APPLY, INDEX, RATE_FUNCTIONS, Call, Name, Node, call, names, walk
from symbolic.language.usual import FUNCTIONS_OF_RIDGE, at_ridge, is_matrix_valued, primed

if TYPE_CHECKING:
    from symbolic.language.latex.values import ValueCursor


def applied(reader: "ValueCursor", glyph: Glyph) -> Node | None:
    r"""f(x), f'(x), \lambda_{\max}(A) or \psi(x), if the glyph and the next bracket are that."""
    name, notation = glyph.name, reader.notation
    if not reader.at("("):
        return None
    inside = reader.peek().inside
    node: Node | None = None
    if name in notation.functions:
        node = call(APPLY, Name(name), *reader.values(inside))
    elif name.partition("_prime")[0] in notation.functions:
        node = primed(name, reader.value(inside), notation)
    elif name in USUAL_FUNCTIONS and name not in (*notation.abbreviations, *notation.model_names):
        arguments = reader.values(inside)
        if name in ("psi", "Phi") or may_hold_matrix(arguments[0], notation):
            node = reader.place().call(USUAL_FUNCTIONS[name], arguments)
    reader.index += node is not None
    return node


def may_hold_matrix(node: Node, notation: Notation) -> bool:
    return form(node, notation) is Form.MATRIX or any(n[0].isupper() for n in names(node))


def at_index(reader: "ValueCursor", node: Node) -> bool:
    """Whether square brackets come next that hold an index, as a product would not need them."""
    group, notation = reader.peek(), reader.notation
    if group.text + group.closing != "[]" or is_matrix_valued(node, notation):
        return False
    if isinstance(node, Name) and node.name in notation.sequences:
        return True
    has_comma = any(token.text == "," for token in group.inside)
    if has_comma or form(node, notation) is Form.COLUMN:
        return True
    return symbol_of(node, notation) != "" and single_operand(reader, group.inside) is not None


def indexed(reader: "ValueCursor", node: Node) -> Node:
    while at_index(reader, node):
        node = call(INDEX, node, *reader.values(reader.take().inside))
    return node


def before_bracket(reader: "ValueCursor", glyph: Glyph, node: Node, place: Place) -> Node:
    r"""\eta(1 + \eta) is a product. Brackets that a product would not need mean a function."""
    inside, notation = reader.peek().inside, reader.notation
    if conditions.is_approach(inside):
        return node
    quantity = node.name if isinstance(node, Name) and node.name in notation.model_names else ""
    single = single_operand(reader, inside)
    if (quantity in FUNCTIONS_OF_RIDGE and single) or (
        quantity in ("df1", "df2") and single in (Name("kappa"), Name("nu2"))
    ):
        reader.take()
        if notation.clues and isinstance(single, Name) and quantity[:2] != "df":
            notation.clues.ridges.add((quantity, single.name))
        return reader.scripted(at_ridge(node, single) if single and quantity[:2] != "df" else node)
    texts = {token.text for token in inside}
    is_usual_function = glyph.stem in UNKNOWN_FUNCTION_LETTERS and not texts & {"f", r"\Phi"}
    is_rate = glyph.stem in RATE_FUNCTIONS
    is_unclear = quantity in (*FUNCTIONS_OF_RIDGE, "df1", "df2") and not texts & set(SIGNS)
    if single or "," in texts or is_usual_function or is_rate or is_unclear:
        raise place.error(
            f"{glyph.name}(...) looks like a function, and there is none of that name.",
            f"Declare it, as in '{glyph.name.removesuffix('_prime')}: function', or define it with"
            r" let; for a product, put \cdot before the bracket.",
        )
    return node


def single_operand(reader: "ValueCursor", tokens: Tokens) -> Node | None:
    """The value of the tokens if they are just a number or a symbol."""
    inner = reader.over(tokens)
    if inner.at_number():
        inner.digits()
    elif not inner.accept(r"\infty"):
        glyph = take_glyph(inner)
        if glyph is None or take_decorations(glyph, inner)[1] is not None:
            return None
    return reader.value(tokens) if inner.at("") else None


def gradient(reader: "ValueCursor") -> Node:
    r"""\nabla f(x), or \nabla_w and the expression that it acts on."""
    place = reader.place(reader.take())
    below, above = reader.scripts()
    if above is not None:
        raise place.error("A second derivative in a vector is not read.", "Write it out.")
    variable = reader.value(below) if below else None
    start, glyph = reader.index, take_glyph(reader)
    name = take_decorations(glyph, reader)[0].name if glyph else ""
    if name in reader.notation.functions and reader.at("("):
        point = reader.value(reader.take().inside)
        if variable is None or variable == point:
            return reader.scripted(_gradient_at(reader, Name(name), point))
        bases = [p.arguments[0] for p in walk(point) if isinstance(p, Call) and p.function == INDEX]
        if list(walk(point)).count(variable) == bases.count(variable):
            raise place.error(
                "This may be the gradient at the point, or that of a value without the variable.",
                rf"Write \nabla {name}(...) with no subscript, or bracket the value.",
            )
    if variable is None:
        raise place.error(
            r"\nabla needs a function and a point, or a variable.",
            rf"Declare it, as in '{name or 'f'}: smooth(L)', or write \nabla_w and a formula.",
        )
    reader.index = start
    return _gradient_at(reader, reader.operand(), place.variable(variable))


def _gradient_at(reader: "ValueCursor", function: Node, point: Node) -> Node:
    if reader.notation.clues:
        reader.notation.clues.shaped.append(point)
    return call("grad", function, point)
