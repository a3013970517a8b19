"""The grid that the host can work out for a kernel."""

from dataclasses import dataclass

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from xomp.abi import offload
from xomp.analysis.structure import constant_of
from xomp.dialects import omp
from xomp.rewrite import Builder, Operand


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
