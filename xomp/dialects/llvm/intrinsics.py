"""Intrinsics that MLIR spells as ops: `llvm.intr.NAME` calls LLVM's `llvm.NAME`."""

from typing import ClassVar

from xdsl.dialects import llvm as xdsl
from xdsl.dialects.builtin import (
    I1,
    I8,
    I32,
    BoolAttr,
    DenseArrayBase,
    IntegerAttr,
    IntegerType,
    i32,
)
from xdsl.irdl import (
    IRDLOperation,
    ParsePropInAttrDict,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from xomp.dialects.llvm.memory import AliasInformation
from xomp.dialects.llvm.symbols import ParameterAttributes


class _MemoryIntrinsic(AliasInformation, ParameterAttributes):
    """`isVolatile` is the last argument of the call."""

    isVolatile = prop_def(BoolAttr)


class _Transfer(_MemoryIntrinsic):
    dst = operand_def(xdsl.LLVMPointerType)
    src = operand_def(xdsl.LLVMPointerType)
    len = operand_def(IntegerType)


@irdl_op_definition
class MemcpyOp(_Transfer):
    name = "llvm.intr.memcpy"


@irdl_op_definition
class MemmoveOp(_Transfer):
    name = "llvm.intr.memmove"


@irdl_op_definition
class MemsetOp(_MemoryIntrinsic):
    name = "llvm.intr.memset"

    dst = operand_def(xdsl.LLVMPointerType)
    val = operand_def(I8)
    len = operand_def(IntegerType)


class _Function(IRDLOperation):
    """An intrinsic without effects. Many ops share each definition, which keeps imports quick."""

    name = "llvm.intr"
    ARITY: ClassVar[int] = 1

    arguments = var_operand_def()
    res = result_def()
    traits = traits_def(Pure())

    def verify_(self) -> None:
        if len(self.arguments) != self.ARITY:
            raise VerifyException(f"expected {self.ARITY} operands")


@irdl_op_definition
class _Plain(_Function):
    assembly_format = "`(` $arguments `)` attr-dict `:` functional-type($arguments, $res)"


@irdl_op_definition
class _FastMath(_Function):
    fastmathFlags = prop_def(xdsl.FastMathAttr, default_value=xdsl.FastMathAttr(None))
    irdl_options = (ParsePropInAttrDict(),)
    assembly_format = _Plain.assembly_format


# The property of each of these is the last argument of the call.
@irdl_op_definition
class _CountZeros(_Function):
    is_zero_poison = prop_def(BoolAttr)


@irdl_op_definition
class _Abs(_Function):
    is_int_min_poison = prop_def(BoolAttr)


@irdl_op_definition
class _IsFPClass(_Function):
    bit = prop_def(IntegerAttr[I32])


@irdl_op_definition
class _Lifetime(IRDLOperation):
    name = "llvm.intr.lifetime"

    ptr = operand_def(xdsl.LLVMPointerType)
    assembly_format = "$ptr attr-dict `:` type($ptr)"


@irdl_op_definition
class AssumeOp(IRDLOperation):
    name = "llvm.intr.assume"

    cond = operand_def(I1)
    op_bundle_sizes = prop_def(DenseArrayBase[I32], default_value=DenseArrayBase.from_list(i32, ()))
    irdl_options = (ParsePropInAttrDict(),)
    assembly_format = "$cond attr-dict `:` type($cond)"


@irdl_op_definition
class TrapOp(IRDLOperation):
    name = "llvm.intr.trap"

    assembly_format = "attr-dict"


_FAMILIES: tuple[tuple[type[IRDLOperation], int, str], ...] = (
    (_FastMath, 1, "exp10 log10 round roundeven trunc rint nearbyint"),
    (_FastMath, 1, "tan asin acos atan sinh cosh tanh"),
    (_FastMath, 2, "atan2 maximum minimum powi"),
    (_FastMath, 3, "fmuladd"),
    (_Plain, 1, "lround llround lrint llrint bitreverse bswap ctpop"),
    (_Plain, 2, "smax smin umax umin"),
    (_Plain, 3, "fshl fshr"),
    (_CountZeros, 1, "ctlz cttz"),
    (_Abs, 1, "abs"),
    (_IsFPClass, 1, "is.fpclass"),
    (_Lifetime, 1, "lifetime.start lifetime.end"),
)
"""A definition, a number of operands, and the intrinsics that have them."""

OPS: tuple[type[IRDLOperation], ...] = (
    *(MemcpyOp, MemmoveOp, MemsetOp, AssumeOp, TrapOp),
    *(
        type(name, (definition,), {"name": f"llvm.intr.{name}", "ARITY": arity})
        for definition, arity, names in _FAMILIES
        for name in names.split()
    ),
)
