"""The runtime calls that the data directives and the kernel launch have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from xomp.abi import offload
from xomp.abi.map_types import MOTION, MapType
from xomp.dialects import omp, tgt
from xomp.dialects.omp import ClauseMapFlags
from xomp.rewrite import Builder, Operand
from xomp.transforms.maps.entries import Entry, Label, emit_entries, is_refreshed, map_type_of
from xomp.transforms.maps.placement import Placement, mapper_of


def device_number(b: Builder, construct: omp.DeviceClause) -> SSAValue:
    """Read once, since the default device may change while a region runs."""
    if construct.device is None:
        return b.resize(b.ask_runtime("omp_get_default_device"), i64)
    asked = b.resize(construct.device, i64)
    host = b.resize(b.ask_runtime("omp_get_initial_device"), i64)
    return b.select(b.icmp("eq", asked, offload.INITIAL_DEVICE), host, asked)


def insert_call(b: Builder, call: tgt.DeviceOp) -> Sequence[SSAValue]:
    """Its routine is declared now, for the analyses that ask what a function leads to."""
    b.symbols.declare(call.ROUTINE, offload.SIGNATURES[call.ROUTINE], b.location)
    return b.insert(call)


def call_data(
    b: Builder, kind: type[tgt.DataOp], device: SSAValue, entries: Sequence[Entry]
) -> Sequence[SSAValue]:
    return insert_call(b, kind(device, emit_entries(b, entries))) if entries else ()


def _moving(places: Iterable[Placement], name: str = "") -> Iterator[tuple[Placement, str]]:
    """The nodes that move data, each with its name."""
    for place in places:
        node = place.node
        if not (node.is_partial or node.described or (node.by_copy and not node.path)):
            yield place, node.name or name
        yield from _moving(place.children, node.name or name)


def update(
    b: Builder,
    device: SSAValue,
    roots: Iterable[Placement],
    type_for: Callable[[Placement], MapType],
) -> None:
    """Copies each contiguous run by itself, so that the gaps of a section stay as they are."""
    for place, name in _moving(roots):
        if (type := type_for(place)) & MOTION:
            _update_runs(b, device, place, type, Label(name, place.node.op.location))


def _update_runs(
    b: Builder, device: SSAValue, place: Placement, type: MapType, name: Label
) -> None:
    mapper = mapper_of(b, place)

    def copy(offset: Operand, size: Operand) -> None:
        begin = b.offset(place.base, offset)
        entry = Entry(place.base, begin, size, type, name, mapper)
        call_data(b, tgt.DataUpdateOp, device, [entry])

    assert place.section is not None
    # The extents of an unallocated array are undefined, and could make any number of runs.
    with b.if_(place.exists) if place.exists else nullcontext():
        place.section.for_each_run(b, copy)


def as_written(place: Placement) -> MapType:
    return map_type_of(place.node) & (MOTION | MapType.PRESENT)


def refresh(b: Builder, device: SSAValue, roots: Iterable[Placement], way: ClauseMapFlags) -> None:
    """One direction of the `always` maps that `is_refreshed` takes from the runtime."""
    type = MapType.TO if way is ClauseMapFlags.TO else MapType.FROM

    def type_for(place: Placement) -> MapType:
        return type if is_refreshed(place.node) and way in place.node.flags else MapType.NONE

    update(b, device, roots, type_for)
