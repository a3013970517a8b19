"""Calls of `runtime/league.mlir`, which runs a league on a CPU and knows each thread's team."""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import SymbolRefAttr, i64
from xdsl.ir import Operation, SSAValue

from xomp.abi.runtime import SIGNATURES
from xomp.analysis.reach import Reach
from xomp.analysis.unit import unit_name
from xomp.dialects import llvm, omp
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, ptr, struct
from xomp.rewrite.constructs import before_exits, on_entry
from xomp.rewrite.linking import link
from xomp.transforms.threads.libomp import barrier

_LIBRARY = "xomp.league."
_QUERIES = ("omp_get_team_num", "omp_get_num_teams", "omp_in_parallel", "omp_get_active_level")


class Shape(NamedTuple):
    """Of a league. Each is a positive `i32`."""

    teams: SSAValue
    runners: SSAValue
    limit: SSAValue
    """The most threads that a team may have."""
    threads: SSAValue
    """The size of a parallel region that asks for none."""


def _link(b: Builder, name: str) -> llvm.FuncOp:
    """Each module gets its own copy of the code, but the units of a program share the table."""
    if unit_name(b.symbols.module):
        link(b, f"{_LIBRARY}teams").properties["linkage"] = llvm.LinkageAttr("common")
    function = link(b, _LIBRARY + name)
    assert isinstance(function, llvm.FuncOp)
    return function


def _call(b: Builder, name: str, *arguments: SSAValue) -> Sequence[SSAValue]:
    return b.call_function(_link(b, name), *arguments).results


def run_league(b: Builder, body: llvm.FuncOp, frame: SSAValue, shape: Shape) -> None:
    """Calls `body(frame)` once for each team."""
    fields = (b.address_of(body), frame, *shape)
    league = b.aggregate(struct(*(field.type for field in fields)), fields)
    _call(b, "run", b.ident(), b.spill(league))


def keep_in_team(op: omp.ParallelOp, reach: Reach, symbols: Symbols) -> None:
    """Makes a region's threads work for the team that forks it, if any, and within its limit."""
    b = Builder.before(op, symbols)
    team = b.load(ptr, _call(b, "slot")[0])
    wanted = op.num_threads or b.ask_runtime("omp_get_max_threads")
    wanted = b.resize(b.select(op.if_expr, wanted, 1) if op.if_expr else wanted, i64)
    (workers,) = _call(b, "borrow", team, b.max(b.sub(wanted, 1), 0))
    op.set_clause("num_threads", [b.add(workers, 1)])

    inside = on_entry(b, op.region)
    (slot,) = _call(inside, "slot")
    outside = inside.load(ptr, slot)
    inside.store(team, slot)
    for end in before_exits(b, op.region):
        if reach.may_make_tasks:
            # Tasks work for the team too, so they must not be left to the end of the region.
            barrier(end)
        end.store(outside, slot)
    _call(b.behind(op), "give_back", team, workers)


def asks_about_team(symbols: Symbols) -> bool:
    return any(name.removesuffix("_") in _QUERIES for name in symbols.by_name)


def answer_team_queries(symbols: Symbols) -> None:
    """Has the module's code ask functions of its own, and not libomp, about its team."""
    uses: dict[str, list[tuple[Operation, str]]] = {}
    for name, function in symbols.by_name.items():
        if not isinstance(function, llvm.FuncOp) or name.startswith(_LIBRARY):
            continue
        for op in function.walk():
            key = "callee" if isinstance(op, llvm.CallOp) else "global_name"
            if isinstance(symbol := op.properties.get(key), SymbolRefAttr):
                query = symbol.string_value().removesuffix("_")
                if query in _QUERIES and _is_libomps(symbols[symbol.string_value()], query):
                    uses.setdefault(query, []).append((op, key))
    for query, users in uses.items():
        answer = _link(Builder.before(users[0][0], symbols), query)
        for op, key in users:
            op.properties[key] = SymbolRefAttr(answer.sym_name)


def _is_libomps(symbol: Operation, name: str) -> bool:
    is_external = isinstance(symbol, llvm.FuncOp) and not symbol.body.blocks
    return is_external and symbol.properties["function_type"] == SIGNATURES[name]
