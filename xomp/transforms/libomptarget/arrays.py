"""Lays entries out as the six parallel arrays that libomptarget's calls take."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, TensorType, i1, i8, i64
from xdsl.ir import Operation, SSAValue

from xomp.abi.map_types import MAX_MEMBER_OF, member_of
from xomp.dialects import llvm, tgt
from xomp.dialects.tgt import MapType
from xomp.dialects.tgt.entries import WORD
from xomp.rewrite import Builder, Operand, ptr
from xomp.transforms.libomptarget.words import name_word, type_word

_BY_VALUE = int(MapType.LITERAL | MapType.TARGET_PARAM)


class MapArrays(NamedTuple):
    length: int
    bases: SSAValue
    begins: SSAValue
    sizes: SSAValue
    types: SSAValue
    names: SSAValue
    mappers: SSAValue


def rows_of(call: tgt.DeviceOp) -> list[tgt.EntryOp | tgt.LiteralOp]:
    """What stands at each position of the arrays. A literal takes one for each word."""
    return [
        entry
        for entry in call.listed
        for _ in range(len(entry.words) if isinstance(entry, tgt.LiteralOp) else 1)
    ]


def _runs(literal: tgt.LiteralOp) -> Iterator[tuple[int, int, int]]:
    """For each run of adjacent words: the words before it, and its offset and size in bytes."""
    for _, run in groupby(enumerate(literal.words.get_values()), lambda pair: pair[1] - pair[0]):
        (position, first), *_ = pairs = list(run)
        yield position, first * WORD, min(len(pairs) * WORD, literal.size.value.data - first * WORD)


def build_arrays(b: Builder, call: tgt.DeviceOp) -> MapArrays:
    if not (rows := rows_of(call)):
        return MapArrays(0, *[b.zero()] * 6)
    bases, begins = b.alloca(ptr, len(rows)), b.alloca(ptr, len(rows))
    for array in (bases, begins) if any(isinstance(row, tgt.LiteralOp) for row in rows) else ():
        size = b.const(len(rows) * WORD)
        b.intrinsic("llvm.memset", (array, b.const(0, i8), size, b.const(0, i1)))
    sizes: list[Operand] = [WORD] * len(rows)
    types: list[Operand] = [_BY_VALUE] * len(rows)
    mappers: list[str | SSAValue | None] = [None] * len(rows)
    positions: dict[Operation, int] = {}
    for position, row in enumerate(rows):
        if positions.setdefault(row, position) != position:
            continue
        if isinstance(row, tgt.LiteralOp):
            for before, offset, size in _runs(row):
                b.copy(b.gep(ptr, bases, position + before), b.offset(row.address, offset), size)
            continue
        b.store(row.base, b.gep(ptr, bases, position))
        b.store(row.begin, b.gep(ptr, begins, position))
        # The runtime asks only whether there is a parent, and whether it is the previous entry.
        parent = member_of(min(positions[row.storage], MAX_MEMBER_OF - 1)) if row.storage else 0
        types[position] = type_word(b, row, int(row.type) | parent, row.active)
        sizes[position], mappers[position] = row.bytes, row.mapper_function
    return MapArrays(
        len(rows),
        bases,
        begins,
        _integers(b, ".offload_sizes", sizes),
        _integers(b, ".offload_maptypes", types),
        _addresses(b, ".offload_names", [name_word(b, row) for row in rows]),
        _addresses(b, ".offload_mappers", mappers),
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
