"""Ops that address or access memory: plain, volatile and atomic."""

from typing import ClassVar, Self

from xdsl.dialects import llvm as xdsl
from xdsl.dialects.builtin import (
    I32,
    I64,
    ArrayAttr,
    DenseArrayBase,
    IntegerAttr,
    StringAttr,
    UnitAttr,
    i1,
    i32,
)
from xdsl.dialects.utils import parse_dynamic_index_list_without_types, print_dynamic_index_list
from xdsl.irdl import (
    AnyAttr,
    IRDLOperation,
    VarConstraint,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from xomp.dialects.extend import create, extension, unshown
from xomp.dialects.llvm import syntax
from xomp.dialects.llvm.attributes import (
    AccessGroupAttr,
    AliasScopeAttr,
    AtomicBinOp,
    AtomicOrdering,
    GEPNoWrapFlags,
)
from xomp.dialects.llvm.types import struct_type

_NOT_ATOMIC = IntegerAttr(0, 64)


class AliasInformation(IRDLOperation):
    """What an op that touches memory may promise about its accesses."""

    access_groups = opt_prop_def(ArrayAttr[AccessGroupAttr])
    alias_scopes = opt_prop_def(ArrayAttr[AliasScopeAttr])
    noalias_scopes = opt_prop_def(ArrayAttr[AliasScopeAttr])


class MemoryAccess(AliasInformation):
    alignment = opt_prop_def(IntegerAttr)
    syncscope = opt_prop_def(StringAttr)
    volatile_ = opt_prop_def(UnitAttr)


_SHOWN = ("volatile_", "syncscope", "ordering", "invariant", "invariantGroup")


def _parse_access_tail(parser: Parser) -> syntax.Properties:
    """Parse what follows the operands of a load or a store, up to its types."""
    entries: syntax.Properties = {"ordering": _NOT_ATOMIC}
    if parser.parse_optional_keyword("atomic"):
        entries |= syntax.parse_syncscope(parser)
        entries["ordering"] = syntax.parse_enum(parser, AtomicOrdering)
    entries |= syntax.parse_flags(parser, invariant="invariant", invariantGroup="invariant_group")
    return entries | parser.parse_optional_attr_dict()


def _print_access(printer: Printer, op: "LoadOp | StoreOp") -> None:
    syntax.print_flags(printer, op, volatile_="volatile")
    syntax.print_operands(printer, op.operands)
    if op.ordering is not None and op.ordering.value.data:
        printer.print_string(" atomic")
        syntax.print_syncscope(printer, op)
        syntax.print_enum(printer, AtomicOrdering, op.ordering)
    syntax.print_flags(printer, op, invariant="invariant", invariantGroup="invariant_group")
    printer.print_op_attributes(unshown(op, _SHOWN))


def _verify_access(op: "LoadOp | StoreOp") -> None:
    syntax.verify_enum(AtomicOrdering, op.ordering)
    if op.syncscope is not None and (op.ordering is None or not op.ordering.value.data):
        raise VerifyException("only an atomic access can have a syncscope")


@extension
class LoadOp(MemoryAccess, xdsl.LoadOp):
    nontemporal = opt_prop_def(UnitAttr)
    invariant = opt_prop_def(UnitAttr)
    invariantGroup = opt_prop_def(UnitAttr)

    def verify_(self) -> None:
        _verify_access(self)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        entries = syntax.parse_flags(parser, volatile_="volatile")
        address = parser.parse_unresolved_operand()
        entries |= _parse_access_tail(parser)
        pointer, result = syntax.parse_types(parser, "->")
        operands = [parser.resolve_operand(address, pointer)]
        return create(cls, entries, operands=operands, result_types=[result])

    def print(self, printer: Printer) -> None:
        _print_access(printer, self)
        syntax.print_types(printer, self.ptr.type, *self.result_types, separator=" -> ")


@extension
class StoreOp(MemoryAccess, xdsl.StoreOp):
    invariantGroup = opt_prop_def(UnitAttr)

    def verify_(self) -> None:
        _verify_access(self)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        entries = syntax.parse_flags(parser, volatile_="volatile")
        names = parser.parse_comma_separated_list(
            parser.Delimiter.NONE, parser.parse_unresolved_operand
        )
        entries |= _parse_access_tail(parser)
        operands = parser.resolve_operands(names, syntax.parse_types(parser), parser.pos)
        return create(cls, entries, operands=operands)

    def print(self, printer: Printer) -> None:
        _print_access(printer, self)
        syntax.print_types(printer, *self.operand_types)


def _verify_atomic(*orderings: IntegerAttr) -> None:
    syntax.verify_enum(AtomicOrdering, *orderings)
    if any(ordering.value.data < AtomicOrdering.monotonic for ordering in orderings):
        raise VerifyException("ordering must be at least 'monotonic'")


@irdl_op_definition
class AtomicRMWOp(MemoryAccess):
    """Atomically combines `val` into the memory at `ptr`, and gives the old value."""

    name = "llvm.atomicrmw"
    T: ClassVar = VarConstraint("T", AnyAttr())

    ptr = operand_def(xdsl.LLVMPointerType)
    val = operand_def(T)
    res = result_def(T)
    bin_op = prop_def(IntegerAttr[I64])
    ordering = prop_def(IntegerAttr[I64])

    def verify_(self) -> None:
        syntax.verify_enum(AtomicBinOp, self.bin_op)
        _verify_atomic(self.ordering)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        entries = syntax.parse_flags(parser, volatile_="volatile")
        entries["bin_op"] = syntax.parse_enum(parser, AtomicBinOp)
        names = parser.parse_comma_separated_list(
            parser.Delimiter.NONE, parser.parse_unresolved_operand
        )
        entries |= syntax.parse_syncscope(parser)
        entries["ordering"] = syntax.parse_enum(parser, AtomicOrdering)
        entries |= parser.parse_optional_attr_dict()
        types = syntax.parse_types(parser)
        operands = parser.resolve_operands(names, types, parser.pos)
        return create(cls, entries, operands=operands, result_types=types[1:])

    def print(self, printer: Printer) -> None:
        syntax.print_flags(printer, self, volatile_="volatile")
        syntax.print_enum(printer, AtomicBinOp, self.bin_op)
        syntax.print_operands(printer, self.operands)
        syntax.print_syncscope(printer, self)
        syntax.print_enum(printer, AtomicOrdering, self.ordering)
        printer.print_op_attributes(unshown(self, (*_SHOWN, "bin_op")))
        syntax.print_types(printer, *self.operand_types)


@irdl_op_definition
class AtomicCmpXchgOp(MemoryAccess):
    """Stores `val` if the memory at `ptr` holds `cmp`; gives `{old value, whether it did}`."""

    name = "llvm.cmpxchg"
    T: ClassVar = VarConstraint("T", AnyAttr())

    ptr = operand_def(xdsl.LLVMPointerType)
    cmp = operand_def(T)
    val = operand_def(T)
    res = result_def(xdsl.LLVMStructType)
    success_ordering = prop_def(IntegerAttr[I64])
    failure_ordering = prop_def(IntegerAttr[I64])
    weak = opt_prop_def(UnitAttr)

    def verify_(self) -> None:
        _verify_atomic(self.success_ordering, self.failure_ordering)
        if self.failure_ordering.value.data in (AtomicOrdering.release, AtomicOrdering.acq_rel):
            raise VerifyException("failure ordering cannot be 'release' or 'acq_rel'")
        if self.res.type != (expected := struct_type([self.val.type, i1])):
            raise VerifyException(f"expected the result type {expected}")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        entries = syntax.parse_flags(parser, weak="weak", volatile_="volatile")
        names = parser.parse_comma_separated_list(
            parser.Delimiter.NONE, parser.parse_unresolved_operand
        )
        entries |= syntax.parse_syncscope(parser)
        entries["success_ordering"] = syntax.parse_enum(parser, AtomicOrdering)
        entries["failure_ordering"] = syntax.parse_enum(parser, AtomicOrdering)
        entries |= parser.parse_optional_attr_dict()
        pointer, value = syntax.parse_types(parser)
        operands = parser.resolve_operands(names, (pointer, value, value), parser.pos)
        result = struct_type([value, i1])
        return create(cls, entries, operands=operands, result_types=[result])

    def print(self, printer: Printer) -> None:
        syntax.print_flags(printer, self, weak="weak", volatile_="volatile")
        syntax.print_operands(printer, self.operands)
        syntax.print_syncscope(printer, self)
        syntax.print_enum(printer, AtomicOrdering, self.success_ordering)
        syntax.print_enum(printer, AtomicOrdering, self.failure_ordering)
        shown = (*_SHOWN, "weak", "success_ordering", "failure_ordering")
        printer.print_op_attributes(unshown(self, shown))
        syntax.print_types(printer, self.ptr.type, self.val.type)


@irdl_op_definition
class FenceOp(IRDLOperation):
    name = "llvm.fence"

    ordering = prop_def(IntegerAttr[I64])
    syncscope = opt_prop_def(StringAttr)

    def verify_(self) -> None:
        syntax.verify_enum(AtomicOrdering, self.ordering)
        if self.ordering.value.data < AtomicOrdering.acquire:
            raise VerifyException("ordering must be at least 'acquire'")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        entries = syntax.parse_syncscope(parser)
        entries["ordering"] = syntax.parse_enum(parser, AtomicOrdering)
        return create(cls, entries | parser.parse_optional_attr_dict())

    def print(self, printer: Printer) -> None:
        syntax.print_syncscope(printer, self)
        syntax.print_enum(printer, AtomicOrdering, self.ordering)
        printer.print_op_attributes(self.attributes)


@extension
class GEPOp(xdsl.GEPOp):
    """The unit `inbounds` is for xDSL's own code; it is printed as part of `noWrapFlags`."""

    noWrapFlags = prop_def(IntegerAttr[I32], default_value=IntegerAttr(0, i32))

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        flags = 0
        while keyword := parser.parse_optional_keyword_in(GEPNoWrapFlags.__members__):
            flags |= GEPNoWrapFlags[keyword].value
            parser.parse_optional_punctuation("|")
        base = parser.parse_unresolved_operand()
        dynamic, constant = parse_dynamic_index_list_without_types(parser, xdsl.GEP_USE_SSA_VAL)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        signature = parser.parse_function_type()
        parser.parse_punctuation(",")
        entries: syntax.Properties = {
            "rawConstantIndices": DenseArrayBase.from_list(i32, constant),
            "elem_type": parser.parse_type(),
            "noWrapFlags": IntegerAttr(flags, i32),
        }
        if flags & GEPNoWrapFlags.inbounds == GEPNoWrapFlags.inbounds:
            entries["inbounds"] = UnitAttr()
        return create(
            cls,
            entries | attributes,
            operands=parser.resolve_operands([base, *dynamic], signature.inputs.data, parser.pos),
            result_types=signature.outputs.data,
        )

    def print(self, printer: Printer) -> None:
        flags = self.noWrapFlags.value.data | (GEPNoWrapFlags.inbounds if self.inbounds else 0)
        keywords: list[str] = []
        for keyword, flag in GEPNoWrapFlags.__members__.items():
            if flags & flag == flag:
                keywords.append(keyword)
                flags ^= flag
        if keywords:
            printer.print_string(f" {'|'.join(keywords)}")
        syntax.print_operands(printer, [self.ptr])
        indices = self.rawConstantIndices.iter_values()
        print_dynamic_index_list(printer, xdsl.GEP_USE_SSA_VAL, self.ssa_indices, indices)
        printer.print_op_attributes(self.attributes)
        printer.print_string(" : ")
        printer.print_function_type(self.operand_types, self.result_types)
        printer.print_string(", ")
        printer.print_attribute(self.elem_type)


OPS = (LoadOp, StoreOp, AtomicRMWOp, AtomicCmpXchgOp, FenceOp, GEPOp)
