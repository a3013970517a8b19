"""Which numbers may have a value on the device that the host does not know."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from xdsl.dialects.builtin import AnyFloat, IntegerType, ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue

from xomp.analysis.addresses import (
    Link,
    attributes_of,
    declaration_of,
    link_of,
    stored_value,
    trace,
)
from xomp.analysis.call_graph import CallGraph
from xomp.analysis.map_tree import MapNode, Path, read_trees
from xomp.analysis.unit import ask, tell, unit_name
from xomp.dialects import fir, omp
from xomp.dialects.omp import ClauseMapFlags

Component = tuple[Attribute, tuple[int, ...]]
"""A record type, and positions in it."""

Variable = tuple[Attribute | None, bool]
"""A name, and whether the storage may have other names."""

NUMBERS = IntegerType | AnyFloat
_KEEPERS = omp.TargetDataOp | omp.TargetEnterDataOp
_PLACERS = _KEEPERS | omp.TargetUpdateOp | omp.DeclareMapperInfoOp
_STEPS = Link.PART | Link.ELEMENT | Link.DATA | Link.POINTER
_KEEPS, _WRITES, _LEAVES_UNSET = "keeps a {} on the device", "writes {}", "leaves {} unset"


def _topic(form: str, component: Component) -> str:
    record, positions = component
    return form.format(f"{getattr(record, 'type_name', record.name)}{list(positions)}")


def path_to(address: SSAValue) -> Iterator[SSAValue]:
    """An address, then those of what it is a part of or is pointed to by, up to its variable."""
    return trace(address, _STEPS)


def component_of(address: SSAValue) -> Component | None:
    """The innermost component that an address is in."""
    for step in (each.owner for each in path_to(address)):
        if isinstance(step, fir.CoordinateOp) and step.field_indices is not None:
            positions = tuple(index for index in step.indices if isinstance(index, int))
            return fir.scalar_type(step.ref.type), positions
    return None


def _is_only_read(value: SSAValue) -> bool:
    return isinstance(value.type, NUMBERS) or all(
        isinstance(user, fir.BoxDimsOp)
        or (
            (isinstance(user, fir.LoadOp) or link_of(user) & _STEPS)
            and _is_only_read(user.results[0])
        )
        for user in (use.operation for use in value.uses)
    )


def _kept_types(op: Operation) -> Iterator[Attribute]:
    """The types of what this op leaves on the device between kernels."""
    if isinstance(op, fir.GlobalOp) and "omp.declare_target" in op.attributes:
        yield op.type
    elif isinstance(op, _KEEPERS):
        maps = (value.owner for value in op.map_vars)
        yield from (info.var_type for info in maps if isinstance(info, omp.MapInfoOp))


def _components_in(type: Attribute, seen: set[Attribute]) -> Iterator[Component]:
    record = fir.scalar_type(type)
    if isinstance(record, fir.RecordType) and record not in seen:
        seen.add(record)
        for number, field in enumerate(record.field_types):
            yield record, (number,)
            if not fir.is_pointer(field):
                yield from _components_in(field, seen)


def _unlisted(
    type: Attribute, listed: list[Path], span: tuple[Path, Path], prefix: Path = ()
) -> Iterator[Component]:
    """The components within a span of members that are not themselves listed."""
    record = fir.scalar_type(type)
    if not isinstance(record, fir.RecordType):
        return
    for number, field in enumerate(record.field_types):
        path = (*prefix, number)
        if path in listed:
            continue
        if any(other[: len(path)] == path for other in listed):
            yield from _unlisted(field, listed, span, path)
        elif span[0] < path < span[1]:
            yield record, (number,)
            yield from _components_in(field, set())


def _placed(tree: MapNode, in_mapper: bool) -> Iterator[tuple[Component, bool]]:
    """Each component that a map gives room on the device, and whether it sends its value."""
    for node in tree.walk():
        is_sent = ClauseMapFlags.TO in node.data.flags
        members = [child.path for child in node.children if not child.is_pointee]
        if members and (node.is_partial or node.is_pointee):
            # A mapper may serve an array, which is allocated whole.
            span = ((), (sys.maxsize,)) if in_mapper else (min(members), max(members))
            yield from ((each, False) for each in _unlisted(node.op.var_type, members, span))
        elif not node.described:
            own = component_of(node.op.var_ptr)
            inner = _components_in(node.op.var_type, set())
            yield from ((each, is_sent) for each in (own, *inner) if each is not None)


def _variable(address: SSAValue) -> Variable:
    *_, whole = path_to(stored_value(address) or address)
    if (declaration := declaration_of(whole)) is None:
        return None, True
    is_pointer = fir.FortranVariableFlags.POINTER in attributes_of(whole)
    is_own = isinstance(declaration.memref.owner, fir.AllocaOp | fir.AddrOfOp)
    return declaration.uniq_name, is_pointer or not is_own


class ResidentData:
    def __init__(self, module: ModuleOp) -> None:
        self._module = module
        everything = list(module.walk())
        self.targets = [op for op in everything if isinstance(op, omp.TargetOp)]
        self._directives = [op for op in everything if isinstance(op, _PLACERS)]
        self._kept = {fir.scalar_type(type) for op in everything for type in _kept_types(op)}

    def __bool__(self) -> bool:
        """Where nothing outlives a kernel, each launch copies in what it uses."""
        return bool(self._kept or unit_name(self._module))

    def tell_other_units(self) -> None:
        if unit_name(self._module):
            kept = (_KEEPS.format(type(each).__name__) for each in self._kept)
            written = (_topic(_WRITES, each) for each in self._written_on_device if each)
            unset = (_topic(_LEAVES_UNSET, each) for each, v in self._left_unset.items() if v)
            tell(self._module, *kept, *written, *unset)

    def _keeps(self, kind: type[Attribute]) -> bool:
        is_kept_here = any(isinstance(kept, kind) for kept in self._kept)
        return is_kept_here or bool(ask(self._module, _KEEPS.format(kind.__name__)))

    def _is_written(self, component: Component) -> bool:
        is_written_here = component in self._written_on_device
        return is_written_here or bool(ask(self._module, _topic(_WRITES, component)))

    @cached_property
    def _written_on_device(self) -> set[Component | None]:
        code = (
            op for root in CallGraph(self._module).needed_by(*self.targets) for op in root.walk()
        )
        addresses = (op.res for op in code if isinstance(op, fir.CoordinateOp))
        return {component_of(address) for address in addresses if not _is_only_read(address)}

    @cached_property
    def _left_unset(self) -> dict[Component, set[Variable]]:
        """For each component, the variables where it gets room on the device but never a value."""
        unset: dict[Component, set[Variable]] = defaultdict(set)
        sent: list[tuple[Component, Variable]] = []
        for directive in self._directives:
            in_mapper = isinstance(directive, omp.DeclareMapperInfoOp)
            for tree in read_trees(directive):
                variable = (None, True) if in_mapper else _variable(tree.op.var_ptr)
                for component, is_sent in _placed(tree, in_mapper):
                    if is_sent and variable[0] is not None:
                        sent.append((component, variable))
                    elif not is_sent and not isinstance(directive, omp.TargetUpdateOp):
                        unset[component].add(variable)
        for component, variable in sent:
            unset[component].discard(variable)
        return unset

    def _may_be_unset(self, component: Component, address: SSAValue) -> bool:
        name, has_aliases = _variable(address)
        others = self._left_unset[component]
        if any(has_aliases or is_alias or other == name for other, is_alias in others):
            return True
        return bool(ask(self._module, _topic(_LEAVES_UNSET, component)))

    def may_differ(self, address: SSAValue) -> bool:
        """Programs often leave a record's sizes unset, since Flang and gfortran read the host's."""
        if (component := component_of(address)) is None:
            return self._keeps(type(fir.unwrap_reference(address.type)))
        if self._is_written(component):
            return True
        return self._keeps(fir.RecordType) and not self._may_be_unset(component, address)

    def may_be_absent(self, address: SSAValue) -> bool:
        """Whether this is a component that a program need not have put on the device."""
        component = component_of(address)
        return component is not None and not self._is_written(component)
