"""Ops that compute a value from values: arithmetic, comparisons, casts and aggregates."""

import operator
from collections.abc import Callable
from typing import Any

from xdsl.dialects.builtin import DenseArrayBase, IntegerAttr, IntegerType
from xdsl.ir import Operation, SSAValue
from xdsl.utils.hints import isa

from xomp.dialects.diagnostics import CompileError, unsupported
from xomp.interpreter.translate.code import Code, Emitter
from xomp.interpreter.translate.softfloat import FORMATS, divide
from xomp.interpreter.translate.values import shape_of

# In a template, {0} is an operand, {u0} the same as an unsigned number, {s0} as a signed one (they
# differ for `i1`), {n0} a float as a Python number, and {bits} the first operand's width.

_EXACT = {
    "and": "{0} & {1}",
    "or": "{0} | {1}",
    "xor": "{0} ^ {1}",
    "ashr": "{0} >> {1} % {bits}",
    "srem": "{0} % abs({1}) if {0} >= 0 else -(-{0} % abs({1}))",
    "zext": "{u0}",
    "sext": "{s0}",
    "addrspacecast": "{0}",
}
_FITTED = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul": "{0} * {1}",
    "shl": "{0} << {1} % {bits}",
    "lshr": "{u0} >> {1} % {bits}",
    "sdiv": "{0} // {1} if ({0} < 0) == ({1} < 0) else -(-{0} // {1})",
    "udiv": "{u0} // {u1}",
    "urem": "{u0} % {u1}",
    "trunc": "{0}",
    "ptrtoint": "{0}",
    "inttoptr": "{u0}",
}
_FLOAT: dict[str, tuple[str, Callable[[Any, Any], Any]]] = {
    "fadd": ("{0} + {1}", operator.add),
    "fsub": ("{0} - {1}", operator.sub),
    "fmul": ("{0} * {1}", operator.mul),
    "fdiv": ("{0} / {1} if {1} else {divide}({0}, {1})", divide),
}
_INTEGER_PREDICATES = (
    *("{0} == {1}", "{0} != {1}"),
    *(f"{{s0}} {relation} {{s1}}" for relation in ("<", "<=", ">", ">=")),
    *(f"{{u0}} {relation} {{u1}}" for relation in ("<", "<=", ">", ">=")),
)
_ORDERED_PREDICATES = (
    "False",
    *(f"{{n0}} {relation} {{n1}}" for relation in ("==", ">", ">=", "<", "<=")),
    "{n0} < {n1} or {n0} > {n1}",
    "{n0} == {n0} and {n1} == {n1}",
)
# Each predicate that is true for a NaN negates an ordered one.
_FLOAT_PREDICATES = (
    *_ORDERED_PREDICATES,
    *(f"not ({_ORDERED_PREDICATES[index]})" for index in (6, 5, 4, 3, 2, 1, 7, 0)),
)


def expand(code: Code, op: Operation, template: str) -> str:
    """Fills a template with an op's operands."""
    fields: dict[str, object] = {"divide": code.bind(divide)}
    sources = code.operands(op)
    for index, (operand, source) in enumerate(zip(op.operands, sources, strict=True)):
        shape = shape_of(operand.type)
        if shape.is_aggregate:
            raise unsupported(f"'{op.name}' on {operand.type} in the interpreter", op)
        fields.setdefault("bits", shape.bits)
        fields[f"u{index}"] = f"({source} & {(1 << shape.bits) - 1})"
        fields[f"s{index}"] = f"(-{source})" if shape.bits == 1 else source
        fields[f"n{index}"] = f"{code.bind(shape.soft.decode)}({source})" if shape.soft else source
    try:
        return template.format(*sources, **fields)
    except LookupError:
        raise CompileError("this intrinsic needs more operands", op) from None


def exact(template: str) -> Emitter:
    return lambda code, op: code.assign(op, expand(code, op, template))


def fitted(template: str) -> Emitter:
    return lambda code, op: code.assign_fitted(op, expand(code, op, template))


def integer_property(op: Operation, name: str) -> int:
    attribute = op.properties.get(name)
    return attribute.value.data if isa(attribute, IntegerAttr) else 0


def integers_property(op: Operation, name: str) -> list[int]:
    attribute = op.properties[name]
    assert isa(attribute, DenseArrayBase[IntegerType])
    return list(attribute.get_values())


