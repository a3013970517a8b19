"""`omp-reassociate-reductions`: let LLVM reorder the updates of a reduction variable.

OpenMP combines a reduction's contributions in no particular order, so a loop may keep partial
results in vector lanes. Only the operations that lead from the variable back to it, and that are
the clause's own operator, are relaxed. All other arithmetic stays as it was written.
"""

import math
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from xdsl.context import Context
from xdsl.dialects import arith
from xdsl.dialects.builtin import AnyFloat, FloatAttr, ModuleOp
from xdsl.dialects.utils import FastMathFlag
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.utils.hints import isa

from xomp.analysis.effects import Effects
from xomp.analysis.places import Place, Places
from xomp.analysis.structure import children, descendants, function_of, is_pure
from xomp.analysis.values import Values
from xomp.dialects import fir, omp
from xomp.rewrite import Builder, apply_patterns, pattern

_OPERATORS = {
    **dict.fromkeys(("arith.addf", "arith.subf", "fir.addc", "fir.subc"), "+"),
    **dict.fromkeys(("arith.mulf", "fir.mulc"), "*"),
    **dict.fromkeys(("arith.maxnumf", "arith.maximumf"), "max"),
    **dict.fromkeys(("arith.minnumf", "arith.minimumf"), "min"),
}
_WRITERS = fir.StoreOp | fir.CallOp | fir.DispatchOp | omp.AtomicUpdateOp | omp.AtomicWriteOp
_SUBTRACTIONS = ("arith.subf", "fir.subc")
_PICKED_BY = {2: "max", 3: "max", 4: "min", 5: "min"}
"""What `a PREDICATE b ? a : b` is, for ogt, oge, olt and ole."""
_OPPOSITE = {"max": "min", "min": "max"}


class Extreme(NamedTuple):
    kind: type[arith.MaxnumfOp | arith.MinnumfOp]
    predicate: str
    worst: float


EXTREMES = {
    "max": Extreme(arith.MaxnumfOp, "ogt", -math.inf),
    "min": Extreme(arith.MinnumfOp, "olt", math.inf),
}


def operation_of(op: Operation) -> tuple[str | None, list[SSAValue]]:
    """The operator and its operands. Flang writes MAX and MIN as a comparison and a select."""
    test = op.operands[0].owner if isinstance(op, arith.SelectOp) else None
    if not isinstance(test, arith.CmpfOp):
        return _OPERATORS.get(op.name), list(op.operands)
    choices = list(op.operands[1:])
    is_extreme = choices == list(test.operands)
    return _PICKED_BY.get(test.predicate.value.data) if is_extreme else None, choices


def operator_of(recipe: Operation) -> str | None:
    assert isinstance(recipe, omp.DeclareReductionOp)
    found = {operation_of(op)[0] for op in recipe.reductionRegion.walk()} - {None}
    return found.pop() if len(found) == 1 else None


def _reads(value: SSAValue, store: fir.StoreOp, places: Places) -> bool:
    load = value.owner
    return isinstance(load, fir.LoadOp) and places.of(load.memref) == places.of(store.memref)


def _chain(
    value: SSAValue, store: fir.StoreOp, operator: str, places: Places
) -> list[tuple[Operation, int]] | None:
    """The ops from the variable's load up to `value`, each with the operand that is on the way."""
    if _reads(value, store, places):
        return []
    op = value.owner
    if not isinstance(op, Operation) or (found := operation_of(op))[0] != operator:
        return None
    for position, operand in enumerate(found[1][: 1 if op.name in _SUBTRACTIONS else 2]):
        if (chain := _chain(operand, store, operator, places)) is not None:
            return [*chain, (op, position)]
    return None


def _extreme(b: Builder, operator: str, so_far: SSAValue, candidate: SSAValue) -> SSAValue:
    """LLVM vectorises a maximum only if it sees no NaN, so a NaN is first made the least value."""
    kind, predicate, worst = EXTREMES[operator]
    assert isa(so_far.type, AnyFloat)
    (limit,) = b.insert(arith.ConstantOp(FloatAttr(worst, so_far.type)))
    number = b.select(b.insert(arith.CmpfOp(candidate, limit, predicate))[0], candidate, limit)
    flags = arith.FastMathFlagsAttr([FastMathFlag.NO_NANS, FastMathFlag.NO_SIGNED_ZEROS])
    return b.insert(kind(so_far, number, flags))[0]


def _relax(b: Builder, op: Operation, position: int, operator: str) -> None:
    if operator not in EXTREMES:
        stated = op.properties.get("fastmath")
        flags = stated.data if isinstance(stated, arith.FastMathFlagsAttr) else ()
        op.properties["fastmath"] = arith.FastMathFlagsAttr([*flags, FastMathFlag.REASSOC])
    elif isinstance(op, EXTREMES[operator].kind) and FastMathFlag.NO_NANS not in op.fastmath.data:
        operands = op.operands[position], op.operands[1 - position]
        b.replace(op, _extreme(b.ahead_of(op), operator, *operands))


