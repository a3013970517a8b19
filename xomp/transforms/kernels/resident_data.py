"""Which integers may have a value on the device that the host does not know."""

from collections.abc import Iterator
from functools import cached_property

from xdsl.dialects.builtin import IntegerType, ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue

from xomp.dialects import fir, omp
from xomp.transforms.codegen.references import closure
from xomp.transforms.symbols import Symbols

Component = tuple[Attribute, tuple[int, ...]]
"""A record type, and positions in it."""

_STEPS = fir.CoordinateOp | fir.ArrayCoorOp | fir.BoxAddrOp | fir.LoadOp


def path_to(address: SSAValue) -> Iterator[SSAValue]:
    """An address, then those of what it is a part of or is pointed to by, up to its variable."""
    yield address
    while isinstance(op := address.owner, _STEPS):
        yield (address := op.operands[0])


def component_of(address: SSAValue) -> Component | None:
    """The innermost component that an address is in."""
    for step in (each.owner for each in path_to(address)):
        if isinstance(step, fir.CoordinateOp) and step.field_indices is not None:
            positions = tuple(index for index in step.indices if isinstance(index, int))
            return fir.scalar_type(step.ref.type), positions
    return None


def _is_only_read(value: SSAValue) -> bool:
    return isinstance(value.type, IntegerType) or all(
        isinstance(user, fir.BoxDimsOp)
        or (isinstance(user, _STEPS) and _is_only_read(user.results[0]))
        for user in (use.operation for use in value.uses)
    )


def _kept_types(op: Operation) -> Iterator[Attribute]:
    """The types of what this op leaves on the device between kernels."""
    if isinstance(op, fir.GlobalOp) and "omp.declare_target" in op.attributes:
        yield op.type
    elif isinstance(op, omp.TargetDataOp | omp.TargetEnterDataOp):
        maps = (value.owner for value in op.map_vars)
        yield from (info.var_type for info in maps if isinstance(info, omp.MapInfoOp))


class ResidentData:
    def __init__(self, module: ModuleOp) -> None:
        self._module = module
        everything = list(module.walk())
        self.targets = [op for op in everything if isinstance(op, omp.TargetOp)]
        self._kept = {fir.scalar_type(type) for op in everything for type in _kept_types(op)}

    def __bool__(self) -> bool:
        """Where nothing outlives a kernel, each launch copies in what it uses."""
        return bool(self._kept)

    @cached_property
    def _written_on_device(self) -> set[Component | None]:
        code = (op for root in closure(self.targets, Symbols(self._module)) for op in root.walk())
        addresses = (op.res for op in code if isinstance(op, fir.CoordinateOp))
        return {component_of(address) for address in addresses if not _is_only_read(address)}

    def may_differ(self, address: SSAValue) -> bool:
        """Of components, only those that device code writes.

        Programs often leave a record's sizes unmapped, since Flang and gfortran read the host's.
        """
        if (component := component_of(address)) is not None:
            return component in self._written_on_device
        return any(isinstance(type, IntegerType) for type in self._kept)
