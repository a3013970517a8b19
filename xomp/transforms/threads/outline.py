"""Outlining: moving a region into a function, which another thread can then call.

The values that the region uses from outside are its *captures*. They travel by value in one
struct, and are loaded once on entry. Constants are not captured but made again.
"""

from collections.abc import Sequence

from xdsl.dialects.llvm import LLVMStructType
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from xomp.dialects import llvm
from xomp.dialects.symbols import symbol_name
from xomp.rewrite import Builder, struct

_CONSTANTS = frozenset(
    f"llvm.mlir.{name}" for name in ("addressof", "constant", "poison", "undef", "zero")
)


class Captures:
    """The values that a region uses but does not define. Constants are first copied into it."""

    def __init__(self, region: Region) -> None:
        self.region = region
        self._uses: dict[SSAValue, list[tuple[Operation, int]]] = {}
        ops = list(region.walk())
        inside = {op.parent for op in ops}
        for op in ops:
            for position, value in enumerate(op.operands):
                if defining_block(value) not in inside:
                    self._uses.setdefault(value, []).append((op, position))
        entry = region.blocks[0]
        for value in list(self._uses):
            if isinstance(value.owner, Operation) and value.owner.name in _CONSTANTS:
                assert entry.first_op is not None
                entry.insert_op_before(copy := value.owner.clone(), entry.first_op)
                self._replace(value, copy.results[0])
                del self._uses[value]
        self.values = list(self._uses)

    @property
    def type(self) -> LLVMStructType:
        return struct(*(value.type for value in self.values))

    def store(self, b: Builder, address: SSAValue) -> None:
        type = self.type
        for field, value in enumerate(self.values):
            b.store(value, b.gep(type, address, 0, field))

    def unpack_and_inline(self, b: Builder, address: SSAValue) -> None:
        """Moves the region to the builder, where it reads its captures from `address`."""
        type = self.type
        for field, value in enumerate(self.values):
            self._replace(value, b.load(value.type, b.gep(type, address, 0, field)))
        b.inline(self.region)

    def _replace(self, old: SSAValue, new: SSAValue) -> None:
        for op, position in self._uses[old]:
            op.operands[position] = new


def defining_block(value: SSAValue) -> Block | None:
    return value.owner if isinstance(value.owner, Block) else value.owner.parent


def helper_function(
    b: Builder, role: str, inputs: Sequence[Attribute], output: Attribute | None = None
) -> tuple[llvm.FuncOp, Builder]:
    """A new function, named after the builder's own and its `role`, and a builder inside it."""
    parent = b.block.parent_op()
    while parent is not None and not isinstance(parent, llvm.FuncOp):
        parent = parent.parent_op()
    stem = f"{symbol_name(parent) if parent else 'omp'}.{role}"
    function = b.symbols.function(stem, inputs, output, b.location)
    return function, b.at_end(function.body.block)
