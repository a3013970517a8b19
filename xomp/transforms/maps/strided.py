"""Arrays with gaps between their elements, such as the rows of a matrix.

libomptarget maps only whole ranges, which must not overlap in part, and would copy the gaps back
too. So where a directive meets gaps, it lists its ranges in a table and calls two functions:

- before its own call, *open* maps each such array that is absent, in one range with those that
  it interleaves with, and takes a reference. The directive then finds it present and moves nothing;
- afterwards, *close* copies the elements back run by run, and gives the reference up.

Arrays that share a range share its count. So each also maps a *token*, one byte at an address that
no program has, whose count is the array's own.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce

from xdsl.dialects.builtin import i1, i32, i64
from xdsl.ir import Attribute, SSAValue

from xomp.abi.map_types import TOKEN_BIT, MapType
from xomp.abi.offload import map_name
from xomp.analysis.modules import shares_memory
from xomp.dialects import llvm
from xomp.rewrite import Builder, Operand, ptr
from xomp.transforms.maps.entries import Entry
from xomp.transforms.maps.presence import is_present

_CONTEXT = (ptr, i64, ptr, i64, i64)
"""Ident, device, table, and the numbers of words in the table and in one row."""


class _Word(IntEnum):
    """A row of the table. One whose `RANK` is zero has no gaps, and ends after that word."""

    BEGIN, SIZE, IS_HELD, RANK, TYPE, NAME, FIRST, ELEMENT, DIMENSIONS = range(9)


@dataclass
class _Row:
    b: Builder
    address: SSAValue

    def at(self, word: int) -> SSAValue:
        return self.b.gep(i64, self.address, int(word))

    def __getitem__(self, word: _Word) -> SSAValue:
        return self.b.load(i64, self.at(word))

    def __setitem__(self, word: _Word, value: Operand) -> None:
        self.b.store(self.b.resize(value, i64), self.at(word))

    def pointer(self, word: _Word) -> SSAValue:
        return self.b.load(ptr, self.at(word))

    def is_set(self, word: _Word) -> SSAValue:
        return self.b.icmp("ne", self[word], 0)

    def asks(self, bits: MapType) -> SSAValue:
        return self.b.icmp("eq", self.b.binary("and", self[_Word.TYPE], int(bits)), int(bits))

    def end(self) -> SSAValue:
        return self.b.add(self[_Word.BEGIN], self[_Word.SIZE])

    def token(self) -> SSAValue:
        return self.b.binary("or", self[_Word.FIRST], TOKEN_BIT)

    def overlaps(self, begin: SSAValue, end: SSAValue) -> SSAValue:
        b = self.b
        is_between = (b.icmp("slt", self[_Word.BEGIN], end), b.icmp("slt", begin, self.end()))
        return b.all(self.is_set(_Word.SIZE), *is_between)


class _Function:
    """Builds one of the functions. Addresses are integers here."""

    def __init__(self, b: Builder) -> None:
        self.b = b
        self.context = b.block.args[: len(_CONTEXT)]
        self.more = b.block.args[len(_CONTEXT) :]
        self.ident, self.device, self.table, self.length, self.width = self.context

    @contextmanager
    def rows(self, having: _Word = _Word.RANK) -> Generator[_Row]:
        with self.b.loop(0, self.length, self.width) as start:
            row = _Row(self.b, self.b.gep(i64, self.table, start))
            with self.b.if_(row.is_set(having)):
                yield row

    def has(self, address: SSAValue) -> SSAValue:
        return is_present(self.b, self.b.convert("inttoptr", address, ptr), self.device)

    def call(
        self, step: str, begin: SSAValue, size: Operand, type: Operand, row: _Row | None = None
    ) -> None:
        b = self.b
        address = b.convert("inttoptr", begin, ptr)
        name = row.pointer(_Word.NAME) if row else b.zero()
        values = (address, b.const(size), b.const(type), name)
        arrays = [b.alloca(value.type) for value in values]
        for value, array in zip(values, arrays, strict=True):
            b.store(value, array)
        routine = f"__tgt_target_data_{step}_mapper"
        b.call_runtime(routine, self.ident, self.device, 1, arrays[0], *arrays, 0)

    def copy(self, row: _Row, way: MapType) -> None:
        shape = (row[_Word.FIRST], row[_Word.ELEMENT], 0)
        self.b.call_function(_runs(self.b), *self.context, row.address, int(way), *shape)

    def emit_runs(self) -> None:
        """Copies a run of bytes, repeated along a row's dimensions from the given one on."""
        b, (address, way, start, run, number) = self.b, self.more
        row = _Row(b, address)
        with b.if_(b.icmp("eq", number, row[_Word.RANK])):
            self.call("update", start, run, way, row)
            b.ret()
        dimension = b.gep(i64, row.at(_Word.DIMENSIONS), b.mul(number, 2))
        count, stride = b.load(i64, dimension), b.load(i64, b.gep(i64, dimension, 1))
        adjoins = b.icmp("eq", stride, run)
        longer = b.select(adjoins, b.mul(run, count), run)
        with b.loop(0, b.select(adjoins, 1, count)) as index:
            rest = (b.add(start, b.mul(index, stride)), longer, b.add(number, 1))
            b.call_function(_runs(b), *self.context, address, way, *rest)

    def _is_left_to_runtime(self, row: _Row, is_kernel: SSAValue) -> SSAValue:
        """Whether one range is right: it is part of something dense, or no one can use its gaps."""
        b = self.b
        in_dense, overlaps = b.alloca(i1), b.alloca(i32)
        b.store(b.const(0, i1), in_dense)
        b.store(b.const(0, i32), overlaps)
        with self.rows(_Word.SIZE) as other, b.if_(other.overlaps(row[_Word.BEGIN], row.end())):
            b.store(b.add(b.load(i32, overlaps), 1), overlaps)
            with b.if_(b.negated(other.is_set(_Word.RANK))):
                b.store(b.const(1, i1), in_dense)
        is_serial = b.icmp("eq", b.ask_runtime("omp_get_level"), 0)
        is_alone = b.all(is_kernel, is_serial, b.icmp("eq", b.load(i32, overlaps), 1))
        return b.binary("or", b.load(i1, in_dense), is_alone)

    def _map_hull(self, row: _Row) -> None:
        """Maps the least range that holds a row, and all that interleave with it in turn."""
        b = self.b
        begin, end, sent = b.alloca(i64), b.alloca(i64), b.alloca(i64)
        b.store(b.const(0), sent)
        b.store(row[_Word.BEGIN], begin)
        b.store(row.end(), end)
        with self.rows(_Word.IS_HELD), self.rows(_Word.IS_HELD) as other:
            low, high = b.load(i64, begin), b.load(i64, end)
            with b.if_(other.overlaps(low, high)):
                b.store(b.min(low, other[_Word.BEGIN]), begin)
                b.store(b.max(high, other.end()), end)
                b.store(b.select(other.asks(MapType.TO), int(MapType.TO), b.load(i64, sent)), sent)
        low = b.load(i64, begin)
        self.call("begin", low, b.sub(b.load(i64, end), low), b.load(i64, sent), row)

    def emit_open(self) -> None:
        b, (is_kernel,) = self.b, self.more
        with self.rows() as row:
            is_there = b.binary("or", self.has(row[_Word.BEGIN]), row.asks(MapType.PRESENT))
            with b.if_(b.all(is_there, row.asks(MapType.ALWAYS | MapType.TO))):
                self.copy(row, MapType.TO)
            is_plain = b.binary("or", is_there, self._is_left_to_runtime(row, is_kernel))
            row[_Word.IS_HELD] = b.select(is_plain, self.has(row.token()), b.const(1, i1))
        with self.rows(_Word.IS_HELD) as row:
            b.if_else(
                self.has(row[_Word.BEGIN]),
                lambda: self.call("begin", row[_Word.BEGIN], row[_Word.SIZE], 0, row),
                lambda: self._map_hull(row),
            )
            self.call("begin", row.token(), 1, 0)

    def emit_close(self) -> None:
        b = self.b
        with self.rows() as row:
            row[_Word.IS_HELD] = self.has(row.token())
            self.call("end", row.token(), 1, b.binary("and", row[_Word.TYPE], int(MapType.DELETE)))
        with self.rows() as row:
            is_last = b.all(row.is_set(_Word.IS_HELD), b.negated(self.has(row.token())))
            is_due = b.binary("or", is_last, row.asks(MapType.ALWAYS))
            with b.if_(b.all(is_due, row.asks(MapType.FROM))):
                self.copy(row, MapType.FROM)
        with self.rows(_Word.IS_HELD) as row:
            self.call("end", row[_Word.BEGIN], row[_Word.SIZE], 0, row)


