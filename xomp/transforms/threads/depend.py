"""Lists of task dependences, and the depend objects that hold such lists.

A depend object is laid out as Clang's, which `omp_target_memcpy_async` reads: it points at the
first entry of a list on the heap, and the entry before that holds their number.
"""

from collections.abc import Generator
from contextlib import contextmanager

from xdsl.dialects.builtin import i8, i32, i64
from xdsl.dialects.llvm import LLVMArrayType
from xdsl.ir import SSAValue

from xomp.abi.layout import size_of
from xomp.abi.runtime import ALL_MEMORY, DEPENDENCE, DependenceKind
from xomp.dialects import omp
from xomp.rewrite import Builder, Operand, pattern, ptr

_Depend = omp.ClauseTaskDepend
_KINDS = {
    _Depend.IN: DependenceKind.IN,
    _Depend.OUT: DependenceKind.INOUT,
    _Depend.INOUT: DependenceKind.INOUT,
    _Depend.MUTEXINOUTSET: DependenceKind.MUTEXINOUTSET,
    _Depend.INOUTSET: DependenceKind.INOUTSET,
    _Depend.ALL_MEMORY: DependenceKind.INOUT,
}
_KIND_FIELD = 2
_ENTRY_SIZE = size_of(DEPENDENCE)

_Run = tuple[Operand, SSAValue]
"""A number of entries, and the address of the first."""


def _header(b: Builder, first: SSAValue) -> SSAValue:
    return b.offset(first, -_ENTRY_SIZE)


def _entries_of(b: Builder, depobj: SSAValue) -> _Run:
    first = b.load(ptr, depobj)
    return b.load(i64, _header(b, first)), first


def _runs_of(b: Builder, op: omp.DependClause) -> list[_Run]:
    """A table of the variables that an op names, then the entries of each of its objects."""
    items = [(kind.data, op.depend_vars[n]) for n, kind in enumerate(op.depend_kinds or ())]
    runs = [_entries_of(b, value) for kind, value in items if kind is _Depend.DEPOBJ]
    if not (named := [(kind, value) for kind, value in items if kind is not _Depend.DEPOBJ]):
        return runs
    type = LLVMArrayType(len(named), DEPENDENCE)
    table = b.alloca(type)
    for position, (kind, value) in enumerate(named):
        address = ALL_MEMORY if kind is _Depend.ALL_MEMORY else b.convert("ptrtoint", value, i64)
        b.store(
            b.aggregate(DEPENDENCE, [address, 1, _KINDS[kind]]), b.gep(type, table, 0, position)
        )
    return [(len(named), table), *runs]


def _joined(b: Builder, runs: list[_Run], extended: _Run | None = None) -> _Run:
    """A list on the heap with the entries of all the runs. It may grow from another such list."""
    starts: list[Operand] = [extended[0] if extended else 0]
    for count, _ in runs:
        starts.append(b.add(starts[-1], count))
    size = b.mul(b.add(starts[-1], 1), _ENTRY_SIZE)
    if extended:
        header = b.ask_runtime("realloc", _header(b, extended[1]), size)
    else:
        header = b.ask_runtime("malloc", size)
    b.store(b.const(starts[-1]), header)
    first = b.offset(header, _ENTRY_SIZE)
    for start, (count, entries) in zip(starts, runs, strict=False):
        b.copy(b.offset(first, b.mul(start, _ENTRY_SIZE)), entries, b.mul(count, _ENTRY_SIZE))
    return starts[-1], first


@contextmanager
def dependences_of(b: Builder, op: omp.DependClause) -> Generator[tuple[Operand, ...]]:
    """The four arguments that give libomp an op's dependences, if it has any."""
    runs = _runs_of(b, op)
    if not any(kind.data is _Depend.DEPOBJ for kind in op.depend_kinds or ()):
        yield (*runs[0], 0, 0) if runs else ()
        return
    # libomp writes to the list, so even a lone object needs a copy.
    count, first = _joined(b, runs)
    yield b.resize(count, i32), first, 0, 0
    b.call_runtime("free", _header(b, first))


@pattern
def lower_depobj(op: omp.DepobjOp, b: Builder) -> None:
    if op.destroy:
        b.call_runtime("free", _header(b, b.load(ptr, op.depobj)))
    elif op.update:
        count, first = _entries_of(b, op.depobj)
        with b.loop(0, count) as index:
            kind = b.const(_KINDS[op.update.data], i8)
            b.store(kind, b.gep(DEPENDENCE, first, index, _KIND_FIELD))
    else:
        extended = _entries_of(b, op.depobj) if op.append else None
        b.store(_joined(b, _runs_of(b, op), extended)[1], op.depobj)
    b.erase(op)
