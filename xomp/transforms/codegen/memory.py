"""Variables: allocating, loading and storing them, and whether they are present."""

from xdsl.dialects.builtin import TupleType, UnitAttr, i1, i8
from xdsl.ir import Attribute, Operation, SSAValue

from xomp.abi.layout import llvm_type, size_of, storage_type
from xomp.dialects import fir
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import ptr
from xomp.transforms.codegen.arrays import allocation_size, element_count
from xomp.transforms.codegen.boxes import BuiltBox, LoadedBox, stored_form
from xomp.transforms.codegen.calls import Procedure
from xomp.transforms.codegen.closures import note_host
from xomp.transforms.codegen.converter import Converter, Results, rule
from xomp.transforms.codegen.emitter import llvm_facts
from xomp.transforms.codegen.values import LARGEST_IN_REGISTERS, Loaded, Zero, emit, member, write


@rule
def _alloca(c: Converter, op: fir.AllocaOp) -> Results:
    if (procedure := c.notes(Procedure)).result_variable is op:
        return procedure.result_address
    if not fir.has_dynamic_size(op.in_type):
        address = c.alloca(storage_type(op.in_type), c.times(*c.indices(op.shape)))
    elif fir.has_dynamic_size(element := fir.unwrap_sequence(op.in_type)):
        assert isinstance(element, fir.CharacterType)
        count = c.times(*c.indices(op.typeparams), element_count(c, op.in_type, op.shape))
        address = c.alloca(storage_type(fir.IntegerType(element.kind)), count)
    else:
        address = c.alloca(storage_type(element), element_count(c, op.in_type, op.shape))
    if isinstance(op.in_type, TupleType):
        note_host(c, op.results[0].type, address)
    return address


@rule
def _allocmem(c: Converter, op: fir.AllocMemOp) -> Results:
    return c.allocate(allocation_size(c, op.in_type, op.typeparams, op.shape))


@rule
def _freemem(c: Converter, op: fir.FreeMemOp) -> None:
    c.call_library("free", None, c.get(op.heapref))


def _is_volatile(type: Attribute) -> bool:
    return isinstance(type, fir.MaybeVolatileType) and type.is_volatile


def _facts(op: Operation, address: SSAValue) -> dict[str, Attribute]:
    return llvm_facts(op) | ({"volatile_": UnitAttr()} if _is_volatile(address.type) else {})


@rule
def _load(c: Converter, op: fir.LoadOp) -> Results:
    type, address, facts = op.results[0].type, c.get(op.memref), _facts(op, op.memref)
    if isinstance(type, fir.BaseBoxType):
        return LoadedBox(address, type, c.mark(), facts)
    if fir.has_dynamic_size(type) or size_of(type) > LARGEST_IN_REGISTERS:
        # Only a function's result is loaded without a size, and it is already in place.
        if fir.has_dynamic_size(type) and address is not c.notes(Procedure).result_address:
            raise unsupported("fir.load of a value of unknown size", op)
        return Loaded(address, type, c.mark(), facts)
    return c.value("llvm.load", (address,), llvm_type(type), **facts)


@rule
def _store(c: Converter, op: fir.StoreOp) -> None:
    write(c, stored_form(c, op.value), op.value.type, c.get(op.memref), **_facts(op, op.memref))


@rule
def _copy(c: Converter, op: fir.CopyOp) -> None:
    size = c.const(size_of(fir.unwrap_reference(op.source.type)))
    volatile = c.const(int(any(map(_is_volatile, op.operand_types))), i1)
    name = "llvm.memmove" if op.no_overlap is None else "llvm.memcpy"
    c.intrinsic(name, (c.get(op.destination), c.get(op.source), size, volatile))


@rule
def _char_convert(c: Converter, op: fir.CharConvertOp) -> None:
    source, count, target = op.operands
    types = [fir.scalar_type(address.type) for address in (source, target)]
    read, written = (
        storage_type(fir.IntegerType(type.kind)) if isinstance(type, fir.CharacterType) else i8
        for type in types
    )
    with c.loop(0, c.as_index(count)) as index:
        code = c.load(read, c.gep(read, c.get(source), index))
        c.store(c.resize(code, written, signed=False), c.gep(written, c.get(target), index))


@rule
def _same_variable(c: Converter, op: fir.DeclareOp | fir.VolatileCastOp) -> Results:
    return c[op.operands[0]]


@rule
def _no_code(c: Converter, op: fir.DummyScopeOp | fir.UseStmtOp | fir.PrefetchOp) -> None:
    """These inform the optimiser or the debugger, and change no result."""


@rule
def _zero(c: Converter, op: fir.ZeroOp | fir.UndefOp | fir.AbsentOp) -> Results:
    return Zero(llvm_type(op.results[0].type))


@rule
def _is_present(c: Converter, op: fir.IsPresentOp) -> Results:
    if isinstance(value := c[op.val], BuiltBox | LoadedBox):
        return 1
    if isinstance(op.val.type, fir.BoxCharType | TupleType):
        value = member(c, value, 0)
    return c.icmp("ne", emit(c, value, ptr), 0)
