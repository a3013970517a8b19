"""How many teams a league has on a CPU, and how many threads each.

Left alone, libomp makes one team, and never more threads than there are cores. xomp chooses the
shape itself, and lifts those limits when the program starts:

- Modest requests are met exactly, even on two cores. Those sized for a GPU are cut down:
  threads always, and teams where the program cannot tell.
- Without `num_teams`, a league whose only parallelism is `distribute` has one team per core,
  unless its teams would race on a shared scalar.
"""

from functools import reduce

from xdsl.dialects.builtin import LocationAttr, i8, i32, i64
from xdsl.dialects.llvm import LLVMArrayType
from xdsl.ir import SSAValue

from xomp.dialects import omp
from xomp.transforms.builder import Builder, Operand, constant_of
from xomp.transforms.symbols import Symbols
from xomp.transforms.threads.constructs import constructs_in, on_entry
from xomp.transforms.threads.libomp import Thread
from xomp.transforms.threads.observers import only_distributes, writes_shared_scalar

LEAGUE_LIMIT = 1024
"""The most threads in all the teams of a league."""
MODEST_TEAM = 32
"""The largest team that is made on request, unless there are more cores."""
_GUESSED_TEAM = 8
"""The threads set aside for a `num_threads` that is computed inside the league."""

_START_UP = ".omp.lift_limits"
_SETTINGS = f"KMP_TEAMS_THREAD_LIMIT={LEAGUE_LIMIT}|OMP_NUM_THREADS=%d%s"
_SETTINGS_SIZE = 256


def as_count(b: Builder, value: SSAValue) -> SSAValue:
    """A clause's value as a positive `i32`."""
    return b.resize(b.max(b.min(b.resize(value, i64), 2**31 - 1), 1), i32)


def _or_default(b: Builder, setting: str, default: Operand) -> SSAValue:
    value = b.ask_runtime(setting)
    return b.select(b.icmp("sgt", value, 0), value, b.const(default, i32))


def thread_limit(b: Builder, op: omp.TeamsOp, default: Operand) -> SSAValue:
    if op.thread_limit:
        return as_count(b, op.thread_limit)
    return _or_default(b, "omp_get_teams_thread_limit", default)


def team_size(b: Builder, wanted: SSAValue, cores: SSAValue) -> SSAValue:
    return b.select(b.icmp("sgt", wanted, b.max(cores, MODEST_TEAM)), cores, wanted)


def _threads_asked(b: Builder, op: omp.TeamsOp, threads: SSAValue, cores: SSAValue) -> SSAValue:
    """What a `num_threads` clause inside the league asks for, as far as is known outside."""
    if (known := constant_of(threads)) is not None:
        return as_count(b, b.const(known))
    if op.is_ancestor(threads.owner):
        return b.max(cores, _GUESSED_TEAM)
    return as_count(b, threads)


def request_shape(b: Builder, op: omp.TeamsOp) -> None:
    """Tells libomp the shape of the league that is about to be forked."""
    inner = constructs_in(op)
    parallels = [parallel for parallel in inner if isinstance(parallel, omp.ParallelOp)]
    cores = b.ask_runtime("omp_get_max_threads")
    spreads = not parallels and any(isinstance(loop, omp.DistributeOp) for loop in inner)
    natural = cores if spreads and not writes_shared_scalar(op) else 1
    if not op.num_teams_upper:
        teams = _or_default(b, "omp_get_max_teams", natural)
    else:
        teams = as_count(b, op.num_teams_upper)
        if only_distributes(op, b.symbols):
            teams = b.select(b.icmp("sgt", teams, b.max(cores, MODEST_TEAM)), natural, teams)
    budget = b.min(b.ask_runtime("omp_get_thread_limit"), LEAGUE_LIMIT)
    teams = b.min(teams, b.select(op.if_expr, budget, 1) if op.if_expr else budget)

    share = b.max(b.binary("sdiv", cores, teams), 1)
    asked = [_threads_asked(b, op, p.num_threads, cores) for p in parallels if p.num_threads]
    if asked and not op.thread_limit:
        wanted = reduce(b.max, asked, share)
        wanted = b.min(wanted, thread_limit(b, op, wanted))
    else:
        wanted = thread_limit(b, op, share)
    threads = b.min(team_size(b, wanted, cores), b.binary("sdiv", budget, teams))
    Thread(b).call("__kmpc_push_num_teams", teams, threads)
    # So that `omp_get_max_threads` is right inside the league.
    on_entry(b, op.region).call_runtime("omp_set_num_threads", threads)


def lift_limits(symbols: Symbols, location: LocationAttr) -> None:
    """Start-up code that raises libomp's caps on a team and a league.

    The cap on a team is the first value of `OMP_NUM_THREADS`. Its other meaning, the size of a
    parallel region, is then set back, and the values for nested regions are kept.
    """
    if _START_UP in symbols:
        return
    b = Builder.start_up(symbols, _START_UP, location)
    threads = b.ask_runtime("omp_get_max_threads")

    def or_empty(text: SSAValue) -> SSAValue:
        return b.select(b.icmp("ne", text, 0), text, b.string(""))

    sizes = or_empty(b.ask_runtime("getenv", b.string("OMP_NUM_THREADS")))
    nested = or_empty(b.ask_runtime("strchr", sizes, ord(",")))
    settings = b.alloca(LLVMArrayType(_SETTINGS_SIZE, i8))
    cap = b.max(threads, MODEST_TEAM)
    b.call_runtime("snprintf", settings, _SETTINGS_SIZE, b.string(_SETTINGS), cap, nested)
    b.call_runtime("kmp_set_defaults", settings)
    b.call_runtime("omp_set_num_threads", threads)
    b.ret()
