"""`tgt-to-llvm`: calls libomptarget. No other pass knows `MEMBER_OF` or the argument arrays."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, i32
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass

from xomp.abi import offload
from xomp.analysis.modules import device_module_of
from xomp.dialects import llvm, tgt
from xomp.rewrite import Builder, apply_patterns, pattern, ptr
from xomp.rewrite.failure import fail
from xomp.rewrite.linking import call_linked
from xomp.transforms.libomptarget.arrays import build_arrays, rows_of
from xomp.transforms.libomptarget.mappers import lower_mapper
from xomp.transforms.libomptarget.words import erase_unused_entry, erase_with_entries

_CALL = "xomp.launch.call"
_MOST_DIRECT_PARAMETERS = 64
"""As many as `xomp.launch.kernel` has room for."""


@pattern
def lower_data_call(op: tgt.DataOp, b: Builder) -> None:
    arrays, rows = build_arrays(b, op), rows_of(op)
    b.call_runtime(op.ROUTINE, b.ident(), op.device, *arrays)
    returned = op.having(tgt.MapType.RETURN_PARAM) if op.results else ()
    addresses = [b.load(ptr, b.gep(ptr, arrays.bases, rows.index(entry))) for entry in returned]
    erase_with_entries(op, b, *addresses)


def grid_field(b: Builder, size: SSAValue) -> SSAValue:
    return b.aggregate(offload.GRID, [size, 1, 1])


def _define_call(b: Builder) -> None:
    """It passes as many parameters as the longest kernel takes: a callee ignores the surplus."""
    device = device_module_of(b.symbols.module)
    assert device is not None
    kernels = (op for op in device.ops if offload.KERNEL_ATTRIBUTE in op.attributes)
    counts = (len(op.function_type.inputs) for op in kernels if isinstance(op, llvm.FuncOp))
    width = max(count for count in counts if count <= _MOST_DIRECT_PARAMETERS)
    body = b.symbols.function(_CALL, [ptr, ptr], None, b.location).body.block
    b, (kernel, parameters) = b.at_end(body), body.args
    words = [b.load(ptr, b.gep(ptr, parameters, number)) for number in range(width)]
    b.call(kernel, llvm.LLVMFunctionType([ptr] * width), words)
    b.ret()


@pattern
def lower_launch(op: tgt.LaunchOp, b: Builder) -> None:
    version, kernel = offload.KERNEL_ARGUMENTS_VERSION, op.kernel.string_value()
    grid = (grid_field(b, op.teams), grid_field(b, op.threads))
    fields = [version, *build_arrays(b, op), op.trip_count or 0, 0, *grid]
    # The runtime modifies this struct, so it is filled again for every launch.
    arguments = b.spill(b.aggregate(offload.KERNEL_ARGUMENTS, fields))
    region_id = b.address_of(offload.region_id_name(kernel))
    operands = (b.ident(), op.device, op.teams, op.threads, region_id, arguments)
    if op.direct and op.parameter_count <= _MOST_DIRECT_PARAMETERS:
        if _CALL not in b.symbols:
            _define_call(b)
        memo = b.address_of(b.define(f"{kernel}.address", ptr))
        (status,) = call_linked(b, "xomp.launch.kernel", *operands, b.string(kernel), memo)
    else:
        status = b.ask_runtime(op.ROUTINE, *operands)
    with b.if_(b.icmp("ne", status, 0)):
        fail(b, "this target region could not be launched on device %d", b.resize(op.device, i32))
    erase_with_entries(op, b)


PATTERNS = (lower_data_call, lower_launch, lower_mapper, erase_unused_entry)


@dataclass(frozen=True)
class TgtToLLVMPass(ModulePass):
    name = "tgt-to-llvm"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, PATTERNS, backwards=True)
