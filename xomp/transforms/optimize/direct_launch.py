"""`omp-call-resident-kernels`: on the CPU device, call a kernel whose data is all present.

Even an empty launch costs libomptarget microseconds, as long as a short parallel loop. But a CPU
kernel is a function in this process. So a `direct` launch first surveys its entries, and if none
has anything to do, it calls the kernel with their device addresses (`xomp/runtime/launch.mlir`).

It then holds no reference to the data, so no other thread may be able to unmap it: a launch from a
team, or from a library, goes through libomptarget, as do all if other people's code could call ours
on threads of its own. So does every launch that is being traced.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import LocationAttr, ModuleOp, StringAttr, UnitAttr, i8
from xdsl.passes import ModulePass

from xomp.abi import offload
from xomp.abi.names import DIRECT_LAUNCHES, MAY_UNMAP_FOR_OTHERS
from xomp.analysis.call_graph import INDIRECT, CallGraph
from xomp.analysis.modules import device_module_of
from xomp.analysis.outside import is_foreign, reached_from_entries, reached_from_outside
from xomp.analysis.structure import descendants
from xomp.analysis.unit import tell, unit_name
from xomp.dialects import tgt
from xomp.dialects.symbols import Symbols, set_visibility
from xomp.rewrite import Builder
from xomp.rewrite.linking import call_linked
from xomp.transforms.device.register import DESCRIPTOR, start_up_section

_START_UP = "xomp.launch.start"
_UNMAPPING = (tgt.LaunchOp.ROUTINE, tgt.DataEndOp.ROUTINE)


def _choose_device(symbols: Symbols, location: LocationAttr) -> None:
    """Only in an executable is the first device image to be loaded sure to be this program's."""
    function = symbols.function(_START_UP, (), None, location)
    b = Builder(symbols, function.body.block, location)
    b.run_at_start_up(function, start_up_section(symbols.module))
    if unit_name(symbols.module):
        permit = symbols.variable(DIRECT_LAUNCHES, i8, location, linkage="extern_weak")
        set_visibility(permit, "hidden")
        is_executable = b.icmp("ne", b.address_of(permit), 0)
    else:
        is_executable = b.icmp(
            "eq", b.ask_runtime("dlsym", 0, b.string("main")), b.address_of("main")
        )
    with b.if_(is_executable):
        call_linked(b, "xomp.launch.choose_device")
    b.ret()


def _may_be_unmapped_meanwhile(host: Symbols) -> bool:
    return not reached_from_outside(CallGraph(host)).isdisjoint(_UNMAPPING)


def _tell_link(host: Symbols) -> None:
    """For a unit, the link decides `_may_be_unmapped_meanwhile`."""
    entered = reached_from_entries(CallGraph(host))
    if any(name in (*_UNMAPPING, INDIRECT) or is_foreign(host[name]) for name in entered):
        tell(host.module, MAY_UNMAP_FOR_OTHERS)


def _can_be_surveyed(launch: tgt.LaunchOp, host: Symbols) -> bool:
    """A mapper that calls libomptarget itself cannot serve a survey."""
    mappers = [op.mapper_function for op in launch.listed if isinstance(op, tgt.EntryOp)]
    if any(mappers) and "__tgt_push_mapper_component" in host:
        return False
    named = (host[name] for name in mappers if isinstance(name, str))
    return all(isinstance(mapper, tgt.MapperOp) for mapper in named)


@dataclass(frozen=True)
class CallResidentKernelsPass(ModulePass):
    """Marks the launches that may call their kernel."""

    name = "omp-call-resident-kernels"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        host, device = Symbols(op), device_module_of(op)
        if is_unit := bool(unit_name(op)):
            _tell_link(host)
        # Start-up code runs in order, and the image must be registered first.
        if device is None or DESCRIPTOR not in host or _START_UP in host:
            return
        if not (is_unit or "main" in host):
            return
        if device.attributes[offload.DEVICE_ATTRIBUTE] != StringAttr("cpu"):
            return
        launches = [each for each in descendants(op) if type(each) is tgt.LaunchOp]
        if not (launches := [each for each in launches if _can_be_surveyed(each, host)]):
            return
        for routine in _UNMAPPING:
            host.declare(routine, offload.SIGNATURES[routine], op.location)
        if is_unit or not _may_be_unmapped_meanwhile(host):
            _choose_device(host, launches[0].location)
            for launch in launches:
                launch.direct = UnitAttr()
