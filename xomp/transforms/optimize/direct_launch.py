"""`omp-call-resident-kernels`: on the CPU device, call a kernel whose data is all present.

Even an empty launch costs libomptarget microseconds, as long as a short parallel loop. But a CPU
kernel is a function in this process. So each launch first surveys its map entries (`resident`),
and if none has anything to do, it calls the kernel with their device addresses.

It then holds no reference to the data, so no other thread may be able to unmap it: a launch from a
team, or from a library, goes through libomptarget, as do all if other people's code could call ours
on threads of its own (`uses`). So does every launch that is being traced.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import LocationAttr, ModuleOp, StringAttr, SymbolRefAttr, i8, i32, i64
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass

from xomp.abi import offload
from xomp.abi.map_types import MapType
from xomp.abi.names import DIRECT_LAUNCHES, MAY_UNMAP_FOR_OTHERS
from xomp.abi.offload import KernelField
from xomp.analysis.call_graph import INDIRECT, CallGraph, callee_of
from xomp.analysis.outside import is_foreign, reached_from_entries, reached_from_outside
from xomp.analysis.structure import descendants
from xomp.analysis.unit import tell, unit_name
from xomp.dialects import llvm
from xomp.dialects.symbols import Symbols, set_visibility
from xomp.rewrite import Builder, ptr
from xomp.transforms.offload.device_module import device_module_of
from xomp.transforms.offload.launch import LAUNCH, REGION_ID_OPERAND
from xomp.transforms.offload.register import DESCRIPTOR, region_id_name, start_up_section
from xomp.transforms.optimize.resident import Survey, has_any
from xomp.transforms.threads.constructs import erase

_LAUNCHER = "xomp.launch"
_MAPPER_CALLS = ("__tgt_push_mapper_component", "__tgt_mapper_num_components")
_UNMAPPING = (LAUNCH, "__tgt_target_data_end_mapper")
_TRACERS = ("LIBOMPTARGET_INFO", "LIBOMPTARGET_PROFILE", "OMP_TOOL_LIBRARIES")
_NO_DEVICE = -(1 << 63)
_MOST_PARAMETERS = 64
"""Every call passes as many as the longest kernel takes: a callee ignores the surplus."""
_ENTRY_ARRAYS = (KernelField.BASES, KernelField.BEGINS, KernelField.SIZES, KernelField.TYPES)


def _leave_if(b: Builder, condition: SSAValue, arguments: Sequence[SSAValue]) -> None:
    with b.if_(condition):
        b.ret(b.ask_runtime(LAUNCH, *arguments))


def _choose_device(symbols: Symbols, location: LocationAttr) -> llvm.GlobalOp:
    """Start-up code that sets a variable to the one device whose kernels may be called.

    Each device loads its own image on first use, and `dlsym` finds the first to be loaded. Only in
    an executable is that sure to be this program's.
    """
    function = symbols.function(f"{_LAUNCHER}.choose_device", (), None, location)
    b = Builder(symbols, function.body.block, location)
    b.run_at_start_up(function, start_up_section(symbols.module))
    chosen = b.define(f"{_LAUNCHER}.device", i64, lambda b: b.const(_NO_DEVICE))
    if unit_name(symbols.module):
        permit = symbols.variable(DIRECT_LAUNCHES, i8, location, linkage="extern_weak")
        set_visibility(permit, "hidden")
        is_executable = b.icmp("ne", main := b.address_of(permit), 0)
    else:
        main = b.address_of("main")
        is_executable = b.icmp("eq", b.ask_runtime("dlsym", 0, b.string("main")), main)
    untraced = (b.icmp("eq", b.ask_runtime("getenv", b.string(v)), 0) for v in _TRACERS)
    with b.if_(b.all(is_executable, *untraced)):
        number = b.ask_runtime("omp_get_default_device")
        with b.if_(b.icmp("ult", number, b.ask_runtime("omp_get_num_devices"))):
            b.call_runtime("omp_get_mapped_ptr", main, number)
            b.store(b.resize(number, i64), b.address_of(chosen))
    b.ret()
    return chosen


def _survey_entries(b: Builder, survey: Survey, arguments: SSAValue, words: SSAValue) -> None:
    """Also writes the kernel's parameters to `words`."""
    fields = b.load(offload.KERNEL_ARGUMENTS, arguments)
    mappers = b.extract(fields, KernelField.MAPPERS)
    b.store(words, cursor := b.alloca(ptr))
    with b.loop(0, b.resize(b.extract(fields, KernelField.COUNT), i64)) as index:
        base, begin, size, type = (
            b.load(kind, b.gep(kind, b.extract(fields, array), index))
            for array, kind in zip(_ENTRY_ARRAYS, (ptr, ptr, i64, i64), strict=True)
        )
        (mapper,) = b.if_else(
            b.icmp("ne", mappers, 0),
            lambda: [b.load(ptr, b.gep(ptr, mappers, index))],
            lambda: [mappers],
        )

        def through_mapper() -> Sequence[SSAValue]:
            b.call(mapper, offload.MAPPER, (survey.handle(b), base, begin, size, type, 0))
            return [survey.visit(b, base, begin, 0, 0)]

        is_literal = has_any(b, type, MapType.LITERAL)
        (word,) = b.if_else(
            b.binary("or", is_literal, b.icmp("eq", mapper, 0)),
            lambda: [survey.visit(b, base, begin, size, type)],
            through_mapper,
        )
        with b.if_(has_any(b, type, MapType.TARGET_PARAM)):
            b.store(word, slot := b.load(ptr, cursor))
            b.store(b.gep(ptr, slot, 1), cursor)


