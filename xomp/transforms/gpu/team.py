"""Who a GPU thread is in OpenMP's terms, which depends on its kernel and on its *level*.

The level is the number of `parallel` constructs around the code. It is known at compile time, as
a function that depends on it is copied for each level at which it is called. At level 1 a team's
threads work together. At any other level a thread is alone.

Where the block is known to be exactly the team, sizes come from the hardware's registers.
Otherwise they are settings in shared memory, and the threads beyond the team stand by.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto

from xdsl.dialects.builtin import i32
from xdsl.ir import Operation, SSAValue

from xomp.abi import gpu
from xomp.dialects import llvm, omp
from xomp.rewrite import Builder, Operand
from xomp.transforms.gpu import hardware
from xomp.transforms.gpu.hardware import register


class Setting(StrEnum):
    NUM_TEAMS = auto()
    THREAD_LIMIT = auto()
    MAX_THREADS = auto()
    NUM_THREADS = auto()
    REGION = auto()
    """The number of the parallel region that the workers are to run next; 0 sends them home."""


@dataclass(eq=False)
class Kernel:
    function: llvm.FuncOp
    type: omp.KernelType
    is_exact: bool
    """Whether the grid is the league and a block is a team, with no thread to spare."""
    has_workers: bool
    regions: list[llvm.FuncOp] = field(default_factory=list[llvm.FuncOp])
    """The outlined parallel regions, which the workers know by their numbers, from 1."""

    def get(self, b: Builder, setting: Setting) -> SSAValue:
        if self.is_exact:
            return register(b, gpu.GRID_SIZE if setting is Setting.NUM_TEAMS else gpu.BLOCK_SIZE)
        return b.load(i32, hardware.shared_variable(b, f"omp.{setting}", i32))

    def set(self, b: Builder, setting: Setting, value: Operand) -> None:
        assert not self.is_exact
        b.store(b.const(value, i32), hardware.shared_variable(b, f"omp.{setting}", i32))


@dataclass(frozen=True)
class Team:
    """The innermost team of the code at some level of a kernel."""

    kernel: Kernel
    level: int

    @property
    def is_shared(self) -> bool:
        return self.level == 1

    def thread_num(self, b: Builder) -> SSAValue:
        return register(b, gpu.THREAD_INDEX) if self.is_shared else b.const(0, i32)

    def size(self, b: Builder) -> SSAValue:
        return self.kernel.get(b, Setting.NUM_THREADS) if self.is_shared else b.const(1, i32)

    def barrier(self, b: Builder) -> None:
        if self.is_shared and self.kernel.is_exact:
            hardware.barrier(b)
        elif self.is_shared:
            hardware.vote(b, goes_on=True)


TeamOf = Callable[[Operation], Team]
"""Gives the team that runs an op."""
