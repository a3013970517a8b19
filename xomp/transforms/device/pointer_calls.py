"""Which calls go through a pointer, and which procedures such a pointer may hold."""

from collections.abc import Iterator

from xdsl.ir import Attribute, Block, Operation, Use

from xomp.abi.names import TYPE_TABLE
from xomp.analysis.call_graph import CallGraph
from xomp.dialects import llvm
from xomp.dialects.symbols import symbol_name

Signature = tuple[tuple[Attribute, ...], tuple[Attribute, ...]]


def _sources(use: Use, seen: set[Block]) -> Iterator[Use]:
    value = use.operation.operands[use.index]
    owner = value.owner
    if isinstance(owner, Block) and {each.operation.name for each in owner.uses} == {"llvm.br"}:
        if owner not in seen:
            for branch in list(owner.uses):
                yield from _sources(Use(branch.operation, owner.args.index(value)), seen | {owner})
    elif isinstance(owner, Operation) and owner.name == "llvm.select":
        yield from (source for index in (1, 2) for source in _sources(Use(owner, index), seen))
    elif not isinstance(owner, llvm.AddressOfOp | llvm.ZeroOp):
        yield use


def unknown_callees(op: Operation) -> list[Use]:
    """If this is a call: each operand that may supply its callee, and names no procedure."""
    is_indirect = isinstance(op, llvm.CallOp) and op.callee is None
    return list(_sources(Use(op, 0), set())) if is_indirect else []


def called_signatures(root: Operation) -> set[Signature]:
    calls = filter(unknown_callees, root.walk())
    return {(tuple(call.operand_types[1:]), tuple(call.result_types)) for call in calls}


def signature_of(function: llvm.FuncOp) -> Signature:
    output = function.function_type.output
    results = () if isinstance(output, llvm.LLVMVoidType) else (output,)
    return function.function_type.inputs.data, results


def _is_callee(use: Use) -> bool:
    call = use.operation
    return isinstance(call, llvm.CallOp) and call.callee is None and use.index == 0


def pointed_to(graph: CallGraph, *, by_types: bool = False) -> list[llvm.FuncOp]:
    """The procedures whose addresses are kept, with or without those in the tables of types."""
    kept = {
        function
        for op, function in graph.addresses
        if by_types or not TYPE_TABLE.fullmatch(symbol_name(op.parent_op() or op) or "")
        if not all(map(_is_callee, op.result.uses))
    }
    return [op for op in graph.symbols.module.ops if isinstance(op, llvm.FuncOp) and op in kept]
