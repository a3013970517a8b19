"""The `math` ops that xDSL lacks."""

from typing import ClassVar

from xdsl.dialects import math as xdsl
from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.builtin import AnyFloatConstr, i1
from xdsl.irdl import (
    IRDLOperation,
    VarConstraint,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.traits import Pure

from xomp.dialects.extend import merge


@irdl_op_definition
class ErfcOp(xdsl.FloatingPointLikeUnaryMathOperation):
    name = "math.erfc"

    traits = traits_def(Pure())


class _OfOneFloat(IRDLOperation):
    T: ClassVar = VarConstraint("T", AnyFloatConstr)

    operand = operand_def(T)
    fastmath = prop_def(FastMathFlagsAttr, default_value=FastMathFlagsAttr("none"))
    traits = traits_def(Pure())
    assembly_format = "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)"


@irdl_op_definition
class SincosOp(_OfOneFloat):
    name = "math.sincos"

    sin = result_def(_OfOneFloat.T)
    cos = result_def(_OfOneFloat.T)


class _Classification(_OfOneFloat):
    result = result_def(i1)


@irdl_op_definition
class IsFiniteOp(_Classification):
    name = "math.isfinite"


@irdl_op_definition
class IsInfOp(_Classification):
    name = "math.isinf"


@irdl_op_definition
class IsNaNOp(_Classification):
    name = "math.isnan"


@irdl_op_definition
class IsNormalOp(_Classification):
    name = "math.isnormal"


DIALECT = merge(xdsl.Math, (ErfcOp, SincosOp, IsFiniteOp, IsInfOp, IsNaNOp, IsNormalOp))
