"""Traces an address back to its variable."""

from collections.abc import Collection, Iterator

from xdsl.ir import Operation, SSAValue

from xomp.dialects import fir
from xomp.dialects.symbols import Symbols

_SAME_VARIABLE = (fir.DeclareOp, fir.ConvertOp, fir.CoordinateOp, fir.ReboxOp, fir.VolatileCastOp)


def origins(value: SSAValue) -> Iterator[Operation]:
    """The ops that lead from an address back to the start of its variable."""
    while isinstance(op := value.owner, Operation):
        yield op
        if not isinstance(op, _SAME_VARIABLE):
            return
        value = op.operands[0]


def declaration_of(value: SSAValue) -> fir.DeclareOp | None:
    """The declaration of the whole variable that `value` is."""
    for op in origins(value):
        if isinstance(op, fir.DeclareOp | fir.CoordinateOp):
            return op if isinstance(op, fir.DeclareOp) else None
    return None


def is_declare_target(address: SSAValue, symbols: Symbols) -> bool:
    for op in origins(address):
        if isinstance(op, fir.AddrOfOp):
            variable = symbols.by_name.get(op.symbol.root_reference.data)
            return variable is not None and "omp.declare_target" in variable.attributes
    return False


def stored_value(temporary: SSAValue) -> SSAValue | None:
    """What Flang put in a temporary, so as to have an address to map."""
    if not isinstance(temporary.owner, fir.AllocaOp):
        return None
    users = (use.operation for use in temporary.uses)
    return next((op.operands[0] for op in users if isinstance(op, fir.StoreOp)), None)


def _held_variable(address: SSAValue) -> SSAValue:
    """The variable that a map names. Flang maps a dummy's descriptor through a temporary."""
    held = stored_value(address) or address
    if isinstance(held.owner, fir.LoadOp) and isinstance(held.type, fir.BaseBoxType):
        return held.owner.memref
    return held


def attributes_of(address: SSAValue) -> Collection[fir.FortranVariableFlags]:
    """The Fortran attributes of the whole variable that a map names."""
    declaration = declaration_of(_held_variable(address))
    return declaration.fortran_attrs.data if declaration and declaration.fortran_attrs else ()


def optional_variable(address: SSAValue) -> SSAValue | None:
    """The value to test with `fir.is_present`, if an address is that of an optional dummy."""
    is_optional = fir.FortranVariableFlags.OPTIONAL in attributes_of(address)
    return _held_variable(address) if is_optional else None
