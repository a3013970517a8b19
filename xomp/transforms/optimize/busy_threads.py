"""`omp-keep-threads-busy`: stop libomp giving up the processor after every task.

By default a thread calls `sched_yield` between two tasks, which takes longer than a small task.
libomp's `turnaround` mode leaves that out. It would also have idle threads spin for ever and never
yield, so those two settings are put back to their defaults.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from xomp.analysis.unit import ask, tell, unit_name
from xomp.dialects import omp
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder
from xomp.rewrite.constructs import each_module

_START_UP = ".omp.keep_threads_busy"
_MAKES_TASKS = "makes tasks"
_SETTINGS = {"KMP_LIBRARY": "turnaround", "KMP_USE_YIELD": "1", "KMP_BLOCKTIME": "200"}
_USERS_CHOICES = ("OMP_WAIT_POLICY", *_SETTINGS)


@dataclass(frozen=True)
class KeepThreadsBusyPass(ModulePass):
    """Adds start-up code to a program with tasks. It yields to the environment's own settings."""

    name = "omp-keep-threads-busy"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols = Symbols(op)
        is_main = "main" in symbols
        if _START_UP in symbols or not (is_main or unit_name(op)):
            return
        constructs = (construct for _, found in each_module(op) for construct in found)
        if task := next((c for c in constructs if isinstance(c, omp.TaskOp)), None):
            tell(op, _MAKES_TASKS)
        if not (is_main and (task or ask(op, _MAKES_TASKS))):
            return
        b = Builder.start_up(symbols, _START_UP, (task or op).location)
        are_unset = (b.icmp("eq", b.ask_runtime("getenv", b.string(v)), 0) for v in _USERS_CHOICES)
        with b.if_(b.all(*are_unset)):
            settings = "|".join(map("=".join, _SETTINGS.items()))
            b.call_runtime("kmp_set_defaults", b.string(settings))
        b.ret()
