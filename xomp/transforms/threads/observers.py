"""Whether a program could tell that a league is not the one that it asked for."""

from xdsl.dialects.builtin import AnyFloat
from xdsl.ir import Operation, SSAValue

from xomp.dialects import llvm, omp
from xomp.transforms.builder import ptr
from xomp.transforms.symbols import Symbols
from xomp.transforms.threads.constructs import enclosing

_UNAWARE_OF_THREADS = ("_Fortran", "malloc", "free")


def may_ask_runtime(op: Operation, symbols: Symbols) -> bool:
    """Whether anything that `op` calls may query OpenMP, or holds a construct."""
    pending, seen = [op], {op}
    while pending:
        for inner in (caller := pending.pop()).walk():
            if caller is not op and isinstance(inner, omp.OpenMPOp):
                return True
            if not isinstance(inner, llvm.CallOp):
                continue
            callee = symbols.by_name.get(inner.callee.string_value()) if inner.callee else None
            if not isinstance(callee, llvm.FuncOp):
                return True
            if not callee.body.blocks and not _is_unaware(callee):
                return True
            if callee not in seen:
                seen.add(callee)
                pending.append(callee)
    return False


def _is_unaware(external: llvm.FuncOp) -> bool:
    """Fortran's runtime, the heap, or mathematics: a function of floating-point values."""
    inputs = external.function_type.inputs.data
    is_mathematics = bool(inputs) and all(isinstance(type, AnyFloat) for type in inputs)
    return is_mathematics or external.sym_name.data.startswith(_UNAWARE_OF_THREADS)


def only_distributes(op: omp.TeamsOp, symbols: Symbols) -> bool:
    """Whether the teams do nothing but share loops out, so that any number of them would do."""
    for inner in op.walk():
        owner = enclosing(inner)
        in_composite = isinstance(owner, omp.ParallelOp) and "omp.composite" in owner.attributes
        if (owner is op or in_composite) and not _is_part_of_distributing(inner, op):
            return False
    return not may_ask_runtime(op, symbols)


def _is_part_of_distributing(op: Operation, teams: omp.TeamsOp) -> bool:
    match op:
        case omp.DistributeOp():
            return op.dist_schedule_chunk_size is None
        case omp.ParallelOp():
            return "omp.composite" in op.attributes
        case omp.OpenMPOp():
            return isinstance(op, omp.TerminatorOp | omp.BarrierOp)
        case llvm.StoreOp():
            return _is_local(op.ptr, teams)
        case llvm.CallOp():
            return op.callee is not None and op.callee.string_value() in ("malloc", "free")
        case llvm.CallIntrinsicOp():
            addresses = (value for value in op.operands if value.type == ptr)
            return all(_is_local(address, teams) for address in addresses)
        case _:
            return True


def _is_local(address: SSAValue, teams: omp.TeamsOp) -> bool:
    source = address.owner
    if isinstance(source, llvm.GEPOp):
        return _is_local(source.ptr, teams)
    return isinstance(source, llvm.AllocaOp) and teams.is_ancestor(source)


def writes_shared_scalar(op: omp.TeamsOp) -> bool:
    """Whether every team would store to one place: a race, but one that a single team hides."""
    return any(
        isinstance(inner, llvm.StoreOp)
        and not isinstance(enclosing(inner), omp.LastprivateOp | omp.CriticalOp)
        and _is_same_for_all(inner.ptr, op)
        for inner in op.walk()
    )


def _is_same_for_all(value: SSAValue, teams: omp.TeamsOp) -> bool:
    source = value.owner
    if not teams.is_ancestor(source):
        return True
    if isinstance(source, llvm.GEPOp | llvm.LoadOp | llvm.AddressOfOp | llvm.ConstantOp):
        return all(_is_same_for_all(operand, teams) for operand in source.operands)
    return False