def _float_binary(code: Code, op: Operation) -> None:
    template, operation = _FLOAT[op.name.removeprefix("llvm.")]
    if (soft := code.result(op)[1].soft) is None:
        code.assign_fitted(op, expand(code, op, template))
    else:
        left, right = code.operands(op)
        code.assign(op, f"{code.bind(soft.apply)}({code.bind(operation)}, {left}, {right})")


def _negate(code: Code, op: Operation) -> None:
    shape = code.result(op)[1]
    exact(f"{{0}} ^ {-1 << shape.bits - 1}" if shape.soft else "-{0}")(code, op)


def _compare(predicates: tuple[str, ...]) -> Emitter:
    return lambda code, op: exact(predicates[integer_property(op, "predicate")])(code, op)


def _to_float(template: str) -> Emitter:
    def emit(code: Code, op: Operation) -> None:
        source, shape = shape_of(op.operands[0].type), code.result(op)[1]
        number = expand(code, op, template)
        # Going through a double is right unless that rounds, which Python does to nearest.
        is_wide = source.soft or (not source.is_float and source.bits > 32)
        if is_wide and shape.soft is None:
            bits = f"{code.bind(FORMATS[shape.type.name].encode)}({number})"
            data = f"{bits}.to_bytes({shape.size}, 'little', signed=True)"
            slow = f"{code.bind(shape.get)}({data}, 0)[0]"
            number = slow if source.soft else f"{number} if abs({number}) < 2**53 else {slow}"
        code.assign_fitted(op, number if shape.soft else f"float({number})")

    return emit


def _to_integer(code: Code, op: Operation) -> None:
    """A value that does not fit gives the most negative integer, as on x86."""
    bits = code.result(op)[1].bits
    limit = 1 << (bits - (op.name == "llvm.fptosi"))
    fitted(f"int({{n0}}) if {-limit} < {{n0}} < {limit} else {-1 << bits - 1}")(code, op)


def _bitcast(code: Code, op: Operation) -> None:
    source, target = shape_of(op.operands[0].type), code.result(op)[1]
    data = f"{code.bind(source.pack)}({code.value(op.operands[0])})"
    code.assign(op, f"{code.bind(target.get)}({data}, 0)[0]")


def _position(code: Code, op: Operation, index: SSAValue | None) -> str:
    shape = shape_of(op.operands[0].type)
    if index is not None:
        return f"{code.value(index)} * {shape.element.stride}"
    return str(shape.member(integers_property(op, "position"))[0])


def _extract(code: Code, op: Operation) -> None:
    container, *index = op.operands
    offset = _position(code, op, index[0] if index else None)
    code.assign(op, f"{code.bind(code.result(op)[1].get)}({code.value(container)}, {offset})[0]")


def _insert(code: Code, op: Operation) -> None:
    container, value, *index = op.operands
    offset, shape = _position(code, op, index[0] if index else None), shape_of(value.type)
    old, new = code.value(container), f"{code.bind(shape.pack)}({code.value(value)})"
    code.assign(op, f"{old}[:{offset}] + {new} + {old}[{offset} + {shape.size}:]")


def _select(code: Code, op: Operation) -> None:
    if shape_of(op.operands[0].type).is_aggregate:
        raise unsupported("a select for each element of a vector in the interpreter", op)
    code.assign(op, "{1} if {0} else {2}".format(*code.operands(op)))


OPS: dict[str, Emitter] = {
    **{f"llvm.{name}": exact(template) for name, template in _EXACT.items()},
    **{f"llvm.{name}": fitted(template) for name, template in _FITTED.items()},
    **{f"llvm.{name}": _float_binary for name in _FLOAT},
    "llvm.fneg": _negate,
    "llvm.icmp": _compare(_INTEGER_PREDICATES),
    "llvm.fcmp": _compare(_FLOAT_PREDICATES),
    "llvm.sitofp": _to_float("{s0}"),
    "llvm.uitofp": _to_float("{u0}"),
    "llvm.fpext": _to_float("{n0}"),
    "llvm.fptrunc": _to_float("{n0}"),
    "llvm.fptosi": _to_integer,
    "llvm.fptoui": _to_integer,
    "llvm.bitcast": _bitcast,
    "llvm.extractvalue": _extract,
    "llvm.extractelement": _extract,
    "llvm.insertvalue": _insert,
    "llvm.insertelement": _insert,
    "llvm.select": _select,
    "llvm.freeze": lambda code, op: code.assign(op, code.value(op.operands[0])),
}
