"""Lays entries out as the six parallel arrays that libomptarget's calls take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, TensorType, i1, i8, i64
from xdsl.ir import Operation, SSAValue

from xomp.abi.map_types import MAX_MEMBER_OF, MapType, member_of
from xomp.dialects import llvm
from xomp.rewrite import Builder, Operand, ptr
from xomp.transforms.offload.entries import Entry
from xomp.transforms.offload.placement import POINTER_SIZE


@dataclass(frozen=True, eq=False)
class Literal:
    """Bytes that reach a kernel by value, in 64-bit parameters."""

    address: SSAValue
    size: int
    name: str
    words: tuple[int, ...]
    """The positions of the words that are sent, in order."""

    def runs(self) -> Iterator[tuple[int, int]]:
        """The offset and size, in bytes, of each run of adjacent words."""
        for _, pairs in groupby(enumerate(self.words), lambda pair: pair[1] - pair[0]):
            offsets = [word * POINTER_SIZE for _, word in pairs]
            yield offsets[0], min(offsets[-1] + POINTER_SIZE, self.size) - offsets[0]


@dataclass(frozen=True)
class MapArrays:
    count: int
    bases: SSAValue
    begins: SSAValue
    sizes: SSAValue
    types: SSAValue
    names: SSAValue
    mappers: SSAValue

    @property
    def arguments(self) -> tuple[Operand, ...]:
        return self.count, self.bases, self.begins, self.sizes, self.types, self.names, self.mappers


def build_arrays(
    b: Builder, entries: Sequence[Entry], literals: Sequence[Literal] = ()
) -> MapArrays:
    """The entries, and then the words of the literals."""
    words = [literal.name for literal in literals for _ in literal.words]
    count = len(entries) + len(words)
    if not count:
        return MapArrays(0, *[b.zero()] * 6)
    bases, begins = b.alloca(ptr, count), b.alloca(ptr, count)
    for array in (bases, begins) if words else ():
        size = b.const(count * POINTER_SIZE)
        b.intrinsic("llvm.memset", (array, b.const(0, i8), size, b.const(0, i1)))
    positions = {entry: position for position, entry in enumerate(entries)}
    types: list[Operand] = []
    for entry, position in positions.items():
        b.store(entry.base, b.gep(ptr, bases, position))
        b.store(entry.begin, b.gep(ptr, begins, position))
        # The runtime asks only whether there is a parent, and whether it is the previous entry.
        parent = member_of(min(positions[entry.parent], MAX_MEMBER_OF - 1)) if entry.parent else 0
        types.append(entry.type_word(b, int(entry.type) | parent))
    position = len(entries)
    for literal in literals:
        for offset, size in literal.runs():
            b.copy(b.gep(ptr, bases, position), b.offset(literal.address, offset), size)
            position += -(-size // POINTER_SIZE)
    by_value = int(MapType.LITERAL | MapType.TARGET_PARAM)
    names = [*(entry.name for entry in entries), *words]
    mappers = [entry.mapper for entry in entries]
    return MapArrays(
        count,
        bases,
        begins,
        _integers(b, ".offload_sizes", [e.size for e in entries] + [POINTER_SIZE] * len(words)),
        _integers(b, ".offload_maptypes", types + [by_value] * len(words)),
        _addresses(b, ".offload_names", [n and b.symbols.string(n, b.location) for n in names]),
        _addresses(b, ".offload_mappers", [*mappers, *[None] * len(words)]),
    )


def _integers(b: Builder, stem: str, values: Sequence[Operand]) -> SSAValue:
    known = [_signed(value) if isinstance(value, int) else 0 for value in values]
    table = b.symbols.variable(
        stem,
        llvm.LLVMArrayType(len(known), i64),
        b.location,
        value=DenseIntOrFPElementsAttr.from_list(TensorType(i64, [len(known)]), known),
        constant=True,
        linkage="private",
    )
    return _completed(b, table, values)


def _completed(b: Builder, table: Operation, values: Sequence[Operand | str | None]) -> SSAValue:
    """A constant array of words, or a copy of it with the run-time values filled in."""
    if not any(isinstance(value, SSAValue) for value in values):
        return b.address_of(table)
    array = b.alloca(i64, len(values))
    b.copy(array, b.address_of(table), 8 * len(values))
    for position, value in enumerate(values):
        if isinstance(value, SSAValue):
            b.store(value, b.gep(i64, array, position))
    return array


def _signed(word: int) -> int:
    return word - (1 << 64) if word >> 63 == 1 else word


def _addresses(b: Builder, stem: str, values: Sequence[str | SSAValue | None]) -> SSAValue:
    if not any(values):
        return b.zero()
    symbols = [value if isinstance(value, str) else None for value in values]
    type = llvm.LLVMArrayType(len(symbols), ptr)

    def fill(b: Builder) -> SSAValue:
        addresses = {name: b.address_of(name) for name in dict.fromkeys(symbols) if name}
        return b.aggregate(type, [addresses[name] if name else 0 for name in symbols])

    return _completed(b, b.define(stem, type, fill, constant=True, linkage="private"), values)
