"""Which variable an address is in: the one walk from a FIR or `llvm` value back to its source.

Each step back is a `Link`. A question is a choice of the links to follow: `Link.NAME` alone finds
the same address, and `Link.VIEW` the object that it points into.
"""

from collections.abc import Collection, Iterator
from enum import IntFlag, auto
from typing import NamedTuple

from xdsl.ir import Attribute, BlockArgument, Operation, OpResult, SSAValue

from xomp.analysis.structure import users
from xomp.dialects import fir, omp
from xomp.dialects.lookup import lookup_symbol


class Link(IntFlag):
    """How a value derives from the one before it."""

    NONE = 0
    NAME = auto()
    """A declaration of it."""
    CAST = auto()
    PART = auto()
    """A component, or an element by its offset."""
    ELEMENT = auto()
    SECTION = auto()
    """Another descriptor, of all or part of the same data."""
    BOX = auto()
    """A descriptor of the data at this address."""
    DATA = auto()
    """The address in this descriptor."""
    POINTER = auto()
    """What the pointer or descriptor that is stored there leads to."""
    HOLDER = auto()
    """A temporary that holds it. Clauses and Flang's runtime take a descriptor by its address."""
    COPY = auto()
    """A construct's private or reduction copy of it."""
    MAP = auto()
    """Its counterpart in a kernel."""
    PRESENT = auto()
    """The first branch of a `fir.if`. Flang describes an optional dummy only if it is there."""

    WHOLE = NAME | CAST | SECTION
    VIEW = WHOLE | PART | ELEMENT | BOX | DATA
    ANY = VIEW | POINTER | HOLDER | COPY | MAP


_OPS = {
    Link.NAME: ("fir.declare",),
    Link.CAST: ("fir.convert", "fir.volatile_cast"),
    Link.PART: ("fir.coordinate_of", "llvm.getelementptr"),
    Link.ELEMENT: ("fir.array_coor",),
    Link.SECTION: ("fir.rebox",),
    Link.BOX: ("fir.embox", "fir.emboxchar"),
    Link.DATA: ("fir.box_addr", "fir.unboxchar"),
    Link.POINTER: ("fir.load", "fir.box_offset", "fir.pack_array", "fir.rebox_assumed_rank"),
}
_LINKS = {name: link for link, names in _OPS.items() for name in names}
_COPYING_CLAUSES = ("private_vars", "reduction_vars", "in_reduction_vars", "task_reduction_vars")


class Binding(NamedTuple):
    """The item of a clause that a region's argument stands for."""

    construct: omp.RegionOp
    clause: str
    position: int

    @property
    def operand(self) -> SSAValue:
        return self.construct.clause(self.clause)[self.position]

    @property
    def recipe(self) -> Operation | None:
        """The `omp.private` or `omp.declare_reduction` that makes the copy, if it is one."""
        names = getattr(self.construct, self.clause.replace("_vars", "_syms"), None)
        if self.clause not in _COPYING_CLAUSES or names is None:
            return None
        return lookup_symbol(self.construct, names.data[self.position])

    @property
    def is_firstprivate(self) -> bool:
        return isinstance(op := self.recipe, omp.PrivateClauseOp) and bool(op.copy_region.blocks)


def binding_of(value: SSAValue) -> Binding | None:
    if not isinstance(value, BlockArgument):
        return None
    construct, position = value.block.parent_op(), value.index
    if isinstance(construct, omp.RegionOp) and value.block is construct.entry_block:
        for clause in construct.bound_clauses():
            if position < (count := len(construct.clause(clause))):
                return Binding(construct, clause, position)
            position -= count
    return None


def link_of(op: Operation) -> Link:
    """How an op's result derives from its first operand."""
    link = _LINKS.get(op.name, Link.NONE)
    is_number = isinstance(op, fir.LoadOp) and not (leads_on(op.res.type) or _reads_c_pointer(op))
    return Link.NONE if is_number else link


def leads_on(type: Attribute) -> bool:
    """Whether a value of this type is the way to a variable's data."""
    return isinstance(type, fir.BaseBoxType | fir.AnyReference | fir.BoxCharType)


