"""Procedures as values.

A procedure value is one code address, since C may call it. An internal procedure also needs its
host's variables, which it takes as a last argument. Flang joins the two by writing code on the
stack. Here each such procedure has a fixed set of thunks, and thunk `k` passes what slot `k`
holds. A running host claims a slot when it first needs one, and frees it on return. So recursion
and threads work, no memory is both writable and executable, and the IR can be interpreted.

When the slots run out, as in a deep recursion, the value is a tagged word instead: the host's
address, with the procedure's number in the bits that no address uses. Calls that are compiled here
test for the tag; only foreign code cannot call such a value.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from xdsl.dialects import func
from xdsl.dialects.builtin import IntegerAttr, UnitAttr, i1, i64
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import Rewriter

from xomp.abi.calls import Convention
from xomp.abi.layout import size_of
from xomp.abi.names import link_name
from xomp.dialects import fir, llvm
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import Builder, ptr
from xomp.transforms.codegen.calls import IndirectCalls, abi_properties, convention_of
from xomp.transforms.codegen.converter import Converter, Results, rule
from xomp.transforms.codegen.values import Address

SLOTS = 64
"""How many running instances of a host can have passed one of its procedures to foreign code."""

_ADDRESS_BITS = 48
_TAG = -1 << 63
_TAGGED = "xomp.tagged_procedures"
"""The code of each procedure that has been tagged, by its number."""
_TABLE = llvm.LLVMArrayType(SLOTS, ptr)
_ORDERING = IntegerAttr(int(llvm.AtomicOrdering.monotonic), 64)
_ATOMIC = {"ordering": _ORDERING, "alignment": IntegerAttr(size_of(ptr), 64)}


@dataclass
class _Closures:
    hosts: list[tuple[Attribute, SSAValue]] = field(
        default_factory=list[tuple[Attribute, SSAValue]]
    )
    """Each variable that may hold a host's addresses, with its FIR type."""
    tables: dict[str, Attribute] = field(default_factory=dict[str, Attribute])
    """The slots of each procedure, with the FIR type of what they hold."""


def note_host(c: Converter, type: Attribute, address: SSAValue) -> None:
    c.notes(_Closures).hosts.append((type, address))


def _read_slot(c: Builder, slot: SSAValue) -> SSAValue:
    return c.value("llvm.load", (slot,), ptr, **_ATOMIC)


def _thunk(c: Converter, name: str, procedure: func.FuncOp, index: int) -> llvm.FuncOp:
    inner, type = convention_of(procedure), procedure.function_type
    outer = Convention(type.inputs.data[:-1], type.outputs.data)
    position = len(outer.signature.inputs) - outer.length_count

    def forward(parameters: Sequence[SSAValue]) -> None:
        host = _read_slot(c, c.gep(ptr, Address(f"{name}.hosts").emit(c), index))
        call = c.call(name, inner.signature, [*parameters[:position], host, *parameters[position:]])
        call.properties |= abi_properties(inner.parameter_attributes, inner.result_attributes)
        call.properties["no_inline"] = UnitAttr()
        c.ret(*call.results)

    inputs, output = outer.signature.inputs.data, outer.signature.output
    thunk = c.helper(f"{name}.thunk.{index}", inputs, output, forward)
    thunk.properties |= abi_properties(outer.parameter_attributes, outer.result_attributes)
    return thunk