def _reads_only(op: Operation) -> bool:
    return is_pure(op) or isinstance(op, fir.LoadOp)


def _conditional(
    store: fir.StoreOp, operator: str, effects: Effects
) -> tuple[SSAValue, SSAValue] | None:
    """`if (x > largest) largest = x` is a maximum too. Gives `largest` and `x`."""
    branch = store.parent_op()
    if not isinstance(branch, fir.IfOp) or branch.results or branch.elseRegion.blocks:
        return None
    test, quiet = branch.condition.owner, [op for op in children(branch)[:-1] if op is not store]
    if not isinstance(test, arith.CmpfOp) or not all(map(_reads_only, quiet)):
        return None
    op = branch.prev_op
    while op is not None and _reads_only(op):
        quiet.append(op)
        op = op.prev_op
    picked = _PICKED_BY.get(test.predicate.value.data)
    if picked not in (operator, _OPPOSITE[operator]):
        return None
    candidate, so_far = test.operands if picked == operator else reversed(test.operands)
    load = so_far.owner
    is_variable = isinstance(load, fir.LoadOp) and load in quiet and load.memref is store.memref
    is_update = is_variable and Values(effects).same(candidate, store.value)
    return (so_far, candidate) if is_update else None


def _is_never_nan(writers: list[Operation], operator: str, effects: Effects) -> bool:
    """Whether each of these leaves a number in a variable that held one."""

    def skips_nan(store: fir.StoreOp) -> bool:
        chain = _chain(store.value, store, operator, effects.places)
        if chain is None:
            return _conditional(store, operator, effects) is not None
        return all(isinstance(op, EXTREMES[operator].kind) for op, _ in chain)

    return all(isinstance(op, fir.StoreOp) and skips_nan(op) for op in writers)


def _starts_as_number(recipe: Operation) -> bool:
    assert isinstance(recipe, omp.DeclareReductionOp)
    ops = list(recipe.initializerRegion.walk())
    values = [op.value for op in ops if isinstance(op, arith.ConstantOp)]
    reals = [value.value.data for value in values if isinstance(value, FloatAttr)]
    is_flangs = any(op.name.endswith("numf") for op in recipe.reductionRegion.walk())
    return is_flangs and len(reals) == 1 and not math.isnan(reals[0])


def _writers(function: Operation, places: Places) -> dict[Place, list[Operation]]:
    """The stores to each reduction variable, and the calls and atomic updates that are given it."""
    found: dict[Place, list[Operation]] = {}
    for op in descendants(function):
        if isinstance(op, _WRITERS):
            addresses = [op.memref] if isinstance(op, fir.StoreOp) else op.operands
            for place in map(places.of, addresses):
                if place.reduction is not None:
                    found.setdefault(place, []).append(op)
    return found


class Reductions:
    """The reduction variables whose updates may be reordered."""

    def __init__(self, effects: Effects) -> None:
        self.effects, self.places = effects, effects.places
        self._writers = cache(partial(_writers, places=self.places))
        self._operator = cache(self._operator_in)

    def operator_of(self, store: fir.StoreOp) -> str | None:
        place = self.places.of(store.memref)
        function = place.reduction and function_of(store)
        return self._operator(place, function) if function else None

    def _operator_in(self, place: Place, function: Operation) -> str | None:
        recipe = self.places.symbols[place.reduction or ""]
        if (operator := operator_of(recipe)) is None or operator not in EXTREMES:
            return operator
        writers = self._writers(function)[place]
        is_number = _starts_as_number(recipe) and _is_never_nan(writers, operator, self.effects)
        return operator if is_number else None


@pattern
def relax_update(store: fir.StoreOp, b: Builder, reductions: Reductions) -> None:
    if operator := reductions.operator_of(store):
        for op, position in _chain(store.value, store, operator, reductions.places) or ():
            _relax(b, op, position, operator)


@pattern
def extreme_from_branch(store: fir.StoreOp, b: Builder, reductions: Reductions) -> None:
    operator, branch = reductions.operator_of(store), store.parent_op()
    if not (branch and operator and operator in EXTREMES):
        return
    if operands := _conditional(store, operator, reductions.effects):
        b = b.ahead_of(branch)
        b.store(_extreme(b, operator, *operands), store.memref)
        b.erase(branch)


@dataclass(frozen=True)
class ReassociatePass(ModulePass):
    """Marks the floating-point updates of reduction variables as free to be reordered."""

    name = "omp-reassociate-reductions"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if any(isinstance(child, omp.DeclareReductionOp) for child in op.ops):
            reductions = Reductions(Effects(Places(op)))
            apply_patterns(op, [p.given(reductions) for p in (relax_update, extreme_from_branch)])
