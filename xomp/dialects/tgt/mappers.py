"""Mappers: code that the runtime calls in place of mapping an entry, to be given other entries."""

from xdsl.dialects.builtin import I64, IntegerAttr, StringAttr, SymbolNameConstraint, UnitAttr, i64
from xdsl.ir import Block, Region
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    traits_def,
)
from xdsl.traits import HasParent, IsolatedFromAbove, IsTerminator, SymbolOpInterface
from xdsl.utils.exceptions import VerifyException

from xomp.dialects.tgt.entries import ENTRY, PTR, EntryOp, TgtOp, flag


@irdl_op_definition
class MapperOp(TgtOp):
    """Its body runs for each element of an entry's range, given its address and the `part`."""

    name = "tgt.mapper"

    sym_name = prop_def(SymbolNameConstraint())
    stride = prop_def(IntegerAttr[I64])
    """The bytes of one element."""
    body = region_def()

    traits = traits_def(IsolatedFromAbove(), SymbolOpInterface())
    assembly_format = "$sym_name `stride` `(` $stride `)` attr-dict-with-keyword $body"

    def __init__(self, name: str, stride: int) -> None:
        super().__init__(
            properties={"sym_name": StringAttr(name), "stride": IntegerAttr(stride, i64)},
            regions=[Region(Block(arg_types=[PTR, i64]))],
        )

    @property
    def pushes(self) -> list["PushOp"]:
        return [op for op in self.body.walk() if isinstance(op, PushOp)]

    def verify_(self) -> None:
        if self.body.first_block is None or self.body.first_block.arg_types != (PTR, i64):
            raise VerifyException("its body must take an '!llvm.ptr' and an 'i64'")
        if self.stride.value.data < 1:
            raise VerifyException("its stride must be positive")
        if sum(push.whole is not None for push in self.pushes) > 1:
            raise VerifyException("only one of its pushes can be 'whole'")
        pushed = set[EntryOp | None]([None])
        for push in self.pushes:
            if push.pushed.storage not in pushed:
                raise VerifyException("it must push storage before the members of that")
            pushed.add(push.pushed)


@irdl_op_definition
class PushOp(TgtOp):
    """Gives the runtime an entry, or calls the entry's own mapper."""

    name = "tgt.push"

    entry = operand_def(ENTRY)
    decay = opt_prop_def(UnitAttr)
    """It moves only in the directions that the mapped entry does, and takes on its modifiers."""
    inside = opt_prop_def(UnitAttr)
    """It lies in the element, so it is a member of any storage that the element is part of."""
    whole = opt_prop_def(UnitAttr)
    """It is all of the element, so for an array one entry moves them all in its place."""

    traits = traits_def(HasParent(MapperOp))
    assembly_format = """
        $entry (`decay` $decay^)? (`inside` $inside^)? (`whole` $whole^)? attr-dict
    """

    def __init__(
        self, entry: EntryOp, *, decay: bool = True, inside: bool = False, whole: bool = False
    ) -> None:
        properties = {"decay": flag(decay), "inside": flag(inside), "whole": flag(whole)}
        super().__init__(operands=[entry], properties=properties)

    @property
    def pushed(self) -> EntryOp:
        """The op behind `entry`."""
        return self._definition(self.entry, EntryOp)

    def verify_(self) -> None:
        if self.pushed.storage and (self.inside or self.whole):
            raise VerifyException("a member cannot be 'inside' or 'whole': its storage is")


@irdl_op_definition
class ReturnOp(TgtOp):
    """Goes on to the next element."""

    name = "tgt.return"

    traits = traits_def(IsTerminator(), HasParent(MapperOp))
    assembly_format = "attr-dict"
