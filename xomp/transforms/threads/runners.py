"""The code that runs a league on a CPU. Each module that has one gets its own copy,
but the units of a program share the table.

libomp's leagues need a thread for every team at once, and cap each team. So the teams are xomp's
own: a few *runners* take them in turn. A lone runner is the thread that met the construct, and its
parallel regions are ordinary ones. Several are a league of libomp's.

A table, by global thread number, holds the team that each thread works for. It answers
`omp_get_team_num`, and counts a team's threads against its limit however they are nested.
"""

from collections.abc import Generator
from contextlib import contextmanager
from enum import IntEnum
from typing import NamedTuple

from xdsl.dialects.builtin import SymbolRefAttr, i32, i64
from xdsl.dialects.llvm import LLVMArrayType, LLVMFunctionType
from xdsl.ir import Operation, SSAValue

from xomp.abi.runtime import SIGNATURES
from xomp.analysis.reach import Reach
from xomp.analysis.unit import unit_name
from xomp.dialects import llvm, omp
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, ptr, struct
from xomp.rewrite.constructs import before_exits, on_entry
from xomp.transforms.threads.libomp import Thread, barrier, fetch_and_add

_TABLE, _RUN = ".omp.team_of_thread", ".omp.run_league"
_MOST_THREADS = 1 << 15
"""Linux's default limit on memory mappings allows a process no more."""


class Shape(NamedTuple):
    """Of a league. Each is a positive `i32`."""

    teams: SSAValue
    runners: SSAValue
    limit: SSAValue
    """The most threads that a team may have."""
    threads: SSAValue
    """The size of a parallel region that asks for none."""


class _TeamField(IntEnum):
    NUMBER = 0
    LEAGUE_SIZE = 1
    SPARE_THREADS = 2


_TEAM = struct(i32, i32, i64)
_LEAGUE = struct(ptr, ptr, *(i32 for _ in Shape._fields))
"""The function that each team runs, its argument, and the `Shape`."""
_QUERIES = {"omp_get_team_num": _TeamField.NUMBER, "omp_get_num_teams": _TeamField.LEAGUE_SIZE}


def _own_slot(b: Builder) -> SSAValue:
    if _TABLE not in b.symbols:
        linkage = "common" if unit_name(b.symbols.module) else "internal"
        b.define(_TABLE, LLVMArrayType(_MOST_THREADS, ptr), linkage=linkage)
    return b.gep(ptr, b.address_of(_TABLE), b.binary("urem", Thread(b).id, _MOST_THREADS))


def _read_league(b: Builder, league: SSAValue) -> tuple[SSAValue, SSAValue, Shape]:
    whole = b.load(_LEAGUE, league)
    body, frame, *shape = (b.extract(whole, field) for field in range(len(_LEAGUE.types)))
    return body, frame, Shape(*shape)


def _define_turns(b: Builder) -> llvm.FuncOp:
    """Runs every `stride`-th team from `first`, and leaves the thread as it found it."""
    function = b.symbols.function(f"{_RUN}.turns", (ptr, i32, i32), None, b.location)
    b = b.at_end(function.body.block)
    league, first, stride = b.block.args
    body, frame, shape = _read_league(b, league)
    thread, slot, team = Thread(b), _own_slot(b), b.alloca(_TEAM)

    def enter(team: SSAValue, limit: SSAValue, threads: SSAValue) -> None:
        b.store(team, slot)
        thread.call("__kmpc_set_thread_limit", limit)
        b.call_runtime("omp_set_num_threads", threads)

    settings = map(b.ask_runtime, ("omp_get_thread_limit", "omp_get_max_threads"))
    outside = (b.load(ptr, slot), *settings)
    enter(team, shape.limit, shape.threads)
    spare = b.sub(b.resize(shape.limit, i64), 1)
    with b.loop(*(b.resize(value, i64) for value in (first, shape.teams, stride))) as number:
        b.store(b.aggregate(_TEAM, (b.resize(number, i32), shape.teams, spare)), team)
        b.call(body, LLVMFunctionType([ptr]), [frame])
    enter(*outside)
    b.ret()
    return function


def _define_run(b: Builder) -> None:
    turns = _define_turns(b)
    runner = b.symbols.function(f"{_RUN}.runner", (ptr, ptr, ptr), None, b.location)
    b = b.at_end(runner.body.block)
    b.call_function(turns, b.block.args[2], *map(b.ask_runtime, _QUERIES))
    b.ret()

    b = b.at_end(b.symbols.function(_RUN, (ptr,), None, b.location).body.block)
    (league,) = b.block.args
    *_, shape = _read_league(b, league)
    with b.if_(b.icmp("eq", shape.runners, 1)):
        b.call_function(turns, league, 0, 1)
        b.ret()
    Thread(b).call("__kmpc_push_num_teams", shape.runners, shape.limit)
    b.call_runtime("__kmpc_fork_teams", b.ident(), 1, b.address_of(runner), league)
    b.ret()


