"""Asking at run time whether an address is mapped, from code that is still FIR.

The question is a call of `xomp.is_present`, which gets its body once the device is known.
"""

from collections.abc import Sequence

from xdsl.dialects.builtin import i1, i32, i64
from xdsl.ir import Block, SSAValue

from xomp.dialects import llvm, omp
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, ptr

_IS_PRESENT = "xomp.is_present"
_DEFAULT_DEVICE = -(1 << 40)
"""No number that a `device` clause can give."""


def ask_presence(target: omp.TargetOp, addresses: Sequence[SSAValue], symbols: Symbols) -> SSAValue:
    """Whether all the addresses are on a target's device, just before it is launched."""
    b = Builder.before(target, symbols)
    device = b.index(target.device or _DEFAULT_DEVICE)
    return b.all(
        *(b.call_library(_IS_PRESENT, i1, b.index(at), device).results[0] for at in addresses)
    )


def is_present(b: Builder, address: SSAValue, device: SSAValue) -> SSAValue:
    """False on the host, and for a number that is no device's."""
    number = b.resize(device, i32)
    return b.if_else(
        b.icmp("ult", number, b.ask_runtime("omp_get_num_devices")),
        lambda: [b.icmp("ne", b.ask_runtime("omp_get_mapped_ptr", address, number), 0)],
        lambda: [b.const(0, i1)],
    )[0]


def define_accessibility(symbols: Symbols, reaches_host: bool) -> None:
    """libomptarget denies that its CPU device can use the host's memory, even where it must."""
    function = symbols.by_name.get("omp_target_is_accessible")
    if not (isinstance(function, llvm.FuncOp) and reaches_host) or function.body.blocks:
        return
    function.linkage = llvm.LinkageAttr("internal")
    function.body.add_block(body := Block(arg_types=function.function_type.inputs))
    b = Builder(symbols, body, function.location)
    # The numbers run from `omp_initial_device`, which is -1, to the host's own.
    count = b.add(b.ask_runtime("omp_get_num_devices"), 1)
    is_valid = b.icmp("ule", b.add(b.resize(body.args[-1], i32), 1), count)
    b.ret(b.resize(is_valid, function.function_type.output))


def define_presence(symbols: Symbols, in_place: bool) -> None:
    function = symbols.by_name.get(_IS_PRESENT)
    if not isinstance(function, llvm.FuncOp) or function.body.blocks:
        return
    function.linkage = llvm.LinkageAttr("internal")
    function.body.add_block(body := Block(arg_types=[i64, i64]))
    b, (address, asked) = Builder(symbols, body, function.location), body.args
    if in_place:
        b.ret(b.const(0, i1))
        return
    default = b.resize(b.ask_runtime("omp_get_default_device"), i64)
    device = b.select(b.icmp("eq", asked, _DEFAULT_DEVICE), default, asked)
    b.ret(is_present(b, b.convert("inttoptr", address, ptr), device))
