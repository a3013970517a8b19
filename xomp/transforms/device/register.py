"""`omp-register-device`: start-up code that hands the device module to libomptarget.

It describes one image, with an entry for each kernel and each `declare target` variable, which
pairs an address on the host with a symbol's name on the device.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, i8
from xdsl.ir import Attribute, SSAValue
from xdsl.passes import ModulePass

from xomp.abi import layout, offload
from xomp.analysis.modules import device_module_of, shares_memory
from xomp.analysis.unit import unit_name
from xomp.dialects import llvm, omp, tgt
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, Operand
from xomp.rewrite.failure import fail
from xomp.transforms.device.device_module import Closure

DESCRIPTOR = ".omp_offloading.descriptor"
_DEVICE_ROUTINE = re.compile(
    r"__tgt_\w+|omp_(target_\w+|get_mapped_ptr|get_(num_devices|initial_device|device_num))_?"
)
_NO_DEVICE = {
    "cpu": "libomptarget offers no CPU device; is OMP_TARGET_OFFLOAD=disabled?",
    "cuda": "no CUDA device can run this program: there is no GPU, no driver (libcuda.so), "
    "or the GPU is not of the architecture that --arch named",
}
_DATA_DIRECTIVES = (omp.TargetDataOp, omp.StandaloneDataOp, omp.TargetAllocMemOp, tgt.DeviceOp)


def start_up_section(module: ModuleOp) -> str:
    """For code that uses libomptarget."""
    return offload.LATE_STARTUP_SECTION if unit_name(module) else offload.STARTUP_SECTION


def uses_devices(host: Symbols) -> bool:
    """Whether a program may reach libomptarget, which crashes if nothing is registered."""
    if unit_name(host.module) and Closure(host).resident_variables():
        return True
    return any(map(_DEVICE_ROUTINE.fullmatch, host.by_name)) or any(
        isinstance(op, _DATA_DIRECTIVES) for op in host.module.walk()
    )


def _constant(
    b: Builder, name: str, type: Attribute, fields: Callable[[Builder], Sequence[Operand]]
) -> llvm.GlobalOp:
    return b.define(name, type, lambda b: b.aggregate(type, fields(b)), constant=True)


def _entries(b: Builder, device: ModuleOp) -> tuple[llvm.GlobalOp, int]:
    host = b.symbols
    exported = Symbols(device).by_name
    kernels = [name for name, op in exported.items() if offload.KERNEL_ATTRIBUTE in op.attributes]
    rows = [(offload.region_id_name(name), name, 0) for name in kernels]
    for name in Closure(host).resident_variables():
        variable = host[name]
        assert isinstance(variable, llvm.GlobalOp)
        if size := layout.size_of(variable.global_type):
            rows.append((name, name, size))
    unified = shares_memory(host.module)

    def entries(b: Builder) -> list[SSAValue]:
        def entry(*fields: Operand) -> SSAValue:
            head = (0, offload.ENTRY_VERSION, offload.ENTRY_KIND_OPENMP)
            return b.aggregate(offload.ENTRY, [*head, *fields])

        listed = [entry(0, b.address_of(at), b.string(name), size) for at, name, size in rows]
        if unified:
            bits = offload.REQUIRES_UNIFIED_SHARED_MEMORY
            listed.append(entry(offload.ENTRY_FLAG_REQUIRES, 0, b.string(".requires"), 0, bits))
        return listed

    count = len(rows) + unified
    type = llvm.LLVMArrayType(count, offload.ENTRY)
    return _constant(b, ".omp_offloading.entries", type, entries), count


def _descriptor(b: Builder, device: ModuleOp | None) -> llvm.GlobalOp:
    """With no image, the runtime has no devices, and its routines work on the host's memory."""
    if device is None:
        return _constant(b, DESCRIPTOR, offload.BINARY_DESCRIPTOR, lambda b: ())
    entries, count = _entries(b, device)
    bounds = offload.image_bounds(unit_name(b.symbols.module))
    for bound in bounds:
        b.symbols.variable(bound, i8, b.location, constant=True, linkage="external")

    def entry_bounds(b: Builder) -> list[SSAValue]:
        return [b.address_of(entries), b.gep(offload.ENTRY, b.address_of(entries), count)]

    image = _constant(
        b,
        ".omp_offloading.image",
        offload.IMAGE,
        lambda b: [*map(b.address_of, bounds), *entry_bounds(b)],
    )
    return _constant(
        b,
        DESCRIPTOR,
        offload.BINARY_DESCRIPTOR,
        lambda b: [1, b.address_of(image), *entry_bounds(b)],
    )


@dataclass(frozen=True)
class RegisterDevicePass(ModulePass):
    name = "omp-register-device"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        host, device = Symbols(op), device_module_of(op)
        needed = device is not None or any(map(_DEVICE_ROUTINE.fullmatch, host.by_name))
        if not needed or DESCRIPTOR in host:
            return
        start = host.function(".omp_offloading.register", [], None, op.location)
        stop = host.function(".omp_offloading.unregister", [], None, op.location)
        b = Builder(host, stop.body.block, op.location)
        descriptor = _descriptor(b, device)
        b.call_runtime("__tgt_unregister_lib", b.address_of(descriptor))
        b.ret()

        b.move_to(start.body.block)
        b.call_runtime("__tgt_register_lib", b.address_of(descriptor))
        b.call_runtime("atexit", b.address_of(stop))
        if device is not None:
            kernels = (each for each in device.ops if offload.KERNEL_ATTRIBUTE in each.attributes)
            b.location = next(kernels, op).location
            # The runtime would quietly make the host the default device.
            with b.if_(b.icmp("eq", b.ask_runtime("omp_get_num_devices"), 0)):
                kind = getattr(device.attributes[offload.DEVICE_ATTRIBUTE], "data", "")
                fail(b, _NO_DEVICE.get(kind, "there is no device"))
        b.ret()
        b.run_at_start_up(start, start_up_section(op))
