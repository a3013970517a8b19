"""What the verifier asks of a clause, on whichever op it appears."""

from collections.abc import Sized
from typing import Any

from xdsl.dialects.builtin import IntegerAttr, SymbolRefAttr

from xomp.dialects.lookup import lookup_symbol
from xomp.dialects.omp import control_clauses as control
from xomp.dialects.omp import data_clauses as data
from xomp.dialects.omp.base import OpenMPOp, require, rule
from xomp.dialects.omp.target_ops import MapInfoOp, TargetOp

_ONE_FOR_EACH = {
    "alignments": "aligned_vars",
    "allocator_vars": "allocate_vars",
    "copyprivate_syms": "copyprivate_vars",
    "depend_kinds": "depend_vars",
    "in_reduction_byref": "in_reduction_vars",
    "in_reduction_syms": "in_reduction_vars",
    "linear_step_vars": "linear_vars",
    "linear_var_types": "linear_vars",
    "members_index": "members",
    "private_maps": "private_vars",
    "private_syms": "private_vars",
    "reduction_byref": "reduction_vars",
    "reduction_syms": "reduction_vars",
    "task_reduction_byref": "task_reduction_vars",
    "task_reduction_syms": "task_reduction_vars",
}
"""The lists that have one item for each operand of a group."""
_MAY_BE_ABSENT = ("_byref", "_maps", "_types")

_FUNCTIONS = ("func.func", "llvm.func")
_NAMES = {
    "copyprivate_syms": _FUNCTIONS,
    "critical_name": ("omp.critical.declare",),
    "in_reduction_syms": ("omp.declare_reduction",),
    "mapper_id": ("omp.declare_mapper", *_FUNCTIONS),
    "private_syms": ("omp.private",),
    "reduction_syms": ("omp.declare_reduction",),
    "task_reduction_syms": ("omp.declare_reduction",),
}
"""The kinds of op that each property may name."""

_AT_LEAST = {
    "align": 1,
    "collapse_num_loops": 1,
    "doacross_num_loops": 0,
    "ordered": 0,
    "safelen": 1,
    "simdlen": 1,
}

_NEEDS = {
    "dist_schedule_chunk_size": "dist_schedule_static",
    "grainsize_mod": "grainsize",
    "num_tasks_mod": "num_tasks",
    "num_teams_lower": "num_teams_upper",
    "order_mod": "order",
    "schedule_chunk": "schedule_kind",
    "schedule_mod": "schedule_kind",
}


@rule(OpenMPOp)
def lists_match_their_operands(op: OpenMPOp) -> None:
    for name, group in _ONE_FOR_EACH.items():
        if not hasattr(op, name):
            continue
        items: Sized | None = getattr(op, name)
        if items is not None or not name.endswith(_MAY_BE_ABSENT):
            found, wanted = len(items or ()), len(op.clause(group))
            require(found == wanted, f"'{name}' has {found} items for {wanted} '{group}'")


@rule(OpenMPOp)
def symbols_are_declared(op: OpenMPOp) -> None:
    for name, kinds in _NAMES.items():
        named: Any = getattr(op, name, None)
        for symbol in (named,) if isinstance(named, SymbolRefAttr) else named or ():
            found = lookup_symbol(op, symbol)
            require(found and found.name in kinds, f"{symbol} does not name any '{kinds[0]}'")


@rule(OpenMPOp)
def numbers_are_in_range(op: OpenMPOp) -> None:
    for name, least in _AT_LEAST.items():
        if isinstance(number := op.properties.get(name), IntegerAttr):
            require(number.value.data >= least, f"'{name}' must be at least {least}")


@rule(OpenMPOp)
def modifiers_have_their_clause(op: OpenMPOp) -> None:
    for name, needed in _NEEDS.items():
        if getattr(op, name, None) is not None:
            require(getattr(op, needed) is not None, f"'{name}' needs '{needed}'")


@rule(data.AlignClause)
def alignment_is_a_power_of_two(op: data.AlignClause) -> None:
    if op.align is not None:
        require(op.align.value.data.bit_count() == 1, "'align' must be a power of two")


@rule(data.AlignedClause)
def alignments_are_positive(op: data.AlignedClause) -> None:
    require(all(a.value.data > 0 for a in op.alignments or ()), "an alignment must be positive")


@rule(data.ReductionClause)
def each_variable_is_reduced_once(op: data.ReductionClause) -> None:
    variables = op.reduction_vars
    require(len(set(variables)) == len(variables), "a variable is reduced more than once")


@rule(control.NumTeamsClause)
def team_bounds_have_one_type(op: control.NumTeamsClause) -> None:
    if op.num_teams_lower and op.num_teams_upper:
        same = op.num_teams_lower.type == op.num_teams_upper.type
        require(same, "the bounds of 'num_teams' must have one type")


@rule(control.HintClause)
def hints_agree(op: control.HintClause) -> None:
    bits = op.hint.value.data
    require(bits & 3 != 3, "the hints 'uncontended' and 'contended' exclude each other")
    require(bits & 12 != 12, "the hints 'nonspeculative' and 'speculative' exclude each other")


@rule(data.HostEvalClause)
def host_values_keep_their_types(op: data.HostEvalClause) -> None:
    pairs = zip(op.host_eval_vars, op.block_args("host_eval_vars"), strict=False)
    same = all(value.type == argument.type for value, argument in pairs)
    require(same, "an argument of 'host_eval' must have its value's type")


@rule(data.MapClause)
def entries_are_maps(op: data.MapClause) -> None:
    for entry in op.map_vars:
        require(isinstance(entry.owner, MapInfoOp), "a map entry must come from 'omp.map.info'")


@rule(TargetOp)
def private_maps_are_entries(op: TargetOp) -> None:
    for index in op.private_maps.get_values() if op.private_maps else ():
        require(-1 <= index < len(op.map_vars), f"map_idx={index} names no map entry")
