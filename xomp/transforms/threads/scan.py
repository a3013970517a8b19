"""Prefix sums: an `inscan` reduction, and the `omp.scan` that cuts its loop's body in two.

In the *input* half a variable is a fresh neutral element, which is then combined into the
original. In the *scan* half it is the total so far. An inclusive scan has the input first, an
exclusive one second. Iterations run in order, so one thread of the team takes them all.
"""

from xomp.dialects import omp
from xomp.dialects.diagnostics import CompileError
from xomp.rewrite import Builder, pattern
from xomp.rewrite.constructs import (
    before_exits,
    on_entry,
    remove_clause,
    whole_loop,
    wrappers_of,
    wsloop_of,
)
from xomp.transforms.threads.reductions import has_modifier, reductions_of

_ONE_CHUNK = 1 << 62


@pattern
def expand_scan(op: omp.ScanOp, b: Builder) -> None:
    nest = op.parent_op()
    wrappers = wrappers_of(nest) if isinstance(nest, omp.LoopNestOp) else []
    scanning = [loop for loop in wrappers if has_modifier(loop, omp.ReductionModifier.INSCAN)]
    if not scanning or not isinstance(nest, omp.LoopNestOp):
        raise CompileError("omp.scan must be directly in a loop with an inscan reduction", op)
    for outer in scanning[:-1]:
        remove_clause(outer, "reduction", outer.clause("reduction_vars"))
    before = b.at_op(whole_loop(nest))
    items = reductions_of(scanning[-1], b.symbols)
    copies = [item.allocate(before) for item in items]

    def begin_input(b: Builder) -> None:
        for item, copy in zip(items, copies, strict=True):
            item.initialize(b, copy, item.original)

    def end_input(b: Builder) -> None:
        for item, copy in zip(items, copies, strict=True):
            item.combine(b, item.original, copy)
            item.destroy(b, copy)

    def begin_scan(b: Builder) -> None:
        for item, copy in zip(items, copies, strict=True):
            if item.by_reference:
                item.combine(b, item.initialize(b, copy, item.original), item.original)
            else:
                b.store(b.load(item.value_type, item.original), copy)

    def end_scan(b: Builder) -> None:
        for item, copy in zip(items, copies, strict=True):
            item.destroy(b, copy)

    halves = [(begin_input, end_input), (begin_scan, end_scan)]
    (begin_first, end_first), (begin_second, end_second) = halves[:: 1 if op.inclusive_vars else -1]
    end_first(b)
    begin_second(b)
    b.erase(op)
    begin_first(on_entry(b, nest.region))
    for end in before_exits(b, nest.region):
        end_second(end)
    remove_clause(scanning[-1], "reduction", copies)
    if wsloop := wsloop_of(nest):
        wsloop.schedule_kind = omp.ClauseScheduleKindAttr(omp.ClauseScheduleKind.STATIC)
        wsloop.set_clause("schedule_chunk", [before.const(_ONE_CHUNK)])
