"""The values of the simple constant expressions that directives hold."""

import ast
import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from xomp.frontend.source import Source
from xomp.frontend.text import names_in, renamed, squeezed
from xomp.frontend.tree import Clause, Node

_IN_PYTHON = {
    **{".true.": " True ", ".false.": " False ", ".and.": " and ", ".or.": " or "},
    **{".not.": " not ", ".eq.": "==", ".ne.": "!=", "/=": "!="},
    **{".lt.": "<", ".le.": "<=", ".gt.": ">", ".ge.": ">="},
}
_KIND = re.compile(r"(?<=[\d.])_\w+")
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul},
    **{ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Not: operator.not_},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le},
    **{ast.Gt: operator.gt, ast.GtE: operator.ge, ast.And: all, ast.Or: any},
    **{ast.Div: Fraction, ast.Pow: math.pow},
}


def with_values(text: str, node: Node, source: Source) -> str:
    """An expression with each named constant replaced by its value."""
    values: dict[str, str] = {}
    for name in names_in(text):
        symbol = source.scope_at(node).lookup(name)
        if symbol and "PARAMETER" in symbol.attributes and not symbol.shape:
            values[name] = f"({symbol.detail('init')})"
    return renamed(text, values)


def value_of(text: str, node: Node, source: Source) -> int | bool | None:
    """The value of an integer or logical expression, if it is made of constants and operators."""
    python = squeezed(with_values(text, node, source))
    if any(names_in(python)):
        return None
    python = _KIND.sub("", python)
    for fortran, spelling in _IN_PYTHON.items():
        python = python.replace(fortran, spelling)
    try:
        return _evaluate(ast.parse(python.strip(), mode="eval").body)
    except (SyntaxError, KeyError, ValueError, ArithmeticError):
        return None


def count_of(clause: Clause, node: Node, source: Source) -> int:
    """The argument of a clause such as `collapse`."""
    value = value_of(clause.argument or "", node, source)
    if type(value) is not int or value < 1:
        raise source.error(clause, f"'{clause.name}' needs a positive integer constant")
    return value


def _evaluate(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int() as value):
            return value
        case ast.UnaryOp():
            return _OPERATORS[type(node.op)](_evaluate(node.operand))
        case ast.BinOp():
            return int(_OPERATORS[type(node.op)](_evaluate(node.left), _evaluate(node.right)))
        case ast.BoolOp():
            return _OPERATORS[type(node.op)](list(map(_evaluate, node.values)))
        case ast.Compare(ops=[op], comparators=[right]):
            return _OPERATORS[type(op)](_evaluate(node.left), _evaluate(right))
        case _:
            raise KeyError(node)
