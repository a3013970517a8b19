"""`omp-profile-kernels`: has the program log each target construct, for `xomp compare`."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnitAttr, f64
from xdsl.dialects.llvm import LLVMFunctionType
from xdsl.passes import ModulePass

from xomp.dialects import omp
from xomp.dialects.diagnostics import place_of
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder, ptr

SWITCH = "XOMP_PROFILE"
"""The program logs on stderr while this is in its environment."""
ENTER, LEAVE = "xomp enters ", "xomp leaves "
"""The lines are `ENTER place`, and `LEAVE seconds place`."""
_PROFILED = "xomp.profiled"
_STDERR = 2


@dataclass(frozen=True)
class ProfileKernelsPass(ModulePass):
    name = "omp-profile-kernels"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        targets = [
            each
            for each in op.walk()
            if isinstance(each, omp.TargetOp) and _PROFILED not in each.attributes
        ]
        if not targets:
            return
        symbols = Symbols(op)
        b = Builder.start_up(symbols, "xomp.profile.start", targets[0].location)
        switch = b.define("xomp.profile", ptr)
        setting = b.call("getenv", LLVMFunctionType((ptr,), ptr), [b.string(SWITCH)])
        b.store(setting.results[0], b.address_of(switch))
        b.ret()
        for target in targets:
            target.attributes[_PROFILED] = UnitAttr()
            path, line, _ = place_of(target) or ("unknown", 0, 0)
            after, before = Builder.after(target, symbols), Builder.before(target, symbols)
            start, clock = before.alloca(f64), LLVMFunctionType((), f64)
            is_on = before.icmp("ne", before.load(ptr, before.address_of(switch)), before.zero(ptr))
            place = before.string(f"{path}:{line}")
            with after.if_(is_on):
                now = after.call("omp_get_wtime", clock, ()).results[0]
                seconds = after.binary("fsub", now, after.load(f64, start))
                after.call_runtime(
                    "dprintf", _STDERR, after.string(f"{LEAVE}%e %s\n"), seconds, place
                )
            with before.if_(is_on):
                before.call_runtime("dprintf", _STDERR, before.string(f"{ENTER}%s\n"), place)
                before.store(before.call("omp_get_wtime", clock, ()).results[0], start)