def _reads_c_pointer(load: fir.LoadOp) -> bool:
    field = load.memref.owner
    record = fir.scalar_type(field.ref.type) if isinstance(field, fir.CoordinateOp) else None
    return isinstance(record, fir.RecordType) and record.type_name.endswith("__builtin_c_ptr")


def stored_value(temporary: SSAValue) -> SSAValue | None:
    """What Flang put in a temporary, so as to have an address to map."""
    return next(iter(_stored_values(temporary)), None)


def _stored_values(temporary: SSAValue) -> list[SSAValue]:
    ops = users(temporary) if isinstance(temporary.owner, fir.AllocaOp) else ()
    return [op.value for op in ops if isinstance(op, fir.StoreOp) and op.memref is temporary]


def held_in(temporary: SSAValue) -> SSAValue | None:
    """The descriptor or address that a temporary holds, if it is always of the same variable."""
    values = _stored_values(temporary)
    sources = {op.memref if isinstance(op := v.owner, fir.LoadOp) else v for v in values}
    if len(sources) != 1 or not leads_on(values[0].type):
        return None
    return None if any(isinstance(op, fir.DeclareOp) for op in users(temporary)) else values[0]


def _before(value: SSAValue, links: Link) -> SSAValue | None:
    if isinstance(value, OpResult):
        if link_of(value.op) & links:
            return value.op.operands[0]
        if isinstance(value.op, fir.IfOp) and Link.PRESENT in links:
            return list(value.op.thenRegion.ops)[-1].operands[value.index]
        return held_in(value) if Link.HOLDER in links else None
    binding = binding_of(value) if links & (Link.COPY | Link.MAP) else None
    if binding and binding.clause in _COPYING_CLAUSES and Link.COPY in links:
        return binding.operand
    if binding and binding.clause == "map_vars" and Link.MAP in links:
        return getattr(binding.operand.owner, "var_ptr", None)
    return None


def trace(value: SSAValue, links: Link = Link.VIEW) -> Iterator[SSAValue]:
    """A value, then each that it derives from, for as long as the step is one of `links`."""
    seen: set[SSAValue] = set()
    current: SSAValue | None = value
    while current is not None and current not in seen:
        yield current
        seen.add(current)
        current = _before(current, links)


def origin(value: SSAValue, links: Link = Link.VIEW) -> SSAValue:
    """Where `trace` ends."""
    *_, last = trace(value, links)
    return last


def declaration_of(value: SSAValue, links: Link = Link.WHOLE) -> fir.DeclareOp | None:
    """The nearest declaration. By default, only that of a variable which `value` is all of."""
    owners = (each.owner for each in trace(value, links))
    return next((op for op in owners if isinstance(op, fir.DeclareOp)), None)


def flags_of(op: fir.DeclareOp | None) -> frozenset[fir.FortranVariableFlags]:
    return frozenset(op.fortran_attrs.data if op and op.fortran_attrs else ())


def is_declare_target(address: SSAValue) -> bool:
    source = origin(address, Link.WHOLE | Link.PART).owner
    variable = lookup_symbol(source, source.symbol) if isinstance(source, fir.AddrOfOp) else None
    return variable is not None and "omp.declare_target" in variable.attributes


def _held_variable(address: SSAValue) -> SSAValue:
    """The variable that a map names. Flang maps a dummy's descriptor through a temporary."""
    held = stored_value(address) or address
    if isinstance(held.owner, fir.LoadOp) and isinstance(held.type, fir.BaseBoxType):
        return held.owner.memref
    return held


def attributes_of(address: SSAValue) -> Collection[fir.FortranVariableFlags]:
    """The Fortran attributes of the whole variable that a map names."""
    return flags_of(declaration_of(_held_variable(address)))


def optional_variable(address: SSAValue) -> SSAValue | None:
    """The value to test with `fir.is_present`, if an address is that of an optional dummy."""
    is_optional = fir.FortranVariableFlags.OPTIONAL in attributes_of(address)
    return _held_variable(address) if is_optional else None
