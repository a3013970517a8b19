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

from xomp.analysis.addresses import flags_of
from xomp.analysis.effects import Effects, Reach
from xomp.analysis.places import ANYWHERE, Access, Content, Places, Trait
from xomp.analysis.structure import Loop, ancestors, children, functions, users
from xomp.dialects import fir, llvm, omp

_INSIDE, _OUTSIDE = "llvm.alias_scopes", "llvm.noalias_scopes"
_MOST_SCOPES = 48
"""The lists grow as the square of this."""
_OUTLINED = omp.ParallelOp | omp.TargetOp | omp.TaskOp | omp.TeamsOp
_ADDRESSES = fir.ReferenceType | fir.BaseBoxType
_Flag = fir.FortranVariableFlags
_ALIASED = {_Flag.TARGET, _Flag.POINTER, _Flag.VOLATILE, _Flag.ASYNCHRONOUS}

Accesses = list[fir.LoadOp | fir.StoreOp | fir.CallOp]


def _nests(parent: Operation, accesses: Accesses | None) -> Iterator[tuple[Operation, Accesses]]:
    """Each outermost loop with its accesses. A region that is outlined has loops of its own."""
    for op in children(parent):
        if isinstance(op, fir.LoadOp | fir.StoreOp | fir.CallOp) and accesses is not None:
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

    def tag_loop(self, ops: Accesses, trusts_dummies: bool) -> None:
        def trusted(access: Access) -> Access:
            is_doubtful = Trait.DUMMY in access.place.traits and not trusts_dummies
            return access._replace(place=ANYWHERE) if is_doubtful else access

        groups: dict[frozenset[Access], Accesses] = {}
        written: dict[Access, None] = {}
        for op in ops:
            effect = self.effects.of(op)
            if effect.reach is Reach.THREAD and _takes_tags(op):
                touched = frozenset(map(trusted, effect.reads | effect.writes))
                groups.setdefault(touched, []).append(op)
                written |= dict.fromkeys(touched if isinstance(op, fir.StoreOp) else ())
        domain = llvm.AliasScopeDomainAttr.of(id=next(self.identities))
        inside: dict[frozenset[Access], list[Attribute]] = {}
        outside: dict[frozenset[Access], list[Attribute]] = {}
        for access in list(written)[:_MOST_SCOPES]:
            apart = [group for group in groups if group and not any(map(access.may_overlap, group))]
            if apart:
                scope = llvm.AliasScopeAttr.of(id=next(self.identities), domain=domain)
                inside[frozenset([access])] = [scope]
                for group in apart:
                    outside.setdefault(group, []).append(scope)
        for name, lists in ((_INSIDE, inside), (_OUTSIDE, outside)):
            for group, scopes in lists.items():
                attribute = ArrayAttr(scopes)
                for op in groups[group]:
                    if lists is outside or not isinstance(op, fir.CallOp):
                        op.attributes[name] = attribute

    def tag_parameters(self, function: func.FuncOp) -> None:
        parameters = function.body.blocks[0].args
        distinct = [
            any(
                isinstance(op, fir.DeclareOp) and op.dummy_scope and not flags_of(op) & _ALIASED
                for op in users(parameter)
            )
            and isinstance(parameter.type, _ADDRESSES)
            for parameter in parameters
        ]
        if not any(distinct) or self.effects.of(function).reach is not Reach.THREAD:
            return
        stated = function.arg_attrs or [DictionaryAttr({})] * len(parameters)
        function.arg_attrs = ArrayAttr(
            DictionaryAttr({**old.data, "llvm.noalias": UnitAttr()}) if is_distinct else old
            for old, is_distinct in zip(stated, distinct, strict=True)
        )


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
        tagger = _Tagger(op)
        nests = {function: list(_nests(function, None)) for function in functions(op)}
        accesses = (access for found in nests.values() for _, ops in found for access in ops)
        if any(_OUTSIDE in access.attributes for access in accesses):
            return  # New scopes could be taken for those that are there.
        for function, found in nests.items():
            tagger.tag_parameters(function)
            for loop, ops in found:
                tagger.tag_loop(ops, _is_one_call(loop, function))
