"""`omp-defer-targets`: `nowait`, `depend` and `in_reduction` put a target construct in a task.

What it takes by value, a descriptor included, is copied when the task is made, not when it runs.
"""

from dataclasses import dataclass
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, i1, i64
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass

from xomp.analysis.map_tree import MOTION, MapNode, clauses_of, read_trees
from xomp.dialects import omp
from xomp.dialects.diagnostics import unsupported
from xomp.dialects.omp import ClauseMapFlags
from xomp.rewrite import Builder, apply_patterns, pattern
from xomp.rewrite.maps import erase_unused_maps
from xomp.transforms.maps.entries import is_whole_variable
from xomp.transforms.maps.placement import Placement, place, readable

_Deferrable = omp.TargetOp | omp.StandaloneDataOp
_TASK_CLAUSES = {
    "depend_vars": ("depend_kinds",),
    "in_reduction_vars": ("in_reduction_byref", "in_reduction_syms"),
}


def _move_into_task(op: _Deferrable, b: Builder) -> omp.TaskOp:
    clauses: dict[str, Any] = {name: op.clause(name) for name in _TASK_CLAUSES if hasattr(op, name)}
    properties: dict[str, Any] = {
        key: op.properties.pop(key)
        for name in clauses
        for key in _TASK_CLAUSES[name]
        if key in op.properties
    }
    reduced = clauses.get("in_reduction_vars", ())
    body = Block(arg_types=[value.type for value in reduced])
    undeferred = None if op.properties.pop("nowait", None) else b.const(0, i1)
    task = omp.TaskOp.of(
        **clauses, **properties, if_expr=undeferred, region=Region(body), location=op.location
    )
    b.insert(task)
    op.detach()
    body.add_ops([op, omp.TerminatorOp.of(location=op.location)])
    return task


class Snapshot:
    """Rebuilds a task's maps inside it, on copies of the variables that are passed by value."""

    def __init__(self, task: omp.TaskOp, target: _Deferrable, b: Builder) -> None:
        self.outside = b.ahead_of(task)
        self.inside = b.ahead_of(target)
        self.after = b.behind(target)
        self.target = target

    def buffer(self, data: Placement) -> SSAValue:
        """Copies a private array to the heap, and gives its new base."""
        b = self.outside
        size = b.select(data.exists, data.size, 0) if data.exists else data.size
        memory = b.ask_runtime("malloc", size)
        b.copy(memory, data.begin, size)
        self.after.call_runtime("free", memory)
        before = b.sub(
            b.convert("ptrtoint", data.base, i64), b.convert("ptrtoint", data.begin, i64)
        )
        base = b.offset(memory, before)
        return b.select(data.exists, base, b.zero()) if data.exists else base

    def take(self, tree: MapNode) -> None:
        is_private = ClauseMapFlags.PRIVATE in tree.data.flags
        if not (tree.by_copy or is_private):
            return
        root = place(self.outside, tree)
        is_entering = isinstance(self.target, omp.TargetEnterDataOp)
        if is_entering and not is_whole_variable(root, self.outside):
            # A dummy's descriptor may be part of a mapped record, and is attached by its address.
            return
        if not tree.by_copy:
            self.redirect(tree, self.buffer(root))
            return
        b, type = self.inside, tree.op.var_type
        copy = b.alloca(type)
        b.store(self.outside.load(type, readable(self.outside, root.base, root.exists)), copy)
        if is_private and root.children:
            b.store(self.buffer(root.children[0]), copy)
        self.redirect(tree, b.select(root.exists, copy, b.zero()) if root.exists else copy)

    def redirect(self, tree: MapNode, address: SSAValue) -> None:
        """Gives the target a copy of a map, and of its pointee's, for another address."""
        old = tree.op.omp_ptr
        for node in (tree.described, tree):
            if node is not None:
                node.op = node.op.clone()
                node.op.set_clause("var_ptr", [address])
                node.op.set_clause("var_ptr_ptr", [address] if node.is_pointee else [])
                self.inside.insert(node.op)
        tree.save()
        old.replace_uses_with_if(tree.op.omp_ptr, lambda use: use.operation is self.target)
        erase_unused_maps([old], self.inside)


def _reduce_through_maps(task: omp.TaskOp, target: omp.TargetOp, snapshot: Snapshot) -> None:
    """The region reduces into the task's copy of each variable, which it maps `tofrom`."""
    originals, arguments = target.in_reduction_vars, target.block_args("in_reduction_vars")
    copies = task.block_args("in_reduction_vars")
    for original, argument, copy in zip(originals, arguments, copies, strict=True):
        trees = [tree for tree in read_trees(target) if tree.op.var_ptr is original]
        if not trees:
            raise unsupported("'in_reduction' of a variable that the target does not map", target)
        position = list(target.map_vars).index(trees[0].op.omp_ptr)
        snapshot.redirect(trees[0], copy)
        trees[0].by_copy = False
        trees[0].data.flags = MOTION | ClauseMapFlags.ALWAYS
        argument.replace_all_uses_with(target.block_args("map_vars")[position])
    for argument in arguments:
        target.entry_block.erase_arg(argument)
    target.set_clause("in_reduction_vars", ())


def _move_maps_before(construct: _Deferrable, b: Builder) -> None:
    """Maps are no values that a task could capture, so it gets copies of its own."""
    assert construct.parent is not None
    block = construct.parent
    copies: dict[SSAValue, SSAValue] = {}

    def local(value: SSAValue, user: Operation) -> SSAValue:
        op = value.owner
        if not isinstance(op, omp.MapInfoOp | omp.MapBoundsOp):
            return value
        if value not in copies:
            copy = op if op.parent is block else op.clone()
            if copy.parent is None:
                b.ahead_of(user).insert(copy)
            copy.operands = [local(operand, copy) for operand in copy.operands]
            copies[value] = copy.results[0]
        return copies[value]

    construct.operands = [local(operand, construct) for operand in construct.operands]
    erase_unused_maps(list(copies)[::-1], b)


@pattern
def defer_construct(construct: _Deferrable, b: Builder) -> None:
    is_deferred = construct.nowait is not None
    reduces = isinstance(construct, omp.TargetOp) and construct.in_reduction_vars
    if not (is_deferred or construct.depend_vars or reduces):
        return
    task = _move_into_task(construct, b)
    construct.set_clause("depend_vars", ())
    snapshot = Snapshot(task, construct, b)
    if isinstance(construct, omp.TargetOp):
        _reduce_through_maps(task, construct, snapshot)
    for clause in clauses_of(construct) if is_deferred else ():
        for tree in read_trees(construct, clause):
            snapshot.take(tree)
    _move_maps_before(construct, snapshot.inside)


PATTERNS = (defer_construct,)


@dataclass(frozen=True)
class DeferTargetsPass(ModulePass):
    name = "omp-defer-targets"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, PATTERNS)
