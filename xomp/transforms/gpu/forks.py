"""`omp.teams` and `omp.parallel`, on threads that all exist from the start of the kernel.

In an SPMD kernel every thread runs the code around a region too, so the region just continues.

In a generic kernel that code is run by the block's last thread, the *main* one, while the others
wait at a barrier. For a parallel region it puts the region's number and captures in shared memory
and joins the barrier. The *workers* call the outlined region, and all meet again at its end.
"""

from collections.abc import Callable
from functools import partial

from xdsl.dialects.builtin import UnitAttr, i32, i64
from xdsl.ir import SSAValue

from xomp.abi import gpu
from xomp.dialects import omp
from xomp.dialects.diagnostics import unsupported
from xomp.rewrite import Builder, pattern
from xomp.rewrite.constructs import before_exits, on_entry, remove_clause
from xomp.transforms.gpu import hardware, reductions
from xomp.transforms.gpu.hardware import register
from xomp.transforms.gpu.program import SEQUENTIAL, enclosing_function
from xomp.transforms.gpu.team import Kernel, Setting, Team, TeamOf
from xomp.transforms.threads.outline import Captures, helper_function
from xomp.transforms.threads.reductions import reductions_of


def _at_most(b: Builder, limit: SSAValue, asked: SSAValue | None) -> SSAValue:
    """A clause's value, if that is positive and within the limit."""
    if asked is None:
        return limit
    below = b.min(b.sub(b.resize(asked, i64), 1), b.sub(b.resize(limit, i64), 1), "ult")
    return b.resize(b.add(below, 1), i32)


def _one_unless(b: Builder, condition: SSAValue | None, count: SSAValue) -> SSAValue:
    return b.select(condition, count, 1) if condition else count


def start_league(b: Builder, kernel: Kernel, op: omp.TeamsOp | None = None) -> SSAValue:
    """Makes the settings from the launch and the clauses, and gives the number of teams."""
    teams, threads = register(b, gpu.GRID_SIZE), register(b, gpu.BLOCK_SIZE)
    if kernel.has_workers:
        threads = b.sub(threads, 1)
    if op is not None:
        teams = _one_unless(b, op.if_expr, _at_most(b, teams, op.num_teams_upper))
        threads = _at_most(b, threads, op.thread_limit)
    kernel.set(b, Setting.NUM_TEAMS, teams)
    kernel.set(b, Setting.THREAD_LIMIT, threads)
    kernel.set(b, Setting.MAX_THREADS, threads)
    return teams


@pattern
def lower_teams(op: omp.TeamsOp, b: Builder, team_of: TeamOf) -> None:
    team = team_of(op)
    kernel, items = team.kernel, reductions_of(op, b.symbols)
    if enclosing_function(op) is not kernel.function:
        raise unsupported("'teams' in a procedure that a GPU kernel calls", op)
    if items and kernel.type is omp.KernelType.BARE:
        raise unsupported("a reduction in a bare kernel", op)
    start = on_entry(b, op.region)
    copies = [item.create(start) for item in items]
    for end in before_exits(b, op.region):
        # In an SPMD kernel, thread 0 has the copy that the team's threads reduced into.
        thread = 0 if kernel.has_workers else register(end, gpu.THREAD_INDEX)
        for item, copy in zip(items, copies, strict=True):
            with end.if_(end.icmp("eq", thread, 0)):
                reductions.combine_atomically(end, item, copy)
            item.destroy(end, copy)
    remove_clause(op, "reduction", copies)
    if kernel.is_exact:
        b.inline(op.region)
    else:
        with b.if_(b.icmp("slt", register(b, gpu.BLOCK_INDEX), start_league(b, kernel, op))):
            b.inline(op.region)
    b.erase(op)


@pattern
def lower_parallel(op: omp.ParallelOp, b: Builder, team_of: TeamOf) -> None:
    team = team_of(op)
    kernel, items = team.kernel, reductions_of(op, b.symbols)
    start = on_entry(b, op.region)
    copies = [item.create(start) for item in items]
    for end in before_exits(b, op.region):
        reductions.finish(end, Team(kernel, team.level + 1), items, copies)
    remove_clause(op, "reduction", copies)
    if team.level > 0 or kernel.is_exact:
        b.inline(op.region)
    else:
        asked = op.num_threads or kernel.get(b, Setting.MAX_THREADS)
        size = _at_most(b, kernel.get(b, Setting.THREAD_LIMIT), asked)
        kernel.set(b, Setting.NUM_THREADS, _one_unless(b, op.if_expr, size))
        if kernel.has_workers:
            _hand_to_workers(b, kernel, op)
        else:
            _work_or_stand_by(b, kernel, partial(b.inline, op.region))
    b.erase(op)


def _work_or_stand_by(b: Builder, kernel: Kernel, work: Callable[[], object]) -> None:
    def take_part() -> None:
        work()
        hardware.vote(b, goes_on=False)

    is_member = b.icmp("slt", register(b, gpu.THREAD_INDEX), kernel.get(b, Setting.NUM_THREADS))
    b.if_else(is_member, take_part, lambda: hardware.stand_by(b))


def _hand_to_workers(b: Builder, kernel: Kernel, op: omp.ParallelOp) -> None:
    captures = Captures(op.region)
    function, inside = helper_function(b, "parallel", ())
    shared = partial(hardware.shared_variable, name=f"{function.sym_name.data}.captures")
    captures.unpack_and_inline(inside, shared(inside, type=captures.type))
    inside.ret()
    captures.store(b, shared(b, type=captures.type))
    kernel.regions.append(function)
    _wake_workers(b, kernel, len(kernel.regions))
    hardware.stand_by(b)


def _wake_workers(b: Builder, kernel: Kernel, region: int) -> None:
    kernel.set(b, Setting.REGION, region)
    hardware.vote(b, goes_on=True)


def add_workers(b: Builder, kernel: Kernel) -> None:
    """Keeps a generic kernel's code for the main thread, and sends the others to wait for work."""
    function = kernel.function
    inputs = function.function_type.inputs.data
    main, _ = helper_function(b, "main", inputs)
    # The two exchange bodies, so that the main thread's variables are not in every frame.
    entry = main.body.detach_block(0)
    function.body.move_blocks(main.body)
    function.body.add_block(entry)
    main.attributes[SEQUENTIAL] = function.attributes.pop(SEQUENTIAL)
    main.always_inline = UnitAttr()
    b = b.at_end(entry)
    is_main = b.icmp("eq", b.add(register(b, gpu.THREAD_INDEX), 1), register(b, gpu.BLOCK_SIZE))
    with b.if_(is_main):
        b.call_function(main, *entry.args)
        _wake_workers(b, kernel, 0)
        b.ret()
    b.resume(wait := b.new_block())
    hardware.vote(b, goes_on=False, bystander=True)
    region = kernel.get(b, Setting.REGION)
    with b.if_(b.icmp("eq", region, 0)):
        b.ret()

    def run_region() -> None:
        for number, function in enumerate(kernel.regions, 1):
            with b.if_(b.icmp("eq", region, number)):
                b.call_function(function)

    _work_or_stand_by(b, kernel, run_region)
    b.br(wait)
