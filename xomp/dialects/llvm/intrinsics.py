"""Intrinsics that MLIR spells as ops: `llvm.intr.NAME` calls LLVM's `llvm.NAME`."""

from xdsl.dialects import llvm as xdsl
from xdsl.dialects.builtin import I8, BoolAttr, IntegerType
from xdsl.irdl import irdl_op_definition, operand_def, prop_def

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


OPS = (MemcpyOp, MemmoveOp, MemsetOp)
