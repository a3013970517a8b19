"""Runs a target region on a CPU as the initial thread of a new program, as OpenMP defines it.

The CPU device calls a kernel on the launching thread and shares the host's libomp. If that thread
is in a team, the region would see the team's thread numbers, share its loops and barriers, and
have its own parallel regions serialised. So it then runs on a thread that libomp has not met.
"""

import re
from collections.abc import Sequence

from xdsl.dialects.builtin import i32
from xdsl.ir import Region, SSAValue

from xomp.dialects import llvm, omp
from xomp.dialects.diagnostics import place_of
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, ptr, struct
from xomp.rewrite.linking import call_linked

_SETS_CONTROL_VARIABLE = re.compile(r"omp_set_(?!(nest_)?lock)\w+")
_SAME_ON_ANY_THREAD = re.compile(r"omp_(is_initial_device|get_(device_num|num_devices|wtime))_?")


def _uses_threads(region: Region, reached: Sequence[str], symbols: Symbols) -> bool:
    asks = (name for name in reached if not _SAME_ON_ANY_THREAD.fullmatch(name))
    code = (region, *(symbols[name] for name in reached if name in symbols))
    return any(name.startswith("omp_") for name in asks) or any(
        isinstance(op, omp.OpenMPOp) and not isinstance(op, omp.TerminatorOp)
        for each in code
        for op in each.walk()
    )


def run_as_initial_thread(
    b: Builder, region: Region, arguments: Sequence[SSAValue], name: str, reached: Sequence[str]
) -> None:
    """Moves a region to the builder's place. `reached` names the symbols that it leads to."""
    if not _uses_threads(region, reached, b.symbols):
        b.inline(region, arguments)
        return
    types = [argument.type for argument in arguments]
    body = b.symbols.function(f"{name}.body", types, None, b.location)
    inside = b.at_end(body.body.block)
    inside.inline(region, body.body.block.args)
    inside.ret()

    def on_this_thread() -> None:
        b.call_function(body, *arguments)

    if any(map(_SETS_CONTROL_VARIABLE.fullmatch, reached)):
        # What it sets must not stay set for the host.
        _on_new_thread(b, body, arguments)
    else:
        (nested,) = call_linked(b, "xomp.thread.is_nested")
        b.if_else(nested, lambda: _on_new_thread(b, body, arguments), on_this_thread)


def _on_new_thread(b: Builder, body: llvm.FuncOp, arguments: Sequence[SSAValue]) -> None:
    packet = struct(i32, *(argument.type for argument in arguments))
    start = b.symbols.function(f"{body.sym_name.data}.start", [ptr], ptr, b.location)
    inside = b.at_end(start.body.block)
    call_linked(inside, "xomp.thread.adopt", sent := start.body.block.args[0])
    received = inside.load(packet, sent)
    inside.call_function(body, *(inside.extract(received, 1 + n) for n in range(len(arguments))))
    inside.ret(inside.zero())

    place = b.string(str(place_of(b.location) or "xomp"))
    sent = b.spill(b.aggregate(packet, [0, *arguments]))
    call_linked(b, "xomp.thread.run", b.address_of(start), sent, place)
