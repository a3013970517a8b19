"""Ops that compute values: constants, casts and comparisons."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from xdsl.dialects import llvm as xdsl
from xdsl.dialects.builtin import (
    I1,
    AnyFloatConstr,
    IntegerAttr,
    SignlessIntegerConstraint,
    UnitAttr,
    VectorType,
    i64,
)
from xdsl.ir import Attribute, TypedAttribute
from xdsl.irdl import (
    AnyAttr,
    IRDLOperation,
    VarConstraint,
    base,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import NoMemoryEffect
from xdsl.utils.exceptions import VerifyException
from xdsl.utils.hints import isa

from xomp.dialects.extend import create, extension, unshown
from xomp.dialects.llvm import syntax

INTEGERS = SignlessIntegerConstraint | VectorType.constr(SignlessIntegerConstraint)
FLOATS = AnyFloatConstr | VectorType.constr(AnyFloatConstr)


@extension
class ConstantOp(xdsl.ConstantOp):
    """A number, a string, dense elements, or an array of those for a struct."""

    value = prop_def()

    def verify_(self) -> None:
        is_aggregate = isinstance(self.result.type, xdsl.LLVMArrayType | xdsl.LLVMStructType)
        if not (is_aggregate or isinstance(self.value, TypedAttribute)):
            raise VerifyException(f"Unexpected attribute {self.value}")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        with parser.in_parens():
            value = cls.parse_value(parser)
        entries = parser.parse_optional_attr_dict() | {"value": value}
        parser.parse_punctuation(":")
        return create(cls, entries, result_types=[parser.parse_type()])

    def print(self, printer: Printer) -> None:
        with printer.in_parens():
            if isa(self.value, IntegerAttr) and self.value.type == i64 == self.result.type:
                self.value.print_without_type(printer)
            else:
                printer.print_attribute(self.value)
        printer.print_op_attributes(self.attributes)
        syntax.print_types(printer, self.result.type)


@extension
class ZeroOp(xdsl.ZeroOp):
    res = result_def()


@irdl_op_definition
class PoisonOp(IRDLOperation):
    name = "llvm.mlir.poison"

    res = result_def()
    traits = traits_def(NoMemoryEffect())
    assembly_format = "attr-dict `:` type($res)"


@irdl_op_definition
class FreezeOp(IRDLOperation):
    name = "llvm.freeze"
    T: ClassVar = VarConstraint("T", AnyAttr())

    val = operand_def(T)
    res = result_def(T)
    traits = traits_def(NoMemoryEffect())
    assembly_format = "$val attr-dict `:` type($val)"


class _Cast(IRDLOperation):
    traits = traits_def(NoMemoryEffect())
    assembly_format = "$arg attr-dict `:` type($arg) `to` type($res)"


class _FloatToInteger(_Cast):
    arg = operand_def(FLOATS)
    res = result_def(INTEGERS)


@irdl_op_definition
class FPToSIOp(_FloatToInteger):
    name = "llvm.fptosi"


@irdl_op_definition
class FPToUIOp(_FloatToInteger):
    name = "llvm.fptoui"


@irdl_op_definition
class UIToFPOp(_Cast):
    name = "llvm.uitofp"

    arg = operand_def(INTEGERS)
    res = result_def(FLOATS)
    nonNeg = opt_prop_def(UnitAttr)
    assembly_format = f"(`nneg` $nonNeg^)? {_Cast.assembly_format}"


@irdl_op_definition
class AddrSpaceCastOp(_Cast):
    name = "llvm.addrspacecast"

    arg = operand_def(xdsl.LLVMPointerType)
    res = result_def(xdsl.LLVMPointerType)


class _TruncSyntax(xdsl.TruncOp):
    """Makes xDSL's own op, whose flags are an `OverflowAttr` where MLIR 22 has an integer."""

    @classmethod
    def create(cls, *, properties: Mapping[str, Attribute] = {}, **parts: Any) -> Any:
        if isa(flags := properties.get("overflowFlags"), IntegerAttr):
            properties = {
                **properties,
                "overflowFlags": xdsl.OverflowAttr.from_int(flags.value.data),
            }
        return xdsl.TruncOp.create(properties=properties, **parts)

    @classmethod
    def parse(cls, parser: Parser) -> Any:
        return xdsl.TruncOp.parse(parser)


@extension
class ICmpOp(xdsl.ICmpOp):
    T: ClassVar = VarConstraint("T", INTEGERS | base(xdsl.LLVMPointerType))

    lhs = operand_def(T)
    rhs = operand_def(T)


@extension
class FCmpOp(xdsl.FCmpOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        parsed = xdsl.FCmpOp.parse(parser)
        operands, parsed.operands = tuple(parsed.operands), ()
        entries = parsed.properties | parsed.attributes
        return create(cls, entries, operands=operands, result_types=parsed.result_types)

    def print(self, printer: Printer) -> None:
        printer.print_string(f' "{xdsl.FCmpPredicateFlag.from_int(self.predicate.value.data)}"')
        syntax.print_operands(printer, self.operands)
        printer.print_op_attributes(unshown(self, ("predicate",)))
        syntax.print_types(printer, self.lhs.type)


@extension
class SelectOp(xdsl.SelectOp):
    cond = operand_def(I1 | VectorType[I1])
    assembly_format = "$cond `,` $lhs `,` $rhs attr-dict `:` type($cond) `,` type($res)"


@irdl_op_definition
class ExtractElementOp(IRDLOperation):
    name = "llvm.extractelement"
    T: ClassVar = VarConstraint("T", AnyAttr())

    vector = operand_def(VectorType.constr(T))
    position = operand_def(SignlessIntegerConstraint)
    res = result_def(T)
    traits = traits_def(NoMemoryEffect())
    assembly_format = "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"


OPS = (
    *(ConstantOp, ZeroOp, PoisonOp, FreezeOp, SelectOp, ICmpOp, FCmpOp),
    *(FPToSIOp, FPToUIOp, UIToFPOp, AddrSpaceCastOp, _TruncSyntax, ExtractElementOp),
)
