"""Static variables, common blocks and the runtime's tables.

A repeated number stays compact, as a dense constant, but `llvm` has no such form for a repeated
record. So a variable with a long run of anything starts as zeros, and start-up code fills it in.
A device runs none of the host's start-up code: what device code can reach is spelt out.
"""

from collections.abc import Callable

from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    IntegerAttr,
)
from xdsl.ir import Attribute, Block, Operation
from xdsl.utils.hints import isa

from xomp.abi.layout import size_of, storage_type
from xomp.abi.names import link_name
from xomp.analysis.call_graph import DeviceCode
from xomp.dialects import fir, llvm
from xomp.dialects.standard.constants import dense_bytes
from xomp.transforms.codegen.boxes import as_box
from xomp.transforms.codegen.converter import Converter, Results, rule
from xomp.transforms.codegen.values import (
    Address,
    Composite,
    Constant,
    Deferred,
    Value,
    Zero,
    is_zero,
)

_MOST_REPEATS = 1024
"""A value that is repeated more often than this is written by a loop."""


def literal(value: Attribute, type: Attribute) -> Value:
    """An initial value that is given as an attribute."""
    if isa(value, IntegerAttr):
        return value.value.data
    if isa(value, DenseIntOrFPElementsAttr):
        pattern, _ = dense_bytes(value)
        if pattern.count(0) == len(pattern):
            return Zero(type)
    return Constant(value, type)


def _fill_at_start_up(c: Converter, name: str, initial: Callable[[], Value]) -> None:
    def fill(_: object) -> None:
        value = initial()
        assert isinstance(value, Composite)
        value.fill(c, Address(name).emit(c))
        c.ret()

    c.run_at_start_up(c.helper(f"{name}.fill", (), None, fill))


def define_global(
    c: Converter, op: Operation, variable: llvm.GlobalOp, initial: Callable[[], Value] | None
) -> None:
    """Puts `variable` in the place of `op`. `initial` may be asked for its value twice."""
    variable.location = op.location
    variable.attributes = {k: v for k, v in op.attributes.items() if k.startswith("omp.")}
    c.symbols.add(variable)
    if initial is None:
        return
    variable.body.add_block(Block())
    with c.new_frame(variable.body.block):
        value = initial()
        is_long = isinstance(value, Composite) and value.most_repeats() > _MOST_REPEATS
        is_filled = is_long and not c.notes(DeviceCode).holds(op, c.source)
        if is_filled or is_zero(value):
            value = Zero(variable.global_type)
        if not isinstance(value, Constant):
            is_deferred = isinstance(value, Deferred)
            c.ret(value.contents(c) if is_deferred else c.const(value, variable.global_type))
    if isinstance(value, Constant):
        variable.body.detach_block(0)
        variable.properties["value"] = value.value
    if is_filled:
        variable.properties.pop("constant", None)
        if variable.linkage.linkage.data == "linkonce_odr":
            # The linker could choose another object's copy, which may be read-only.
            variable.linkage = llvm.LinkageAttr("internal")
        _fill_at_start_up(c, variable.sym_name.data, initial)


@rule
def _global(c: Converter, op: fir.GlobalOp) -> None:
    type = storage_type(op.type)
    linkage = op.linkName.data if op.linkName is not None else "external"

    def initial() -> Value:
        if op.initVal is not None:
            return literal(op.initVal, type)
        if not op.region.blocks or not size_of(type):
            return Zero(type)
        (value,) = c.run(op.region)
        if isinstance(op.type, fir.BaseBoxType):
            return Zero(type) if isinstance(value, Zero) else as_box(c, value, op.type)
        return value

    is_defined = op.initVal is not None or op.region.blocks or linkage != "external"
    variable = llvm.GlobalOp(
        type,
        link_name(op.sym_name.data),
        linkage,
        constant=op.constant is not None,
        alignment=op.alignment.value.data if op.alignment is not None else None,
    )
    define_global(c, op, variable, initial if is_defined else None)


@rule
def _address_of(c: Converter, op: fir.AddrOfOp) -> Results:
    return Address(link_name(op.symbol.root_reference.data))


@rule
def _consulted_elsewhere(
    c: Converter, op: fir.TypeInfoOp | fir.LocalitySpecifierOp | fir.DeclareReductionOp
) -> None:
    """These are read by the ops that refer to them."""
