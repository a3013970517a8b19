"""Checks that MLIR makes of ops that xDSL defines, and that xDSL does not.

`verify_module` runs them. They are not in the ops' own verifiers, because IR written for xDSL
alone may break them and must go on working in `xdsl-opt`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from xdsl.dialects.builtin import StringAttr
from xdsl.dialects.llvm import (
    GEP_USE_SSA_VAL,
    LLVMArrayType,
    LLVMFunctionType,
    LLVMStructType,
    LLVMVoidType,
)
from xdsl.ir import Attribute, SSAValue
from xdsl.utils.exceptions import VerifyException

from xomp.dialects.llvm import AtomicOrdering
from xomp.dialects.llvm.control import verify_edges
from xomp.dialects.lookup import lookup_symbol
from xomp.dialects.text.limits import MAX_ALIGNMENT, MAX_PADDING


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise VerifyException(message)


def _predicate(count: int, op: Any) -> None:
    _require(0 <= op.predicate.value.data < count, "unknown predicate")


def _ordering(forbidden: int, op: Any) -> None:
    allowed = op.ordering is None or op.ordering.value.data not in (
        forbidden,
        AtomicOrdering.acq_rel,
    )
    _require(allowed, "a load cannot release, and a store cannot acquire")


def _outputs(type_: LLVMFunctionType) -> tuple[Attribute, ...]:
    return () if isinstance(type_.output, LLVMVoidType) else (type_.output,)


def _call(op: Any) -> None:
    if op.callee is None:
        return
    callee: Any = lookup_symbol(op, op.callee)
    type_: LLVMFunctionType = callee.function_type
    fixed = op.operand_types[: len(type_.inputs)] if type_.is_variadic else op.operand_types
    if (tuple(fixed), tuple(op.result_types)) != (type_.inputs.data, _outputs(type_)):
        raise VerifyException(f"the call does not match '{op.callee}', which is {type_}")


def _return(op: Any) -> None:
    if (function := op.parent_op()).name == "llvm.func":
        matches = tuple(op.operand_types) == _outputs(function.function_type)
        _require(matches, "the value must have the function's result type")


def _symbol(key: str, op: Any) -> None:
    if lookup_symbol(op, op.properties[key]) is None:
        raise VerifyException(f"'{op.properties[key]}' could not be found in symbol table")


def _field_type(type_: Attribute, index: int) -> Attribute:
    if isinstance(type_, LLVMArrayType) and 0 <= index < type_.size.data:
        return type_.type
    if isinstance(type_, LLVMStructType) and 0 <= index < len(type_.types):
        return type_.types.data[index]
    raise VerifyException(f"position {index} is out of bounds")


def _field(op: Any, value: SSAValue) -> None:
    type_: Attribute = op.container.type
    for index in op.position.get_values():
        type_ = _field_type(type_, index)
    _require(type_ == value.type, "the value must have the type of the field")


def _indices(op: Any) -> None:
    dynamic = op.rawConstantIndices.get_values().count(GEP_USE_SSA_VAL)
    _require(dynamic == len(op.operands) - 1, "expected one operand for each dynamic index")


def _alignment(op: Any) -> None:
    if (alignment := op.properties.get("alignment")) is not None:
        fits = alignment.value.data <= MAX_ALIGNMENT
        _require(fits, f"the alignment is over {MAX_ALIGNMENT >> 20} MiB")


def _global(op: Any) -> None:
    _alignment(op)
    if isinstance(op.value, StringAttr) and isinstance(type_ := op.global_type, LLVMArrayType):
        fits = type_.size.data - len(op.value.data) <= MAX_PADDING
        _require(fits, f"the string is over {MAX_PADDING >> 20} MiB shorter than its array")


def _both_branches(op: Any) -> None:
    has_blocks = all(region.blocks for region in op.regions)
    _require(has_blocks or not op.results, "each region must yield the results")


def _arguments(op: Any) -> None:
    """An intrinsic, unlike a Fortran procedure, cannot be called with too few."""
    if op.callee is not None and op.callee.root_reference.data.startswith("llvm."):
        callee: Any = lookup_symbol(op, op.callee)
        _require(callee is not None, f"'{op.callee}' could not be found in symbol table")
        _require(len(op.args) == len(callee.function_type.inputs), "wrong number of arguments")


CHECKS: dict[str, Callable[[Any], None]] = {
    "arith.cmpf": partial(_predicate, 16),
    "arith.cmpi": partial(_predicate, 10),
    "cf.br": lambda op: verify_edges((op.successor, op.arguments)),
    "cf.cond_br": lambda op: verify_edges(
        (op.then_block, op.then_arguments), (op.else_block, op.else_arguments)
    ),
    "fir.call": _arguments,
    "fir.global": _alignment,
    "func.constant": partial(_symbol, "value"),
    "llvm.call": _call,
    "llvm.extractvalue": lambda op: _field(op, op.res),
    "llvm.fcmp": partial(_predicate, 16),
    "llvm.getelementptr": _indices,
    "llvm.icmp": partial(_predicate, 10),
    "llvm.insertvalue": lambda op: _field(op, op.value),
    "llvm.load": partial(_ordering, AtomicOrdering.release),
    "llvm.mlir.addressof": partial(_symbol, "global_name"),
    "llvm.mlir.global": _global,
    "llvm.return": _return,
    "llvm.store": partial(_ordering, AtomicOrdering.acquire),
    "memref.global": _alignment,
    "scf.if": _both_branches,
}
