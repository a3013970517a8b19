"""`omp-check-clauses`: refuse, by name, any construct or clause that no handler implements.

A clause is a few operands and properties of an op. Ignoring one would be a silent miscompile, so
each op lists those that its lowering honours, and anything else that is present is an error.
Some are only hints or permissions (`hint`, `untied`, `order`, `safelen`...), which any correct
execution honours.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from xomp.dialects import omp
from xomp.dialects.diagnostics import unsupported
from xomp.transforms.threads.constructs import constructs_in

_HANDLED = {
    omp.ParallelOp: "allocate if num_threads private proc_bind reduction",
    omp.TeamsOp: "allocate if num_teams private reduction thread_limit",
    omp.DistributeOp: "allocate dist_schedule order private",
    omp.WsloopOp: "allocate linear nowait order ordered private reduction schedule",
    omp.SimdOp: "aligned if linear nontemporal order private reduction safelen simdlen",
    omp.LoopOp: "bind order private reduction",
    omp.LoopNestOp: "collapse",
    omp.ScanOp: "exclusive inclusive",
    omp.TileOp: "sizes",
    omp.SectionsOp: "allocate nowait private reduction",
    omp.SingleOp: "allocate copyprivate nowait private",
    omp.WorkshareOp: "nowait",
    omp.MaskedOp: "filter",
    omp.TaskOp: "allocate depend detach final if in_reduction mergeable priority private untied",
    omp.TaskloopOp: (
        "allocate final grainsize if in_reduction mergeable nogroup num_tasks priority private "
        "reduction untied"
    ),
    omp.TaskgroupOp: "allocate task_reduction",
    omp.TaskwaitOp: "depend nowait",
    omp.OrderedOp: "doacross",
    omp.OrderedRegionOp: "",
    omp.CriticalDeclareOp: "hint",
    omp.AtomicReadOp: "hint memory_order",
    omp.AtomicWriteOp: "hint memory_order",
    omp.AtomicUpdateOp: "hint memory_order",
    omp.AtomicCaptureOp: "hint memory_order",
    omp.CancelOp: "if",
}
HANDLED: dict[type[Operation], list[str]] = {op: text.split() for op, text in _HANDLED.items()}
"""The clauses that are implemented, for each op that can have any."""

REFUSED_OPS: dict[type[Operation], str] = {omp.AllocateDirOp: "the allocate directive"}

_FIELDS = {
    "aligned": "aligned_vars alignments",
    "allocate": "allocate_vars allocator_vars",
    "bind": "bind_kind",
    "collapse": "collapse_num_loops",
    "copyprivate": "copyprivate_vars copyprivate_syms",
    "depend": "depend_vars depend_kinds",
    "detach": "event_handle",
    "dist_schedule": "dist_schedule_static dist_schedule_chunk_size",
    "doacross": "doacross_depend_type doacross_depend_vars doacross_num_loops",
    "exclusive": "exclusive_vars",
    "filter": "filtered_thread_id",
    "grainsize": "grainsize_mod",
    "if": "if_expr",
    "in_reduction": "in_reduction_vars in_reduction_syms in_reduction_byref",
    "inclusive": "inclusive_vars",
    "linear": "linear_vars linear_step_vars linear_var_types",
    "nontemporal": "nontemporal_vars",
    "num_tasks": "num_tasks_mod",
    "num_teams": "num_teams_lower num_teams_upper",
    "order": "order_mod",
    "private": "private_vars private_syms private_needs_barrier",
    "proc_bind": "proc_bind_kind",
    "reduction": "reduction_vars reduction_syms reduction_byref reduction_mod",
    "schedule": "schedule_kind schedule_chunk schedule_mod schedule_simd",
    "simd": "par_level_simd",
    "task_reduction": "task_reduction_vars task_reduction_syms task_reduction_byref",
    "tiles": "tile_sizes",
}
_CLAUSE_OF = {field: clause for clause, fields in _FIELDS.items() for field in fields.split()}
"""The clause that an operand or property belongs to, where their names differ."""

_NOT_CLAUSES = frozenset(
    {
        *("operandSegmentSizes", "sym_name", "cancel_directive", "applyees", "generatees"),
        *("loop_lower_bounds", "loop_upper_bounds", "loop_steps", "loop_inclusive"),
        *("x", "v", "expr", "element_type", "atomic_control"),
    }
)


def check_clauses(op: omp.OpenMPOp) -> None:
    if type(op) in REFUSED_OPS:
        raise unsupported(REFUSED_OPS[type(op)], op)
    if (handled := HANDLED.get(type(op))) is None:
        return
    operands = (name for name, _ in op.get_irdl_definition().operands if op.clause(name))
    for field in (*operands, *op.properties):
        clause = _CLAUSE_OF.get(field, field)
        if field not in _NOT_CLAUSES and clause not in handled:
            raise unsupported(f"the '{clause}' clause of {op.name}", op)


@dataclass(frozen=True)
class CheckClausesPass(ModulePass):
    """Refuses the constructs and clauses that xomp does not implement."""

    name = "omp-check-clauses"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for construct in constructs_in(op):
            check_clauses(construct)
