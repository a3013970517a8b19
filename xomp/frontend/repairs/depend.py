"""The dependences that `respell.depend` wrote as marks on tasks."""

from typing import Any

from xdsl.dialects.builtin import ArrayAttr, i64
from xdsl.ir import SSAValue
from xdsl.pattern_rewriter import PatternRewriter

from xomp.dialects import fir, omp
from xomp.dialects.diagnostics import CompileError
from xomp.frontend.repairs.marks import take_mark
from xomp.rewrite import pattern


def _kind(word: str) -> omp.ClauseTaskDependAttr:
    return omp.ClauseTaskDependAttr(omp.ClauseTaskDepend(f"taskdepend{word}"))


def _check_object(address: SSAValue, op: omp.OpenMPOp) -> None:
    if fir.unwrap_reference(address.type) != i64:
        raise CompileError("a depend object must be a scalar integer of kind omp_depend_kind", op)


@pattern
def set_dependence_kinds(op: omp.DependClause, rewriter: PatternRewriter) -> None:
    if words := take_mark(op, "depend_kinds"):
        kinds = zip(words, op.depend_kinds or (), strict=True)
        op.depend_kinds = ArrayAttr(_kind(word) if word else kind for word, kind in kinds)
        for word, address in zip(words, op.depend_vars, strict=True):
            if word == "depobj":
                _check_object(address, op)


@pattern
def restore_taskwait(op: omp.TaskOp, rewriter: PatternRewriter) -> None:
    if take_mark(op, "taskwait") is not None:
        wait = omp.TaskwaitOp.of(depend_vars=op.depend_vars, depend_kinds=op.depend_kinds)
        rewriter.replace(op, wait)


@pattern
def restore_depobj(op: omp.TaskOp, rewriter: PatternRewriter) -> None:
    if not (mark := take_mark(op, "depobj")):
        return
    (action,), (object, *addresses) = mark, op.depend_vars
    kinds = list(op.depend_kinds or ())[1:]
    _check_object(object, op)
    fields: dict[str, Any] = {"depend_kinds": ArrayAttr(kinds)} if kinds else {}
    if action in ("append", "destroy"):
        fields[action] = True
    elif action != "init":
        fields["update"] = _kind(action)
    rewriter.replace(op, omp.DepobjOp.of(depobj=object, depend_vars=addresses, **fields))


PATTERNS = (set_dependence_kinds, restore_taskwait, restore_depobj)
