"""Entries: the ranges of bytes that a call or a mapper lists."""

from __future__ import annotations

from abc import ABC
from collections.abc import Sequence
from typing import TypeVar

from xdsl.dialects.builtin import (
    I64,
    DenseArrayBase,
    FlatSymbolRefAttrConstr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
    i1,
    i64,
)
from xdsl.dialects.llvm import LLVMPointerType
from xdsl.ir import Operation, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.traits import NoMemoryEffect
from xdsl.utils.exceptions import VerifyException

from xomp.dialects.lookup import lookup_symbol
from xomp.dialects.tgt.attributes import EntryType, MapType, MapTypeAttr

PTR, ENTRY = LLVMPointerType(), EntryType()
WORD = 8
_Entry = TypeVar("_Entry", bound=Operation)


def flag(is_set: bool) -> UnitAttr | None:
    return UnitAttr() if is_set else None


class TgtOp(IRDLOperation, ABC):
    def _definition(self, value: SSAValue, *kinds: type[_Entry]) -> _Entry:
        if not isinstance(op := value.owner, kinds):
            raise VerifyException(f"an entry must come from {' or '.join(k.name for k in kinds)}")
        if op.parent_region() is not self.parent_region():
            raise VerifyException("an entry must be defined in the region that uses it")
        return op


@irdl_op_definition
class EntryOp(TgtOp):
    """A range of the host's bytes, and what to do with it."""

    name = "tgt.entry"

    map_type = prop_def(MapTypeAttr)
    member_of = opt_operand_def(ENTRY)
    """The entry whose storage this lies in, and whose reference count it shares."""
    base = operand_def(PTR)
    """Where the variable starts. A section may begin later."""
    begin = operand_def(PTR)
    size = opt_operand_def(i64)
    static_size = opt_prop_def(IntegerAttr[I64])
    active = opt_operand_def(i1)
    """Where this is false, the entry maps nothing."""
    has_gaps = opt_operand_def(i1)
    """Where this is true, the range also holds bytes that are not the section's."""
    by_runs = opt_prop_def(UnitAttr)
    """Other code then does what `always` asks, run by run."""
    mapper = opt_prop_def(FlatSymbolRefAttrConstr)
    mapper_address = opt_operand_def(PTR)
    part = opt_operand_def(i64)
    """What the mapper is told, if its record may be present in part."""
    var_name = opt_prop_def(StringAttr)
    result = result_def(ENTRY)

    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    traits = traits_def(NoMemoryEffect())
    assembly_format = """
        $map_type (`member_of` `(` $member_of^ `)`)? `base` `(` $base `)`
        `range` `(` $begin `,` ($size^):($static_size)? `)`
        (`if` `(` $active^ `)`)? (`gaps` `(` $has_gaps^ `)`)? (`by_runs` $by_runs^)?
        (`mapper` `(` $mapper^ `)`)? (`mapper_at` `(` $mapper_address^ `)`)?
        (`part` `(` $part^ `)`)? (`name` `(` $var_name^ `)`)? attr-dict
    """

    def __init__(
        self,
        type: MapType,
        base: SSAValue,
        begin: SSAValue,
        size: SSAValue | int,
        *,
        member_of: EntryOp | None = None,
        active: SSAValue | None = None,
        has_gaps: SSAValue | None = None,
        by_runs: bool = False,
        mapper: str | SSAValue | None = None,
        part: SSAValue | None = None,
        name: str = "",
    ) -> None:
        dynamic_size = None if isinstance(size, int) else size
        address = None if isinstance(mapper, str) else mapper
        super().__init__(
            operands=[member_of, base, begin, dynamic_size, active, has_gaps, address, part],
            result_types=[ENTRY],
            properties={
                "map_type": MapTypeAttr(type),
                "static_size": IntegerAttr(size, i64) if isinstance(size, int) else None,
                "by_runs": flag(by_runs),
                "mapper": SymbolRefAttr(mapper) if isinstance(mapper, str) else None,
                "var_name": StringAttr(name) if name else None,
            },
        )

    @property
    def type(self) -> MapType:
        return self.map_type.data

    @type.setter
    def type(self, type: MapType) -> None:
        self.map_type = MapTypeAttr(type)

    @property
    def bytes(self) -> SSAValue | int:
        return self.size or (self.static_size.value.data if self.static_size else 0)

    @property
    def storage(self) -> EntryOp | None:
        """The op behind `member_of`."""
        return self.member_of and self._definition(self.member_of, EntryOp)

    @property
    def mapper_function(self) -> str | SSAValue | None:
        """By name or by address."""
        return self.mapper.string_value() if self.mapper else self.mapper_address

    def verify_(self) -> None:
        if (self.size is None) == (self.static_size is None):
            raise VerifyException("it needs one size")
        if self.storage and self.storage.member_of:
            raise VerifyException("'member_of' must name storage, and not another member")
        if self.mapper and self.mapper_address:
            raise VerifyException("it has both 'mapper' and 'mapper_at'")
        mapper = self.mapper and lookup_symbol(self, self.mapper)
        if self.mapper and not (mapper and mapper.name in ("tgt.mapper", "llvm.func")):
            raise VerifyException(f"there is no mapper {self.mapper}")
        if self.part and not self.mapper_function:
            raise VerifyException("only a mapper takes a 'part'")


@irdl_op_definition
class LiteralOp(TgtOp):
    """Bytes that reach a kernel by value, in 64-bit parameters. The launch reads them."""

    name = "tgt.literal"

    address = operand_def(PTR)
    size = prop_def(IntegerAttr[I64])
    words = prop_def(DenseArrayBase[I64])
    """The positions of the words that are sent, in order."""
    var_name = opt_prop_def(StringAttr)
    result = result_def(ENTRY)

    traits = traits_def(NoMemoryEffect())
    assembly_format = """
        `range` `(` $address `,` $size `)` `words` `(` $words `)`
        (`name` `(` $var_name^ `)`)? attr-dict
    """

    def __init__(self, address: SSAValue, size: int, words: Sequence[int], name: str = "") -> None:
        super().__init__(
            operands=[address],
            result_types=[ENTRY],
            properties={
                "size": IntegerAttr(size, i64),
                "words": DenseArrayBase.from_list(i64, words),
                "var_name": StringAttr(name) if name else None,
            },
        )

    def verify_(self) -> None:
        for word in self.words.get_values():
            if not 0 <= word * WORD < self.size.value.data:
                raise VerifyException(f"word {word} is outside its range")
