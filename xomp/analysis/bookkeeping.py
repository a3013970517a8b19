"""Tells a region's work from the bookkeeping that a front end puts between nested constructs.

Bookkeeping declares variables, computes clause operands and fills temporaries, such as the
descriptor of a reduction array. Nothing outside the thread that runs it can observe it, so in an
SPMD kernel every thread runs it for itself.
"""

from collections.abc import Iterator

from xdsl.ir import Attribute, Operation, OpResult, SSAValue
from xdsl.traits import MemoryEffectKind, get_effects

from xomp.analysis.addresses import Link, link_of, origin, trace
from xomp.dialects import omp

ALLOCAS = frozenset({"fir.alloca", "llvm.alloca", "memref.alloca"})
LOADS = frozenset({"fir.load", "llvm.load", "memref.load"})
STORES = frozenset({"fir.store", "llvm.store", "memref.store"})
"""Each takes the value, then the address."""
_MARKERS = frozenset(
    {"fir.declare", "fir.dummy_scope", "omp.terminator", "fir.result", "scf.yield"}
)
_CONDITIONALS = frozenset({"fir.if", "scf.if"})


def is_bookkeeping(op: Operation) -> bool:
    if op.name in _MARKERS or op.name in ALLOCAS or op.name in LOADS or link_of(op) & Link.VIEW:
        return True
    if op.name in STORES:
        return _fills_temporary(op)
    if op.name in _CONDITIONALS:
        return all(is_bookkeeping(inner) for inner in op.walk() if inner is not op)
    effects = None if op.regions or op.successors else get_effects(op)
    return effects is not None and all(effect.kind is MemoryEffectKind.READ for effect in effects)


def _fills_temporary(store: Operation) -> bool:
    """Whether a store fills an unnamed local, or starts a `firstprivate` copy."""
    value, address = store.operands[:2]
    local = origin(address).owner
    if not isinstance(local, Operation) or local.name not in ALLOCAS:
        return False
    name = _name_of(local.results[0])
    if name is None:
        return True
    # The copy and its original have one name. Any other store to a variable is the user's.
    load = value.owner
    return isinstance(load, Operation) and load.name in LOADS and _name_of(load.operands[0]) == name


def _name_of(address: SSAValue) -> Attribute | None:
    """The unique name of the Fortran variable that an address points into."""
    ops = (step.op for step in trace(address) if isinstance(step, OpResult))
    return next(filter(None, (op.get_attr_or_prop("uniq_name") for op in ops)), None)


def possible_writers(address: SSAValue) -> Iterator[Operation]:
    """The ops that may change what an address points to, or let it escape to one that does."""
    for use in address.uses:
        user = use.operation
        if link_of(user) & Link.VIEW and use.index == 0:
            for view in user.results:
                yield from possible_writers(view)
        elif user.name in STORES and use.index == 0:
            # A descriptor in a temporary: whoever loads it from there can write through it.
            yield from _readers_or(user)
        elif user.name not in LOADS and not _makes_copy(user, address):
            yield user


def _readers_or(store: Operation) -> Iterator[Operation]:
    """The users of the temporary that a store fills, or else the store itself."""
    holder = store.operands[1]
    if not isinstance(holder, OpResult) or holder.op.name not in ALLOCAS:
        yield store
        return
    for use in holder.uses:
        if use.operation is not store and not _makes_copy(use.operation, holder):
            yield use.operation


def _makes_copy(op: Operation, address: SSAValue) -> bool:
    """Whether a construct works on a copy of its own, and not on the variable at this address."""
    return (isinstance(op, omp.PrivateClause) and address in op.private_vars) or (
        isinstance(op, omp.ReductionClause) and address in op.reduction_vars
    )
