"""The grid of a launch: how many blocks, of how many threads.

A kernel has no `_kernel_environment`, so libomptarget launches exactly what the host asks for.
The host code made here turns the program's clauses and the loop's trip count into that request.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import i32, i64
from xdsl.ir import Operation, SSAValue

from xomp.abi import gpu, offload
from xomp.abi.offload import KernelField
from xomp.analysis.call_graph import evident_callee
from xomp.analysis.structure import constant_of
from xomp.dialects import omp, tgt
from xomp.rewrite import Builder, Operand
from xomp.transforms.libomptarget.lower import grid_field

_SPMD_BLOCK = 256
_GENERIC_TEAM = 128
_UNCOUNTED_TEAMS = 128
"""About one for each multiprocessor, where the host cannot count a loop."""
_MOST_TEAMS = 16384
_MOST_COSTLY_TEAMS = 2048
"""Where each team ends with a reduction, or takes memory from the heap."""

_Type = omp.KernelType


@dataclass(frozen=True)
class Demands:
    """What a kernel's code means for its grid."""

    type: _Type
    one_team: bool
    counts_trips: bool
    forks: bool
    is_costly: bool
    team_sizes: Sequence[int | None]
    """The values of its `thread_limit` and `num_threads` clauses, where they are constants."""

    @staticmethod
    def of(code: Sequence[Operation], type: _Type, one_team: bool, counts_trips: bool) -> "Demands":
        parallels = [op for op in code if isinstance(op, omp.ParallelOp)]
        sizes = [op.num_threads for op in parallels]
        sizes += [op.thread_limit for op in code if isinstance(op, omp.TeamsOp)]
        is_costly = any(
            (isinstance(op, omp.TeamsOp) and op.reduction_vars) or evident_callee(op) == "malloc"
            for op in code
        )
        known = [constant_of(size) for size in sizes if size]
        return Demands(type, one_team, counts_trips, bool(parallels), is_costly, known)

    @property
    def largest_team(self) -> int:
        if self.type is _Type.BARE:
            return gpu.MAX_BLOCK
        usual = _GENERIC_TEAM if self.type is _Type.GENERIC else _SPMD_BLOCK
        most = gpu.MAX_BLOCK - gpu.WARP_SIZE * (self.type is _Type.GENERIC)
        return min(max([usual, *(size or most for size in self.team_sizes)]), most)

    @property
    def largest_block(self) -> int:
        """`ptxas` is told, and so leaves enough registers for every thread."""
        if self.type is not _Type.GENERIC:
            return self.largest_team
        return -(-self.largest_team // gpu.WARP_SIZE) * gpu.WARP_SIZE + 1 if self.forks else 1


def _divide_up(b: Builder, count: SSAValue, size: Operand) -> SSAValue:
    return b.binary("udiv", b.add(count, b.sub(size, 1)), size)


def _whole_warps(b: Builder, threads: SSAValue) -> SSAValue:
    return b.mul(_divide_up(b, threads, gpu.WARP_SIZE), gpu.WARP_SIZE)


def _or_else(b: Builder, asked: SSAValue, default: Operand) -> SSAValue:
    return b.select(b.icmp("sgt", asked, 0), asked, default)


def _block(b: Builder, demands: Demands, asked: SSAValue, trips: SSAValue) -> SSAValue:
    if demands.type is _Type.BARE:
        return _or_else(b, asked, 1)
    if demands.type is not _Type.GENERIC:
        usual: Operand = _SPMD_BLOCK
        if demands.counts_trips:
            usual = b.min(_whole_warps(b, b.max(trips, 1)), usual)
        return b.min(_or_else(b, asked, usual), demands.largest_team)
    if not demands.forks:
        return b.const(1)
    usual = max([_GENERIC_TEAM, *(size or _SPMD_BLOCK for size in demands.team_sizes)])
    # The main thread comes after the workers, in a warp of its own.
    return b.add(_whole_warps(b, b.min(_or_else(b, asked, usual), demands.largest_team)), 1)


def _grid(
    b: Builder, demands: Demands, asked: SSAValue, trips: SSAValue, block: SSAValue
) -> SSAValue:
    if demands.one_team or demands.type is _Type.BARE:
        return b.const(1) if demands.one_team else _or_else(b, asked, 1)
    if not demands.counts_trips:
        return _or_else(b, asked, _UNCOUNTED_TEAMS)
    most = _MOST_COSTLY_TEAMS if demands.is_costly else _MOST_TEAMS
    needed = trips if demands.type is _Type.GENERIC else _divide_up(b, trips, block)
    needed = b.min(needed, gpu.MAX_GRID if demands.type is _Type.SPMD_NO_LOOP else most)
    return _or_else(b, asked, b.max(needed, 1))


def _sizes(b: Builder, demands: Demands, *asked: SSAValue) -> tuple[SSAValue, SSAValue]:
    teams, threads, trips = (b.resize(value, i64) for value in asked)
    block = _block(b, demands, threads, trips)
    return b.resize(_grid(b, demands, teams, trips, block), i32), b.resize(block, i32)


def size_launch(b: Builder, launch: tgt.LaunchOp, demands: Demands) -> None:
    """Replaces the numbers of teams and threads that a launch asks for by its grid and block."""
    trips = launch.trip_count or b.const(0)
    launch.set_grid(*_sizes(b, demands, launch.teams, launch.threads, trips))


def size_call(b: Builder, call: Operation, demands: Demands) -> None:
    """The same, where the IR that xomp was given calls libomptarget itself."""
    ident, device, teams, threads, region_id, arguments = call.operands
    fields = b.load(offload.KERNEL_ARGUMENTS, arguments)
    sizes = _sizes(b, demands, teams, threads, b.extract(fields, KernelField.TRIP_COUNT))
    for size, field in zip(sizes, (KernelField.TEAMS, KernelField.THREADS), strict=True):
        fields = b.with_field(fields, grid_field(b, size), field)
    b.store(fields, arguments)
    b.replace(
        call, b.ask_runtime(tgt.LaunchOp.ROUTINE, ident, device, *sizes, region_id, arguments)
    )
