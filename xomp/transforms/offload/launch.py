"""The call that launches a kernel, with the grid that the host can work out for it."""

from dataclasses import dataclass

from xdsl.dialects.builtin import UnitAttr, i32, i64
from xdsl.ir import Operation, SSAValue

from xomp.abi import offload
from xomp.analysis.structure import constant_of
from xomp.dialects import llvm, omp
from xomp.rewrite import Builder, Operand
from xomp.transforms.offload.failure import fail
from xomp.transforms.offload.map_arrays import MapArrays

LAUNCH = "__tgt_target_kernel"
SIZE_OPERANDS, REGION_ID_OPERAND, ARGUMENTS_OPERAND = (2, 3), 4, 5
SIZE_FIELDS = (offload.KernelField.TEAMS, offload.KernelField.THREADS)
"""Where the call and its struct hold the numbers of teams and threads, which a GPU revises."""
COUNTS_TRIPS = "xomp.counts_trips"
"""On a launch whose trip count is that of the kernel's `distribute` loop, even if it is zero."""


@dataclass(frozen=True)
class Grid:
    """Zero leaves a number to the runtime."""

    teams: Operand
    threads: Operand
    trip_count: Operand

    @staticmethod
    def of(b: Builder, target: omp.TargetOp) -> "Grid":
        pairs = zip(target.block_args("host_eval_vars"), target.host_eval_vars, strict=True)
        on_host = dict[SSAValue, SSAValue](pairs)

        def known(value: SSAValue | None) -> Operand | None:
            if value is not None and value in on_host:
                return b.resize(on_host[value], i64)
            return constant_of(value) if value else None

        inside = list(target.walk())
        teams = next((op for op in inside if isinstance(op, omp.TeamsOp)), None)
        limits = [known(teams.thread_limit)] if teams else []
        if target.kernel_type and target.kernel_type.data is not omp.KernelType.GENERIC:
            parallel = next((op for op in inside if isinstance(op, omp.ParallelOp)), None)
            limits.append(known(parallel.num_threads) if parallel else None)
        threads: Operand = 0
        for limit in filter(None, limits):
            threads = limit if threads == 0 else b.min(threads, limit)

        trip_count: Operand = 0
        loops = [op.loop_nest for op in inside if isinstance(op, omp.DistributeOp)]
        if len(loops) == 1:
            ranges = (loops[0].loop_lower_bounds, loops[0].loop_upper_bounds, loops[0].loop_steps)
            trip_count = 1
            for lower, upper, step in zip(*(map(known, each) for each in ranges), strict=True):
                if lower is None or upper is None or not step:
                    trip_count = 0
                    break
                # Only a hint, so a range that excludes its bound may count one too many.
                trips = b.binary("sdiv", b.add(b.sub(upper, lower), step), step)
                trip_count = b.mul(trip_count, b.max(trips, 0))
        count = (known(teams.num_teams_upper) or 0) if teams else offload.NO_TEAMS
        return Grid(count, threads, trip_count)


def launch(
    b: Builder, device: SSAValue, region_id: Operation, arrays: MapArrays, grid: Grid
) -> None:
    teams, threads = b.resize(grid.teams, i32), b.resize(grid.threads, i32)
    sizes = llvm.LLVMArrayType(3, i32)
    fields = [
        offload.KERNEL_ARGUMENTS_VERSION,
        *arrays.arguments,
        grid.trip_count,
        0,
        b.aggregate(sizes, [teams]),
        b.aggregate(sizes, [threads]),
    ]
    # The runtime modifies this struct, so it is filled again for every launch.
    arguments = b.alloca(offload.KERNEL_ARGUMENTS)
    b.store(b.aggregate(offload.KERNEL_ARGUMENTS, fields), arguments)
    call = b.call_runtime(
        LAUNCH, b.ident(), device, teams, threads, b.address_of(region_id), arguments
    )
    if grid.trip_count != 0:
        call.attributes[COUNTS_TRIPS] = UnitAttr()
    with b.if_(b.icmp("ne", call.results[0], 0)):
        fail(b, "this target region could not be launched on device %d", b.resize(device, i32))
