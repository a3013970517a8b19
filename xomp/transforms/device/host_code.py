"""Keeps device code out of the host's procedures, which would work on the host's variables.

A pointer may hold a host address, so each call through one first looks up the device's version.
Where there can be none, the call is refused, or else fails when it is made.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from xdsl.dialects.builtin import i32
from xdsl.ir import Block, Operation

from xomp.abi.names import BINDING_TABLE, NO_DEVICE_VERSION, TYPE_DESCRIPTION, USERS_PROCEDURE
from xomp.analysis.call_graph import CallGraph, evident_callee, reachable
from xomp.analysis.unit import procedures_that
from xomp.dialects import llvm
from xomp.dialects.diagnostics import CompileError, place_of
from xomp.dialects.symbols import Symbols, symbol_name
from xomp.rewrite import Builder, ptr
from xomp.transforms.device.device_module import (
    QUERIES,
    Closure,
    DeviceModule,
    device_ops,
    pointer_name,
)
from xomp.transforms.device.pointer_calls import pointed_to, unknown_callees
from xomp.transforms.inline_runtime.routine import FATAL_ERROR

_CALLS_BINDINGS = re.compile(
    r"_FortranA(Destroy$|Finalize|Assign|\w+Deallocate|MoveAlloc|io\w+DerivedType).*"
)
_NO_SOURCE = "'{}' has no device version, since it is not in the sources given"
_NOT_DECLARED = (
    "'{}' has no device version for the kernel at {}: "
    "compile its definition with xomp, and with '!$omp declare target'"
)
_NO_VERSION = "the procedure called here has no device version"


def _stop(b: Builder, message: str) -> None:
    path, line, _ = place_of(b.location) or ("unknown", 0, 0)
    signature = llvm.LLVMFunctionType([ptr, ptr, i32])
    b.call(FATAL_ERROR, signature, [b.string(message), b.string(path), line])


def _is_foreign(op: Operation | None) -> bool:
    """Whether this is a Fortran procedure from an object or a library."""
    if not isinstance(op, llvm.FuncOp) or op.body.blocks:
        return False
    return USERS_PROCEDURE.fullmatch(op.sym_name.data) is not None


def _direct_calls(root: Operation, symbols: Symbols) -> Iterator[tuple[Operation, str]]:
    """The calls by name in an op, and in all that those lead to."""

    def calls(code: Operation) -> list[tuple[Operation, str]]:
        return [(op, name) for op in device_ops(code) if (name := evident_callee(op))]

    for code in reachable([root], lambda code: (symbols[name] for _, name in calls(code))):
        yield from calls(code)


def _special_procedures(types: Sequence[str], graph: CallGraph) -> list[str]:
    """What flang-rt calls for these types and their components: `final`, assignment, I/O."""

    def after(op: Operation) -> list[Operation]:
        is_end = isinstance(op, llvm.FuncOp) or BINDING_TABLE.fullmatch(symbol_name(op) or "")
        return [] if is_end else graph.named_in(op)

    found = reachable((graph.symbols[name] for name in types), after)
    return [op.sym_name.data for op in found if isinstance(op, llvm.FuncOp)]


def refuse_host_calls(target: Operation, closure: Closure, linked: Sequence[str]) -> None:
    host, calls = closure.host, list(_direct_calls(target, closure.host))
    host_only, on_cpu = procedures_that(host.module, NO_DEVICE_VERSION), closure.device == "cpu"
    for call, name in calls:
        if name in host_only:
            raise CompileError(_NOT_DECLARED.format(name, place_of(target)), call)
        if on_cpu and _is_foreign(host.by_name.get(name)):
            raise CompileError(_NO_SOURCE.format(name), call)
    if not on_cpu:
        return
    # The CPU device shares the host's Fortran runtime, which calls procedures too.
    call = next((call for call, name in calls if _CALLS_BINDINGS.fullmatch(name)), None)
    types = list(filter(TYPE_DESCRIPTION.fullmatch, linked)) if call else []
    for procedure in _special_procedures(types, closure.graph):
        on_device = {*closure.resident_variables(), *QUERIES}
        if differing := on_device.intersection(closure.reach(host[procedure])[0]):
            raise CompileError(
                f"on a device, the Fortran runtime would call the host's '{procedure}' here, "
                f"which uses '{min(differing)}'; call that procedure by name instead",
                call,
            )


def _define_lookup(b: Builder, device: DeviceModule) -> llvm.FuncOp:
    """It takes a procedure's address on either side, and gives the device's, or null."""
    symbols = device.symbols
    procedures = pointed_to(CallGraph(symbols), by_types=device.closure.device == "cpu")
    function = symbols.function("xomp.device_version", [ptr], ptr, b.location)
    b, (given,) = b.at_end(function.body.block), function.body.block.args
    found = b.zero()
    for name in device.closure.callable:
        if pointer_name(name) in symbols and not _is_foreign(symbols[name]):
            on_host = b.load(ptr, device.link_pointer(b, name))
            found = b.select(b.icmp("eq", given, on_host), b.address_of(name), found)
    # No launch may have said yet where the host has a procedure.
    found = b.select(b.icmp("eq", given, 0), given, found)
    for procedure in filterfalse(_is_foreign, procedures):
        own = b.address_of(procedure)
        found = b.select(b.icmp("eq", given, own), own, found)
    b.ret(found)
    return function


def redirect_calls(device: DeviceModule) -> None:
    symbols, lookup = device.symbols, None
    for call in reversed(list(filter(unknown_callees, symbols.module.walk()))):
        for use in unknown_callees(call):
            b, operands = Builder.before(use.operation, symbols), use.operation.operands
            lookup = lookup or _define_lookup(b, device)
            operands[use.index] = b.call_function(lookup, operands[use.index]).results[0]
        b = Builder.before(call, symbols)
        with b.if_(b.icmp("eq", call.operands[0], 0)):
            _stop(b, _NO_VERSION)
    for function in list(symbols.module.ops) if device.closure.device == "cpu" else ():
        if isinstance(function, llvm.FuncOp) and _is_foreign(function):
            function.linkage = llvm.LinkageAttr("internal")
            function.body.add_block(Block(arg_types=function.function_type.inputs))
            b = Builder(symbols, function.body.block, function.location)
            _stop(b, _NO_SOURCE.format(function.sym_name.data))
            b.op("llvm.unreachable")
