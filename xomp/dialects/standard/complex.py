"""The `complex` op that xDSL lacks."""

from typing import ClassVar

from xdsl.dialects import complex as xdsl
from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.builtin import IntegerType
from xdsl.irdl import (
    IRDLOperation,
    VarConstraint,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    result_def,
    traits_def,
)
from xdsl.traits import Pure

from xomp.dialects.extend import merge


@irdl_op_definition
class PowiOp(IRDLOperation):
    name = "complex.powi"
    T: ClassVar = VarConstraint("T", xdsl.ComplexTypeConstr)

    lhs = operand_def(T)
    rhs = operand_def(IntegerType)
    result = result_def(T)
    fastmath = opt_prop_def(FastMathFlagsAttr)
    traits = traits_def(Pure())
    assembly_format = (
        "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result) `,` type($rhs)"
    )


DIALECT = merge(xdsl.Complex, (PowiOp,))
