"""The base of `Builder`: where ops go, with which source location, and who is told of them."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Self

from xdsl.dialects import func
from xdsl.dialects.builtin import LocationAttr, ModuleOp, UnknownLoc
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.pattern_rewriter import PatternRewriter

from xomp.dialects import fir, llvm
from xomp.dialects.symbols import Symbols, module_of


@cache
def _defaults(kind: type[Operation]) -> dict[str, Attribute]:
    """The properties that an op requires but has a default for."""
    assert issubclass(kind, IRDLOperation)
    definitions = kind.get_irdl_definition().properties.items()
    return {k: d.default_value for k, d in definitions if d.default_value is not None}


def _is_fir(block: Block) -> bool:
    """Whether `fir-to-llvm` has yet to convert this code."""
    owner = block.parent_op()
    while owner is not None:
        if type(owner) in (func.FuncOp, fir.GlobalOp, llvm.FuncOp, llvm.GlobalOp):
            return not owner.name.startswith("llvm.")
        if type(owner) is ModuleOp:
            return any(type(op) is func.FuncOp for op in owner.body.ops)
        owner = owner.parent_op()
    return False


class Cursor:
    def __init__(
        self,
        symbols: Symbols | None,
        block: Block,
        location: LocationAttr,
        next_op: Operation | None = None,
        *,
        rewriter: PatternRewriter | None = None,
        on_fir: bool | None = None,
    ) -> None:
        self._symbols = symbols
        self.block = block
        self.next_op: Operation | None = next_op
        """Ops go before this one, or at the end of the block."""
        self.location = location
        self.rewriter = rewriter
        """Hears of each op that is inserted or erased."""
        self.on_fir = _is_fir(block) if on_fir is None else on_fir
        """Whether to write `fir` and `arith`, or else `llvm`. By default, what is there already."""

    @property
    def symbols(self) -> Symbols:
        if self._symbols is None:
            owner = self.block.parent_op()
            assert owner is not None
            self._symbols = Symbols(module_of(owner))
        return self._symbols

    # Places

    @classmethod
    def before(
        cls, op: Operation, symbols: Symbols | None = None, rewriter: PatternRewriter | None = None
    ) -> Self:
        assert op.parent is not None
        return cls(symbols, op.parent, op.location, op, rewriter=rewriter)

    @classmethod
    def after(
        cls, op: Operation, symbols: Symbols | None = None, rewriter: PatternRewriter | None = None
    ) -> Self:
        assert op.parent is not None
        return cls(symbols, op.parent, op.location, op.next_op, rewriter=rewriter)

    def move_to(self, block: Block, next_op: Operation | None = None) -> None:
        self.block, self.next_op = block, next_op

    @contextmanager
    def inside(self, block: Block, next_op: Operation | None = None) -> Generator[None]:
        """Builds elsewhere for a while."""
        place, location = (self.block, self.next_op), self.location
        self.move_to(block, next_op)
        yield
        self.move_to(*place)
        self.location = location

    # Changes

    def insert(self, op: Operation) -> Sequence[SSAValue]:
        """Gives the op's results. It takes the builder's location, unless it has one."""
        if type(op.location) is UnknownLoc:
            op.location = self.location
        if self.next_op is None:
            self.block.add_op(op)
        else:
            self.block.insert_op_before(op, self.next_op)
        if self.rewriter is not None:
            self.rewriter.has_done_action = True
            self.rewriter.handle_operation_insertion(op)
        return op.results

    def take(self, ops: Iterable[Operation]) -> None:
        """Moves ops here."""
        for op in list(ops):
            op.detach()
            self.insert(op)

    def clone(self, ops: Iterable[Operation], copies: dict[SSAValue, SSAValue]) -> None:
        """Copies ops here. `copies` maps old values to new, and grows."""
        for op in ops:
            self.insert(op.clone(copies))

    def erase(self, op: Operation) -> None:
        if op is self.next_op:
            self.next_op = op.next_op
        if self.rewriter is not None:
            self.rewriter.erase(op)
        else:
            op.detach()
            op.erase()

    def changed(self, op: Operation) -> None:
        """Tells the driver of an op that was changed in place."""
        if self.rewriter is not None:
            self.rewriter.notify_op_modified(op)

    def replace(self, op: Operation, *values: SSAValue) -> None:
        """Erases an op, once these values stand for its results."""
        for result, value in zip(op.results, values, strict=True):
            if self.rewriter is not None:
                self.rewriter.replace_all_uses_with(result, value)
            else:
                result.replace_all_uses_with(value)
        self.erase(op)

    def op(
        self,
        kind: str | type[Operation],
        operands: Sequence[SSAValue] = (),
        results: Sequence[Attribute] = (),
        successors: Sequence[Block] = (),
        /,
        **properties: Attribute,
    ) -> Operation:
        """Any op without regions, by its class. One of `llvm` may go by its name."""
        op_class = llvm.OPS[kind] if isinstance(kind, str) else kind
        op = op_class.create(
            operands=operands,
            result_types=results,
            properties=_defaults(op_class) | properties,
            successors=successors,
            location=self.location,
        )
        self.insert(op)
        return op

    def value(
        self,
        kind: str | type[Operation],
        operands: Sequence[SSAValue],
        type: Attribute,
        /,
        **properties: Attribute,
    ) -> SSAValue:
        """The one result of such an op."""
        return self.op(kind, operands, (type,), **properties).results[0]
