"""`fir-tag-aliasing`: tell LLVM which accesses cannot overlap.

Within a loop nest, each place that is written gets an *alias scope*, and each load and store lists
the scopes that it stays out of. That says nothing about calls, so barriers, flushes and atomics
keep their meaning.

`noalias` on a parameter says more: that nobody else, not even another thread, changes the memory
while the function runs. So only a function that never synchronises gets it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp, UnitAttr
from xdsl.ir import Block, Operation
from xdsl.passes import ModulePass

from xomp.dialects import fir, llvm, omp
from xomp.transforms.optimize.effects import Effects, Reach
from xomp.transforms.optimize.places import ANYWHERE, Access, Content, Places, Trait, flags_of
from xomp.transforms.optimize.rewriting import Loop, ancestors, children, functions, users

_MOST_SCOPES = 48
"""The lists grow as the square of this."""
_OUTLINED = omp.ParallelOp | omp.TargetOp | omp.TaskOp | omp.TeamsOp
_Flag = fir.FortranVariableFlags
_ALIASED = {_Flag.TARGET, _Flag.POINTER, _Flag.VOLATILE, _Flag.ASYNCHRONOUS}

Accesses = list[fir.LoadOp | fir.StoreOp]


def _nests(parent: Operation, accesses: Accesses | None) -> Iterator[tuple[Operation, Accesses]]:
    """Each outermost loop with its accesses. A region that is outlined has loops of its own."""
    for op in children(parent):
        if isinstance(op, fir.LoadOp | fir.StoreOp) and accesses is not None:
            accesses.append(op)
        elif isinstance(op, Loop) and accesses is None:
            inside: Accesses = []
            yield from _nests(op, inside)
            yield op, inside
        elif op.regions:
            yield from _nests(op, None if isinstance(op, _OUTLINED) else accesses)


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


class _Tagger:
    def __init__(self, module: ModuleOp) -> None:
        self.places = Places(module)
        self.effects = Effects(self.places)
        self.identities = map(llvm.DistinctAttr, count())

    def tag_loop(self, accesses: Accesses, trusts_dummies: bool) -> None:
        groups: dict[Access, Accesses] = {}
        for op in accesses:
            access = self.places.access(op.memref)
            if Trait.DUMMY in access.place.traits and not trusts_dummies:
                access = access._replace(place=ANYWHERE)
            if not _becomes_register(op):
                groups.setdefault(access, []).append(op)
        written = [a for a, ops in groups.items() if any(op.name == "fir.store" for op in ops)]
        domain = llvm.AliasScopeDomainAttr.of(id=next(self.identities))
        scopes = {
            access: llvm.AliasScopeAttr.of(id=next(self.identities), domain=domain)
            for access in written[:_MOST_SCOPES]
            if not all(map(access.may_overlap, groups))
        }
        for access, ops in groups.items():
            apart = [scope for other, scope in scopes.items() if not access.may_overlap(other)]
            lists = {
                "llvm.alias_scopes": [scopes[access]] if access in scopes else [],
                "llvm.noalias_scopes": apart,
            }
            facts = {name: ArrayAttr(members) for name, members in lists.items() if members}
            for op in ops:
                op.attributes |= facts

    def tag_parameters(self, function: func.FuncOp) -> None:
        parameters = function.body.blocks[0].args
        distinct = [
            any(
                isinstance(op, fir.DeclareOp) and op.dummy_scope and not flags_of(op) & _ALIASED
                for op in users(parameter)
            )
            and isinstance(parameter.type, fir.ReferenceType | fir.BaseBoxType)
            for parameter in parameters
        ]
        if not any(distinct) or self.effects.of(function).reach is not Reach.THREAD:
            return
        stated = function.arg_attrs or [DictionaryAttr({})] * len(parameters)
        function.arg_attrs = ArrayAttr(
            DictionaryAttr({**old.data, "llvm.noalias": UnitAttr()}) if is_distinct else old
            for old, is_distinct in zip(stated, distinct, strict=True)
        )


def _becomes_register(op: fir.LoadOp | fir.StoreOp) -> bool:
    """Whether this is a scalar that a loop construct has made private. LLVM needs no help there."""
    declare = op.memref.owner
    if not isinstance(declare, fir.DeclareOp) or not isinstance(declare.memref.owner, Block):
        return False
    is_number = Content.of(fir.unwrap_reference(op.memref.type)) is Content.NUMBER
    return is_number and isinstance(declare.memref.owner.parent_op(), omp.LoopWrapper)


@dataclass(frozen=True)
class TagAliasingPass(ModulePass):
    """Gives loads and stores alias scopes, and dummy arguments `noalias`."""

    name = "fir-tag-aliasing"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        tagger = _Tagger(op)
        for function in functions(op):
            tagger.tag_parameters(function)
            for loop, accesses in _nests(function, None):
                tagger.tag_loop(accesses, _is_one_call(loop, function))