def _function(b: Builder, emit: Callable[[_Function], None], *more: Attribute) -> llvm.FuncOp:
    name = f"xomp.strided.{emit.__name__.removeprefix('emit_')}"
    if name not in b.symbols:
        function = b.symbols.function(name, [*_CONTEXT, *more], None, b.location)
        emit(_Function(inside := b.at_end(function.body.block)))
        inside.ret()
    function = b.symbols[name]
    assert isinstance(function, llvm.FuncOp)
    return function


def _runs(b: Builder) -> llvm.FuncOp:
    return _function(b, _Function.emit_runs, ptr, i64, i64, i64, i64)


def _fill(b: Builder, table: SSAValue, start: int, entry: Entry) -> None:
    size = b.select(entry.active, entry.size, 0) if entry.active else entry.size
    words: dict[int, Operand] = {_Word.BEGIN: entry.begin, _Word.SIZE: size}
    words[_Word.IS_HELD] = words[_Word.RANK] = 0
    if (section := entry.section) and entry.has_gaps:
        has_gaps = b.all(entry.has_gaps, *filter(None, [entry.active]))
        words[_Word.RANK] = b.select(has_gaps, len(section.dimensions), 0)
        words[_Word.TYPE] = int(entry.type)
        words[_Word.NAME] = b.string(map_name(*entry.label)) if entry.label.name else b.zero()
        words[_Word.FIRST] = b.offset(entry.base, section.first)
        words[_Word.ELEMENT] = section.element
        shape = (word for each in section.dimensions for word in (each.count, each.stride))
        words.update(enumerate(shape, _Word.DIMENSIONS))
    for word, value in words.items():
        b.store(b.const(value), b.gep(i64, table, start + word))