def _define_launcher(
    symbols: Symbols, location: LocationAttr, survey: Survey, width: int
) -> llvm.FuncOp:
    """It takes a launch's arguments, then the kernel's name and a place to keep its address."""
    inputs = (*offload.SIGNATURES[LAUNCH].inputs.data, ptr, ptr)
    function = symbols.function(_LAUNCHER, inputs, i32, location)
    b = Builder(symbols, function.body.block, location)
    *launch, name, memo = b.block.args
    ident, device, *_, arguments = launch
    chosen = b.load(i64, b.address_of(_choose_device(symbols, location)))

    _leave_if(b, b.icmp("ne", chosen, device), launch)
    _leave_if(b, b.icmp("ne", b.ask_runtime("__kmpc_global_thread_num", ident), 0), launch)
    _leave_if(b, b.icmp("ne", b.ask_runtime("omp_get_level"), 0), launch)
    _leave_if(b, b.icmp("ne", b.ask_runtime("omp_get_num_teams"), 1), launch)
    with b.if_(b.icmp("eq", b.load(ptr, memo), 0)):
        b.store(b.ask_runtime("dlsym", 0, name), memo)
    _leave_if(b, b.icmp("eq", kernel := b.load(ptr, memo), 0), launch)

    survey.begin(b, b.resize(device, i32))
    words = b.alloca(ptr, width)
    _survey_entries(b, survey, arguments, b.gep(ptr, words, 1))
    _leave_if(b, b.icmp("eq", survey.is_all_idle(b), 0), launch)
    # The first parameter is libomptarget's own, and null on this device.
    parameters = [b.zero(), *(b.load(ptr, b.gep(ptr, words, n)) for n in range(1, width))]
    b.call(kernel, llvm.LLVMFunctionType([ptr] * width), parameters)
    b.ret(b.const(0, i32))
    return function


def _region_id_of(launch: llvm.CallOp) -> str:
    source = launch.operands[REGION_ID_OPERAND].owner
    return source.global_name.string_value() if isinstance(source, llvm.AddressOfOp) else ""


def _may_be_unmapped_meanwhile(host: Symbols) -> bool:
    return not reached_from_outside(CallGraph(host)).isdisjoint(_UNMAPPING)


def _tell_link(host: Symbols) -> None:
    """For a unit, the link decides `_may_be_unmapped_meanwhile`."""
    entered = reached_from_entries(CallGraph(host))
    if any(name in (*_UNMAPPING, INDIRECT) or is_foreign(host[name]) for name in entered):
        tell(host.module, MAY_UNMAP_FOR_OTHERS)


@dataclass(frozen=True)
class CallResidentKernelsPass(ModulePass):
    """Sends a program's launches through one function, which calls the kernel where it can."""

    name = "omp-call-resident-kernels"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        host, device = Symbols(op), device_module_of(op)
        if is_unit := bool(unit_name(op)):
            _tell_link(host)
        # Start-up code runs in order, and the image must be registered first.
        if device is None or DESCRIPTOR not in host or _LAUNCHER in host:
            return
        if not (is_unit or "main" in host):
            return
        if device.attributes[offload.DEVICE_ATTRIBUTE] != StringAttr("cpu"):
            return
        kernels = {
            region_id_name(kernel.sym_name.data): kernel
            for kernel in device.ops
            if isinstance(kernel, llvm.FuncOp) and offload.KERNEL_ATTRIBUTE in kernel.attributes
            if len(kernel.function_type.inputs) <= _MOST_PARAMETERS
        }
        functions = [function for function in op.ops if isinstance(function, llvm.FuncOp)]
        calls = [
            call for f in functions for call in descendants(f) if isinstance(call, llvm.CallOp)
        ]
        launches = [c for c in calls if callee_of(c) == LAUNCH and _region_id_of(c) in kernels]
        if not launches or (not is_unit and _may_be_unmapped_meanwhile(host)):
            return
        location = launches[0].location
        survey = Survey(host, location)
        width = max(len(kernel.function_type.inputs) for kernel in kernels.values())
        launcher = _define_launcher(host, location, survey, width)
        stand_ins = {name: survey.stand_in(name) for name in _MAPPER_CALLS if name in host}
        for call in calls:
            if stand_in := stand_ins.get(callee_of(call)):
                call.properties["callee"] = SymbolRefAttr(stand_in.sym_name)
        for call in launches:
            b, name = Builder.before(call, host), kernels[_region_id_of(call)].sym_name.data
            memo = b.address_of(b.define(f"{name}.address", ptr))
            status = b.call_function(launcher, *call.operands, b.string(name), memo)
            call.results[0].replace_all_uses_with(status.results[0])
            erase(call)