def _binder(c: Converter, procedure: func.FuncOp) -> llvm.FuncOp:
    """The function that gives the thunk for a host."""
    name = link_name(procedure.sym_name.data)

    def bind(parameters: Sequence[SSAValue]) -> None:
        host, number = parameters[0], len(c.notes(_Closures).tables)
        slots = c.address_of(c.define(f"{name}.hosts", _TABLE))
        c.notes(_Closures).tables[f"{name}.hosts"] = procedure.function_type.inputs.data[-1]
        functions = [_thunk(c, name, procedure, index) for index in range(SLOTS)]

        def table(b: Builder) -> SSAValue:
            return b.aggregate(_TABLE, [b.address_of(function) for function in functions])

        thunks = c.address_of(c.define(f"{name}.thunks", _TABLE, table, constant=True))
        with c.loop(0, SLOTS) as index:
            holder = _read_slot(c, c.gep(ptr, slots, index))
            with c.if_(c.icmp("eq", holder, host)):
                c.ret(c.load(ptr, c.gep(ptr, thunks, index)))
        with c.loop(0, SLOTS) as index:
            claim = c.value(
                "llvm.cmpxchg",
                (c.gep(ptr, slots, index), c.zero(), host),
                llvm.struct_type((ptr, i1)),
                success_ordering=_ORDERING,
                failure_ordering=_ORDERING,
            )
            with c.if_(c.extract(claim, 1)):
                c.ret(c.load(ptr, c.gep(ptr, thunks, index)))
        entry = c.gep(ptr, Address(_TAGGED).emit(c), number)
        c.op("llvm.store", (Address(name).emit(c), entry), **_ATOMIC)
        word = c.binary("or", c.convert("ptrtoint", host, i64), _TAG | number << _ADDRESS_BITS)
        c.ret(c.convert("inttoptr", word, ptr))

    return c.helper(f"{name}.bind", (ptr,), ptr, bind)


@rule
def _emboxproc(c: Converter, op: fir.EmboxProcOp) -> Results:
    if op.host is None:
        return c[op.func]
    code = op.func.owner
    name = code.symbol.root_reference.data if isinstance(code, fir.AddrOfOp) else ""
    if not isinstance(procedure := c.source.by_name.get(name), func.FuncOp):
        raise unsupported("fir.emboxproc with a host, of a procedure that is not named", op)
    return c.call_function(_binder(c, procedure), c.get(op.host)).results


def _release(c: Converter, parameters: Sequence[SSAValue]) -> None:
    slots, host = parameters
    with c.loop(0, SLOTS) as index:
        slot = c.gep(ptr, slots, index)
        with c.if_(c.icmp("eq", _read_slot(c, slot), host)):
            c.op("llvm.store", (c.zero(), slot), **_ATOMIC)
    c.ret()


def _accept_tags(b: Builder, call: Operation, convention: Convention) -> None:
    """Adds a second call, which passes the host, for when the callee is a tagged word."""
    callee, *arguments = call.operands
    word = b.convert("ptrtoint", callee, i64)

    def tagged() -> Sequence[SSAValue]:
        number = b.binary("lshr", b.binary("xor", word, _TAG), _ADDRESS_BITS)
        code = _read_slot(b, b.gep(ptr, b.address_of(_TAGGED), number))
        host = b.convert("inttoptr", b.binary("and", word, (1 << _ADDRESS_BITS) - 1), ptr)
        arguments.insert(len(arguments) - convention.length_count, host)
        types = [argument.type for argument in arguments]
        other = b.call(code, llvm.LLVMFunctionType(types, convention.signature.output), arguments)
        attributes = [*convention.parameter_attributes, dict[str, Attribute]()]
        other.properties |= abi_properties(attributes, convention.result_attributes)
        return other.results

    def plain() -> Sequence[SSAValue]:
        b.insert(copy := call.clone())
        return copy.results

    Rewriter.replace_op(call, (), b.if_else(b.icmp("slt", word, 0), tagged, plain))


def finish(c: Converter) -> None:
    """Makes calls accept tagged words, and hosts free their slots. Runs after all else."""
    closures = c.notes(_Closures)
    if not closures.tables:
        return
    c.define(_TAGGED, llvm.LLVMArrayType(len(closures.tables), ptr))
    for call, convention in reversed(c.notes(IndirectCalls)):
        _accept_tags(Builder.before(call, c.symbols), call, convention)
    for table, held in closures.tables.items():
        release = c.helper("xomp.release_host", (ptr, ptr), None, lambda given: _release(c, given))
        for host in (address for type, address in closures.hosts if type == held):
            region = host.owner.parent_region()
            for block in region.blocks if region else ():
                if isinstance(block.last_op, llvm.ReturnOp):
                    b = Builder.before(block.last_op, c.symbols)
                    b.call_function(release, b.address_of(table), host)