class StridedArrays:
    """What one directive does about gaps. It does nothing where there can be none."""

    def __init__(self, b: Builder, device: SSAValue, groups: Sequence[Sequence[Entry]]) -> None:
        self.b, self.device = b, device
        unmapped = MapType.LITERAL | MapType.PRIVATE
        self.ranges = [g[0] for g in groups if not g[0].type & unmapped and g[0].size != 0]
        strided = [entry for entry in self.ranges if entry.section and entry.has_gaps]
        self.has_gaps = None
        if strided and not shares_memory(b.symbols.module):
            tests = (entry.has_gaps for entry in strided if entry.has_gaps)
            self.has_gaps = reduce(lambda lhs, rhs: b.binary("or", lhs, rhs), tests)
            rank = max(len(entry.section.dimensions) for entry in strided if entry.section)
            self.width = _Word.DIMENSIONS + 2 * rank
            self.table = b.alloca(i64, self.width * len(self.ranges))
            with b.if_(self.has_gaps):
                for number, entry in enumerate(self.ranges):
                    _fill(b, self.table, number * self.width, entry)

    def _call(self, emit: Callable[[_Function], None], *more: SSAValue) -> None:
        if self.has_gaps is None:
            return
        b, length = self.b, self.width * len(self.ranges)
        function = _function(b, emit, *(value.type for value in more))
        with b.if_(self.has_gaps):
            b.call_function(function, b.ident(), self.device, self.table, length, self.width, *more)

    def open(self, *, is_kernel: bool = False) -> None:
        if self.has_gaps:
            self._call(_Function.emit_open, self.b.const(int(is_kernel), i1))

    def close(self) -> None:
        self._call(_Function.emit_close)
