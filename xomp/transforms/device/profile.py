"""`omp-profile-kernels`: has the program log each target construct, for `xomp compare`."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnitAttr, f64
from xdsl.dialects.llvm import LLVMFunctionType
from xdsl.passes import ModulePass

from xomp.dialects import omp
from xomp.dialects.diagnostics import place_of
from xomp.rewrite import Builder, apply_patterns, pattern, ptr

SWITCH = "XOMP_PROFILE"
"""The program logs on stderr while this is in its environment."""
ENTER, LEAVE = "xomp enters ", "xomp leaves "
"""The lines are `ENTER place`, and `LEAVE seconds place`."""
_PROFILED = "xomp.profiled"
_SETTING = "xomp.profile"
_STDERR = 2


def _read_switch(b: Builder) -> None:
    b = Builder.start_up(b.symbols, "xomp.profile.start", b.location)
    setting = b.call("getenv", LLVMFunctionType((ptr,), ptr), [b.string(SWITCH)])
    b.store(setting.results[0], b.address_of(b.define(_SETTING, ptr)))
    b.ret()


@pattern
def profile_target(target: omp.TargetOp, before: Builder) -> None:
    if _PROFILED in target.attributes:
        return
    if _SETTING not in before.symbols:
        _read_switch(before)
    target.attributes[_PROFILED] = UnitAttr()
    path, line, _ = place_of(target) or ("unknown", 0, 0)
    after = before.behind(target)
    start, clock = before.alloca(f64), LLVMFunctionType((), f64)
    is_on = before.icmp("ne", before.load(ptr, before.address_of(_SETTING)), before.zero(ptr))
    place = before.string(f"{path}:{line}")
    with after.if_(is_on):
        now = after.call("omp_get_wtime", clock, ()).results[0]
        seconds = after.binary("fsub", now, after.load(f64, start))
        after.call_runtime("dprintf", _STDERR, after.string(f"{LEAVE}%e %s\n"), seconds, place)
    with before.if_(is_on):
        before.call_runtime("dprintf", _STDERR, before.string(f"{ENTER}%s\n"), place)
        before.store(before.call("omp_get_wtime", clock, ()).results[0], start)


@dataclass(frozen=True)
class ProfileKernelsPass(ModulePass):
    name = "omp-profile-kernels"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, [profile_target])
