"""Calls of type-bound procedures.

An object's descriptor leads to its type's table of bindings. That table is the host's, even in a
kernel, so device code instead compares the type with each that the program has.
"""

from xdsl.ir import Attribute, SSAValue

from xomp.abi import descriptor
from xomp.abi.names import link_name
from xomp.analysis.call_graph import DeviceCode
from xomp.analysis.references import implementations
from xomp.dialects import fir
from xomp.dialects.diagnostics import CompileError, unsupported
from xomp.rewrite import ptr
from xomp.transforms.codegen.boxes import box_of, describe
from xomp.transforms.codegen.calls import call_for
from xomp.transforms.codegen.converter import Converter, Results, rule
from xomp.transforms.codegen.values import emit


def type_info(c: Converter, type: Attribute) -> fir.TypeInfoOp:
    name = type.type_name if isinstance(type, fir.RecordType) else ""
    if isinstance(info := c.source.by_name.get(name), fir.TypeInfoOp):
        return info
    raise unsupported("a polymorphic type that has no fir.type_info", c.location)


def _from_table(c: Converter, op: fir.DispatchOp, description: SSAValue) -> SSAValue:
    """An extension keeps its parent's bindings in order, so the declared type gives the index."""
    table = type_info(c, fir.scalar_type(op.object.type)).dispatch_table
    methods = [entry.method for entry in table.walk() if isinstance(entry, fir.DTEntryOp)]
    if op.method not in methods:
        raise CompileError(f"the type has no binding '{op.method.data}'", op)
    offset = methods.index(op.method) * descriptor.BINDING_SIZE
    return c.load(ptr, c.offset(c.load(ptr, description), offset, inbounds=True))


def _by_comparison(c: Converter, op: fir.DispatchOp, description: SSAValue) -> SSAValue:
    chosen = c.zero()
    for type, procedure in implementations(op, c.source):
        is_it = c.icmp("eq", description, emit(c, describe(c, type), ptr))
        chosen = c.select(is_it, c.address_of(link_name(procedure)), chosen)
    # A type from a separately compiled object has only the host's code.
    is_known = c.icmp("ne", chosen, 0)
    return c.if_else(is_known, lambda: [chosen], lambda: [_from_table(c, op, description)])[0]


@rule
def _dispatch(c: Converter, op: fir.DispatchOp) -> Results:
    find = _by_comparison if c.notes(DeviceCode).holds(op, c.source) else _from_table
    callee = find(c, op, emit(c, box_of(c, op.object).description(c), ptr))
    return call_for(c, op, callee, op.args)