def run_league(b: Builder, body: llvm.FuncOp, frame: SSAValue, shape: Shape) -> None:
    """Calls `body(frame)` once for each team."""
    if _RUN not in b.symbols:
        _define_run(b)
    b.store(b.aggregate(_LEAGUE, (b.address_of(body), frame, *shape)), league := b.alloca(_LEAGUE))
    b.call(_RUN, LLVMFunctionType([ptr]), [league])


def keep_in_team(op: omp.ParallelOp, reach: Reach, symbols: Symbols) -> None:
    """Makes a region's threads work for the team that forks it, if any, and within its limit."""
    b = Builder.before(op, symbols)
    team = b.load(ptr, _own_slot(b))
    wanted = op.num_threads or b.ask_runtime("omp_get_max_threads")
    wanted = b.resize(b.select(op.if_expr, wanted, 1) if op.if_expr else wanted, i64)
    b.store(b.max(b.sub(wanted, 1), 0), workers := b.alloca(i64))
    with _spare_threads(b, team) as spare:
        asked = b.load(i64, workers)
        granted = b.min(asked, b.max(fetch_and_add(b, spare, b.sub(0, asked)), 0))
        fetch_and_add(b, spare, b.sub(asked, granted))
        b.store(granted, workers)
    op.set_clause("num_threads", [b.add(b.load(i64, workers), 1)])

    inside = on_entry(b, op.region)
    outside = inside.load(ptr, slot := _own_slot(inside))
    inside.store(team, slot)
    for end in before_exits(b, op.region):
        if reach.may_make_tasks:
            # Tasks work for the team too, so they must not be left to the end of the region.
            barrier(end)
        end.store(outside, slot)
    after = Builder.after(op, symbols)
    with _spare_threads(after, team) as spare:
        fetch_and_add(after, spare, after.load(i64, workers))


@contextmanager
def _spare_threads(b: Builder, team: SSAValue) -> Generator[SSAValue]:
    with b.if_(b.icmp("ne", team, 0)):
        yield b.gep(_TEAM, team, 0, _TeamField.SPARE_THREADS)


def _define_query(b: Builder, name: str) -> llvm.FuncOp:
    function = b.symbols.function(f".{name}", (), i32, b.location)
    b = b.at_end(function.body.block)
    team = b.load(ptr, _own_slot(b))
    with b.if_(b.icmp("eq", team, 0)):
        b.ret(b.ask_runtime(name))
    b.ret(b.load(i32, b.gep(_TEAM, team, 0, _QUERIES[name])))
    return function


def _define_activity(b: Builder, name: str) -> llvm.FuncOp:
    """In its own leagues libomp counts a region of one thread as active."""
    function = b.symbols.function(f".{name}", (), i32, b.location)
    b = b.at_end(function.body.block)
    b.store(b.const(0, i32), count := b.alloca(i32))
    with b.loop(1, b.add(b.ask_runtime("omp_get_level"), 1)) as level:
        is_active = b.icmp("sgt", b.ask_runtime("omp_get_team_size", level), 1)
        b.store(b.add(b.load(i32, count), b.resize(is_active, i32)), count)
    levels = b.load(i32, count)
    b.ret(b.min(levels, 1) if name == "omp_in_parallel" else levels)
    return function


_ANSWERS = {
    **dict.fromkeys(_QUERIES, _define_query),
    **dict.fromkeys(("omp_in_parallel", "omp_get_active_level"), _define_activity),
}


def asks_about_team(symbols: Symbols) -> bool:
    return any(name.removesuffix("_") in _ANSWERS for name in symbols.by_name)


def answer_team_queries(symbols: Symbols) -> None:
    """Has the module's code ask functions of its own, and not libomp, about its team."""
    uses: dict[str, list[tuple[Operation, str]]] = {}
    for name, function in symbols.by_name.items():
        if not isinstance(function, llvm.FuncOp) or name.startswith(_RUN):
            continue
        for op in function.walk():
            key = "callee" if isinstance(op, llvm.CallOp) else "global_name"
            if isinstance(symbol := op.properties.get(key), SymbolRefAttr):
                query = symbol.string_value().removesuffix("_")
                if query in _ANSWERS and _is_libomps(symbols[symbol.string_value()], query):
                    uses.setdefault(query, []).append((op, key))
    for query, users in uses.items():
        answer = _ANSWERS[query](Builder.before(users[0][0], symbols), query)
        for op, key in users:
            op.properties[key] = SymbolRefAttr(answer.sym_name)


def _is_libomps(symbol: Operation, name: str) -> bool:
    is_external = isinstance(symbol, llvm.FuncOp) and not symbol.body.blocks
    return is_external and symbol.properties["function_type"] == SIGNATURES[name]
