"""How many teams a league has on a CPU, how many threads each, and how many run at once.

- What the program asks for is met exactly, whatever the cores. Requests sized for a GPU are cut
  down only where the program cannot tell.
- Without `num_teams`, a league whose only parallelism is `distribute` has one team per core,
  unless its teams would race on a shared scalar.
- Teams run at once as far as the cores go, if it is known how many threads each needs.
"""

from functools import reduce

from xdsl.dialects.builtin import LocationAttr, i32, i64
from xdsl.ir import SSAValue

from xomp.abi.names import IS_OURS
from xomp.analysis.reach import Reach, Reaches
from xomp.analysis.structure import constant_of
from xomp.analysis.unit import ask
from xomp.dialects import omp
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, Operand
from xomp.rewrite.constructs import constructs_in, enclosing
from xomp.transforms.threads import observers
from xomp.transforms.threads.runners import Shape

UNLIMITED = 2**31 - 1
_MODEST = 32
"""More teams or threads than this, and than there are cores, are meant for a GPU."""
_LIBOMP_LIMIT = 1024
"""The most threads in a league of libomp's."""
_START_UP = ".omp.lift_limits"


def as_count(b: Builder, value: SSAValue) -> SSAValue:
    """A clause's value as a positive `i32`."""
    return b.resize(b.max(b.min(b.resize(value, i64), UNLIMITED), 1), i32)


def _or_default(b: Builder, setting: str, default: Operand) -> SSAValue:
    value = b.ask_runtime(setting)
    return b.select(b.icmp("sgt", value, 0), value, b.const(default, i32))


def thread_limit(b: Builder, op: omp.TeamsOp) -> SSAValue:
    if op.thread_limit:
        return as_count(b, op.thread_limit)
    return _or_default(b, "omp_get_teams_thread_limit", UNLIMITED)


def if_modest(b: Builder, wanted: SSAValue, cores: SSAValue, otherwise: Operand) -> SSAValue:
    return b.select(b.icmp("sgt", wanted, b.max(cores, _MODEST)), otherwise, wanted)


def _count_teams(
    b: Builder, op: omp.TeamsOp, reach: Reach, cores: SSAValue, in_turn: bool
) -> SSAValue:
    kinds = set(map(type, constructs_in(op)))
    spreads = omp.DistributeOp in kinds and omp.ParallelOp not in kinds and not in_turn
    natural = cores if spreads and not observers.writes_shared_scalar(op) else 1
    if not op.num_teams_upper:
        teams = _or_default(b, "omp_get_max_teams", natural)
    elif observers.any_number_of_teams_would_do(op, reach):
        teams = if_modest(b, as_count(b, op.num_teams_upper), cores, natural)
    else:
        teams = as_count(b, op.num_teams_upper)
    return b.select(op.if_expr, teams, 1) if op.if_expr else teams


def _threads_asked(b: Builder, op: omp.TeamsOp, region: omp.ParallelOp) -> SSAValue | None:
    """What a `num_threads` clause asks for, if that is known outside the league."""
    assert region.num_threads is not None
    if (known := constant_of(region.num_threads)) is not None:
        return as_count(b, b.const(known))
    if op.is_ancestor(region) and not op.is_ancestor(region.num_threads.owner):
        return as_count(b, region.num_threads)
    return None


def takes_turns_across_units(op: omp.TeamsOp, reach: Reach, symbols: Symbols) -> bool:
    """Other compilers' code asks libomp for its team, so libomp must then know of every one."""
    if not (reach.is_open and (op.num_teams_upper or op.thread_limit)):
        return False
    topics = [IS_OURS.format(name) for name in reach.outside]
    return len(ask(symbols.module, *topics)) == len(topics)


def choose_shape(b: Builder, op: omp.TeamsOp, reaches: Reaches) -> Shape:
    reach = reaches.of(op)
    asked = [_threads_asked(b, op, region) for region in reach.parallels if region.num_threads]
    if reach.is_open:
        in_turn = takes_turns_across_units(op, reach, b.symbols)
    else:
        in_turn = None in asked or observers.needs_ordinary_regions(reach, reaches)
    cores, allowed = b.ask_runtime("omp_get_max_threads"), b.ask_runtime("omp_get_thread_limit")
    teams = _count_teams(b, op, reach, cores, in_turn)
    given = thread_limit(b, op)
    limit = b.min(given, allowed)
    share = cores if in_turn else b.max(b.binary("sdiv", cores, teams), 1)
    threads = b.min(if_modest(b, given, cores, share), limit)
    if in_turn:
        return Shape(teams, b.const(1, i32), limit, threads)

    wanted = reduce(b.max, (count or cores for count in asked), threads)
    width = b.min(wanted, limit) if reach.parallels or reach.is_open else b.const(1, i32)
    if reach.is_open:
        room = b.min(allowed, _LIBOMP_LIMIT)
        teams = runners = b.min(teams, room)
        width = b.min(b.min(width, cores), b.binary("sdiv", room, runners))
    else:
        room = b.min(b.min(cores, allowed), b.ask_runtime("omp_get_num_procs"))
        runners = b.max(b.min(teams, b.binary("sdiv", room, width)), 1)
    is_alone = b.icmp("eq", runners, 1)
    limit = b.select(is_alone, limit, width)
    return Shape(teams, runners, limit, b.min(threads, limit))


def cut_down_loops(op: omp.TeamsOp, reach: Reach, symbols: Symbols) -> None:
    """Gives a core's worth of threads to each parallel loop that asks for a GPU's."""
    for region in () if reach.may_ask_runtime else reach.parallels:
        threads = region.num_threads
        if threads is None or (constant_of(threads) or UNLIMITED) <= _MODEST:
            continue
        if op.is_ancestor(region) and _is_one_loop(region):
            b = Builder.before(region, symbols)
            cores = b.ask_runtime("omp_get_max_threads")
            region.set_clause("num_threads", [if_modest(b, as_count(b, threads), cores, cores)])


def _is_one_loop(region: omp.ParallelOp) -> bool:
    children = (op for op in constructs_in(region) if enclosing(op) is region)
    kinds = [type(op) for op in children if not isinstance(op, omp.BarrierOp)]
    return kinds in ([omp.DistributeOp], [omp.WsloopOp])


def lift_limit(symbols: Symbols, location: LocationAttr) -> None:
    """Start-up code that lets a league of libomp's have more threads than there are cores."""
    if _START_UP not in symbols:
        b = Builder.start_up(symbols, _START_UP, location)
        b.call_runtime("kmp_set_defaults", b.string(f"KMP_TEAMS_THREAD_LIMIT={_LIBOMP_LIMIT}"))
        b.ret()
