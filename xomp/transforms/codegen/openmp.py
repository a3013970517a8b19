"""`omp` and `llvm` ops are copied, with their operands, types and regions converted."""

from xdsl.dialects.builtin import ArrayAttr, StringAttr, SymbolRefAttr, i8
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue, TypeAttribute
from xdsl.utils.hints import isa

from xomp.abi.layout import LayoutError, is_memref, llvm_type, size_of, storage_type
from xomp.abi.names import link_name
from xomp.dialects import omp
from xomp.rewrite import ptr
from xomp.rewrite.constructs import wrappers_of
from xomp.transforms.codegen.arrays import allocation_size
from xomp.transforms.codegen.converter import Converter, Results, rule, rule_for
from xomp.transforms.codegen.tasks import pack_boxes, unpacked_boxes
from xomp.transforms.codegen.values import Value
from xomp.transforms.codegen.views import data_address, view_of_address

_RIGID = (omp.LoopWrapper, omp.SectionsOp, omp.AtomicCaptureOp, omp.AtomicUpdateOp)
"""Ops whose regions have a fixed form, with no room for constants or allocas."""


def _converted(attribute: Attribute) -> Attribute:
    if isinstance(attribute, SymbolRefAttr) and not attribute.nested_references.data:
        return SymbolRefAttr(link_name(attribute.root_reference.data))
    if isa(attribute, ArrayAttr):
        return ArrayAttr(map(_converted, attribute.data))
    return storage_type(attribute) if isinstance(attribute, TypeAttribute) else attribute


def _operand_type(type: Attribute) -> Attribute:
    """A directive sees a memref as the address of its data."""
    return ptr if is_memref(type) else llvm_type(type)


def is_converted(op: Operation) -> bool:
    """Whether there is nothing to do for this op itself."""
    if op.name.startswith(("llvm.", "tgt.")) or op.name == "builtin.module":
        return True
    if not op.name.startswith("omp."):
        return False
    types = [type for region in op.regions for block in region.blocks for type in block.arg_types]
    try:
        return all(storage_type(type) == type for type in (*_stored_types(op), *types))
    except LayoutError:
        return False  # Converting it gives the error a place.


def _stored_types(op: Operation) -> list[Attribute]:
    """The types of a directive's data. Raises `LayoutError` unless later passes can size them."""
    types: list[Attribute] = [v for v in op.properties.values() if isinstance(v, TypeAttribute)]
    for type in types:
        size_of(type)
    return types


def _copy_region(c: Converter, op: Operation, source: Region, target: Region) -> None:
    if (old := source.first_block) is None:
        return
    target.add_block(entry := Block(arg_types=map(_operand_type, old.arg_types)))
    for argument, new in zip(old.args, entry.args, strict=True):
        type = argument.type
        c.values[argument] = view_of_address(new, type) if is_memref(type) else new
    with c.inside(entry) if isinstance(op, _RIGID) else c.new_frame(entry), unpacked_boxes(c, op):
        if not isinstance(op, omp.LoopNestOp):
            c.convert_region(source)
            return
        yields: list[Operation] = []
        with c.reclaiming_stack(yields):
            c.convert_region(source)
            yields += (b.last_op for b in target.blocks if isinstance(b.last_op, omp.YieldOp))


def _operand(c: Converter, old: SSAValue) -> SSAValue:
    return data_address(c, old) if is_memref(old.type) else c.get(old)


def _pin_variables(c: Converter, op: omp.OpenMPOp) -> dict[SSAValue, Value]:
    """Gives each variable that a clause privatises in place an address that nothing else has.

    A global's is otherwise made anew in each frame, and shared with the start of its common block.
    Returns what they were.
    """
    if isinstance(op.parent_op(), omp.LoopWrapper):
        return {}  # There is no room for code between wrappers, so the outermost has done it.
    owners = wrappers_of(op.loop_nest) if isinstance(op, omp.LoopWrapper) else []
    linear = (old for owner in owners for old in getattr(owner, "linear_vars", ()))
    events = op.clause("event_handle") if isinstance(op, omp.TaskOp) else ()
    variables: list[SSAValue] = [*linear, *events]
    outside = {old: c[old] for old in variables if old in c.values and not is_memref(old.type)}
    c.values |= {old: c.offset(c.get(old), c.const(0)) for old in outside}
    return outside


@rule_for("omp", "tgt", "llvm")
def _copy(c: Converter, op: Operation) -> Results:
    outside: dict[SSAValue, Value] = {}
    if isinstance(op, omp.OpenMPOp):
        _stored_types(op)
        pack_boxes(c, op)
        outside = _pin_variables(c, op)
    new = type(op).create(
        operands=[_operand(c, old) for old in op.operands],
        result_types=[_operand_type(type) for type in op.result_types],
        properties={name: _converted(value) for name, value in op.properties.items()},
        attributes=op.attributes,
        successors=[c.blocks[block] for block in op.successors],
        regions=[Region() for _ in op.regions],
        location=op.location,
    )
    c.insert(new)
    for source, target in zip(op.regions, new.regions, strict=True):
        _copy_region(c, op, source, target)
    c.values |= outside
    if isinstance(name := new.properties.get("sym_name"), StringAttr):
        new.properties["sym_name"] = StringAttr(link_name(name.data))
    return new.results


@rule
def _target_allocmem(c: Converter, op: omp.TargetAllocMemOp) -> Results:
    size = c.const(allocation_size(c, op.in_type, op.typeparams, op.shape))
    new = omp.TargetAllocMemOp.build(
        operands=[c.get(op.device), [], [size]],
        result_types=op.result_types,
        properties={"in_type": i8},
    )
    new.location = op.location
    c.insert(new)
    return new.results
