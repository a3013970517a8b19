"""`fir-tag-aliasing`: tell LLVM which accesses cannot overlap.

Within a loop nest, each place that is written gets an *alias scope*, and each load and store lists
the scopes that it stays out of. So does a call whose every access is known. Nothing is said of
other calls, so barriers, flushes and atomics keep their meaning.

`noalias` on a parameter says more: that nobody else, not even another thread, changes the memory
while the function runs. So only a function that never synchronises gets it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp, UnitAttr
from xdsl.ir import Attribute, Block, Operation
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriter

from xomp.analysis.addresses import flags_of
from xomp.analysis.effects import Effects, Reach
from xomp.analysis.places import ANYWHERE, Access, Content, Places, Trait
from xomp.analysis.structure import (
    Loop,
    ancestors,
    children,
    descendants,
    function_of,
    users,
)
from xomp.dialects import fir, llvm, omp
from xomp.rewrite import apply_patterns, pattern

_INSIDE, _OUTSIDE = "llvm.alias_scopes", "llvm.noalias_scopes"
_MOST_SCOPES = 48
"""The lists grow as the square of this."""
_OUTLINED = omp.ParallelOp | omp.TargetOp | omp.TaskOp | omp.TeamsOp
_ADDRESSES = fir.ReferenceType | fir.BaseBoxType
_Flag = fir.FortranVariableFlags
_ALIASED = {_Flag.TARGET, _Flag.POINTER, _Flag.VOLATILE, _Flag.ASYNCHRONOUS}

Accesses = list[fir.LoadOp | fir.StoreOp | fir.CallOp]


def _accesses(parent: Operation) -> Iterator[fir.LoadOp | fir.StoreOp | fir.CallOp]:
    """A region that is outlined has loops of its own."""
    for op in children(parent):
        if isinstance(op, fir.LoadOp | fir.StoreOp | fir.CallOp):
            yield op
        elif op.regions and not isinstance(op, _OUTLINED):
            yield from _accesses(op)


def _is_outermost(loop: Operation) -> bool:
    around = (op for op in ancestors(loop) if isinstance(op, Loop | _OUTLINED))
    return not isinstance(next(around, None), Loop)


def _is_one_call(loop: Operation, function: func.FuncOp) -> bool:
    """Whether LLVM will never see two executions of the loop's procedure side by side.

    Dummies are distinct only within one call, and a scope outlasts inlining into a loop.
    """
    if any(isinstance(op, omp.ParallelOp) for op in ancestors(loop)):
        return True
    if any(isinstance(op, omp.WsloopOp | omp.DistributeOp) for op in ancestors(loop)):
        function.attributes["llvm.no_inline"] = UnitAttr()
        return True
    return False


@pattern
def tag_loop(
    loop: Loop, rewriter: PatternRewriter, effects: Effects, identities: Iterator[int]
) -> None:
    if not _is_outermost(loop) or (function := function_of(loop)) is None:
        return
    ops, trusts_dummies = list(_accesses(loop)), _is_one_call(loop, function)
    if any(_OUTSIDE in op.attributes for op in ops):
        return

    def trusted(access: Access) -> Access:
        is_doubtful = Trait.DUMMY in access.place.traits and not trusts_dummies
        return access._replace(place=ANYWHERE) if is_doubtful else access

    groups: dict[frozenset[Access], Accesses] = {}
    written: dict[Access, None] = {}
    for op in ops:
        effect = effects.of(op)
        if effect.reach is Reach.THREAD and _takes_tags(op):
            touched = frozenset(map(trusted, effect.reads | effect.writes))
            groups.setdefault(touched, []).append(op)
            written |= dict.fromkeys(touched if isinstance(op, fir.StoreOp) else ())
    domain = llvm.AliasScopeDomainAttr.of(id=llvm.DistinctAttr(next(identities)))
    inside: dict[frozenset[Access], list[Attribute]] = {}
    outside: dict[frozenset[Access], list[Attribute]] = {}
    for access in list(written)[:_MOST_SCOPES]:
        apart = [group for group in groups if group and not any(map(access.may_overlap, group))]
        if apart:
            scope = llvm.AliasScopeAttr.of(id=llvm.DistinctAttr(next(identities)), domain=domain)
            inside[frozenset([access])] = [scope]
            for group in apart:
                outside.setdefault(group, []).append(scope)
    for name, lists in ((_INSIDE, inside), (_OUTSIDE, outside)):
        for group, scopes in lists.items():
            attribute = ArrayAttr(scopes)
            for op in groups[group]:
                if lists is outside or not isinstance(op, fir.CallOp):
                    op.attributes[name] = attribute
    if outside:
        rewriter.notify_op_modified(loop)


@pattern
def tag_parameters(function: func.FuncOp, rewriter: PatternRewriter, effects: Effects) -> None:
    parameters = function.args if function.body.blocks else ()
    distinct = [
        any(
            isinstance(op, fir.DeclareOp) and op.dummy_scope and not flags_of(op) & _ALIASED
            for op in users(parameter)
        )
        and isinstance(parameter.type, _ADDRESSES)
        for parameter in parameters
    ]
    if not any(distinct) or effects.of(function).reach is not Reach.THREAD:
        return
    stated = function.arg_attrs or [DictionaryAttr({})] * len(parameters)
    tagged = ArrayAttr(
        DictionaryAttr({**old.data, "llvm.noalias": UnitAttr()}) if is_distinct else old
        for old, is_distinct in zip(stated, distinct, strict=True)
    )
    if tagged != function.arg_attrs:
        function.arg_attrs = tagged
        rewriter.notify_op_modified(function)


def _takes_tags(op: fir.LoadOp | fir.StoreOp | fir.CallOp) -> bool:
    if isinstance(op, fir.CallOp):
        # Other values travel through memory that the callee's body does not show.
        values = [type for type in op.operand_types if not isinstance(type, _ADDRESSES)]
        return all(Content.of(type) is Content.NUMBER for type in (*values, *op.result_types))
    declare = op.memref.owner
    if not isinstance(declare, fir.DeclareOp) or not isinstance(declare.memref.owner, Block):
        return True
    # A loop's private scalar becomes a register without any help.
    is_number = Content.of(fir.unwrap_reference(op.memref.type)) is Content.NUMBER
    return not (is_number and isinstance(declare.memref.owner.parent_op(), omp.LoopWrapper))


@dataclass(frozen=True)
class TagAliasingPass(ModulePass):
    """Gives loads and stores alias scopes, and dummy arguments `noalias`."""

    name = "fir-tag-aliasing"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if any(_OUTSIDE in inner.attributes for inner in descendants(op)):
            return  # New scopes could be taken for those that are there.
        effects = Effects(Places(op))
        apply_patterns(op, [tag_parameters.given(effects), tag_loop.given(effects, count())])
