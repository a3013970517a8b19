"""The `omp` dialect's editing interface, and its errors on malformed input."""

import pytest
from xdsl.dialects.builtin import i32
from xdsl.ir import Block, Region

from xomp.dialects import omp
from xomp.dialects.diagnostics import CompileError
from xomp.dialects.reader import read_module, verify_module

MODULE = """omp.private {type = private} @plain : i32
func.func @f(%p: !llvm.ptr, %q: !llvm.ptr, %n: i32, %l: i64) {
  %to = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
  LINE
  return
}
"""
END = "{ omp.terminator }"
NEST = "omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n)"
LOOP = f"{{ {NEST} {{ omp.yield }} }}"
RECORD = "omp.map.info var_ptr(%p : !llvm.ptr, !llvm.struct<(i32)>) map_clauses(to) capture(ByRef)"

MALFORMED = [
    (f"omp.single nowait nowait {END}", "'nowait' clause can appear at most once"),
    (f"omp.parallel num_threads(%n) {END}", "expected ':' in 'omp.parallel'"),
    (f"omp.parallel num_threads(%n : i64) {END}", "i64"),
    (f"omp.parallel proc_bind(far) {END}", "expected a value for 'proc_bind_kind'"),
    (f"omp.parallel private(@plain %p -> %a, @plain %q -> %b : !llvm.ptr) {END}", "expected 2"),
    (f"omp.parallel private(@missing %p -> %a : !llvm.ptr) {END}", "@missing does not name any"),
    (f"omp.parallel reduction(@plain %p -> %a : !llvm.ptr) {END}", "omp.declare_reduction"),
    (f"omp.parallel {END} {{private_syms = [@plain]}}", "1 items for 0 'private_vars'"),
    ("omp.parallel { ^bb0(%a: i32): omp.terminator }", "one region argument|block name|arguments"),
    ('"omp.master"() ({ ^bb0(%a: i32): omp.terminator }) : () -> ()', "must have 0 arguments"),
    ('"omp.master"() ({}) : () -> ()', "must not be empty"),
    (f'"omp.parallel"() ({END}) : () -> ()', "operandSegmentSizes"),
    ("omp.parallel { omp.yield }", "'omp.yield' must end one of"),
    (f"omp.critical(@plain) {END}", "omp.critical.declare"),
    (f"omp.section {END}", "omp.sections"),
    (
        f"omp.target {{ omp.parallel {{ omp.teams {END} omp.terminator }} omp.terminator }}",
        "between",
    ),
    (f"omp.wsloop {END}", "cannot wrap 'omp.terminator'"),
    (f"omp.simd {{ omp.wsloop {LOOP} }}", "'omp.simd' cannot wrap 'omp.wsloop'"),
    (f"omp.wsloop {{ omp.simd {LOOP} }}", "must be marked 'omp.composite'"),
    (f"{NEST} {{ omp.yield }}", "must be in a loop wrapper"),
    (f"omp.wsloop {{ {NEST} collapse(2) {{ omp.yield }} }}", "more loops than there are"),
    (f"omp.wsloop {{ {NEST} {{ omp.ordered.region {END} omp.yield }} }}", "no 'ordered' clause"),
    (f"omp.simd safelen(2) simdlen(4) {LOOP}", "'simdlen' exceeds 'safelen'"),
    (f"omp.simd safelen(0) {LOOP}", "must be at least 1"),
    (f"omp.taskloop grainsize(%n : i32) num_tasks(%n : i32) {LOOP}", "exclude each other"),
    ("omp.depobj(%p : !llvm.ptr) append destroy", "exclude each other"),
    ("omp.depobj(%p : !llvm.ptr) update(taskdependdepobj)", "needs an ordinary kind"),
    ("omp.cancel cancellation_construct_type(loop)", "closely nested in 'omp.wsloop'"),
    ("omp.atomic.write %p = %n hint(contended, uncontended) : !llvm.ptr, i32", "exclude"),
    ("omp.atomic.write %n = %n : i32, i32", "expected a reference, a pointer or a memref"),
    ("omp.atomic.update %p : !llvm.ptr { ^bb0(%x: i32): omp.yield(%l : i64) }", "argument's type"),
    ("omp.atomic.capture { omp.barrier }", "a capture must be"),
    ("omp.map.bounds lower_bound(%n : i32)", "'upper_bound' or an 'extent'"),
    ("omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(too) -> !llvm.ptr", "tofrom"),
    (f"{RECORD} members(%to : [0], [0] : !llvm.ptr) -> !llvm.ptr", "2 items for 1 'members'"),
    (f"{RECORD} members(%to : [1] : !llvm.ptr) -> !llvm.ptr", "outside a record of 1 fields"),
    (f"{RECORD} members(%to : [] : !llvm.ptr) -> !llvm.ptr", "not a path"),
    (f"{RECORD} members(%q : [0] : !llvm.ptr) -> !llvm.ptr", "must be an 'omp.map.info'"),
    (f"{RECORD} mapper(@plain) -> !llvm.ptr", "omp.declare_mapper"),
    ("omp.target_enter_data map_entries(%p : !llvm.ptr)", "must come from 'omp.map.info'"),
    ("omp.target_exit_data map_entries(%to : !llvm.ptr)", "cannot map 'to'"),
    (f"omp.target private(@plain %p -> %a [map_idx=0] : !llvm.ptr) {END}", "names no map entry"),
]


@pytest.mark.parametrize(("line", "message"), MALFORMED)
def test_malformed_op_is_refused_at_its_line(line, message):
    with pytest.raises(CompileError, match=rf"^bad\.mlir:4:\d+: error: .*({message})"):
        verify_module(read_module(MODULE.replace("LINE", line), "bad.mlir"))


def test_binding_keeps_region_arguments_in_clause_order():
    first, second, third = Block(arg_types=[i32] * 3).args
    target = omp.TargetOp.of(region=Region(Block()), thread_limit=first, nowait=True)

    private = target.bind("private_vars", second)
    count = target.bind("host_eval_vars", third)

    assert target.entry_block.args == (count, private)
    assert target.block_args("private_vars") == (private,)
    assert tuple(target.operands) == (third, second, first)


def test_set_clause_leaves_the_other_groups():
    first, second = Block(arg_types=[i32] * 2).args
    teams = omp.TeamsOp.of(num_teams_upper=first, thread_limit=second)

    teams.set_clause("num_teams_upper", [])

    assert (teams.num_teams_upper, teams.thread_limit) == (None, second)


def test_constructor_refuses_a_clause_that_the_op_lacks():
    with pytest.raises(TypeError, match="has no field num_threads"):
        omp.TeamsOp.of(num_threads=None)
