"""A builder for code that is written once, from start to end.

It adds two things to `Builder`. Constants and fixed-size allocas collect at the start of their
frame, each constant once. And a place can be marked, so that code which turns out to be needed is
put there later.
"""

from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from xdsl.dialects.builtin import LocationAttr, i1, i8, i64
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.irdl import IRDLOperation, irdl_op_definition, traits_def
from xdsl.traits import NoMemoryEffect

from xomp.abi.layout import is_integer
from xomp.dialects import llvm
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, Operand, ptr


@irdl_op_definition
class _AnchorOp(IRDLOperation):
    """Holds a marked place until its frame is complete."""

    name = "codegen.anchor"
    traits = traits_def(NoMemoryEffect())


@dataclass
class Frame:
    """A function, or an `omp` region that may become one."""

    prologue: Block = field(default_factory=Block)
    shared: dict[Hashable, SSAValue] = field(default_factory=dict[Hashable, SSAValue])
    anchors: list[Operation] = field(default_factory=list[Operation])
    dynamic_allocas: int = 0


class Mark(NamedTuple):
    anchor: Operation
    frame: Frame


class Emitter(Builder):
    def __init__(self, symbols: Symbols, location: LocationAttr) -> None:
        super().__init__(symbols, Block(), location)
        self.frame: Frame = Frame()

    # Places

    @contextmanager
    def inside(self, block: Block, next_op: Operation | None = None) -> Generator[None]:
        frame = self.frame
        with super().inside(block, next_op):
            yield
        self.frame = frame

    @contextmanager
    def new_frame(self, entry: Block) -> Generator[None]:
        with self.inside(entry):
            frame = self.frame = Frame()
            yield
            self.move_to(entry, entry.first_op)
            self.take(frame.prologue.ops)
            for anchor in frame.anchors:
                anchor.detach()

    def mark(self) -> Mark:
        anchor = _AnchorOp.create(location=self.location)
        self.insert(anchor)
        self.frame.anchors.append(anchor)
        return Mark(anchor, self.frame)

    @contextmanager
    def back_at(self, mark: Mark) -> Generator[None]:
        assert mark.anchor.parent is not None
        with self.inside(mark.anchor.parent, mark.anchor):
            self.location, self.frame = mark.anchor.location, mark.frame
            yield

    def is_unwritten_since(self, mark: Mark) -> bool:
        """Whether memory is surely as it was at the mark."""
        if mark.anchor.parent is not self.block:
            return False
        op: Operation | None = mark.anchor
        while op is not None and op is not self.next_op:
            if not (isinstance(op, llvm.LoadOp) or op.has_trait(NoMemoryEffect)):
                return False
            op = op.next_op
        return True

    # The frame's prologue

    def shared(self, key: Hashable, build: Callable[[Builder], SSAValue]) -> SSAValue:
        if (value := self.frame.shared.get(key)) is None:
            value = self.frame.shared[key] = build(self._prologue())
        return value

    def _prologue(self) -> Builder:
        return Builder(self.symbols, self.frame.prologue, self.location)

    def const(self, value: Operand, type: Attribute = i64) -> SSAValue:
        if not isinstance(value, int):
            return value
        if not is_integer(type):
            return self.zero(type)
        return self.shared((value, type.bitwidth), lambda b: b.const(value, type))

    def zero(self, type: Attribute = ptr) -> SSAValue:
        # The zero keeps its type alive, so the id is not reused.
        return self.shared(id(type), lambda b: b.zero(type))

    def alloca(self, type: Attribute, count: Operand = 1, **properties: Attribute) -> SSAValue:
        where = self._prologue() if isinstance(count, int) else self
        self.frame.dynamic_allocas += where is self
        return where.value("llvm.alloca", (self.const(count),), ptr, elem_type=type, **properties)

    @contextmanager
    def reclaiming_stack(self, exits: Sequence[Operation] | None = None) -> Generator[None]:
        """Frees the dynamic allocas of the code built within: after it, or before its `exits`."""
        start, before = self.mark(), self.frame.dynamic_allocas
        yield
        if self.frame.dynamic_allocas == before:
            return
        self.frame.dynamic_allocas = before
        with self.back_at(start):
            top = self.intrinsic("llvm.stacksave", (), ptr).results
        for end in [self] if exits is None else [Builder.before(op, self.symbols) for op in exits]:
            end.intrinsic("llvm.stackrestore", top)

    # Memory and calls

    def clear(self, address: SSAValue, size: Operand) -> None:
        arguments = (address, self.const(0, i8), self.const(size), self.const(0, i1))
        self.intrinsic("llvm.memset", arguments)

    def allocate(self, size: Operand) -> SSAValue:
        """Heap memory. Even an empty array gets an address, as null means "not allocated"."""
        return self.call_library("malloc", ptr, self.const(self.at_least(size, 1))).results[0]

    def helper(
        self,
        name: str,
        inputs: Sequence[Attribute],
        output: Attribute | None,
        build: Callable[[Sequence[SSAValue]], None],
    ) -> llvm.FuncOp:
        """An internal function, whose body is built from its parameters on first use."""
        if name not in self.symbols:
            function = self.symbols.function(name, inputs, output, self.location)
            with self.new_frame(entry := function.body.block):
                build(entry.args)
        function = self.symbols[name]
        assert isinstance(function, llvm.FuncOp)
        return function


def llvm_facts(op: Operation) -> dict[str, Attribute]:
    """What an op says of its memory access, as properties of an `llvm` load, store or call.

    An earlier pass states one by giving the op an attribute `llvm.PROPERTY`.
    """
    facts = {name[5:]: value for name, value in op.attributes.items() if name.startswith("llvm.")}
    for name in op.properties.keys() & _ACCESS_PROPERTIES:
        facts[_ACCESS_PROPERTIES[name]] = op.properties[name]
    return facts


_ACCESS_PROPERTIES: Mapping[str, str] = {
    "accessGroups": "access_groups",
    "nontemporal": "nontemporal",
}
